//! One of an oscillator's two recordings as it is played: its playhead, and its jobs with their pages.

use super::context::Context;
use super::plan::{BANK_JOBS, Bank, CHUNK, PAGE_PHASES};
use super::playhead::Playhead;
use super::{Material, Pages};
use crate::dsp::Timing;
use crate::engine::pages::Lease;
use crate::engine::registry::SourceEngine;
use crate::engine::{Cost, Plan};
use crate::param::{Spectral, Vary};

/// How long the partials take to change over at a loop's jump, and to fade when the recording has run out.
const SPLICE_S: f32 = 0.03;
const RUN_OUT_S: f32 = 0.01;

/// For a slot in each group; for a player in each chunk; for one of a player's partials; and for a frame of that.
const STAGING: Cost = Cost { gpu_clocks: 6.0, cpu_ns: 40.0 };
const MIXING: Cost = Cost { gpu_clocks: 150.0, cpu_ns: 350.0 };
pub const DERIVING: Cost = Cost { gpu_clocks: 0.7, cpu_ns: 8.0 };
const FRAME: Cost = Cost { gpu_clocks: 0.036, cpu_ns: 0.17 };

#[derive(Clone, Copy)]
pub struct Playback {
    pub playhead: Playhead,
    /// At the end of the last block.
    pub gain: f32,
    /// What is left of a loop's splice.
    splice_s: f32,
    follow: f32,
    slots: u32,
    chunks: u32,
    groups: u32,
    lease: Lease<BANK_JOBS>,
}

impl Playback {
    /// Of recording `i`, with that many of its slots.
    pub fn new(timing: Timing, context: &Context, i: usize, slots: u32, players: u32) -> Self {
        let chunks = slots.div_ceil(CHUNK as u32);
        // Groups are what can differ in position. Half-full pages make shorter jobs, which share out better.
        let least = if context.vary(Vary::Position) > 0.0 || context.vary(Vary::Table) > 0.0 { 8 } else { 2 };
        let half_full = players.div_ceil(PAGE_PHASES as u32 / 2 / slots.min(CHUNK as u32));
        Self {
            playhead: Playhead::start(&context.transport(timing, &context.materials[i])),
            gain: 0.0,
            splice_s: 0.0,
            follow: 1.0,
            slots,
            chunks,
            groups: half_full.max(least).min(players).min(BANK_JOBS as u32 / chunks),
            lease: Lease::NONE,
        }
    }

    /// Moves on by a block, and returns the gain that is wanted at its end.
    pub fn advance(&mut self, timing: Timing, context: &Context, i: usize) -> f32 {
        let (material, gain) = (&context.materials[i], context.gain(i));
        if material.listener().is_some() {
            // There is no other moment to read, so blur and freeze hold on to the partials that are there.
            let is_moving = context.value(Spectral::Speed) != 0.0;
            let lag_s = context.value(Spectral::Blur).powi(2).max(1e-6);
            self.follow = timing.approach(lag_s)
                * (1.0 - context.value(Spectral::Freeze)).powi(3)
                * f32::from(is_moving);
            return gain;
        }
        if self.playhead.advance(&context.transport(timing, material)) {
            self.splice_s = SPLICE_S;
        }
        self.follow = timing.block_s() / self.splice_s.max(timing.block_s());
        self.splice_s = (self.splice_s - timing.block_s()).max(0.0);
        let beyond_s = ((self.playhead.place - 0.5).abs() - 0.5) as f32 * material.summary().seconds();
        gain * (1.0 - beyond_s / RUN_OUT_S).clamp(0.0, 1.0)
    }

    pub fn player_cost(&self, timing: Timing, material: &Material) -> Cost {
        // A chunk is played in whole rows, which wastes about 24 places.
        let partials = (material.partials_at(self.playhead.place as f32) + 24.0)
            .min(self.slots.next_multiple_of(32) as f32);
        MIXING * self.chunks as f32 + (DERIVING + FRAME * timing.frames as f32) * partials
    }

    /// Completes the bank with its jobs' layout and pages, and adds it to the plan.
    pub fn plan(&mut self, bank: Bank, pages: &Pages, plan: &mut Plan) {
        let Self { slots, chunks, follow, gain, .. } = *self;
        let groups = self.groups.min(bank.unison.from.sounding.max(bank.unison.to.sounding));
        let (memory, kept) = pages.renew(&mut self.lease, groups * chunks, plan);
        plan.meter.charge(STAGING * (groups * slots) as f32);
        let bank = Bank {
            memory,
            pages: self.lease.pages,
            first_fresh: kept,
            slots,
            chunk_slots: slots.min(CHUNK as u32),
            chunks,
            groups: self.groups,
            follow,
            gain,
            ..bank
        };
        plan.add_sources(SourceEngine::Spectral, &bank, self.lease.count);
    }
}
