//! What a backend is told about one swarm for one block.

use crate::engine::plan::AssetRef;
use crate::engine::unison::plan::Unison;
use bytemuck::{Pod, Zeroable};

/// Points in a staged cycle.
pub const CYCLE: usize = 2048;
/// With the wrapped copies that a spline needs.
pub const CYCLE_WORDS: usize = CYCLE + 8;
/// The peak of a packed cycle. The headroom lets the slope between two points fit in 16 bits too.
pub const PACKED_PEAK: f32 = 28000.0;

/// A morph's word has this many bits for a line's slope, and for its value. Its top byte is the change.
pub const MORPH_SLOPE_BITS: u32 = 10;
pub const MORPH_VALUE_BITS: u32 = 14;
/// The largest change, in steps of that value, with which its lines stay in range. Above it they are halved.
pub const MORPH_HEADROOM: f32 = 3500.0;
/// How much higher a peak can be than any segment that a survey with a stride looks at.
pub const SURVEY_MARGIN: f32 = 1.08;

/// Steps of this size, wrapping at 1, cover a range evenly however many there are.
pub const GOLDEN_SHARE: f32 = 0.618034;

/// Spectral warps keep the cycle's power, by a gain of up to this much.
pub const MOST_MAKE_UP: f32 = 8.0;
/// The formant warp gives a harmonic that had no level this much of a sine, so that it has a phase.
pub const FORMANT_SEED: f32 = 1e-5;
/// The fold's drive in turns is the least plus its setting times the range. The plain wave is gone at one over
/// `FOLD_ONSET`.
pub const FOLD_LEAST_DRIVE: f32 = 0.25;
pub const FOLD_DRIVE_RANGE: f32 = 2.25;
pub const FOLD_ONSET: f32 = 10.0;

/// How many cycles the GPU keeps from block to block.
pub const CACHED_CYCLES: usize = 8192;

/// A cycle in device memory, with what it was made from.
#[repr(C, align(16))]
pub struct CachedCycle {
    pub label: [u32; 32],
    pub cycle: [u32; CYCLE_WORDS],
    pub unit: f32,
    /// Up to a whole number of cache lines.
    pub unused: [u32; 23],
}

/// The swarm's share of the kernel's own memory.
#[repr(C)]
pub struct CycleStore {
    pub cycles: [CachedCycle; CACHED_CYCLES],
}

/// How a cycle is read between its points.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tier {
    /// Straight lines, each packed in one word.
    Linear,
    /// A six-point B-spline in floats, at a third of the speed.
    Quintic,
}

/// How a block goes from its first shape to its second.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Transition {
    /// They are the same.
    Still,
    /// Every oscillator plays the old cycle fading out, and then the new one fading in.
    CrossFade,
    /// Every oscillator plays one table that holds both. It is for [`Tier::Linear`], and needs a place in the [`CycleStore`].
    Morph,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct TableRef {
    pub spectra: AssetRef,
    pub frames: u32,
}

/// All are off at zero.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct Warps {
    /// Harmonic h is multiplied by h to this power.
    pub tilt: f32,
    /// In octaves.
    pub formant: f32,
    /// -1 leaves the odd harmonics, 1 the even ones and the fundamental.
    pub odd_even: f32,
    /// Notches for each harmonic.
    pub comb: f32,
    /// In octaves.
    pub sync: f32,
    /// The middle of the cycle passes 2 to this power times as fast.
    pub bend: f32,
    /// How far the middle of the cycle is moved forward, in turns.
    pub pulse: f32,
    pub fold: f32,
    /// The depth of phase modulation in turns, and the harmonic that modulates.
    pub modulation: f32,
    pub ratio: f32,
    pub unused: [u32; 2],
}

/// All that decides the waveform.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct Shape {
    pub position: f32,
    /// The width of the range of positions that the groups cover.
    pub position_spread: f32,
    /// The largest share of the other table in any group.
    pub other_share: f32,
    /// The highest harmonic that is played.
    pub harmonics: u32,
    pub warps: Warps,
}

#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct Swarm {
    pub unison: Unison,
    /// At the block's start and end.
    pub shapes: [Shape; 2],
    pub table: TableRef,
    pub other_table: TableRef,
    /// Oscillator i belongs to group `i % groups`.
    pub groups: u32,
    /// A [`Tier`].
    pub tier: u32,
    /// A [`Transition`].
    pub transition: u32,
    /// The first group's place in the [`CycleStore`]; the others follow it. [`CACHED_CYCLES`] for none.
    pub first_cached: u32,
    /// A morph finds its ranges from one segment in so many: 1, 2, 4 or 8.
    pub survey_stride: u32,
    pub unused: u32,
}
