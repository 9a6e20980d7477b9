//! The changes that can be asked of the library, and what each leads to once the storage thread has made it.

use super::EditorEvent;
use super::autosave::{Write, Written};
use super::document::{Document, Selection};
use super::operation::Operation;
use super::rig::sampling;
use crate::engine::Progress;
use crate::formats::dx7;
use crate::param::{FileKind, Framing, Param, Scope};
use crate::sound::{
    Collection, Discarded, ImportedBank, Item, Library, Performance, SetList, Settings, Sound, UnusedFile,
    choices_that_suit, remove_file, tidy_category,
};
use anyhow::{Context, Result, ensure};
use std::io::Write as _;
use std::path::PathBuf;

pub enum LibraryRequest {
    /// Adds an item, or replaces the player's own of that name. The selection is where in the document it is from.
    Save(Item, Option<Selection>),
    /// Stores an edit of a set list, with no event.
    WriteSetList(SetList),
    /// Deleting the open set list closes it.
    Delete(Collection, String),
    /// Brings an item back from the trash.
    Recover(Discarded),
    /// Removes an item from the trash.
    Erase(Discarded),
    /// Deletes imported files, unless an item or one of the names that follow has come to name one.
    DeleteUnused(Vec<UnusedFile>, Vec<String>),
    SetFavourite(Collection, String, bool),
    /// Checks a file and copies it in. The selected sound, or the settings, then name the copy.
    ImportFile(PathBuf, Selection, Param),
    /// Adds a sound, performance or set list with the files that it names, and recalls it.
    ImportItem(PathBuf),
    /// Makes sounds of a file's or a folder's instruments, and recalls the first. It reads nothing outside the second path.
    ImportBank(PathBuf, PathBuf),
    /// Makes sounds of DX7 voices from a port. It recalls a lone voice, which is how a librarian has one heard.
    ImportDumps(Vec<u8>),
    /// Adds a MIDI file of what was played before this frame to the songs.
    KeepIdea(Vec<u8>, u64),
    /// Copies a song or a take into the library or, with a stick, to that.
    CopyFile(FileKind, PathBuf, Option<PathBuf>),
    /// Deletes a song or a take for good.
    DeleteFile(PathBuf),
    /// Makes a sound of a take, and gives it to a part.
    SampleTake(PathBuf, usize),
    /// Reads the library again. It holds what `settings.toml` was last known to have.
    Rescan(Option<Box<Settings>>),
    Autosave(Box<Write>),
}

pub enum Outcome {
    /// The library has changed: what the document has to do about it, and what to tell the player.
    Changed(Option<Operation>, Option<EditorEvent>),
    /// A file has been copied in under this name, for a setting.
    ImportedSetting(Param, String),
    KeptIdea(String, u64),
    /// With the stored settings, if they are not the known ones.
    Rescanned(Result<Option<Box<Settings>>>),
    Autosaved(Written),
}

