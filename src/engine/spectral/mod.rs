//! The spectral oscillator: a recording, or the live input, as up to 1,024 sinusoids for each player of a unison.
//!
//! The [`analysis`] turns a recording into frames of partials, and the [`listener`] does so for the input, a block at
//! a time. [`Oscillator`] moves a playhead through them and writes a plan. A backend splits that into jobs, each a *chunk*
//! of partials for a *group* of players: it [`stage`]s the chunk, and plays it once for each player from the [`bank`].
//!
//! Every variation of the unison applies. A partial's phase has no closed form, so each
//! job keeps its phases in one of the [`pages`].

pub mod analysis;
mod bank;
mod colour;
mod context;
mod control;
pub mod cpu;
mod frame;
pub mod listener;
mod load;
mod picture;
pub mod plan;
mod playback;
mod playhead;
mod recording;
mod stage;

pub use control::{Oscillator, Recordings};
pub use frame::Frame;
pub use listener::Listener;
pub use picture::partials_in;
pub use recording::{Material, Recording};

pub type Pages = super::pages::Pages<plan::Page>;

impl super::pages::Page for plan::Page {
    /// Enough for 128 voices that each morph two oscillators of 1,024 partials, or for eight million sinusoids.
    const IN_A_POOL: usize = 2048;
}
