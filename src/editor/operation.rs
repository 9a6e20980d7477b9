//! Every change that can be made to the document. The panel, MIDI and finished imports all go through these, so they
//! all meet the same history and the same rules for what is set aside.

use super::document::{Document, OpenSetList, Origin, Selection};
use super::history::Gesture;
use super::origins;
use super::request::LibraryRequest;
use super::set_aside::Reason;
use super::storage::Storage;
use super::workspace::Workspace;
use crate::param::Param;
use crate::sound::{Collection, Item, LoopEdit, PARTS, Performance, SetList, Sound, choices_that_suit};
use anyhow::{Context, Result};

/// A `usize` beside a sound or a parameter is a part. An edit changes the document that is heard, even a preview or the
/// demo. A load, or a change to the set list, first brings back the player's own.
#[derive(Debug, PartialEq)]
pub enum Operation {
    /// Sets the nearest value that a sound's or the performance's parameter can have.
    Set(usize, Param, f32),
    SetText(usize, Param, String),
    /// Moves a part's sound to other values as knobs would, so that held notes follow.
    EditSound(usize, Box<Sound>),
    /// Gives the library's file to the selected sound, if that is still loaded, and chooses the kind that plays it. Of the
    /// choices that follow, it makes those that then have an effect.
    PlayFile(Selection, Param, String, Vec<(Param, f32)>),

    /// Gives one part another sound, and leaves the rest.
    LoadSound(usize, Box<Sound>),
    /// The same, but in place of the only sound it replaces the performance too: see [`Document::choose_sound`].
    ChooseSound(usize, Box<Sound>),
    ClearPart(usize),
    /// Gives a channel of a General MIDI song its sound, in a part that is added for it.
    LoadSongSound {
        channel: u8,
        sound: Box<Sound>,
    },
    RemoveSongParts,
    /// Keeps a preview first, which is what they were played with. The number becomes the performance's tempo.
    EditLoops(Vec<LoopEdit>, Option<f32>),
    LoadPerformance(Box<Performance>),
    /// Gives the whole instrument to the library's sound or performance, or to a set list's first step.
    Recall(Collection, String),

    /// Opens a list and loads its first step, or with `None` closes the open one. A run of these is one step of undo.
    ChooseSetList(Option<SetList>),
    /// Straight after `ChooseSetList`, brings back the sounds that the first step has replaced.
    BringBackSounds,
    /// Replaces the open list with an edited one, at a step, and stores it. Nothing is loaded.
    EditSetList(SetList, usize),
    /// Counted from 0.
    GoToStep(usize),
    /// Stops at either end, and there loads nothing again: a second press of the footswitch must not replace edits.
    Step(i32),

    /// As `ChooseSound` would load it.
    PreviewSound(usize, Box<Sound>),
    PreviewPerformance(Box<Performance>),
    /// Plays a file from its path, without copying it into the library.
    PreviewFile(usize, Param, String),
    /// Makes the preview, if there is one, the player's own document. Undo leads back to what it replaced.
    KeepPreview,
    /// Brings back what was set aside for a reason, if anything was.
    End(Reason),

    Undo,
    Redo,

    /// Follows a save that has ended: see [`Document::mark_saved`].
    MarkSaved {
        of: Selection,
        sent: Item,
        stored: Item,
    },
    /// Follows the deletion of a set list.
    CloseSetListNamed(String),
    /// Takes the library's version of the open list, if it has one.
    RereadSetList,
}

impl Operation {
    /// What it is part of when it comes from the panel.
    pub(super) fn gesture(&self) -> Gesture {
        match *self {
            Self::Set(part, param, _) | Self::SetText(part, param, _) => Gesture::Turn { part, param },
            Self::ChooseSetList(_) => Gesture::ChooseSetList,
            Self::EditLoops(ref edits, _)
                if matches!(edits[..], [LoopEdit::SetSteps(..) | LoopEdit::SetGrid(..)]) =>
            {
                Gesture::TurnTrack
            }
            _ => Gesture::Single,
        }
    }

