//! The state-variable filter: H(s) = (high s² + band s + low) / (s² + k s + 1), with trapezoidal integrators.
//!
//! The energy in its integrators cannot grow by itself for any g > 0 and k > 0, even if both change every frame.

use super::{Designs, LANES, Row, Settings, Sweep};
use crate::dsp::one_pole::prewarp;
use crate::dsp::simd::{Floats, Number, load_all, store_all};
use realfft::num_complex::Complex32;
use std::f32::consts::SQRT_2;

/// The dampings of a fourth-order Butterworth filter's two halves.
const STEEP_DAMPINGS: [f32; 2] = [1.847_759, 0.765_367];
/// At full resonance the peak is 28 dB high.
const LEAST_DAMPING: f32 = 0.04;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pass {
    Low,
    Band,
    High,
    Notch,
}

impl Pass {
    /// The shares of the high-, band- and low-pass outputs.
    fn outputs(self) -> [f32; 3] {
        match self {
            Self::Low => [0.0, 0.0, 1.0],
            Self::Band => [0.0, 1.0, 0.0],
            Self::High => [1.0, 0.0, 0.0],
            Self::Notch => [1.0, 0.0, 1.0],
        }
    }
}

/// One frame: the high-, band- and low-pass outputs.
#[inline(always)]
pub fn step<N: Number>(integrators: &mut [N; 2], g: N, k: N, input: N) -> [N; 3] {
    let one = N::splat(1.0);
    let scale = one / g.fast_mul_add(g + k, one);
    let band = (g * scale).fast_mul_add(input - integrators[1], scale * integrators[0]);
    let low = g.fast_mul_add(band, integrators[1]);
    *integrators = [band + band - integrators[0], low + low - integrators[1]];
    [input - k.fast_mul_add(band, low), band, low]
}

/// At the frequency whose [`prewarp`] is `warped`.
pub fn response(g: f32, k: f32, [high, band, low]: [f32; 3], warped: f32) -> Complex32 {
    let s = Complex32::new(0.0, warped / g);
    (high * s * s + band * s + low) / (s * s + k * s + 1.0)
}

/// g, k, the mix, and the band-pass output's gain, with which noise stays as loud when the band narrows.
pub(super) fn design(settings: &Settings, rate: f32, is_steep: bool) -> [f32; 4] {
    let flat = if is_steep { STEEP_DAMPINGS[1] } else { SQRT_2 };
    let k = flat * (LEAST_DAMPING / flat).powf(settings.resonance);
    [prewarp(settings.cutoff_hz, rate), k, settings.mix, (SQRT_2 * k).sqrt()]
}

pub(super) fn filter_response(design: &[f32], pass: Pass, is_steep: bool, hz: f32, rate: f32) -> Complex32 {
    let ([high, band, low], mix) = (pass.outputs(), design[2]);
    let half = |k| response(design[0], k, [high, band * design[3], low], prewarp(hz, rate));
    let first = if is_steep { half(STEEP_DAMPINGS[0]) } else { Complex32::ONE };
    1.0 - mix + mix * first * half(design[1])
}

#[inline(always)]
pub(super) fn run<V: Floats<LANES>, const STEEP: bool>(
    pass: Pass,
    designs: &Designs,
    state: &mut [Row],
    audio: &mut [Row],
) {
    #[inline(always)]
    fn pick<V: Floats<LANES>>(pass: Pass, [high, band, low]: [V; 3], band_gain: V) -> V {
        match pass {
            Pass::Low => low,
            Pass::Band => band * band_gain,
            Pass::High => high,
            Pass::Notch => high + low,
        }
    }
    let sweep = Sweep::<V, 4>::new(designs, audio.len());
    let (mut first, mut second) = (load_all(state), load_all(&state[2..]));
    for (n, row) in audio.iter_mut().enumerate() {
        let ([mut g, k, mix, band_gain], dry) = (sweep.at(n), V::load(row));
        if let Some(swing) = sweep.swing(n) {
            g = g * swing;
        }
        let input = if STEEP {
            pick(pass, step(&mut first, g, V::splat(STEEP_DAMPINGS[0]), dry), band_gain)
        } else {
            dry
        };
        let wet = pick(pass, step(&mut second, g, k, input), band_gain);
        *row = mix.fast_mul_add(wet, (V::splat(1.0) - mix) * dry).to_array();
    }
    store_all(&first, state);
    store_all(&second, &mut state[2..]);
}
