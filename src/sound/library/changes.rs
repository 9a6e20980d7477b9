//! Saving and deleting. Each change takes its turn and looks at the folder first, so it never acts on a list that
//! another instance or the player's own hand has made stale. What it replaces or deletes goes to the trash.

use super::disk::{self, Stamp};
use super::lock::FolderLock;
use super::trash::TRASH;
use super::{Entry, Fate, Library};
use crate::sound::fields::tidy_name;
use crate::sound::{Collection, Item, SetList};
use anyhow::{Result, bail, ensure};
use std::path::{Path, PathBuf};

impl Library {
    /// Adds an item, or replaces the player's own of that name and keeps its program number. The files that it
    /// names are copied in first. Returns it as it was stored.
    ///
    /// An item that was not listed until now is not replaced, as the player cannot have been asked about it.
    pub fn save(&mut self, mut item: Item) -> Result<Item> {
        let (collection, name) = (item.collection(), tidy_name(item.name()));
        ensure!(!name.is_empty(), "a {} needs a name", collection.noun());
        let listed = self.find(collection, &name).map(Entry::is_factory);
        if listed == Some(true) {
            bail!("`{name}` is a factory {}: save it under another name", collection.noun());
        }
        item.rename(&name);
        item.patches_mut().into_iter().try_for_each(|patch| self.adopt_files(patch))?;
        let _turn = self.begin_change(collection)?;
        ensure!(
            listed.is_some() || self.find(collection, &name).is_none(),
            "another {} called `{name}` has appeared in the library: choose another name, or save again to replace it",
            collection.noun()
        );
        self.store(&item, None).map(|()| item)
    }

    /// Stores an edit. Of a run of edits, only the version before the first goes to the trash.
    pub fn save_set_list(&mut self, list: &SetList) -> Result<()> {
        let _turn = self.begin_change(Collection::SetLists)?;
        let item = Item::SetList(list.clone());
        let stamp = |library: &Self| library.find(Collection::SetLists, &list.name)?.stamp;
        match self.own_file(Collection::SetLists, &list.name) {
            Some(path) if stamp(self) == self.last_edit => {
                disk::store(&path, &item.text())?;
                self.refresh(Collection::SetLists);
            }
            _ => self.store(&item, None)?,
        }
        self.last_edit = stamp(self);
        Ok(())
    }

    /// No later item gets its program number or its star. The files that it named stay.
    pub fn delete(&mut self, collection: Collection, name: &str) -> Result<()> {
        let _turn = self.begin_change(collection)?;
        let Entry { path: Some(path), program, .. } = self.require(collection, name)? else {
            bail!("`{name}` is a factory {}, and cannot be deleted", collection.noun());
        };
        // Neither this nor the star may stop a delete on a full disk, where it is the way to make space.
        let _ = self.note_deleted(collection, program);
        disk::rename(&path, &self.place_in_trash(collection, &path, Fate::Deleted)?)?;
        self.trim_trash();
        let _ = self.write_stars(&[(collection, name.into())], false);
        self.refresh(collection);
        Ok(())
    }

    pub fn set_favourite(&mut self, collection: Collection, name: &str, is_favourite: bool) -> Result<()> {
        let name = self.require(collection, name)?.name;
        let _turn = self.take_turn()?;
        self.write_stars(&[(collection, name)], is_favourite)?;
        self.refresh(collection);
        Ok(())
    }

    /// One lock serves for every item and single file. It is the sounds' folder's, as the library's own is the state's.
    pub(super) fn take_turn(&self) -> Result<FolderLock> {
        Ok(FolderLock::wait_for(&self.own_folder()?.join(Collection::Sounds.folder())))
    }

    /// Until the lock is dropped, the collection's catalogue is what the disk has.
    pub(super) fn begin_change(&mut self, collection: Collection) -> Result<FolderLock> {
        let turn = self.take_turn()?;
        // It is made before it is needed, as by then the disk may be too full.
        let _ = disk::make_folder(&self.own_folder()?.join(TRASH));
        self.refresh(collection);
        self.catalogue_mut(collection).pin_numbers()?;
        Ok(turn)
    }

    pub(super) fn own_file(&self, collection: Collection, name: &str) -> Option<PathBuf> {
        self.find(collection, name)?.path.clone()
    }

    /// Within a change. `program` is the number that a new item gets if it is free.
    pub(super) fn store(&mut self, item: &Item, program: Option<u32>) -> Result<()> {
        let (collection, name) = (item.collection(), item.name());
        let (program, path) = self.place_for(collection, name, program, &disk::slug(name))?;
        self.write_item(collection, &path, item.text().as_bytes())?;
        let entry = Entry {
            is_favourite: self.find(collection, name).is_some_and(|old| old.is_favourite),
            stamp: Stamp::of(&path),
            ..Entry::new(collection, program, Some(path)).describing(item)
        };
        self.catalogue_mut(collection).put(entry);
        Ok(())
    }

    /// The number and file of the player's item of a name, or those for a new one.
    pub(super) fn place_for(
        &self,
        collection: Collection,
        name: &str,
        preferred: Option<u32>,
        stem: &str,
    ) -> Result<(u32, PathBuf)> {
        match self.find(collection, name) {
            Some(Entry { program, path: Some(path), .. }) => return Ok((*program, path.clone())),
            Some(_) => {}
            // A file that was removed by hand leaves its star behind.
            None => self.write_stars(&[(collection, name.into())], false)?,
        }
        let program = self.catalogue(collection).free_program(collection, preferred)?;
        Ok((program, self.own_folder()?.join(collection.folder()).join(format!("{program}-{stem}.toml"))))
    }

    /// Writes an item's file, once a copy of what that replaces is in the trash.
    pub(super) fn write_item(&self, collection: Collection, path: &Path, bytes: &[u8]) -> Result<()> {
        let write = || disk::copy(bytes, bytes.len() as u64, path);
        if !path.is_file() || std::fs::read(path).is_ok_and(|old| old == bytes) {
            return write();
        }
        disk::refuse_newer(path)?;
        let copy = self.place_in_trash(collection, path, Fate::Replaced)?;
        disk::copy_file(path, &copy)?;
        let written = write();
        if written.is_err() && disk::have_same_bytes(path, &copy).unwrap_or(false) {
            let _ = disk::remove(&copy);
        }
        self.trim_trash();
        written
    }
}
