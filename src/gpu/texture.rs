//! Textures. Only the benchmarks' baselines use them: their 8-bit interpolation is too coarse for the instrument.

use super::{Error, Gpu, check, fetch};
use cudarc::driver::sys;
use std::mem::zeroed;

/// Layers of floats, read with linear filtering at coordinates from 0 to 1 that wrap in x.
pub struct LayeredTexture {
    gpu: Gpu,
    array: sys::CUarray,
    handle: u64,
}

impl LayeredTexture {
    pub fn new(gpu: &Gpu, width: usize, height: usize, texels: &[f32]) -> Result<Self, Error> {
        gpu.bind()?;
        let layers = texels.len() / (width * height);
        let shape = sys::CUDA_ARRAY3D_DESCRIPTOR {
            Width: width,
            Height: height,
            Depth: layers,
            Format: sys::CUarray_format::CU_AD_FORMAT_FLOAT,
            NumChannels: 1,
            Flags: sys::CUDA_ARRAY3D_LAYERED,
        };
        // SAFETY: the copy lies within `texels` and the array, and zero is valid for the fields left unset.
        unsafe {
            let mut texture = Self {
                gpu: gpu.clone(),
                array: fetch(|array| sys::cuArray3DCreate_v2(array, &shape))?,
                handle: 0,
            };
            let mut copy = std::mem::MaybeUninit::<sys::CUDA_MEMCPY3D>::zeroed();
            (&raw mut (*copy.as_mut_ptr()).srcMemoryType).write(sys::CUmemorytype::CU_MEMORYTYPE_HOST);
            (&raw mut (*copy.as_mut_ptr()).dstMemoryType).write(sys::CUmemorytype::CU_MEMORYTYPE_ARRAY);
            let copy = sys::CUDA_MEMCPY3D {
                srcHost: texels.as_ptr().cast(),
                srcPitch: width * size_of::<f32>(),
                srcHeight: height,
                dstArray: texture.array,
                WidthInBytes: width * size_of::<f32>(),
                Height: height,
                Depth: layers,
                ..copy.assume_init()
            };
            check(sys::cuMemcpy3D_v2(&copy))?;
            let mut resource: sys::CUDA_RESOURCE_DESC = zeroed();
            resource.res.array.hArray = texture.array;
            let mut sampler: sys::CUDA_TEXTURE_DESC = zeroed();
            sampler.addressMode[1] = sys::CUaddress_mode::CU_TR_ADDRESS_MODE_CLAMP;
            sampler.filterMode = sys::CUfilter_mode::CU_TR_FILTER_MODE_LINEAR;
            sampler.flags = sys::CU_TRSF_NORMALIZED_COORDINATES;
            texture.handle =
                fetch(|handle| sys::cuTexObjectCreate(handle, &resource, &sampler, std::ptr::null()))?;
            Ok(texture)
        }
    }

    /// As a kernel's argument.
    pub fn handle(&self) -> u64 {
        self.handle
    }
}

impl Drop for LayeredTexture {
    fn drop(&mut self) {
        // SAFETY: both handles were made in `new`.
        self.gpu.release(|| unsafe {
            sys::cuTexObjectDestroy(self.handle);
            sys::cuArrayDestroy(self.array)
        });
    }
}
