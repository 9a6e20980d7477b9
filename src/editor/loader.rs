//! Keeps the synth in step with the document, by comparing that with what the synth has.
//!
//! A value that differs is sent at once. A part that has another sound, or another value of a prepared parameter such as
//! a table, is prepared again while the old sound plays on. Nothing is queued: each preparation is of the document as it
//! is by then, so a flood of program changes builds no backlog and ends on the last one.

use super::Mode;
use super::document::{Document, prepared_params};
use super::task::Task;
use crate::dsp::Timing;
use crate::engine::{Materials, Pictures};
use crate::param::{Param, Patch, Scope};
use crate::sound::{PARTS, Sound};
use crate::synth::{Layer, Remote};
use anyhow::Result;

/// A new load does not wait for a slow one that it has superseded, unless this many are running.
const MOST_THREADS: usize = 3;

/// A sound that is ready to be played by one part.
pub struct Prepared {
    part: usize,
    sound: Sound,
    layer: Box<Layer>,
}

impl Prepared {
    pub fn new(part: usize, sound: Sound, materials: &Materials, timing: Timing) -> Result<Self> {
        let layer = Layer::prepare(part, &sound, materials, timing)?;
        Ok(Self { part, layer, sound })
    }
}

/// Why a part has to be prepared again.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Change {
    /// It is the same sound, with another value of a prepared parameter. Held notes follow.
    Edit,
    /// It is another sound, or none. Held notes finish as they began.
    Load,
}

pub type Changes = [Option<Change>; PARTS];

/// What has to be prepared to get from one document to another.
pub fn changes(from: &Document, to: &Document) -> Changes {
    let is_alike = |one: &Patch, other: &Patch| {
        let agree =
            |&param: &Param| one.values[param] == other.values[param] && one.text(param) == other.text(param);
        prepared_params().iter().all(agree)
    };
    std::array::from_fn(|part| match (from.sound(part), to.sound(part)) {
        _ if !is_same_load(from, to, part) => Some(Change::Load),
        (Some(old), Some(new)) => (!is_alike(&old.patch, &new.patch)).then_some(Change::Edit),
        (old, new) => (old.is_some() != new.is_some()).then_some(Change::Load),
    })
}

fn is_same_load(one: &Document, other: &Document, part: usize) -> bool {
    one.loads.performance == other.loads.performance && one.loads.parts[part] == other.loads.parts[part]
}

fn needs_no_preparing(from: &Document, to: &Document) -> bool {
    changes(from, to) == [None; PARTS]
}

struct Preparation {
    document: Box<Document>,
    task: Task<Vec<Prepared>>,
    result: Option<Result<Vec<Prepared>>>,
}

pub struct Loader {
    materials: Materials,
    /// What the synth has.
    playing: Box<Document>,
    song_channels: [u16; PARTS],
    pictures: [Pictures; PARTS],
    preparation: Option<Preparation>,
    /// Preparations that are no longer wanted, and have not ended yet.
    superseded: Vec<Task<Vec<Prepared>>>,
    prefetched: Vec<Prepared>,
    /// The document that last failed to be prepared, so that it is not tried again and again.
    failed: Option<Box<Document>>,
    is_busy: bool,
}

impl Loader {
    pub fn new(materials: Materials) -> Self {
        Self {
            materials,
            playing: Box::default(),
            song_channels: [0; PARTS],
            pictures: Default::default(),
            preparation: None,
            superseded: Vec::new(),
            prefetched: Vec::new(),
            failed: None,
            is_busy: false,
        }
    }

    /// Whether the synth still waits for a sound, so that [`Self::poll`] and [`Self::sync`] have to be called again.
    pub fn is_busy(&self) -> bool {
        self.is_busy
    }

    pub fn pictures(&self, part: usize) -> &Pictures {
        &self.pictures[part]
    }

    pub fn materials(&self) -> &Materials {
        &self.materials
    }

