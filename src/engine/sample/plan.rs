//! What a backend is told about one sample oscillator for one block, and the numbers of its interpolator.
//!
//! Positions are frames of the tape times 2³².

use crate::engine::plan::{AssetRef, StateRef};
use crate::engine::unison::plan::Unison;
use bytemuck::{Pod, Zeroable};

/// The sinc's zero crossings on each side. With its window, that leaves everything up to 0.4535 of the lower rate
/// (20 kHz at 44.1 kHz) as it is, and everything above 0.5465 of it at -87 dB.
pub const ZERO_CROSSINGS: u32 = 32;
/// The sinc is stretched no further than this, which bounds its cost. A tape that runs faster has aliases.
pub const MOST_STRETCH: f32 = 16.0;
/// Keeps the sinc from dividing by zero.
pub const LEAST_DISTANCE: f32 = 1e-9;

/// sin πr / πr as a series in r², within 10⁻⁶ for r up to ½.
pub const SINC_2: f32 = -1.644_836_7;
pub const SINC_4: f32 = 0.809_783_9;
pub const SINC_6: f32 = -0.178_082_45;

/// A Kaiser window with β = 9, as a series in 1 - (distance / [`ZERO_CROSSINGS`])².
pub const KAISER_0: f32 = 0.000_933_867_1;
pub const KAISER_1: f32 = 0.016_645_62;
pub const KAISER_2: f32 = 0.122_898;
pub const KAISER_3: f32 = 0.042_412_41;
pub const KAISER_4: f32 = 0.722_215_7;
pub const KAISER_5: f32 = -0.392_086_4;
pub const KAISER_6: f32 = 0.486_980_8;

/// The order in which a recording's frames are played. Before its frame 0 it is silent.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct Tape {
    /// The recording's frame that is the tape's frame 0, and 1 or -1 for the way in which it goes on.
    pub origin: i32,
    pub direction: i32,
    /// The frames before the tape falls silent or first loops.
    pub length: i32,
    /// How many of the last of those are the loop, or 0.
    pub loop_frames: i32,
    /// After how many frames the loop repeats. Those beyond `loop_frames` are its way back.
    pub lap_frames: i32,
    /// How many of the last frames fade into silence, or into those before the loop.
    pub fade_frames: i32,
}

/// Where a sample lies, for either backend. Its channels are side by side, as floats or in 16 bits.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct SampleRef {
    /// In the arena, or in mapped memory.
    pub address: u64,
    pub asset: AssetRef,
    /// Among the asset's.
    pub number: u32,
    pub is_stereo: u16,
    pub is_float: u16,
}

/// Each group has a filter of its own, so a zone that has one has no more groups than this.
pub const FILTERED_GROUPS: u32 = 8;
pub const FILTER_PAGE_WORDS: usize = 32;

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct FilterShape {
    /// The warped cutoff, and the damping.
    pub g: f32,
    pub k: f32,
    /// The shares of the input, the band-pass and the low-pass in the output.
    pub mix: [f32; 3],
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct Filter {
    /// Only the cutoff moves within a block.
    pub from: FilterShape,
    pub to: FilterShape,
    /// The first group's. The others' follow it.
    pub pages: StateRef,
    /// The groups from this one up start at rest.
    pub first_fresh: u32,
    pub is_on: u32,
}

#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct Playback {
    /// One of its turns is `cycle_frames` of the tape.
    pub unison: Unison,
    /// The note's position at frame n is `position + n * (step + n * chirp)`.
    pub position: i64,
    pub step: i64,
    pub chirp: i64,
    pub tape: Tape,
    pub sample: SampleRef,
    pub cycle_frames: u32,
    /// Every player but the first starts up to this far into the tape.
    pub scatter_frames: u32,
    /// Player i belongs to group `i % groups`, and each group is a job.
    pub groups: u32,
    pub filter: Filter,
    /// After the filter: the left and right gains at the block's start, and at its end.
    pub gains: [[f32; 2]; 2],
    /// A further gain at frame n is `rise[0] + n * rise[1]`, kept between 0 and 1.
    pub rise: [f32; 2],
    pub unused: [u32; 3],
}
