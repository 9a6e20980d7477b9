//! The [`Editor`]'s sequencer, songs and recorders: what joins the parts of the [`rig`](super::rig) to the document.

use super::history::Gesture;
use super::rig::{TakeRecorder, state};
use super::{Editor, EditorEvent, LibraryRequest, Operation};
use crate::midi::{Message, state_dump};
use crate::param::{FileKind, Sequencer, TakePlace, Transport};
use crate::sound::{Library, LoopEdit};
use crate::synth::{Played, TransportKey};
use anyhow::{Context, Result};
use std::path::{Path, PathBuf};

impl Editor {
    pub fn press(&mut self, key: TransportKey) {
        self.view.rig.song.press(key, &mut self.remote);
    }

    /// Presses Play for the tracks, even if a song is cued.
    pub fn play_tracks(&mut self) {
        self.eject_song();
        self.press(TransportKey::Play);
    }

    pub fn cue_song(&mut self, path: PathBuf) {
        self.view.rig.song.cue(path, &mut self.view.storage, &mut self.remote);
    }

    pub fn play_song(&mut self, path: PathBuf) {
        self.cue_song(path);
        self.press(TransportKey::Play);
    }

    pub fn eject_song(&mut self) {
        self.view.rig.song.eject(&mut self.remote);
    }

    pub fn edit_loops(&mut self, edits: Vec<LoopEdit>) -> Result<()> {
        let operation = self.loops_operation(edits);
        self.apply(operation)
    }

    /// The first edit gives the performance the tempo that plays, which a change of sound then leaves alone.
    fn loops_operation(&mut self, edits: Vec<LoopEdit>) -> Operation {
        let has_no_tempo = self.performance().loops.is_empty() && self.get(0, Sequencer::Tempo) == 0.0;
        let tempo_bpm = has_no_tempo.then(|| (10.0 * self.remote.snapshot().tempo_bpm).round() / 10.0);
        Operation::EditLoops(edits, tempo_bpm)
    }

    /// Writes what has been played in the last ten minutes, and since the last time, to the library's songs.
    pub fn keep_idea(&mut self) -> Result<()> {
        self.read_journal();
        let snapshot = self.remote.snapshot();
        let file =
            self.view.rig.recent.to_file(&snapshot.channel_setup, snapshot.tempo_bpm, snapshot.rate_hz);
        let (bytes, end) =
            file.context("Nothing has been played since the start, or since it was last kept")?;
        self.request(LibraryRequest::KeepIdea(bytes, end))
    }

    /// Starts recording the output where the settings say, or ends that.
    pub fn toggle_take(&mut self, stick: Option<&Path>) -> Result<()> {
        if let Some(take) = &self.view.rig.take {
            take.end();
            self.remote.set_tap(None);
            return Ok(());
        }
        let folder = match self.settings().values.choice(Transport::TakePlace) {
            TakePlace::Instrument => self.library().folder_of(FileKind::Take)?,
            TakePlace::Stick => {
                Library::on_stick(stick.context("Plug in a USB stick first")?).folder_of(FileKind::Take)?
            }
        };
        self.view.rig.take = Some(TakeRecorder::in_folder(folder, &mut self.remote));
        Ok(())
    }

    pub fn record_to_file(&mut self, path: &Path) -> Result<()> {
        self.view.rig.take = Some(TakeRecorder::in_file(path, &mut self.remote)?);
        Ok(())
    }

    /// Ends a recording of the output, and waits for its file. Returns a line about it.
    pub fn finish_take(&mut self) -> Option<Result<String>> {
        self.view.rig.take.take()?.finish()
    }

    /// Sends the performance and the settings that decide its sound to every MIDI output.
    pub fn send_state(&mut self) -> Result<()> {
        let text = state::text(&self.document().last_state(), self.settings());
        self.remote.send_dump(&state_dump::encode(&text)?);
        Ok(())
    }

