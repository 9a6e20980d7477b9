//! Each effect against its theory.

mod chain;
mod hall;

use crate::dsp::{Frame, Timing};

const TIMING: Timing = Timing { rate_hz: 48000, frames: 128 };

/// The same signal on both sides, through an effect block by block. Its length must be whole blocks.
fn through(input: &[f32], mut effect: impl FnMut(&mut [Frame])) -> [Vec<f32>; 2] {
    let mut frames: Vec<Frame> = input.iter().map(|&x| [x; 2]).collect();
    frames.chunks_mut(TIMING.frames).for_each(&mut effect);
    [0, 1].map(|side| frames.iter().map(|frame| frame[side]).collect())
}

fn click(frames: usize) -> Vec<f32> {
    (0..frames).map(|n| if n == 0 { 1.0 } else { 0.0 }).collect()
}
