//! What the main thread and the panel thread tell each other. Neither ever waits for the other.

use crate::app::say;
use crate::sound::PortSettings;
use crate::ui::Status;
use std::sync::mpsc;

/// If a stuck panel leaves this many messages unread, further ones reach only the log.
const MOST_UNREAD: usize = 64;

pub enum PanelMessage {
    Info(String),
    Warning(String),
    Status {
        status: Box<Status>,
        has_sound_card: bool,
    },
    /// DX7 voices that have arrived at a port, as system exclusive.
    Dumps(Vec<u8>),
}

/// From the panel thread to the main thread.
pub enum MonitorCommand {
    UseAudioDevice(String),
    UsePeriods(usize),
    UsePairs(usize),
    UsePortSettings(PortSettings),
    Restart,
}

/// Tells the player something, on the screen and in the log.
///
/// The panel thread ends when the main thread's announcer is dropped, so no other thread may hold a clone of it.
#[derive(Clone)]
pub struct Announcer(mpsc::SyncSender<PanelMessage>);

impl Announcer {
    pub fn new() -> (Self, mpsc::Receiver<PanelMessage>) {
        let (sender, receiver) = mpsc::sync_channel(MOST_UNREAD);
        (Self(sender), receiver)
    }

    pub fn say(&self, line: String) {
        say(&line);
        self.post(PanelMessage::Info(line));
    }

    pub fn warn(&self, line: String) {
        say(&line);
        self.post(PanelMessage::Warning(line));
    }

    pub fn post(&self, message: PanelMessage) {
        let _ = self.0.try_send(message);
    }
}
