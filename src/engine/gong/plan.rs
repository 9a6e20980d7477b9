//! What a backend is told about one gong for one block.

use crate::engine::plate::plan::Plate;
use bytemuck::{Pod, Zeroable};

/// The most points along a side. Both sides have an even number.
pub const GONG_SIDE: usize = 32;

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct Gong {
    /// Supported, with displacements in thicknesses.
    pub plate: Plate,
    /// 6 (1 - ν²) aspect².
    pub coupling: f32,
    /// The share of ψ's excess over its true value that is dropped in a step.
    pub leak: f32,
    /// Above this ψ the gong is braked, by this much loss for each unit more, to no more than `most_braking`.
    pub calm: f32,
    pub brake: f32,
    pub most_braking: f32,
}
