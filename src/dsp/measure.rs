//! Measurements for tests, in f64.

use super::random::{bipolar, hash};
use realfft::RealFftPlanner;
use realfft::num_complex::Complex64;
use std::f64::consts::TAU;

/// A Kaiser window with this β has side lobes near -155 dB, and a main lobe 6.5 bins either side.
const BETA: f64 = 20.0;
const LOBE_BINS: f64 = 8.0;

pub fn db(ratio: f64) -> f64 {
    20.0 * ratio.log10()
}

pub fn rms(samples: &[f32]) -> f64 {
    (samples.iter().map(|&x| f64::from(x).powi(2)).sum::<f64>() / samples.len() as f64).sqrt()
}

pub fn peak(samples: &[f32]) -> f64 {
    assert!(samples.iter().all(|x| x.is_finite()));
    samples.iter().fold(0.0, |peak, &x| peak.max(f64::from(x).abs()))
}

/// The level of the difference against that of the reference. NaN anywhere gives NaN, which is below no limit.
pub fn error_db(samples: &[f32], reference: &[f32]) -> f64 {
    assert_eq!(samples.len(), reference.len());
    let difference: Vec<f32> = samples.iter().zip(reference).map(|(a, b)| a - b).collect();
    db(rms(&difference) / rms(reference))
}

/// At 48 kHz.
pub fn sine(hz: f64, amplitude: f64, frames: usize) -> Vec<f32> {
    (0..frames).map(|n| (amplitude * (TAU * hz * n as f64 / 48000.0).sin()) as f32).collect()
}

/// White, from -1 to 1.
pub fn noise(seed: u32, length: usize) -> Vec<f32> {
    (0..length as u32).map(|n| bipolar(hash(hash(seed).wrapping_add(n)))).collect()
}

/// The amplitude spectrum of up to 131,072 samples. A sine of amplitude 1 reads 0 dB.
pub struct Spectrum {
    levels_db: Vec<f64>,
    bin_hz: f64,
}

impl Spectrum {
    pub fn of(samples: &[f32], rate: f64) -> Self {
        assert!(samples.iter().all(|x| x.is_finite()));
        let length = samples.len().min(131_072);
        let modified = |x: f64| {
            (1..60)
                .scan(1.0, |term, k| Some(*term * (x / 2.0 / f64::from(k)).powi(2)).inspect(|&t| *term = t))
                .sum::<f64>()
                + 1.0
        };
        let window: Vec<f64> = (0..length)
            .map(|n| modified(BETA * (1.0 - (2.0 * n as f64 / length as f64 - 1.0).powi(2)).sqrt()))
            .collect();
        let scale = 2.0 / window.iter().sum::<f64>();
        let mut windowed: Vec<f64> =
            samples.iter().zip(&window).map(|(&x, w)| f64::from(x) * w * scale).collect();
        let forward = RealFftPlanner::new().plan_fft_forward(length);
        let mut bins = forward.make_output_vec();
        forward.process(&mut windowed, &mut bins).unwrap();
        Self {
            levels_db: bins.iter().map(|bin| db(bin.norm().max(1e-30))).collect(),
            bin_hz: rate / length as f64,
        }
    }

    /// The frequency and level of the highest peak in a band, refined between bins.
    pub fn peak_in(&self, low_hz: f64, high_hz: f64) -> (f64, f64) {
        let band = ((low_hz / self.bin_hz) as usize).max(1)
            ..((high_hz / self.bin_hz) as usize + 1).min(self.levels_db.len() - 1);
        let bin = band.max_by(|&a, &b| self.levels_db[a].total_cmp(&self.levels_db[b])).unwrap();
        let [before, at, after] = [bin - 1, bin, bin + 1].map(|bin| self.levels_db[bin]);
        let shift =
            if at > before.max(after) { 0.5 * (before - after) / (before - 2.0 * at + after) } else { 0.0 };
        ((bin as f64 + shift) * self.bin_hz, at - 0.25 * (before - after) * shift)
    }

