//! Eight sinusoids at a time, each with a moving frequency and amplitude.
//!
//! ```text
//! d ← d − k s,   s ← s + d,   k = 4 sin²(ω / 2)
//! ```
//!
//! This recurrence costs two operations a frame and is stable for 0 < k < 4. Unlike `2 cos ω`, k keeps its precision
//! at low frequencies. It starts anew from the exact integer phase every [`SEGMENT`], so no error builds up.

use super::plan::{PLACES, SEGMENT};
use crate::engine::plan::MAX_FRAMES;
use std::array::from_fn;

pub type Lanes = [f32; PLACES];

/// k moves on once in this many frames. The ripple that it leaves in a deep vibrato's phase is near -90 dB.
const STAIR: usize = 4;
const QUARTER_TURN: u32 = 1 << 30;

/// At frame n, `(gain + n slope) sin(phase + n (step + n chirp))`.
#[derive(Clone, Copy, Default)]
pub struct Row {
    pub phase: [u32; PLACES],
    pub step: [u32; PLACES],
    pub chirp: [u32; PLACES],
    pub gain: Lanes,
    pub slope: Lanes,
}

/// One segment of a row.
struct Recurrence {
    s: Lanes,
    d: Lanes,
    k: Lanes,
    k_step: Lanes,
    gain: Lanes,
}

impl Row {
    /// Two segments run side by side, so that neither waits for its own last result.
    #[inline(always)]
    pub fn add_to(&self, sums: &mut [Lanes; MAX_FRAMES], frames: usize) {
        for (pair, sums) in
            sums.as_chunks_mut::<{ 2 * SEGMENT }>().0[..frames.div_ceil(2 * SEGMENT)].iter_mut().enumerate()
        {
            let first = (2 * pair * SEGMENT) as u32;
            let (mut early, mut late) = (self.start(first), self.start(first + SEGMENT as u32));
            for stair in (0..SEGMENT).step_by(STAIR) {
                for n in stair..stair + STAIR {
                    early.add_frame(&self.slope, &mut sums[n]);
                    late.add_frame(&self.slope, &mut sums[SEGMENT + n]);
                }
                early.k = from_fn(|i| early.k[i] + early.k_step[i]);
                late.k = from_fn(|i| late.k[i] + late.k_step[i]);
            }
        }
    }

    #[inline(always)]
    fn start(&self, n: u32) -> Recurrence {
        let mut at = Recurrence { s: [0.0; _], d: [0.0; _], k: [0.0; _], k_step: [0.0; _], gain: [0.0; _] };
        for i in 0..PLACES {
            let turned = n.wrapping_mul(self.chirp[i]);
            let phase = self.phase[i].wrapping_add(n.wrapping_mul(self.step[i].wrapping_add(turned)));
            let half_step = (self.step[i] / 2).wrapping_add(turned);
            let (chord, last_chord) = (
                2.0 * sine(half_step),
                2.0 * sine(half_step.wrapping_add(self.chirp[i].wrapping_mul(SEGMENT as u32))),
            );
            at.k_step[i] = (last_chord * last_chord - chord * chord) * (STAIR as f32 / SEGMENT as f32);
            at.k[i] = at.k_step[i].mul_add(0.5 - 0.5 / STAIR as f32, chord * chord);
            at.s[i] = sine(phase);
            at.d[i] = chord * sine(phase.wrapping_sub(half_step).wrapping_add(QUARTER_TURN));
            at.gain[i] = self.slope[i].mul_add(n as f32, self.gain[i]);
        }
        at
    }
}

impl Recurrence {
    #[inline(always)]
    fn add_frame(&mut self, slope: &Lanes, sums: &mut Lanes) {
        for i in 0..PLACES {
            sums[i] = self.gain[i].mul_add(self.s[i], sums[i]);
            self.gain[i] += slope[i];
            self.d[i] = (-self.k[i]).mul_add(self.s[i], self.d[i]);
            self.s[i] += self.d[i];
        }
    }
}

/// Folds the phase into the quarter turns either side of zero, where six terms of the series are good to 1e-7.
#[inline(always)]
fn sine(phase: u32) -> f32 {
    let folded = (phase.wrapping_add(QUARTER_TURN) as i32).wrapping_abs().wrapping_sub(QUARTER_TURN as i32);
    let x = folded as f32 * (std::f32::consts::FRAC_PI_2 / QUARTER_TURN as f32);
    let square = x * x;
    let high = square.mul_add(-1.0 / 39_916_800.0, 1.0 / 362_880.0).mul_add(square, -1.0 / 5040.0);
    x * high.mul_add(square, 1.0 / 120.0).mul_add(square, -1.0 / 6.0).mul_add(square, 1.0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dsp::measure::error_db;

    #[test]
    fn the_recurrence_follows_a_chirp_in_f64() {
        let steps = [20.0, 55.0, 440.0, 1000.0, 5000.0, 12000.0, 18000.0, 21000.0]
            .map(|hz| hz / 48000.0 * 2f64.powi(32));
        // Still, and at the steepest of a vibrato of 30 cents at 6 Hz.
        for (glide, limit_db) in [(0.0, -95.0), (0.0175 * 37.7 / 48000.0, -60.0)] {
            let row = Row {
                phase: from_fn(|i| 0x2345_6789u32.wrapping_mul(i as u32)),
                step: steps.map(|step| step as u32),
                chirp: steps.map(|step| (step * glide / 2.0) as u32),
                gain: [0.5; PLACES],
                slope: [0.002; PLACES],
            };
            let mut sums = [[0.0; PLACES]; MAX_FRAMES];
            row.add_to(&mut sums, MAX_FRAMES);
            for i in 0..PLACES {
                let exact: [f32; MAX_FRAMES] = from_fn(|n| {
                    let [n, phase, step, chirp] =
                        [n as u32, row.phase[i], row.step[i], row.chirp[i]].map(f64::from);
                    ((0.5 + 0.002 * n)
                        * ((phase + n * (step + n * chirp)) / 2f64.powi(32) * std::f64::consts::TAU).sin())
                        as f32
                });
                let error_db = error_db(&sums.map(|lanes| lanes[i]), &exact);
                assert!(error_db < limit_db, "lane {i}: {error_db:.1} dB");
            }
        }
    }
}
