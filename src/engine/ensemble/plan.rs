//! What a backend is told about one ensemble for one block, and the numbers from which both derive its players.

use crate::engine::plan::StateRef;
use crate::engine::resonance::plan::{RESONANCE_MODES, Resonator};
use crate::engine::unison::plan::Unison;
use bytemuck::{Pod, Zeroable};

/// A job has a desk for each lane of a warp.
pub const JOB_DESKS: usize = 32;
pub const ENSEMBLE_JOBS: usize = 2;
pub const DESKS: usize = ENSEMBLE_JOBS * JOB_DESKS;
/// The note's pitch, and seven copies that each follow the one before.
pub const SLIDE_TAPS: usize = 8;

/// Odd multipliers. Each draws another of a player's traits from its own hash.
pub const ENTRY_DRAW: u32 = 0x2c1b_3c6d;
pub const RISE_DRAW: u32 = 0x297a_2d39;
pub const SCOOP_DRAW: u32 = 0x7ed5_5d17;
pub const SCOOP_TIME_DRAW: u32 = 0xc761_c23d;
pub const WAIT_DRAW: u32 = 0x68e3_1da5;
pub const SLIDE_DRAW: u32 = 0xb529_7a4d;
/// A desk's distance and size step round the circle by these shares, which spreads any number of desks evenly.
pub const DISTANCE_STEP: u32 = 0xc13f_a9a9;
pub const SIZE_STEP: u32 = 0x91e1_0da5;

/// The quickest that a player's tone rises.
pub const LEAST_RISE_S: f32 = 0.012;
/// A scoop takes from this long to three times as long.
pub const LEAST_SCOOP_S: f32 = 0.05;
/// The share of the deepest scoop by which a few players begin sharp.
pub const SHARPEST_SCOOP: f32 = 0.25;
/// How long a vibrato takes to reach its full depth.
pub const VIBRATO_RISE_S: f32 = 0.3;
/// How much of the difference in size each single mode has again.
pub const MODE_STRAY: f32 = 0.2;

/// How far a tap is from the note: its phase as an integral of the unison's kind, and its step and chirp.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct SlideTap {
    pub integral: u64,
    pub step: f32,
    pub chirp: f32,
}

/// How the players go about a note. It is fixed for the note's life, because their phases are worked out from it.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct Manner {
    /// Random bits that are new for every note, and the most by which they move a player's phase.
    pub take: u32,
    pub take_turns: f32,
    pub entry_s: f32,
    /// How far below the note the deepest scoop begins.
    pub scoop_hz: f32,
    pub vibrato_delay_s: f32,
    /// For the back row: how late it is heard, and how much more than the front row's its distance and its air are.
    pub delay_s: f32,
    pub farther: f32,
    pub duller: f32,
    /// Of the last tap's lag, the share that is a seat's delay and not a player's slowness.
    pub seat_share: f32,
    pub unused: [u32; 3],
}

#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct EnsembleBlock {
    pub unison: Unison,
    pub manner: Manner,
    pub taps: [SlideTap; SLIDE_TAPS],
    /// The first page of the pool, and each job's page in it. The first `kept` hold the last block's state.
    pub memory: StateRef,
    pub pages: [u16; ENSEMBLE_JOBS],
    pub kept: u32,
    /// The block's first frame, counted from the note's first block.
    pub frame: u32,
    /// A pulse is (1 - (t / width)²)³² for t in frames, times `pulse_height`, which gives it an area of 1.
    pub pulse_width: f32,
    pub pulse_height: f32,
    /// The share that the integrator loses in a frame.
    pub leak: f32,
    /// The two poles' angle in a frame, for the front row.
    pub corner: f32,
    pub noise: f32,
    /// The most by which a desk's resonances are higher or lower, as a share of their frequencies.
    pub variety: f32,
    /// A multiple of 4.
    pub modes: u32,
    pub resonators: [Resonator; RESONANCE_MODES],
}

/// The state of one job's desks.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Desks {
    /// The integrator and the two poles.
    pub tone: [[f32; JOB_DESKS]; 3],
    /// Each mode's real and imaginary parts.
    pub phasors: [[[f32; JOB_DESKS]; 2]; RESONANCE_MODES],
}
