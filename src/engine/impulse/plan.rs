//! What a backend is told about one voice's impulse response for one block.

use crate::engine::plan::AssetRef;
use bytemuck::{Pod, Zeroable};

pub const IMPULSE_TAPS: usize = 4096;
pub const IMPULSE_RING: usize = 2 * IMPULSE_TAPS;
pub const IMPULSE_WARPS: u16 = 8;
/// Taps are counted in these, so that they share out evenly.
pub const IMPULSE_GRAIN: u32 = 128;

/// How taps are made from a response.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct Voicing {
    /// Tap n is a cubic through the four stereo points from `first_point + n * step` on, between its middle two.
    pub first_point: u32,
    pub step: f32,
    pub gain: f32,
    /// In taps, and one over the length of the fade at the end.
    pub length: f32,
    pub per_fade: f32,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Impulse {
    pub response: AssetRef,
    pub voicing: Voicing,
    /// 1 if the taps that are kept have another voicing, or there are none.
    pub is_changed: u32,
    /// Enough for both voicings.
    pub taps: u32,
    /// The frames of input before this block, wrapping and saturating. Whatever is older counts as silence.
    pub position: u32,
    pub age: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct ImpulseMemory {
    /// Left and right, reversed.
    pub taps: [[f32; IMPULSE_TAPS]; 2],
    pub ring: [f32; IMPULSE_RING],
}
