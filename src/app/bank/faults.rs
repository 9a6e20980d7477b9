//! Measurements of a render: its tuning, its treble, its clicks, and how much it differs from another.

use super::phrase::{Phrase, TIMING};
use super::spectrogram::{Spectrogram, power_db};
use crate::dsp::Frame;

fn side(audio: &[Frame], side: usize) -> Vec<f32> {
    audio.iter().map(|frame| frame[side]).collect()
}

/// The mean offset of the power within a semitone of any A, after the attack. None if there is hardly any power there.
pub fn cents_from_a(audio: &[Frame]) -> Option<f32> {
    let (mut all, mut near, mut moment) = (0.0, 0.0, 0.0);
    for spectrogram in
        [0, 1].map(|index| Spectrogram::of(&side(&audio[audio.len() / 4..], index), 32768, 2048))
    {
        for (bin, power) in spectrogram.spectra.iter().flat_map(|bins| bins.iter().enumerate().skip(1)) {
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

/// The share of the power that is above 5 kHz.
pub fn treble_db(audio: &[Frame]) -> f32 {
    let spectrogram = Spectrogram::of(&side(audio, 0), 2048, 512);
    let [treble, all] = [5000.0, 0.0].map(|low_hz| {
        spectrogram.spectra.iter().flat_map(|bins| &bins[spectrogram.band(low_hz, 20_000.0)]).sum::<f32>()
    });
    power_db(treble) - power_db(all)
}

/// The time of the first click: a corner in the waveform, far sharper than any in the 40 ms before or after it,
/// where no note starts.
pub fn first_click_s(audio: &[Frame], phrase: Phrase) -> Option<f64> {
    const STEP_FRAMES: usize = 96;
    const REACH: usize = 20;
    let curvature = |three: &[Frame]| {
        (0..2).map(|i| (three[0][i] - 2.0 * three[1][i] + three[2][i]).abs()).fold(0.0, f32::max)
    };
    let curvatures: Vec<f32> = audio.windows(3).map(curvature).collect();
    let most = |values: &[f32]| values.iter().fold(0.0, |most, &x| x.max(most));
    let steps: Vec<f32> = curvatures.chunks(STEP_FRAMES).map(most).collect();
    let clicks = steps.windows(2 * REACH + 1).enumerate().filter(|(_, around)| {
        around[REACH] > 1e-3
            && around[REACH] > 5.0 * most(&around[..REACH - 1]).max(most(&around[REACH + 2..]))
    });
    let mut times_s = clicks.map(|(first, _)| ((first + REACH) * STEP_FRAMES) as f64 / TIMING.rate());
    times_s.find(|at_s| !phrase.notes.iter().any(|note| (-0.004..0.02).contains(&(at_s - note.start_s))))
}

/// Loudness grows about as the 0.3rd power of power.
const LOUDNESS_EXPONENT: f32 = 0.3;

/// A render's loudness by side, time and frequency.
pub struct LoudnessMap(Vec<f32>);

impl LoudnessMap {
    pub fn of(audio: &[Frame]) -> Self {
        let spectra =
            [0, 1].into_iter().flat_map(|index| Spectrogram::of(&side(audio, index), 2048, 1024).spectra);
        Self(spectra.flatten().map(|power| power.powf(LOUDNESS_EXPONENT)).collect())
    }

    /// As the change of level that would make as much difference.
    pub fn difference_db(&self, other: &Self) -> f32 {
        let pairs = || self.0.iter().zip(&other.0);
        let apart: f32 = pairs().map(|(a, b)| (a - b).powi(2)).sum();
        let together: f32 = pairs().map(|(a, b)| a.max(*b).powi(2)).sum();
        -10.0 / LOUDNESS_EXPONENT * (1.0 - (apart / together.max(1e-20)).sqrt()).max(1e-3).log10()
    }
}
