//! The compiled kernels that the binary carries, and how they are launched.

use super::{Error, Gpu, Stream, check, fetch};
use anyhow::{Context, Result, ensure};
use bytemuck::Pod;
use cudarc::driver::sys;
use std::ffi::CStr;
use std::sync::Arc;

#[derive(Clone, Copy)]
pub enum Program {
    Instrument,
    /// What the benchmarks compare with.
    Baselines,
    /// Kernels that are suspended or hang on purpose.
    #[cfg(test)]
    Faults,
}

macro_rules! built {
    ($file:expr) => {
        include_bytes!(concat!(env!("OUT_DIR"), "/", $file)).as_slice()
    };
}

impl Program {
    /// Machine code for Orin or Hopper, so that they compile nothing at start; PTX for the rest.
    fn image(self, capability: (i32, i32)) -> &'static [u8] {
        match (self, capability) {
            (Self::Instrument, (8, 7)) => built!("instrument.sm_87.cubin"),
            (Self::Instrument, (9, 0)) => built!("instrument.sm_90.cubin"),
            (Self::Instrument, _) => built!("instrument.sm_87.ptx"),
            (Self::Baselines, (8, 7)) => built!("baselines.sm_87.cubin"),
            (Self::Baselines, (9, 0)) => built!("baselines.sm_90.cubin"),
            (Self::Baselines, _) => built!("baselines.sm_87.ptx"),
            #[cfg(test)]
            (Self::Faults, (8, 7)) => built!("faults.sm_87.cubin"),
            #[cfg(test)]
            (Self::Faults, (9, 0)) => built!("faults.sm_90.cubin"),
            #[cfg(test)]
            (Self::Faults, _) => built!("faults.sm_87.ptx"),
        }
    }
}

pub struct Module {
    gpu: Gpu,
    handle: sys::CUmodule,
}

// SAFETY: the driver's handles may be used from any thread.
unsafe impl Send for Module {}
// SAFETY: the driver serialises calls itself.
unsafe impl Sync for Module {}

impl Gpu {
    /// Waits for running kernels, so it is for the start only.
    pub fn load(&self, program: Program) -> Result<Arc<Module>> {
        self.bind()?;
        // A copy, because the driver reads an ELF file's headers in place and embedded bytes are not aligned.
        let image = program.image(self.capability()).to_vec();
        // SAFETY: the image is a cubin, or PTX that ends in NUL.
        let handle = unsafe { fetch(|module| sys::cuModuleLoadData(module, image.as_ptr().cast())) };
        Ok(Arc::new(Module {
            gpu: self.clone(),
            handle: handle.with_context(|| format!("{} cannot load the kernels", self.name()))?,
        }))
    }
}

impl Module {
    /// A kernel that is launched with `shared_bytes` of dynamic shared memory.
    pub fn kernel(self: &Arc<Self>, name: &CStr, shared_bytes: u32) -> Result<Kernel> {
        let limit = sys::CUfunction_attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
        // SAFETY: the module is alive, and the call fills a handle.
        let handle =
            unsafe { fetch(|function| sys::cuModuleGetFunction(function, self.handle, name.as_ptr()))? };
        // SAFETY: the function is alive.
        check(unsafe { sys::cuFuncSetAttribute(handle, limit, shared_bytes as i32) }).with_context(|| {
            format!(
                "{} has less than the {} KB of shared memory an SM that Tutti needs",
                self.gpu.name(),
                shared_bytes / 1024
            )
        })?;
        Ok(Kernel { _module: self.clone(), handle, shared_bytes })
    }

    /// Fills a `__constant__` array. No kernel of the module may be running.
    pub fn set_constant(&self, stream: &Stream, name: &CStr, items: &[impl Pod]) -> Result<()> {
        let mut bytes = 0;
        // SAFETY: the module is alive, and the call fills an address and a size.
        let address = unsafe {
            fetch(|address| sys::cuModuleGetGlobal_v2(address, &mut bytes, self.handle, name.as_ptr()))?
        };
        ensure!(bytes == size_of_val(items), "{name:?} holds {bytes} bytes");
        // SAFETY: the size has been checked.
        unsafe { stream.upload(address, items)? };
        Ok(())
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        // SAFETY: the handle came from cuModuleLoadData, and its kernels have gone.
        self.gpu.release(|| unsafe { sys::cuModuleUnload(self.handle) });
    }
}

