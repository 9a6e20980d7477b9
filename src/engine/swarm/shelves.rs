//! Hands out the GPU's [`Shelf`](super::plan::Shelf)s, so that no two sections of a block have the same.
//!
//! A swarm asks for the run that it had last time. New runs are taken in turn around the whole store, and so are
//! long out of use; nothing is ever handed back.

use super::plan::SHELVES;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Where the next new run starts. It has no bearing on the audio, so every plan in the process can share it.
static NEXT: AtomicUsize = AtomicUsize::new(0);

/// The shelves that one block uses.
pub struct Shelves {
    taken: Vec<bool>,
}

impl Shelves {
    pub fn new() -> Self {
        Self { taken: vec![false; SHELVES] }
    }

    pub fn clear(&mut self) {
        self.taken.fill(false);
    }

    /// Takes `count` shelves in a row, from `wanted` if they are free, and returns the first.
    pub(super) fn take(&mut self, wanted: Option<u32>, count: u32) -> Option<u32> {
        let count = count as usize;
        let mut take = |first: usize| {
            let run = self.taken.get_mut(first..first + count).filter(|run| !run.contains(&true))?;
            run.fill(true);
            Some(first as u32)
        };
        wanted
            .and_then(|first| take(first as usize))
            .or_else(|| take(NEXT.fetch_add(count, Relaxed) % SHELVES))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_is_kept_until_another_has_it_and_never_shared() {
        let mut shelves = Shelves::new();
        assert_eq!(shelves.take(Some(40), 16), Some(40));
        let moved = (0..4).find_map(|_| shelves.take(Some(55), 16)).unwrap();
        assert!(moved + 16 <= 40 || moved >= 56);
        shelves.clear();
        assert_eq!(shelves.take(Some(55), 16), Some(55));
        assert_ne!(shelves.take(Some(SHELVES as u32 - 1), 2), Some(SHELVES as u32 - 1));
    }
}
