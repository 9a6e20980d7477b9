//! MIDI: from bytes to messages, and what a receiver remembers of them.
//!
//! A [`Parser`] cuts a port's bytes into [`Message`]s. [`Channels`] keeps each channel's controllers and the MPE
//! zones, and turns messages into the [`NoteEvent`]s that start and end notes. A [`Clock`] keeps musical time, and
//! [`Sensing`] notices a keyboard that has gone quiet. [`Master`] and [`Tuning`] keep what system exclusive has set,
//! and [`Replies`] answers its requests. None of them allocates once it is made.
//!
//! A file becomes a [`Song`], which a [`Sequence`] plays.

pub mod cc;
mod channel;
mod channels;
mod clock;
mod dumps;
mod exclusive;
mod filter;
mod master;
mod message;
mod note_event;
mod parser;
mod replies;
mod sensing;
mod sequence;
mod setup;
mod song;
pub mod state_dump;
mod switches;
mod tempo;
mod tick_order;
mod tuning;
mod zones;

pub use channel::Channel;
pub use channel::{Portamento, wide_share};
pub use channels::{CHANNELS, Channels, NoteExpression, channel_of_track, track_of};
pub use clock::{Clock, SIXTEENTH_TICKS, Span, TICKS_A_BEAT};
pub use dumps::VoiceDump;
pub use filter::PortFilter;
pub use master::{Master, MasterControl};
pub use message::{Event, Message};
pub use note_event::{NoteEvent, ProgramChange};
pub use parser::Parser;
pub use replies::{Replies, Request};
pub use sensing::Sensing;
pub use sequence::Sequence;
pub use setup::{ChannelSetup, nrpn_messages};
pub use song::Song;
pub use switches::{Switch, Switches};
pub use tuning::{Retune, Tuning};
pub use zones::Zone;
