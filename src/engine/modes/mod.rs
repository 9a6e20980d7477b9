//! A large bank of driven, decaying modes, as a body that is any struck object and as a reverb. The piano's soundboard
//! is one too.
//!
//! ```text
//! z ← pole · z + input · force        left, right = Σ gain · Re z        pole = e^(−loss + i angle)
//! ```
//!
//! A float cannot hold a pole's size closely enough for a decay of a minute: it is out by up to 10⁻⁶, where the loss in
//! a frame is 2 · 10⁻⁶. But that error can itself be worked out exactly, and it is taken out of z after every block.

pub mod bank;
pub mod cpu;
mod factory;
mod fit;
mod model;
mod object;
pub mod plan;
mod reverb;
#[cfg(test)]
mod tests;

pub use model::{Mode, table};
pub use object::Object;
pub use reverb::Reverb;
