//! What a folder on a stick offers for import. Files of Tutti's other kinds are left out, but none that it cannot read:
//! the player is to learn why a file does not work, and not wonder where it went.

use super::kinds::{self, has_extension, may_be};
use crate::formats::{dx7, instrument};
use crate::param::FileKind;
use anyhow::{Context, Result, ensure};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

/// In the order of a listing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Found {
    Folder,
    /// By its name, a file of the kind that is wanted.
    File,
    /// By its name, of no kind that Tutti reads.
    Unknown,
}

/// What becomes an item of the library, or several.
static STORED: LazyLock<Vec<&str>> =
    LazyLock::new(|| [&["toml"], instrument::EXTENSIONS, dx7::EXTENSIONS].concat());

fn extensions(kind: Option<FileKind>) -> &'static [&'static str] {
    kind.map_or(&STORED, |kind| kinds::describe(kind).extensions)
}

/// With no `kind`, sounds, performances, set lists and banks of sounds are wanted.
pub fn browse(folder: &Path, kind: Option<FileKind>) -> Result<Vec<(PathBuf, Found)>> {
    let sort = |path: PathBuf| {
        let found = match path.is_dir() {
            true => Found::Folder,
            _ if has_extension(&path, extensions(kind)) => Found::File,
            _ if has_extension(&path, &STORED) || kinds::ALL.iter().any(|&other| may_be(&path, other)) => {
                return None;
            }
            _ => Found::Unknown,
        };
        Some((path, found))
    };
    let paths = kinds::visible(folder).with_context(|| folder.display().to_string())?;
    let mut entries: Vec<_> = paths.into_iter().filter_map(sort).collect();
    entries.sort_by_cached_key(|(path, found)| (*found, path.to_string_lossy().to_lowercase()));
    Ok(entries)
}

/// The files of a kind in a folder, and in those up to `depth` levels inside it, by name. What cannot be read is passed over.
pub fn files_under(folder: &Path, kind: FileKind, depth: usize) -> Vec<PathBuf> {
    let (mut files, mut inside) = (Vec::new(), Vec::new());
    for (path, found) in browse(folder, Some(kind)).unwrap_or_default() {
        match found {
            Found::File => files.push(path),
            Found::Folder if depth > 0 => inside.extend(files_under(&path, kind, depth - 1)),
            Found::Folder | Found::Unknown => {}
        }
    }
    [files, inside].concat()
}

/// Refuses a file that is not named as text of the kind is, since a complaint about one of its lines would mislead.
/// Audio is told by its content, under any name.
pub fn ensure_extension(path: &Path, kind: Option<FileKind>) -> Result<()> {
    let is_audio =
        matches!(kind, Some(FileKind::Table | FileKind::Recording | FileKind::Impulse | FileKind::Model));
    ensure!(
        is_audio || has_extension(path, extensions(kind)),
        "{}: Tutti reads a {} only from a .{} file",
        path.file_name().unwrap_or_default().display(),
        kind.map_or("sound", |kind| kinds::describe(kind).noun),
        extensions(kind).join(" or .")
    );
    Ok(())
}
