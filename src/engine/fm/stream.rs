//! Which stack and which phase a lane plays, and how its operators move. `kernels/fm.cuh` has the twin of this file.

use super::plan::{FmBlock, OperatorBlock};
use crate::dsp::random::hash;
use crate::engine::unison::Player;

#[derive(Clone, Copy)]
pub struct Stream {
    pub stack: u32,
    pub phase: u32,
}

/// An operator's phase at the stream's frame n is `start + offset + n * (step + n * chirp)`.
pub struct Motion {
    pub offset: u32,
    pub step: u32,
    pub chirp: u32,
    /// What a whole block adds to `start`.
    pub advance: u32,
}

impl Stream {
    /// Streams are numbered through `width` stacks, then through those stacks' other phases, and then on to the next stacks.
    #[inline(always)]
    pub fn at(block: &FmBlock, index: u32) -> Self {
        let run = index / block.width;
        Self { stack: run / block.factor * block.width + index % block.width, phase: run % block.factor }
    }

    /// The number, in the last block, of the stream that it goes on from.
    #[inline(always)]
    pub fn last_index(self, block: &FmBlock) -> u32 {
        let phase = self.phase * block.last_factor / block.factor;
        (self.stack / block.width * block.last_factor + phase) * block.width + self.stack % block.width
    }

    /// For a stack that begins now. Its place in the unison's scatter is a shift in time, which keeps its timbre.
    pub fn start(self, block: &FmBlock, player: &Player, operator: usize) -> u32 {
        let (unison, ratio) = (&block.unison, block.operators[operator].ratio);
        let shift = scaled(player.phase.wrapping_sub(unison.phase), if ratio == 0.0 { 1.0 } else { ratio });
        let random = hash(hash(unison.seed ^ self.stack).wrapping_add(operator as u32));
        (shift as u32).wrapping_add(block.scatter * random)
    }

    #[inline(always)]
    pub fn motion(self, block: &FmBlock, player: &Player, operator: &OperatorBlock, frames: u32) -> Motion {
        let step = operator.step + scaled(player.step.wrapping_sub(block.unison.step), operator.ratio);
        let chirp =
            i64::from(operator.chirp) + scaled(player.chirp.wrapping_sub(block.unison.chirp), operator.ratio);
        // The phase's time from its frame's, in halves of an oversampled frame.
        let (halves, shift) = (i64::from(2 * self.phase + 1) - i64::from(block.factor), block.factor.ilog2());
        Motion {
            offset: ((step * halves) >> (shift + 1)) as u32,
            step: (step + ((chirp * halves) >> shift)) as u32,
            chirp: chirp as u32,
            advance: frames.wrapping_mul((step as u32).wrapping_add(frames.wrapping_mul(chirp as u32))),
        }
    }
}

#[inline(always)]
fn scaled(difference: u32, ratio: f32) -> i64 {
    (difference as i32 as f32 * ratio) as i64
}
