//! What a backend is told about one page of grains for one block, and about the live input that it is to store.

use crate::engine::plan::{AssetRef, StateRef};
use bytemuck::{Pod, Zeroable};

pub const PAGE_GRAINS: usize = 128;
pub const PYRAMID_LEVELS: usize = 12;
/// Places within a level are frames with this many bits of fraction.
pub const GRAIN_FRACTION_BITS: u32 = 21;
/// In frames of its level a frame. A grain that is bent further stays at this pitch.
pub const FASTEST_GRAIN: f32 = 4.0;
/// A level is a loop with this many frames repeated on either side, which is further than a grain gets in a block.
pub const LEVEL_MARGIN: u32 = 520;
/// A frame is one word: the left side in its low half and the right in its high, each plus this.
pub const WORD_BIAS: f32 = 32768.0;
/// The interpolator is a cubic B-spline plus this much of its second derivative, which puts a zero among its first images.
pub const SPLINE_CURVATURE: f32 = 0.033_333_335;

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct PyramidLevel {
    /// The word that is its frame 0.
    pub first: u32,
    pub frames: u32,
}

#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct Grain {
    /// Where it is at the block's start, and how many frames old. That is below zero before its onset.
    pub frame: i32,
    pub fraction: i32,
    pub age: f32,
    pub level: u32,
    /// Its step is this times the cloud's pace.
    pub ratio: f32,
    /// In frames. Its window is a smoothstep of the least of 1, `age * rise` and `(duration - age) * fall`.
    pub duration: f32,
    pub rise: f32,
    pub fall: f32,
    pub gains: [f32; 2],
    /// It sounds while this is below the cloud's share.
    pub rank: f32,
    /// One over the cloud's boost at its birth.
    pub per_boost: f32,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct GrainPage {
    pub grains: [Grain; PAGE_GRAINS],
}

/// A cloud at the start or the end of a block.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct CloudEnd {
    /// In frames of the recording a frame.
    pub pace: f32,
    pub gain: f32,
    /// The share of the grains that thinning leaves, and the gain that makes up for the rest.
    pub share: f32,
    pub boost: f32,
}

/// The grains that are born in this block follow it.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct CloudPage {
    pub from: CloudEnd,
    pub to: CloudEnd,
    pub levels: [PyramidLevel; PYRAMID_LEVELS],
    /// The pyramid is in the state if `is_live` is 1.
    pub recording: AssetRef,
    pub ring: StateRef,
    pub is_live: u32,
    pub page: StateRef,
    /// How many grains the page holds, and how many are added.
    pub kept: u32,
    pub born: u32,
    pub unused: [u32; 3],
}

/// More than all the levels get from one block.
pub const RECORDED_WORDS: usize = 928;

/// The next frames of the live input, for each level after the other.
#[repr(C, align(16))]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct RecordedBlock {
    pub words: [u32; RECORDED_WORDS],
    pub levels: [PyramidLevel; PYRAMID_LEVELS],
    /// For each level, the first frame that is written, and how many are.
    pub starts: [u32; PYRAMID_LEVELS],
    pub counts: [u32; PYRAMID_LEVELS],
    pub ring: StateRef,
    pub unused: [u32; 2],
}
