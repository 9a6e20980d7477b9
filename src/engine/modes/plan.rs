//! What a backend is told about a bank of modes for one block, and the tables and the state that it reads.

use crate::engine::body::plan::Bow;
use crate::engine::plan::{AssetRef, MAX_FRAMES, StateRef};
use bytemuck::{Pod, Zeroable};

/// Modes come in groups, one for each lane of a warp. A warp rings this many groups at once.
pub const GROUP_MODES: usize = 32;
pub const WARP_GROUPS: usize = 8;
pub const OBJECT_MODES: usize = 4096;
pub const REVERB_MODES: usize = 32_768;
pub const REVERB_SLICES: usize = 4;
/// A bow feels only this many of the lowest.
pub const BOWED_MODES: usize = 16;
/// A pole's size is corrected where its loss in a frame is below the first. None loses more than the second.
pub const CORRECTED_LOSS: f32 = 0.001;
pub const MOST_MODE_LOSS: f32 = 0.5;
/// Keeps a silent mode's size from being divided by.
pub const LEAST_HELD: f32 = 1e-30;
/// The pitches onto which a reverb gathers are given for each of this many quarter tones, from this note up.
pub const GATHER_STEPS: usize = 256;
pub const LOWEST_GATHERED: f32 = 12.0;

/// A group of a table. Modes that only fill it up have no gains.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct ModeGroup {
    /// An object's are multiples of its note, and a reverb's are in Hz. With their natural logarithms.
    pub frequency: [f32; GROUP_MODES],
    pub logarithm: [f32; GROUP_MODES],
    /// An object's in nepers a second. For a reverb, what a full `damping` adds, as a multiple of its own.
    pub loss: [f32; GROUP_MODES],
    /// How strongly a force at a place moves it: the cosine of `phase + place * waves` turns.
    pub waves: [f32; GROUP_MODES],
    pub phase: [f32; GROUP_MODES],
    pub left: [f32; GROUP_MODES],
    pub right: [f32; GROUP_MODES],
}

/// A group's state.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Phasors {
    pub real: [f32; GROUP_MODES],
    pub imaginary: [f32; GROUP_MODES],
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct ObjectBlock {
    pub table: AssetRef,
    /// How many ring, and how many of those did in the last block.
    pub modes: u32,
    pub kept: u32,
    /// The note's angle in a frame.
    pub angle: f32,
    /// A mode's frequency is multiplied by itself to this power.
    pub stretch: f32,
    /// In a frame, a mode loses (`own_loss` times the table's + `material_loss` times its frequency) times its frequency
    /// to the power of `damping`, and `common_loss`.
    pub own_loss: f32,
    pub material_loss: f32,
    pub damping: f32,
    pub common_loss: f32,
    pub place: f32,
    pub bow: Bow,
}

/// A reverb's group of state.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct ShiftedPhasors {
    pub phasors: Phasors,
    /// How many turns each mode's shifted copy is ahead of it.
    pub lead: [f32; GROUP_MODES],
    /// Each one's squared size when it last had any loss. While it has none it is held to that, or rounding would change it
    /// by up to 1 dB an hour.
    pub held: [f32; GROUP_MODES],
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct ReverbBlock {
    pub table: AssetRef,
    /// The first slice's page. Each slice has the next so many groups of the table.
    pub state: StateRef,
    pub slice_groups: u32,
    /// 1, or 0 for one that starts at rest.
    pub carry: f32,
    /// 1 once it has had neither loss nor input for a whole block.
    pub is_frozen: u32,
    /// The angle in a frame of 1 Hz.
    pub angle: f32,
    pub loss: f32,
    pub damping: f32,
    /// The gains of the tail as it is and as it is shifted, and the shift's ratio less 1.
    pub plain: f32,
    pub shifted: f32,
    pub shift: f32,
    /// How far each mode is drawn towards its quarter tone's target, which is the logarithm of a frequency.
    pub gather: f32,
    pub targets: [f32; GATHER_STEPS],
    /// Even slices take the left, and odd ones the right.
    pub force: [[f32; MAX_FRAMES]; 2],
}
