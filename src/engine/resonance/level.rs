//! Keeps every note as loud as its neighbours. Through fixed resonances one may be 10 dB louder than the next, which
//! players even out by ear.

use super::Resonance;
use crate::dsp::{Timing, simd};
use std::f32::consts::PI;

const HARMONICS: usize = 24;
/// The level is worked out again no more often than this, and followed with this time constant. That is slow enough to
/// leave a vibrato its flutter.
const EVERY_S: f32 = 0.012;
const FOLLOWING_S: f32 = 0.06;
/// A note that misses every resonance is not raised by more than this.
const MOST_GAIN: f32 = 300.0;

/// A sawtooth that jumps by 1, with its treble taken off by two poles.
#[derive(Clone, Copy, PartialEq)]
pub struct Tone {
    pub hz: f32,
    pub corner_hz: f32,
    /// How far the players' resonances lie from the mean, as a share of their frequencies.
    pub spread: f32,
}

#[derive(Clone, Copy, Default)]
pub struct Leveller {
    /// What `wanted` was worked out for: the tone, and the two lowest modes, which move with the vowel and the size.
    known: Option<(Tone, [f32; 2])>,
    age_s: f32,
    wanted: f32,
    gain: Option<f32>,
}

impl Leveller {
    /// The gain, at the block's end, that gives the tone an RMS of 1.
    pub fn advance(&mut self, timing: Timing, resonance: &Resonance, tone: Tone) -> f32 {
        let asked = Some((tone, [0, 1].map(|k| resonance.modes[k].hz)));
        self.age_s += timing.block_s();
        if self.known.is_none() || self.known != asked && self.age_s >= EVERY_S {
            (self.known, self.age_s) = (asked, 0.0);
            self.wanted = power(resonance, tone).sqrt().recip().min(MOST_GAIN);
        }
        let gain = self
            .gain
            .map_or(self.wanted, |gain| gain * (self.wanted / gain).powf(timing.approach(FOLLOWING_S)));
        *self.gain.insert(gain)
    }
}

fn power(resonance: &Resonance, Tone { hz, corner_hz, spread }: Tone) -> f32 {
    let places: &[f32] = if spread > 0.0 { &[-0.8, -0.4, 0.0, 0.4, 0.8] } else { &[0.0] };
    let numbers: [f32; HARMONICS] = std::array::from_fn(|k| (k + 1) as f32);
    let source = numbers.map(|k| 0.5 / (PI * k * (1.0 + (k * hz / corner_hz).powi(2))).powi(2));
    let mut sum = 0.0;
    simd::vectorised(
        #[inline(always)]
        || {
            for place in places {
                let heard = resonance.power_at(numbers.map(|k| k * hz / (1.0 + place * spread)));
                sum += heard.iter().zip(source).map(|(heard, source)| heard * source).sum::<f32>();
            }
        },
    );
    sum / places.len() as f32
}
