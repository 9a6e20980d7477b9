//! MIDI: from bytes to messages, and what a channel remembers of them.

mod message;
mod parser;
mod sequence;

pub use message::{Event, Message};
pub use parser::Parser;
pub use sequence::Sequence;
