//! What a backend is told about one bank of partials, and about the live input's analysis, for one block.
//!
//! A *pitch* is the binary logarithm of a frequency in Hz, and a *level* that of an amplitude.

use crate::engine::plan::{AssetRef, MAX_FRAMES, StateRef};
use crate::engine::unison::plan::Unison;
use bytemuck::{Pod, Zeroable};

/// A frame is the levels of its envelope, a semitone apart; one over its highest amplitude; the number of its
/// partials; and then a [`Cell`] for each *slot*. A partial keeps its slot for life.
pub const ENVELOPE_BANDS: usize = 126;
pub const ENVELOPE_PITCH: f32 = 4.25;
pub const FRAME_HEADER: usize = ENVELOPE_BANDS + 2;
/// The bits of [`Cell::packed`] that hold the phase.
pub const PHASE_BITS: u32 = 12;
pub const PHASE_MASK: u32 = (1 << PHASE_BITS) - 1;
/// How far an envelope reaches below the frame's highest level: 60 dB.
pub const ENVELOPE_RANGE: f32 = 10.0;
/// A partial's hill in the envelope is at least this share of its frequency wide.
pub const HILL_SHARE: f32 = 0.06;
/// The pitch of note 60.
pub const MIDDLE_PITCH: f32 = 8.031_36;

/// The most slots in a job, the most phases that it keeps, and the most jobs in a bank.
pub const CHUNK: usize = 256;
pub const PAGE_PHASES: usize = 4096;
pub const BANK_JOBS: usize = 64;
/// Slot i has stereo place `i % PLACES`.
pub const PLACES: usize = 8;
/// Two pairs of those places lie this far to either side. The others are in the middle and at the edges.
pub const WIDE_PLACE: f32 = 0.7;
pub const NARROW_PLACE: f32 = 0.4;
/// A recurrence runs this many frames from an exact phase.
pub const SEGMENT: usize = 32;
/// A gliding recurrence gets a new coefficient after this many frames. The ripple that this leaves in a deep vibrato's
/// phase is near -90 dB.
pub const STAIR: usize = 4;
/// The highest phase step: just under half a turn.
pub const MOST_STEP: f32 = 2.1e9;
/// The golden ratio as a phase.
pub const GOLDEN_TURN: u32 = 0x9e37_79b9;
/// Slots wander through their blur at this many different rates, within an octave.
pub const BLUR_RATES: u32 = 256;
/// The most that moving the envelope, and tilting, may lift a partial's level.
pub const MOST_LIFT: f32 = 8.0;
pub const MOST_TILT: f32 = 3.0;
/// A partial that is dying away leaves its slot at once when it has less than this share of a newcomer's amplitude.
pub const LINGERING_SHARE: f32 = 0.1;

/// A slot whose pitch moves further than this in one block holds another partial.
pub const LEAP_OCTAVES: f32 = 0.08;
/// Partials fade out over this much below the ceiling.
pub const FADE_OCTAVES: f32 = 0.125;
pub const SILENT_AMPLITUDE: f32 = 1e-6;

#[repr(C, align(8))]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct Cell {
    pub pitch: f32,
    /// The amplitude as a float, with the phase in place of its lowest bits. 0 is an empty slot.
    pub packed: u32,
}

/// What a job remembers of a slot: the partial that it follows, and what was made of that at the last block's end.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct Held {
    pub pitch: f32,
    pub amplitude: f32,
    pub ratio: f32,
    pub gain: f32,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Page {
    pub held: [Held; CHUNK],
    /// By player, then by slot.
    pub phases: [u32; PAGE_PHASES],
}

/// Frames to read, and where.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct FrameReader {
    pub recording: AssetRef,
    /// If `is_live` is 1, the one frame is here instead.
    pub live: StateRef,
    pub is_live: u32,
    pub last_frame: u32,
    /// The size of a frame.
    pub words: u32,
    /// In frames: the playhead, the range over which the groups differ, and how far the slots do either way.
    pub at: f32,
    pub spread: f32,
    pub blur: f32,
}

#[repr(C, align(16))]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Bank {
    /// The players. A partial's step is its ratio times its player's step.
    pub unison: Unison,
    pub own: FrameReader,
    /// Only its envelope is read.
    pub other: FrameReader,
    /// The first of all pages, and the number of each job's.
    pub memory: StateRef,
    pub pages: [u16; BANK_JOBS],
    /// The pages of the jobs from this one up hold nothing yet.
    pub first_fresh: u32,
    /// 1 in the note's first block, in which the partials need not fade in.
    pub is_onset: u32,
    /// Job j has chunk `j % chunks`, and the players i for which `i % groups` is `j / chunks`.
    pub slots: u32,
    pub chunk_slots: u32,
    pub chunks: u32,
    pub groups: u32,
    /// In the recording's time: from one frame to the next, and from the block's start to its end.
    pub hop_s: f32,
    pub travel_s: f32,
    pub blur_clock: u32,
    /// The share of the way from the held partials to the frame's that this block goes.
    pub follow: f32,
    /// A partial is whole above the frame's highest amplitude times 2 over this, and gone below half of that.
    pub thinning: f32,
    /// Pitches are stretched about the root, and then shifted.
    pub root: f32,
    pub stretch: f32,
    pub shift: f32,
    /// A partial takes the envelope's level at its own pitch, plus `keep` times its move, plus `envelope_shift`.
    pub keep: f32,
    pub envelope_shift: f32,
    /// The other reader's share in that envelope, and how much of the rest the groups may add.
    pub imprint: f32,
    pub imprint_spread: f32,
    /// The level added for each octave above the root, and at the root.
    pub tilt: f32,
    pub tilt_level: f32,
    /// The pitch at which a partial is silent.
    pub ceiling: f32,
    pub gain: f32,
    /// At the block's start and end.
    pub width: [f32; 2],
    /// The gains of the left and the right output.
    pub sides: [f32; 2],
}

/// The live input's transform, which is also the length of its ring, and its slots.
pub const LIVE_POINTS: usize = 4096;
pub const LIVE_SLOTS: usize = 512;
/// How far a live partial may move in a block, in bins.
pub const LIVE_REACH: i32 = 4;
/// The width of a live partial's hill in the envelope.
pub const LIVE_HILL_HZ: f32 = 150.0;
/// The four-term Blackman-Harris window has side lobes at -92 dB. Peaks below -84 dB in power are ignored.
pub const WINDOW_0: f32 = 0.35875;
pub const WINDOW_1: f32 = 0.48829;
pub const WINDOW_2: f32 = 0.14128;
pub const WINDOW_3: f32 = 0.01168;
pub const PEAK_FLOOR: f32 = 4e-9;
pub const LOWEST_PARTIAL_HZ: f32 = 16.0;

#[repr(C, align(16))]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct InputAnalysis {
    pub input: [f32; MAX_FRAMES],
    pub ring: StateRef,
    /// The last block's frame, and this one's.
    pub before: StateRef,
    pub after: StateRef,
    /// The frames of input before this block, wrapping.
    pub position: u32,
    /// 1 if the ring is from before a pause, and must be emptied.
    pub is_fresh: u32,
    /// The window's length, which is even.
    pub length: u32,
    pub bin_hz: f32,
    pub unused: [u32; 2],
}
