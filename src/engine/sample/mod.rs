//! The sample oscillator: recordings, played faster or slower, for each player of a unison.
//!
//! ```text
//! out(t) = Σ tape[k] · sinc((k − position(t)) / stretch) · window / stretch,    stretch = max(1, frames read a frame)
//! ```
//!
//! It plays an instrument of zones, of which one recording is the smallest. The [`keymap`] chooses a note's zones, and
//! each becomes a [`layer`] with its own envelopes and filter. The [`tape`] is a layer's sample as the note meets it:
//! trimmed, perhaps reversed, and with its loop repeated for ever. So a position only ever grows, and each player's is a
//! closed form, as a swarm's phase is. A backend keeps no state but the filter's.

mod contour;
mod control;
pub mod cpu;
mod filter;
mod keymap;
mod layer;
mod load;
mod picture;
pub mod plan;
mod sinc;
mod tape;

pub use control::Oscillator;
