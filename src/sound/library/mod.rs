//! The library: the factory's sounds together with the player's own, which are plain files in one folder.
//!
//! ```text
//! sounds/128-my-pad.toml  performances/  set-lists/     the number in a file's name is its program
//! tables/ recordings/ impulses/ networks/ models/ scales/ keymaps/     imported files, never changed once there
//! songs/ takes/                                         MIDI files, and recordings of the output
//! settings.toml  favourites.toml  numbers.toml  state.toml
//! trash/                                                the last items that were replaced or deleted
//! ```
//!
//! There is no index to go stale or be damaged, and each change is one file replaced in one step. Opening the
//! library never fails and never writes. Several threads or instances may change one folder at once.

mod backup;
mod banks;
mod catalogue;
mod changes;
pub(super) mod disk;
mod entry;
mod imports;
mod listing;
mod lock;
pub(super) mod numbering;
mod preferences;
mod restore;
mod state;
mod trash;
mod unused;

pub use backup::{Backup, backups};
pub use banks::{ImportedBank, makes_sounds};
pub use disk::{make_folder, remove as remove_file};
pub use entry::Entry;
#[cfg(any(test, fuzzing))]
pub use preferences::parse_favourites;
pub use restore::{Clash, Restored};
pub use state::LastState;
pub use trash::{Discarded, Fate};
pub use unused::UnusedFile;

use super::fields::tidy_name;
use super::{Collection, Item, Performance, SetList, Sound, Step, factory, kinds};
use crate::formats::typed;
use anyhow::{Context, Result};
use catalogue::{Catalogue, key};
use listing::{LazyCatalogue, Listing};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

/// A clone is cheap, and sees the catalogues as they were when it was made.
#[derive(Clone)]
pub struct Library {
    folder: Option<PathBuf>,
    factory: [factory::Items; 3],
    catalogues: [Arc<LazyCatalogue>; 3],
    /// The file that the last edit of a set list wrote.
    last_edit: Option<disk::Stamp>,
    /// Held by the one instance that may write `state.toml`, and shared with its clones.
    state_claim: Arc<Mutex<state::StateClaim>>,
}

impl Library {
    /// With no folder it has the factory's sounds, and nothing can be saved.
    pub fn open(folder: Option<PathBuf>) -> Self {
        let library = Self::open_lazily(folder);
        library.finish_opening();
        library
    }

    /// Leaves a large collection unread until its list is needed, so that the first sound need not wait for it.
    pub fn open_lazily(folder: Option<PathBuf>) -> Self {
        Self::with_factory(folder, Collection::ALL.map(factory::items))
    }

    /// Reads what [`Self::open_lazily`] has left, for this library and its clones.
    pub fn finish_opening(&self) {
        Collection::ALL.into_iter().for_each(|collection| _ = self.catalogue(collection));
    }

    pub(super) fn with_factory(folder: Option<PathBuf>, factory: [factory::Items; 3]) -> Self {
        let folder = folder.map(|folder| std::path::absolute(&folder).unwrap_or(folder));
        let catalogues = Collection::ALL.map(|collection| {
            Arc::new(LazyCatalogue::new(Listing::of(
                folder.as_deref(),
                collection,
                factory[collection as usize],
            )))
        });
        Self { folder, factory, catalogues, last_edit: None, state_claim: Arc::default() }
    }

    pub fn default_folder() -> Option<PathBuf> {
        let variable = |name| std::env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
        Some(
            variable("XDG_DATA_HOME").or_else(|| Some(variable("HOME")?.join(".local/share")))?.join("tutti"),
        )
    }

    pub fn folder(&self) -> Option<&Path> {
        self.folder.as_deref()
    }

    fn own_folder(&self) -> Result<&Path> {
        self.folder().context("there is no folder for the library: name one with --data")
    }

    /// Reads the folder again, after someone else has changed it.
    pub fn rescan(&mut self) {
        Collection::ALL.into_iter().for_each(|collection| self.refresh(collection));
    }

    fn refresh(&mut self, collection: Collection) {
        let listing = Listing::of(self.folder(), collection, self.factory[collection as usize]);
        let catalogue = &mut self.catalogues[collection as usize];
        *catalogue = Arc::new(catalogue.refreshed(listing));
    }

    fn catalogue(&self, collection: Collection) -> &Catalogue {
        self.catalogues[collection as usize].get()
    }

    fn catalogue_mut(&mut self, collection: Collection) -> &mut Catalogue {
        Arc::make_mut(&mut self.catalogues[collection as usize]).get_mut()
    }

    /// In the order of their program numbers.
    pub fn entries(&self, collection: Collection) -> &[Entry] {
        self.catalogue(collection).entries()
    }

    /// By name, in any letter case.
    pub fn find(&self, collection: Collection, name: &str) -> Option<&Entry> {
        self.catalogue(collection).named(name)
    }

