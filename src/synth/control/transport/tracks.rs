//! Plays a score's tracks. Every event is placed on the clock's own count, so nothing can drift from it.

use crate::midi::TICKS_A_BEAT;
use crate::param::{Sequencer, Values};
use crate::sound::loops::{Lane, PULSES_A_BEAT, Score, TrackAction};
use crate::synth::link::Position;

pub const PULSES_A_TICK: f64 = PULSES_A_BEAT as f64 / TICKS_A_BEAT;
const BEAT: i64 = PULSES_A_BEAT as i64;
const MOST_SOUNDING: usize = 512;
/// The most events that one pulse plays.
const MOST_AT_ONCE: usize = 512;

/// What is to be done at this moment. The number is a part.
#[derive(Clone, Copy)]
pub enum Cue {
    Act(usize, TrackAction),
    NoteOff(usize, u8),
    /// Its pedals and wheels go back to rest.
    Rest(usize),
    /// The beat of this number, from 0 at the start.
    Beat(i64),
}

pub struct TrackPlayer {
    score: Option<Box<Score>>,
    pattern: usize,
    /// The pattern's place in the chain, while that plays.
    link: Option<usize>,
    /// The pulse at which the pattern began. While it repeats unchained this stays, so tracks of different lengths run free.
    origin: i64,
    /// The first pulse that has not been played.
    next: i64,
    /// The part, the key and the last pulse of each note.
    sounding: Vec<(usize, u8, i64)>,
    /// In reverse order.
    cues: Vec<Cue>,
}

impl TrackPlayer {
    pub fn new() -> Self {
        let (sounding, cues) =
            (Vec::with_capacity(MOST_SOUNDING), Vec::with_capacity(2 * (MOST_SOUNDING + MOST_AT_ONCE)));
        Self { score: None, pattern: 0, link: None, origin: 0, next: 0, sounding, cues }
    }

    /// Returns the old one. What has been recorded behind the pulse `now` waits for the next pass.
    pub fn set_score(&mut self, score: Box<Score>, now: i64) -> Option<Box<Score>> {
        let moves = |lane: &Lane, part| lane.part == part && lane.has_controllers;
        let old = self.score.iter().flat_map(|old| &old.lanes[self.pattern]);
        let emptied = old.filter(|old| {
            old.has_controllers && !score.lanes[self.pattern].iter().any(|new| moves(new, old.part))
        });
        self.cues.extend(emptied.map(|lane| Cue::Rest(lane.part)));
        self.next = self.next.max(now);
        self.score.replace(score)
    }

    pub fn position(&self, clock: i64) -> Position {
        Position { pattern: self.pattern, pulses: clock - self.origin, clock }
    }

    pub fn link(&self) -> Option<usize> {
        self.link
    }

    /// Ends its notes, and goes to where it would be at a pulse if it had played from the start. `values` are the performance's.
    pub fn locate(&mut self, pulse: i64, values: &Values) {
        self.release();
        let mut place = (chosen(values), None, 0);
        if let Some(score) = self.score.as_ref().filter(|score| is_chained(score, values)) {
            let total: i64 = score.chain.iter().map(|&pattern| score.pattern_pulses[pattern]).sum();
            let mut origin = pulse.max(0) / total * total;
            for (link, &pattern) in score.chain.iter().enumerate() {
                place = (pattern, Some(link), origin);
                origin += score.pattern_pulses[pattern];
                if pulse <= origin {
                    break;
                }
            }
        }
        ((self.pattern, self.link, self.origin), self.next) = (place, pulse);
    }

    /// Lets go of its notes and controllers.
    pub fn release(&mut self) {
        self.rest_controllers();
        self.cues.extend(self.sounding.drain(..).map(|(part, key, _)| Cue::NoteOff(part, key)));
    }