impl LibraryRequest {
    /// Saves the selected sound, or with [`Collection::Performances`] all the parts, from the first of `versions` that
    /// has it. A program change since the selection was made therefore never puts another sound under this name.
    pub(super) fn save<'a>(
        collection: Collection,
        of: Selection,
        (name, category): (&str, &str),
        mut versions: impl Iterator<Item = &'a Document>,
    ) -> Result<Self> {
        const GONE: &str = "another sound has been loaded since";
        let (name, category) = (name.into(), tidy_category(category));
        let item = if collection == Collection::Performances {
            let performance =
                &versions.find(|document| document.loads == of.loads).context(GONE)?.performance;
            ensure!(performance.sound_count() > 0, "no part has a sound");
            Item::Performance(Performance { name, category, ..performance.clone() }.into())
        } else {
            let sound = versions.find(|document| document.has_sound_of(of)).context(GONE)?.sound(of.part);
            Item::Sound(
                Sound { name, category, ..sound.context("this part has no sound to save")?.clone() }.into(),
            )
        };
        Ok(Self::Save(item, Some(of)))
    }

    pub(super) fn is_import(&self) -> bool {
        matches!(
            self,
            Self::ImportFile(..)
                | Self::ImportItem(_)
                | Self::ImportBank(..)
                | Self::ImportDumps(_)
                | Self::CopyFile(..)
                | Self::SampleTake(..)
        )
    }

    /// The set list that it writes.
    pub(super) fn set_list(&self) -> Option<&SetList> {
        match self {
            Self::WriteSetList(list) | Self::Save(Item::SetList(list), _) => Some(list),
            _ => None,
        }
    }

    pub(super) fn perform(self, library: &mut Library, progress: &Progress) -> Result<Outcome> {
        Ok(match self {
            Self::Save(sent, of) => {
                let stored = library.save(sent.clone())?;
                let event = EditorEvent::Saved(stored.collection(), stored.name().into());
                Outcome::Changed(of.map(|of| Operation::MarkSaved { of, sent, stored }), Some(event))
            }
            Self::WriteSetList(list) => {
                library.save_set_list(&list)?;
                Outcome::Changed(None, None)
            }
            Self::Delete(collection, name) => {
                library.delete(collection, &name)?;
                let operation =
                    (collection == Collection::SetLists).then(|| Operation::CloseSetListNamed(name.clone()));
                Outcome::Changed(operation, Some(EditorEvent::Deleted(name)))
            }
            Self::Recover(item) => {
                library.recover(&item)?;
                Outcome::Changed(Some(Operation::RereadSetList), Some(EditorEvent::Recovered(item.name)))
            }
            Self::Erase(item) => {
                library.erase(&item)?;
                Outcome::Changed(None, Some(EditorEvent::Deleted(item.name)))
            }
            Self::DeleteUnused(files, loaded) => {
                library.delete_unused(&files, &loaded)?;
                let what = if let [file] = &files[..] {
                    file.name.clone()
                } else {
                    format!("{} files", files.len())
                };
                Outcome::Changed(None, Some(EditorEvent::Deleted(what)))
            }
            Self::SetFavourite(collection, name, is_favourite) => {
                library.set_favourite(collection, &name, is_favourite)?;
                Outcome::Changed(None, None)
            }
            Self::ImportFile(path, into, param) => {
                let kind = param.row().file.with_context(|| format!("{param} takes no file"))?;
                let name = library.import(kind, &path, Framing::Auto)?;
                if param.section().scope == Scope::Settings {
                    return Ok(Outcome::ImportedSetting(param, name));
                }
                Outcome::Changed(
                    Some(Operation::PlayFile(into, param, name.clone(), choices_that_suit(param, &path))),
                    Some(EditorEvent::Imported(name)),
                )
            }
            Self::ImportItem(path) => {
                library.rescan();
                let item = library.import_item(&path)?;
                let operation = Operation::Recall(item.collection(), item.name().into());
                Outcome::Changed(Some(operation), Some(EditorEvent::Imported(item.name().into())))
            }
            Self::ImportBank(path, within) => {
                progress.set(Some(("Importing", 0.0)));
                let imported =
                    library.import_bank(&path, &within, &|share| progress.set(Some(("Importing", share))));
                progress.set(None);
                let imported = imported?;
                let operation = Operation::Recall(Collection::Sounds, imported.sounds[0].0.name.clone());
                Outcome::Changed(Some(operation), Some(EditorEvent::Imported(summary(&imported))))
            }
            Self::ImportDumps(bytes) => {
                let imported = library.import_voices(
                    &dx7::parse(&bytes).context("a DX7 dump")?,
                    "DX7 by MIDI",
                    &|_| {},
                )?;
                let lone = (imported.sounds.len() == 1).then(|| imported.sounds[0].0.name.clone());
                let operation = lone.map(|name| Operation::Recall(Collection::Sounds, name));
                Outcome::Changed(operation, Some(EditorEvent::Imported(summary(&imported))))
            }
            Self::KeepIdea(bytes, end) => Outcome::KeptIdea(
                library.keep(FileKind::Song, "idea.mid", |mut file| Ok(file.write_all(&bytes)?))?,
                end,
            ),
            Self::CopyFile(kind, path, None) => Outcome::Changed(
                None,
                Some(EditorEvent::Imported(library.import(kind, &path, Framing::Auto)?)),
            ),
            Self::CopyFile(kind, path, Some(stick)) => {
                let name = Library::on_stick(&stick).import(kind, &path, Framing::Auto)?;
                Outcome::Changed(None, Some(EditorEvent::Done(format!("{name} is on the stick"))))
            }
            Self::DeleteFile(path) => {
                remove_file(&path)?;
                Outcome::Changed(
                    None,
                    Some(EditorEvent::Deleted(path.file_name().unwrap_or_default().display().to_string())),
                )
            }
            Self::SampleTake(path, part) => {
                let sound = sampling::sound_of(&path, library)?;
                let event = EditorEvent::Done(format!("C4 plays {}", sound.name));
                Outcome::Changed(Some(Operation::ChooseSound(part, sound.into())), Some(event))
            }
            Self::Rescan(known) => {
                library.rescan();
                let stored = library.read_settings().map(|stored| Some(Box::new(stored)));
                Outcome::Rescanned(stored.map(|stored| if stored == known { None } else { stored }))
            }
            Self::Autosave(write) => Outcome::Autosaved(write.perform(library)),
        })
    }
}

/// Such as "128 sounds, without the sends to chorus and reverb".
fn summary(ImportedBank { sounds, ignored }: &ImportedBank) -> String {
    let what =
        if let [(only, _)] = &sounds[..] { only.name.clone() } else { format!("{} sounds", sounds.len()) };
    let ignored: Vec<_> = ignored.iter().map(String::as_str).collect();
    if ignored.is_empty() { what } else { format!("{what}, without {}", ignored.join(", ")) }
}
