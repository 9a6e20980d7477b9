//! Standard MIDI Files, flattened to one list of timed events.
//!
//! Real files bend the standard in ways that have only one sensible reading, and those are played: running status
//! that carries on past a meta event, system messages within a track, unknown chunks, a last byte missing. A file
//! that has lost notes is refused.

mod contents;
mod tracks;
mod writer;

pub use writer::write;

use anyhow::{Context, Result, ensure};
use contents::Contents;
use std::path::Path;
use tracks::{Bytes, Timeline, Track, tick_s};

pub const EXTENSIONS: &[&str] = &["mid", "midi", "smf", "kar", "rmi"];
const LIMIT_MIB: u64 = 32;
const LIMIT_HOURS: f64 = 6.0;

#[derive(Debug)]
pub struct MidiFile {
    /// By time, then by track, and then as the track has them.
    pub events: Vec<Event>,
    /// To the end of the last track.
    pub seconds: f64,
    /// In order, and the first is at the start.
    pub tempos: Vec<Tempo>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tempo {
    pub at_s: f64,
    /// The quarter notes before it.
    pub beats: f64,
    pub bpm: f64,
}

#[derive(Debug)]
pub struct Event {
    pub at_s: f64,
    pub track: u16,
    pub content: Content,
}

#[derive(Debug, PartialEq)]
pub enum Content {
    /// Padded with zero.
    Channel([u8; 3]),
    /// Bytes as they would go down a cable, less the real-time ones: a system exclusive message from its `F0`, or whatever
    /// an `F7` event escapes. A message that was split into packets is whole, at the time of the last.
    Raw(Box<[u8]>),
}

pub fn read(path: &Path) -> Result<MidiFile> {
    super::read_limited(path, "MIDI files", LIMIT_MIB)
        .and_then(|bytes| parse(&bytes))
        .with_context(|| path.display().to_string())
}

pub fn parse(bytes: &[u8]) -> Result<MidiFile> {
    // Windows wraps some in a RIFF header.
    let mut file = Bytes(if bytes.get(8..16) == Some(b"RMIDdata") {
        bytes.get(20..).unwrap_or_default()
    } else {
        bytes
    });
    ensure!(file.take(4).ok() == Some(b"MThd"), "it is not a Standard MIDI File");
    let mut header = file.number(4).and_then(|length| file.take(length as usize)).map(Bytes)?;
    let (is_sequential, declared_tracks, division) =
        (header.number(2)? == 2, header.number(2)?, header.number(2)?);

    let mut tracks = Vec::new();
    while let (Ok(id), Ok(length)) = (file.take(4), file.number(4)) {
        let body = file.take(file.0.len().min(length as usize))?;
        if id == b"MTrk" {
            tracks.push(Track { body, is_whole: body.len() == length as usize });
        }
    }
    let found = tracks.len();
    ensure!(
        found >= declared_tracks as usize,
        "it is cut short: {found} of its {declared_tracks} tracks are there"
    );

    // Once without the messages, so that nothing is allocated for those of a song that is refused.
    let mut count = 0;
    let timeline = Timeline::of(&tracks, is_sequential, |_, _, _| count += 1)?;
    ensure!(tick_s(division, 1).is_finite(), "its header gives a time division of zero");
    let seconds = timeline.clock(division)(timeline.last_tick);
    ensure!(
        seconds <= LIMIT_HOURS * 3600.0,
        "it is longer than {LIMIT_HOURS} hours, the limit for MIDI files"
    );

    let mut contents = Contents { all: Vec::with_capacity(count), unfinished: None };
    Timeline::of(&tracks, is_sequential, |tick, track, stored| contents.add(tick, track, stored))?;
    contents.all.sort_by_key(|&(tick, ..)| tick);
    let mut at_s = timeline.clock(division);
    let events = contents
        .all
        .into_iter()
        .filter(|(.., content)| !matches!(content, Content::Raw(bytes) if bytes.is_empty()));
    let events = events.map(|(tick, track, content)| Event { at_s: at_s(tick), track, content });
    Ok(MidiFile { events: events.collect(), seconds, tempos: timeline.tempo_map(division) })
}
