//! What the instrument comes with. It is part of the program, so it plays whatever has happened to the disk.

use super::library::{disk, numbering};
use super::{Collection, Item, Performance, Sound};
use crate::param::Format;
use anyhow::Context;
use include_dir::{Dir, include_dir};
use std::path::Path;
use std::sync::LazyLock;

static SOUND_FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/image/sounds");
static FORMAT_1_FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/image/format-1-sounds");
static PERFORMANCE_FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/image/performances");

static SOUNDS: LazyLock<Vec<(u32, Item)>> = LazyLock::new(|| read(files(&SOUND_FILES), Collection::Sounds));
static FORMAT_1_SOUNDS: LazyLock<Vec<(u32, Item)>> =
    LazyLock::new(|| read(files(&FORMAT_1_FILES), Collection::Sounds));
static PERFORMANCES: LazyLock<Vec<(u32, Item)>> =
    LazyLock::new(|| read(files(&PERFORMANCE_FILES), Collection::Performances));

/// One collection's items with their program numbers, in order.
pub(super) type Items = &'static [(u32, Item)];

pub(super) fn items(collection: Collection) -> Items {
    match collection {
        Collection::Sounds => &SOUNDS,
        Collection::Performances => &PERFORMANCES,
        Collection::SetLists => &[],
    }
}

pub fn sounds() -> impl Iterator<Item = Sound> {
    sounds_among(&SOUNDS).cloned()
}

pub fn sound(name: &str) -> Option<Sound> {
    sounds_among(&SOUNDS).find(|sound| sound.name.eq_ignore_ascii_case(name)).cloned()
}

/// The sounds that have been voiced anew since format 1, as they were then.
pub fn format_1_sounds() -> impl Iterator<Item = Sound> {
    sounds_among(&FORMAT_1_SOUNDS).cloned()
}

/// A file that names a factory sound, or starts from one, gets it as it was in that file's format. So it sounds as it
/// did. Any other sound is returned as it is.
pub(super) fn as_voiced_in(format: Format, named: Sound) -> Sound {
    let is_outdated = format == Format::One && sounds_among(&SOUNDS).any(|sound| *sound == named);
    let first = is_outdated.then(|| sounds_among(&FORMAT_1_SOUNDS).find(|first| first.name == named.name));
    first.flatten().cloned().unwrap_or(named)
}

fn sounds_among(items: Items) -> impl Iterator<Item = &'static Sound> {
    items.iter().filter_map(|(_, item)| if let Item::Sound(sound) = item { Some(&**sound) } else { None })
}

pub fn performances() -> impl Iterator<Item = Performance> {
    PERFORMANCES.iter().filter_map(|(_, item)| item.clone().into_performance().ok())
}

/// Each path with its text.
fn files(folder: &'static Dir) -> impl Iterator<Item = (&'static Path, &'static str)> {
    let files =
        folder.files().filter(|file| file.path().extension().is_some_and(|extension| extension == "toml"));
    files.map(|file| (file.path(), file.contents_utf8().expect("the factory's files are UTF-8")))
}

/// It panics on a mistake in a file, as that is a fault in the program, and one that nearly every test would meet.
pub(super) fn read<'a>(
    files: impl Iterator<Item = (&'a Path, &'a str)>,
    collection: Collection,
) -> Vec<(u32, Item)> {
    // A factory sound cannot start from another, because the sounds are still being read.
    let lookup = |name: &str| {
        let found = if collection == Collection::Sounds { None } else { sound(name) };
        found.with_context(|| format!("there is no factory sound `{name}`"))
    };
    let read = |path, text| {
        let (number, stem) = disk::split_number(path);
        let program = numbering::factory_program(collection, number.context("its name has no number")?);
        anyhow::Ok((program, Item::parse(text, &stem, Some(collection), &lookup)?))
    };
    let mut items: Vec<_> = files
        .map(|(path, text)| read(path, text).unwrap_or_else(|error| panic!("{}: {error:#}", path.display())))
        .collect();
    items.sort_by_key(|&(program, _)| program);
    items
}
