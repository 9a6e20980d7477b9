//! What a block is going to cost, added up as it is planned, and how much of each unison it may have.

use std::ops::{Add, Mul};

/// An estimate of some work. Only proportions matter much: the real speed is measured.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cost {
    /// On one SM.
    pub gpu_clocks: f32,
    /// On one desktop core.
    pub cpu_ns: f32,
}

impl Add for Cost {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { gpu_clocks: self.gpu_clocks + other.gpu_clocks, cpu_ns: self.cpu_ns + other.cpu_ns }
    }
}

impl Mul<f32> for Cost {
    type Output = Self;

    fn mul(self, times: f32) -> Self {
        Self { gpu_clocks: self.gpu_clocks * times, cpu_ns: self.cpu_ns * times }
    }
}

/// Amounts are in the unit of the backend that will render.
#[derive(Clone, Copy, Debug)]
pub struct Meter {
    pub on_cpu: bool,
    /// The share that each unison may have of what it wants.
    pub share: f32,
    /// How much more than the last block this one may yet cost. All growth comes out of it, so that a chord or a
    /// sweep cannot make a block late before `share` has heard of it.
    pub headroom: f32,
    /// What the block costs as planned.
    pub spent: f32,
    /// The part of it that no thinning takes away.
    pub fixed: f32,
    /// What the rest would cost with no thinning.
    pub wanted: f32,
    is_newcomer: bool,
}

impl Meter {
    pub const UNLIMITED: Self = Self::new(false, 1.0, f32::INFINITY);

    pub const fn new(on_cpu: bool, share: f32, headroom: f32) -> Self {
        Self { on_cpu, share, headroom, spent: 0.0, fixed: 0.0, wanted: 0.0, is_newcomer: false }
    }

    pub fn amount(&self, cost: Cost) -> f32 {
        if self.on_cpu { cost.cpu_ns } else { cost.gpu_clocks }
    }

    /// Says whether what follows belongs to a voice in its first block.
    pub fn expect_newcomer(&mut self, is_newcomer: bool) {
        self.is_newcomer = is_newcomer;
    }

    /// For work that cannot be thinned.
    pub fn charge(&mut self, cost: Cost) {
        self.spent += self.amount(cost);
        self.fixed += self.amount(cost);
        self.headroom -= if self.is_newcomer { self.amount(cost) } else { 0.0 };
    }

    /// What a unison may spend that can do with anything from `least` to `wanted`, and spent `had` on the last block.
    /// The caller adds what it does spend to `spent`.
    pub fn allow(&mut self, least: f32, wanted: f32, had: f32) -> f32 {
        self.fixed += least;
        self.wanted += wanted - least;
        // Half is left to those who ask later.
        let allowed =
            (wanted - (1.0 - self.share) * (wanted - least)).min(had + self.headroom.max(0.0) / 2.0);
        self.headroom -= (if had == 0.0 { allowed.max(least) } else { allowed } - had).max(0.0);
        allowed
    }
}
