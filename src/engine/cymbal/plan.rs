//! What a backend is told about one cymbal for one block.

use crate::engine::body::plan::{Bow, Scalars};
use bytemuck::{Pod, Zeroable};

/// The most points along a side, and the most modes of the stress along it.
pub const CYMBAL_SIDE: usize = 48;
pub const STRESS_MODES: usize = 24;
/// 6 (1 - ν²) for bronze.
pub const CYMBAL_COUPLING: f32 = 5.3064;
/// Added to the stretching energy, so that a cymbal at rest is no division by zero.
pub const CYMBAL_LEAST_ENERGY: f32 = 1e-24;
/// The share of the way to its true value that ψ moves in a step.
pub const CYMBAL_LEAK: f32 = 0.01;
/// The loss that is added for each time that ψ is over its calm value, and the most that is.
pub const CYMBAL_BRAKE: f32 = 0.004;
pub const CYMBAL_MOST_BRAKING: f32 = 0.03;

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct Shell {
    pub columns: u32,
    pub rows: u32,
    pub stress_modes: u32,
    /// Steps in a frame.
    pub substeps: u32,
    /// 1, or 0 for one that starts at rest.
    pub carry: f32,
    /// μ² at the block's start, and the change in a frame.
    pub bending: f32,
    pub bending_slope: f32,
    pub viscosity: f32,
    pub loss: f32,
    /// The dome's second differences along x and y, in thicknesses.
    pub curvature: [f32; 2],
    /// Above this ψ it is braked.
    pub calm: f32,
    /// Points, as a column and a row: where the force acts, and where the left and the right side listen.
    pub contact: [u32; 2],
    pub pickups: [[u32; 2]; 2],
    pub bow: Bow,
    /// The share of the way that the treble's complement, which is not radiated, moves in a frame.
    pub radiation: f32,
    /// From a pickup's movement in a frame to the output.
    pub gain: f32,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct ShellState {
    /// By row and column, in thicknesses, and the changes in the last step.
    pub displacements: [[f32; CYMBAL_SIDE]; CYMBAL_SIDE],
    pub changes: [[f32; CYMBAL_SIDE]; CYMBAL_SIDE],
    pub scalars: Scalars,
    /// What each side does not radiate.
    pub unheard: [f32; 2],
}
