//! What a backend is told about one string for one block. Waves are velocities, and so are forces, over twice the
//! string's impedance.

use crate::engine::resonance::plan::{RESONANCE_MODES, Resonator};
use bytemuck::{Pod, Zeroable};

/// The steps that the waves to the bridge and to the finger are kept for.
pub const BRIDGE_STEPS: usize = 512;
pub const FINGER_STEPS: usize = 4096;
/// The slopes along the string that are left for the screen.
pub const STRING_SLOPES: usize = 64;
pub const STRING_WARPS: u16 = 2;

/// The share of its grip that the rosin keeps however fast it slides.
pub const ROSIN_SLIDING: f32 = 0.4;
/// The slip, over the bow's speed, at which it has lost half of the rest.
pub const ROSIN_KNEE: f32 = 0.5;
/// The share of a change in the bow's force that moves the string and does not twist it.
pub const UNTWISTED: f32 = 0.75;
/// How many times its grip a full guide adds between slips, and the periods in which the guide fades by a neper.
pub const GUIDE_HOLD: f32 = 4.0;
pub const GUIDE_PERIODS: f32 = 6.0;
/// A slip is in time from this many periods after the last one until this many.
pub const EARLIEST_SLIP: f32 = 0.8;
pub const LATEST_SLIP: f32 = 1.03;

/// A value at the block's start, and its change in a step.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct Sweep {
    pub first: f32,
    pub slope: f32,
}

#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct StringBlock {
    /// In steps: there and back from the bow to the bridge, and to the finger.
    pub to_bridge: Sweep,
    pub to_finger: Sweep,
    pub speed: Sweep,
    pub grip: Sweep,
    /// From the wave at the bridge to the body.
    pub gain: Sweep,
    /// Steps in a frame, and the block's first step, counted from the string's first.
    pub substeps: u32,
    pub step: u32,
    /// 1, or 0 for one that starts at rest.
    pub carry: f32,
    /// In steps.
    pub period: f32,
    /// The finger's reflection: its gain, and the share of the way that its pole moves in a step.
    pub reflection: f32,
    pub smoothing: f32,
    /// By what share the sliding friction varies from step to step.
    pub roughness: f32,
    /// The share of the way that the bridge's steady force, which is not heard, moves in a frame.
    pub settling: f32,
    /// What goes straight through the body to the left and the right.
    pub direct: [f32; 2],
    pub resonators: [Resonator; RESONANCE_MODES],
    /// The complex number by which the right side hears each mode.
    pub right: [[f32; RESONANCE_MODES]; 2],
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct Contact {
    /// 1 while it slips, and otherwise 0.
    pub slipping: f32,
    /// The steps since the last slip that was in time began.
    pub since_slip: f32,
    /// From 0 to 1.
    pub guide: f32,
    /// In the last step, how much more force it would have taken to slip.
    pub margin: f32,
    pub mean_force: f32,
    /// The finger's pole, and the steady force on the bridge.
    pub smoothed: f32,
    pub steady: f32,
    pub unused: f32,
}

/// The waves that left the bow, by their step.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Travelling {
    pub to_bridge: [f32; BRIDGE_STEPS],
    pub to_finger: [f32; FINGER_STEPS],
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct StringState {
    pub slopes: [f32; STRING_SLOPES],
    pub waves: Travelling,
    pub contact: Contact,
    /// The body's modes: their real and their imaginary parts.
    pub phasors: [[f32; RESONANCE_MODES]; 2],
}
