//! What a swarm costs, and how much of it a block can afford.

use super::plan::Warps;
use crate::dsp::Timing;
use crate::engine::{Cost, CostMeter, Price};

/// For one oscillator: deriving it, and a frame in each tier.
const DERIVING: Cost = Cost { gpu_clocks: 4.0, cpu_ns: 20.0 };
const LINEAR_FRAME: Cost = Cost { gpu_clocks: 0.09, cpu_ns: 0.7 };
const QUINTIC_FRAME: Cost = Cost { gpu_clocks: 0.45, cpu_ns: 2.5 };
/// For one group: playing a cycle that was kept, staging a new one, and warping its wave or only its spectrum.
const GROUP: Cost = Cost { gpu_clocks: 620.0, cpu_ns: 400.0 };
const STAGING: Cost = Cost { gpu_clocks: 840.0, cpu_ns: 6000.0 };
const WARPING: Cost = Cost { gpu_clocks: 3300.0, cpu_ns: 50_000.0 };
const SHAPING: Cost = Cost { gpu_clocks: 50.0, ..WARPING };
/// What a morph adds to a group, and to a frame of an oscillator.
const MERGING: Cost = Cost { gpu_clocks: 650.0, cpu_ns: 3000.0 };
const MORPHING_FRAME: Cost = Cost { gpu_clocks: 0.0, cpu_ns: 0.25 };
/// A swarm that has changed shape is expected to again for this long, so that a sweep in steps is thinned evenly.
const WARY_S: f32 = 0.25;

/// What a swarm asks for in one block.
pub struct Request {
    pub count: u32,
    /// How many sound at the block's start, unless it is the first.
    pub sounding: Option<u32>,
    pub groups: u32,
    pub is_fine: bool,
    /// Whether a change of shape is a morph, or else a cross-fade.
    pub morphs: bool,
    pub warps: Warps,
    pub changes_shape: bool,
}

#[derive(Clone, Copy, Default)]
pub struct Thinning {
    /// For how much longer it is priced as if its shape were changing.
    wary_s: f32,
    changed_shape: bool,
}

impl Thinning {
    /// Returns how many oscillators sound at the block's end, and whether the shape may change in it.
    pub fn allow(&mut self, request: &Request, timing: Timing, meter: &mut CostMeter) -> (u32, bool) {
        let frame = if request.is_fine { QUINTIC_FRAME } else { LINEAR_FRAME };
        let oscillator = meter.amount(DERIVING + frame * timing.frames as f32);
        let staging = meter.amount(match request.warps {
            warps if warps.shape_the_wave() => STAGING + WARPING,
            warps if warps.shape_the_spectrum() => STAGING + SHAPING,
            _ => STAGING,
        });
        let price = |passes: f32, staging: f32| Price {
            player: passes * oscillator,
            group: passes * meter.amount(GROUP) + staging,
            groups: request.groups,
        };
        let still = price(1.0, if request.sounding.is_some() { 0.0 } else { staging });
        let changing = if request.morphs {
            let player = oscillator + meter.amount(MORPHING_FRAME * timing.frames as f32);
            Price { player, ..price(1.0, staging + meter.amount(MERGING)) }
        } else {
            price(2.0, staging)
        };
        let either = |is_changing| if is_changing { changing } else { still };

        self.wary_s = if request.changes_shape { WARY_S } else { self.wary_s - timing.block_s() };
        let had = request.sounding.unwrap_or(0);
        let grant = meter.grant(request.count, either(self.wary_s > 0.0), had, either(self.changed_shape));
        // A group that comes back has its cycle to stage, so they come back one a block.
        let gains_a_group = (1..request.groups.min(grant.sounding)).contains(&had);
        let sounding = if gains_a_group { had + 1 } else { grant.sounding };
        self.changed_shape = request.changes_shape && grant.covers(changing);
        meter.spend(either(self.changed_shape), had, sounding);
        meter.spent += if gains_a_group && !self.changed_shape { staging } else { 0.0 };
        (sounding, self.changed_shape)
    }
}
