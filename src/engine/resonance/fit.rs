//! A resonance through which a sawtooth has the mean spectrum of a recording.
//!
//! A note shows its body only at its harmonics. So the spectrum is followed from one harmonic's top to the next, and
//! the resonance has no trace of the recording's pitch. A knock, a scale or a long passage gives the most detail.

use super::plan::RESONANCE_MODES;
use super::{Mode, Resonance};
use crate::dsp::curve::through;
use crate::formats::audio_file::Audio;
use anyhow::{Context, Result};
use realfft::RealFftPlanner;
use std::f32::consts::PI;

/// The recording has its own brightness, which is heard at the loudest.
pub const CORNERS_HZ: [f32; 2] = [1800.0, 20_000.0];

const BAND_HZ: [f32; 2] = [70.0, 14_000.0];
/// The spectrum has a point about this often.
const BIN_HZ: u32 = 8;
/// A longer recording is sampled at this many places.
const MOST_WINDOWS: usize = 256;
/// As powers: the lowest that the fit follows against its highest, and the deepest dip against what lies on both sides.
const FLOOR: f32 = 1e-6;
const DEEPEST_DIP: f32 = 0.03;
const CORRECTIONS: usize = 12;

pub fn resonance(audio: &Audio) -> Result<Resonance> {
    let (power, bin_hz) = mean_spectrum(audio);
    let mut tops = tops(&power, bin_hz);
    let [top_hz, top] = *tops.last().context("it is silent, so no resonances can be fitted to it")?;
    // Above the highest, it falls by 12 dB an octave for four octaves.
    tops.extend((1..=4).map(|octaves| [top_hz * 2f32.powi(octaves), top - octaves as f32 * 16f32.ln()]));
    let ratio = (BAND_HZ[1] / BAND_HZ[0]).powf(1.0 / (RESONANCE_MODES - 1) as f32);
    let centres: [f32; RESONANCE_MODES] = std::array::from_fn(|k| BAND_HZ[0] * ratio.powi(k as i32));
    let around = |hz: f32| [-0.375, -0.125, 0.125, 0.375].map(|step| hz * ratio.powf(step));
    // The sawtooth's own slope is taken out.
    let body = |hz: f32| through(&tops, hz).exp() * hz.min(tops[tops.len() - 1][0]).powi(2);
    let wanted = centres.map(|hz| around(hz).map(body).iter().sum::<f32>());
    let highest = wanted.into_iter().fold(0.0, f32::max);

    // Neighbours of opposite sign add up between their peaks.
    let mode = |k: usize| {
        let gain = (wanted[k] / highest).max(FLOOR).sqrt() * if k.is_multiple_of(2) { 1.0 } else { -1.0 };
        Mode { hz: centres[k], width_hz: 0.45 * (ratio - 1.0) * centres[k], gain: gain.into() }
    };
    let mut fitted: Resonance = (0..RESONANCE_MODES).map(mode).collect();
    for _ in 0..CORRECTIONS {
        let got = centres.map(|hz| fitted.power_at(around(hz)).iter().sum::<f32>() / 4.0);
        for (k, mode) in fitted.modes.iter_mut().enumerate() {
            mode.gain *= ((wanted[k] / highest).max(FLOOR) / got[k]).powf(0.25);
        }
    }
    Ok(fitted)
}

/// The power of all channels in each bin, and a bin's width.
fn mean_spectrum(audio: &Audio) -> (Vec<f32>, f32) {
    let size = (audio.rate_hz / BIN_HZ).next_power_of_two() as usize;
    let transform = RealFftPlanner::<f32>::new().plan_fft_forward(size);
    let (mut bins, mut power) = (transform.make_output_vec(), vec![0.0; size / 2 + 1]);
    let hop = (size / 4).max(audio.frames() / MOST_WINDOWS);
    // The first window is centred on the first frame, where a knock has most of its sound.
    for (channel, middle) in
        audio.channels.iter().flat_map(|channel| (0..channel.len()).step_by(hop).map(move |at| (channel, at)))
    {
        let sample =
            |n: usize| (middle + n).checked_sub(size / 2).and_then(|at| channel.get(at)).unwrap_or(&0.0);
        let mut windowed: Vec<f32> =
            (0..size).map(|n| sample(n) * (PI * n as f32 / size as f32).sin().powi(2)).collect();
        transform.process(&mut windowed, &mut bins).expect("the lengths are the transform's own");
        power.iter_mut().zip(&bins).for_each(|(power, bin)| *power += bin.norm_sqr());
    }
    (power, audio.rate_hz as f32 / size as f32)
}

/// The peaks that the outline passes through, in Hz, each with the logarithm of the power around it. What lies between
/// a note's harmonics is far below those on both sides, and is left out.
fn tops(power: &[f32], bin_hz: f32) -> Vec<[f32; 2]> {
    /// The highest note whose harmonics are bridged.
    const WIDEST_GAP_HZ: f32 = 1100.0;
    let (reach, loudest) = ((WIDEST_GAP_HZ / bin_hz) as usize, power.iter().copied().fold(0.0, f32::max));
    let highest = |bins: &[f32]| bins.iter().copied().fold(0.0, f32::max);
    // Vibrato spreads a harmonic over about 2% either way.
    let around = |bin: usize| bin.saturating_sub(2 + bin / 50)..(bin + 3 + bin / 50).min(power.len());
    let is_top = |&bin: &usize| {
        let (below, above) =
            (&power[bin.saturating_sub(reach)..bin], &power[bin..(bin + reach).min(power.len())]);
        power[bin] > 1e-12 * loudest
            && power[bin] == highest(&power[around(bin)])
            && power[bin] > DEEPEST_DIP * highest(below).min(highest(above))
    };
    let bins = (0.5 * BAND_HZ[0] / bin_hz) as usize..power.len().min((1.2 * BAND_HZ[1] / bin_hz) as usize);
    bins.filter(is_top)
        .map(|bin| [bin as f32 * bin_hz, (power[around(bin)].iter().sum::<f32>() / loudest).ln()])
        .collect()
}
