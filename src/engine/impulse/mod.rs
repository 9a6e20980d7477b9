//! A body that is a short impulse response, convolved directly, one for each voice.
//!
//! ```text
//! y[n] = Σ r h(r k) x[n − k]
//! ```
//!
//! The response h is read r times as fast, so its resonances follow the key and keep their heights. A backend keeps
//! each voice's taps, and makes them anew only when the [`plan::Voicing`] changes.

mod control;
pub mod cpu;
pub mod factory;
pub mod plan;
mod response;
#[cfg(test)]
mod tests;

pub use control::{Control, Resonator};
pub use response::Response;