    pub(super) fn replaces_performance(&self) -> bool {
        matches!(
            self,
            Self::LoadPerformance(_)
                | Self::PreviewPerformance(_)
                | Self::Recall(..)
                | Self::ChooseSetList(Some(_))
                | Self::GoToStep(_)
                | Self::Step(_)
        )
    }

    pub(super) fn perform(
        self,
        gesture: Gesture,
        workspace: &mut Workspace,
        storage: &mut Storage,
    ) -> Result<()> {
        let library = storage.library();
        match self {
            Self::Set(part, param, value) => {
                workspace.edit(gesture, |document| document.set(part, param, value))
            }
            Self::SetText(part, param, text) => {
                workspace.edit(gesture, |document| document.set_text(part, param, &text))
            }
            Self::EditSound(part, sound) if workspace.front().sound(part).is_some() => {
                workspace.edit(gesture, |document| document.performance.parts[part] = Some(*sound))
            }
            Self::PlayFile(into, param, name, choices) => workspace
                .edit_selected(into, |document| document.play_file(into.part, param, &name, &choices)),

            Self::LoadSound(part, sound) | Self::EditSound(part, sound) => {
                let origin = origins::of_sound(&sound, library);
                workspace.commit(gesture, |document| document.load_sound(part, Some(*sound), origin));
            }
            Self::ChooseSound(part, sound) => {
                let origin = origins::of_sound(&sound, library);
                workspace.commit(gesture, |document| document.choose_sound(part, *sound, origin));
            }
            Self::ClearPart(part) => {
                workspace.commit(gesture, |document| document.load_sound(part, None, Origin::Library))
            }
            Self::LoadSongSound { channel, sound } => {
                let part = workspace.own().song_part_for(channel, &sound).with_context(|| {
                    format!("channel {} keeps its sound: all {PARTS} parts are in use", channel + 1)
                })?;
                let origin = origins::of_sound(&sound, library);
                workspace.commit(gesture, |document| document.give_channel_to(part, channel, *sound, origin));
            }
            Self::RemoveSongParts => workspace.commit(gesture, Document::remove_song_parts),
            Self::EditLoops(edits, tempo_bpm) => {
                let mut edited = Ok(());
                workspace.keep_preview();
                workspace.edit(gesture, |document| edited = document.edit_loops(edits, tempo_bpm));
                edited?
            }
            Self::LoadPerformance(performance) => {
                load(&origins::loaded(*performance, library), gesture, workspace)
            }
            Self::Recall(Collection::SetLists, name) => {
                go_to(OpenSetList::new(storage.set_list(&name)?, 0), gesture, workspace, storage)?
            }
            Self::Recall(collection, name) => load(
                &origins::loaded(library.as_performance(collection, &name)?, library),
                gesture,
                workspace,
            ),

            Self::ChooseSetList(None) => workspace.commit(gesture, |document| document.set_list = None),
            Self::ChooseSetList(Some(list)) => {
                if list.steps.is_empty() {
                    bring_back_sounds(gesture, workspace);
                }
                go_to(OpenSetList::new(list, 0), gesture, workspace, storage)?;
            }
            Self::BringBackSounds => bring_back_sounds(gesture, workspace),
            Self::EditSetList(list, step) => {
                storage.submit(LibraryRequest::WriteSetList(list.clone()))?;
                workspace.commit(gesture, |document| document.set_list = Some(OpenSetList::new(list, step)));
            }
            Self::GoToStep(step) => {
                let list = &workspace.own().set_list.as_ref().context("no set list is open")?.list;
                list.steps.get(step).with_context(|| format!("`{}` has no step {}", list.name, step + 1))?;
                go_to(OpenSetList::new(list.clone(), step), gesture, workspace, storage)?;
            }
            Self::Step(steps) => {
                let Some(open) = &workspace.own().set_list else { return Ok(()) };
                let wanted =
                    OpenSetList::new(open.list.clone(), open.step.saturating_add_signed(steps as isize));
                if wanted.step != open.step {
                    go_to(wanted, gesture, workspace, storage)?;
                }
            }

            Self::PreviewSound(part, sound) => {
                let origin = origins::of_sound(&sound, library);
                workspace.preview(|document| document.choose_sound(part, *sound, origin));
            }
            Self::PreviewPerformance(performance) => {
                workspace.preview(|document| document.take_sounds(&origins::loaded(*performance, library)))
            }
            Self::PreviewFile(part, param, path) => workspace.preview(|document| {
                document.play_file(part, param, &path, &choices_that_suit(param, path.as_ref()))
            }),
            Self::KeepPreview => workspace.keep_preview(),
            Self::End(reason) => workspace.end(reason),

            Self::Undo => travel(Workspace::undo, workspace, storage)?,
            Self::Redo => travel(Workspace::redo, workspace, storage)?,

            Self::MarkSaved { of, sent, stored } => {
                workspace.amend(|document| document.mark_saved(of, &sent, &stored))
            }
            Self::CloseSetListNamed(name) => {
                if open_list(workspace).is_some_and(|list| list.name == name) {
                    workspace.commit(gesture, |document| document.set_list = None);
                }
            }
            Self::RereadSetList => reread_set_list(workspace, storage),
        }
        Ok(())
    }
}

