//! The string: two waves that travel between the bridge and the finger, a bow that sticks and slips, and a body.
//!
//! ```text
//! force = grip · (SLIDING + (1 − SLIDING) · knee / (knee + slip))  while it slips,  and whatever holds it while it sticks
//! ```
//!
//! With the right force the string sticks for most of a period and slips once (Helmholtz motion), and the bridge feels a
//! sawtooth whose size depends only on the bow's speed and place. The force is given as a share of the most that allows
//! this (Schelleng's limit), so it is right on every key; more of it sharpens the sawtooth's corner. The string also
//! twists under the bow, which takes the ripples out between slips.
//!
//! From rest, a real string finds that motion only under a skilled hand, and otherwise scratches or whistles. Here the
//! skill is a *guide*: after a slip that is out of time, the rosin holds harder until the next is due, and then lets go.
//! The guide fades within a few periods of good slips, and friction alone keeps the note.

mod control;
pub mod cpu;
pub mod plan;
#[cfg(test)]
mod tests;

pub use control::Control;
