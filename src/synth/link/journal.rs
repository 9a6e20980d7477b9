//! What the player has done, in order and with its time, for the recorders on the editor's thread.

use crate::midi::{Message, NoteExpression};
use crate::param::Param;
use crate::rt::Sender;
use ringbuf::traits::{Observer, Producer};

/// Far more than can arrive between two polls of the editor. What does not fit is dropped.
pub const JOURNAL_ENTRIES: usize = 4096;

/// Where the sequencer is.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Position {
    pub pattern: usize,
    /// Since that pattern began to play. It is negative during a count-in.
    pub pulses: i64,
    /// It counts on through every change of pattern, and through a leader's jumps.
    pub clock: i64,
}

#[derive(Clone, Copy)]
pub struct JournalEntry {
    /// Since the instrument's start.
    pub frame: u64,
    /// While the sequencer records.
    pub recorded_at: Option<Position>,
    pub what: Played,
}

#[derive(Clone, Copy)]
pub enum Played {
    Message {
        port: u8,
        message: Message,
        /// A bit for each part that has taken the note, or hears the channel.
        parts: u16,
        /// For a message that is about single notes, as on an MPE zone's member: what it has left them with.
        expression: Option<NoteExpression>,
    },
    /// A knob, or a controller that stands for one.
    Move { part: usize, param: Param, value: f32 },
    /// The last entry of a recording.
    RecordingEnded,
    /// The tracks have stopped, and have left the knobs that they move where they were.
    TracksStopped,
}

pub struct Journal(Vec<JournalEntry>);

impl Journal {
    pub fn new() -> Self {
        Self(Vec::with_capacity(JOURNAL_ENTRIES))
    }

    pub fn write(&mut self, entry: JournalEntry) {
        if self.0.len() < JOURNAL_ENTRIES {
            self.0.push(entry);
        }
    }

    pub(super) fn send(&mut self, ring: &mut Sender<JournalEntry>) {
        ring.push_iter(self.0.drain(..ring.vacant_len().min(self.0.len())));
    }
}
