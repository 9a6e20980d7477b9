//! Measurements that stand in for a listener: tuning, clicks, and how much two takes differ.

use super::spectrogram::Spectrogram;
use super::studio::{Phrase, TIMING};
use crate::dsp::Frame;

fn side(audio: &[Frame], side: usize) -> Vec<f32> {
    audio.iter().map(|frame| frame[side]).collect()
}

/// How far the power near any A lies from it, once the attack is over. None if there is hardly any power there.
pub fn cents_from_a(audio: &[Frame]) -> Option<f32> {
    let (mut all, mut near, mut moment) = (0.0, 0.0, 0.0);
    for spectrogram in
        [0, 1].map(|index| Spectrogram::of(&side(&audio[audio.len() / 4..], index), 32768, 2048))
    {
        for (bin, power) in spectrogram.moments.iter().flat_map(|bins| bins.iter().enumerate().skip(1)) {
            let octaves = (bin as f32 * spectrogram.bin_hz / 440.0).log2();
            let cents = 1200.0 * (octaves - octaves.round());
            all += power;
            if cents.abs() < 100.0 {
                (near, moment) = (near + power, moment + power * cents);
            }
        }
    }
    (near > 0.01 * all).then(|| moment / near)
}

/// The time of the first click: a corner in the waveform, far sharper than any in the 40 ms before or after it,
/// where no note starts.
pub fn first_click_s(audio: &[Frame], phrase: Phrase) -> Option<f64> {
    const STEP_FRAMES: usize = 96;
    const REACH: usize = 20;
    let bend = |three: &[Frame]| {
        (0..2).map(|i| (three[0][i] - 2.0 * three[1][i] + three[2][i]).abs()).fold(0.0, f32::max)
    };
    let bends: Vec<f32> = audio.windows(3).map(bend).collect();
    let most = |values: &[f32]| values.iter().fold(0.0, |most, &x| x.max(most));
    let steps: Vec<f32> = bends.chunks(STEP_FRAMES).map(most).collect();
    let clicks = steps.windows(2 * REACH + 1).enumerate().filter(|(_, around)| {
        around[REACH] > 1e-3
            && around[REACH] > 5.0 * most(&around[..REACH - 1]).max(most(&around[REACH + 2..]))
    });
    let mut times_s = clicks.map(|(first, _)| ((first + REACH) * STEP_FRAMES) as f64 / TIMING.rate());
    times_s.find(|at_s| !phrase.notes.iter().any(|note| (-0.004..0.02).contains(&(at_s - note.0))))
}

/// Loudness grows about as the 0.3rd power of power.
const LOUDNESS_EXPONENT: f32 = 0.3;

/// A take's loudness by side, time and frequency.
pub struct Impression(Vec<f32>);

impl Impression {
    pub fn of(audio: &[Frame]) -> Self {
        let moments =
            [0, 1].into_iter().flat_map(|index| Spectrogram::of(&side(audio, index), 2048, 1024).moments);
        Self(moments.flatten().map(|power| power.powf(LOUDNESS_EXPONENT)).collect())
    }

    /// As the change of level that would make as much difference.
    pub fn difference_db(&self, other: &Self) -> f32 {
        let pairs = || self.0.iter().zip(&other.0);
        let apart: f32 = pairs().map(|(a, b)| (a - b).powi(2)).sum();
        let together: f32 = pairs().map(|(a, b)| a.max(*b).powi(2)).sum();
        -10.0 / LOUDNESS_EXPONENT * (1.0 - (apart / together.max(1e-20)).sqrt()).max(1e-3).log10()
    }
}
