//! The swarm: a wavetable oscillator for each player of a unison.
//!
//! [`Control`] writes a record for each block. A backend splits it into *groups*, oscillators that share one
//! waveform, and for each stages a [`cycle`], derives its players and adds them up. Neither backend keeps any state
//! but a cache of cycles.

mod batch;
mod cache;
mod control;
pub mod cpu;
mod cycle;
pub mod factory;
mod morph;
mod picture;
pub mod plan;
mod sequence;
mod source;
mod stage;
mod table;
#[cfg(test)]
mod tests;
mod thinning;
mod warp;
mod wavetable;

pub use sequence::Sequencer;
pub use source::{Oscillator, Sub};
pub(super) use table::Table;
