//! The CUDA driver, loaded at run time and wrapped in types that free what they own. The only user of `cudarc`.

mod arena;
mod clock;
mod context;
mod memory;
mod program;
mod stream;
mod texture;

pub use arena::{Allocation, Arena};
pub use context::Gpu;
pub use memory::{Buffer, Mapped, Mapping};
pub use program::{Grid, Kernel, Program};
pub use stream::{Event, Stream};
pub use texture::LayeredTexture;

use cudarc::driver::{DriverError, sys};
use std::fmt;

/// An error from the driver. Making one does not allocate.
#[derive(Clone, Copy, Debug)]
pub struct Error(DriverError);

impl Error {
    pub fn code(self) -> u32 {
        self.0.0 as u32
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "the NVIDIA driver reports {:?}", self.0.0)
    }
}

impl std::error::Error for Error {}

/// Why there will never be a GPU to play on, so that trying again is of no use.
#[derive(Debug)]
pub struct Unsuitable(pub String);

impl fmt::Display for Unsuitable {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl std::error::Error for Unsuitable {}

fn check(status: sys::CUresult) -> Result<(), Error> {
    status.result().map_err(Error)
}

/// Makes a driver call that returns its result through a pointer.
///
/// # Safety
/// All zeros must be a valid `T`.
unsafe fn fetch<T>(call: impl FnOnce(*mut T) -> sys::CUresult) -> Result<T, Error> {
    let mut value = std::mem::MaybeUninit::zeroed();
    check(call(value.as_mut_ptr()))?;
    // SAFETY: it holds zeros or what the driver wrote.
    Ok(unsafe { value.assume_init() })
}
