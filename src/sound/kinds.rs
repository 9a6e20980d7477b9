//! The kinds of file that a sound can name: where each is kept, how it is recognised, and how one is checked.

use super::Collection;
use super::material_names::{is_factory_material, material_names};
use crate::formats::audio_file::{self, Purpose};
use crate::formats::instrument::{self, Bank};
use crate::formats::network::Network;
use crate::formats::{midi_file, tuning_file, typed, wavetable_file};
use crate::param::{
    Condition, FileKind, Framing, Looping, Osc, Param, Partials, Patch, RootKey, Spectral, Switch, TableFiles,
};
use anyhow::{Context, Result, ensure};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

pub const ALL: [FileKind; 9] = [
    FileKind::Table,
    FileKind::Recording,
    FileKind::Impulse,
    FileKind::Network,
    FileKind::Model,
    FileKind::Scale,
    FileKind::Keymap,
    FileKind::Song,
    FileKind::Take,
];

const AUDIO: &[&str] = audio_file::EXTENSIONS;
/// A table can be any audio file.
static TABLE: LazyLock<Vec<&str>> = LazyLock::new(|| [&["wt"], AUDIO].concat());
/// A sample oscillator's source can be an instrument.
static RECORDING: LazyLock<Vec<&str>> = LazyLock::new(|| [AUDIO, instrument::EXTENSIONS].concat());

pub struct Description {
    pub noun: &'static str,
    /// Within the library.
    pub folder: &'static str,
    pub(super) extensions: &'static [&'static str],
}

pub fn describe(kind: FileKind) -> Description {
    let (noun, folder, extensions): (_, _, &[_]) = match kind {
        FileKind::Table => ("wavetable", "tables", &TABLE[..]),
        FileKind::Recording => ("recording", "recordings", &RECORDING[..]),
        FileKind::Impulse => ("impulse response", "impulses", AUDIO),
        FileKind::Network => ("spring network", "networks", &["springs", "net", "txt"]),
        FileKind::Model => ("model", "models", AUDIO),
        FileKind::Scale => ("scale", "scales", &["scl", "ascl", "tun"]),
        FileKind::Keymap => ("keyboard map", "keymaps", &["kbm"]),
        FileKind::Song => ("song", "songs", midi_file::EXTENSIONS),
        FileKind::Take => ("take", "takes", &["wav"]),
    };
    Description { noun, folder, extensions }
}

pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension()
        .is_some_and(|extension| extensions.iter().any(|known| extension.eq_ignore_ascii_case(known)))
}

/// Whether a file has one of a kind's extensions.
pub fn may_be(path: &Path, kind: FileKind) -> bool {
    has_extension(path, describe(kind).extensions)
}

/// What a file is most likely meant for. `None` for sounds and performances, and for what is unknown.
pub fn likely_kind(path: &Path) -> Option<FileKind> {
    if has_extension(path, AUDIO) && !wavetable_file::is_likely(path) {
        return Some(FileKind::Recording);
    }
    ALL.into_iter().find(|&kind| may_be(path, kind))
}

/// A folder's paths in no order, without hidden ones such as half-written drafts and a Mac's `._` files.
pub fn visible(folder: &Path) -> std::io::Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder)?.collect::<Result<Vec<_>, _>>()?;
    Ok(entries
        .iter()
        .filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."))
        .map(fs::DirEntry::path)
        .collect())
}

/// For a parameter that names a wavetable, the one that says how its file is cut into frames.
pub fn framing_of(table: Param) -> Option<Param> {
    let pairs = [(Osc::Table, TableFiles::Framing), (Osc::OtherTable, TableFiles::OtherFraming)];
    let mut pairs =
        (0..Osc::SECTION.copies).flat_map(|osc| pairs.map(|(name, framing)| (name.of(osc), framing.of(osc))));
    pairs.find(|&(name, _)| name == table).map(|(_, framing)| framing)
}

/// The choices with which a parameter's file is played: each parameter, and its value. The first is the kind of
/// oscillator, body or reverb.
pub fn choices_that_play(param: Param) -> Vec<(Param, f32)> {
    let first_accepted = |condition: Condition| (condition.row.beside(param), condition.accepted[0] as f32);
    param.conditions().map(first_accepted).collect()
}

