//! What a backend is told about one swarm for one block.
//!
//! Phases are turns times 2³², wrapping. An *integral* is the phase that the most detuned oscillator has gained
//! since the note began, in turns times 2⁴⁸; times an oscillator's 16-bit share it wraps just as a phase does.

use crate::engine::plan::AssetRef;
use bytemuck::{Pod, Zeroable};

/// Points in a staged cycle.
pub const CYCLE: usize = 2048;
/// With the wrapped copies that a spline needs.
pub const CYCLE_WORDS: usize = CYCLE + 8;
/// Up to this many oscillators are evenly spaced and read through [`Tier::Quintic`].
pub const SMALL_UNISON: u32 = 16;
/// The rate multiplier that stands for 1. A clock times a multiplier is a phase.
pub const CLOCK_UNIT: u32 = 4096;
/// The peak of a packed cycle. The headroom lets the slope between two points fit in 16 bits too.
pub const PACKED_PEAK: f32 = 28000.0;

/// How many cycles the GPU keeps from block to block.
pub const SHELVES: usize = 8192;

/// A cycle in device memory, with what it was made from.
#[repr(C, align(16))]
pub struct Shelf {
    pub label: [u32; 32],
    pub cycle: [u32; CYCLE_WORDS],
    pub unit: f32,
    /// Up to a whole number of cache lines.
    pub unused: [u32; 23],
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
    /// The width of the range of positions that the sections cover.
    pub position_spread: f32,
    /// The largest share of the other table in any section.
    pub other_share: f32,
    /// The highest harmonic that is played.
    pub harmonics: u32,
    pub warps: Warps,
}

/// The swarm at the start or the end of a block.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct Moment {
    pub vibrato_clock: u32,
    pub drift_clock: u32,
    pub tremolo_clock: u32,
    /// Oscillators from this index up are silent.
    pub sounding: u32,
    pub vibrato_turns: f32,
    pub drift_turns: f32,
    pub tremolo: f32,
    pub pan_drift: f32,
    pub spread: f32,
    pub stray_pan: f32,
    /// -1 favours the centre and 1 the sides.
    pub blend: f32,
    /// The latest entry of any oscillator.
    pub delay_s: f32,
    pub envelope: f32,
    pub age_s: f32,
    pub gain: f32,
    pub unused: u32,
    pub shape: Shape,
}

#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct Swarm {
    /// The integrals of `detune` upwards and downwards, and of `vary.detune`.
    pub sharp: u64,
    pub flat: u64,
    pub stray: u64,
    /// Oscillator i starts at this times i², in turns times 2⁶⁴.
    pub scatter: u64,
    /// What one unit of an oscillator's share adds to its step, for each integral.
    pub sharp_step: f32,
    pub flat_step: f32,
    pub stray_step: f32,
    /// The note's chirp over its step.
    pub glide: f32,
    /// The note's phase at frame n is `phase + n * (step + n * chirp)`.
    pub phase: u32,
    pub step: u32,
    pub chirp: u32,
    /// Turns a vibrato's displacement into its chirp.
    pub vibrato_curve: f32,
    pub seed: u32,
    pub count: u32,
    /// The width of the random part of a start phase, over 2¹⁶.
    pub jitter: u32,
    /// `vary.phase` times 2¹⁶.
    pub phase_share: u32,
    /// The cubic that turns a rank from 0 to 1 into a share of the detune.
    pub spacing: [f32; 3],
    /// The rank between neighbours of a small unison, halved.
    pub rank_step: f32,
    pub table: TableRef,
    pub other_table: TableRef,
    /// Oscillator i belongs to section `i % sections`.
    pub sections: u32,
    /// A [`Tier`].
    pub tier: u32,
    /// 1 if the two moments differ in shape.
    pub morphing: u32,
    /// One over the block's length.
    pub per_frame: f32,
    /// The shelf of the first section; the others follow it. [`SHELVES`] for none.
    pub first_shelf: u32,
    pub unused: u32,
    pub from: Moment,
    pub to: Moment,
}