    /// What a program change with its bank chooses.
    pub fn at_midi_program(&self, number: u32) -> Option<&Entry> {
        let (collection, program) = numbering::from_midi(number);
        self.catalogue(collection).numbered(program)
    }

    /// The wanted name, with a number after it if it is taken.
    pub fn free_name(&self, collection: Collection, wanted: &str) -> String {
        self.catalogue(collection).free_name(&tidy_name(wanted))
    }

    fn locate_item(&self, collection: Collection, name: &str) -> Option<Entry> {
        self.catalogues[collection as usize].locate(name)
    }

    fn require(&self, collection: Collection, name: &str) -> Result<Entry> {
        self.locate_item(collection, name).with_context(|| {
            let nearest =
                crate::param::nearest(name, self.entries(collection).iter().map(|entry| entry.name.as_str()));
            let hint = nearest.map(|nearest| format!("; the nearest is `{nearest}`")).unwrap_or_default();
            format!("there is no {} `{}`{hint}", collection.noun(), typed::excerpt(name))
        })
    }

    pub fn item(&self, collection: Collection, name: &str) -> Result<Item> {
        let entry = self.require(collection, name)?;
        let mut item = match &entry.path {
            Some(path) => {
                // A sound may start from the factory's only, so that no chain of them can be a circle.
                let lookup = |name: &str| match collection {
                    Collection::Sounds => {
                        factory::sound(name).with_context(|| format!("there is no factory sound `{name}`"))
                    }
                    _ => self.sound(name),
                };
                let item =
                    typed::read(path).and_then(|text| Item::parse(&text, name, Some(collection), &lookup));
                let mut item = item.with_context(|| path.display().to_string())?;
                item.patches_mut().into_iter().for_each(|patch| self.resolve_files_beside(path, patch));
                item
            }
            None => {
                let mut items = self.factory[collection as usize].iter();
                items
                    .find(|(program, _)| *program == entry.program)
                    .expect("it was listed from there")
                    .1
                    .clone()
            }
        };
        item.rename(&entry.name);
        Ok(item)
    }

    pub fn sound(&self, name: &str) -> Result<Sound> {
        let Item::Sound(sound) = self.item(Collection::Sounds, name)? else {
            unreachable!("a collection has one kind")
        };
        Ok(*sound)
    }

    pub fn performance(&self, name: &str) -> Result<Performance> {
        self.as_performance(Collection::Performances, name)
    }

    /// `None` if there is none or it cannot be read. It is quick where [`Self::sound`] would search for a similar name.
    pub fn stored_sound(&self, name: &str) -> Option<Sound> {
        self.locate_item(Collection::Sounds, name).and_then(|_| self.sound(name).ok())
    }

    pub fn stored_performance(&self, name: &str) -> Option<Performance> {
        self.locate_item(Collection::Performances, name).and_then(|_| self.performance(name).ok())
    }

    /// What the whole instrument plays when a sound or a performance is chosen.
    pub fn as_performance(&self, collection: Collection, name: &str) -> Result<Performance> {
        self.item(collection, name)?.into_performance()
    }

    /// What a set list's step loads, if anything.
    pub fn loaded_by(&self, step: &Step) -> Result<Option<Performance>> {
        step.item.as_ref().map(|(collection, name)| self.as_performance(*collection, name)).transpose()
    }

    pub fn set_list(&self, name: &str) -> Result<SetList> {
        let Item::SetList(list) = self.item(Collection::SetLists, name)? else {
            unreachable!("a collection has one kind")
        };
        Ok(list)
    }

    /// A file from anywhere, which may name this library's sounds.
    pub fn read(&self, path: &Path) -> Result<Item> {
        Item::read(path, &|name| self.sound(name))
    }

    /// Finds an item by its name in any collection, or else reads `wanted` as a file's path.
    pub fn resolve(&self, wanted: &str) -> Result<Item> {
        let path = Path::new(wanted);
        match Collection::ALL.into_iter().find(|&collection| self.locate_item(collection, wanted).is_some()) {
            Some(collection) => self.item(collection, wanted),
            None if path.exists() || wanted.contains('/') || kinds::has_extension(path, &["toml"]) => {
                self.read(path)
            }
            None => self.item(Collection::Sounds, wanted),
        }
    }

    /// The names of the set lists that have an item as a step.
    pub fn set_lists_with(&self, collection: Collection, name: &str) -> Vec<String> {
        let is_it = |step: &Step| {
            step.item.as_ref().is_some_and(|own| (own.0, key(&own.1)) == (collection, key(name)))
        };
        let lists =
            self.entries(Collection::SetLists).iter().filter_map(|entry| self.set_list(&entry.name).ok());
        lists.filter(|list| list.steps.iter().any(is_it)).map(|list| list.name).collect()
    }

    #[cfg(test)]
    pub fn has_read(&self, collection: Collection) -> bool {
        self.catalogues[collection as usize].is_read()
    }
}