    /// The next pulse at which anything happens. It is at most a beat away.
    pub fn due(&self) -> i64 {
        let from = self.next.max(self.origin) - self.origin;
        let next_event = |lane: &Lane| {
            let (within, events) = (from % lane.pulses, &lane.events);
            let later = events.get(events.partition_point(|event| i64::from(event.at) < within));
            let at = later
                .map(|event| event.at.into())
                .or(events.first().map(|first| i64::from(first.at) + lane.pulses));
            Some(from - within + at?)
        };
        let pattern_end = self.pattern_pulses().map(|length| round_up(from.max(1), length));
        let in_pattern =
            self.lanes().iter().filter_map(next_event).chain(pattern_end).map(|pulses| self.origin + pulses);
        in_pattern.chain(self.sounding.iter().map(|&(.., end)| end)).fold(round_up(self.next, BEAT), i64::min)
    }

    /// Plays the pulse that is [due](Self::due).
    pub fn play(&mut self, pulse: i64, values: &Values) {
        self.next = pulse + 1;
        let ended = self.sounding.extract_if(.., |(.., end)| *end <= pulse);
        self.cues.extend(
            ended
                .map(|(part, key, _)| Cue::NoteOff(part, key))
                .chain((pulse % BEAT == 0).then_some(Cue::Beat(pulse / BEAT))),
        );
        if pulse > self.origin
            && self.pattern_pulses().is_some_and(|length| (pulse - self.origin) % length == 0)
        {
            self.go_on(pulse, values);
        }
        let lanes =
            self.score.iter().flat_map(|score| &score.lanes[self.pattern]).filter(|_| pulse >= self.origin);
        let events = lanes.flat_map(|lane| {
            let at = ((pulse - self.origin) % lane.pulses) as u32;
            let later = &lane.events[lane.events.partition_point(|event| event.at < at)..];
            later.iter().take_while(move |event| event.at == at).map(|event| (lane.part, event.action))
        });
        for (part, action) in events.take(MOST_AT_ONCE) {
            if let TrackAction::Note { key, pulses, .. } = action {
                // The key is struck again, which ends its last note.
                self.sounding.retain(|&(own, held, _)| (own, held) != (part, key));
                if self.sounding.len() == MOST_SOUNDING {
                    let (part, key, _) = self.sounding.remove(0);
                    self.cues.push(Cue::NoteOff(part, key));
                }
                self.sounding.push((part, key, pulse + i64::from(pulses)));
            }
            self.cues.push(Cue::Act(part, action));
        }
        self.cues.reverse();
    }

    /// They must all be taken before any other call.
    pub fn next_cue(&mut self) -> Option<Cue> {
        self.cues.pop()
    }

    /// At the end of a pattern.
    fn go_on(&mut self, pulse: i64, values: &Values) {
        let chained = self.score.as_ref().filter(|score| is_chained(score, values)).map(|score| {
            let link = self.link.map_or(0, |link| (link + 1) % score.chain.len());
            (score.chain[link], Some(link))
        });
        let (pattern, link) = chained.unwrap_or((chosen(values), None));
        if pattern != self.pattern {
            self.rest_controllers();
        }
        if pattern != self.pattern || link.is_some() {
            self.origin = pulse;
        }
        (self.pattern, self.link) = (pattern, link);
    }

    fn rest_controllers(&mut self) {
        let lanes = self.score.iter().flat_map(|score| &score.lanes[self.pattern]);
        self.cues.extend(lanes.filter(|lane| lane.has_controllers).map(|lane| Cue::Rest(lane.part)));
    }

    fn lanes(&self) -> &[Lane] {
        self.score.as_ref().map_or(&[], |score| &score.lanes[self.pattern])
    }

    fn pattern_pulses(&self) -> Option<i64> {
        self.score.as_ref().map(|score| score.pattern_pulses[self.pattern])
    }
}

fn chosen(values: &Values) -> usize {
    values[Sequencer::Pattern] as usize - 1
}

fn is_chained(score: &Score, values: &Values) -> bool {
    !score.chain.is_empty() && values.is_on(Sequencer::Chain)
}

fn round_up(pulses: i64, multiple: i64) -> i64 {
    pulses + (-pulses).rem_euclid(multiple)
}
