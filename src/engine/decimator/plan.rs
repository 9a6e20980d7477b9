//! The decimator's sizes, and what it carries from block to block.

use bytemuck::{Pod, Zeroable};

pub const MOST_OVERSAMPLING: usize = 16;
/// In frames of the output. Its delay is half of them.
pub const DECIMATOR_TAPS: usize = 64;

/// What the last block adds to the next.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct DecimatorTail {
    pub frames: [[f32; 2]; DECIMATOR_TAPS],
}