fn load(sounds: &Document, gesture: Gesture, workspace: &mut Workspace) {
    workspace.commit(gesture, |document| document.take_sounds(sounds));
}

fn open_list(workspace: &Workspace) -> Option<&SetList> {
    workspace.own().set_list.as_ref().map(|open| &open.list)
}

/// The list moves even if that step cannot be read, so that one lost sound does not block the rest.
fn go_to(open: OpenSetList, gesture: Gesture, workspace: &mut Workspace, storage: &Storage) -> Result<()> {
    let library = storage.library();
    let read = open.list.steps.get(open.step).and_then(|step| library.loaded_by(step).transpose());
    let loaded = read.transpose().map(|read| read.map(|performance| origins::loaded(performance, library)));
    workspace.commit(gesture, |document| {
        if let Ok(Some(loaded)) = &loaded {
            document.take_sounds(loaded);
        }
        document.set_list = Some(open);
    });
    loaded.map(drop)
}

fn bring_back_sounds(gesture: Gesture, workspace: &mut Workspace) {
    if let Some(before) = workspace.history().before(Gesture::ChooseSetList).cloned() {
        load(&before, gesture, workspace);
    }
}

/// An edit of a set list that is undone or redone is stored at once, as the edit was. A list that is opened again is
/// taken from the library, which may have a newer one, or is stored again if it has been deleted.
fn travel(step: fn(&mut Workspace), workspace: &mut Workspace, storage: &mut Storage) -> Result<()> {
    let before = open_list(workspace).cloned();
    step(workspace);
    match (before, open_list(workspace)) {
        (Some(before), Some(list)) if before == *list => {}
        (Some(before), Some(list)) if before.name == list.name => {
            storage.submit(LibraryRequest::WriteSetList(list.clone()))?
        }
        (_, Some(list)) if storage.library().find(Collection::SetLists, &list.name).is_none() => {
            storage.submit(LibraryRequest::WriteSetList(list.clone()))?
        }
        _ => reread_set_list(workspace, storage),
    }
    Ok(())
}

/// If the library's list is another one, it replaces the old in the history too, or undo would write the old one back.
fn reread_set_list(workspace: &mut Workspace, storage: &Storage) {
    let stored =
        open_list(workspace).and_then(|open| storage.set_list(&open.name).ok().filter(|list| list != open));
    let Some(list) = stored else { return };
    let replace = |document: &mut Document| {
        if let Some(open) = document.set_list.as_mut().filter(|open| open.list.name == list.name) {
            *open = OpenSetList::new(list.clone(), open.step);
        }
    };
    workspace.amend(replace);
    workspace.history_mut().amend(replace);
}
