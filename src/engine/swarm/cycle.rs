//! A group's cycle, made by an inverse FFT from exactly the harmonics that fit below the top of hearing.
//!
//! Tables are stored as spectra, so there are no mip maps: every note is bright to the top of hearing and none
//! aliases. What is left are the interpolator's images, which fall as (h / 2048)² for straight lines and as
//! (h / 2048)⁶ for the spline. The interpolator's droop is undone in the spectrum.
//!
//! `kernels/swarm/cycle.cuh` is the twin of this file.

use super::plan::{CYCLE, CYCLE_WORDS, PACKED_PEAK};
use crate::dsp::ROUNDER;

/// One staged cycle.
#[derive(Clone, Copy, bytemuck::Zeroable)]
pub struct Cycle {
    /// For the linear tier, a packed line for each point. For the quintic, floats: point n is at n + 2,
    /// with wrapped copies either side.
    pub words: [u32; CYCLE_WORDS],
    /// The value of one unit of what is read.
    pub unit: f32,
}

impl Cycle {
    /// A word holds a line's slope in its low half. The rest is chosen so that `word + slope × phase`, wrapping,
    /// is the interpolated value. One 4-byte load a sample has far fewer bank conflicts on a GPU than two floats.
    /// `Batch::add_linear` does the same for eight phases, and is tested against this.
    #[cfg(test)]
    pub fn read_linear(&self, phase: u32) -> f32 {
        let word = self.words[phase as usize >> 21];
        word.wrapping_add((word as i16 as u32).wrapping_mul(phase >> 5)) as i32 as f32
    }

    #[inline(always)]
    pub fn read_quintic(&self, phase: u32) -> f32 {
        let point = |tap: usize| f32::from_bits(self.words[(phase as usize >> 21) + tap]);
        let f = (phase & 0x1f_ffff) as f32 / 2_097_152.0;
        let g = 1.0 - f;
        let outer = |x: f32| x * x * (x * x) * x;
        let middle =
            |x: f32| x.mul_add(-5.0, 5.0).mul_add(x, 10.0).mul_add(x, 10.0).mul_add(x, 5.0).mul_add(x, 1.0);
        let inner = |x: f32| {
            x.mul_add(10.0, -20.0).mul_add(x, -20.0).mul_add(x, 20.0).mul_add(x, 50.0).mul_add(x, 26.0)
        };
        let before = point(2).mul_add(inner(g), point(1).mul_add(middle(g), point(0) * outer(g)));
        point(3).mul_add(inner(f), point(4).mul_add(middle(f), point(5).mul_add(outer(f), before)))
    }

    #[inline(always)]
    pub fn pack(&mut self, points: &[f32; CYCLE + 1]) {
        // Positive floats order as their bits do, and an integer maximum becomes SIMD.
        let peak =
            f32::from_bits(points.iter().fold(1e-12f32.to_bits(), |peak, x| peak.max(x.abs().to_bits())));
        let scale = PACKED_PEAK / peak;
        let whole = |x: f32| x.mul_add(scale, ROUNDER).to_bits(); // right in the low 16 bits
        for point in 0..CYCLE {
            let (value, next) = (whole(points[point]), whole(points[point + 1]));
            let lever = 1u32.wrapping_sub((point as u32) << 16);
            self.words[point] = (value << 16).wrapping_add(next.wrapping_sub(value).wrapping_mul(lever));
        }
        self.unit = peak / (65536.0 * PACKED_PEAK);
    }

    pub fn store_spline(&mut self, points: &[f32]) {
        let floats: &mut [f32] = bytemuck::cast_slice_mut(&mut self.words);
        floats[..2].copy_from_slice(&points[CYCLE - 2..]);
        floats[2..CYCLE + 2].copy_from_slice(points);
        floats[CYCLE + 2..].copy_from_slice(&points[..6]);
        self.unit = 1.0 / 120.0;
    }
}
