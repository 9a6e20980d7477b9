//! The ensemble: a unison of players, each with a throat or a body of its own.
//!
//! ```text
//! pulses ─ ∫ ─ two poles ─ + noise ─ resonances ─ seat
//! ```
//!
//! Vocal folds, a bowed string and a brass player's lips all give much the same thing: a sawtooth, whose corner is
//! sharper the harder they play. What tells them apart is the [`resonance`](super::resonance) that follows. No two
//! players' are the same size, so as each one's vibrato sweeps its harmonics over its own peaks, they flutter apart.
//!
//! A *desk* is one chain from the integrator on. Up to 64 players each have their own; more share them, player i at desk
//! i mod 64. Desks are the only state. The players themselves are derived from their index, as the unison's are.
//!
//! A key is always played by the same people, who begin it in the same way. The sum of many players is a random one, and
//! with new people for every note, short ones would differ by 6 dB. Their noise is new each time, and so is the pace
//! of their vibrato, so two notes grow apart as they last.

mod control;
pub mod cpu;
mod picture;
pub mod plan;
mod player;
mod slide;
#[cfg(test)]
mod tests;

pub use control::Oscillator;

impl super::pages::Page for plan::Desks {
    /// Enough for 128 voices with two ensembles each, and as many again that are fading or stacked.
    const IN_A_POOL: usize = 1024;
}
