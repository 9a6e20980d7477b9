//! Bringing a backup into the library. The stick is read between turns at the library's folder, and each turn is short,
//! so that saves go on meanwhile.

use super::{Entry, Library, preferences};
use crate::param::{FileKind, Patch};
use crate::sound::{Collection, Item, Settings, kinds};
use anyhow::{Context, Result, ensure};
use std::collections::HashMap;
use std::path::Path;

const ITEMS_PER_TURN: usize = 16;

/// What to do where the library has something else under a name that the backup has.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Clash {
    Keep,
    Replace,
}

#[derive(Debug, Default, PartialEq)]
pub struct Restored {
    pub added: usize,
    pub replaced: usize,
    /// What clashed and was left as it is, such as "the sound “Pad”" or "the settings".
    pub kept: Vec<String>,
    /// Why each of the backup's unreadable files was passed over.
    pub problems: Vec<String>,
}

struct Restore {
    library: Library,
    backup: Library,
    clash: Clash,
    /// An import that meets another of its name takes a new one, and the sounds that name it must follow.
    file_names: HashMap<(FileKind, String), String>,
    restored: Restored,
}

impl Library {
    /// Adds what a backup has and the library lacks, at its old program number where that is free. It can be run
    /// again after a failure, or with another answer to a clash. Follow it with [`Self::rescan`].
    pub fn restore(&self, folder: &Path, clash: Clash) -> Result<Restored> {
        kinds::visible(folder).with_context(|| folder.display().to_string())?;
        let (library, backup) = (self.clone(), Self::open(Some(folder.into())));
        let mut restore =
            Restore { library, backup, clash, file_names: HashMap::new(), restored: Restored::default() };
        restore.files()?;
        Collection::ALL.into_iter().try_for_each(|collection| restore.items(collection))?;
        restore.settings()?;
        let favourites = preferences::favourites(Some(folder));
        self.take_turn().and_then(|_turn| self.write_stars(&favourites, true))?;
        // A stick that was pulled out looks like a backup with nothing more in it.
        ensure!(folder.is_dir(), "{}: it went away before everything was restored", folder.display());
        Ok(restore.restored)
    }
}

impl Restore {
    fn files(&mut self) -> Result<()> {
        for kind in kinds::ALL {
            let mut paths = self.backup.imported(kind);
            paths.sort();
            for path in paths {
                let old_name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
                self.file_names.insert((kind, old_name), self.library.copy_in(kind, &path)?);
            }
        }
        Ok(())
    }

    fn items(&mut self, collection: Collection) -> Result<()> {
        self.library.refresh(collection);
        let mut entries: Vec<_> =
            self.backup.entries(collection).iter().filter(|entry| !entry.is_factory()).cloned().collect();
        // Those that need a new number go last, so that they take none that another item could have kept.
        entries.sort_by_key(|entry| self.library.catalogue(collection).numbered(entry.program).is_some());
        for entries in entries.chunks(ITEMS_PER_TURN) {
            let mut items = Vec::new();
            for entry in entries {
                let read = self.read(entry);
                items.extend(self.restored.readable(read).map(|item| (item, entry.program)));
            }
            let _turn = self.library.begin_change(collection)?;
            items.iter().try_for_each(|(item, program)| self.store(item, *program))?;
        }
        Ok(())
    }

    /// An item of the backup, naming the library's copies of its files.
    fn read(&self, entry: &Entry) -> Result<Item> {
        let mut item = self.backup.item(entry.collection, &entry.name)?;
        item.patches_mut().into_iter().try_for_each(|patch| self.follow_files(patch))?;
        if let Item::SetList(list) = &mut item {
            for song in list.steps.iter_mut().filter_map(|step| step.song.as_mut()) {
                self.file_names
                    .get(&(FileKind::Song, song.clone()))
                    .into_iter()
                    .for_each(|name| song.clone_from(name));
            }
        }
        Ok(item)
    }

    fn follow_files(&self, patch: &mut Patch) -> Result<()> {
        for (param, kind, name) in patch.files() {
            self.file_names.get(&(kind, name)).into_iter().for_each(|name| patch.set_text(param, name));
        }
        self.library.adopt_files(patch)
    }

    fn store(&mut self, item: &Item, program: u32) -> Result<()> {
        let (collection, name) = (item.collection(), item.name());
        let own = self.library.own_file(collection, name);
        let is_same = own.map(|_| self.library.item(collection, name).is_ok_and(|own| own == *item));
        if self.restored.should_write(format!("the {} “{name}”", collection.noun()), is_same, self.clash)
        {
            self.library.store(item, Some(program))?;
        }
        Ok(())
    }

    fn settings(&mut self) -> Result<()> {
        let read = self.restored.readable(self.backup.read_settings());
        let Some(mut settings) = read.filter(|read| *read != Settings::default()) else { return Ok(()) };
        self.follow_files(&mut settings.patch)?;
        let _turn = self.library.take_turn()?;
        let own = self.library.read_settings().ok();
        let is_same = (own != Some(Settings::default())).then(|| own.as_ref() == Some(&settings));
        if self.restored.should_write("the settings".into(), is_same, self.clash) {
            self.library.set_settings_aside()?;
            self.library.save_settings(&settings)?;
        }
        Ok(())
    }
}

impl Restored {
    fn readable<T>(&mut self, read: Result<T>) -> Option<T> {
        read.inspect_err(|error| self.problems.push(format!("{error:#}"))).ok()
    }

    /// Counts one item, and says whether to write it. `is_same` is `None` if the library has none of that name.
    fn should_write(&mut self, what: String, is_same: Option<bool>, clash: Clash) -> bool {
        match (is_same, clash) {
            (None, _) => self.added += 1,
            (Some(false), Clash::Replace) => self.replaced += 1,
            (Some(false), Clash::Keep) => self.kept.push(what),
            (Some(true), _) => {}
        }
        is_same.is_none_or(|is_same| !is_same && clash == Clash::Replace)
    }
}
