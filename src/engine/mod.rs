//! The wide work: the engines, what a backend is told ([`Plan`]), and the two backends.
//!
//! An engine is a [`source`], a [`body`] or a [`room`], and keeps the contract of its kind. Its *control* runs on the
//! audio thread and writes records and jobs into the plan. A [`Backend`] consumes the plan and owns only signal state:
//! it never sees a note, a knob or a sound. The [`registry`] lists the engines, and `docs/architecture.md` says how to
//! add one.

#[macro_use]
mod dispatch;

mod assets;
mod backend;
mod block_plan;
pub mod body;
mod cache;
mod cpu;
pub mod cross;
mod cuda;
mod decimator;
mod fir;
mod impulse_audio;
mod materials;
#[cfg(test)]
mod materials_tests;
mod meter;
mod needs;
mod pages;
pub mod picture;
pub mod plan;
mod recording_file;
pub mod recordings;
pub mod registry;
mod resonance;
pub mod room;
mod sample_memory;
mod slots;
pub mod source;
mod surroundings;
#[cfg(test)]
pub mod testing;
pub mod unison;

// The engines.
pub mod convolution;
pub mod cymbal;
pub mod ensemble;
pub mod fm;
pub mod gong;
pub mod grains;
pub mod hall;
pub mod impulse;
pub mod input;
pub mod membrane;
pub mod modes;
pub mod noise;
pub mod piano;
pub mod plate;
pub mod sample;
pub mod spectral;
pub mod springs;
pub mod string;
pub mod swarm;

pub use assets::{Asset, Assets, State, page_as};
pub use backend::{Backend, Capacity, Fault};
pub use block_plan::{Allowance, Plan, Quality};
pub use cpu::CpuBackend;
pub use cuda::{CudaBackend, Launch};
pub use materials::{Materials, Progress};
pub use meter::{Cost, CostMeter, Price, Processor};
pub use needs::Needs;
pub use pages::Reservations;
pub use picture::Pictures;
pub use surroundings::Surroundings;
