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
    /// The fixed cost of this block's dearest voice, and of the last block's. A new voice is expected to match them.
    pub dearest_voice: f32,
    pub dearest_before: f32,
    /// Whether `fixed` includes a voice that has yet to start.
    pub has_reserved: bool,
    /// What `fixed` was when the present voice began, and whether this is its first block.
    voice: Option<(f32, bool)>,
}

impl Meter {
    pub const UNLIMITED: Self = Self::new(false, 1.0, f32::INFINITY);

    pub const fn new(on_cpu: bool, share: f32, headroom: f32) -> Self {
        Self {
            on_cpu,
            share,
            headroom,
            spent: 0.0,
            fixed: 0.0,
            wanted: 0.0,
            dearest_voice: 0.0,
            dearest_before: 0.0,
            has_reserved: false,
            voice: None,
        }
    }

    pub fn amount(&self, cost: Cost) -> f32 {
        if self.on_cpu { cost.cpu_ns } else { cost.gpu_clocks }
    }

    pub fn has_room_for_a_voice(&self) -> bool {
        self.headroom > self.dearest_voice.max(self.dearest_before)
    }

    /// Counts a voice that waits, so that the others are thinned or faded to make room for it.
    pub fn reserve_a_voice(&mut self) {
        self.fixed += self.dearest_voice.max(self.dearest_before);
        self.has_reserved = true;
    }

    pub fn begin_voice(&mut self, is_new: bool) {
        self.voice = Some((self.fixed, is_new));
    }

    pub fn end_voice(&mut self) {
        if let Some((fixed_before, _)) = self.voice.take() {
            self.dearest_voice = self.dearest_voice.max(self.fixed - fixed_before);
        }
    }

    /// For work that cannot be thinned.
    pub fn charge(&mut self, cost: Cost) {
        self.spent += self.amount(cost);
        self.fixed += self.amount(cost);
        self.headroom -= if matches!(self.voice, Some((_, true))) { self.amount(cost) } else { 0.0 };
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
