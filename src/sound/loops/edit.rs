//! Every change that can be made to the patterns and the chain.

use super::{Loops, MOST_EVENTS, MOST_LINKS, MOST_STEPS, Track, TrackAction, TrackEvent};
use crate::param::Division;
use anyhow::{Result, ensure};
use std::sync::Arc;

/// Both count from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct TrackId {
    pub pattern: usize,
    pub part: usize,
}

/// A place `at` is in pulses since the pattern began, and goes round with the track. It is negative during a count-in.
#[derive(Clone, Debug, PartialEq)]
pub enum LoopEdit {
    /// It replaces the moves of the same controller or knob that lie at its place, and in `replacing` pulses before it.
    Add {
        track: TrackId,
        at: i64,
        action: TrackAction,
        replacing: u32,
    },
    /// Gives a note that was added while its key was still down its length.
    EndNote {
        track: TrackId,
        at: i64,
        key: u8,
        pulses: u32,
    },
    /// Removes the notes that are nearest to this line of the grid.
    EraseNotes {
        track: TrackId,
        line: u32,
    },
    /// Makes those notes this much longer.
    Tie {
        track: TrackId,
        line: u32,
        pulses: u32,
    },
    SetSteps(TrackId, u32),
    SetGrid(TrackId, Option<Division>),
    ClearTrack(TrackId),
    /// Removes it from the chain too.
    ClearPattern(usize),
    CopyPattern {
        from: usize,
        to: usize,
    },
    SetChain(Vec<usize>),
}

impl Loops {
    /// `beats` are those of a bar. On an error nothing changes.
    pub fn edit(&mut self, edit: LoopEdit, beats: u32) -> Result<()> {
        match edit {
            LoopEdit::Add { track, at, action, replacing } => {
                self.ensure_room(1)?;
                self.track_mut(track, beats).add(at, action, replacing);
            }
            LoopEdit::EndNote { track, at, key, pulses } if self.track(track).is_some() => {
                let track = self.track_mut(track, beats);
                let (at, longest) = (track.wrap(at), track.pulses());
                let note = track.events.iter_mut().rev().find_map(|event| match &mut event.action {
                    TrackAction::Note { key: own, pulses, .. } if (event.at, *own) == (at, key) => {
                        Some(pulses)
                    }
                    _ => None,
                });
                note.into_iter().for_each(|length| *length = pulses.clamp(1, longest));
            }
            LoopEdit::EraseNotes { track, line } if self.track(track).is_some() => {
                let track = self.track_mut(track, beats);
                track.notes_at(line).into_iter().rev().for_each(|index| _ = track.events.remove(index));
            }
            LoopEdit::Tie { track, line, pulses: more } if self.track(track).is_some() => {
                let track = self.track_mut(track, beats);
                let longest = track.pulses();
                for index in track.notes_at(line) {
                    if let TrackAction::Note { pulses, .. } = &mut track.events[index].action {
                        *pulses = (*pulses + more).min(longest);
                    }
                }
            }
            // The track has been cleared, or its recording undone.
            LoopEdit::EndNote { .. } | LoopEdit::EraseNotes { .. } | LoopEdit::Tie { .. } => {}
            LoopEdit::SetSteps(track, steps) => {
                self.track_mut(track, beats).steps = steps.clamp(1, MOST_STEPS)
            }
            LoopEdit::SetGrid(track, grid) => self.track_mut(track, beats).grid = grid,
            // The length and the grid stay for the next try. Clearing it again removes those too.
            LoopEdit::ClearTrack(track)
                if self.track(track).is_some_and(|track| !track.events.is_empty()) =>
            {
                self.track_mut(track, beats).events.clear()
            }
            LoopEdit::ClearTrack(track) => _ = self.tracks.remove(&track),
            LoopEdit::ClearPattern(pattern) => {
                self.tracks.retain(|id, _| id.pattern != pattern);
                self.chain.retain(|&link| link != pattern);
            }
            LoopEdit::CopyPattern { from, to } => {
                self.ensure_room(self.tracks_of(from).map(|(_, track)| track.events.len()).sum())?;
                let copies = self.tracks.clone().into_iter().filter(|(id, _)| id.pattern == from);
                self.tracks.extend(copies.map(|(id, track)| (TrackId { pattern: to, ..id }, track)));
            }
            LoopEdit::SetChain(chain) => {
                ensure!(chain.len() <= MOST_LINKS, "a chain holds {MOST_LINKS} patterns");
                self.chain = chain;
            }
        }
        Ok(())
    }

    pub(super) fn ensure_room(&self, events: usize) -> Result<()> {
        ensure!(
            self.event_count() + events <= MOST_EVENTS,
            "the sequencer is full: a performance holds {MOST_EVENTS} events"
        );
        Ok(())
    }

    /// The track as it is, or as a new one would be.
    pub fn track_or_new(&self, id: TrackId, beats: u32) -> Arc<Track> {
        let new = || {
            Arc::new(Track { steps: self.pattern_steps(id.pattern, beats), grid: None, events: Vec::new() })
        };
        self.tracks.get(&id).cloned().unwrap_or_else(new)
    }

    fn track_mut(&mut self, id: TrackId, beats: u32) -> &mut Track {
        let track = self.track_or_new(id, beats);
        Arc::make_mut(self.tracks.entry(id).or_insert(track))
    }
}

impl Track {
    fn wrap(&self, at: i64) -> u32 {
        at.rem_euclid(self.pulses().into()) as u32
    }

    fn add(&mut self, at: i64, mut action: TrackAction, replacing: u32) {
        let (at, length) = (self.wrap(at), self.pulses());
        if let TrackAction::Note { pulses, .. } = &mut action {
            *pulses = (*pulses).clamp(1, length);
        }
        let is_passed = |old: u32| old < length && (at + length - old) % length < replacing.max(1);
        self.events.retain(|old| !(old.action.moves_the_same_as(action) && is_passed(old.at)));
        self.events.insert(self.events.partition_point(|event| event.at <= at), TrackEvent { at, action });
    }

    /// The indices of the notes that are nearest to a line of the grid.
    pub fn notes_at(&self, line: u32) -> Vec<usize> {
        let is_there = |event: &TrackEvent| {
            matches!(event.action, TrackAction::Note { .. })
                && event.at < self.pulses()
                && self.nearest_line(event.at) == line
        };
        (0..self.events.len()).filter(|&index| is_there(&self.events[index])).collect()
    }
}
