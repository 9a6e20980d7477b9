//! The list of the items in one collection, with a name and a program number for each item that no other has.

use super::disk;
use super::entry::{self, Entry};
use super::listing::Listing;
use super::numbering::{self, FIRST_OWN_PROGRAM};
use crate::sound::Collection;
use crate::sound::fields::tidy_name;
use anyhow::{Context, Result};
use std::collections::{BTreeMap, HashMap};

#[derive(Clone, Default)]
pub struct Catalogue {
    /// By program number.
    entries: Vec<Entry>,
    /// By name in lower case.
    programs: HashMap<String, u32>,
    /// The programs whose files do not have that number in their names yet.
    unpinned: Vec<u32>,
    /// The highest number that a deleted item had.
    last_deleted: Option<u32>,
}

impl Catalogue {
    /// Reads the listed files, except those that `known` has read and that have not changed.
    pub fn scan(listing: &Listing, known: &Self) -> Self {
        let Listing { collection, factory, last_deleted, .. } = *listing;
        let mut paths: Vec<_> = listing.paths.iter().filter(|path| path.is_file()).cloned().collect();
        // Of two with one number, the shorter name is the original and the longer a copy.
        paths.sort_by_cached_key(|path| (disk::split_number(path).0, path.as_os_str().len(), path.clone()));
        let (mut files, mut unnumbered) = (BTreeMap::new(), Vec::new());
        for path in paths {
            match disk::split_number(&path)
                .0
                .filter(|program| *program >= FIRST_OWN_PROGRAM && !files.contains_key(program))
            {
                Some(program) => _ = files.insert(program, path),
                None => unnumbered.push(path),
            }
        }
        unnumbered.sort();
        let used: Vec<_> = files.keys().copied().chain(last_deleted).collect();
        let free = numbering::own_programs_after(collection, &used);
        let unpinned: Vec<_> =
            free.filter(|program| !files.contains_key(program)).take(unnumbered.len()).collect();
        let (mut entries, mut unread) = (Vec::new(), Vec::new());
        for (program, path) in files.into_iter().chain(unpinned.iter().copied().zip(unnumbered)) {
            match known.numbered(program).filter(|entry| entry.is_up_to_date(&path)) {
                Some(entry) => entries.push(Entry { is_favourite: false, ..entry.clone() }),
                None => unread.push((program, path)),
            }
        }
        entries.extend(entry::read_all(collection, &unread));
        entries.sort_by_key(|entry| entry.program);
        let mut catalogue = Self { unpinned, last_deleted, ..Self::default() };
        entries.into_iter().for_each(|entry| catalogue.add(entry));
        // Last, so that if an update brings a name that the player has used, set lists keep meaning theirs.
        for (program, item) in factory {
            catalogue.add(Entry::new(collection, *program, None).describing(item));
        }
        listing.favourites.iter().for_each(|name| catalogue.mark(name, true));
        catalogue
    }

    fn add(&mut self, mut entry: Entry) {
        // A duplicate name gets the program number added, as that stays the same when other items come and go.
        if entry.name.is_empty() || self.named(&entry.name).is_some() {
            entry.name = self.free_name(&numbered(&entry.name, entry.program));
            entry.is_renamed = true;
        }
        self.put(entry);
    }

    /// Adds an entry, or replaces the one with its name and number.
    pub fn put(&mut self, entry: Entry) {
        self.programs.insert(entry.name.to_lowercase(), entry.program);
        match self.place(entry.program) {
            Ok(index) => self.entries[index] = entry,
            Err(index) => self.entries.insert(index, entry),
        }
    }

    fn mark(&mut self, name: &str, is_favourite: bool) {
        if let Some(Ok(index)) = self.programs.get(&key(name)).map(|&program| self.place(program)) {
            self.entries[index].is_favourite = is_favourite;
        }
    }

    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub fn named(&self, name: &str) -> Option<&Entry> {
        self.numbered(*self.programs.get(&key(name))?)
    }

    pub fn numbered(&self, program: u32) -> Option<&Entry> {
        self.place(program).ok().map(|index| &self.entries[index])
    }

    fn place(&self, program: u32) -> Result<usize, usize> {
        self.entries.binary_search_by_key(&program, |entry| entry.program)
    }

    pub fn free_name(&self, wanted: &str) -> String {
        let stem = wanted
            .rsplit_once(' ')
            .filter(|(_, last)| last.parse::<u8>().is_ok())
            .map_or(wanted, |(stem, _)| stem);
        let mut names = std::iter::once(wanted.to_owned()).chain((2..).map(|number| numbered(stem, number)));
        names
            .find(|name| !name.is_empty() && self.named(name).is_none())
            .expect("there are more numbers than names")
    }

    /// The preferred number if it is free, or else the one after the last that the player has used.
    pub fn free_program(&self, collection: Collection, preferred: Option<u32>) -> Result<u32> {
        let own = self.entries.iter().filter(|entry| !entry.is_factory()).map(|entry| entry.program);
        let used: Vec<_> = own.chain(self.last_deleted).collect();
        let preferred = preferred.filter(|&program| program >= FIRST_OWN_PROGRAM);
        let mut programs = preferred.into_iter().chain(numbering::own_programs_after(collection, &used));
        programs.find(|&program| self.numbered(program).is_none()).context("every program number is taken")
    }

    /// Writes its number into the name of each file that was put here by hand. Until then such files are numbered
    /// after the last, and a save or a delete would move them. They are renamed in rising order, so a power cut moves none.
    pub fn pin_numbers(&mut self) -> Result<()> {
        while let Some(&program) = self.unpinned.first() {
            let index = self.place(program).expect("nothing is removed before this");
            let Entry { path: Some(path), .. } = &mut self.entries[index] else {
                unreachable!("it is a file")
            };
            let pinned = path.with_file_name(format!("{program}-{}.toml", disk::split_number(path).1));
            disk::rename(path, &pinned)?;
            *path = pinned;
            self.unpinned.remove(0);
        }
        Ok(())
    }
}

/// What two names that stand for the same item have in common.
pub fn key(name: &str) -> String {
    tidy_name(name).to_lowercase()
}

/// Adds a number to a name, which is shortened if need be so that the number is never cut off.
fn numbered(name: &str, number: u32) -> String {
    tidy_name(&format!("{} {number}", name.chars().take(50).collect::<String>()))
}
