//! The memory that all spectral oscillators share.
//!
//! A job keeps its page by naming it in every block. Nobody gives one back: a page that a block has not named is
//! free, so a voice can end, or be stolen, without a word.

use super::plan::Page;
use crate::engine::{Assets, State};
use anyhow::Result;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};

/// Enough for 128 voices that each morph two oscillators of 1,024 partials, or for eight million sinusoids.
const PAGES: usize = 2048;

/// The atomics only let sounds share it. The audio thread alone touches them.
pub struct Pages {
    pub(super) state: Arc<State>,
    /// The first block in which each page is free.
    free_from: Vec<AtomicU64>,
    /// Where the search of the block `searched` has come to. Low pages come first, which keeps those in use together.
    cursor: AtomicUsize,
    searched: AtomicU64,
}

impl Pages {
    pub const BYTES: usize = PAGES * size_of::<Page>();

    pub fn new(assets: &Assets) -> Result<Self> {
        Ok(Self {
            state: assets.state(PAGES, size_of::<Page>() / size_of::<f32>())?,
            free_from: (0..PAGES).map(|_| AtomicU64::new(0)).collect(),
            cursor: AtomicUsize::new(0),
            searched: AtomicU64::new(0),
        })
    }

    /// Through the next block too, in which its job may come later than one that is looking for a page.
    pub(super) fn keep(&self, page: u16, block: u64) {
        self.free_from[usize::from(page)].store(block + 2, Relaxed);
    }

    pub(super) fn take(&self, block: u64) -> Option<u16> {
        let from = if self.searched.swap(block, Relaxed) == block { self.cursor.load(Relaxed) } else { 0 };
        let page = (from..PAGES).find(|&page| self.free_from[page].load(Relaxed) <= block);
        self.cursor.store(page.unwrap_or(PAGES), Relaxed);
        page.map(|page| page as u16).inspect(|&page| self.keep(page, block))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_page_is_free_once_a_block_has_gone_without_it() {
        let pages = Pages::new(&Assets::default()).unwrap();
        assert_eq!(std::iter::from_fn(|| pages.take(1)).count(), PAGES);
        assert_eq!(pages.take(2), None);
        pages.keep(0, 2);
        assert_eq!(pages.take(3), Some(1));
    }
}
