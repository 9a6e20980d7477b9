//! A recording at twelve rates, half an octave apart, from twice its own downwards.
//!
//! Each level holds only the lower half of its band, so that a short interpolator's images are weak, and is filtered by the
//! inverse of that interpolator's response, so that what is read is flat. A grain takes the finest level that it can read
//! without aliases, which keeps at least 17.6 kHz at 48 kHz.

use super::plan::{LEVEL_MARGIN, PYRAMID_LEVELS, PyramidLevel, SPLINE_CURVATURE, WORD_BIAS};
use crate::dsp::simd;
use std::f64::consts::{PI, TAU};
use std::sync::LazyLock;

/// A loop of a multiple of this many frames has a whole number of them at every level.
pub const PERIOD_STEP: usize = 64;
pub const TAPS: usize = 96;
/// In cycles a frame of a level.
const CUTOFF: f64 = 0.25;
/// The fastest that a level is read at a grain's birth. Its top then folds back to 0.45 of the output's rate.
const MOST_STEP: f32 = 2.2;

/// How many frames of a level there are for one of the recording.
pub fn ratio(level: usize) -> f32 {
    (if level.is_multiple_of(2) { 2.0 } else { 1.5 }) / (1 << (level / 2)) as f32
}

/// For a pace in frames of the recording a frame.
pub fn level_for(pace: f32) -> usize {
    (0..PYRAMID_LEVELS).find(|&level| pace * ratio(level) <= MOST_STEP).unwrap_or(PYRAMID_LEVELS - 1)
}

/// Where the levels of a loop of `period` frames lie, and how many words they take.
pub fn lay_out(period: usize) -> ([PyramidLevel; PYRAMID_LEVELS], usize) {
    let mut words = 0;
    let levels = std::array::from_fn(|level| {
        let (first, frames) = (words + LEVEL_MARGIN, (period as f64 * f64::from(ratio(level))) as u32);
        words = first + frames + LEVEL_MARGIN;
        PyramidLevel { first, frames }
    });
    (levels, words as usize)
}

/// Of two samples that are at most [`WORD_BIAS`].
pub fn word(frame: [f32; 2]) -> u32 {
    let [left, right] = frame.map(|sample| u32::from((sample + WORD_BIAS + 0.5) as u16));
    left | right << 16
}

/// The interpolator's gain at a frequency in cycles a frame.
fn response(cycles: f64) -> f64 {
    ((PI * cycles).sin() / (PI * cycles)).powi(4)
        * (1.0 - f64::from(SPLINE_CURVATURE) * (TAU * cycles).powi(2))
}

/// Makes one level from the one before: `up` frames for every `down`.
pub struct Stage {
    pub up: usize,
    pub down: usize,
    /// For each of `up` places between two frames.
    phases: Vec<[f32; TAPS]>,
}

impl Stage {
    /// The one that makes a level.
    pub fn of(level: usize) -> &'static Self {
        static STAGES: LazyLock<[Stage; 3]> =
            LazyLock::new(|| [Stage::new(2, 1), Stage::new(3, 4), Stage::new(2, 3)]);
        &STAGES[if level == 0 { 0 } else { 2 - level % 2 }]
    }

    fn new(up: usize, down: usize) -> Self {
        const POINTS: usize = 1000;
        let ratio = up as f64 / down as f64;
        // The level before has its own correction, which this one's replaces.
        let gain = |cycles: f64| (if up > down { 1.0 } else { response(cycles) }) / response(cycles / ratio);
        let width = CUTOFF * ratio / POINTS as f64;
        let band: Vec<_> =
            (0..POINTS).map(|k| (k as f64 + 0.5) * width).map(|cycles| (cycles, gain(cycles))).collect();
        let tap = |distance: f64| {
            let ideal: f64 =
                band.iter().map(|(cycles, gain)| 2.0 * width * gain * (TAU * cycles * distance).cos()).sum();
            // Close to a Kaiser window, and as good.
            let window = (8.0 * ((1.0 - (2.0 * distance / TAPS as f64).powi(2)).max(0.0).sqrt() - 1.0)).exp();
            (ideal * window) as f32
        };
        let phase = |phase: usize| {
            std::array::from_fn(|k| tap((k + 1) as f64 - (TAPS / 2) as f64 - phase as f64 / up as f64))
        };
        Self { up, down, phases: (0..up).map(phase).collect() }
    }

    /// The first frame of the input that an output frame needs, if the input starts with `TAPS / 2 - 1` frames before its
    /// frame 0.
    pub fn first_tap(&self, frame: u64) -> u64 {
        frame * self.down as u64 / self.up as u64
    }

    /// Fills `out` with the frames from `first` on. `input` starts with that one's first tap.
    pub fn run(&self, first: u64, input: &[f32], out: &mut [f32]) {
        let mut phase = (first * self.down as u64 % self.up as u64) as usize;
        let mut input = input;
        simd::vectorised(
            #[inline(always)]
            || {
                for out in out {
                    let mut sums = [0.0; 16];
                    for (taps, samples) in
                        self.phases[phase].as_chunks::<16>().0.iter().zip(input[..TAPS].as_chunks::<16>().0)
                    {
                        for lane in 0..16 {
                            sums[lane] = taps[lane].mul_add(samples[lane], sums[lane]);
                        }
                    }
                    *out = 0.0;
                    for lane in 0..4 {
                        *out += (sums[lane] + sums[lane + 8]) + (sums[lane + 4] + sums[lane + 12]);
                    }
                    phase += self.down;
                    while phase >= self.up {
                        (phase, input) = (phase - self.up, &input[1..]);
                    }
                }
            },
        );
    }

    fn run_on_loop(&self, input: &[f32]) -> Vec<f32> {
        let padded = around(input, TAPS / 2 - 1, TAPS / 2 + 1);
        let mut out = vec![0.0; input.len() * self.up / self.down];
        self.run(0, &padded.collect::<Vec<_>>(), &mut out);
        out
    }
}

/// A loop, with so many of its items again before and after it.
fn around<T: Copy>(items: &[T], before: usize, after: usize) -> impl Iterator<Item = T> {
    let (head, tail) = (items.iter().cycle().skip(items.len() - before % items.len()), items.iter().cycle());
    head.take(before).chain(items).chain(tail.take(after)).copied()
}

/// The words of a loop of one channel or two, as [`lay_out`] has them.
pub fn build(mut channels: Vec<Vec<f32>>, mut report: impl FnMut(f32)) -> Vec<u32> {
    let total = lay_out(channels[0].len()).1;
    let mut words = Vec::with_capacity(total);
    for level in 0..PYRAMID_LEVELS {
        channels = channels.iter().map(|channel| Stage::of(level).run_on_loop(channel)).collect();
        let frames =
            channels[0].iter().zip(&channels[channels.len() - 1]).map(|(&left, &right)| word([left, right]));
        words.extend(around(&frames.collect::<Vec<_>>(), LEVEL_MARGIN as usize, LEVEL_MARGIN as usize));
        report(words.len() as f32 / total as f32);
    }
    words
}
