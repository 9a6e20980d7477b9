//! What a swarm costs, and how much of it a block can afford.

use crate::dsp::Timing;
use crate::engine::{Cost, Meter};

/// For one oscillator: deriving it, and a frame in each tier.
const DERIVING: Cost = Cost { gpu_clocks: 4.0, cpu_ns: 20.0 };
const LINEAR_FRAME: Cost = Cost { gpu_clocks: 0.1, cpu_ns: 0.7 };
const QUINTIC_FRAME: Cost = Cost { gpu_clocks: 0.45, cpu_ns: 2.5 };
/// For one section: playing a cycle that was kept, staging a new one, and warping that.
const SECTION: Cost = Cost { gpu_clocks: 400.0, cpu_ns: 400.0 };
const STAGING: Cost = Cost { gpu_clocks: 700.0, cpu_ns: 6000.0 };
const WARPING: Cost = Cost { gpu_clocks: 3500.0, cpu_ns: 50_000.0 };
/// A swarm that has changed shape is expected to again for this long, so that a sweep in steps is thinned evenly.
const WARY_S: f32 = 0.25;

/// What a swarm asks for in one block.
pub struct Wish {
    pub count: u32,
    /// How many sound at the block's start, unless it is the first.
    pub sounding: Option<u32>,
    pub sections: u32,
    pub is_fine: bool,
    pub is_warped: bool,
    pub changes_shape: bool,
}

pub struct Allowance {
    /// At the block's end.
    pub sounding: u32,
    /// A change of shape doubles the cost at once. Where there is no room, it waits until thinning has made some.
    pub changes_shape: bool,
}

/// The first oscillators each bring a section with them.
#[derive(Clone, Copy)]
struct Tariff {
    oscillator: f32,
    section: f32,
    sections: u32,
}

impl Tariff {
    fn of(self, count: u32) -> f32 {
        self.oscillator * count as f32 + self.section * count.min(self.sections) as f32
    }

    fn affords(self, amount: f32) -> u32 {
        let with_own_sections = amount / (self.oscillator + self.section);
        with_own_sections.max((amount - self.section * self.sections as f32) / self.oscillator) as u32
    }
}

#[derive(Clone, Copy, Default)]
pub struct Budget {
    wary_s: f32,
    changed_shape: bool,
}

impl Budget {
    pub fn allow(&mut self, wish: &Wish, timing: Timing, meter: &mut Meter) -> Allowance {
        let frame = if wish.is_fine { QUINTIC_FRAME } else { LINEAR_FRAME };
        let oscillator = meter.amount(DERIVING + frame * timing.frames as f32);
        let (section, staging) =
            (meter.amount(SECTION), meter.amount(if wish.is_warped { STAGING + WARPING } else { STAGING }));
        let tariff = |passes: f32, staging: f32| Tariff {
            oscillator: passes * oscillator,
            section: passes * section + staging,
            sections: wish.sections,
        };
        let (still, changing) =
            (tariff(1.0, if wish.sounding.is_some() { 0.0 } else { staging }), tariff(2.0, staging));

        self.wary_s = if wish.changes_shape { WARY_S } else { self.wary_s - timing.block_s() };
        let (expected, had) = (if self.wary_s > 0.0 { changing } else { still }, wish.sounding.unwrap_or(0));
        let last = if self.changed_shape { changing } else { still }.of(had);
        let allowed = meter.allow(expected.of(1), expected.of(wish.count), last);
        let sounding = if allowed >= expected.of(wish.count) {
            wish.count
        } else {
            expected.affords(allowed).clamp(1, wish.count)
        };
        // A section that comes back has its cycle to stage, so they come back one a block.
        let gains_a_section = (1..wish.sections.min(sounding)).contains(&had);
        let sounding = if gains_a_section { had + 1 } else { sounding };
        self.changed_shape = wish.changes_shape && changing.of(had) <= allowed.max(last);
        // Those that leave fade out during the block, and so are still paid for.
        meter.spent += if self.changed_shape { changing } else { still }.of(sounding.max(had));
        meter.spent += if gains_a_section && !self.changed_shape { staging } else { 0.0 };
        Allowance { sounding, changes_shape: self.changed_shape }
    }
}