    pub fn db_at(&self, hz: f64) -> f64 {
        self.peak_in(hz - 2.0 * self.bin_hz, hz + 2.0 * self.bin_hz).1
    }

    /// The highest level from 20 Hz to 20 kHz among the frequencies that `counts` accepts.
    pub fn highest_db(&self, counts: impl Fn(f64) -> bool) -> f64 {
        let bins = self.levels_db.iter().enumerate().map(|(bin, &level)| (bin as f64 * self.bin_hz, level));
        bins.filter(|&(hz, _)| (20.0..=20_000.0).contains(&hz) && counts(hz))
            .fold(f64::MIN, |highest, (_, level)| highest.max(level))
    }

    /// The highest peak that is not a harmonic, against the fundamental.
    pub fn worst_alias_db(&self, fundamental_hz: f64) -> f64 {
        let from_harmonic = |hz: f64| (hz - (hz / fundamental_hz).round() * fundamental_hz).abs();
        self.highest_db(|hz| from_harmonic(hz) > LOBE_BINS * self.bin_hz) - self.db_at(fundamental_hz)
    }
}

/// A saw at 48 kHz with every harmonic up to 20 kHz at 1/k, whose peak is about `amplitude`.
pub fn saw(hz: f64, amplitude: f64, frames: usize) -> Vec<f32> {
    let sample = |n: usize| {
        let turn = Complex64::cis(TAU * hz * n as f64 / 48000.0);
        let harmonics =
            std::iter::successors(Some(turn), |last| Some(last * turn)).take((20_000.0 / hz) as usize);
        harmonics.zip(1..).map(|(harmonic, k)| harmonic.im / f64::from(k)).sum::<f64>() * amplitude / 1.85
    };
    (0..frames).map(|n| sample(n) as f32).collect()
}

/// The gain at one frequency of whatever has this impulse response at 48 kHz.
pub fn gain_db(response: &[f32], hz: f64) -> f64 {
    let terms = response
        .iter()
        .enumerate()
        .map(|(n, &x)| Complex64::cis(-TAU * hz * n as f64 / 48000.0) * f64::from(x));
    db(terms.sum::<Complex64>().norm())
}

/// The RMS of all that lies in a band, in dB, without a window.
pub fn band_db(samples: &[f32], rate: f64, low_hz: f64, high_hz: f64) -> f64 {
    let (mut samples, length): (Vec<f64>, _) =
        (samples.iter().map(|&x| x.into()).collect(), samples.len() as f64);
    let forward = RealFftPlanner::new().plan_fft_forward(samples.len());
    let mut bins = forward.make_output_vec();
    forward.process(&mut samples, &mut bins).unwrap();
    let band = bins.iter().take((high_hz * length / rate) as usize).skip((low_hz * length / rate) as usize);
    db((2.0 * band.map(Complex64::norm_sqr).sum::<f64>()).sqrt() / length)
}

/// The Bessel function of the first kind, by its integral.
pub fn bessel(order: i32, x: f64) -> f64 {
    let angles = (0..256).map(|n| TAU * f64::from(n) / 256.0);
    angles.map(|angle| (f64::from(order) * angle - x * angle.sin()).cos()).sum::<f64>() / 256.0
}

/// The largest third difference. A sine below 600 Hz at the usual level stays under 0.0001; a click is of the size of
/// its step.
pub fn roughness(audio: &[f32]) -> f64 {
    peak(&audio.windows(4).map(|x| x[3] - 3.0 * x[2] + 3.0 * x[1] - x[0]).collect::<Vec<_>>())
}

/// From the lowest to the highest.
pub fn span(values: impl IntoIterator<Item = f64>) -> f64 {
    let [low, high] = values.into_iter().fold([f64::MAX, f64::MIN], |[low, high], x| {
        assert!(x.is_finite());
        [low.min(x), high.max(x)]
    });
    high - low
}
