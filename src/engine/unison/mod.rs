//! The unison: up to 8,192 players of one note, each with its own pitch, drift, entry and pan. Any source can use it.
//!
//! [`Control`] writes a [`plan::Unison`] for each block, which the source puts into its own record. From that a backend
//! derives any [`Player`] by its index, so the players have no state, and thinning a note or moving it to the other
//! backend costs nothing. What a player plays is the source's business.

mod cloud;
mod control;
mod layout;
pub mod plan;
mod player;
mod settings;

pub use cloud::cloud;
pub use control::{Control, Target};
pub use player::{Player, share_of, to_phase, to_whole};
pub use settings::Settings;
