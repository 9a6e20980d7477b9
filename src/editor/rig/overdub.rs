//! Turns what is played while the sequencer records into edits of the tracks. Each part records what it has heard.
//!
//! An edit waits until the tracks have passed every place that quantising and swing could move it to. Otherwise a note that
//! was played early would be heard twice.

use crate::midi::{Message, NoteExpression, cc};
use crate::sound::loops::{MOST_STEPS, PULSES_A_BEAT, STEP_PULSES, TrackAction, TrackId};
use crate::sound::{LoopEdit, PARTS};
use crate::synth::{Played, Position};
use std::collections::VecDeque;

/// Half the coarsest grid, and the most swing.
const WAIT_PULSES: i64 = (PULSES_A_BEAT / 2 + STEP_PULSES / 2) as i64;
/// Moves of one thing that are closer than this become one: 4 ms at 120 bpm.
const CLOSEST_MOVES: i64 = 8;
/// Moves that are closer than this are one gesture, which replaces the earlier passes' under it.
const ONE_GESTURE: i64 = PULSES_A_BEAT as i64;

struct OpenNote {
    channel: u8,
    key: u8,
    parts: u16,
    start: Position,
}

#[derive(Default)]
pub struct Overdub {
    /// Each with the clock's pulse at which it was played.
    waiting: VecDeque<(i64, LoopEdit)>,
    open: Vec<OpenNote>,
    /// The last move of each part's controllers and knobs, and its pulse.
    moves: Vec<(usize, TrackAction, i64)>,
    is_recording: bool,
    /// Where the last event was played.
    latest: Position,
    /// Whether it has been ended ahead of the synth, whose last events then belong nowhere.
    is_cut_off: bool,
}

impl Overdub {
    /// From its first event to its end.
    pub fn is_recording(&self) -> bool {
        self.is_recording
    }

    pub fn record(&mut self, at: Position, what: Played) {
        if self.is_cut_off {
            self.is_cut_off = !matches!(what, Played::RecordingEnded);
            return;
        }
        (self.is_recording, self.latest) = (true, at);
        match what {
            Played::Message { message, parts, expression, .. } => {
                self.record_message(at, message, parts, expression)
            }
            Played::Move { part, param, value } if TrackAction::can_set(part, param) => {
                self.record_move(at, 1 << part, TrackAction::Set { param, value })
            }
            Played::RecordingEnded => self.end(at),
            Played::Move { .. } | Played::TracksStopped => {}
        }
    }

    /// Ends it without waiting for the synth, whose position is `now`.
    pub fn cut_off(&mut self, now: Option<Position>) {
        if self.is_recording {
            self.end(now.filter(|now| now.clock > self.latest.clock).unwrap_or(self.latest));
            self.is_cut_off = true;
        }
    }

    /// The edits that may be heard now that the clock is at a pulse. With none, that is all of them.
    pub fn take_due(&mut self, clock: Option<i64>) -> Vec<LoopEdit> {
        let is_due =
            |played: i64| !self.is_recording || clock.is_none_or(|clock| clock >= played + WAIT_PULSES);
        std::iter::from_fn(|| self.waiting.pop_front_if(|(played, _)| is_due(*played)))
            .map(|(_, edit)| edit)
            .collect()
    }

