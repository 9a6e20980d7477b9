//! MIDI clock out: the instrument's own ticks, or a leader's passed on, with start, stop and position.

use super::outbox::Outbox;
use crate::dsp::Timing;
use crate::midi::{Event, Message, SIXTEENTH_TICKS, Span, Switch};

const LAST_POSITION: f64 = 16383.0;
/// A leader's ticks are passed on no faster than at 500 bpm, but for a bunch of this many, so that a loop cannot multiply them.
const SHORTEST_TICK_S: f64 = 0.005;
const LONGEST_BUNCH: u64 = 24;

pub struct ClockOut {
    is_on: bool,
    next_tick: f64,
    /// The tick that Start or Continue is to come just before.
    starts_at: Option<f64>,
    /// Whether the followers have been told to run.
    is_running: bool,
    shortest_tick_frames: u64,
    /// When the ticks that have been passed on would have ended, at the fastest tempo.
    relayed_until: u64,
}

impl ClockOut {
    pub fn new(timing: Timing) -> Self {
        let shortest_tick_frames = (SHORTEST_TICK_S * timing.rate()) as u64;
        Self {
            is_on: false,
            next_tick: 0.0,
            starts_at: None,
            is_running: false,
            shortest_tick_frames,
            relayed_until: 0,
        }
    }

    pub fn switch(&mut self, is_on: bool, outbox: &mut Outbox) {
        if !is_on {
            self.stop(0, outbox);
        }
        self.is_on = is_on;
    }

    /// `is_own` says that no leader gives the ticks.
    pub fn advance(&mut self, span: &Span, is_own: bool, outbox: &mut Outbox) {
        self.next_tick = span.jumped_to.map_or(self.next_tick.max(span.ticks.floor()), f64::ceil);
        if !(self.is_on && is_own) || span.is_stopped {
            return self.next_tick = span.ticks.floor() + 1.0;
        }
        while let Some(at) = span.frame_of(self.next_tick) {
            self.tick((at - outbox.block_start) as usize, self.next_tick, outbox);
            self.next_tick += 1.0;
        }
    }

    /// Followers can join only on a sixteenth, and not before the end of a count-in.
    pub fn start(&mut self, frame: usize, ticks: f64, outbox: &mut Outbox) {
        self.stop(frame, outbox);
        let sixteenths = (ticks / SIXTEENTH_TICKS).ceil().max(0.0);
        self.starts_at = Some(sixteenths * SIXTEENTH_TICKS);
        if sixteenths > 0.0 {
            self.send(frame, Message::SongPosition(sixteenths.min(LAST_POSITION) as u16), outbox);
        }
    }

    pub fn stop(&mut self, frame: usize, outbox: &mut Outbox) {
        self.starts_at = None;
        if std::mem::take(&mut self.is_running) {
            self.send(frame, Message::Stop, outbox);
        }
    }

    pub fn relay(&mut self, Event { frame, port, message }: Event, ticks: f64, outbox: &mut Outbox) {
        if message == Message::Clock {
            let now = outbox.block_start + frame as u64;
            if self.relayed_until > now + LONGEST_BUNCH * self.shortest_tick_frames {
                return;
            }
            self.relayed_until = self.relayed_until.max(now) + self.shortest_tick_frames;
            self.announce_start(frame, ticks, outbox);
        } else {
            self.starts_at = None;
            if !matches!(message, Message::SongPosition(_)) {
                self.is_running = message != Message::Stop;
            }
        }
        if self.is_on {
            outbox.send(frame, Switch::SendClock, port, message);
        }
    }

    fn tick(&mut self, frame: usize, ticks: f64, outbox: &mut Outbox) {
        self.announce_start(frame, ticks, outbox);
        self.send(frame, Message::Clock, outbox);
    }

    fn announce_start(&mut self, frame: usize, ticks: f64, outbox: &mut Outbox) {
        if let Some(start) = self.starts_at.take_if(|start| ticks >= *start) {
            self.is_running = true;
            self.send(frame, if start == 0.0 { Message::Start } else { Message::Continue }, outbox);
        }
    }

    fn send(&self, frame: usize, message: Message, outbox: &mut Outbox) {
        if self.is_on {
            outbox.send(frame, Switch::SendClock, Event::TRACK_PORT, message);
        }
    }
}
