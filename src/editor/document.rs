//! Everything that the player edits and that undo brings back: the performance with its sounds, and the open set list
//! with its step. It is plain data, and changing it does nothing else.
//!
//! The settings are not in it, because neither a load nor an undo changes them.

use crate::param::{Framing, Param, Part, Patch, Scope, Sequencer};
use crate::sound::{
    Item, LastState, LoopEdit, PARTS, Performance, SetList, Sound, choices_that_play, framing_of,
};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, LazyLock};

/// Identifies one act of loading. Edits keep it, so two documents with the same id hold versions of the same sound,
/// whatever their names and values.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct LoadId(u32);

impl LoadId {
    fn new() -> Self {
        static NEXT: AtomicU32 = AtomicU32::new(1);
        Self(NEXT.fetch_add(1, Relaxed))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct LoadIds {
    pub performance: LoadId,
    pub parts: [LoadId; PARTS],
}

/// A part as it was loaded at some moment. A save or an import that ends later uses it to find the same sound again.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Selection {
    pub part: usize,
    pub(super) loads: LoadIds,
}

/// Where the saved version of a sound or a performance is.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Origin<T> {
    /// In the library, under its name.
    #[default]
    Library,
    /// Not in the library, so the version that was loaded counts as the saved one.
    Elsewhere(Arc<T>),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Origins {
    pub performance: Origin<Performance>,
    /// `None` for a sound that is saved as a part of the performance.
    pub parts: [Option<Origin<Sound>>; PARTS],
}

#[derive(Clone, Debug, PartialEq)]
pub struct OpenSetList {
    pub list: SetList,
    /// Counted from 0.
    pub step: usize,
}

impl OpenSetList {
    /// At `step`, or at the last one if the list is shorter.
    pub fn new(list: SetList, step: usize) -> Self {
        Self { step: step.min(list.steps.len().saturating_sub(1)), list }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Document {
    pub performance: Performance,
    pub set_list: Option<OpenSetList>,
    pub loads: LoadIds,
    pub origins: Origins,
    /// For each part that a General MIDI song has added, a bit for each of its channels.
    pub song_channels: [u16; PARTS],
}

/// With no sound in any part.
impl Default for Document {
    fn default() -> Self {
        let performance = Performance { parts: Default::default(), ..Performance::default() };
        Self {
            performance,
            set_list: None,
            loads: LoadIds::default(),
            origins: Origins::default(),
            song_channels: [0; PARTS],
        }
    }
}

impl Document {
    /// A newly loaded performance, with no set list.
    pub fn new(performance: Performance, origins: Origins) -> Self {
        let loads = LoadIds { performance: LoadId::new(), parts: std::array::from_fn(|_| LoadId::new()) };
        Self { performance, set_list: None, loads, origins, song_channels: [0; PARTS] }
    }

    pub fn sound(&self, part: usize) -> Option<&Sound> {
        self.performance.parts[part].as_ref()
    }

    /// Whether the player would find no difference between the two.
    pub fn has_same_content(&self, other: &Self) -> bool {
        self.performance == other.performance && self.set_list == other.set_list
    }

    pub fn has_sound_of(&self, selection: Selection) -> bool {
        self.loads.parts[selection.part] == selection.loads.parts[selection.part]
    }

    /// What `state.toml` holds of it.
    pub fn last_state(&self) -> LastState {
        let set_list = self.set_list.as_ref().map(|open| (open.list.name.clone(), open.step));
        let mut own = self.clone();
        own.remove_song_parts();
        LastState { performance: own.performance, set_list }
    }

    /// Takes all of another document but its set list.
    pub fn take_sounds(&mut self, from: &Self) {
        *self = Self { set_list: self.set_list.take(), ..from.clone() };
    }

    pub fn load_sound(&mut self, part: usize, sound: Option<Sound>, origin: Origin<Sound>) {
        if sound.is_none() {
            self.song_channels[part] = 0;
        }
        self.performance.parts[part] = sound;
        (self.loads.parts[part], self.origins.parts[part]) = (LoadId::new(), Some(origin));
    }

    /// Loads a sound. If it replaces the only one, the performance goes with that, and so do the part's settings, such
    /// as a transposition, unless the sequencer has something. The MIDI channel stays, since it is how the instrument is wired. A sound for one of the
    /// player's parts removes a song's, which would keep it from being heard on their channels.
    pub fn choose_sound(&mut self, part: usize, sound: Sound, origin: Origin<Sound>) {
        if !self.is_song_part(part) {
            self.remove_song_parts();
        }
        let (mut patch, channel) = (Patch::default(), Part::Channel.of(part));
        patch.copy(channel, &self.performance.patch);
        let is_only_sound = self.performance.sound_count() == 1 && self.sound(part).is_some();
        let has_loops = !self.performance.loops.is_empty();
        if is_only_sound
            && !has_loops
            && !(self.performance.name.is_empty() && self.performance.patch == patch)
        {
            self.take_sounds(&Self::new(Performance { patch, ..Performance::default() }, Origins::default()));
            self.performance.parts = Default::default();
        }
        self.load_sound(part, Some(sound), origin);
    }

    /// The patch that holds a sound's or the performance's parameter, unless its part is empty.
    fn patch_mut(&mut self, part: usize, param: Param) -> Option<&mut Patch> {
        match param.section().scope {
            Scope::Sound => self.performance.parts[part].as_mut().map(|sound| &mut sound.patch),
            Scope::Performance => Some(&mut self.performance.patch),
            Scope::Settings => None,
        }
    }

    pub fn set(&mut self, part: usize, param: Param, value: f32) {
        if let Some(patch) = self.patch_mut(part, param) {
            patch.values.set(param, value);
        }
    }

    /// It makes all the edits that it can, so a note that found room is still ended.
    pub fn edit_loops(&mut self, edits: Vec<LoopEdit>, tempo_bpm: Option<f32>) -> anyhow::Result<()> {
        let Performance { loops, patch, .. } = &mut self.performance;
        let beats = patch.values[Sequencer::Beats] as u32;
        let edited = edits.into_iter().map(|edit| loops.edit(edit, beats)).fold(Ok(()), Result::and);
        tempo_bpm
            .filter(|_| !loops.is_empty())
            .into_iter()
            .for_each(|bpm| patch.values.set(Sequencer::Tempo, bpm));
        edited
    }

    /// Naming another table also returns its frame size to automatic.
    pub fn set_text(&mut self, part: usize, param: Param, text: &str) {
        if let Some(patch) = self.patch_mut(part, param).filter(|patch| patch.text(param) != text) {
            patch.set_text(param, text);
            if let Some(framing) = framing_of(param) {
                patch.values.set(framing, Framing::Auto as usize as f32);
            }
        }
    }

    /// Names a file, and chooses a kind of oscillator, body or reverb that plays it, unless the sound has one. An empty
    /// part gets `init` first.
    pub fn play_file(&mut self, part: usize, param: Param, name: &str, choices: &[(Param, f32)]) {
        if param.section().scope == Scope::Sound && self.sound(part).is_none() {
            self.load_sound(part, Some(Sound::default()), Origin::Library);
        }
        self.set_text(part, param, name);
        let is_played = self.sound(part).is_some_and(|sound| param.has_effect(&sound.patch.values));
        for (kind, choice) in choices_that_play(param).into_iter().filter(|_| !is_played) {
            self.set(part, kind, choice);
        }
        for &(param, choice) in choices {
            if self.sound(part).is_some_and(|sound| param.has_effect(&sound.patch.values)) {
                self.set(part, param, choice);
            }
        }
    }

    /// Takes back every change since `earlier` that needs a sound to be prepared, and keeps the other edits.
    pub fn revert_prepared(&mut self, earlier: &Self) {
        if self.loads.performance != earlier.loads.performance {
            return self.take_sounds(earlier);
        }
        for part in 0..PARTS {
            if self.loads.parts[part] != earlier.loads.parts[part] {
                self.performance.parts[part].clone_from(&earlier.performance.parts[part]);
                self.origins.parts[part].clone_from(&earlier.origins.parts[part]);
            } else {
                self.take_prepared(part, earlier);
            }
        }
        (self.loads, self.song_channels) = (earlier.loads, earlier.song_channels);
    }

    /// Takes the prepared parameters of a part's sound from another version of it.
    pub fn take_prepared(&mut self, part: usize, from: &Self) {
        if let (Some(sound), Some(other)) = (&mut self.performance.parts[part], from.sound(part)) {
            prepared_params().iter().for_each(|&param| sound.patch.copy(param, &other.patch));
        }
    }

    /// Follows a save of the selected sound or performance, if this document has it. `stored` is `sent` as the library
    /// stored it: with a tidy name, and naming the library's copies of its files. Edits made meanwhile stay.
    pub fn mark_saved(&mut self, selection: Selection, sent: &Item, stored: &Item) {
        match (sent, stored) {
            (Item::Sound(sent), Item::Sound(stored)) if self.has_sound_of(selection) => {
                self.origins.parts[selection.part] = Some(Origin::Library);
                if let Some(sound) = &mut self.performance.parts[selection.part] {
                    (sound.name, sound.category) = (stored.name.clone(), stored.category.clone());
                    follow_copied_files(sound, sent, stored);
                }
            }
            (Item::Performance(sent), Item::Performance(stored))
                if self.loads.performance == selection.loads.performance =>
            {
                self.performance.name.clone_from(&stored.name);
                self.performance.category.clone_from(&stored.category);
                self.origins.performance = Origin::Library;
                for part in (0..PARTS).filter(|&part| self.loads.parts[part] == selection.loads.parts[part]) {
                    self.origins.parts[part] = None;
                    let versions =
                        (&mut self.performance.parts[part], &sent.parts[part], &stored.parts[part]);
                    if let (Some(sound), Some(sent), Some(stored)) = versions {
                        follow_copied_files(sound, sent, stored);
                    }
                }
            }
            _ => {}
        }
    }
}

fn follow_copied_files(sound: &mut Sound, sent: &Sound, stored: &Sound) {
    for (param, _, name) in sent.patch.files() {
        if sound.patch.text(param) == name {
            sound.patch.set_text(param, stored.patch.text(param));
        }
    }
}

/// A sound's parameters that the synth cannot follow as they move: a change to one prepares the sound again.
pub fn prepared_params() -> &'static [Param] {
    static PARAMS: LazyLock<Vec<Param>> = LazyLock::new(|| {
        Param::all()
            .filter(|param| param.section().scope == Scope::Sound && param.row().is_prepared)
            .collect()
    });
    &PARAMS
}
