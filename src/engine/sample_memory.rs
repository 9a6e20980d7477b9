//! Samples, held once, in host memory. The GPU maps that, so an instrument can be far larger than the arena.
//!
//! A Jetson's GPU does not cache mapped memory, and a desktop's reaches it over a bus. So samples are also copied into a
//! share of the arena, which is there anyway, for as long as that has space.
//!
//! The memory comes in slabs. One that the GPU has mapped is kept for later samples, because unmapping it would wait for
//! the kernel and hold up the next launch.

use crate::formats::audio_file::Audio;
use crate::gpu::{Allocation, Arena, Gpu, Mapping};
use anyhow::{Context, Result, ensure};
use range_alloc::RangeAllocator;
use std::alloc::{self, Layout};
use std::ops::Range;
use std::ptr::NonNull;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

/// Enough for the largest instrument to load while another plays.
const MOST_MIB: usize = 4608;
/// Mapping one holds up launches for a time that grows with its size.
const SLAB_BYTES: usize = 16 << 20;
const ARENA_SHARE_BYTES: usize = 128 << 20;
/// Samples start on a cache line, and a whole number of 64-bit words can be read of each.
const ALIGN_BYTES: usize = 128;
/// The full scale of a 16-bit sample.
pub const WORD_SCALE: f32 = 32768.0;

pub struct Slab {
    start: NonNull<u8>,
    layout: Layout,
    space: Mutex<RangeAllocator<usize>>,
    pub(super) mapping: OnceLock<Mapping>,
}

// SAFETY: it owns its memory, and `space` gives each range of that to one `Pcm` at a time.
unsafe impl Send for Slab {}
// SAFETY: as above.
unsafe impl Sync for Slab {}

impl Slab {
    fn new(bytes: usize) -> Result<Self> {
        let layout = Layout::from_size_align(bytes.max(1), Mapping::ALIGN)?.pad_to_align();
        // SAFETY: the size is not zero.
        let start = NonNull::new(unsafe { alloc::alloc_zeroed(layout) })
            .context("there is not enough memory for its samples")?;
        Ok(Self {
            start,
            layout,
            space: Mutex::new(RangeAllocator::new(0..layout.size())),
            mapping: OnceLock::new(),
        })
    }

    fn space(&self) -> MutexGuard<'_, RangeAllocator<usize>> {
        self.space.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The result belongs in `self.mapping`, or must be dropped before the slab is.
    pub(super) fn map(&self, gpu: &Gpu) -> Result<Mapping> {
        // SAFETY: the memory is whole pages, and `drop` unmaps it first.
        let mapped = unsafe { Mapping::new(gpu, self.start.as_ptr(), self.layout.size()) };
        // Not passed on as the driver's error, which would count as the GPU's end.
        mapped.map_err(|error| anyhow::anyhow!("the GPU cannot be given more samples: {error}"))
    }
}

impl Drop for Slab {
    fn drop(&mut self) {
        self.mapping.take();
        // SAFETY: it came from `alloc_zeroed` with this layout.
        unsafe { alloc::dealloc(self.start.as_ptr(), self.layout) };
    }
}

struct ArenaCopy {
    _allocation: Allocation,
    address: u64,
    /// Of all such copies.
    all_bytes: Arc<AtomicUsize>,
}

/// A sample's frames, with its channels side by side.
pub struct Pcm {
    slab: Arc<Slab>,
    place: Range<usize>,
    in_arena: Option<ArenaCopy>,
    pub frames: usize,
    pub channels: usize,
    /// Otherwise it is in 16 bits.
    pub is_float: bool,
}

impl Pcm {
    pub fn bytes(&self) -> &[u8] {
        // SAFETY: the range is within the slab and is this sample's alone, and nothing writes it once it has been made.
        unsafe {
            std::slice::from_raw_parts(self.slab.start.as_ptr().add(self.place.start), self.place.len())
        }
    }

    /// Where the kernel sees it, if there is a GPU.
    pub fn device_address(&self) -> u64 {
        let mapped =
            || self.slab.mapping.get().map_or(0, |mapping| mapping.address() + self.place.start as u64);
        self.in_arena.as_ref().map_or_else(mapped, |copy| copy.address)
    }
}

