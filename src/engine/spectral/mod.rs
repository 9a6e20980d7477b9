//! The spectral oscillator: a recording, or the live input, as up to 1,024 sinusoids for each member of a unison.
//!
//! The [`analysis`] turns a recording into frames of partials, and the [`listener`] does so for the input, a block at
//! a time. [`Control`] moves a playhead through them and writes a plan. A backend splits that into jobs, each a *chunk*
//! of partials for a *group* of members: it [`stage`]s the chunk, and plays it once for each member from the [`bank`].
//!
//! The members are those of a swarm, so every variation applies. Unlike a swarm's, a partial's phase has no closed
//! form, so each job keeps its phases in one of the [`pages`].

pub mod analysis;
mod bank;
mod colour;
mod control;
pub mod cpu;
mod direction;
pub mod factory;
mod frame;
pub mod listener;
mod pages;
pub mod plan;
mod playhead;
mod portrait;
mod recording;
mod stage;

pub use control::Control;
pub use direction::Direction;
pub use frame::Frame;
pub use listener::Listener;
pub use pages::Pages;
pub use portrait::{hear, portrait};
pub use recording::{Recording, Source};
