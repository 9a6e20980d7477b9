//! Where an SFZ file's includes and samples are looked for: below one folder, or in a ZIP archive, and nowhere else.
//!
//! Libraries are made on systems that ignore letter case and write backslashes, so names are matched loosely.

use crate::formats::audio_file::{self, Source};
use crate::formats::typed;
use anyhow::{Context, Result, ensure};
use std::collections::HashMap;
use std::io::{Cursor, Read};
use std::path::{Component, Path, PathBuf};
use zip::ZipArchive;

/// More than the longest sample takes.
const LARGEST_ENTRY_MIB: u64 = 512;

pub enum Place {
    /// With the folders that have been listed: each one's paths by their loose names.
    Folder(PathBuf, HashMap<PathBuf, HashMap<String, PathBuf>>),
    /// With its files' paths, which start at `/`, and their numbers, by loose name.
    Zip(ZipArchive<Box<dyn Source>>, HashMap<String, (PathBuf, usize)>),
}

fn loose(name: impl AsRef<Path>) -> String {
    deunicode::deunicode(&name.as_ref().to_string_lossy()).to_lowercase()
}

/// Follows a name's `..` by their spelling. None if they climb above the root.
fn joined(folder: &Path, name: &str) -> Option<PathBuf> {
    let mut path = folder.to_owned();
    for part in Path::new(&name.replace('\\', "/")).components() {
        match part {
            Component::ParentDir => path.pop().then_some(())?,
            Component::CurDir => {}
            other => path.push(other),
        }
    }
    Some(path)
}

impl Place {
    pub fn folder(top: &Path) -> Result<Self> {
        Ok(Self::Folder(top.canonicalize().context("cannot open it")?, HashMap::new()))
    }

    pub fn zip(source: Box<dyn Source>) -> Result<Self> {
        let archive =
            ZipArchive::new(source).context("it is not a ZIP file, or it is cut short or damaged")?;
        let file = |number| {
            let name = archive.name_for_index(number)?.ok()?;
            let path = joined(Path::new("/"), &name).filter(|_| !name.ends_with('/'))?;
            Some((loose(&path), (path, number)))
        };
        let files = (0..archive.len()).filter_map(file).collect();
        Ok(Self::Zip(archive, files))
    }

    /// An archive's files in order, without a Mac's hidden ones.
    pub fn archived(&self) -> Vec<PathBuf> {
        let Self::Zip(_, files) = self else { return Vec::new() };
        let is_visible = |(path, _): &&(PathBuf, usize)| !path.to_string_lossy().contains("/.");
        let mut files: Vec<_> = files.values().filter(is_visible).collect();
        files.sort_by_key(|(_, number)| number);
        files.into_iter().map(|(path, _)| path.clone()).collect()
    }

    /// The file that a name means from a folder, if there is one. A name that leads outside is an error.
    pub fn find(&mut self, folder: &Path, name: &str) -> Result<Option<PathBuf>> {
        let outside =
            || format!("`{}` lies outside the place that the instrument came from", typed::excerpt(name));
        let path = joined(folder, name).with_context(outside)?;
        let (top, listings) = match self {
            Self::Zip(_, files) => return Ok(files.get(&loose(&path)).map(|(path, _)| path.clone())),
            Self::Folder(top, listings) => (&*top, listings),
        };
        let mut found = top.clone();
        for part in path.strip_prefix(top).ok().with_context(outside)? {
            let exact = Some(found.join(part)).filter(|exact| exact.symlink_metadata().is_ok());
            let list = |folder: &PathBuf| {
                let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
                entries.map(|entry| (loose(entry.file_name()), entry.path())).collect()
            };
            let next =
                exact.or_else(|| listings.entry(found).or_insert_with_key(list).get(&loose(part)).cloned());
            let Some(next) = next else { return Ok(None) };
            // A link may lead anywhere.
            found = if next.is_symlink() { next.canonicalize().ok().with_context(outside)? } else { next };
            ensure!(found.starts_with(top), outside());
        }
        Ok(Some(found))
    }

    /// For a path that [`Self::find`] or [`Self::archived`] gave.
    pub fn open(&mut self, path: &Path) -> Result<Box<dyn Source>> {
        if matches!(self, Self::Folder(..)) {
            return audio_file::source(path);
        }
        let bytes = self.read(path, LARGEST_ENTRY_MIB << 20)?;
        let too_large =
            || format!("it is larger than {LARGEST_ENTRY_MIB} MiB, the limit for a file in an archive");
        Ok(Box::new(Cursor::new(bytes.with_context(too_large)?)))
    }

    /// None if it has more than `most` bytes.
    pub fn read(&mut self, path: &Path, most: u64) -> Result<Option<Vec<u8>>> {
        let mut bytes = Vec::new();
        let read = match self {
            Self::Folder(..) => audio_file::source(path)?.take(most + 1).read_to_end(&mut bytes),
            Self::Zip(archive, files) => {
                let entry = archive.by_index(files[&loose(path)].1).context("it cannot be unpacked")?;
                if entry.size() > most {
                    return Ok(None);
                }
                entry.take(most + 1).read_to_end(&mut bytes)
            }
        };
        Ok((read.context("cannot read it")? as u64 <= most).then_some(bytes))
    }
}
