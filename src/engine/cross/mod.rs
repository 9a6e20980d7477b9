//! Cross-modulation: a stage after a voice's sources, in which oscillator 2, the *modulator*, acts on oscillator 1, the
//! *carrier*. It works on their summed signals, so either can be of any kind.
//!
//! To move a wave's phase by an angle is to move it in time by that share of its period. So the carrier goes through a
//! delay that the modulator swings, read at four times the rate. The delay cannot fall below zero, so it rests at the
//! widest swing that the sound can ask for, and the modulator is delayed alike.

pub mod cpu;
pub mod plan;

use super::decimator::plan::DECIMATOR_TAPS;
use super::decimator::{Taps, windowed_sinc};
use super::pages::{Lease, Page, Pages};
use super::plan::{MAX_FRAMES, VOICE_SLOTS};
use super::source::SourceContext;
use super::{Asset, Cost, Materials, Needs, Plan};
use crate::dsp::units::cents_to_ratio;
use crate::param::{Cross, Osc};
use anyhow::Result;
use plan::*;
use std::f32::consts::TAU;
use std::sync::Arc;

pub const NEEDS: Needs = Needs { assets: 2, states: 1 };
/// The swing has room for a modulator of this peak, and is clipped above it.
const HEADROOM: f32 = 1.25;
const LONGEST_CENTRE: f32 = ((CROSS_FRAMES - 2 * MAX_FRAMES) / 2) as f32;
/// When a held note needs a longer delay, it gets there by playing flat by this share.
const MOST_SLOWING: f32 = 0.02;
/// How long a held note takes to change over to the delay.
const CHANGE_S: f32 = 0.02;

/// For a frame.
const STORING: Cost = Cost { gpu_clocks: 6.0, cpu_ns: 3.0 };
const DELAYING: Cost = Cost { gpu_clocks: 80.0, cpu_ns: 110.0 };

impl Page for CrossLines {
    /// A page is free again only a block after its voice has gone.
    const IN_A_POOL: usize = VOICE_SLOTS + 32;
}

pub struct Prepared {
    taps: Arc<Taps>,
    interpolator: Arc<Asset>,
    pages: Pages<CrossLines>,
}

impl Prepared {
    pub fn shared(materials: &Materials) -> Result<Arc<Self>> {
        let (taps, assets) = (Taps::shared(materials)?, materials.assets());
        materials.shared(|| {
            Ok(Self { taps, interpolator: assets.add(interpolator())?, pages: Pages::new(assets.clone())? })
        })
    }
}

fn interpolator() -> Vec<f32> {
    let reach = (CROSS_TAPS / 2) as f64;
    let row = |fraction: usize| {
        let middle = reach - 1.0 + fraction as f64 / CROSS_FRACTIONS as f64;
        (0..CROSS_TAPS).map(move |tap| windowed_sinc(tap as f64 - middle, reach) as f32)
    };
    (0..=CROSS_FRACTIONS).flat_map(row).collect()
}

/// The highest that a sound's modulation can take each of its amounts.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Reach {
    pub phase: f32,
    pub ring: f32,
    pub cutoff: f32,
}

/// One voice's, from the first block that needs it to the note's end.
#[derive(Clone, Copy)]
pub struct Crossing {
    lease: Lease<1>,
    /// How many frames the lines have been given.
    frame: u32,
    /// For how many the delay has been read, if it is.
    delayed_frames: Option<usize>,
    last: Option<CrossEnd>,
    cutoff_octaves: Option<f32>,
}

impl Crossing {
    /// `heard_level` is the modulator's in the last block, if the note has begun.
    pub fn new(heard_level: Option<f32>) -> Self {
        let last = heard_level.map(|level| CrossEnd { level, planned_level: level, ..CrossEnd::default() });
        Self {
            lease: Lease::NONE,
            frame: 0,
            delayed_frames: None,
            last,
            cutoff_octaves: heard_level.map(|_| 0.0),
        }
    }

    /// `sources` are the plan's numbers of source jobs before the carrier, before the modulator and after it. The modulator
    /// has been planned at a level of 1. Returns the octaves by which it swings the cutoff at the block's start and end.
    pub fn plan(
        &mut self,
        prepared: &Prepared,
        context: &SourceContext,
        reach: Reach,
        sources: [usize; 3],
        plan: &mut Plan,
    ) -> [f32; 2] {
        let (values, frames) = (context.values, context.timing.frames);
        let to = self.advance(context, reach);
        let from = self.last.replace(to).unwrap_or(to);
        let octaves = [
            self.cutoff_octaves.replace(values[Cross::Cutoff]).unwrap_or(values[Cross::Cutoff]),
            values[Cross::Cutoff],
        ];
        let (mut memory, is_kept) = prepared.pages.renew(&mut self.lease, 1, plan);
        memory.page = self.lease.pages[0];
        let block = CrossBlock {
            ends: [from, to],
            taps: plan.refer(&prepared.taps.0),
            interpolator: plan.refer(&prepared.interpolator),
            memory,
            first_source: sources[0] as u32,
            carriers: (sources[1] - sources[0]) as u32,
            modulators: (sources[2] - sources[1]) as u32,
            voice: plan.next_row() as u32 - 1,
            frame: self.frame,
            is_kept: is_kept as u16,
            is_delayed: self.delayed_frames.is_some().into(),
        };
        self.frame = self.frame.wrapping_add(frames as u32);
        plan.meter.charge(if block.is_delayed != 0 { STORING + DELAYING } else { STORING } * frames as f32);
        let is_planned = self.lease.count == 1 && sources[2] > sources[0] && plan.add_cross(&block);
        if is_planned { octaves } else { [0.0; 2] }
    }

    fn advance(&mut self, context: &SourceContext, reach: Reach) -> CrossEnd {
        let (timing, values) = (context.timing, context.values);
        let hz = context.target.hz * cents_to_ratio(Osc::cents(values, 0).into());
        let frames_a_radian = (timing.rate() / hz) as f32 / TAU;
        let wanted = (HEADROOM * reach.phase * frames_a_radian).ceil().min(LONGEST_CENTRE);
        let is_wanted = reach.phase > 0.0 || reach.ring > 0.0;
        let (centre, wet) = match (self.last, self.delayed_frames) {
            (None, _) => (wanted, f32::from(is_wanted)),
            (Some(last), Some(frames)) if frames >= DECIMATOR_TAPS || last.wet > 0.0 => (
                wanted.clamp(last.centre, last.centre + MOST_SLOWING * timing.frames as f32),
                (last.wet + timing.block_s() / CHANGE_S).min(1.0),
            ),
            _ => (wanted, 0.0),
        };
        // The lines must first hold all that is going to be read.
        let is_full = wet > 0.0 || self.frame as f32 > 2.0 * centre + CROSS_TAPS as f32;
        let frames = self.delayed_frames.or((is_wanted && is_full).then_some(0));
        self.delayed_frames = frames.map(|frames| frames.saturating_add(timing.frames));
        CrossEnd {
            centre,
            swing: (values[Cross::Phase] * frames_a_radian).min(centre / HEADROOM),
            ring: values[Cross::Ring],
            wet,
            level: values[Osc::Level.of(1)],
            planned_level: 1.0,
        }
    }
}
