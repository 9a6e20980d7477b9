//! Hands out places in the GPU's [`CycleStore`](super::plan::CycleStore), so that no two groups of a block have the same.
//!
//! A swarm asks for the run that it had last time. New runs are taken in turn around the whole store, and so are
//! long out of use; nothing is ever handed back. Which place a group has makes no difference to the audio.
//! One that finds none in a block has its cycle staged, and changes shape by a cross-fade.

use super::plan::CACHED_CYCLES;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};

/// The atomics only let sounds share it. The audio thread alone touches them.
pub struct CycleCache {
    /// The last block that used each place.
    used_in: Vec<AtomicU64>,
    /// Where the next new run starts.
    next: AtomicUsize,
}

impl CycleCache {
    pub fn new() -> Self {
        Self { used_in: (0..CACHED_CYCLES).map(|_| AtomicU64::new(u64::MAX)).collect(), next: 0.into() }
    }

    /// Takes `count` places in a row for one block, from `wanted` if they are free, and returns the first.
    pub(super) fn take(&self, wanted: Option<u32>, count: u32, block: u64) -> Option<u32> {
        let take = |first: usize| {
            let run = self.used_in.get(first..first + count as usize)?;
            run.iter().all(|used_in| used_in.load(Relaxed) != block).then(|| {
                run.iter().for_each(|used_in| used_in.store(block, Relaxed));
                first as u32
            })
        };
        wanted
            .and_then(|first| take(first as usize))
            .or_else(|| take(self.next.fetch_add(count as usize, Relaxed) % CACHED_CYCLES))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_is_kept_until_another_has_it_and_never_shared() {
        let cache = CycleCache::new();
        assert_eq!(cache.take(Some(40), 16, 1), Some(40));
        assert_eq!(cache.take(Some(55), 16, 1), Some(0));
        assert_eq!(cache.take(Some(55), 16, 2), Some(55));
        assert_eq!(cache.take(Some(CACHED_CYCLES as u32 - 1), 2, 2), Some(16));
    }
}