    fn record_message(
        &mut self,
        at: Position,
        message: Message,
        parts: u16,
        expression: Option<NoteExpression>,
    ) {
        match message {
            Message::NoteOn { channel, key, velocity } => {
                self.end_notes(at, |note| (note.channel, note.key) == (channel, key));
                let note = TrackAction::Note { key, velocity, pulses: MOST_STEPS * STEP_PULSES };
                each(parts).for_each(|part| self.add(at, part, note, 0));
                self.open.push(OpenNote { channel, key, parts, start: at });
            }
            Message::NoteOff { channel, key, .. } => {
                return self.end_notes(at, |note| (note.channel, note.key) == (channel, key));
            }
            Message::Control { channel, number: cc::ALL_SOUND_OFF | cc::ALL_NOTES_OFF.., .. } => {
                return self.end_notes(at, |note| note.channel == channel);
            }
            Message::Control { number, value, .. } if cc::is_performed(number) => {
                self.record_move(at, parts, TrackAction::Control { number, value })
            }
            Message::Bend { bend, .. } => self.record_move(at, parts, TrackAction::Bend(bend)),
            Message::Pressure { pressure, .. } => {
                self.record_move(at, parts, TrackAction::Pressure(pressure))
            }
            _ => {}
        }
        let Some(NoteExpression { bend_semitones, pressure, timbre, .. }) = expression else { return };
        let only_key = if let Message::KeyPressure { key, .. } = message { Some(key) } else { None };
        let is_meant = |note: &&OpenNote| {
            Some(note.channel) == message.channel() && only_key.is_none_or(|key| key == note.key)
        };
        let notes: Vec<_> = self.open.iter().filter(is_meant).map(|note| (note.key, note.parts)).collect();
        let ([pressure, timbre], semitones) = (
            [pressure, timbre].map(|share| (127.0 * share).round() as u8),
            (1e3 * bend_semitones).round() / 1e3,
        );
        for (key, parts) in notes {
            self.record_move(at, parts, TrackAction::Expression { key, semitones, pressure, timbre });
        }
    }

    fn record_move(&mut self, at: Position, parts: u16, action: TrackAction) {
        for part in each(parts) {
            let last =
                self.moves.iter().position(|&(own, last, _)| own == part && last.moves_the_same_as(action));
            let gap = last
                .map(|index| self.moves.swap_remove(index))
                .map_or(ONE_GESTURE, |(.., clock)| at.clock - clock);
            let close =
                self.waiting.iter_mut().rev().take_while(|(played, _)| at.clock - played < CLOSEST_MOVES);
            let close = close.into_iter().find_map(|(_, edit)| match edit {
                LoopEdit::Add { track, action: earlier, .. }
                    if track.part == part && earlier.moves_the_same_as(action) =>
                {
                    Some(earlier)
                }
                _ => None,
            });
            match close {
                Some(earlier) => *earlier = action,
                None => {
                    self.add(at, part, action, if (0..ONE_GESTURE).contains(&gap) { gap as u32 } else { 0 })
                }
            }
            self.moves.push((part, action, at.clock));
        }
    }

    fn add(&mut self, at: Position, part: usize, action: TrackAction, replacing: u32) {
        let track = TrackId { pattern: at.pattern, part };
        self.waiting.push_back((at.clock, LoopEdit::Add { track, at: at.pulses, action, replacing }));
    }

    fn end_notes(&mut self, at: Position, which: impl Fn(&OpenNote) -> bool) {
        for OpenNote { key, parts, start, .. } in self.open.extract_if(.., |note| which(note)) {
            let pulses = u32::try_from(at.clock - start.clock).unwrap_or(STEP_PULSES);
            for track in each(parts).map(|part| TrackId { pattern: start.pattern, part }) {
                // Straight after its note, if that is still waiting.
                let place = self.waiting.partition_point(|&(played, _)| played <= start.clock);
                self.waiting
                    .insert(place, (start.clock, LoopEdit::EndNote { track, at: start.pulses, key, pulses }));
            }
        }
    }

    /// A pedal or a bend that was left as it is would hold every later pass.
    fn end(&mut self, at: Position) {
        self.end_notes(at, |_| true);
        for (part, last, _) in std::mem::take(&mut self.moves) {
            match last {
                TrackAction::Control { number: number @ (cc::SUSTAIN | cc::SOSTENUTO), value: 1.. } => {
                    self.add(at, part, TrackAction::Control { number, value: 0 }, 0)
                }
                TrackAction::Bend(bend) if bend != 0 => self.add(at, part, TrackAction::Bend(0), 0),
                _ => {}
            }
        }
        self.is_recording = false;
    }
}

fn each(parts: u16) -> impl Iterator<Item = usize> {
    (0..PARTS).filter(move |part| parts >> part & 1 == 1)
}
