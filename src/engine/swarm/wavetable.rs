//! A wavetable as the swarm plays it: the harmonics of each frame.

use super::plan::{CYCLE, TableRef};
use crate::engine::{Asset, Assets, Plan};
use anyhow::{Result, ensure};
use realfft::RealFftPlanner;
use realfft::num_complex::Complex32;
use std::sync::Arc;

/// Harmonics in a frame, counting the DC term, which is always zero.
pub const BINS: usize = CYCLE / 2;

/// A frame's waveform is the sum of Re(harmonic\[h\] e^(ihx)).
pub type Spectrum = [Complex32; BINS];

#[derive(Clone)]
pub struct Wavetable {
    spectra: Arc<Asset>,
    frames: u32,
}

impl Wavetable {
    /// Scales the table as a whole to a peak of 1, so its frames keep their balance.
    pub fn from_spectra(assets: &Assets, frames: &[Spectrum]) -> Result<Self> {
        ensure!(!frames.is_empty(), "the table has no frames");
        let mut words: Vec<f32> =
            frames.iter().flatten().flat_map(|harmonic| [harmonic.re, harmonic.im]).collect();
        ensure!(words.iter().all(|word| word.is_finite()), "the table holds values that are not numbers");
        let peak = peak(frames);
        let scale = if peak > 1e-6 { 1.0 / peak } else { 0.0 };
        for frame in words.chunks_mut(2 * BINS) {
            frame.iter_mut().for_each(|word| *word *= scale);
            frame[..2].fill(0.0);
        }
        Ok(Self { spectra: assets.add(words)?, frames: frames.len() as u32 })
    }

    /// Draws one cycle at a position from 0 to 1, with as many harmonics as the points can show.
    pub fn waveform(&self, position: f32, points: &mut [f32]) {
        let inverse = RealFftPlanner::new().plan_fft_inverse(points.len());
        let mut bins = inverse.make_input_vec();
        add_slice(&mut bins[..points.len().div_ceil(2).min(BINS)], self.spectra.words(), position, 0.5);
        inverse.process(&mut bins, points).expect("the buffers are the planner's own");
    }

    pub fn frames(&self) -> usize {
        self.frames as usize
    }

    /// At a position from 0 to 1.
    pub fn spectrum(&self, position: f32) -> Vec<Complex32> {
        let mut harmonics = vec![Complex32::ZERO; BINS];
        add_slice(&mut harmonics, self.words(), position, 1.0);
        harmonics
    }

    pub(super) fn words(&self) -> &[f32] {
        self.spectra.words()
    }

    pub(super) fn refer(&self, plan: &mut Plan) -> TableRef {
        TableRef { spectra: plan.refer(&self.spectra), frames: self.frames }
    }
}

/// The harmonics of cycles of any length, laid end to end in `samples`.
pub fn analyse(samples: &[f32], frame_size: usize) -> Vec<Spectrum> {
    let forward = RealFftPlanner::new().plan_fft_forward(frame_size);
    let mut bins = forward.make_output_vec();
    let frames = samples.chunks_exact(frame_size).map(|frame| {
        forward.process(&mut frame.to_vec(), &mut bins).expect("the buffers are the planner's own");
        // A bin at the cycle's own Nyquist frequency has no phase, and is left out.
        std::array::from_fn(|h| {
            if h > 0 && 2 * h < frame_size { bins[h] * (2.0 / frame_size as f32) } else { Complex32::ZERO }
        })
    });
    frames.collect()
}

/// Adds a table's spectrum at a position, between its two nearest frames.
#[inline(always)]
pub(super) fn add_slice(spectrum: &mut [Complex32], spectra: &[f32], position: f32, gain: f32) {
    let (harmonics, _) = spectra.as_chunks::<2>();
    let place = position.clamp(0.0, 1.0) * (harmonics.len() / BINS - 1) as f32;
    for (frame, weight) in
        [(place as usize, gain * (1.0 - place.fract())), (place as usize + 1, gain * place.fract())]
    {
        if weight > 0.0 {
            for (sum, [re, im]) in spectrum.iter_mut().zip(&harmonics[frame * BINS..]) {
                *sum += Complex32::new(re * weight, im * weight);
            }
        }
    }
}

fn peak(frames: &[Spectrum]) -> f32 {
    let inverse = RealFftPlanner::new().plan_fft_inverse(CYCLE);
    let (mut bins, mut points) = (inverse.make_input_vec(), inverse.make_output_vec());
    frames.iter().fold(0.0, |peak, frame| {
        bins.fill(Complex32::ZERO);
        bins[1..BINS].copy_from_slice(&frame[1..]);
        inverse.process(&mut bins, &mut points).expect("the buffers are the planner's own");
        points.iter().fold(peak, |peak, point| peak.max(point.abs() / 2.0))
    })
}
