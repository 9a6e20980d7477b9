//! Copies of the player's tables, recordings and other files, so that a sound outlives the stick it came from.
//!
//! A copy is never replaced: another file of the same name gets a number, and the same file again is not copied.

use super::lock::FolderLock;
use super::{Library, disk};
use crate::formats::instrument;
use crate::param::{FileKind, Framing, Param, Patch};
use crate::sound::{kinds, material_names};
use anyhow::{Context, Result, ensure};
use std::collections::HashMap;
use std::fs::File;
use std::path::{Path, PathBuf};

/// Well above any file that is within its kind's limits.
const LARGEST_MIB: u64 = 1024;
/// The most that a backup on a FAT stick can hold.
const LARGEST_ON_FAT_MIB: u64 = 4095;

impl Library {
    /// The choices for a file parameter: the factory's, then the imported.
    pub fn materials(&self, kind: FileKind) -> Vec<String> {
        let mut own: Vec<_> = self
            .imported(kind)
            .iter()
            .filter_map(|path| Some(path.file_name()?.to_str()?.to_owned()))
            .collect();
        own.sort_by_cached_key(|name| name.to_lowercase());
        material_names(kind).into_iter().map(String::from).chain(own).collect()
    }

    /// Where its files of a kind are. It may not be there yet.
    pub fn folder_of(&self, kind: FileKind) -> Result<PathBuf> {
        Ok(self.own_folder()?.join(kinds::describe(kind).folder))
    }

    /// Adds a file that has just been made, and returns its name, which is `name` with a number if that is taken.
    pub fn keep(
        &self,
        kind: FileKind,
        name: &str,
        write: impl FnOnce(&File) -> Result<()>,
    ) -> Result<String> {
        let made = tempfile::NamedTempFile::new().context("there is nowhere to write it")?;
        write(made.as_file())?;
        self.bring_in(kind, made.path(), name.as_ref(), |copy| disk::copy_file(made.path(), copy))
    }

    pub(super) fn imported(&self, kind: FileKind) -> Vec<PathBuf> {
        let folder = self.folder().map(|library| library.join(kinds::describe(kind).folder));
        let paths = folder.and_then(|folder| kinds::visible(&folder).ok()).unwrap_or_default();
        paths.into_iter().filter(|path| path.is_file()).collect()
    }

    pub fn locate(&self, kind: FileKind, name: &str) -> Result<PathBuf> {
        kinds::locate(self.folder(), kind, name)
    }

    /// Checks a file and copies it in. Returns the name that sounds know it by.
    pub fn import(&self, kind: FileKind, path: &Path, framing: Framing) -> Result<String> {
        kinds::ensure_regular(path)?;
        kinds::check(kind, path, framing)?;
        self.copy_whole(kind, path)
    }

    /// An SFZ file is packed with its samples.
    pub(super) fn copy_whole(&self, kind: FileKind, path: &Path) -> Result<String> {
        if kind == FileKind::Recording && kinds::has_extension(path, &["sfz"]) {
            return self.copy_instrument(path, &instrument::own_folder(path), &|_| {}).map(|(name, ..)| name);
        }
        self.copy_in(kind, path)
    }

    pub(super) fn copy_in(&self, kind: FileKind, path: &Path) -> Result<String> {
        self.bring_in(kind, path, path, |copy| disk::copy_file(path, copy))
    }

    /// Finds a file's copy, or else a place for one that is named like `named`, which `bring` must fill.
    pub(super) fn bring_in(
        &self,
        kind: FileKind,
        path: &Path,
        named: &Path,
        bring: impl FnOnce(&Path) -> Result<()>,
    ) -> Result<String> {
        let folder = self.folder_of(kind)?;
        let shown = || named.display().to_string();
        let limit_mib = if instrument::is_bank(named) || kind == FileKind::Take {
            LARGEST_ON_FAT_MIB
        } else {
            LARGEST_MIB
        };
        let is_small = path.metadata().with_context(shown)?.len() <= limit_mib << 20;
        ensure!(is_small, "{}: it is larger than {limit_mib} MiB, the limit for imports", shown());
        let [stem, extension] =
            [named.file_stem(), named.extension()].map(|part| part.unwrap_or_default().to_string_lossy());
        // With an extension it cannot be taken for one of the factory's.
        let (stem, extension) = (disk::safe_name(&stem, "-_.()#+&'"), disk::slug(&extension));
        let _turn = FolderLock::wait_for(&folder);
        // Names are compared in lower case, because a backup may be on a FAT stick, which ignores case.
        let name_of = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let taken: HashMap<_, _> = kinds::visible(&folder)
            .unwrap_or_default()
            .into_iter()
            .map(|path| (name_of(&path).to_lowercase(), path))
            .collect();
        for number in 1.. {
            let name = if number == 1 {
                format!("{stem}.{extension}")
            } else {
                format!("{stem} {number}.{extension}")
            };
            match taken.get(&name.to_lowercase()) {
                Some(copy) if disk::have_same_bytes(path, copy).with_context(shown)? => {
                    return Ok(name_of(copy));
                }
                Some(_) => {}
                None => return bring(&folder.join(&name)).map(|()| name),
            }
        }
        unreachable!("there are more numbers than files")
    }

    /// Gives whole paths to the files that lie beside an item's own, unless they are among the imported.
    pub(super) fn resolve_files_beside(&self, item: &Path, patch: &mut Patch) {
        for (param, kind, name) in kinds::files_of(patch) {
            let is_imported = self
                .folder()
                .is_some_and(|library| library.join(kinds::describe(kind).folder).join(&name).is_file());
            let beside = Some(item.with_file_name(&name)).filter(|path| !is_imported && path.is_file());
            beside.as_deref().and_then(Path::to_str).into_iter().for_each(|path| patch.set_text(param, path));
        }
    }

    /// The files that a patch names and that are missing or damaged, each with the reason. It reads them all.
    pub fn unreadable_files(&self, patch: &Patch) -> Vec<(Param, anyhow::Error)> {
        let read = |param, kind, name: &str| {
            let path = self.locate(kind, name)?;
            kinds::ensure_regular(&path)
                .and_then(|()| kinds::check(kind, &path, kinds::framing(patch, param)))
        };
        let files = kinds::files_of(patch).into_iter();
        files.filter_map(|(param, kind, name)| Some((param, read(param, kind, &name).err()?))).collect()
    }

    /// Imports each file that a patch names outside the library, and names the copy instead.
    pub fn adopt_files(&self, patch: &mut Patch) -> Result<()> {
        for (param, kind, name) in kinds::files_of(patch) {
            // A missing file is left as it is named, so that the rest of the sound can still be saved.
            let Ok(path) = self.locate(kind, &name) else { continue };
            let is_own = self
                .folder()
                .is_some_and(|library| path == library.join(kinds::describe(kind).folder).join(&name));
            if name.contains('/') || !is_own {
                let copy = self.import(kind, &path, kinds::framing(patch, param))?;
                patch.set_text(param, &copy);
            }
        }
        Ok(())
    }
}
