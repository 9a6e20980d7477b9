//! What a catalogue knows of one item, and reading that from its file.

use super::disk::{self, Stamp};
use super::numbering;
use crate::formats::typed;
use crate::sound::fields::tidy_name;
use crate::sound::{Collection, Item, Sound};
use std::collections::BTreeSet;
use std::panic::resume_unwind;
use std::path::{Path, PathBuf};
use std::thread;

/// Up to this many files are read in a few milliseconds.
pub const FEW_FILES: usize = 256;

#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub collection: Collection,
    pub name: String,
    pub category: String,
    /// A sound's, as [`Sound`] has them.
    pub imported_from: String,
    pub engines: BTreeSet<&'static str>,
    pub program: u32,
    pub is_favourite: bool,
    /// Why its file cannot be loaded. It stays listed, so that it keeps its number and can be deleted.
    pub problem: Option<String>,
    pub(super) path: Option<PathBuf>,
    /// The version of the file that was read.
    pub(super) stamp: Option<Stamp>,
    /// Whether its file has another name for it, which was taken.
    pub(super) is_renamed: bool,
}

impl Entry {
    pub(super) fn new(collection: Collection, program: u32, path: Option<PathBuf>) -> Self {
        Self {
            collection,
            name: String::new(),
            category: String::new(),
            imported_from: String::new(),
            engines: BTreeSet::new(),
            program,
            is_favourite: false,
            problem: None,
            path,
            stamp: None,
            is_renamed: false,
        }
    }

    /// With all that the lists show of an item.
    pub(super) fn describing(mut self, item: &Item) -> Self {
        if let Item::Sound(sound) = item {
            (self.imported_from, self.engines) = (sound.imported_from.clone(), sound.engines().collect());
        }
        Self { name: item.name().into(), category: item.category().into(), ..self }
    }

    /// The number that chooses it over MIDI: 128 times the bank, plus the program.
    pub fn midi_program(&self) -> Option<u32> {
        numbering::to_midi(self.collection, self.program)
    }

    pub fn is_factory(&self) -> bool {
        self.path.is_none()
    }

    /// Whether reading its file again would give the same.
    pub(super) fn is_up_to_date(&self, path: &Path) -> bool {
        let is_plain = self.problem.is_none() && !self.is_renamed;
        is_plain && self.path.as_deref() == Some(path) && self.stamp == Stamp::of(path)
    }

    /// `stem` stands in for a missing name.
    pub(super) fn of_file(collection: Collection, program: u32, path: PathBuf, stem: String) -> Self {
        let (stamp, text) = (Stamp::of(&path), typed::read(&path));
        // The sounds that it names are looked up when it is loaded.
        let read = |text: &String| Item::parse(text, &stem, Some(collection), &|_| Ok(Sound::default()));
        let entry = Self { stamp, ..Self::new(collection, program, Some(path.clone())) };
        let (name, problem) = match text.as_ref().map(read) {
            Ok(Ok(item)) => return entry.describing(&item),
            Ok(Err(error)) => {
                (text.ok().and_then(|text| salvage_name(&text)).unwrap_or(stem), format!("{error:#}"))
            }
            Err(error) => (stem, format!("{error:#}")),
        };
        Self { name: tidy_name(&name), problem: Some(format!("{}: {problem}", path.display())), ..entry }
    }
}

/// Reads the files on every core if there are many.
pub fn read_all(collection: Collection, files: &[(u32, PathBuf)]) -> Vec<Entry> {
    let read = |files: &[(u32, PathBuf)]| -> Vec<_> {
        files
            .iter()
            .map(|(program, path)| {
                Entry::of_file(collection, *program, path.clone(), disk::split_number(path).1)
            })
            .collect()
    };
    if files.len() <= FEW_FILES {
        return read(files);
    }
    let share = files.len().div_ceil(thread::available_parallelism().map_or(1, usize::from)).max(FEW_FILES);
    thread::scope(|scope| {
        let readers: Vec<_> = files.chunks(share).map(|files| scope.spawn(move || read(files))).collect();
        readers
            .into_iter()
            .flat_map(|reader| reader.join().unwrap_or_else(|panic| resume_unwind(panic)))
            .collect()
    })
}

/// The name in a file that cannot be read as a whole.
fn salvage_name(text: &str) -> Option<String> {
    let line = text.lines().find(|line| line.trim_start().starts_with("name"))?;
    typed::entries(line).ok()?.first()?.typed().ok()
}
