//! [`Editor`] joins the editor's parts. It passes each change to the one that it is for, and `sync` then brings the
//! others up to date by comparison, so nothing has to announce what its change affects.

use super::autosave::Autosave;
use super::document::{Document, OpenSetList, Selection};
use super::history::Gesture;
use super::missing::MissingFiles;
use super::notices::Sequel;
use super::operation::Operation;
use super::prefetch::Prefetcher;
use super::reclaim::Reclaimer;
use super::request::{LibraryRequest, Outcome};
use super::view::EditorView;
use super::{EditorEvent, Mode, Reason, Storage, notices, origins, programs};
use crate::midi::{Event, Switches};
use crate::param::{Param, Patch, Scope};
use crate::sound::{Collection, LastState, Library, Performance, SetList, Sound};
use crate::synth::{JOURNAL_ENTRIES, Remote, Synth};
use anyhow::Result;
use std::ops::Deref;
use std::time::Duration;

/// All that can be read of it is in its [`EditorView`], which it dereferences to.
pub struct Editor {
    /// The large parts are boxed, so that an editor can be moved on a small stack.
    pub(super) view: Box<EditorView>,
    pub(super) remote: Remote,
    mode: Mode,
    prefetcher: Prefetcher,
    reclaimer: Reclaimer,
    autosave: Box<Autosave>,
    pub(super) events: Vec<EditorEvent>,
}

impl Deref for Editor {
    type Target = EditorView;

    fn deref(&self) -> &EditorView {
        &self.view
    }
}

/// Starting, running and ending.
impl Editor {
    /// With the library's settings and `init`.
    pub fn new(remote: Remote, library: Library, mode: Mode) -> Self {
        let mut editor = Self::empty(remote, library, mode);
        let started = editor.read_settings().and(editor.load_and_wait(Performance::default()));
        editor.report(started);
        editor
    }

    /// With the default settings, and silent until something is loaded.
    pub fn empty(remote: Remote, library: Library, mode: Mode) -> Self {
        Self {
            mode,
            view: Box::new(EditorView::new(remote.materials(), library, mode)),
            prefetcher: Prefetcher::new(remote.timing()),
            reclaimer: Reclaimer::default(),
            autosave: Box::new(Autosave::new()),
            events: Vec::new(),
            remote,
        }
    }

    /// Reads `settings.toml`, at the start. If it cannot be read, nothing changes.
    pub fn read_settings(&mut self) -> Result<()> {
        let stored = self.library().read_settings()?;
        self.autosave.note_settings_read(&stored);
        self.view.settings.replace(stored, &mut self.remote, self.view.storage.library())
    }

    /// Uses settings for this run without storing them. `typed` are those that the command line has set.
    pub fn override_settings(&mut self, settings: Patch, typed: &[Param]) -> Result<()> {
        self.view.settings.override_with(settings, typed, &mut self.remote, self.view.storage.library())
    }

    /// Starts as the instrument last ran, or the first time with `first`. If that fails it is reported, and `init` plays.
    pub fn resume(&mut self, first: Performance) {
        let resumed = self.library().last_state().and_then(|state| {
            let state = state.unwrap_or(LastState { performance: first, set_list: None });
            let (document, opened) = origins::resumed(state, self.library());
            self.report(opened);
            self.start(document.clone()).or_else(|error| self.start_without_missing_files(document, error))
        });
        if resumed.is_err() {
            self.report(resumed);
            let set_list = self.view.workspace.own().set_list.clone();
            let started =
                self.start(Document { set_list, ..origins::loaded(Performance::default(), self.library()) });
            self.report(started);
        }
    }

    /// `error` is why the document cannot be started whole. It is returned if no file is the cause.
    fn start_without_missing_files(&mut self, mut document: Document, error: anyhow::Error) -> Result<()> {
        let (missing, warning) = MissingFiles::take_from(&mut document, self.library()).ok_or(error)?;
        self.report(Err(warning));
        self.autosave.keep_naming(missing);
        self.start(document)
    }

    /// Starts with something other than the last state, and perhaps at a set list's first step.
    pub fn start_with(&mut self, performance: Performance, set_list: Option<SetList>) -> Result<()> {
        let set_list = set_list.map(|list| OpenSetList::new(list, 0));
        self.start(Document { set_list, ..origins::loaded(performance, self.library()) })
    }

