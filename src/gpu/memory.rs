//! Device memory, and host memory that the GPU can reach. Managed memory is never used: on Orin, touching it
//! from the CPU while any kernel runs is a segmentation fault.

use super::{Error, Gpu, check, fetch};
use bytemuck::Zeroable;
use cudarc::driver::sys;

/// Device memory. Making or dropping one waits for running kernels, so both are for start and end only.
pub struct Buffer {
    gpu: Gpu,
    address: u64,
}

impl Buffer {
    pub fn zeroed(gpu: &Gpu, bytes: usize) -> Result<Self, Error> {
        gpu.bind()?;
        // SAFETY: the memory that is cleared is the memory just allocated.
        unsafe {
            let buffer =
                Self { gpu: gpu.clone(), address: fetch(|address| sys::cuMemAlloc_v2(address, bytes))? };
            check(sys::cuMemsetD8_v2(buffer.address, 0, bytes))?;
            check(sys::cuStreamSynchronize(std::ptr::null_mut()))?;
            Ok(buffer)
        }
    }

    pub fn address(&self) -> u64 {
        self.address
    }

    pub(super) fn gpu(&self) -> &Gpu {
        &self.gpu
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        // SAFETY: the address came from cuMemAlloc.
        self.gpu.release(|| unsafe { sys::cuMemFree_v2(self.address) });
    }
}

/// Host memory that kernels may read and write in place, until this is dropped. That waits for any kernel that runs.
pub struct Mapping {
    gpu: Gpu,
    host: *mut u8,
    address: u64,
}

// SAFETY: the pointer is only ever handed to the driver.
unsafe impl Send for Mapping {}
// SAFETY: as above.
unsafe impl Sync for Mapping {}

impl Mapping {
    /// What is mapped starts and ends on a multiple of this, which is the largest size of a page.
    pub const ALIGN: usize = 65536;

    /// # Safety
    /// The memory must be whole pages, and stay allocated until the mapping has been dropped.
    pub unsafe fn new(gpu: &Gpu, host: *mut u8, bytes: usize) -> Result<Self, Error> {
        gpu.bind()?;
        // SAFETY: the caller vouches for the memory.
        unsafe {
            check(sys::cuMemHostRegister_v2(host.cast(), bytes, sys::CU_MEMHOSTREGISTER_DEVICEMAP))?;
            let mut mapping = Self { gpu: gpu.clone(), host, address: 0 };
            mapping.address = fetch(|address| sys::cuMemHostGetDevicePointer_v2(address, host.cast(), 0))?;
            Ok(mapping)
        }
    }

    /// Where kernels see it.
    pub fn address(&self) -> u64 {
        self.address
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: the pointer was registered in `new`.
        self.gpu.release(|| unsafe { sys::cuMemHostUnregister(self.host.cast()) });
    }
}

/// A zeroed `T` in pinned host memory that kernels read and write in place. The CPU caches it as usual.
/// The pages are only registered with the driver, not allocated by it, so they stay readable after the GPU fails.
pub struct Mapped<T> {
    mapping: Option<Mapping>,
    host: *mut Pages<T>,
}

#[repr(C, align(65536))]
struct Pages<T>(T);

// SAFETY: its only field is zeroable.
unsafe impl<T: Zeroable> Zeroable for Pages<T> {}
// SAFETY: it owns a `T`, and hands out only a raw pointer.
unsafe impl<T: Send> Send for Mapped<T> {}
// SAFETY: as above.
unsafe impl<T: Send> Sync for Mapped<T> {}

impl<T: Zeroable> Mapped<T> {
    pub fn new(gpu: &Gpu) -> Result<Self, Error> {
        let mut mapped = Self { mapping: None, host: Box::into_raw(bytemuck::zeroed_box()) };
        // SAFETY: the pages stay allocated until `drop` has taken them back from the driver.
        mapped.mapping = Some(unsafe { Mapping::new(gpu, mapped.host.cast(), size_of::<Pages<T>>())? });
        Ok(mapped)
    }

    pub fn host(&self) -> *mut T {
        self.host.cast()
    }

    /// Where kernels see it.
    pub fn address(&self) -> u64 {
        self.mapping.as_ref().map_or(0, Mapping::address)
    }
}

impl<T> Drop for Mapped<T> {
    fn drop(&mut self) {
        self.mapping = None;
        // SAFETY: the pointer came from `Box::into_raw`, and no kernel can use it any longer.
        drop(unsafe { Box::from_raw(self.host) });
    }
}
