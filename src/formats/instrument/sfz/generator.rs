//! The samples that an SFZ file can name with a star, and that have no file.

use crate::dsp::random::{bipolar, hash};
use crate::dsp::units::MIDDLE_C_HZ;
use crate::formats::audio_file::{Audio, Loop, SamplerTags};
use std::f32::consts::{PI, TAU};

const CYCLE_FRAMES: u32 = 256;
const NOISE_RATE_HZ: u32 = 48_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Generator {
    Silence,
    Noise,
    Sine,
    Triangle,
    Square,
    Saw,
}

impl Generator {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name.strip_prefix('*')?.to_ascii_lowercase().as_str() {
            "silence" => Self::Silence,
            "noise" => Self::Noise,
            "sine" => Self::Sine,
            "tri" | "triangle" => Self::Triangle,
            "square" => Self::Square,
            "saw" => Self::Saw,
            _ => return None,
        })
    }

    /// A loop, at middle C.
    pub fn sample(self) -> (Audio, SamplerTags) {
        let cycle_rate_hz = (MIDDLE_C_HZ * f64::from(CYCLE_FRAMES)).round() as u32;
        let at = |frame: u32| {
            let partial = |h: u32| {
                self.harmonic(h) * (TAU * (h * frame % CYCLE_FRAMES) as f32 / CYCLE_FRAMES as f32).sin()
            };
            (1..CYCLE_FRAMES * 9 / 20).map(partial).sum()
        };
        let (rate_hz, samples): (_, Vec<f32>) = match self {
            Self::Silence => (NOISE_RATE_HZ, vec![0.0]),
            Self::Noise => (NOISE_RATE_HZ, (0..4 * NOISE_RATE_HZ).map(|n| 0.5 * bipolar(hash(n))).collect()),
            _ => (cycle_rate_hz, (0..CYCLE_FRAMES).map(at).collect()),
        };
        let looped = Loop { frames: 0..samples.len() as u64, is_ping_pong: false };
        (Audio { rate_hz, channels: vec![samples] }, SamplerTags { root_key: None, looped: Some(looped) })
    }

    fn harmonic(self, number: u32) -> f32 {
        let h = number as f32;
        match (self, number % 4) {
            (Self::Sine, _) => f32::from(number == 1),
            (Self::Triangle, 1) => 8.0 / (PI * h).powi(2),
            (Self::Triangle, 3) => -8.0 / (PI * h).powi(2),
            (Self::Square, 1 | 3) => 4.0 / (PI * h),
            (Self::Saw, _) => 2.0 / (PI * h),
            _ => 0.0,
        }
    }
}
