//! What a backend is told about a piano for one block, and the table and the state that it reads. Velocities are in
//! metres a second, forces in newtons, and times in frames.

use crate::engine::modes::plan::{ModeGroup, Phasors};
use crate::engine::plan::{AssetRef, MAX_FRAMES};
use bytemuck::{Pod, Zeroable};

pub const PIANO_KEYS: usize = 88;
/// The partials of all keys, which lie end to end. Each key has a multiple of 8, and at most the second number.
pub const PIANO_PARTIALS: usize = 7680;
pub const KEY_PARTIALS: usize = 256;
pub const BOARD_GROUPS: usize = 16;
/// The open strings hear the bridge this many frames late, however long a block is.
pub const BRIDGE_DELAY: usize = MAX_FRAMES;
/// An open string loses this share of what one that is in phase with its key's others loses to the bridge.
pub const OPEN_BRIDGE_LOSS: f32 = 0.1;
/// How much harder felt pushes back for each metre a second at which it is being pressed in.
pub const FELT_HYSTERESIS: f32 = 0.12;
/// The soundboard radiates less below the first, by 12 dB an octave, and a shut lid lets less out above the second.
pub const BOARD_CUTOFF_HZ: f32 = 115.0;
pub const LID_CUTOFF_HZ: f32 = 900.0;

/// It is the same for every piano.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct PianoFrame {
    /// Where each key's partials begin, and after them where they all end.
    pub first: [u32; 96],
    /// For each partial: its key, and its number from 1, or 0 where it only fills the list up.
    pub key: [u32; PIANO_PARTIALS],
    pub number: [f32; PIANO_PARTIALS],
    /// How readily the bridge gives way to it, against the usual. That also scatters the strings' mistuning, or the
    /// partials would beat one after the other, as in a flanger.
    pub mobility: [f32; PIANO_PARTIALS],
    /// How the soundboard radiates it to the left and the right.
    pub sides: [[f32; PIANO_PARTIALS]; 2],
    /// In Hz, and nepers a second.
    pub board: [ModeGroup; BOARD_GROUPS],
}

/// One key's strings.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct Course {
    /// The fundamental's angle in a frame, over √(1 + B), and B.
    pub angle: f32,
    pub stiffness: f32,
    /// In a frame: every partial's loss, with the damper's; what that gains with the square of its angle; and what one
    /// string alone loses to the bridge.
    pub loss: f32,
    pub treble_loss: f32,
    pub bridge_loss: f32,
    /// Where the hammer strikes, as a share of the string.
    pub place: f32,
    /// What a newton on one string for a frame adds to a mode's velocity.
    pub mobility: f32,
    /// From the sum of the strings' velocities to the bridge's force, which is heard.
    pub gain: f32,
    /// Of the second and the third oscillator, against the first: their mistuning as a share, how hard they push on
    /// the bridge, and how hard the hammer strikes them.
    pub detune: [f32; 2],
    pub pushing: [f32; 2],
    pub struck: [f32; 2],
    /// From 0 to 1.
    pub damper_lift: f32,
    /// 1 while its hammer may be touching it.
    pub is_played: u32,
    pub hammer: Hammer,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct Hammer {
    /// The frame of the block at which it reaches the string, which is negative if it has already.
    pub onset: i32,
    pub speed: f32,
    /// What a newton for a frame takes from its speed. A plectrum has 0.
    pub lightness: f32,
    /// The force is `stiffness` times the millimetres that it is pressed in, to the `power`.
    pub stiffness: f32,
    pub power: f32,
    /// It has let go at this frame, and until then its grip falls by so much a frame.
    pub end: f32,
    pub letting_go: f32,
    /// From its force to the soundboard's.
    pub knock: f32,
}

#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct PianoBlock {
    pub frame: AssetRef,
    /// 1, or 0 for one that starts at rest.
    pub carry: f32,
    /// In seconds.
    pub frame_s: f32,
    /// From the bridge's force: to the open strings, and to the soundboard.
    pub sympathy: f32,
    pub ringing: f32,
    /// The soundboard's gain.
    pub board: f32,
    /// The share of the treble that the lid lets out.
    pub lid: f32,
    /// The CPU leaves out strings whose velocity is below the first, and sympathy above the second, an angle in a frame.
    pub inaudible: f32,
    pub highest_sympathy: f32,
    pub unused: [u32; 2],
    /// What else drives the open strings, and the soundboard.
    pub to_strings: [f32; MAX_FRAMES],
    pub to_board: [f32; MAX_FRAMES],
    pub courses: [Course; PIANO_KEYS],
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct PianoState {
    /// For the screen: each key's level, and its damper's lift.
    pub shown: [[f32; 2]; PIANO_KEYS],
    /// How far each hammer is past its string's place of rest, in metres, and its speed.
    pub hammers: [[f32; 2]; PIANO_KEYS],
    /// The bridge's last forces, oldest first.
    pub bridge: [f32; BRIDGE_DELAY],
    pub board: [Phasors; BOARD_GROUPS],
    /// By oscillator, the fourth being the sympathetic one: the real parts, which are velocities, and the imaginary.
    pub strings: [[[f32; PIANO_PARTIALS]; 2]; 4],
}
