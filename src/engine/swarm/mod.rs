//! The swarm: up to 8,192 wavetable oscillators a note, each with its own pitch, drift, entry and pan.
//!
//! [`Control`] writes a plan for each block. A backend splits it into *sections*, oscillators that share one
//! waveform, and for each stages a [`cycle`], derives its [`player`]s and adds them up. Neither keeps any state
//! but a cache of cycles.

mod budget;
mod cloud;
mod control;
pub mod cpu;
mod cycle;
pub mod factory;
pub mod plan;
mod player;
mod portrait;
mod settings;
mod shelves;
mod simd;
mod stage;
#[cfg(test)]
mod tests;
mod unison;
mod warp;
mod wavetable;

pub use cloud::cloud;
pub use control::{Control, Direction};
pub(super) use player::Player;
pub use settings::Settings;
pub(super) use shelves::Shelves;
pub use wavetable::{Spectrum, Wavetable, analyse};
