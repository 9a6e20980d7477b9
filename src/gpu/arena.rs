//! One allocation of device memory, divided up by the host so that loading never waits for a resident kernel.

use super::{Buffer, Gpu, Stream};
use anyhow::{Context, Result};
use range_alloc::RangeAllocator;
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// Allocations start on a cache line.
const ALIGN_WORDS: usize = 32;

pub struct Arena {
    memory: Buffer,
    bytes: usize,
    uploads: Stream,
    /// In words.
    space: Mutex<RangeAllocator<usize>>,
}

impl Arena {
    pub fn new(gpu: &Gpu, bytes: usize) -> Result<Arc<Self>> {
        let memory = Buffer::zeroed(gpu, bytes)
            .with_context(|| format!("cannot have {} MB of GPU memory", bytes >> 20))?;
        let space = Mutex::new(RangeAllocator::new(0..bytes / size_of::<f32>()));
        Ok(Arc::new(Self { memory, bytes, uploads: Stream::new(gpu)?, space }))
    }

    pub fn address(&self) -> u64 {
        self.memory.address()
    }

    pub fn gpu(&self) -> &Gpu {
        self.memory.gpu()
    }

    /// Finds space for `words`, and copies them there.
    pub fn upload(self: &Arc<Self>, words: &[f32]) -> Result<Allocation> {
        let range = self.space().allocate_range(words.len().max(1).next_multiple_of(ALIGN_WORDS)).ok();
        let range = range.with_context(|| {
            format!("the {} MB of GPU memory for tables and recordings are full", self.bytes >> 20)
        })?;
        let allocation = Allocation { arena: self.clone(), words: range };
        // SAFETY: the range is long enough, and no plan has named it since it was last given back.
        unsafe {
            self.uploads.upload(self.address() + (allocation.words.start * size_of::<f32>()) as u64, words)?
        };
        Ok(allocation)
    }

    fn space(&self) -> MutexGuard<'_, RangeAllocator<usize>> {
        self.space.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A part of the arena, given back when dropped.
pub struct Allocation {
    arena: Arc<Arena>,
    words: Range<usize>,
}

impl Allocation {
    pub fn word_offset(&self) -> u32 {
        self.words.start as u32
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        self.arena.space().free_range(self.words.clone());
    }
}