impl Drop for Pcm {
    fn drop(&mut self) {
        self.in_arena.iter().for_each(|copy| _ = copy.all_bytes.fetch_sub(self.place.len(), Relaxed));
        self.slab.space().free_range(self.place.clone());
    }
}

#[derive(Default)]
pub struct SampleMemory {
    pub(super) slabs: Vec<Arc<Slab>>,
    pub(super) spares_arena: bool,
    arena_bytes: Arc<AtomicUsize>,
}

impl SampleMemory {
    /// It is kept in 16 bits if that loses nothing.
    pub fn add(&mut self, audio: &Audio, arena: Option<&Arc<Arena>>) -> Result<Pcm> {
        let word = |sample: f32| (sample * WORD_SCALE) as i16;
        let is_float =
            audio.channels.iter().flatten().any(|&sample| f32::from(word(sample)) != sample * WORD_SCALE);
        let (frames, channels) = (audio.frames(), audio.channels.len());
        let (slab, place) =
            self.allocate((frames * channels * if is_float { 4 } else { 2 }).next_multiple_of(ALIGN_BYTES))?;
        // SAFETY: the range is within the slab, and has just been given to this call.
        let bytes =
            unsafe { std::slice::from_raw_parts_mut(slab.start.as_ptr().add(place.start), place.len()) };
        if is_float {
            interleave(audio, bytemuck::cast_slice_mut(bytes), |sample| sample);
        } else {
            interleave(audio, bytemuck::cast_slice_mut(bytes), word);
        }
        let mut pcm = Pcm { slab, place, in_arena: None, frames, channels, is_float };
        if let Some(arena) = arena {
            pcm.in_arena = self.copy_to(arena, pcm.bytes());
            if pcm.in_arena.is_none() && pcm.slab.mapping.get().is_none() {
                _ = pcm.slab.mapping.set(pcm.slab.map(arena.gpu())?);
            }
        }
        Ok(pcm)
    }

    fn copy_to(&self, arena: &Arc<Arena>, bytes: &[u8]) -> Option<ArenaCopy> {
        let has_space =
            !self.spares_arena && self.arena_bytes.load(Relaxed) + bytes.len() <= ARENA_SHARE_BYTES;
        let allocation = has_space.then(|| arena.upload(bytemuck::cast_slice(bytes)))?.ok()?;
        self.arena_bytes.fetch_add(bytes.len(), Relaxed);
        let address = arena.address() + u64::from(allocation.word_offset()) * size_of::<f32>() as u64;
        Some(ArenaCopy { _allocation: allocation, address, all_bytes: self.arena_bytes.clone() })
    }

    fn allocate(&mut self, bytes: usize) -> Result<(Arc<Slab>, Range<usize>)> {
        let take = |slab: &Arc<Slab>| Some((slab.clone(), slab.space().allocate_range(bytes).ok()?));
        if let Some(found) = self.slabs.iter().find_map(take) {
            return Ok(found);
        }
        let held: usize = self.slabs.iter().map(|slab| slab.layout.size()).sum();
        let size = SLAB_BYTES.max(bytes);
        ensure!(held + size <= MOST_MIB << 20, "the {MOST_MIB} MiB of memory for samples are full");
        self.slabs.push(Slab::new(size)?.into());
        Ok(self.slabs.last().and_then(take).expect("the new slab is large enough"))
    }

    pub fn free_unused(&mut self) {
        self.slabs.retain(|slab| Arc::strong_count(slab) > 1 || slab.mapping.get().is_some());
    }

    #[cfg(test)]
    pub fn used_bytes(&self) -> usize {
        self.slabs.iter().map(|slab| slab.layout.size() - slab.space().total_available()).sum()
    }
}

fn interleave<T>(audio: &Audio, out: &mut [T], convert: impl Fn(f32) -> T) {
    for (first, channel) in audio.channels.iter().enumerate() {
        out[first..]
            .iter_mut()
            .step_by(audio.channels.len())
            .zip(channel)
            .for_each(|(out, &sample)| *out = convert(sample));
    }
}
