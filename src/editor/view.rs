//! What can be read of the editor. All of it is about the document that is shown and heard.

use super::document::{Document, Selection};
use super::loader::Loader;
use super::rig::{Rig, TakeProgress, TakeRecorder};
use super::saved::SavedVersions;
use super::settings::ActiveSettings;
use super::workspace::Workspace;
use super::{Mode, Reason, Storage};
use crate::engine::{Materials, Pictures};
use crate::midi::Message;
use crate::param::{Param, Patch, Scope};
use crate::sound::{Learned, Library, Performance, PortSettings, SetList, Sound};
use anyhow::Result;
use std::path::Path;
use std::sync::LazyLock;

/// Only the [`Editor`](super::Editor) changes these, since it has to keep them in step.
pub struct EditorView {
    pub(super) workspace: Workspace,
    pub(super) settings: ActiveSettings,
    pub(super) saved: SavedVersions,
    pub(super) loader: Loader,
    pub(super) storage: Storage,
    pub(super) rig: Rig,
}

impl EditorView {
    pub(super) fn new(materials: Materials, library: Library, mode: Mode) -> Self {
        Self {
            workspace: Workspace::default(),
            settings: ActiveSettings::default(),
            saved: SavedVersions::default(),
            loader: Loader::new(materials.in_library(library.folder())),
            storage: Storage::new(library, mode),
            rig: Rig::default(),
        }
    }

    pub fn document(&self) -> &Document {
        self.workspace.front()
    }

    pub fn performance(&self) -> &Performance {
        &self.document().performance
    }

    pub fn sound(&self, part: usize) -> Option<&Sound> {
        self.document().sound(part)
    }

    /// With the step that it is at, from 0.
    pub fn set_list(&self) -> Option<(&SetList, usize)> {
        self.document().set_list.as_ref().map(|open| (&open.list, open.step))
    }

    pub fn settings(&self) -> &Patch {
        self.settings.in_use()
    }

    /// Whichever holds a parameter. `part` matters only for a sound's, and an empty part reads as `init`.
    pub fn patch(&self, part: usize, param: impl Into<Param>) -> &Patch {
        static INIT: LazyLock<Patch> = LazyLock::new(Patch::default);
        match param.into().section().scope {
            Scope::Sound => self.sound(part).map_or(&INIT, |sound| &sound.patch),
            Scope::Performance => &self.performance().patch,
            Scope::Settings => self.settings(),
        }
    }

    pub fn get(&self, part: usize, param: impl Into<Param>) -> f32 {
        let param = param.into();
        self.patch(part, param).values[param]
    }

    /// A part's sound as the disk has it.
    pub fn saved_sound(&self, part: usize) -> Option<&Sound> {
        self.saved.sound(part)
    }

    pub fn is_edited(&self, part: usize) -> bool {
        self.sound(part) != self.saved_sound(part)
    }

    /// Whether the parts, with their sounds and settings, differ from the performance on the disk.
    pub fn is_performance_edited(&self) -> bool {
        self.saved.is_performance_edited(self.performance())
    }

    /// What Compare plays: a part's sound as it is saved or, if that has no edits, the performance as it is saved.
    pub(super) fn comparison(&self, part: usize) -> Result<Performance> {
        self.saved.comparison(self.performance(), part)
    }

    /// Whether Compare would play anything else.
    pub fn can_compare(&self, part: usize) -> bool {
        self.comparison(part).is_ok_and(|saved| saved != *self.performance())
    }

    /// A part's sound as it is, as it was at each step of undo since it was loaded, and as it is saved.
    pub fn versions_of_sound(&self, part: usize) -> impl Iterator<Item = &Sound> {
        let selection = self.selection(part);
        let documents = self.workspace.versions().filter(move |document| document.has_sound_of(selection));
        documents.filter_map(move |document| document.sound(part)).chain(self.saved_sound(part))
    }

    /// Whether the selected sound is heard, or waits behind a preview or the demo.
    pub fn is_loaded(&self, selection: Selection) -> bool {
        [self.workspace.front(), self.workspace.own()].iter().any(|document| document.has_sound_of(selection))
    }

    pub fn selection(&self, part: usize) -> Selection {
        Selection { part, loads: self.document().loads }
    }

    /// What the screen can draw of the sound that a part's new notes get.
    pub fn pictures(&self, part: usize) -> &Pictures {
        self.loader.pictures(part)
    }

    /// Whether a sound is being prepared, or a file imported.
    pub fn is_loading(&self) -> bool {
        self.loader.is_busy() || self.storage.imports() > 0
    }

    /// How far the analysis of a recording has come, while there is one.
    pub fn progress(&self) -> Option<(&'static str, f32)> {
        self.storage.progress.get().or(self.loader.materials().progress.get())
    }

    pub fn library(&self) -> &Library {
        self.storage.library()
    }

    /// The MIDI file that Play plays in place of the tracks.
    pub fn cued_song(&self) -> Option<&Path> {
        self.rig.song.path()
    }

    /// While the output is being recorded.
    pub fn take_progress(&self) -> Option<TakeProgress> {
        self.rig.take.as_ref().map(TakeRecorder::progress)
    }

    /// What the player's keys and controllers have sent between the last two polls.
    pub fn played(&self) -> &[Message] {
        &self.rig.played
    }

    pub fn port_settings(&self) -> &PortSettings {
        &self.settings.stored().ports
    }

    /// The controller that has been taught to move a parameter.
    pub fn binding(&self, part: usize, param: Param) -> Option<Learned> {
        self.settings.binding(part, param)
    }

    /// The files that the settings and the document name, with those that undo would bring back.
    pub fn loaded_files(&self) -> Vec<String> {
        let sounds =
            self.workspace.versions().flat_map(|document| document.performance.parts.iter().flatten());
        let patches = sounds.map(|sound| &sound.patch).chain([self.settings()]);
        patches.flat_map(Patch::files).map(|(_, _, name)| name).collect()
    }

    pub fn can_undo(&self) -> bool {
        self.workspace.can_undo()
    }

    pub fn can_redo(&self) -> bool {
        self.workspace.can_redo()
    }

    pub fn is_set_aside_for(&self, reason: Reason) -> bool {
        self.workspace.is_set_aside_for(reason)
    }
}
