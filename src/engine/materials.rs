//! Turns the names in a sound into things that a backend can play, and caches them.

use super::cache::{Cache, Demand, FileStamp, Key};
use crate::dsp::Timing;
use crate::engine::Assets;
use crate::formats::audio_file::{self, Audio, Purpose};
use crate::formats::typed;
use crate::param::FileKind;
use crate::sound;
use anyhow::{Context, Result};
use std::any::{Any, TypeId};
use std::fmt::Debug;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// Clones share one cache, and may work on different threads.
#[derive(Clone)]
pub struct Materials {
    assets: Arc<Assets>,
    cache: Arc<Mutex<Cache>>,
    /// What one synth writes to as it plays, and so cannot share with another.
    shared: Arc<Mutex<Vec<Arc<dyn Any + Send + Sync>>>>,
    rate_hz: u32,
    library: Option<PathBuf>,
    pub progress: Progress,
    demand: Demand,
}

/// What is being done with a player's file, if anything, and how far that has come from 0 to 1.
#[derive(Clone, Default)]
pub struct Progress(Arc<Mutex<Option<(&'static str, f32)>>>);

impl Progress {
    pub fn get(&self) -> Option<(&'static str, f32)> {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn set(&self, share: Option<(&'static str, f32)>) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = share;
    }
}

impl Materials {
    pub fn new(assets: Assets) -> Self {
        Self {
            assets: Arc::new(assets),
            cache: Arc::default(),
            shared: Arc::default(),
            rate_hz: Timing::REFERENCE_HZ,
            library: None,
            progress: Default::default(),
            demand: Demand::Real,
        }
    }

    /// Looks for files in a library's folder first.
    pub fn in_library(self, folder: Option<&Path>) -> Self {
        Self { library: folder.map(Path::to_owned), ..self }
    }

    /// For making materials in case they are wanted: they take only the cache's free space, and are evicted first.
    pub fn speculative(self) -> Self {
        Self { demand: Demand::Speculative, ..self }
    }

    /// Whether the cache has run out of space, so that there is no point in making more speculatively.
    pub fn is_cache_full(&self) -> bool {
        self.cache().has_overflowed()
    }

    #[cfg(test)]
    pub fn cached_bytes(&self) -> usize {
        self.cache().bytes()
    }

    /// With the same tables and recordings, but no signal state.
    pub fn for_new_synth(self, timing: Timing) -> Self {
        Self { shared: Arc::default(), rate_hz: timing.rate_hz, ..self }
    }

    /// That of the synth whose [shared](Self::shared) things these are.
    pub fn rate_hz(&self) -> u32 {
        self.rate_hz
    }

    /// The one `T` that all of a synth's sounds share, such as pages of signal state. It is made when first asked for.
    pub fn shared<T: Send + Sync + 'static>(&self, make: impl FnOnce() -> Result<T>) -> Result<Arc<T>> {
        let mut all = self.shared.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(made) = all.iter().find_map(|thing| thing.clone().downcast().ok()) {
            return Ok(made);
        }
        let made = Arc::new(make()?);
        all.push(made.clone());
        Ok(made)
    }

    /// The same, for memory that is quick to make. The synth is spared it until a sound that needs it is really loaded.
    pub fn shared_once_wanted<T: Send + Sync + 'static>(
        &self,
        make: impl FnOnce() -> Result<T>,
    ) -> Result<Arc<T>> {
        match self.demand {
            Demand::Real => self.shared(make),
            Demand::Speculative => make().map(Arc::new),
        }
    }

    pub fn assets(&self) -> &Arc<Assets> {
        &self.assets
    }

    pub fn library(&self) -> Option<&Path> {
        self.library.as_deref()
    }

    pub fn locate(&self, kind: FileKind, name: &str) -> Result<PathBuf> {
        sound::locate(self.library.as_deref(), kind, name)
    }

    /// A recording's or an impulse response's file, read afresh.
    pub fn audio(&self, kind: FileKind, name: &str) -> Result<Audio> {
        let purpose = if kind == FileKind::Impulse { Purpose::Impulse } else { Purpose::Recording };
        audio_file::read(&self.locate(kind, name)?, purpose)
    }

    /// A text file, read afresh.
    pub fn typed(&self, kind: FileKind, name: &str) -> Result<String> {
        let path = self.locate(kind, name)?;
        sound::ensure_regular(&path)?;
        typed::read(&path).with_context(|| path.display().to_string())
    }

    /// What `make` gave for this name and variant before, unless the file has changed since; a file that has gone
    /// has not changed. `make` also says how many bytes the material holds.
    pub fn keep<T: Clone + Send + 'static>(
        &self,
        kind: FileKind,
        name: &str,
        variant: impl Debug,
        make: impl FnOnce(&Self) -> Result<(T, usize)>,
    ) -> Result<T> {
        let key =
            Key { made_as: TypeId::of::<T>(), kind, name: name.into(), variant: format!("{variant:?}") };
        let stamp = self.stamp(kind, name);
        if let Some(material) = self.cache().get(&key, stamp.as_ref(), self.demand) {
            return Ok(material);
        }
        // Without the lock, so that a slow load never holds up a quick one.
        let (material, bytes) = make(self)?;
        self.cache().insert(key, stamp, Box::new(material.clone()), bytes, self.demand);
        Ok(material)
    }

    /// Tells one version of a file from any other.
    pub fn stamp(&self, kind: FileKind, name: &str) -> Option<FileStamp> {
        let path = self.locate(kind, name).ok()?;
        let about = path.metadata().ok()?;
        Some((path, about.len(), about.modified().ok()?))
    }

    fn cache(&self) -> MutexGuard<'_, Cache> {
        self.cache.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
