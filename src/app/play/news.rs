//! What the main thread and the panel thread tell each other. Neither ever waits for the other.

use crate::app::say;
use crate::ui::Status;
use std::sync::mpsc;

/// News beyond this, which only a stuck panel could leave unread, still reaches the log.
const UNREAD: usize = 64;

pub enum News {
    Good(String),
    Bad(String),
    Status { status: Box<Status>, has_sound_card: bool },
}

/// From the panel.
pub enum Order {
    UseAudioDevice(String),
    Restart,
}

/// Tells the player something, on the screen and in the log.
///
/// The panel thread ends when the main thread's is dropped, so no other thread may hold a clone of that one.
#[derive(Clone)]
pub struct Announcer(mpsc::SyncSender<News>);

impl Announcer {
    pub fn new() -> (Self, mpsc::Receiver<News>) {
        let (sender, receiver) = mpsc::sync_channel(UNREAD);
        (Self(sender), receiver)
    }

    pub fn say(&self, line: String) {
        say(&line);
        self.post(News::Good(line));
    }

    pub fn warn(&self, line: String) {
        say(&line);
        self.post(News::Bad(line));
    }

    pub fn post(&self, news: News) {
        let _ = self.0.try_send(news);
    }
}
