//! Taking the library, or one sound, to a stick, and adding one item from there.
//!
//! A backup is a library in its own right, which `--data` can play from. It is given its name only when it is whole.

use super::listing::Listing;
use super::{Library, disk};
use crate::sound::{Collection, Item, Sound, kinds};
use anyhow::{Context, Result};
use std::cmp::Reverse;
use std::path::{Path, PathBuf};

const BACKUP: &str = "tutti-backup-";

/// A backup on a stick.
#[derive(Clone, Debug, PartialEq)]
pub struct Backup {
    pub folder: PathBuf,
    /// Later backups have higher numbers. The instrument does not know the date.
    pub number: u32,
    /// How many sounds, performances and set lists it has.
    pub items: usize,
}

fn numbered_backups(stick: &Path) -> Result<impl Iterator<Item = (u32, PathBuf)>> {
    let paths = kinds::visible(stick).with_context(|| stick.display().to_string())?;
    Ok(paths
        .into_iter()
        .filter_map(|path| Some((path.file_name()?.to_str()?.strip_prefix(BACKUP)?.parse().ok()?, path))))
}

/// Those on a stick, newest first.
pub fn backups(stick: &Path) -> Result<Vec<Backup>> {
    let describe = |(number, folder): (u32, PathBuf)| {
        let count = |collection| Listing::of(Some(&folder), collection, &[]).paths.len();
        Backup { items: Collection::ALL.into_iter().map(count).sum(), folder, number }
    };
    let mut backups: Vec<_> = numbered_backups(stick)?.map(describe).collect();
    backups.sort_by_key(|backup| Reverse(backup.number));
    Ok(backups)
}

/// Fills a hidden folder on the stick, and then gives it its name.
fn publish(folder: &Path, fill: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    let stick = folder.parent().context("it has no folder")?;
    let draft = tempfile::Builder::new()
        .prefix(".tutti-")
        .tempdir_in(stick)
        .map_err(|error| std::io::Error::from(error.kind()));
    let draft = draft.with_context(|| format!("cannot write in {}", stick.display()))?;
    fill(draft.path())?;
    disk::rename(draft.path(), folder)?;
    Ok(folder.into())
}

impl Library {
    /// Where the songs and takes that go to a stick are put.
    pub fn on_stick(stick: &Path) -> Self {
        Self::open_lazily(Some(stick.join("tutti-recordings")))
    }

    /// Copies everything of the player's, byte for byte, into a new folder on the stick.
    pub fn backup(&self, stick: &Path) -> Result<PathBuf> {
        let library = self.own_folder()?;
        let number = numbered_backups(stick)?.max().map_or(1, |(last, _)| u64::from(last) + 1);
        let mut paths = Vec::new();
        for folder in
            kinds::folders().chain([""]).map(|name| library.join(name)).filter(|folder| folder.exists())
        {
            // A folder that cannot be read must not pass for an empty one.
            paths.extend(kinds::visible(&folder).with_context(|| folder.display().to_string())?);
        }
        publish(&stick.join(format!("{BACKUP}{number}")), |draft| {
            let mut files = paths.iter().filter(|path| path.is_file());
            files.try_for_each(|path| disk::copy_file(path, &draft.join(path.strip_prefix(library)?)))
        })
    }

    /// Writes a sound and the files that it names into a new folder on the stick. Returns the sound's file.
    pub fn export(&self, sound: &Sound, stick: &Path) -> Result<PathBuf> {
        let (stem, mut sound) = (disk::slug(&sound.name), sound.clone());
        let mut folders =
            (1..).map(|n| stick.join(if n == 1 { stem.clone() } else { format!("{stem}-{n}") }));
        let file_name = format!("{stem}.toml");
        let folder = publish(
            &folders.find(|folder| !folder.exists()).expect("there are more numbers than folders"),
            |draft| {
                let exported = Self::open(Some(draft.into()));
                for (param, kind, name) in kinds::files_of(&sound.patch) {
                    sound.patch.set_text(param, &exported.copy_whole(kind, &self.locate(kind, &name)?)?);
                }
                disk::store(&draft.join(&file_name), &Item::Sound(sound.into()).text())
            },
        )?;
        Ok(folder.join(file_name))
    }

    /// Adds a sound, performance or set list from a file, with the files that it names. It replaces nothing: if its
    /// name is taken by something else, it gets a number.
    pub fn import_item(&mut self, path: &Path) -> Result<Item> {
        kinds::ensure_regular(path)?;
        let mut item = self.read(path)?;
        for patch in item.patches_mut() {
            for (_, kind, name) in kinds::files_of(patch) {
                self.locate(kind, &name).with_context(|| path.display().to_string())?;
            }
            self.adopt_files(patch)?;
        }
        if self.item(item.collection(), item.name()).is_ok_and(|own| own == item) {
            return Ok(item);
        }
        item.rename(&self.free_name(item.collection(), item.name()));
        self.save(item)
    }
}
