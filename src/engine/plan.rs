//! The types that the host and the kernel share. The build script writes their C++ twins.

use super::body::plan::PICTURE_WORDS;
use super::registry::DeviceCaches;
use bytemuck::{Pod, Zeroable};

/// The longest block that the engine renders. A longer ALSA period is filled with several.
pub const MAX_FRAMES: usize = 128;
/// 128 voices, and 32 more for stolen ones to fade in.
pub const VOICE_SLOTS: usize = 160;
/// A body for each voice, and those that all the notes of a sound share.
pub const BODY_SLOTS: usize = VOICE_SLOTS + 16;
/// The rows of the output: one for each slot, and more for bodies whose jobs have several slices.
pub const MAX_VOICES: usize = 256;
/// The most jobs of sources and of rooms that a backend takes in a block.
pub const MAX_SOURCES: usize = 32768;
pub const MAX_ROOMS: usize = 16;
/// The size of a packed plan, in lines of 16 bytes.
pub const PLAN_LINES: usize = 262_144;

/// The shape that every job shares: one thread block an SM, and its shared memory.
pub const THREADS: u32 = 512;
pub const SHARED_BYTES: u32 = 152 * 1024;
/// The threads in a warp, the warps in a thread block, and each warp's share of the shared memory.
pub const WARP_THREADS: u32 = 32;
pub const MOST_WARPS: u32 = THREADS / WARP_THREADS;
pub const WARP_BYTES: u32 = SHARED_BYTES / MOST_WARPS;

/// In `Mailbox::request`, tells a persistent kernel to leave.
pub const STOP_REQUEST: u64 = 0xffff_ffff;
/// A persistent kernel leaves when it has had no request for this long.
pub const QUIET_NS: u64 = 200_000_000;

/// One block of left and right samples.
pub type Stereo = [[f32; 2]; MAX_FRAMES];

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Job {
    /// Its number in the registry's list of sources, bodies or rooms.
    pub engine: u16,
    /// Which slice of the record's work this job does, from 0.
    pub slice: u16,
    /// The line at which the job's record starts.
    pub record: u32,
}

/// A voice: the run of source jobs that add up to its oscillators' signal.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct VoiceJob {
    pub first_source: u32,
    pub sources: u32,
}

/// Where an asset lies, for either backend.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct AssetRef {
    /// In the plan's list of assets.
    pub index: u32,
    /// In words from the start of device memory.
    pub offset: u32,
}

/// Where a page of state lies, for either backend.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct StateRef {
    /// In the plan's list of states.
    pub index: u16,
    pub page: u16,
    /// In words from the start of device memory.
    pub offset: u32,
}

#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct Line {
    pub words: [u32; 4],
}

/// A list inside a packed plan.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct Span {
    pub line: u32,
    pub count: u32,
}

/// The start of a packed plan.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct PlanHeader {
    pub frames: u32,
    pub rooms: Span,
    pub sources: Span,
    pub crosses: Span,
    pub voices: Span,
    /// Those that need no oscillators, then those that do.
    pub free_bodies: Span,
    pub driven_bodies: Span,
    pub records: Span,
}

/// A voice as a backend returns it: unmixed, and before the amp.
#[repr(C, align(16))]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct VoiceAudio {
    pub oscillators: Stereo,
    /// Written only if the plan has a body job for this row.
    pub body: Stereo,
    /// Oscillator 2 in mono, at a level of 1. Written only if the plan has a cross job for this row.
    pub modulator: [f32; MAX_FRAMES],
}

/// One rendered block. Rooms and voices come in the plan's order.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Output {
    pub rooms: [Stereo; MAX_ROOMS],
    /// The start of one body's state, when the plan asks for it.
    pub picture: [f32; PICTURE_WORDS],
    pub voices: [VoiceAudio; MAX_VOICES],
}

/// The mapped memory between host and GPU. The flags have a cache line and a single writer each.
#[repr(C)]
#[derive(Zeroable)]
pub struct Mailbox {
    /// From the host: the block's ticket in the high word, and the plan's length in lines in the low.
    pub request: u64,
    pub after_request: [u64; 15],
    /// From the GPU: the ticket of the last block rendered.
    pub done: u32,
    /// From the GPU, before `done`: how long that block took.
    pub elapsed_ns: u32,
    pub after_done: [u32; 30],
    pub plan: [Line; PLAN_LINES],
    /// Odd and even tickets alternate, so the host reads one while the GPU writes the other.
    pub outputs: [Output; 2],
}

/// The kernel's progress through one block. The leading thread block zeroes them as it fetches the plan.
#[repr(C)]
pub struct Counters {
    /// The index of the next source for a warp to take.
    pub sources_taken: u32,
    pub sources_done: u32,
    pub crosses_taken: u32,
    pub crosses_done: u32,
    pub thread_blocks_done: u32,
}

/// The kernel's own device memory. The host only allocates and zeroes it.
#[repr(C)]
pub struct DeviceState {
    pub caches: DeviceCaches,
    pub plan: [Line; PLAN_LINES],
    pub partials: [Stereo; MAX_SOURCES],
    /// The request whose plan has been fetched.
    pub ready: u64,
    /// The ticket of the last block rendered.
    pub served: u32,
    /// The number of the last launch whose leader has left.
    pub left: u32,
    /// When the leader began to fetch the plan of `ready`.
    pub started_ns: u64,
    /// Keeps the counters off the cache line that the followers poll.
    pub after_flags: [u32; 26],
    pub counters: Counters,
}
