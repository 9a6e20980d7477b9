//! The interpolator's impulse response. `kernels/sample/sinc.cuh` is the twin of this file.
//!
//! It is worked out for each tap, not looked up: a stretched table would need a gather, which NEON lacks and which is
//! slower than this on a GPU.

use super::plan::*;
use crate::dsp::ROUNDER;

/// The weight of a tap this many zero crossings away. It is free of branches, so that a loop over taps becomes SIMD.
#[inline(always)]
pub fn weight(distance: f32) -> f32 {
    const WIDTH: f32 = ZERO_CROSSINGS as f32;
    let x = distance.abs().clamp(LEAST_DISTANCE, WIDTH);
    let rounded = x + ROUNDER;
    let rest = x - (rounded - ROUNDER);
    let square = rest * rest;
    let signed = f32::from_bits(rest.to_bits() ^ rounded.to_bits() << 31);
    let sine = signed * SINC_6.mul_add(square, SINC_4).mul_add(square, SINC_2).mul_add(square, 1.0);
    let inner = (x * x).mul_add(-1.0 / (WIDTH * WIDTH), 1.0);
    let upper = KAISER_6.mul_add(inner, KAISER_5).mul_add(inner, KAISER_4).mul_add(inner, KAISER_3);
    sine / x * upper.mul_add(inner, KAISER_2).mul_add(inner, KAISER_1).mul_add(inner, KAISER_0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dsp::measure::{db, gain_db};

    #[test]
    fn it_passes_the_audible_band_and_stops_its_images() {
        const FINENESS: i32 = 16;
        let reach = (ZERO_CROSSINGS as i32 + 2) * FINENESS;
        let taps: Vec<f32> = (-reach..=reach).map(|k| weight(k as f32 / FINENESS as f32)).collect();
        let gain_at =
            |cycles: f64| gain_db(&taps, 48000.0 * cycles / f64::from(FINENESS)) - db(FINENESS.into());
        for cycles in (0..8000).map(|k| f64::from(k) / 1000.0) {
            assert!(cycles > 0.4535 || gain_at(cycles).abs() < 0.001, "{cycles}");
            assert!(cycles < 0.5465 || gain_at(cycles) < -87.0, "{cycles}");
        }
    }
}
