//! The sinusoids in one window of sound.
//!
//! A peak's frequency is the rate at which its phase turns, which a second transform, through the window's slope,
//! gives exactly. Its amplitude is that of all the power between the valleys either side, so a partial that glides,
//! and noise, come back as loud as a steady one.

use crate::engine::spectral::plan::{
    LOWEST_PARTIAL_HZ, PEAK_FLOOR, SILENT_AMPLITUDE, WINDOW_0, WINDOW_1, WINDOW_2, WINDOW_3,
};
use realfft::num_complex::Complex32;
use realfft::{RealFftPlanner, RealToComplex};
use std::f32::consts::TAU;
use std::sync::Arc;

#[derive(Clone, Copy, Debug)]
pub struct Peak {
    pub hz: f32,
    pub amplitude: f32,
    /// The phase of a sine, at the window's middle.
    pub turns: f32,
    /// How far the bins either side disagree about the frequency, in bins. A lone steady sinusoid has none.
    pub doubt: f32,
}

impl Peak {
    /// The index of the nearest among rising peaks, and how far away it is.
    pub fn nearest(peaks: &[Self], hz: f32) -> Option<(usize, f32)> {
        let above = peaks.partition_point(|peak| peak.hz < hz);
        (above.saturating_sub(1)..peaks.len().min(above + 1))
            .map(|i| (i, (peaks[i].hz - hz).abs()))
            .min_by(|a, b| a.1.total_cmp(&b.1))
    }
}

/// Once made, it does not allocate.
pub struct PeakFinder {
    forward: Arc<dyn RealToComplex<f32>>,
    /// The window and its slope, which is scaled so that it gives frequencies in bins.
    windows: Vec<[f32; 2]>,
    /// Turns a peak's power into its amplitude squared.
    scale: f32,
    padded: Vec<f32>,
    spectra: [Vec<Complex32>; 2],
    scratch: Vec<Complex32>,
    powers: Vec<f32>,
}

impl PeakFinder {
    pub fn new(points: usize) -> Self {
        let forward = RealFftPlanner::new().plan_fft_forward(points);
        Self {
            windows: Vec::with_capacity(points),
            scale: 0.0,
            padded: forward.make_input_vec(),
            spectra: [(); 2].map(|()| forward.make_output_vec()),
            scratch: forward.make_scratch_vec(),
            powers: vec![0.0; points / 2 + 1],
            forward,
        }
    }

    /// Replaces `peaks` with those of an even number of samples, lowest first. There are at most `points / 4`.
    pub fn find(&mut self, samples: &[f32], bin_hz: f32, peaks: &mut Vec<Peak>) {
        self.transform(samples);
        let (powers, [plain, sloped]) = (&self.powers, &self.spectra);
        let floor = (PEAK_FLOOR * powers.iter().fold(0f32, |a, &b| a.max(b)))
            .max(SILENT_AMPLITUDE.powi(2) / self.scale);
        let bin_of = |k: usize| k as f32 - (sloped[k] * plain[k].conj()).im / powers[k].max(floor);
        peaks.clear();
        for k in (1..powers.len() - 1)
            .filter(|&k| powers[k] > floor && powers[k] > powers[k - 1] && powers[k] >= powers[k + 1])
        {
            let low = (1..k).rev().find(|&i| powers[i - 1] >= powers[i]).unwrap_or(0);
            let high =
                (k + 1..powers.len() - 1).find(|&i| powers[i + 1] > powers[i]).unwrap_or(powers.len() - 1);
            let power = powers[low + 1..high].iter().sum::<f32>() + 0.5 * (powers[low] + powers[high]);
            let hz = bin_of(k).clamp(k as f32 - 1.0, k as f32 + 1.0) * bin_hz;
            if hz >= LOWEST_PARTIAL_HZ {
                let (turns, doubt) = (plain[k].arg() / TAU + 0.25, (bin_of(k + 1) - bin_of(k - 1)).abs());
                peaks.push(Peak { hz, amplitude: (power * self.scale).sqrt(), turns, doubt });
            }
        }
    }

    /// The window's middle goes to the transform's start, so that phases are those of the middle.
    fn transform(&mut self, samples: &[f32]) {
        let (points, half) = (self.padded.len(), samples.len() / 2);
        if self.windows.len() != samples.len() {
            self.shape_windows(samples.len());
        }
        for (which, spectrum) in self.spectra.iter_mut().enumerate() {
            let weigh = |padded: &mut [f32], from: usize| {
                padded
                    .iter_mut()
                    .zip(&samples[from..])
                    .zip(&self.windows[from..])
                    .for_each(|((out, sample), weights)| *out = sample * weights[which]);
            };
            weigh(&mut self.padded[..half], half);
            self.padded[half..points - half].fill(0.0);
            weigh(&mut self.padded[points - half..], 0);
            self.forward
                .process_with_scratch(&mut self.padded, spectrum, &mut self.scratch)
                .expect("the buffers fit");
        }
        self.powers.iter_mut().zip(&self.spectra[0]).for_each(|(power, bin)| *power = bin.norm_sqr());
    }

    fn shape_windows(&mut self, length: usize) {
        let points = self.padded.len() as f32;
        self.windows.clear();
        self.windows.extend((0..length).map(|n| {
            let angle = TAU * (n as f32 / length as f32 - 0.5);
            [(1.0, WINDOW_1), (2.0, WINDOW_2), (3.0, WINDOW_3)].into_iter().fold(
                [WINDOW_0, 0.0],
                |[value, slope], (h, weight): (f32, f32)| {
                    let (sin, cos) = (h * angle).sin_cos();
                    [value + weight * cos, slope - weight * h * sin * points / length as f32]
                },
            )
        }));
        self.scale = 4.0 / (points * self.windows.iter().map(|[value, _]| value * value).sum::<f32>());
    }
}