#[derive(Clone, Copy)]
pub struct Grid {
    pub blocks: u32,
    pub threads: u32,
}

pub struct Kernel {
    _module: Arc<Module>,
    handle: sys::CUfunction,
    shared_bytes: u32,
}

// SAFETY: the driver's handles may be used from any thread.
unsafe impl Send for Kernel {}

impl Kernel {
    /// Queues a launch without allocating. A 32-bit argument is taken from the low half of its word.
    ///
    /// # Safety
    /// The arguments must be those that the kernel expects, and what they point to must outlive its run.
    pub unsafe fn launch<const N: usize>(
        &self,
        stream: &Stream,
        grid: Grid,
        mut arguments: [u64; N],
    ) -> Result<(), Error> {
        let mut pointers = arguments.each_mut().map(|argument| std::ptr::from_mut(argument).cast());
        let (pointers, extra) = (pointers.as_mut_ptr(), std::ptr::null_mut());
        // SAFETY: the caller vouches for the arguments, which the driver copies before it returns.
        check(unsafe {
            sys::cuLaunchKernel(
                self.handle,
                grid.blocks,
                1,
                1,
                grid.threads,
                1,
                1,
                self.shared_bytes,
                stream.handle,
                pointers,
                extra,
            )
        })
    }
}

#[cfg(test)]
mod tests {
    /// The number before `unit` in each line of the assembler's report that has one.
    fn figures(report: &str, unit: &str) -> Vec<u32> {
        report
            .lines()
            .filter_map(|line| line.split_once(unit)?.0.split_whitespace().last()?.parse().ok())
            .collect()
    }

    /// FP64 and spills are slow on an Orin, and no benchmark on a larger GPU shows it. The limits allow for the few
    /// registers that are saved around a call. An array or a loop's state in local memory would exceed them.
    #[test]
    #[cfg_attr(not(has_kernels), ignore = "skipped: no CUDA compiler")]
    fn the_orin_code_has_no_fp64_and_keeps_to_its_registers() {
        assert!(!String::from_utf8_lossy(built!("instrument.sm_87.ptx")).contains(".f64"));
        let report = String::from_utf8_lossy(built!("instrument.sm_87.log"));
        let most = |unit| figures(&report, unit).into_iter().max().unwrap();
        assert!(most(" bytes spill stores") <= 128 && most(" bytes stack frame") <= 256, "{report}");
        let of_the_swarm: Vec<_> = report
            .split("Function properties for ")
            .filter(|entry| entry.contains("swarm") && entry.contains("play_"))
            .collect();
        assert!(
            !of_the_swarm.is_empty()
                && of_the_swarm.iter().all(|entry| figures(entry, " bytes spill stores")[0] == 0),
            "{report}"
        );
        assert!(most(" registers") <= 128, "{report}");
    }

    /// Where the compiler cannot prove that a warp is whole it calls these routines: see `uniform` in `kernels/common.cuh`.
    /// It can fail to for an Orin alone, which no benchmark on a Hopper would show.
    #[test]
    #[cfg_attr(not(has_kernels), ignore = "skipped: no CUDA compiler")]
    fn no_shuffle_is_guarded_against_a_diverged_warp() {
        for cubin in [built!("instrument.sm_87.cubin"), built!("instrument.sm_90.cubin")] {
            let symbols = String::from_utf8_lossy(cubin);
            assert!(symbols.contains("play_tiles"), "the names of its functions have gone");
            assert!(!symbols.contains("__cuda_sm70_shflsync") && !symbols.contains("__cuda_sm70_warpsync"));
        }
    }
}