    fn start(&mut self, document: Document) -> Result<()> {
        self.autosave.note_start(&document);
        self.view.workspace.reset(document);
        self.sync(Mode::Offline)
    }

    /// Starts again with a performance and no history, and returns once the synth has it.
    pub fn load_and_wait(&mut self, performance: Performance) -> Result<()> {
        self.view.workspace.reset(origins::loaded(performance, self.library()));
        self.sync(Mode::Offline)
    }

    /// If so, the stored state may be an earlier run's.
    pub fn is_as_started(&self) -> bool {
        self.autosave.is_as_started(self.view.workspace.own())
    }

    /// To be called every few milliseconds, or offline after every block. It never waits.
    pub fn poll(&mut self) -> Vec<EditorEvent> {
        // First, so that a move which begins a recording is a part of its step of undo.
        self.poll_rig();
        self.receive_notices();
        let collected = self.collect_outcomes();
        self.report(collected);
        if self.view.loader.is_busy() {
            self.view.loader.poll();
            let synced = self.sync(self.mode);
            self.report(synced);
        }
        if self.mode == Mode::Live {
            self.prefetcher.poll(
                self.view.workspace.own(),
                self.view.storage.library(),
                &mut self.view.loader,
            );
            self.reclaimer.poll(self.view.workspace.front().loads, self.view.loader.materials());
        }
        if self.autosave.is_due() {
            self.autosave_now();
        }
        std::mem::take(&mut self.events)
    }

    /// For what goes straight to the synth or comes from it, such as a panic or the snapshot.
    pub fn remote(&mut self) -> &mut Remote {
        &mut self.remote
    }

    /// Passes an error on as an event.
    pub fn report(&mut self, result: Result<()>) {
        self.events.extend(result.err().map(|error| EditorEvent::Error(format!("{error:#}"))));
    }

    fn sync(&mut self, mode: Mode) -> Result<()> {
        let synced = self.view.loader.sync(self.view.workspace.front(), &mut self.remote, mode);
        if synced.is_err() {
            self.view.workspace.revert();
            let reverted = self.view.loader.sync(self.view.workspace.front(), &mut self.remote, mode);
            self.report(reverted);
        }
        self.sync_rig();
        if !self.view.loader.is_busy() {
            self.view.workspace.confirm();
        }
        if !self.is_set_aside_for(Reason::Preview) {
            let ended = self.view.settings.end_preview(&mut self.remote, self.view.storage.library());
            self.report(ended);
        }
        self.view.saved.follow(self.view.workspace.front(), self.view.storage.library());
        self.autosave.note_change();
        synced
    }
}

/// Changing the document and the settings.
impl Editor {
    /// Live, an error in preparing the sounds comes later, as an event.
    pub fn apply(&mut self, operation: Operation) -> Result<()> {
        self.perform(self.joining_recording(operation.gesture()), operation)
    }

    /// The knobs that are turned while the sequencer records are undone with what it has recorded.
    fn joining_recording(&self, gesture: Gesture) -> Gesture {
        let is_a_move = matches!(gesture, Gesture::Turn { .. } | Gesture::Controllers);
        if is_a_move && self.view.rig.overdub.is_recording() { Gesture::Recording } else { gesture }
    }

    pub(super) fn perform(&mut self, gesture: Gesture, operation: Operation) -> Result<()> {
        self.settle_recorded(&operation);
        let performed = operation.perform(gesture, &mut self.view.workspace, &mut self.view.storage);
        performed.and(self.sync(self.mode)).and(self.finish_offline())
    }

    /// Sets the nearest value that a parameter of any scope can have. `part` matters only for a sound's.
    pub fn set(&mut self, part: usize, param: impl Into<Param>, value: f32) {
        let param = param.into();
        if param.section().scope == Scope::Settings {
            self.view.settings.set(param, value, &mut self.remote);
            return self.autosave.note_change();
        }
        let edited = self.apply(Operation::Set(part, param, value));
        self.report(edited);
        self.remote.note_move(part, param, self.view.get(part, param));
    }

    pub fn set_text(&mut self, part: usize, param: impl Into<Param>, text: &str) -> Result<()> {
        let param = param.into();
        if param.section().scope == Scope::Settings {
            self.autosave.note_change();
            return self.view.settings.set_text(param, text, &mut self.remote, self.view.storage.library());
        }
        self.apply(Operation::SetText(part, param, text.into()))
    }

