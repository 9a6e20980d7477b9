//! Data that is too large to send with each plan, such as wavetables, kept where both backends can read it.

use super::sample_memory::{Pcm, SampleMemory};
use crate::formats::audio_file::Audio;
use crate::gpu::{self, Allocation, Arena};
use anyhow::{Result, ensure};
use atomic_refcell::AtomicRefCell;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

/// Words that never change. The host keeps its copy, so that the CPU backend can take over from a failed GPU.
pub struct Asset {
    identity: u64,
    words: Vec<f32>,
    /// An instrument's, which a plan keeps alive by naming the asset.
    samples: Vec<Arc<Pcm>>,
    on_device: OnceLock<Allocation>,
}

impl Asset {
    pub fn words(&self) -> &[f32] {
        &self.words
    }

    pub fn samples(&self) -> &[Arc<Pcm>] {
        &self.samples
    }

    /// A number that no other asset has had.
    pub fn identity(&self) -> u64 {
        self.identity
    }

    pub(super) fn device_offset(&self) -> u32 {
        self.on_device.get().map_or(0, Allocation::word_offset)
    }
}

/// Words that jobs keep from block to block, zero at first, in equal pages: one for each job that runs at a time.
/// Each backend has its own, so one that takes over from the other starts from silence.
pub struct State {
    pages: Vec<AtomicRefCell<Box<[f32]>>>,
    page_words: usize,
    on_device: OnceLock<Allocation>,
}

impl State {
    pub(super) fn pages(&self) -> usize {
        self.pages.len()
    }

    pub(super) fn page(&self, page: usize) -> &AtomicRefCell<Box<[f32]>> {
        &self.pages[page]
    }

    pub(super) fn device_offset(&self, page: usize) -> u32 {
        assert!(page < self.pages.len());
        self.on_device
            .get()
            .map_or(0, |allocation| allocation.word_offset() + (page * self.page_words) as u32)
    }
}

/// The start of a page, as what an engine keeps there.
pub fn page_as<T: bytemuck::Pod>(words: &mut [f32]) -> &mut T {
    bytemuck::from_bytes_mut(&mut bytemuck::cast_slice_mut(words)[..size_of::<T>()])
}

/// Makes assets and states, and holds the last reference to each, so that none is ever freed on the audio thread.
/// A plan holds the assets it names, so their space is not reused before its block is done.
#[derive(Default)]
pub struct Assets {
    device: OnceLock<Device>,
    all: Mutex<Vec<Arc<Asset>>>,
    states: Mutex<Vec<Arc<State>>>,
    samples: Mutex<SampleMemory>,
}

/// A GPU backend's memory.
struct Device {
    arena: Arc<Arena>,
    /// Its error code, or 0.
    failure: Arc<AtomicU32>,
}

impl Assets {
    pub(super) fn on_device(arena: Arc<Arena>, failure: Arc<AtomicU32>) -> Self {
        Self { device: Device { arena, failure }.into(), ..Self::default() }
    }

    /// For a GPU that opens late, whose backend came with the unused store `other`: copies everything to it, now and
    /// from now on. The CPU may be playing meanwhile. On an error nothing changes.
    pub fn extend_to(&self, other: Self) -> Result<()> {
        let Some(device) = other.device.into_inner() else { return Ok(()) };
        self.free_unused();
        let all = self.all.lock().unwrap_or_else(PoisonError::into_inner);
        let states = self.states.lock().unwrap_or_else(PoisonError::into_inner);
        let of_assets = all.iter().map(|asset| Ok((&asset.on_device, device.arena.upload(&asset.words)?)));
        let of_states = states.iter().map(|state| {
            Ok((&state.on_device, device.arena.upload(&vec![0.0; state.pages() * state.page_words])?))
        });
        let copies: Vec<_> = of_assets.chain(of_states).collect::<Result<_>>()?;
        let samples = self.sample_memory();
        let mappings: Vec<_> =
            samples.slabs.iter().map(|slab| slab.map(device.arena.gpu())).collect::<Result<_>>()?;
        ensure!(self.device.set(device).is_ok(), "the assets are on a GPU already");
        samples.slabs.iter().zip(mappings).for_each(|(slab, mapping)| _ = slab.mapping.set(mapping));
        copies.into_iter().for_each(|(on_device, copy)| _ = on_device.set(copy));
        Ok(())
    }

