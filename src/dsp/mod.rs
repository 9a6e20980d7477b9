//! Building blocks for audio that know nothing of notes, parameters or devices. None allocates once it is made.

pub mod envelope;
pub mod limiter;
#[cfg(test)]
pub mod measure;
pub mod random;
mod timing;
pub mod units;

pub use timing::Timing;

/// A left and a right sample.
pub type Frame = [f32; 2];
