//! The MIDI file that Play plays in place of the tracks. It is read on another thread.

use crate::editor::document::OpenSetList;
use crate::editor::{Storage, Task};
use crate::formats::midi_file;
use crate::midi::{Message, Sequence, Song};
use crate::param::FileKind;
use crate::synth::{Remote, TransportKey};
use anyhow::Result;
use std::path::{Path, PathBuf};

#[derive(Default)]
pub struct SongCue {
    /// From when it is asked for.
    path: Option<PathBuf>,
    reading: Option<Task<Sequence>>,
    plays_when_read: bool,
    /// The set list's step, and its song, when that was last looked at.
    step: Option<(usize, Option<String>)>,
}

impl SongCue {
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// While a set list is open the song's program changes are left out, since they would choose its steps.
    pub fn cue(&mut self, path: PathBuf, storage: &mut Storage, remote: &mut Remote) {
        self.eject(remote);
        let (file, rate, has_set_list) = (path.clone(), remote.timing().rate(), self.step.is_some());
        let read = move |_: &_| {
            crate::sound::ensure_regular(&file)?;
            let mut song = Song::from(midi_file::read(&file)?).with_tempo_map();
            song.messages
                .retain(|(_, message)| !(has_set_list && matches!(message, Message::Program { .. })));
            Ok(Sequence::new(&song, rate))
        };
        (self.path, self.reading) = (Some(path), Some(storage.run_beside(read).detached()));
    }

    pub fn eject(&mut self, remote: &mut Remote) {
        (self.reading, self.plays_when_read) = (None, false);
        if self.path.take().is_some() {
            remote.cue(None);
        }
    }

    /// Play waits for a song that is being read.
    pub fn press(&mut self, key: TransportKey, remote: &mut Remote) {
        self.plays_when_read = key == TransportKey::Play && self.reading.is_some();
        if !self.plays_when_read {
            remote.press(key);
        }
    }

    /// A step cues its song, and takes away that of the step before.
    pub fn follow(
        &mut self,
        set_list: Option<&OpenSetList>,
        storage: &mut Storage,
        remote: &mut Remote,
    ) -> Result<()> {
        let step = set_list
            .map(|open| (open.step, open.list.steps.get(open.step).and_then(|step| step.song.clone())));
        if step == self.step {
            return Ok(());
        }
        if let Some((_, Some(_))) = std::mem::replace(&mut self.step, step) {
            self.eject(remote);
        }
        if let Some((_, Some(name))) = &self.step {
            self.cue(storage.library().locate(FileKind::Song, name)?, storage, remote);
        }
        Ok(())
    }

    pub fn poll(&mut self, remote: &mut Remote) -> Result<()> {
        let Some(read) = self.reading.as_mut().and_then(Task::try_finish) else { return Ok(()) };
        self.reading = None;
        remote.cue(Some(read.inspect_err(|_| self.path = None)?));
        if std::mem::take(&mut self.plays_when_read) {
            remote.press(TransportKey::Play);
        }
        Ok(())
    }
}
