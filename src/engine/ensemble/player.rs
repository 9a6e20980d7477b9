//! Derives a desk's seat and size, and a player's way into the note, from their indices. `kernels/ensemble/player.cuh`
//! is the twin of this file. Everything is inlined and free of branches, so that a loop over indices becomes SIMD.

use super::plan::*;
use crate::dsp::ramp::smoothstep;
use crate::dsp::random::{bipolar, hash};
use crate::engine::unison::{self, share_of, to_phase, to_whole};

const TURN: f32 = 4_294_967_296.0;

/// The first desk is in the front row, and of the mean size.
#[derive(Clone, Copy)]
pub struct Desk {
    index: u32,
}

impl Desk {
    #[inline(always)]
    pub fn of(player: u32) -> Self {
        Self { index: player % DESKS as u32 }
    }

    /// From 0 in the front row to 1 in the back.
    #[inline(always)]
    pub fn distance(self) -> f32 {
        fraction(self.index.wrapping_mul(DISTANCE_STEP))
    }

    /// How high one of its modes is, against the mean.
    #[inline(always)]
    pub fn tuning(self, variety: f32, mode: u32) -> f32 {
        let stray = bipolar(hash(self.index.wrapping_mul(2 * mode + 1).wrapping_mul(SIZE_STEP)));
        1.0 + variety * (bipolar(self.index.wrapping_mul(SIZE_STEP)) + MODE_STRAY * stray)
    }

    /// The share of the way that each of its two poles moves in a frame.
    #[inline(always)]
    pub fn smoothing(self, block: &EnsembleBlock) -> f32 {
        let angle = block.corner / (1.0 + block.manner.duller * self.distance());
        1.0 - 1.0 / (1.0 + angle * (1.0 + 0.5 * angle))
    }

    #[inline(always)]
    pub fn nearness(self, manner: &Manner) -> f32 {
        1.0 / (1.0 + manner.farther * self.distance())
    }
}

/// One player over one block.
#[derive(Clone, Copy, Default)]
pub struct Player {
    /// Its gains are its desk's, if it is the first there.
    pub motion: unison::Player,
    /// How strongly it plays at the block's start, and the change in a frame.
    pub effort: f32,
    pub effort_slope: f32,
}

impl Player {
    #[inline(always)]
    pub fn derive(block: &EnsembleBlock, index: u32, frames: u32) -> Self {
        let EnsembleBlock { unison, manner, .. } = block;
        let (desk, own) = (Desk::of(index), hash(!unison.seed ^ index));
        let draw = |odd: u32| fraction(own.wrapping_mul(odd));
        // The first player is never late, so a key always speaks.
        let lateness_s = if index == 0 { 0.0 } else { manner.entry_s * draw(ENTRY_DRAW) }
            + manner.delay_s * desk.distance();
        let ages_s = [unison.from.age_s - lateness_s, unison.to.age_s - lateness_s];

        let wait_s = manner.vibrato_delay_s * (0.5 + draw(WAIT_DRAW));
        let ease = [rise(ages_s[0] - wait_s, VIBRATO_RISE_S), rise(ages_s[1] - wait_s, VIBRATO_RISE_S)];
        let mut motion =
            unison::Player::derive_easing(unison, index, frames, [desk.nearness(manner); 2], ease);

        // The pitch comes up as (1 - t / time)², and a parabola through three of the phase's points follows that.
        let time_s = LEAST_SCOOP_S * (1.0 + 2.0 * draw(SCOOP_TIME_DRAW));
        let depth =
            manner.scoop_hz * time_s / 3.0 * ((1.0 + SHARPEST_SCOOP) * draw(SCOOP_DRAW) - SHARPEST_SCOOP);
        let [first, middle, last] = [
            scoop_turns(depth, ages_s[0] / time_s),
            scoop_turns(depth, 0.5 * (ages_s[0] + ages_s[1]) / time_s),
            scoop_turns(depth, ages_s[1] / time_s),
        ];
        let step = (4.0 * middle - 3.0 * first - last) * TURN * unison.per_frame;
        let chirp = 2.0 * (first - 2.0 * middle + last) * TURN * unison.per_frame * unison.per_frame;

        let slowness = if index == 0 { 0.5 } else { 0.15 + 0.85 * draw(SLIDE_DRAW) };
        let lag =
            (slowness + manner.seat_share * (desk.distance() - slowness)) * ((SLIDE_TAPS - 1) << 16) as f32;
        let lag = to_whole(lag).min(((SLIDE_TAPS as u32 - 1) << 16) - 1);
        let (near, far, share) =
            (&block.taps[(lag >> 16) as usize], &block.taps[(lag >> 16) as usize + 1], lag & 0xffff);
        let between = |near: f32, far: f32| near + (far - near) * (share as i32 as f32 / 65536.0);

        motion.phase = (motion.phase)
            .wrapping_add(to_phase(first + manner.take_turns * bipolar(hash(manner.take ^ own))))
            .wrapping_add((near.integral >> 16) as u32)
            .wrapping_add(share_of(far.integral.wrapping_sub(near.integral), share as i32));
        motion.step = motion.step.wrapping_add(to_whole(step + between(near.step, far.step)));
        motion.chirp = motion.chirp.wrapping_add(to_whole(chirp + between(near.chirp, far.chirp)));

        let rise_s = LEAST_RISE_S + manner.entry_s * draw(RISE_DRAW);
        let from = if index < unison.from.sounding { rise(ages_s[0], rise_s) } else { 0.0 };
        let to = if index < unison.to.sounding { rise(ages_s[1], rise_s) } else { 0.0 };
        Self { motion, effort: from, effort_slope: (to - from) * unison.per_frame }
    }
}

/// Random bits as a number from 0 to 1.
#[inline(always)]
fn fraction(bits: u32) -> f32 {
    (bits >> 8) as i32 as f32 / 16_777_216.0
}

#[inline(always)]
fn rise(age_s: f32, time_s: f32) -> f32 {
    smoothstep((age_s / time_s).clamp(0.0, 1.0))
}

/// How far ahead a player is that has yet to fall behind by the rest of its scoop.
#[inline(always)]
fn scoop_turns(depth: f32, progress: f32) -> f32 {
    let rest = (1.0 - progress).max(0.0);
    depth * rest * rest * rest
}
