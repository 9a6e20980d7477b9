//! The audio thread's end of the [`Remote`](super::Remote).

use super::notice::{Notice, Notices};
use super::{Journal, JournalEntry, Tap};
use crate::midi::{Replies, Sequence};
use crate::param::Param;
use crate::rt::{Receiver, Sender};
use crate::sound::Learned;
use crate::sound::loops::Score;
use ringbuf::traits::{Consumer, Observer, Producer};

/// The methods of the [`Remote`](super::Remote) say what each does.
pub enum Command<L> {
    Install(Box<L>),
    Revise(Box<L>),
    Clear {
        part: usize,
    },
    /// The sounds that are alive stop following their parts' settings.
    Detach,
    Set {
        part: usize,
        param: Param,
        value: f32,
    },
    Tune {
        key: usize,
        pitch: Option<f64>,
    },
    SongChannels {
        part: usize,
        channels: u16,
    },
    Volume(f32),
    Panic,
    Learn(Option<(usize, Param)>),
    Bind(Learned),
    UnbindAll,
    NoteMove {
        part: usize,
        param: Param,
        value: f32,
    },
    EditedPart(usize),
    StoredMutes(u16),
    Transport(TransportKey),
    Score(Box<Score>),
    Song(Option<Box<Sequence>>),
    Tap(Option<Box<Tap>>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TransportKey {
    /// Starts recording the tracks, or ends that and plays on.
    Record,
    /// Starts the song if one is cued, and otherwise the tracks. Pressed again it ends a recording, or else pauses.
    Play,
    /// Goes back to the start too.
    Stop,
    /// Not a key: the tracks play on, but nothing more is recorded.
    EndRecording,
}

pub struct Inbox<L> {
    pub(super) commands: Receiver<Command<L>>,
    pub(super) retired: Sender<Box<L>>,
    /// Scores, songs and taps that have been replaced.
    pub(super) discarded: Sender<Box<dyn Send>>,
    pub(super) journal: Sender<JournalEntry>,
    pub(super) notices: Sender<Notice>,
    pub(super) replies: Sender<u8>,
}

impl<L> Inbox<L> {
    /// How many commands have arrived.
    pub fn waiting(&self) -> usize {
        self.commands.occupied_len()
    }

    /// None if there is none, or if it brings something that cannot be taken now.
    pub fn next_command(&mut self, takes_a_sound: bool) -> Option<Command<L>> {
        match self.commands.first()? {
            Command::Install(_) | Command::Revise(_) if !takes_a_sound => None,
            Command::Score(_) | Command::Song(_) | Command::Tap(_) if self.discarded.is_full() => None,
            _ => self.commands.try_pop(),
        }
    }

    /// Sends back what the last command has replaced, to be freed.
    pub fn discard(&mut self, replaced: Option<Box<impl Send + 'static>>) {
        if let Some(replaced) = replaced {
            let _ = self.discarded.try_push(replaced);
        }
    }

    pub fn send_journal(&mut self, journal: &mut Journal) {
        journal.send(&mut self.journal);
    }

    pub fn send_notices(&mut self, notices: &mut Notices) {
        notices.send(&mut self.notices);
    }

    pub fn send_replies(&mut self, replies: &mut Replies) {
        replies.flush(|bytes| send_whole(&mut self.replies, bytes));
    }

    /// Sends sounds back to be freed, for as long as `finished` gives one and the ring has space.
    pub fn retire(&mut self, mut finished: impl FnMut() -> Option<Box<L>>) {
        while !self.retired.is_full()
            && let Some(sound) = finished()
        {
            let _ = self.retired.try_push(sound);
        }
    }
}

/// Sends all the bytes or none, so that no message is cut.
pub(super) fn send_whole(ring: &mut Sender<u8>, bytes: &[u8]) {
    if ring.vacant_len() >= bytes.len() {
        ring.push_slice(bytes);
    }
}
