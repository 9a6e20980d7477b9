//! Prepares sounds before they are asked for, so that a change to one is immediate.
//!
//! The steps either side of the set list's are prepared whole. With no set list, the materials of the factory sounds
//! either side of the one that is playing are made. After the first of these, the other factory sounds' materials are
//! made once, for as long as the cache has space for them.

use super::document::{Document, LoadIds, OpenSetList};
use super::loader::{Loader, Prepared};
use super::task::Task;
use crate::dsp::Timing;
use crate::engine::Materials;
use crate::sound::{Collection, Library, Sound, Step, factory};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

const THREAD: &str = "tutti-prefetch";

pub struct Prefetcher {
    timing: Timing,
    /// What the neighbours were last prepared for.
    place: Option<(LoadIds, Option<OpenSetList>)>,
    neighbours: Option<Task<Vec<Prepared>>>,
    warms_factory: bool,
    /// From when it is started. It is not started again.
    factory: Option<Task<()>>,
    is_closing: Arc<AtomicBool>,
}

impl Prefetcher {
    pub fn new(timing: Timing) -> Self {
        Self {
            timing,
            place: None,
            neighbours: None,
            warms_factory: true,
            factory: None,
            is_closing: Arc::default(),
        }
    }

    /// To be called when the library has changed.
    pub fn invalidate(&mut self) {
        self.place = None;
    }

    /// Hands finished sounds to the loader, and starts on the document's neighbours once the loader is idle.
    pub fn poll(&mut self, document: &Document, library: &Library, loader: &mut Loader) {
        if let Some(sounds) = self.neighbours.as_mut().and_then(Task::try_finish) {
            self.neighbours = None;
            loader.set_prefetched(sounds.unwrap_or_default());
            if self.warms_factory && self.factory.is_none() {
                self.warm_factory(loader.materials());
            }
        }
        if self.neighbours.is_some() || loader.is_busy() || self.is_at(document) {
            return;
        }
        self.place = Some((document.loads, document.set_list.clone()));
        let steps = match &document.set_list {
            Some(open) => either_side(&open.list.steps, open.step).cloned().collect(),
            None if self.warms_factory => factory_neighbours(document, library),
            None => Vec::new(),
        };
        let (library, materials, timing) = (library.clone(), loader.materials().clone(), self.timing);
        let keeps_layers = document.set_list.is_some();
        self.neighbours = Some(Task::spawn(THREAD, move || {
            let performances = steps.iter().filter_map(|step| library.loaded_by(step).ok().flatten());
            let sounds = performances.flat_map(|performance| performance.parts.into_iter().enumerate());
            // A sound that fails now will fail again when it is wanted, and be reported then.
            let prepared =
                sounds.filter_map(|(part, sound)| Prepared::new(part, sound?, &materials, timing).ok());
            Ok(prepared.filter(|_| keeps_layers).collect())
        }));
    }

    fn is_at(&self, document: &Document) -> bool {
        self.place
            .as_ref()
            .is_some_and(|(loads, list)| *loads == document.loads && *list == document.set_list)
    }

    fn warm_factory(&mut self, materials: &Materials) {
        let (materials, timing, is_closing) = (materials.clone(), self.timing, self.is_closing.clone());
        self.factory = Some(Task::spawn(THREAD, move || {
            // SAFETY: it takes no pointer, and on Linux lowers the priority of this thread alone.
            unsafe { libc::nice(5) };
            let in_performances = factory::performances().flat_map(|performance| performance.parts).flatten();
            let sounds = factory::sounds().chain(in_performances).take_while(|_| !is_closing.load(Relaxed));
            warm(sounds, &materials, timing);
            Ok(())
        }));
    }

    /// The factory's materials take seconds to make, and few tests need them.
    #[cfg(test)]
    pub fn set_warms_factory(&mut self, warms_factory: bool) {
        self.warms_factory = warms_factory;
        self.invalidate();
    }

    #[cfg(test)]
    pub fn is_idle(&mut self, document: &Document) -> bool {
        let is_warming = self.factory.as_mut().is_some_and(|task| task.try_finish().is_none());
        self.neighbours.is_none() && self.is_at(document) && !is_warming
    }
}

impl Drop for Prefetcher {
    fn drop(&mut self) {
        self.is_closing.store(true, Relaxed);
    }
}

/// Makes the materials of one sound after another, until the cache is full.
fn warm(sounds: impl Iterator<Item = Sound>, materials: &Materials, timing: Timing) {
    let materials = materials.clone().speculative();
    for sound in sounds.take_while(|_| !materials.is_cache_full()) {
        let _ = Prepared::new(0, sound, &materials, timing);
    }
}

/// The next one first, as that is the likelier.
fn either_side<T>(items: &[T], index: usize) -> impl Iterator<Item = &T> {
    [index + 1, index.wrapping_sub(1)].into_iter().filter_map(|index| items.get(index))
}

/// Not the player's sounds, whose recordings may take long to analyse.
fn factory_neighbours(document: &Document, library: &Library) -> Vec<Step> {
    let entries = library.entries(Collection::Sounds);
    let sound = document.sound(document.performance.first_part());
    let index = sound.and_then(|sound| entries.iter().position(|entry| entry.name == sound.name));
    let neighbours = index.into_iter().flat_map(|index| either_side(entries, index));
    let of_factory = neighbours.filter(|entry| entry.is_factory());
    of_factory.map(|entry| Step::of(entry.collection, &entry.name)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::Assets;
    use crate::formats::testing::harmonic_table;
    use crate::param::{FileKind, Osc};
    use crate::sound::testing::{Scratch, text};
    use crate::synth::testing::TIMING;

    #[test]
    fn warming_a_large_bank_stops_when_the_cache_is_full_and_evicts_nothing() {
        let (scratch, materials) = (Scratch::new(), Materials::new(Assets::default()));
        let played =
            materials.keep(FileKind::Table, "played", (), |_| Ok((Arc::new(()), 120 << 20))).unwrap();
        let mut sounds = (0..300).map(|number| {
            let mut sound = Sound::default();
            sound
                .patch
                .set_text(Osc::Table, &text(&scratch.write(&format!("{number}.wav"), harmonic_table(1))));
            sound
        });
        warm(sounds.by_ref(), &materials, TIMING);
        assert!((127 << 20..=128 << 20).contains(&materials.cached_bytes()));
        assert!(sounds.count() > 260 && Arc::strong_count(&played) == 2);
    }
}
