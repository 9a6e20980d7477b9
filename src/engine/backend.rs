//! What the instrument asks of the machine that renders its plans.

use super::Plan;
use super::plan::Output;
use std::fmt;
use std::time::{Duration, Instant};

/// Renders one block at a time, while the caller works on the one before. No method allocates or takes a lock.
pub trait Backend: Send {
    /// Starts a block. The one before must have been waited for, successfully.
    fn submit(&mut self, plan: &Plan);

    /// Waits for the submitted block. After [`Fault::Late`] it may be called again.
    fn wait(&mut self, deadline: Instant) -> Result<(), Fault>;

    /// The block last waited for. It stays as it is until the next `wait`.
    fn output(&self) -> &Output;

    /// How long that block took to render.
    fn elapsed(&self) -> Duration;

    fn capacity(&self) -> Capacity;
}

/// What a backend has to render with.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Capacity {
    Sms(u32),
    Threads(usize),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    Late,
    /// The driver reported this error code. Nothing more will come from this backend.
    Failed(u32),
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Late => write!(f, "the GPU did not answer in time"),
            Self::Failed(code) => write!(f, "the GPU failed with CUDA error {code}"),
        }
    }
}

impl std::error::Error for Fault {}