    fn working_device(&self) -> Option<&Device> {
        self.device.get().filter(|device| device.failure.load(Ordering::Relaxed) == 0)
    }

    #[cfg(test)]
    pub fn sample_bytes(&self) -> usize {
        self.sample_memory().used_bytes()
    }

    fn sample_memory(&self) -> MutexGuard<'_, SampleMemory> {
        self.samples.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// An error from the driver is the end of the GPU but not of the sound, which the CPU can play.
    fn upload(&self, words: impl FnOnce(&Arc<Arena>) -> Result<Allocation>) -> Result<OnceLock<Allocation>> {
        let Some(Device { arena, failure }) = self.working_device() else { return Ok(OnceLock::new()) };
        words(arena).map(OnceLock::from).or_else(|error| {
            failure.store(error.downcast::<gpu::Error>()?.code(), Ordering::Relaxed);
            Ok(OnceLock::new())
        })
    }

    /// Frees what nothing uses any longer. Making an asset or a state does so too. Not for the audio thread.
    pub fn free_unused(&self) {
        self.all.lock().unwrap_or_else(PoisonError::into_inner).retain(|asset| Arc::strong_count(asset) > 1);
        self.states
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .retain(|state| Arc::strong_count(state) > 1);
        self.sample_memory().free_unused();
    }

    /// Returns once the GPU has its copy. Not for the audio thread.
    pub fn add(&self, words: Vec<f32>) -> Result<Arc<Asset>> {
        self.add_with(words, Vec::new())
    }

    /// Puts a sample where both backends can read it. Plans name it through [`Self::add_samples`].
    pub fn sample(&self, audio: &Audio) -> Result<Arc<Pcm>> {
        let mut memory = self.sample_memory();
        memory.add(audio, self.working_device().map(|device| &device.arena)).map(Arc::new)
    }

    /// From now on the GPU reads new samples as it does a large instrument's.
    pub fn keep_samples_mapped(&self) {
        self.sample_memory().spares_arena = true;
    }

    pub fn add_samples(&self, samples: Vec<Arc<Pcm>>) -> Result<Arc<Asset>> {
        self.add_with(vec![0.0], samples)
    }

    fn add_with(&self, words: Vec<f32>, samples: Vec<Arc<Pcm>>) -> Result<Arc<Asset>> {
        static NEXT_IDENTITY: AtomicU64 = AtomicU64::new(0);
        self.free_unused();
        let mut all = self.all.lock().unwrap_or_else(PoisonError::into_inner);
        let on_device = self.upload(|arena| arena.upload(&words))?;
        let asset = Arc::new(Asset {
            identity: NEXT_IDENTITY.fetch_add(1, Ordering::Relaxed),
            words,
            samples,
            on_device,
        });
        all.push(asset.clone());
        Ok(asset)
    }

    /// On the GPU, each page starts on a cache line. Not for the audio thread.
    pub fn state(&self, pages: usize, page_words: usize) -> Result<Arc<State>> {
        self.free_unused();
        let mut states = self.states.lock().unwrap_or_else(PoisonError::into_inner);
        let page_words = page_words.next_multiple_of(32);
        let on_device = self.upload(|arena| arena.upload(&vec![0.0; pages * page_words]))?;
        let pages = (0..pages).map(|_| AtomicRefCell::new(vec![0.0; page_words].into())).collect();
        let state = Arc::new(State { pages, page_words, on_device });
        states.push(state.clone());
        Ok(state)
    }
}
