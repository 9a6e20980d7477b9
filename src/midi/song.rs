//! A song: messages at their times.

use super::{Message, Parser, tick_order};
use crate::formats::midi_file::{Content, MidiFile, Tempo};

#[derive(Clone, Debug, Default)]
pub struct Song {
    /// Seconds from the start, in order.
    pub messages: Vec<(f64, Message)>,
    pub seconds: f64,
    /// Each a [`Message::Tempo`]. They are played only [if asked for](Self::with_tempo_map).
    pub tempo_map: Vec<(f64, Message)>,
}

impl Song {
    /// From channel messages that are in order, each padded to three bytes.
    pub fn from_bytes(messages: impl IntoIterator<Item = (f64, [u8; 3])>, seconds: f64) -> Self {
        let messages =
            messages.into_iter().filter_map(|(at_s, bytes)| Some((at_s, Message::from_bytes(bytes)?)));
        Self { messages: messages.collect(), seconds, tempo_map: Vec::new() }
    }

    /// Has the clock follow the song.
    pub fn with_tempo_map(mut self) -> Self {
        self.messages.splice(..0, self.tempo_map.drain(..));
        self.messages.sort_by(|one, other| one.0.total_cmp(&other.0));
        self
    }
}

impl From<MidiFile> for Song {
    /// A file's system exclusive goes through the same parser as a port's.
    fn from(file: MidiFile) -> Self {
        let (mut entries, mut parser) = (Vec::with_capacity(file.events.len()), Parser::default());
        for event in file.events {
            let entry = |message| tick_order::Entry::new(event.at_s, event.track, message);
            match &event.content {
                Content::Channel(bytes) => entries.extend(Message::from_bytes(*bytes).map(entry)),
                // Some files leave out the last byte of a message.
                Content::Raw(bytes) => {
                    entries.extend(parser.parse(bytes.iter().copied().chain([0xf7])).map(entry))
                }
            }
        }
        let tempo_map = file
            .tempos
            .iter()
            .map(|&Tempo { at_s, beats, bpm }| (at_s, Message::Tempo { beats, bpm: bpm as f32 }));
        Self { messages: tick_order::arrange(entries), seconds: file.seconds, tempo_map: tempo_map.collect() }
    }
}
