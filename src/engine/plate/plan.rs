//! What a backend is told about one plate for one block. The module's overview explains the coefficients.

use crate::engine::body::plan::Bow;
use crate::engine::plan::{MAX_FRAMES, StateRef};
use bytemuck::{Pod, Zeroable};

/// The points that one GPU thread keeps in its registers. A plate is a whole number of them.
pub const TILE_COLUMNS: u32 = 2;
pub const TILE_ROWS: u32 = 4;
/// The tiles of a large plate are this wide instead.
pub const WIDE_TILE_COLUMNS: u32 = 4;
pub const MAX_POINTS: usize = 4096;

/// The studio plate's grid, and the point that its driver shakes.
pub const STUDIO_COLUMNS: u32 = 128;
pub const STUDIO_ROWS: u32 = 240;
pub const STUDIO_DRIVER_COLUMN: u32 = 49;
pub const STUDIO_DRIVER_ROW: u32 = 97;

#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::CheckedBitPattern)]
pub enum PlateEdge {
    Supported,
    Clamped,
    Free,
}

/// A pickup. For a block it stays among the same four points.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct Pickup {
    /// The first of them.
    pub column: u32,
    pub row: u32,
    /// Its place from there, from 0 to 1, and the change in a frame.
    pub place: [f32; 2],
    pub slope: [f32; 2],
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct Plate {
    /// The points that move.
    pub columns: u32,
    pub rows: u32,
    /// Steps in a frame.
    pub substeps: u32,
    /// A [`PlateEdge`].
    pub edge: u32,
    /// The last block's steps over this one's, by which the changes are scaled. At 0 the plate starts at rest.
    pub carry: f32,
    /// The weight of a difference along y against one along x: the square of their spacings' ratio.
    pub aspect: f32,
    pub poisson: f32,
    /// At the block's start, and the change in a frame.
    pub bending: f32,
    pub bending_slope: f32,
    pub tension: f32,
    pub tension_slope: f32,
    pub viscosity: f32,
    pub loss: f32,
    /// Where the force acts, in points. A bow is on a whole one.
    pub contact: [f32; 2],
    pub bow: Bow,
    /// Left and right.
    pub pickups: [Pickup; 2],
    /// From a pickup's movement in a frame to the output.
    pub gain: f32,
    /// 1 if the GPU is to use wide tiles, for which its team has been sized.
    pub is_wide: u32,
}

/// The plate reverb. On the GPU its grid and driver are always the studio plate's.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct PlateRoom {
    pub plate: Plate,
    pub state: StateRef,
    pub force: [f32; MAX_FRAMES],
}
