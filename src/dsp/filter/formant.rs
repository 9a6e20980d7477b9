//! A vowel: three band-pass filters side by side, at the resonances of a singer's throat and mouth.
//!
//! Neighbours are added in opposite phase, so that between two peaks they fill the valley instead of cancelling.

use super::state_variable::{self, step};
use super::{Designs, LANES, Row, Settings, Sweep};
use crate::dsp::one_pole::prewarp;
use crate::dsp::simd::{Floats, load_all, store_all};
use realfft::num_complex::Complex32;

pub const FORMANTS: usize = 3;
/// The cutoff at which a vowel has its natural size.
const NATURAL_HZ: f32 = 1000.0;
/// For a, e, i, o and u.
pub const VOWELS_HZ: [[f32; FORMANTS]; 5] = [
    [730.0, 1090.0, 2600.0],
    [480.0, 1840.0, 2600.0],
    [290.0, 2250.0, 3000.0],
    [480.0, 840.0, 2600.0],
    [320.0, 750.0, 2400.0],
];
/// The peaks' gains. A saw already falls towards the upper ones about as a voice does.
const GAINS: [f32; FORMANTS] = [2.4, -2.2, 2.0];
const BANDWIDTHS_HZ: [f32; FORMANTS] = [160.0, 200.0, 300.0];

/// g, k and gain of each formant, then the dry share.
pub fn design(settings: &Settings, rate: f32) -> [f32; 3 * FORMANTS + 1] {
    let vowel = ((settings.vowel * 4.0) as usize).min(3);
    let onward = settings.vowel * 4.0 - vowel as f32;
    // The formants move half as far as the cutoff, whose ten octaves are too wide for a voice.
    let size = (settings.cutoff_hz / NATURAL_HZ).sqrt();
    let narrowing = 6f32.powf(settings.resonance);
    let mut design = [1.0 - settings.mix; 3 * FORMANTS + 1];
    for (i, formant) in design.chunks_exact_mut(3).enumerate() {
        let hz = VOWELS_HZ[vowel][i] + onward * (VOWELS_HZ[vowel + 1][i] - VOWELS_HZ[vowel][i]);
        let k = BANDWIDTHS_HZ[i] / (hz * narrowing);
        formant.copy_from_slice(&[
            prewarp(hz * size, rate),
            k,
            settings.mix * GAINS[i] * k * narrowing.sqrt(),
        ]);
    }
    design
}

pub fn response(design: &[f32], hz: f32, rate: f32) -> Complex32 {
    let formant = |f: &[f32]| state_variable::response(f[0], f[1], [0.0, f[2], 0.0], prewarp(hz, rate));
    design[3 * FORMANTS] + design.chunks_exact(3).take(FORMANTS).map(formant).sum::<Complex32>()
}

#[inline(always)]
pub fn run<V: Floats<LANES>>(designs: &Designs, state: &mut [Row], audio: &mut [Row]) {
    let sweep = Sweep::<V, { 3 * FORMANTS + 1 }>::new(designs, audio.len());
    let mut integrators: [V; 2 * FORMANTS] = load_all(state);
    for (n, row) in audio.iter_mut().enumerate() {
        let (mut design, input) = (sweep.at(n), V::load(row));
        if let Some(swing) = sweep.swing(n) {
            for i in 0..FORMANTS {
                design[3 * i] = design[3 * i] * swing.sqrt();
            }
        }
        let mut sum = design[3 * FORMANTS] * input;
        for (i, pair) in integrators.as_chunks_mut().0.iter_mut().enumerate() {
            let [_, band, _] = step(pair, design[3 * i], design[3 * i + 1], input);
            sum = design[3 * i + 2].fast_mul_add(band, sum);
        }
        *row = sum.to_array();
    }
    store_all(&integrators, state);
}
