//! Data that is too large to send with each plan, such as wavetables, kept where both backends can read it.

use crate::gpu::{Arena, Lease};
use anyhow::Result;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

/// Words that never change. The host keeps its copy, so that the CPU backend can take over from a failed GPU.
pub struct Asset {
    identity: u64,
    words: Vec<f32>,
    on_device: Option<Lease>,
}

impl Asset {
    pub fn words(&self) -> &[f32] {
        &self.words
    }

    /// A number that no other asset has had.
    pub fn identity(&self) -> u64 {
        self.identity
    }

    pub(super) fn device_offset(&self) -> u32 {
        self.on_device.as_ref().map_or(0, Lease::word_offset)
    }
}

/// Makes assets, and holds the last reference to each, so that none is ever freed on the audio thread.
/// A plan holds the assets it names, so their space is not reused before its block is done.
#[derive(Default)]
pub struct Assets {
    arena: Option<Arc<Arena>>,
    all: Mutex<Vec<Arc<Asset>>>,
}

impl Assets {
    pub(super) fn on_device(arena: Arc<Arena>) -> Self {
        Self { arena: Some(arena), all: Mutex::default() }
    }

    /// Returns once the GPU has its copy. Not for the audio thread.
    pub fn add(&self, words: Vec<f32>) -> Result<Arc<Asset>> {
        static NEXT_IDENTITY: AtomicU64 = AtomicU64::new(0);
        let mut all = self.all.lock().unwrap_or_else(PoisonError::into_inner);
        all.retain(|asset| Arc::strong_count(asset) > 1);
        let on_device = self.arena.as_ref().map(|arena| arena.upload(&words)).transpose()?;
        let asset =
            Arc::new(Asset { identity: NEXT_IDENTITY.fetch_add(1, Ordering::Relaxed), words, on_device });
        all.push(asset.clone());
        Ok(asset)
    }
}
