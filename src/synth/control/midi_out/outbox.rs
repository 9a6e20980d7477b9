//! One block's outgoing messages.

use super::echoes::EchoGuard;
use crate::dsp::Timing;
use crate::midi::{Event, Message, Switch, Switches};

/// A block with more sends only releases, for which there is as much room again.
const MOST_MESSAGES: usize = 1024;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sent {
    /// Of the block that has just been planned.
    pub frame: usize,
    /// The switch that a port must have on to get it.
    pub kind: Switch,
    /// The port that it came from, or whose key has caused it.
    pub source: u8,
    pub message: Message,
}

pub struct Outbox {
    pub wanted: Switches,
    /// In frames since the instrument's start.
    pub block_start: u64,
    pub echoes: EchoGuard,
    sent: Vec<Sent>,
}

impl Outbox {
    pub fn new(timing: Timing) -> Self {
        Self {
            wanted: Switches::NONE,
            block_start: 0,
            echoes: EchoGuard::new(timing),
            sent: Vec::with_capacity(2 * MOST_MESSAGES),
        }
    }

    pub fn admit(&mut self, event: Event) -> bool {
        self.echoes.admit(self.block_start + event.frame as u64, event.port, event.message)
    }

    pub fn send(&mut self, frame: usize, kind: Switch, source: u8, message: Message) {
        if self.wanted.has(kind) && self.sent.len() < MOST_MESSAGES {
            self.echoes.note_sent(self.block_start + frame as u64, source, message);
            self.release(frame, kind, source, message);
        }
    }

    /// For a message that lets something go. Its echo is harmless, and must never be taken for one.
    pub fn release(&mut self, frame: usize, kind: Switch, source: u8, message: Message) {
        if self.sent.len() < self.sent.capacity() {
            self.sent.insert(
                self.sent.partition_point(|earlier| earlier.frame <= frame),
                Sent { frame, kind, source, message },
            );
        }
    }

    pub fn take(&mut self) -> impl Iterator<Item = Sent> {
        self.sent.drain(..)
    }
}
