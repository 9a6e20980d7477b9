//! A low shelf, a bell and a high shelf.
//!
//! Each band adds a state-variable filter's outputs to its input. Unlike a biquad, that stays quiet at low
//! frequencies in f32 and stable while it is swept. A band at 0 dB adds nothing.

use crate::dsp::filter::state_variable;
use crate::dsp::one_pole::prewarp;
use crate::dsp::ramp::Ramp;
use crate::dsp::units::db_to_gain;
use crate::dsp::{Frame, Timing};
use realfft::num_complex::Complex32;
use std::f32::consts::SQRT_2;

#[derive(Clone, Copy)]
pub struct Settings {
    /// Low, middle and high.
    pub gains_db: [f32; 3],
    pub hz: [f32; 3],
    pub mid_q: f32,
}

impl Settings {
    /// A band's integrator gain and damping, and how much it adds of the high-, band- and low-pass outputs.
    fn design(&self, band: usize, rate: f32) -> [f32; 5] {
        let (g, a) = (prewarp(self.hz[band], rate), db_to_gain(self.gains_db[band] / 2.0));
        match band {
            0 => [g / a.sqrt(), SQRT_2, 0.0, SQRT_2 * (a - 1.0), a * a - 1.0],
            1 => [g, 1.0 / (self.mid_q * a), 0.0, (a * a - 1.0) / (self.mid_q * a), 0.0],
            _ => [g * a.sqrt(), SQRT_2, a * a - 1.0, SQRT_2 * (a - 1.0), 0.0],
        }
    }

    pub fn response(&self, hz: f32, rate: f32) -> Complex32 {
        let band = |band| {
            let [g, k, high, band, low] = self.design(band, rate);
            1.0 + state_variable::response(g, k, [high, band, low], prewarp(hz, rate))
        };
        (0..3).map(band).product()
    }
}

#[derive(Clone, Copy, Default)]
struct Band {
    design: [Ramp; 5],
    /// Left and right.
    integrators: [[f32; 2]; 2],
    was_flat: bool,
}

#[derive(Default)]
pub struct Equalizer([Band; 3]);

impl Equalizer {
    pub fn process(&mut self, timing: Timing, settings: &Settings, frames: &mut [Frame]) {
        for (index, band) in self.0.iter_mut().enumerate() {
            let is_flat = settings.gains_db[index] == 0.0;
            if std::mem::replace(&mut band.was_flat, is_flat) && is_flat {
                band.integrators = Default::default();
                continue;
            }
            let design = settings.design(index, timing.rate() as f32);
            let lines: [_; 5] = std::array::from_fn(|i| band.design[i].to(design[i], frames.len()));
            for (n, frame) in frames.iter_mut().enumerate() {
                let [g, k, high, middle, low] = lines.map(|line| line.at(n));
                for (sample, integrators) in frame.iter_mut().zip(&mut band.integrators) {
                    let outputs = state_variable::step(integrators, g, k, *sample);
                    *sample += high * outputs[0] + middle * outputs[1] + low * outputs[2];
                }
            }
        }
    }
}