/// The choices with which a spectral oscillator makes use of all that a new source's file has: stereo, a root key, a loop.
pub fn choices_that_suit(param: Param, path: &Path) -> Vec<(Param, f32)> {
    let file =
        audio_file::AudioFile::open(path).ok().filter(|_| param == Spectral::Source.of(param.copy().min(1)));
    let Some(header) = file.map(|file| file.header) else { return Vec::new() };
    let choices = [
        (header.channels > 1, Partials::Stereo.of(param.copy()), Switch::On as usize),
        (header.sampler.root_key.is_some(), Partials::Root.of(param.copy()), RootKey::File as usize),
        (header.sampler.looped.is_some(), Spectral::Loop.of(param.copy()), Looping::File as usize),
    ];
    choices
        .into_iter()
        .filter(|(suits, ..)| *suits)
        .map(|(_, param, choice)| (param, choice as f32))
        .collect()
}

/// How a patch cuts the wavetable that a parameter names into frames.
pub fn framing(patch: &Patch, param: Param) -> Framing {
    framing_of(param).map_or(Framing::Auto, |framing| patch.values.choice(framing))
}

/// The files that a patch names, without the factory's materials.
pub fn files_of(patch: &Patch) -> Vec<(Param, FileKind, String)> {
    patch.files().into_iter().filter(|(_, kind, name)| !is_factory_material(*kind, name)).collect()
}

/// Reading a pipe or a device could take for ever. A file that is missing is left for its reader to report.
pub fn ensure_regular(path: &Path) -> Result<()> {
    ensure!(path.is_file() || !path.exists(), "{}: it is not a regular file", path.display());
    Ok(())
}

/// Reads a file as its kind, only to find out whether that fails.
pub fn check(kind: FileKind, path: &Path, framing: Framing) -> Result<()> {
    match kind {
        FileKind::Table => wavetable_file::read(path, framing).map(drop),
        FileKind::Recording if instrument::is_bank(path) => Bank::open(path, &instrument::own_folder(path))
            .and_then(|mut bank| bank.survey())
            .map(drop)
            .with_context(|| path.display().to_string()),
        FileKind::Recording | FileKind::Model => audio_file::read(path, Purpose::Recording).map(drop),
        FileKind::Impulse => audio_file::read(path, Purpose::Impulse).map(drop),
        FileKind::Song => midi_file::read(path).map(drop),
        FileKind::Take => audio_file::AudioFile::open(path).map(drop),
        FileKind::Scale => tuning_file::read(Some(path), None).map(drop),
        FileKind::Keymap => tuning_file::read(None, Some(path)).map(drop),
        FileKind::Network => typed::read(path)
            .and_then(|text| Network::parse(&text))
            .map(drop)
            .with_context(|| path.display().to_string()),
    }
}

/// Turns the names of files that lie in a folder, or in its sub-folder for their kind, into whole paths.
pub fn resolve_paths(patch: &mut Patch, folder: &Path) {
    // One sound taken from a backup has its files a level up.
    let is_collection = Collection::ALL.iter().any(|collection| folder.ends_with(collection.folder()));
    let top = folder.parent().filter(|_| is_collection).unwrap_or(folder);
    for (param, kind, name) in files_of(patch) {
        let places = [folder.join(&name), top.join(describe(kind).folder).join(&name)];
        let found = places.iter().find(|path| path.is_file()).and_then(|path| std::path::absolute(path).ok());
        if let Some(path) = found.as_deref().and_then(Path::to_str) {
            patch.set_text(param, path);
        }
    }
}

/// The file behind a name that is not the factory's: the library's own, or else a path.
pub fn locate(library: Option<&Path>, kind: FileKind, name: &str) -> Result<PathBuf> {
    let Description { noun, folder, .. } = describe(kind);
    let own = library.filter(|_| !name.contains('/')).map(|library| library.join(folder).join(name));
    let found = own.filter(|own| own.is_file()).or(Some(PathBuf::from(name)).filter(|path| path.exists()));
    found.with_context(|| {
        let known = material_names(kind).join(", ");
        if known.is_empty() || name.contains(['.', '/']) {
            format!("{name}: there is no such file, and no {noun} of that name in the library")
        } else {
            format!("there is no {noun} `{name}`; the factory's are {known}")
        }
    })
}

/// The names of all a library's sub-folders.
pub fn folders() -> impl Iterator<Item = &'static str> {
    Collection::ALL.map(Collection::folder).into_iter().chain(ALL.map(|kind| describe(kind).folder))
}
