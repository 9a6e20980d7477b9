//! What a backend is told about one voice's cross-modulation for one block.

use crate::engine::decimator::plan::DecimatorTail;
use crate::engine::plan::{AssetRef, StateRef};
use bytemuck::{Pod, Zeroable};

pub const CROSS_OVERSAMPLING: u32 = 4;
/// A power of two.
pub const CROSS_FRAMES: usize = 4096;
/// The interpolator's taps, and the fractions of a frame that its table has them for. It has one more row, for a whole frame.
pub const CROSS_TAPS: usize = 16;
pub const CROSS_FRACTIONS: usize = 128;
/// A line's first frames are there again after its last, so that any taps lie in a row.
pub const CROSS_LINE: usize = CROSS_FRAMES + CROSS_TAPS;

/// At the block's start or end.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct CrossEnd {
    /// In frames: the delay while the modulator is at 0, and what it takes off that at 1.
    pub centre: f32,
    pub swing: f32,
    pub ring: f32,
    /// The share of the carrier that is heard through the delay.
    pub wet: f32,
    /// The level at which the modulator is to be heard, and the one that its sources have.
    pub level: f32,
    pub planned_level: f32,
}

#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct CrossBlock {
    pub ends: [CrossEnd; 2],
    pub taps: AssetRef,
    pub interpolator: AssetRef,
    /// The pool, and the page in it.
    pub memory: StateRef,
    /// The carrier's source jobs, which the modulator's follow. The first gets the result, and the rest are silenced.
    pub first_source: u32,
    pub carriers: u32,
    pub modulators: u32,
    /// The voice's row in the output.
    pub voice: u32,
    /// The block's first frame in the lines.
    pub frame: u32,
    pub is_kept: u16,
    /// Whether the delay is read. It is for a while before it is heard, to fill the decimator.
    pub is_delayed: u16,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct CrossLines {
    /// The carrier's left and right, and the modulator.
    pub lines: [[f32; CROSS_LINE]; 3],
    pub tail: DecimatorTail,
}
