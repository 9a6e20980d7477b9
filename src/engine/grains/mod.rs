//! The granular oscillator: a cloud of short windowed pieces of a recording, or of the live input's last 30 s.
//!
//! ```text
//! out(t) = Σ gain · window((t − onset) / size) · recording(place + pace · (t − onset))
//! ```
//!
//! The [`cloud`] decides each grain at its birth, on the audio thread. A backend keeps the grains in pages, a job for each,
//! and plays them to their ends. They read a [`pyramid`] of the recording, at the level where their pace has no aliases,
//! so four taps are enough at any pitch.

mod cloud;
mod control;
pub mod cpu;
mod level;
mod load;
mod picture;
mod pitches;
pub mod plan;
mod playhead;
mod pyramid;
pub mod recorder;

pub use control::Oscillator;

/// What the GPU reads and writes for a grain in a block, in whole sectors of 32 bytes. `pace` is in frames of the recording
/// a frame.
pub fn bytes_of_a_grain(pace: f32, frames: usize) -> usize {
    let words = pace * pyramid::ratio(pyramid::level_for(pace)) * frames as f32 + 3.0;
    4 * words as usize + 32 + size_of::<plan::Grain>() + 32
}