    pub fn load_sound(&mut self, part: usize, sound: Sound) -> Result<()> {
        self.apply(Operation::LoadSound(part, sound.into()))
    }

    /// As [`Operation::PreviewFile`], for a parameter of any scope.
    pub fn preview_file(&mut self, part: usize, param: Param, path: &str) -> Result<()> {
        self.apply(Operation::PreviewFile(part, param, path.into()))?;
        match param.section().scope {
            Scope::Settings => {
                self.view.settings.preview(param, path, &mut self.remote, self.view.storage.library())
            }
            _ => Ok(()),
        }
    }

    /// Plays a part's sound, or else the performance, as the disk has it, until [`Operation::End`] or any change.
    pub fn compare(&mut self, part: usize) -> Result<()> {
        let saved = self.comparison(part)?;
        self.view.workspace.compare(saved);
        self.sync(self.mode)
    }

    /// Plays a performance in place of the player's, until [`Operation::End`] or any load.
    pub fn start_demo(&mut self, performance: Performance) -> Result<()> {
        let demo = origins::loaded(performance, self.library());
        self.view.workspace.start_demo(&demo);
        self.sync(self.mode)
    }

    /// Makes whatever `changes` does one step of undo at most. `now` is the time since any start: turns of one knob
    /// are one step until they pause.
    pub fn as_one_step<T>(&mut self, now: Duration, changes: impl FnOnce(&mut Self) -> T) -> T {
        self.set_time(now);
        self.view.workspace.history_mut().begin_group();
        let result = changes(self);
        self.view.workspace.history_mut().end_group();
        result
    }

    /// The time for the changes that [`Self::poll`] makes. It also closes a step that a panic has left open.
    pub fn set_time(&mut self, now: Duration) {
        self.view.workspace.history_mut().set_time(now);
        self.view.workspace.history_mut().end_group();
    }

    /// Makes the next change a new step of undo, unless it belongs to a recording.
    pub fn end_gesture(&mut self) {
        if !self.view.rig.overdub.is_recording() {
            self.view.workspace.history_mut().end_gesture();
        }
    }
}

/// MIDI: program changes, footswitches, and controllers that move or learn parameters.
impl Editor {
    /// Offline, a program change must be heard by the very next note. This takes those of a block, with their banks, the
    /// footswitches, dumps of the state and any reset, out of its events, and acts on them before the block is rendered.
    pub fn apply_program_changes(&mut self, synth: &mut Synth, events: &mut Vec<Event>) {
        let changes = programs::extract(events, self.settings());
        for changes in changes.chunks(JOURNAL_ENTRIES / 2) {
            synth.receive_now(changes);
            self.read_journal();
            self.receive_notices();
        }
    }

    /// Stores a MIDI port's switches. It is for the host to apply them.
    pub fn set_port_switches(&mut self, port: &str, switches: Switches, defaults: Switches) {
        self.view.settings.set_port_switches(port, switches, defaults);
        self.autosave.note_change();
    }

    pub fn forget(&mut self, part: usize, param: Param) {
        self.view.settings.unbind(part, param, &mut self.remote);
        self.autosave.note_change();
    }

    /// One controller may have moved several parts. The synth is brought up to date only once the document has all
    /// those moves, or it would be sent an old value for a part whose notice is still to come.
    fn receive_notices(&mut self) {
        let notices = self.remote.notices();
        if notices.is_empty() {
            return;
        }
        for notice in notices {
            let result =
                notices::follow(notice, &mut self.view, &mut self.remote).and_then(|sequel| match sequel {
                    Sequel::Change(Gesture::Controllers, operation) => {
                        let gesture = self.joining_recording(Gesture::Controllers);
                        operation.perform(gesture, &mut self.view.workspace, &mut self.view.storage)
                    }
                    Sequel::Change(gesture, operation) => self.perform(gesture, operation),
                    Sequel::Call(method) => method(self),
                    Sequel::Nothing => Ok(()),
                });
            self.report(result);
        }
        let synced = self.sync(self.mode);
        self.report(synced);
    }
}

