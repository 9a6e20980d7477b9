//! Sounds, performances, set lists and settings; the files that hold them; and the library that holds those
//! files. Nothing here is for the audio thread.

mod browsing;
mod categories;
mod dx7;
pub mod factory;
mod fields;
mod item;
mod kinds;
mod library;
pub mod loops;
mod material_names;
mod port_settings;
mod settings;
#[cfg(test)]
pub mod testing;
#[cfg(test)]
mod tests;

pub use browsing::{Found, browse, ensure_extension, files_under};
pub use categories::{CATEGORIES, tidy_category};
#[cfg(any(test, fuzzing))]
pub use dx7::patch_of;
pub use item::{Collection, Item};
pub use kinds::{
    choices_that_play, choices_that_suit, ensure_regular, framing, framing_of, likely_kind, locate, may_be,
    resolve_paths,
};
#[cfg(any(test, fuzzing))]
pub use library::parse_favourites;
pub use library::{
    Backup, Clash, Discarded, Entry, ImportedBank, LastState, Library, Restored, UnusedFile, backups,
    make_folder, makes_sounds, remove_file,
};
pub use loops::{LoopEdit, Loops};
pub use material_names::{LIVE_INPUT, material_names};
pub use port_settings::PortSettings;
pub use settings::{Learned, Settings};

use crate::param::{Body, BodyKind, Choice, Osc, OscKind, Part, Patch};

pub const PARTS: usize = Part::SECTION.copies;

/// One voice with its modulation and effects. The default is `init`.
#[derive(Clone, Debug, PartialEq)]
pub struct Sound {
    pub name: String,
    pub category: String,
    /// The title of the bank or the sampled instrument that it was made from, if any.
    pub imported_from: String,
    pub patch: Patch,
}

impl Sound {
    /// The kinds of its oscillators and of its body, but for those that are off.
    pub fn engines(&self) -> impl Iterator<Item = &'static str> {
        let values = &self.patch.values;
        let oscillators =
            (0..Osc::SECTION.copies).map(|osc| OscKind::NAMES[values[Osc::Kind.of(osc)] as usize]);
        oscillators.chain([BodyKind::NAMES[values[Body::Kind] as usize]]).filter(|&kind| kind != "off")
    }
}

impl Default for Sound {
    fn default() -> Self {
        Self {
            name: "init".into(),
            category: "basic".into(),
            imported_from: String::new(),
            patch: Patch::default(),
        }
    }
}

/// Up to sixteen sounds, how they share the keyboard, and what the sequencer plays on them. It holds copies of them, so that editing or deleting a sound
/// never changes a saved performance.
#[derive(Clone, Debug, PartialEq)]
pub struct Performance {
    pub name: String,
    pub category: String,
    /// The `part#.*` and `sequencer.*` values.
    pub patch: Patch,
    pub parts: [Option<Sound>; PARTS],
    pub loops: Loops,
}

impl Performance {
    /// One sound on every key and channel. It has no name of its own.
    pub fn solo(sound: Sound) -> Self {
        let mut parts = [const { None }; PARTS];
        parts[0] = Some(sound);
        Self {
            name: String::new(),
            category: String::new(),
            patch: Patch::default(),
            parts,
            loops: Loops::default(),
        }
    }

    /// How many of its parts have a sound.
    pub fn sound_count(&self) -> usize {
        self.parts.iter().flatten().count()
    }

    /// Whether a part has a sound, or plays an outside instrument.
    pub fn uses(&self, part: usize) -> bool {
        self.parts[part].is_some() || self.patch.values.outside_channel(part).is_some()
    }

    /// The first part that has a sound, or 0.
    pub fn first_part(&self) -> usize {
        self.parts.iter().position(Option::is_some).unwrap_or(0)
    }

    /// Its name, or else its first sound's.
    pub fn title(&self) -> &str {
        let first = self.parts.iter().flatten().next().filter(|_| self.name.is_empty());
        first.map_or(&self.name, |sound| &sound.name)
    }
}

impl Default for Performance {
    fn default() -> Self {
        Self::solo(Sound::default())
    }
}

/// Sounds, performances and songs of the library, by name, in the order of a concert.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SetList {
    pub name: String,
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    /// What it loads. With none, what is loaded stays.
    pub item: Option<(Collection, String)>,
    /// The library's MIDI file that Play then plays.
    pub song: Option<String>,
}

impl Step {
    pub fn of(collection: Collection, name: &str) -> Self {
        Self { item: Some((collection, name.into())), song: None }
    }

    pub fn title(&self) -> &str {
        self.song.as_ref().or(self.item.as_ref().map(|(_, name)| name)).map_or("", String::as_str)
    }
}
