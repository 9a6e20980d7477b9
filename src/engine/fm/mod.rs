//! FM: six operators that move each other's phase. A unison's player is a whole *stack* of them.
//!
//! An operator hears those with higher numbers at once. It hears itself and lower ones as *feedback*: the mean of what
//! they played one and two frames ago, whatever the oversampling. So the phases of an oversampled stack never meet, and
//! each is a *stream* of its own. A lane plays one stream, which keeps lanes busy even when a note has a single stack.
//!
//! The control runs the envelopes, which all the stacks of a note share, and sends their levels for every 32 frames.

mod bandwidth;
mod control;
pub mod cpu;
mod envelope;
mod jobs;
mod operator;
mod picture;
mod pitch;
pub mod plan;
mod stream;
mod wave;
mod wiring;

pub use control::Oscillator;

impl super::pages::Page for plan::Streams {
    /// More jobs than an Orin can render in time.
    const IN_A_POOL: usize = 4096;
}
