//! What the disk has of a document's sounds and performance. Whether something is unsaved, and what Compare plays, are
//! both answered from here, so they stay right through undo, saves, deletes and restores.

use super::document::{Document, LoadIds, Origin, Origins};
use crate::param::Patch;
use crate::sound::{Library, PARTS, Performance, Sound};
use anyhow::{Context, Result};

/// All that decides which files a document is compared with.
#[derive(PartialEq)]
struct Key {
    loads: LoadIds,
    origins: Origins,
    names: Vec<String>,
}

#[derive(Default)]
pub struct SavedVersions {
    key: Option<Key>,
    performance: Option<Performance>,
    sounds: [Option<Sound>; PARTS],
}

impl SavedVersions {
    /// Reads the saved versions again if the document now has other sounds, or after [`Self::invalidate`].
    pub fn follow(&mut self, document: &Document, library: &Library) {
        let Document { performance, loads, origins, .. } = document;
        let names = performance.parts.iter().flatten().map(|sound| &sound.name).chain([&performance.name]);
        let key = Some(Key { loads: *loads, origins: origins.clone(), names: names.cloned().collect() });
        if self.key == key {
            return;
        }
        self.key = key;
        self.performance = match &origins.performance {
            Origin::Library => library.stored_performance(&performance.name),
            Origin::Elsewhere(loaded) => Some(Performance::clone(loaded)),
        };
        self.sounds = std::array::from_fn(|part| match &origins.parts[part] {
            None => self.performance.as_ref()?.parts[part].clone(),
            Some(Origin::Library) => library.stored_sound(&document.sound(part)?.name),
            Some(Origin::Elsewhere(loaded)) => Some(Sound::clone(loaded)),
        });
    }

    /// To be called when the library has changed.
    pub fn invalidate(&mut self) {
        self.key = None;
    }

    pub fn sound(&self, part: usize) -> Option<&Sound> {
        self.sounds[part].as_ref()
    }

    /// `performance` with a part's edits taken back or, if that part has none, with every edit taken back.
    pub fn comparison(&self, performance: &Performance, part: usize) -> Result<Performance> {
        let mut compared = performance.clone();
        if let Some(sound) = &performance.parts[part]
            && self.sound(part) != Some(sound)
        {
            compared.parts[part] = Some(self.sound(part).context("This sound has no saved version")?.clone());
        } else if performance.name.is_empty()
            && performance.sound_count() == 1
            && performance.loops.is_empty()
        {
            compared.patch = Patch::default();
        } else {
            let saved = self.performance.clone().filter(|_| !performance.name.is_empty());
            compared = saved.context("This performance has no saved version")?;
        }
        Ok(compared)
    }

    /// One sound with no name for the performance, no settings for the parts and no patterns needs no performance saved.
    pub fn is_performance_edited(&self, performance: &Performance) -> bool {
        match performance.name.is_empty() {
            true => {
                performance.sound_count() > 1
                    || performance.patch != Patch::default()
                    || !performance.loops.is_empty()
            }
            false => self.performance.as_ref() != Some(performance),
        }
    }
}
