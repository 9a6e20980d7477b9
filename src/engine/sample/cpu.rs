//! The sample oscillator on the CPU: one call renders one group. `kernels/sample.cuh` is the twin of this file.

use super::plan::{MOST_STRETCH, Playback, ZERO_CROSSINGS};
use super::sinc;
use super::tape::FRAME;
use crate::dsp::random::hash;
use crate::dsp::{Frame, simd};
use crate::engine::plan::{Job, StateRef, Stereo};
use crate::engine::sample_memory::{Pcm, WORD_SCALE};
use crate::engine::unison::Player;
use crate::engine::{Plan, page_as};
use bytemuck::cast_slice;
use std::ops::Range;

/// Taps are summed in this many lanes.
const LANES: usize = 8;
/// The most frames of a tape that are fetched at once: twice the longest sinc.
const FETCHED: usize = 4 * ZERO_CROSSINGS as usize * MOST_STRETCH as usize;

/// One player over one block. Its position at frame n is `position + n * (step + n * chirp)`.
struct Motion {
    position: i64,
    step: i64,
    chirp: i64,
}

impl Motion {
    #[inline(always)]
    fn of(playback: &Playback, index: u32, player: &Player) -> Self {
        let (unison, cycle) = (&playback.unison, i64::from(playback.cycle_frames));
        let dice = if index == 0 { 0 } else { hash(hash(unison.seed) ^ index) };
        let head_start = i64::from(dice) * i64::from(playback.scatter_frames);
        let excess = |own: u32, note: u32| cycle * i64::from(own.wrapping_sub(note) as i32);
        Self {
            position: playback.position + head_start + cycle * Player::lead(unison, index),
            step: playback.step + excess(player.step, unison.step),
            chirp: playback.chirp + excess(player.chirp, unison.chirp),
        }
    }

    #[inline(always)]
    fn at(&self, n: usize) -> i64 {
        self.position.wrapping_add(n as i64 * (self.step + n as i64 * self.chirp))
    }

    /// By how much the sinc is widened, so that what would pass half the output's rate is taken away.
    #[inline(always)]
    fn stretch(&self, frames: usize) -> f32 {
        let fastest = self.step.max(self.step + 2 * frames as i64 * self.chirp);
        (fastest as f32 / FRAME as f32).clamp(1.0, MOST_STRETCH)
    }
}

/// Holds a stretch of tape with its loop unrolled, so that the taps lie side by side.
pub struct Renderer {
    sides: Box<[[f32; FETCHED]; 2]>,
    /// Which of the tape's frames those are.
    fetched: Range<i64>,
}

impl Renderer {
    pub fn new() -> Self {
        Self { sides: bytemuck::zeroed_box(), fetched: 0..0 }
    }

    pub fn render(&mut self, plan: &Plan, job: Job, out: &mut Stereo) {
        let playback: &Playback = plan.record(job);
        let pcm = &plan.asset(playback.sample.asset).samples()[playback.sample.number as usize];
        let (out, unison) = (&mut out[..plan.frames()], &playback.unison);
        out.fill([0.0; 2]);
        self.fetched = 0..0;
        let players = (job.slice.into()..unison.from.sounding.max(unison.to.sounding))
            .step_by(playback.groups as usize);
        simd::vectorised(
            #[inline(always)]
            || {
                for index in players {
                    self.play(playback, pcm, index, out);
                }
                finish(plan, playback, job.slice, out);
            },
        );
    }

    #[inline(always)]
    fn play(&mut self, playback: &Playback, pcm: &Pcm, index: u32, out: &mut [Frame]) {
        let player = Player::derive(&playback.unison, index, out.len() as u32, [1.0; 2]);
        let motion = Motion::of(playback, index, &player);
        let stretch = motion.stretch(out.len());
        let taps = (2 * (ZERO_CROSSINGS as f32 * stretch).ceil() as usize).next_multiple_of(LANES);
        let first_tap = |position: i64| (position >> 32) + 1 - taps as i64 / 2;
        let last_needed = first_tap(motion.at(out.len() - 1));
        for (n, frame) in out.iter_mut().enumerate() {
            let (position, first) = (motion.at(n), first_tap(motion.at(n)));
            if first < self.fetched.start || first + taps as i64 > self.fetched.end {
                let count = ((last_needed - first).max(0) as usize + taps).min(FETCHED);
                self.fetch(playback, pcm, first..first + count as i64);
            }
            let fraction = position as u32 as f32 / FRAME as f32;
            let sums = self.convolve((first - self.fetched.start) as usize, taps, fraction, stretch.recip());
            for side in 0..2 {
                frame[side] += sums[side] / stretch * player.slope[side].mul_add(n as f32, player.gain[side]);
            }
        }
    }

    #[inline(always)]
    fn fetch(&mut self, playback: &Playback, pcm: &Pcm, frames: Range<i64>) {
        let (floats, words): (&[f32], &[i16]) = (cast_slice(pcm.bytes()), cast_slice(pcm.bytes()));
        let recorded = |frame: usize| {
            let sides = [frame * pcm.channels, (frame + 1) * pcm.channels - 1];
            sides.map(|at| if pcm.is_float { floats[at] } else { f32::from(words[at]) / WORD_SCALE })
        };
        for (place, index) in frames.clone().enumerate() {
            [self.sides[0][place], self.sides[1][place]] = playback.tape.frame(recorded, index as i32);
        }
        self.fetched = frames;
    }

    /// `fraction` is how far the player is past the last tap of the first half. `spacing` is in zero crossings a tap.
    #[inline(always)]
    fn convolve(&self, first: usize, taps: usize, fraction: f32, spacing: f32) -> Frame {
        let [left, right] = self.sides.each_ref().map(|side| side[first..][..taps].as_chunks::<LANES>().0);
        let mut offsets: [f32; LANES] = std::array::from_fn(|lane| (lane + 1) as f32 - (taps / 2) as f32);
        let mut sums = [[0.0; LANES]; 2];
        for (left, right) in left.iter().zip(right) {
            for lane in 0..LANES {
                let weight = sinc::weight((offsets[lane] - fraction) * spacing);
                sums[0][lane] = weight.mul_add(left[lane], sums[0][lane]);
                sums[1][lane] = weight.mul_add(right[lane], sums[1][lane]);
                offsets[lane] += LANES as f32;
            }
        }
        sums.map(|lanes| lanes.iter().sum())
    }
}

/// Puts a group's sum through its filter and its zone's gains.
#[inline(always)]
fn finish(plan: &Plan, playback: &Playback, group: u16, out: &mut [Frame]) {
    let Playback { filter, gains: [from, to], rise, unison, .. } = playback;
    if filter.is_on != 0 {
        let mut page = plan.state(StateRef { page: filter.pages.page + group, ..filter.pages }).borrow_mut();
        if u32::from(group) >= filter.first_fresh {
            page.fill(0.0);
        }
        filter.process(page_as(&mut page), out);
    }
    for (n, frame) in out.iter_mut().enumerate() {
        let (share, risen) =
            (n as f32 * unison.per_frame, rise[1].mul_add(n as f32, rise[0]).clamp(0.0, 1.0));
        *frame =
            [0, 1].map(|side| frame[side] * (risen * (to[side] - from[side]).mul_add(share, from[side])));
    }
}