/// The library. Live, each of these returns at once, and its outcome is an event of a later [`Self::poll`].
impl Editor {
    pub fn request(&mut self, request: LibraryRequest) -> Result<()> {
        self.view.storage.submit(request)?;
        self.finish_offline()
    }

    /// Saves a sound or, with [`Collection::Performances`], all the parts, in place of the player's own of that name.
    pub fn save(&mut self, collection: Collection, of: Selection, name: &str, category: &str) -> Result<()> {
        self.request(LibraryRequest::save(collection, of, (name, category), self.view.workspace.versions())?)
    }

    pub fn save_sound(&mut self, part: usize, name: &str, category: &str) -> Result<()> {
        self.save(Collection::Sounds, self.selection(part), name, category)
    }

    /// Reads the library again, with the settings and the open set list, as after a restore.
    pub fn rescan(&mut self) -> Result<()> {
        self.request(LibraryRequest::Rescan(self.autosave.known_settings().cloned().map(Box::new)))
    }

    /// For other jobs on the library's folder, such as a backup.
    pub fn storage(&mut self) -> &mut Storage {
        &mut self.view.storage
    }

    /// Queues now what would be autosaved within a second. A sound that is still being prepared is not kept: if it
    /// brought the instrument down, it would do so at every start.
    pub fn autosave_now(&mut self) {
        if self.mode == Mode::Live
            && self.library().folder().is_some()
            && let Some(write) =
                self.autosave.next_write(self.view.settings.stored(), self.view.workspace.confirmed())
        {
            let queued = self.view.storage.submit(LibraryRequest::Autosave(write.into()));
            self.report(queued);
        }
    }

    /// Finishes every request, autosaves, and waits for the disk.
    pub fn flush(&mut self) -> Result<()> {
        self.read_journal();
        self.commit_recorded(None);
        let earlier = self.view.storage.wait().and_then(|()| self.collect_outcomes());
        self.autosave.report_next_error();
        self.autosave_now();
        self.view.storage.wait().and_then(|()| self.collect_outcomes()).and(earlier)
    }

    fn finish_offline(&mut self) -> Result<()> {
        if self.mode == Mode::Offline { self.collect_outcomes() } else { Ok(()) }
    }

    /// Returns the last error, and reports any before it.
    fn collect_outcomes(&mut self) -> Result<()> {
        let mut last = Ok(());
        while let Some(outcome) = self.view.storage.next_outcome() {
            if let Err(error) = outcome.and_then(|outcome| self.conclude(outcome)) {
                self.report(std::mem::replace(&mut last, Err(error)));
            }
        }
        last
    }

    fn conclude(&mut self, outcome: Outcome) -> Result<()> {
        if !matches!(outcome, Outcome::Autosaved(_)) {
            self.view.saved.invalidate();
            self.prefetcher.invalidate();
        }
        match outcome {
            Outcome::Autosaved(written) => return self.autosave.finish(written),
            Outcome::Changed(operation, event) => {
                match operation {
                    Some(operation) => self.apply(operation)?,
                    None => self.sync(self.mode)?,
                }
                self.events.extend(event);
            }
            Outcome::KeptIdea(name, end) => {
                self.view.rig.recent.forget_before(end);
                self.events.push(EditorEvent::Done(format!("Kept as {name}")));
            }
            Outcome::ImportedSetting(param, name) => {
                self.set_text(0, param, &name)?;
                self.events.push(EditorEvent::Imported(name));
            }
            Outcome::Rescanned(settings) => {
                self.apply(Operation::RereadSetList)?;
                if let Some(stored) = settings? {
                    self.view.settings.replace(*stored, &mut self.remote, self.view.storage.library())?;
                }
            }
        }
        Ok(())
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        // There is nobody left to report an error to.
        let _ = self.flush();
    }
}

#[cfg(test)]
impl Editor {
    pub fn prefetcher(&mut self) -> &mut Prefetcher {
        &mut self.prefetcher
    }

    /// The player's own document, and then each step of undo.
    pub fn own_versions(&self) -> impl Iterator<Item = &Document> {
        self.view.workspace.versions().skip(1)
    }

    pub fn is_idle(&mut self) -> bool {
        let has_prefetched = self.mode == Mode::Offline || self.prefetcher.is_idle(self.view.workspace.own());
        !self.is_loading() && self.view.storage.is_idle() && has_prefetched
    }
}
