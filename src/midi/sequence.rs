//! Plays a song: gives its messages as events, block by block.

use super::{Event, Message, Song};

pub struct Sequence {
    /// By frame from the song's start.
    messages: Vec<(u64, Message)>,
    length: u64,
    next: usize,
    now: u64,
    rate: f64,
    /// The last change of tempo that has been played: its frame, its place in beats, and the tempo.
    tempo: Option<(u64, f64, f32)>,
}

impl Sequence {
    /// Whatever is still held when the song ends is let go there, so that its tail is heard.
    pub fn new(song: &Song, rate: f64) -> Self {
        let frame = |seconds: f64| (seconds * rate).round() as u64;
        let mut messages: Vec<_> =
            song.messages.iter().map(|&(at_s, message)| (frame(at_s), message)).collect();
        messages.push((frame(song.seconds), Message::PortLost));
        Self { messages, length: frame(song.seconds), next: 0, now: 0, rate, tempo: None }
    }

    pub fn length_frames(&self) -> u64 {
        self.length
    }

    /// How far it has been played, and its length.
    pub fn progress_s(&self) -> [f64; 2] {
        [self.now.min(self.length), self.length].map(|frames| frames as f64 / self.rate)
    }

    pub fn rewind(&mut self) {
        (self.next, self.now, self.tempo) = (0, 0, None);
    }

    /// What tells the clock where it is, after a pause.
    pub fn tempo(&self) -> Option<Message> {
        let (since, beats, bpm) = self.tempo?;
        Some(Message::Tempo {
            beats: beats + (self.now - since) as f64 / self.rate * f64::from(bpm) / 60.0,
            bpm,
        })
    }

    pub fn has_ended(&self) -> bool {
        self.next == self.messages.len()
    }

    /// Moves on by one block and returns its events, in order. Any that are not taken come first in the next block.
    pub fn advance(&mut self, frames: usize) -> impl Iterator<Item = Event> {
        let start = self.now;
        self.now += frames as u64;
        std::iter::from_fn(move || {
            let &(at, message) = self.messages.get(self.next).filter(|(at, _)| *at < self.now)?;
            self.next += 1;
            if let Message::Tempo { beats, bpm } = message {
                self.tempo = Some((at, beats, bpm));
            }
            Some(Event { frame: at.saturating_sub(start) as usize, port: Event::SONG_PORT, message })
        })
    }
}