    /// Replaces the sounds that are ready in case they are asked for.
    pub fn set_prefetched(&mut self, sounds: Vec<Prepared>) {
        self.prefetched = sounds;
    }

    /// Notes a value that a MIDI controller has set in the synth, so that it is not sent back.
    pub fn note_moved(&mut self, part: usize, param: Param, value: f32) {
        if !param.row().is_prepared {
            self.playing.set(part, param, value);
        }
    }

    /// Takes the result of a preparation that has ended, for the next [`Self::sync`] to act on. It is a call of its own
    /// so that an edit never returns the error of an earlier load.
    pub fn poll(&mut self) {
        if let Some(preparation) =
            self.preparation.as_mut().filter(|preparation| preparation.result.is_none())
        {
            preparation.result = preparation.task.try_finish();
        }
    }

    /// Sends the synth what it lacks of a document. Offline that is done on return; live, it never waits. An error
    /// means that the document cannot be prepared, and that the synth has kept its sounds.
    pub fn sync(&mut self, document: &Document, remote: &mut Remote, mode: Mode) -> Result<()> {
        let synced = self.collect(document, remote).and_then(|()| self.prepare(document, remote, mode));
        self.send_values(document, remote);
        self.send_song_channels(document, remote);
        match synced {
            Ok(()) if needs_no_preparing(&self.playing, document) => self.failed = None,
            Ok(()) => {}
            Err(_) => self.failed = Some(Box::new(document.clone())),
        }
        self.is_busy = self.needs_preparing(document);
        synced
    }

    fn needs_preparing(&self, document: &Document) -> bool {
        let has_failed = self.failed.as_ref().is_some_and(|failed| needs_no_preparing(failed, document));
        !has_failed && !needs_no_preparing(&self.playing, document)
    }

    /// Installs the preparation if it has ended. One of an earlier edit is still wanted, so that a knob is heard while
    /// it turns; one of another load is not.
    fn collect(&mut self, document: &Document, remote: &mut Remote) -> Result<()> {
        self.superseded.retain_mut(|task| task.try_finish().is_none());
        let Some(mut preparation) = self.preparation.take() else { return Ok(()) };
        if preparation.document.loads != document.loads || needs_no_preparing(&self.playing, document) {
            self.superseded.push(preparation.task);
            return Ok(());
        }
        match preparation.result.take() {
            None => self.preparation = Some(preparation),
            Some(Ok(sounds)) => self.install(&preparation.document, sounds, remote),
            Some(Err(error)) if needs_no_preparing(&preparation.document, document) => return Err(error),
            // The player has already turned past the value that failed.
            Some(Err(_)) => {}
        }
        Ok(())
    }

    fn prepare(&mut self, document: &Document, remote: &mut Remote, mode: Mode) -> Result<()> {
        if self.preparation.is_some() || !self.needs_preparing(document) {
            return Ok(());
        }
        let changes = changes(&self.playing, document);
        let changed = (0..PARTS).filter(|&part| changes[part].is_some());
        let sounds: Vec<_> = changed.filter_map(|part| Some((part, document.sound(part)?.clone()))).collect();
        let prefetched = self.take_prefetched(&sounds);
        let (materials, timing) = (self.materials.clone(), remote.timing());
        let work = move || {
            sounds.into_iter().map(|(part, sound)| Prepared::new(part, sound, &materials, timing)).collect()
        };
        if prefetched.is_some() || mode == Mode::Offline {
            self.install(document, prefetched.map_or_else(work, Ok)?, remote);
        } else if self.superseded.len() < MOST_THREADS {
            let task = Task::spawn("tutti-load", work);
            self.preparation = Some(Preparation { document: Box::new(document.clone()), task, result: None });
        }
        Ok(())
    }

