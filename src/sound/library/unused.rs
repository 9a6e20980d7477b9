//! Finding and deleting the imported files that nothing names.

use super::trash::TRASH;
use super::{Library, disk};
use crate::formats::typed;
use crate::param::FileKind;
use crate::sound::{Collection, kinds};
use anyhow::{Context, Result, ensure};
use std::collections::HashSet;
use std::path::PathBuf;

#[derive(Clone, Debug, PartialEq)]
pub struct UnusedFile {
    pub kind: FileKind,
    pub name: String,
    pub bytes: u64,
    path: PathBuf,
}

impl Library {
    /// Those that no item, nothing in the trash, neither the state nor the settings, and none of `loaded` names. The
    /// largest are first.
    pub fn unused_files(&self, loaded: &[String]) -> Result<Vec<UnusedFile>> {
        let mut named = self.quoted_names()?;
        named.extend(loaded.iter().map(|name| file_name(name)));
        // Songs and takes are the player's own work, whether or not anything names them.
        let kinds = kinds::ALL.into_iter().filter(|kind| !matches!(kind, FileKind::Song | FileKind::Take));
        let files = kinds.flat_map(|kind| {
            self.imported(kind).into_iter().filter_map(move |path| {
                let (name, bytes) = (path.file_name()?.to_str()?.into(), path.metadata().ok()?.len());
                Some(UnusedFile { kind, name, bytes, path })
            })
        });
        let mut unused: Vec<_> = files.filter(|file| !named.contains(&file_name(&file.name))).collect();
        unused.sort_by(|one, other| other.bytes.cmp(&one.bytes).then_with(|| one.path.cmp(&other.path)));
        Ok(unused)
    }

    /// Deletes files for good. If one has come into use since it was listed, none is deleted.
    pub fn delete_unused(&self, files: &[UnusedFile], loaded: &[String]) -> Result<()> {
        let _turn = self.take_turn()?;
        let unused = self.unused_files(loaded)?;
        for file in files {
            ensure!(unused.contains(file), "{} is in use now, or has gone", file.name);
        }
        files.iter().try_for_each(|file| disk::remove(&file.path))
    }

    /// Whatever stands between quotes in the stored files. They are not parsed, so that one which is damaged or from a
    /// newer release still protects the files that it names.
    fn quoted_names(&self) -> Result<HashSet<String>> {
        let (Some(library), mut names) = (self.folder(), HashSet::new()) else { return Ok(HashSet::new()) };
        let folders = Collection::ALL.map(Collection::folder).into_iter().chain([TRASH, ""]);
        for folder in folders.map(|name| library.join(name)).filter(|folder| folder.exists()) {
            let paths = kinds::visible(&folder).with_context(|| folder.display().to_string())?;
            for path in paths.iter().filter(|path| kinds::has_extension(path, &["toml"]) && path.is_file()) {
                let text = typed::read(path)
                    .or_else(|_| std::fs::read(path).map(|bytes| String::from_utf8_lossy(&bytes).into()))
                    .with_context(|| path.display().to_string())?;
                let pieces = text.split(['"', '\n']).chain(text.split(['\'', '\n']));
                names.extend(pieces.map(file_name));
            }
        }
        Ok(names)
    }
}

/// The last part of a path, in lower case.
fn file_name(path: &str) -> String {
    path.rsplit('/').next().unwrap_or(path).trim().to_lowercase()
}
