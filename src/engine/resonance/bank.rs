//! Modes that one force drives and two sides hear, on the CPU, sixteen at a time.

use super::phasor;
use crate::dsp::simd::{Floats, sum_lanes};
use crate::engine::plan::MAX_FRAMES;

pub const LANES: usize = 16;

/// All are complex numbers. A side hears the real part of its own times the phasor.
pub struct Modes<V> {
    pub growth: [V; 2],
    pub input: [V; 2],
    pub sides: [[V; 2]; 2],
}

/// What each lane has added to the left and the right of each frame.
pub struct Sums<V>([[V; 2]; MAX_FRAMES]);

impl<V: Floats<LANES>> Sums<V> {
    #[inline(always)]
    pub fn new() -> Self {
        Self([[V::splat(0.0); 2]; _])
    }

    /// Rings some modes through the frames from `first` on, one for each of the force's.
    #[inline(always)]
    pub fn ring(&mut self, modes: &Modes<V>, kept: [&mut [f32; LANES]; 2], first: usize, force: &[f32]) {
        let mut phasor = [V::load(kept[0]), V::load(kept[1])];
        for (sums, &force) in self.0[first..].iter_mut().zip(force) {
            phasor = phasor::advance(phasor, modes.growth, modes.input, V::splat(force));
            for (sum, [real, imaginary]) in sums.iter_mut().zip(modes.sides) {
                *sum = real.fast_mul_add(phasor[0], *sum) - imaginary * phasor[1];
            }
        }
        (*kept[0], *kept[1]) = (phasor[0].to_array(), phasor[1].to_array());
    }

    #[inline(always)]
    pub fn write<Half: Floats<8>>(&self, out: &mut [[f32; 2]]) {
        for (sample, sum) in out.as_flattened_mut().iter_mut().zip(self.0.as_flattened()) {
            let lanes = sum.to_array();
            *sample = sum_lanes(Half::load_at(&lanes, 0) + Half::load_at(&lanes, 8));
        }
    }
}
