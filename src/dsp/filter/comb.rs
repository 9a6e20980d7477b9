//! A feedback comb: y = x + feedback · lowpass(y, one period ago).
//!
//! The low-pass's own delay is taken off the line's, so the first peak is in tune at any damping. What goes round
//! is softly clipped, which bounds it however the delay is swept.

use super::{Channel, Designs, LANES, LOWEST_HZ, Row, Settings, Sweep};
use crate::dsp::simd::Floats;
use realfft::num_complex::Complex32;
use std::f32::consts::TAU;

/// Cubic interpolation also reads the sample that is one frame newer.
const SHORTEST_FRAMES: f32 = 2.0;
/// The level at which the clip bends, 30 dB above a full-scale oscillator.
const HEADROOM: f32 = 32.0;

pub struct Line {
    /// A power of two long, and then the first three again, so that any four in a row lie together.
    samples: Vec<f32>,
    /// Runs backwards, so that older samples come later.
    newest: usize,
}

impl Line {
    pub fn new(rate: f32) -> Self {
        Self {
            samples: crate::dsp::resident_silence(((rate / LOWEST_HZ) as usize + 4).next_power_of_two() + 3),
            newest: 0,
        }
    }

    pub fn clear(&mut self) {
        self.samples.fill(0.0);
    }

    /// The four samples at delays of `frames - 1` to `frames + 2`.
    #[inline(always)]
    fn around(&self, frames: usize) -> &[f32] {
        &self.samples[(self.newest + frames).wrapping_sub(2) & (self.samples.len() - 4)..][..4]
    }

    #[inline(always)]
    fn push(&mut self, sample: f32) {
        let length = self.samples.len() - 3;
        self.newest = self.newest.wrapping_sub(1) & (length - 1);
        self.samples[self.newest] = sample;
        if self.newest < 3 {
            self.samples[self.newest + length] = sample;
        }
    }
}

/// The delay in frames, the feedback, the low-pass's pole, and the wet and dry gains.
pub fn design(settings: &Settings, rate: f32, is_odd: bool) -> [f32; 5] {
    let turn = TAU * settings.cutoff_hz / rate;
    // The low-pass's corner comes down from beyond hearing to the fourth peak.
    let pole = (-4.0 * turn / (settings.damping * settings.damping).max(1e-6)).exp();
    let lag = (pole * turn.sin()).atan2(1.0 - pole * turn.cos()) / turn;
    let (period, sign) = if is_odd { (0.5 * TAU / turn, -1.0) } else { (TAU / turn, 1.0) };
    let feedback = 1.0 - 0.5 * 0.004f32.powf(settings.resonance);
    // This gain keeps white noise at the same power.
    let gain = (1.0 - feedback * feedback).sqrt();
    [(period - lag).max(SHORTEST_FRAMES), sign * feedback, pole, settings.mix * gain, 1.0 - settings.mix]
}

pub fn response(design: &[f32], hz: f32, rate: f32) -> Complex32 {
    let delay = |frames: f32| Complex32::cis(-TAU * hz / rate * frames);
    let lowpass = (1.0 - design[2]) / (1.0 - design[2] * delay(1.0));
    design[4] + design[3] / (1.0 - design[1] * lowpass * delay(design[0]))
}

#[inline(always)]
pub fn run<V: Floats<LANES>>(
    designs: &Designs,
    state: &mut [Row],
    channels: &mut [&mut Channel],
    audio: &mut [Row],
) {
    let sweep = Sweep::<V, 5>::new(designs, audio.len());
    let (one, two) = (V::splat(1.0), V::splat(2.0));
    let mut smoothed = V::load(&state[0]);
    let (mut taps, mut wholes) = ([[0.0; LANES]; 4], [0.0; LANES]);
    for (n, row) in audio.iter_mut().enumerate() {
        let [mut delay, feedback, pole, wet, dry] = sweep.at(n);
        if let Some(swing) = sweep.swing(n) {
            let longest = (channels[0].line.samples.len() - 8) as f32;
            delay = V::load(&(delay / swing).to_array().map(|frames| frames.clamp(SHORTEST_FRAMES, longest)));
        }
        for (lane, (channel, frames)) in channels.iter().zip(delay.to_array()).enumerate() {
            let whole = (frames as i32).max(2);
            wholes[lane] = whole as f32;
            let around = channel.line.around(whole as usize);
            for tap in 0..4 {
                taps[tap][lane] = around[tap];
            }
        }
        // Lagrange's cubic, whose gain is nowhere above 1.
        let t = delay - V::load(&wholes);
        let outer = V::load(&taps[3]) * (t + one) - V::load(&taps[0]) * (t - two);
        let inner = V::load(&taps[1]) * (t - one) - V::load(&taps[2]) * t;
        let delayed = (t * (t - one) * V::splat(1.0 / 6.0))
            .fast_mul_add(outer, (t + one) * (t - two) * V::splat(0.5) * inner);
        smoothed = pole.fast_mul_add(smoothed - delayed, delayed);
        let clipped = smoothed / (smoothed * V::splat(HEADROOM.powi(-2))).fast_mul_add(smoothed, one).sqrt();
        let input = V::load(row);
        let output = feedback.fast_mul_add(clipped, input);
        for (channel, sample) in channels.iter_mut().zip(output.to_array()) {
            channel.line.push(sample);
        }
        *row = wet.fast_mul_add(output, dry * input).to_array();
    }
    state[0] = smoothed.to_array();
}
