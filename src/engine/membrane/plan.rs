//! What a backend is told about one drumhead for one block, and the table of its modes.

use crate::engine::plan::AssetRef;
use bytemuck::{Pod, Zeroable};

pub const HEAD_MODES: usize = 512;
pub const HEAD_WARPS: u16 = 2;
/// The shapes are known on this many rings, evenly spaced from the centre to the rim.
pub const HEAD_RINGS: usize = 49;
/// The modes are tuned anew after this many frames.
pub const HEAD_RUN: usize = 32;
/// Stretching at most doubles the tension.
pub const MOST_STRETCHING: f32 = 1.0;
/// The loss to the air's viscosity grows with the root of the frequency. From about this multiple of the principal's on,
/// the head's own adds to it.
pub const VISCOUS_RATIO: f32 = 60.0;
/// No mode loses more than this in a frame.
pub const MOST_HEAD_LOSS: f32 = 0.3;

/// It is the same for every drum. Each array has the lowest modes first.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Head {
    /// j², and what the air in a kettle adds to it.
    pub stiffness: [f32; HEAD_MODES],
    pub enclosed: [f32; HEAD_MODES],
    /// For each unit of `air`: the mass that it adds, and the share of the angle that is radiated.
    pub added_mass: [f32; HEAD_MODES],
    pub radiation: [f32; HEAD_MODES],
    /// How loud it is on the left and the right.
    pub heard: [[f32; HEAD_MODES]; 2],
    /// Along the spoke on which the head is played.
    pub shapes: [[f32; HEAD_MODES]; HEAD_RINGS],
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct Drum {
    pub head: AssetRef,
    /// 1, or 0 for one that starts at rest.
    pub carry: f32,
    /// The principal's angle in a frame, at the block's start, and the change in a frame.
    pub angle: f32,
    pub angle_slope: f32,
    /// The principal's mass over its stiffness.
    pub slowness: f32,
    pub air: f32,
    pub kettle: f32,
    /// In a frame: every mode's loss, and what it gains two octaves above the principal.
    pub loss: f32,
    pub treble_loss: f32,
    /// The tension's growth for each unit of energy.
    pub stretching: f32,
    /// Where it is played, in rings from the centre.
    pub ring: f32,
}

/// The modes' phasors. The imaginary parts are displacements.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct DrumState {
    pub imaginary: [f32; HEAD_MODES],
    pub real: [f32; HEAD_MODES],
}
