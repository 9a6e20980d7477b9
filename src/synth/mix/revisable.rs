//! What an engine has prepared for a sound, which an edit can replace while notes are playing it.

use crate::param::{Module, Param, Patch};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

/// Equal for two preparations from the same settings.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Version(u64);

impl Version {
    /// Of the prepared parameters in one copy of a module's sections.
    pub fn of(patch: &Patch, module: Module, copy: usize) -> Self {
        let mut hasher = DefaultHasher::new();
        Param::all()
            .filter(|param| {
                param.row().is_prepared && param.section().module == module && param.owner() == copy
            })
            .for_each(|param| patch.typed(param).hash(&mut hasher));
        Self(hasher.finish())
    }
}

/// The current version, and the one before it for notes that have yet to change over.
pub struct Revisable<T> {
    current: Arc<(Version, T)>,
    previous: Arc<(Version, T)>,
}

impl<T> Revisable<T> {
    pub fn new(version: Version, prepared: T) -> Self {
        let current = Arc::new((version, prepared));
        Self { previous: current.clone(), current }
    }

    pub fn version(&self) -> Version {
        self.current.0
    }

    pub fn current(&self) -> &T {
        &self.current.1
    }

    /// The current one first.
    pub fn versions(&self) -> impl Iterator<Item = &T> {
        [&self.current.1, &self.previous.1].into_iter()
    }

    /// None for a version that has been let go.
    pub fn get(&self, version: Version) -> Option<&T> {
        [&self.current, &self.previous].into_iter().find(|kept| kept.0 == version).map(|kept| &kept.1)
    }

    /// Makes a new one's version the current one, unless it is already. It frees nothing: what is let go is left in `new`.
    pub fn revise(&mut self, new: &mut Self) {
        if new.version() != self.version() {
            std::mem::swap(&mut self.previous, &mut new.previous);
            std::mem::swap(&mut self.previous, &mut self.current);
        }
    }
}
