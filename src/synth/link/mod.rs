//! What crosses between the audio thread and the others. Neither side ever waits for a lock.
//!
//! | In | Out |
//! |---|---|
//! | [`Command`]s, and prepared sounds with them | [`Notice`]s, and finished sounds to be freed |
//! | the live input | [`Snapshot`]s for the screen, and MIDI |
//! | the sequencer's score, and songs | the [`Journal`] of what is played, and a [`Tap`] of the output |
//!
//! A prepared sound is only carried here, so its type `L` is left open.

mod edits_out;
mod inbox;
mod input;
mod journal;
mod notice;
mod remote;
mod snapshot;
mod tap;

pub use inbox::{Command, Inbox, TransportKey};
pub use input::{InputReceiver, InputSender, input_ring};
pub use journal::{JOURNAL_ENTRIES, Journal, JournalEntry, Played, Position};
pub use notice::{Notice, Notices};
pub use remote::{Remote, connect};
pub use snapshot::{
    INPUT_FRAMES, Monitor, NoteView, PartView, Snapshot, SnapshotWriter, TransportState, TransportView,
};
pub use tap::{Tap, TapReceiver};

/// How many sounds can be alive at once: three for each part.
pub const LAYERS: usize = 3 * crate::sound::PARTS;
