//! What a backend is told about one FM note for one block.

use crate::engine::decimator::plan::DecimatorTail;
use crate::engine::plan::{AssetRef, MAX_FRAMES, StateRef};
use crate::engine::unison::plan::Unison;
use bytemuck::{Pod, Zeroable};

pub const STACK_OPERATORS: usize = 6;
/// A job has a stream for each lane of a warp.
pub const JOB_STREAMS: usize = 32;
/// An operator's gain is a straight line for this long.
pub const SEGMENT_FRAMES: usize = 32;
pub const SEGMENT_ENDS: usize = MAX_FRAMES / SEGMENT_FRAMES + 1;
/// A cycle of a table has 2¹¹ points, and then its first again.
pub const WAVE_BITS: u32 = 11;
pub const WAVE_WORDS: u32 = (1 << WAVE_BITS) + 1;

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct OperatorBlock {
    /// For a stack at the note's pitch, in turns times 2³². The step may be many turns.
    pub step: i64,
    pub chirp: i32,
    /// What it takes of a stack's difference from the note's pitch.
    pub ratio: f32,
    pub table: AssetRef,
    /// The word at which its cycles start, and how many there are. With none it is a sine.
    pub first_word: u32,
    pub cycles: u32,
    /// Its place among them at the block's start, and the change in a frame.
    pub place: f32,
    pub place_slope: f32,
}

/// How the operators are connected.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct Wiring {
    /// The turns by which the second index, at full scale, moves the first. For feedback, it is half of them.
    pub depths: [[f32; STACK_OPERATORS]; STACK_OPERATORS],
    pub outputs: [f32; STACK_OPERATORS],
    /// Multiplies all feedback.
    pub feedback: f32,
}

/// The record is followed by each job's page in `memory`, and then by the pages of the last block's jobs in `last_memory`.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct FmBlock {
    pub unison: Unison,
    pub operators: [OperatorBlock; STACK_OPERATORS],
    /// At the block's start and end.
    pub wirings: [Wiring; 2],
    /// At `first_frame`, at every 32nd frame after it, and at the block's end.
    pub gains: [[f32; STACK_OPERATORS]; SEGMENT_ENDS],
    pub taps: AssetRef,
    pub memory: StateRef,
    pub last_memory: StateRef,
    pub jobs: u32,
    /// How many of the last block's jobs have left their state.
    pub kept: u32,
    /// The oversampling, now and in the last block. It never falls. When it rises, streams at the old factor fade out and
    /// those at the new one fade in, both on new pages. Only the old ones take over the tails.
    pub factor: u32,
    pub last_factor: u32,
    /// How many stacks lie side by side, in one phase: a power of two, up to a job's lanes.
    pub width: u32,
    /// Where the note begins, if that is in this block.
    pub first_frame: u32,
    /// Multiplies the random phase at which each operator starts: 0 or 1.
    pub scatter: u32,
    /// The only operator that is fed back, or 6 if there are several.
    pub loop_source: u32,
    pub unused: [u32; 2],
}

/// The state of one job.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Streams {
    /// A stack's phases at the frame itself, so the same for all its streams.
    pub phases: [[u32; JOB_STREAMS]; STACK_OPERATORS],
    /// Each operator's last output, and the one before.
    pub played: [[[f32; JOB_STREAMS]; STACK_OPERATORS]; 2],
    pub tail: DecimatorTail,
}
