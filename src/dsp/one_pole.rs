//! A first-order filter with a trapezoidal integrator, which stays stable however its cutoff moves.

use std::f32::consts::PI;

/// The gain of an integrator whose corner is at `hz`. The corner is kept below the Nyquist frequency.
pub fn prewarp(hz: f32, rate: f32) -> f32 {
    (PI * (hz / rate).min(0.49)).tan()
}

#[derive(Clone, Copy, Default)]
pub struct OnePole(f32);

impl OnePole {
    /// The coefficient for a cutoff.
    pub fn at(hz: f32, rate: f32) -> f32 {
        let g = prewarp(hz, rate);
        g / (1.0 + g)
    }

    #[inline(always)]
    pub fn lowpass(&mut self, coefficient: f32, input: f32) -> f32 {
        let step = coefficient * (input - self.0);
        let output = self.0 + step;
        self.0 = output + step;
        output
    }

    #[inline(always)]
    pub fn highpass(&mut self, coefficient: f32, input: f32) -> f32 {
        input - self.lowpass(coefficient, input)
    }
}
