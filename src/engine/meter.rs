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
    /// The share of each unison that may sound.
    pub share: f32,
    /// The most that one unison may spend in its first block, of which `share` knows nothing yet.
    pub newcomer: f32,
    /// What the block costs as planned.
    pub spent: f32,
    /// The part of it that no thinning takes away.
    pub fixed: f32,
    /// What the rest would cost with no thinning.
    pub wanted: f32,
}

impl Meter {
    pub const UNLIMITED: Self =
        Self { on_cpu: false, share: 1.0, newcomer: f32::INFINITY, spent: 0.0, fixed: 0.0, wanted: 0.0 };

    pub fn amount(&self, cost: Cost) -> f32 {
        if self.on_cpu { cost.cpu_ns } else { cost.gpu_clocks }
    }

    pub fn charge(&mut self, cost: Cost) {
        self.spent += self.amount(cost);
        self.fixed += self.amount(cost);
    }

    /// How many of a unison's members may sound at the block's end: always one or more. `had` sound at its start.
    pub fn grant(&mut self, each: Cost, wanted: u32, had: Option<u32>) -> u32 {
        let amount = self.amount(each);
        let most = had.map_or((self.newcomer / amount) as u32, |had| {
            if self.newcomer.is_finite() { 2 * had } else { wanted }
        });
        let granted = ((wanted as f32 * self.share) as u32).min(most).max(1);
        self.charge(each);
        self.wanted += amount * (wanted - 1) as f32;
        // Those that leave fade out during the block, and so are still paid for.
        self.spent += amount * (granted.max(had.unwrap_or(0)) - 1) as f32;
        granted
    }

    pub(super) fn reset(&mut self) {
        (self.spent, self.fixed, self.wanted) = (0.0, 0.0, 0.0);
    }
}
