//! What an engine can know of the instrument beyond its own notes.

use super::plan::MAX_FRAMES;

const KEYS: usize = 128;

/// Pitches are in semitones, with 69 at 440 Hz.
#[derive(Clone)]
pub struct Surroundings {
    /// Each key's pitch in the instrument's own tuning. One that the tuning leaves out has its equal-tempered one.
    pub tuning: [f32; KEYS],
    /// The pitch of a note that each key holds, in any part.
    pub held: [Option<f32>; KEYS],
    /// The last block that was mixed of the parts that do not themselves listen, in mono and before the reverb.
    pub other_parts: [f32; MAX_FRAMES],
}

impl Default for Surroundings {
    fn default() -> Self {
        Self { tuning: std::array::from_fn(|key| key as f32), held: [None; _], other_parts: [0.0; _] }
    }
}
