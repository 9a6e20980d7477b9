//! Writing a file so that a failure, or a power cut, leaves either the old one or the new one.

use anyhow::{Context, Result, ensure};
use std::fs::{self, File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;

/// A new file beside the one that it will replace. Dropped without [`Self::commit`], it vanishes.
pub struct Replacement {
    draft: NamedTempFile,
    path: PathBuf,
}

impl Replacement {
    pub fn of(path: &Path) -> Result<Self> {
        // Through a symbolic link, it is the target that is replaced.
        let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        let old = fs::metadata(&path).ok();
        ensure!(old.as_ref().is_none_or(fs::Metadata::is_file), "it is not a regular file");
        let folder = path.parent().context("it is not a file's name")?;
        let permissions = old.map_or(Permissions::from_mode(0o666), |old| old.permissions());
        let draft = tempfile::Builder::new().prefix(".tutti-").permissions(permissions).tempfile_in(folder);
        // The library's own message would name the draft, which the player has never heard of.
        let draft = draft.map_err(|error| std::io::Error::from(error.kind()));
        Ok(Self { draft: draft.with_context(|| format!("cannot write in {}", folder.display()))?, path })
    }

    pub fn file(&self) -> &File {
        self.draft.as_file()
    }

    pub fn commit(self) -> Result<()> {
        self.file().sync_all()?;
        let file = self.draft.persist(&self.path).map_err(|failure| failure.error)?;
        // On FAT, a new name leads nowhere until the file has been synced under it.
        file.sync_all()?;
        // The new name is safe only once the folder is.
        Ok(File::open(self.path.parent().expect("checked in `of`"))?.sync_all()?)
    }
}
