//! Stereo effects. Each works in place on a block, and ramps from the last block's settings to this one's.
//! One that is off returns at once and leaves the block as it is, bit for bit.

pub mod chorus;
pub mod compressor;
pub mod delay;
pub mod drive;
pub mod equalizer;
pub mod hall;
pub mod phaser;
#[cfg(test)]
mod tests;
pub mod vocoder;

use super::Timing;

/// The sine that modulates a chorus or a phaser, computed once a block.
#[derive(Clone, Copy, Default)]
struct Lfo {
    turns: f64,
}

impl Lfo {
    fn advance(&mut self, timing: Timing, rate_hz: f32) {
        self.turns = (self.turns + f64::from(rate_hz * timing.block_s())).fract();
    }

    fn sine(self, offset_turns: f32) -> f32 {
        (std::f32::consts::TAU * (self.turns as f32 + offset_turns)).sin()
    }
}