    fn receive_state(&mut self, text: &str) -> Result<()> {
        let (performance, settings) = state::parse(text)?;
        self.apply(Operation::LoadPerformance(performance.into()))?;
        for param in state::settings_params() {
            if self.settings().typed(param) != settings.typed(param) {
                match param.row().file {
                    Some(_) => self.set_text(0, param, settings.text(param))?,
                    None => self.set(0, param, settings.values[param]),
                }
            }
        }
        self.events.push(EditorEvent::Done("Received the state".into()));
        Ok(())
    }

    /// After each change of the document, and of what the loader has done.
    pub(super) fn sync_rig(&mut self) {
        let (view, remote) = (&mut *self.view, &mut self.remote);
        view.rig.score.sync(view.workspace.front(), view.loader.is_busy(), remote);
        let followed =
            view.rig.song.follow(view.workspace.front().set_list.as_ref(), &mut view.storage, remote);
        self.report(followed);
    }

    pub(super) fn poll_rig(&mut self) {
        self.view.rig.played.clear();
        self.read_journal();
        let clock = self.remote.snapshot().transport.position.map_or(i64::MIN, |position| position.clock);
        self.commit_recorded(Some(clock));
        let cued = self.view.rig.song.poll(&mut self.remote);
        self.report(cued);
        if let Some(taken) = self.view.rig.take.as_mut().and_then(TakeRecorder::try_finish) {
            self.view.rig.take = None;
            self.remote.set_tap(None);
            let line = taken.map(|line| self.events.push(EditorEvent::Done(line)));
            self.report(line);
        }
    }

    pub(super) fn read_journal(&mut self) {
        let holds = &mut self.view.rig.holds;
        let entries: Vec<_> =
            self.remote.journal().into_iter().flat_map(|entry| holds.follow(entry)).collect();
        for entry in entries {
            let (view, remote) = (&mut *self.view, &mut self.remote);
            let (rig, performance) = (&mut view.rig, &view.workspace.front().performance);
            rig.recent.push(entry, &performance.patch.values, remote.timing().rate_hz);
            if let Some(position) = entry.recorded_at {
                // Play is for the tracks from now on.
                rig.song.eject(remote);
                rig.overdub.record(position, entry.what);
            }
            match entry.what {
                Played::Message { message: Message::State(piece), .. } => {
                    let received = rig.state_dump.push(piece).map(|text| self.receive_state(&text?));
                    self.report(received.unwrap_or(Ok(())).context("a dump of the state"));
                }
                Played::Message { message, .. } => rig.played.push(message),
                Played::RecordingEnded => {
                    self.commit_recorded(None);
                    self.end_gesture();
                }
                Played::TracksStopped => rig.score.restore_knobs(performance, remote),
                Played::Move { .. } => {}
            }
        }
    }

    /// Before an operation, puts what has been recorded into the document that it was played with.
    pub(super) fn settle_recorded(&mut self, operation: &Operation) {
        if operation.replaces_performance() {
            let transport = self.remote.snapshot().transport;
            if transport.is_recording {
                self.remote.press(TransportKey::EndRecording);
            }
            self.view.rig.overdub.cut_off(transport.position);
            self.commit_recorded(None);
        } else if matches!(
            operation,
            Operation::Undo | Operation::ChooseSound(..) | Operation::PreviewSound(..)
        ) {
            // A change of sound keeps a performance that has tracks.
            self.commit_recorded(None);
        }
    }

    /// With no `clock`, all that has been recorded goes into the document.
    pub(super) fn commit_recorded(&mut self, clock: Option<i64>) {
        let edits = self.view.rig.overdub.take_due(clock);
        if !edits.is_empty() {
            let operation = self.loops_operation(edits);
            let recorded = self
                .perform(Gesture::Recording, operation)
                .inspect_err(|_| self.remote.press(TransportKey::EndRecording));
            self.report(recorded);
        }
    }
}