    /// All of these sounds, each for its part, or none.
    fn take_prefetched(&mut self, sounds: &[(usize, Sound)]) -> Option<Vec<Prepared>> {
        let index = |ready: &[Prepared], (part, sound): &(usize, Sound)| {
            ready.iter().position(|prepared| prepared.part == *part && prepared.sound == *sound)
        };
        let ready = &mut self.prefetched;
        sounds.iter().try_for_each(|wanted| index(ready, wanted).map(drop))?;
        sounds.iter().map(|wanted| index(ready, wanted).map(|index| ready.swap_remove(index))).collect()
    }

    /// `sounds` are those of `document` that differ from what is playing.
    fn install(&mut self, document: &Document, sounds: Vec<Prepared>, remote: &mut Remote) {
        let mut layers = [const { None }; PARTS];
        for Prepared { part, layer, .. } in sounds {
            (self.pictures[part], layers[part]) = (layer.pictures(), Some(layer));
        }
        if self.playing.loads.performance != document.loads.performance {
            remote.install_performance(layers, &document.performance.patch.values);
            return self.playing.take_sounds(document);
        }
        for (part, change) in changes(&self.playing, document).into_iter().enumerate() {
            match (change, layers[part].take()) {
                (None, _) => continue,
                (Some(Change::Edit), Some(layer)) => {
                    remote.revise(layer);
                    self.playing.take_prepared(part, document);
                    continue;
                }
                (Some(Change::Load), Some(layer)) => remote.install(part, layer),
                (Some(_), None) => remote.clear(part),
            }
            self.playing.performance.parts[part].clone_from(&document.performance.parts[part]);
        }
        self.playing.loads = document.loads;
    }

    /// Sends the values that differ, except to a sound or a performance that is about to be replaced.
    fn send_values(&mut self, document: &Document, remote: &mut Remote) {
        let mut send = |part: usize, scope: Scope, playing: &mut Patch, wanted: &Patch| {
            for param in Param::all() {
                let value = wanted.values[param];
                if playing.values[param] != value
                    && param.section().scope == scope
                    && !param.row().is_prepared
                {
                    playing.values.set(param, value);
                    remote.set(part, param, value);
                }
            }
        };
        if self.playing.loads.performance == document.loads.performance {
            send(0, Scope::Performance, &mut self.playing.performance.patch, &document.performance.patch);
        }
        for part in 0..PARTS {
            if is_same_load(&self.playing, document, part)
                && let (Some(playing), Some(wanted)) =
                    (&mut self.playing.performance.parts[part], document.sound(part))
            {
                send(part, Scope::Sound, &mut playing.patch, &wanted.patch);
            }
        }
    }

    /// A part gets its channels only once it has the sound that they are for.
    fn send_song_channels(&mut self, document: &Document, remote: &mut Remote) {
        for (part, (sent, wanted)) in self.song_channels.iter_mut().zip(document.song_channels).enumerate() {
            if is_same_load(&self.playing, document, part) && std::mem::replace(sent, wanted) != wanted {
                remote.set_song_channels(part, wanted);
            }
        }
    }

    #[cfg(test)]
    pub fn threads(&self) -> usize {
        self.superseded.len() + usize::from(self.preparation.is_some())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::editor::document::{Origin, Origins};
    use crate::param::Osc;
    use crate::sound::Performance;

    #[test]
    fn comparing_documents_tells_a_value_from_an_edit_to_prepare_and_from_a_load() {
        let before = Document::new(Performance::default(), Origins::default());
        let after = |change: fn(&mut Document)| {
            let mut document = before.clone();
            change(&mut document);
            changes(&before, &document)[0]
        };
        assert_eq!(after(|document| document.set(0, Osc::Octave.into(), 1.0)), None);
        assert_eq!(after(|document| document.set_text(0, Osc::Table.into(), "sine")), Some(Change::Edit));
        assert_eq!(after(|document| document.load_sound(1, Some(Sound::default()), Origin::Library)), None);
        assert_eq!(
            after(|document| document.load_sound(0, Some(Sound::default()), Origin::Library)),
            Some(Change::Load)
        );
    }
}
