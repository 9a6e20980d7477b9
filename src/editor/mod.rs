//! What is loaded and edited, away from the audio thread. The commands and the screen use it through [`Editor`].
//!
//! | Type | Its one job |
//! |---|---|
//! | `EditorView` | all that can be read of the editor |
//! | `Document` | the performance and the open set list, as plain data |
//! | [`Operation`] | a change to the document, from the panel, MIDI or an import |
//! | `Workspace` | holds the document, the one `History` and the one `SetAside` stack |
//! | `Loader` | keeps the synth in step with the document, by comparison |
//! | `Prefetcher` | prepares the sounds that are likely to be next |
//! | `Reclaimer` | gives memory back after many loads |
//! | `SavedVersions` | what the disk has of the document, for the unsaved dot and Compare |
//! | `ActiveSettings` | the settings, which no load or undo changes |
//! | [`LibraryRequest`] | a change to the library |
//! | [`Storage`] | the thread that makes every such change |
//! | `Rig` | the sequencer's recording and score, the cued song, and the recorders of MIDI and of the output |
//! | `Autosave` | when the state and the settings are written for the next start |
//!
//! The document is always what was last asked for. While a sound is being prepared the old one plays, and if it cannot
//! be prepared the document goes back to what is heard.

mod autosave;
mod document;
mod facade;
mod history;
mod loader;
mod missing;
mod notices;
mod operation;
mod origins;
mod prefetch;
mod programs;
mod reclaim;
mod request;
mod rig;
mod saved;
mod set_aside;
mod settings;
mod song_parts;
mod storage;
mod task;
#[cfg(test)]
mod tests;
mod transport;
mod view;
mod workspace;

pub use document::{LoadId, Selection};
pub use facade::Editor;
pub use operation::Operation;
pub use request::LibraryRequest;
pub use rig::clock_time;
pub use set_aside::Reason;
pub use storage::Storage;
pub use task::Task;
#[cfg(test)]
pub use tests::stall;

use crate::sound::Collection;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mode {
    /// Slow work is done on other threads, and its errors come as events. The state is kept for the next start.
    Live,
    /// Each call finishes its work and returns its own error.
    Offline,
}

/// Something to tell the player, from [`Editor::poll`].
#[derive(Clone, Debug, PartialEq)]
pub enum EditorEvent {
    /// A file has been copied into the library, under this name.
    Imported(String),
    Saved(Collection, String),
    Deleted(String),
    /// An item is back from the trash.
    Recovered(String),
    /// A line about something else that has been done.
    Done(String),
    /// A footswitch asks for [`Editor::toggle_take`].
    ToggleTake,
    Error(String),
}
