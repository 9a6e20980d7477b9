//! The instrument without its devices: events in, audio out. All of it runs on the audio thread, but for the far end
//! of the [`link`] and the preparing of a [`Layer`].
//!
//! Each of these imports only those above it:
//!
//! | | Job |
//! |---|---|
//! | [`link`] | what crosses threads: commands and the live input in; snapshots, notices and MIDI out |
//! | [`mix`] | the CPU stage: filters, amp, effects, reverb, limiter |
//! | [`control`] | the control stage: parts, voices, modulation, arpeggiator, sequencer, timed MIDI out |
//! | [`pipeline`] | one block after another through control, the backend and the mixer |
//! | [`live`] | the deadline: the governor, and the CPU's take-over from the GPU |

mod control;
mod link;
mod live;
mod mix;
mod pipeline;
#[cfg(test)]
pub mod testing;
#[cfg(test)]
mod tests;

pub use crate::sound::PARTS;
pub use control::{Layer, Outline, Sent, contour, intervals, is_in_scale, lfo_wave};
#[cfg(test)]
pub use link::input_ring;
pub use link::{
    InputSender, JOURNAL_ENTRIES, JournalEntry, Notice, PartView, Played, Position, Snapshot, Tap,
    TapReceiver, TransportKey, TransportState, TransportView,
};
pub use live::{GpuOffer, GpuState, HEAVIEST_VOICE, Health, Live};
pub use mix::{
    REVERB_STEM, compressor_settings, delay_settings, drive_settings, eq_response, filter_response,
};
pub use pipeline::{Remote, Schedule, Synth};
