//! What the sequencer holds: patterns with a track for each part, and a chain of them. It is a part of the performance.
//!
//! A track keeps its events as they were played. Quantising and swing are applied only in the [`Score`], so both can be
//! taken back.

mod edit;
mod score;
#[cfg(test)]
mod tests;
mod text;

pub use edit::{LoopEdit, TrackId};
pub use score::{Lane, Score};

use crate::param::{Division, Kind, Param, Part, Scope};
use std::collections::BTreeMap;
use std::sync::Arc;

pub const PULSES_A_BEAT: u32 = 960;
/// A step is a sixteenth note.
pub const STEP_PULSES: u32 = PULSES_A_BEAT / 4;
pub const MOST_STEPS: u32 = 1024;
/// In all the tracks together. A performance with this many is within the limits of a typed file.
const MOST_EVENTS: usize = 50_000;
const MOST_LINKS: usize = 256;
const NEW_PATTERN_BARS: u32 = 4;
/// What a track can be quantised to.
pub const GRIDS: [Division; 7] = {
    use Division::*;
    [Quarter, QuarterTriplet, Eighth, EighthTriplet, Sixteenth, SixteenthTriplet, ThirtySecond]
};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Loops {
    /// Shared with the steps of undo, and with the audio thread's score.
    tracks: BTreeMap<TrackId, Arc<Track>>,
    /// Patterns, counted from 0.
    chain: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Track {
    pub steps: u32,
    pub grid: Option<Division>,
    /// In order. Those past the end are kept, and are heard again if the track is made longer.
    pub events: Vec<TrackEvent>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TrackEvent {
    /// In pulses from the track's start.
    pub at: u32,
    pub action: TrackAction,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TrackAction {
    Note {
        key: u8,
        velocity: u8,
        pulses: u32,
    },
    Control {
        number: u8,
        value: u8,
    },
    Bend(i16),
    Pressure(u8),
    /// One note's own bend, pressure and timbre.
    Expression {
        key: u8,
        semitones: f32,
        pressure: u8,
        timbre: u8,
    },
    /// A knob's move.
    Set {
        param: Param,
        value: f32,
    },
}

impl Loops {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub fn track(&self, id: TrackId) -> Option<&Track> {
        self.tracks.get(&id).map(|track| &**track)
    }

    /// Each with its part.
    pub fn tracks_of(&self, pattern: usize) -> impl Iterator<Item = (usize, &Track)> {
        self.tracks.iter().filter(move |(id, _)| id.pattern == pattern).map(|(id, track)| (id.part, &**track))
    }

    pub fn chain(&self) -> &[usize] {
        &self.chain
    }

    /// A pattern is as long as its longest track, and so is a new track. `beats` are those of a bar.
    pub fn pattern_steps(&self, pattern: usize, beats: u32) -> u32 {
        self.tracks_of(pattern).map(|(_, track)| track.steps).max().unwrap_or(NEW_PATTERN_BARS * beats * 4)
    }

    /// Every knob that some track moves, with that track's part. There may be repeats.
    pub fn automated(&self) -> impl Iterator<Item = (usize, Param)> {
        self.tracks.iter().flat_map(|(id, track)| {
            track.events.iter().filter_map(|event| match event.action {
                TrackAction::Set { param, .. } => Some((id.part, param)),
                _ => None,
            })
        })
    }

    fn event_count(&self) -> usize {
        self.tracks.values().map(|track| track.events.len()).sum()
    }
}

impl Track {
    pub fn pulses(&self) -> u32 {
        self.steps * STEP_PULSES
    }

    /// The spacing of its grid, or a step if it has none.
    pub fn grid_pulses(&self) -> u32 {
        self.grid.map_or(STEP_PULSES, |grid| (grid.beats() * f64::from(PULSES_A_BEAT)).round() as u32)
    }

    /// The line of that grid which is nearest to a place. Just before the end, that is the start.
    pub fn nearest_line(&self, at: u32) -> u32 {
        let spacing = self.grid_pulses();
        Some((at + spacing / 2) / spacing * spacing).filter(|&line| line < self.pulses()).unwrap_or(0)
    }
}

impl TrackAction {
    /// Whether a part's track can move a parameter: one of its sound's that needs no preparing, or its place in the mix.
    pub fn can_set(part: usize, param: Param) -> bool {
        let is_of_sound = param.section().scope == Scope::Sound && !param.row().is_prepared;
        let is_of_mix = [Part::Level, Part::Pan, Part::Mute].map(|row| row.of(part)).contains(&param);
        (is_of_sound || is_of_mix) && !matches!(param.row().kind, Kind::Text(_))
    }

    /// Whether the two move the same thing, so that the later one takes the other's place.
    pub fn moves_the_same_as(self, other: Self) -> bool {
        match (self, other) {
            (Self::Control { number: one, .. }, Self::Control { number: other, .. })
            | (Self::Expression { key: one, .. }, Self::Expression { key: other, .. }) => one == other,
            (Self::Set { param: one, .. }, Self::Set { param: other, .. }) => one == other,
            (Self::Bend(_), Self::Bend(_)) | (Self::Pressure(_), Self::Pressure(_)) => true,
            _ => false,
        }
    }
}
