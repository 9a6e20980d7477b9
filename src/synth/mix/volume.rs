//! The master volume. It comes after the limiter, so that turning it changes nothing but the level.

use crate::dsp::ramp::approach;
use crate::dsp::{Frame, Timing};

pub struct Volume {
    target: f32,
    /// Left and right at the end of the last block, if there has been one.
    gains: Option<[f32; 2]>,
}

impl Volume {
    pub fn new() -> Self {
        Self { target: 1.0, gains: None }
    }

    /// The taper of an audio pot: half way is 18 dB down, and a tenth 60 dB.
    pub fn set(&mut self, travel: f32) {
        self.target = if travel > 0.0 { travel.min(1.0).powi(3) } else { 0.0 };
    }

    /// `midi_gains` are MIDI's own master volume and balance, which multiply the pot's gain.
    pub fn apply<'a>(
        &mut self,
        timing: Timing,
        midi_gains: [f32; 2],
        blocks: impl Iterator<Item = &'a mut [Frame]>,
    ) {
        let targets = midi_gains.map(|gain| gain * self.target);
        let from = self.gains.unwrap_or(targets);
        let to = self.gains.insert([0, 1].map(|side| approach(from[side], targets[side], timing, 1e-6)));
        let slopes = [0, 1].map(|side| (to[side] - from[side]) / timing.frames as f32);
        for (n, frame) in blocks.flat_map(|block| block.iter_mut().enumerate()) {
            *frame = [0, 1].map(|side| frame[side] * (from[side] + slopes[side] * n as f32));
        }
    }
}
