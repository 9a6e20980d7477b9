//! Changes the rate of a whole recording, through its spectrum. Not for the audio thread.

use realfft::RealFftPlanner;
use realfft::num_complex::Complex32;
use std::f32::consts::FRAC_PI_2;

/// The share of the narrower band that is kept untouched. The rest fades, so that the edge does not ring for long.
const FLAT: f32 = 0.91;
/// Silence that keeps the two ends from ringing into each other, in frames at the lower rate. It is never more
/// than a second: a file may claim a rate of 1 Hz, and its silence alone would take hundreds of megabytes.
const MARGIN: usize = 512;

/// Keeps the timing and the level of everything that both rates can hold.
pub fn resample(samples: &[f32], from_hz: u32, to_hz: u32) -> Vec<f32> {
    if from_hz == to_hz {
        return samples.to_vec();
    }
    let (mut common, mut rest) = (from_hz as usize, to_hz as usize);
    while rest > 0 {
        (common, rest) = (rest, common % rest);
    }
    let (from, to) = (from_hz as usize / common, to_hz as usize / common);
    let margin = MARGIN.min(from_hz.min(to_hz) as usize);
    let units = (samples.len().div_ceil(from) + margin.div_ceil(from.min(to))).next_power_of_two();
    let mut planner = RealFftPlanner::new();
    let (forward, inverse) = (planner.plan_fft_forward(units * from), planner.plan_fft_inverse(units * to));
    let (mut padded, mut bins, mut out) =
        (forward.make_input_vec(), forward.make_output_vec(), inverse.make_output_vec());
    padded[..samples.len()].copy_from_slice(samples);
    forward.process(&mut padded, &mut bins).expect("the buffers are the transform's own");
    let edge = units * from.min(to) / 2;
    bins.truncate(edge);
    for (k, bin) in bins.iter_mut().enumerate() {
        let room = ((1.0 - k as f32 / edge as f32) / (1.0 - FLAT)).min(1.0);
        *bin *= (FRAC_PI_2 * room).sin().powi(2) / padded.len() as f32;
    }
    bins.resize(out.len() / 2 + 1, Complex32::ZERO);
    bins[0].im = 0.0;
    inverse.process(&mut bins, &mut out).expect("the ends of the spectrum are real");
    out.truncate((samples.len() * to).div_ceil(from));
    out
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dsp::measure::{db, error_db, rms, sine};

    #[test]
    fn a_tone_keeps_its_phase_and_level_and_nothing_folds_back() {
        for from_hz in [8000, 44100, 44101, 192_000] {
            let tone = sine(1000.0 * 48000.0 / f64::from(from_hz), 0.5, from_hz as usize / 4);
            assert!(
                error_db(&resample(&tone, from_hz, 48000)[3000..9000], &sine(1000.0, 0.5, 9000)[3000..])
                    < -100.0
            );
        }
        assert!(db(rms(&resample(&sine(15_000.0, 1.0, 24000), 96000, 48000)[3000..9000])) < -100.0);
    }

    #[test]
    fn a_very_low_rate_takes_memory_in_proportion_to_the_result() {
        for (from_hz, frames) in [(1, 1), (1, 3), (7, 7)] {
            let out = resample(&vec![1.0; frames], from_hz, 48000);
            assert_eq!(out.len(), frames * 48000 / from_hz as usize);
            assert!(out.capacity() <= 4 * out.len() && out.iter().all(|sample| sample.is_finite()));
        }
    }
}
