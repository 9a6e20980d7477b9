//! A resonance, as a backend is told of it.

use bytemuck::{Pod, Zeroable};

/// The most modes of a throat or a body.
pub const RESONANCE_MODES: usize = 48;
/// A mode's angle in a frame is held below this, and it is silent from there on.
pub const HIGHEST_ANGLE: f32 = 2.9;

/// One mode, which is heard as the real part of z: `z += (e^exponent - 1) z + input x`. All are complex numbers.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct Resonator {
    /// Minus its loss in a frame, and its angle.
    pub exponent: [f32; 2],
    pub input: [f32; 2],
}
