//! The MIDI that is timed with the audio: clock, arpeggios and tracks, thru, and the parts that play outside instruments.
//!
//! Every note and pedal that it sends is remembered until it has been let go, so none can be left down.

mod clock;
mod echoes;
mod outbox;
mod programs;

pub use outbox::Sent;

use super::Layers;
use super::assignment::Note;
use crate::dsp::Timing;
use crate::midi::{Clock, Event, Message, Span, Switch, Switches, cc, track_of};
use crate::param::{Part, Values};
use clock::ClockOut;
use outbox::Outbox;
use programs::Programs;

const MOST_HELD: usize = 512;
/// Each pedal, and the part's switch for it.
const PEDALS: [(u8, Part); 4] = [
    (cc::SUSTAIN, Part::Sustain),
    (cc::SOSTENUTO, Part::Sostenuto),
    (cc::SOFT, Part::Soft),
    (cc::EXPRESSION, Part::Expression),
];

/// A key or a pedal that is down at the far end.
struct Held {
    kind: Switch,
    /// What lets it go.
    release: Message,
    /// Where it came from. Only a part's note has a serial.
    origin: Note,
}

pub struct MidiOut {
    outbox: Outbox,
    held: Vec<Held>,
    clock: ClockOut,
    programs: Programs,
}

impl MidiOut {
    pub fn new(timing: Timing) -> Self {
        Self {
            outbox: Outbox::new(timing),
            held: Vec::with_capacity(MOST_HELD),
            clock: ClockOut::new(timing),
            programs: Programs::new(timing),
        }
    }

    /// The kinds that some port takes. No other is made.
    pub fn set_wanted(&mut self, kinds: Switches) {
        self.outbox.wanted = kinds;
    }

    /// In the order of their frames.
    pub fn take_sent(&mut self) -> impl Iterator<Item = Sent> {
        self.outbox.take()
    }

    pub fn begin_block(&mut self, clock: &Clock, layers: &Layers) {
        self.outbox.block_start = clock.now_frames();
        self.clock.switch(clock.is_sent, &mut self.outbox);
        self.programs.follow(layers, &mut self.outbox);
    }

    /// For a performance that has been loaded.
    pub fn resend_programs(&mut self) {
        self.programs.forget();
    }

    pub fn keep_time(&mut self, span: &Span, clock: &Clock) {
        self.clock.advance(span, !clock.awaits_ticks(), &mut self.outbox);
    }

    /// Tells the followers that the instrument's own transport runs from a position.
    pub fn start_at(&mut self, frame: usize, ticks: f64) {
        self.clock.start(frame, ticks, &mut self.outbox);
    }

    pub fn stop(&mut self, frame: usize) {
        self.clock.stop(frame, &mut self.outbox);
    }

    /// Passes on a leader's message, which has left the clock at `ticks`.
    pub fn relay(&mut self, event: Event, ticks: f64) {
        self.clock.relay(event, ticks, &mut self.outbox);
    }

    /// To be called first for each message from a device. False if it is our own, come back, and must be ignored.
    pub fn admit(&mut self, event: Event) -> bool {
        self.outbox.admit(event)
    }

    /// Whether a loop of cables has been found since the last call.
    pub fn take_has_found_loop(&mut self) -> bool {
        self.outbox.echoes.take_has_found_loop()
    }

    /// Passes a device's message on to the other ports.
    pub fn thru(&mut self, Event { frame, port, message }: Event) {
        if let Some(channel) = message.channel().filter(|_| self.outbox.wanted.has(Switch::Thru)) {
            self.send(frame, Switch::Thru, message, Note { port, channel, home: channel, ..Note::default() });
        }
    }

    /// `values` are the performance's.
    pub fn start_note(&mut self, frame: usize, note: &Note, values: &Values) {
        let Ok(key @ ..128) = u8::try_from(note.transposed_key()) else { return };
        if let Some((kind, channel)) =
            route(values, note.part, note.is_of_arpeggio || track_of(note.home).is_some())
        {
            let velocity = (127.0 * note.velocity).round().clamp(1.0, 127.0) as u8;
            self.send(frame, kind, Message::NoteOn { channel, key, velocity }, *note);
        }
    }

    pub fn end_note(&mut self, frame: usize, serial: u64) {
        self.release(frame, |note| note.serial == serial);
    }

    /// Passes a controller on for each of the `parts` that hear it, of which there is a bit for each.
    pub fn control(&mut self, Event { frame, port, message }: Event, parts: u16, values: &Values) {
        let Some(from) = message.channel() else { return };
        if let Some((release @ (Message::Control { .. } | Message::Bend { .. }), false)) = message.release() {
            // It is let go where it went down, whatever has become of the part since.
            self.release_held(frame, |held| {
                held.kind != Switch::Thru && held.origin.home == from && held.release.on(from) == release
            });
        }
        for part in (0..u16::BITS as usize).filter(|part| parts >> part & 1 == 1) {
            let is_followed = |number| {
                PEDALS.iter().all(|&(pedal, switch)| pedal != number || values.is_on(switch.of(part)))
            };
            let passes = match message {
                Message::Control { number, .. } => cc::is_performed(number) && is_followed(number),
                _ => matches!(message, Message::Bend { .. } | Message::Pressure { .. }),
            };
            if let Some((kind, channel)) = route(values, part, track_of(from).is_some()).filter(|_| passes) {
                self.send(
                    frame,
                    kind,
                    message.on(channel),
                    Note { port, channel: from, home: from, part, ..Note::default() },
                );
            }
        }
    }

    /// Lets go of the keys and pedals that came from somewhere.
    pub fn release(&mut self, frame: usize, which: impl Fn(&Note) -> bool) {
        self.release_held(frame, |held| which(&held.origin));
    }

    /// The same for the pedals and bends alone.
    pub fn reset_controllers(&mut self, frame: usize, home: u8) {
        self.release_held(frame, |held| {
            held.origin.home == home && !matches!(held.release, Message::NoteOff { .. })
        });
    }

    fn release_held(&mut self, frame: usize, which: impl Fn(&Held) -> bool) {
        for held in self.held.extract_if(.., |held| which(held)) {
            self.outbox.release(frame, held.kind, held.origin.port, held.release);
        }
    }

    /// A release goes out only for what is down, so that none can go round a loop of cables for ever.
    fn send(&mut self, frame: usize, kind: Switch, message: Message, origin: Note) {
        let Some((release, holds)) = message.release() else {
            return self.outbox.send(frame, kind, origin.port, message);
        };
        let is_note = matches!(message, Message::NoteOn { .. });
        let earlier = self.held.iter().position(|held| (held.kind, held.release) == (kind, release));
        let earlier = earlier
            .or((holds && self.held.len() == MOST_HELD).then_some(0))
            .map(|index| self.held.remove(index));
        match earlier {
            Some(_) if !holds => self.outbox.release(frame, kind, origin.port, message),
            Some(held) if is_note || held.release != release => {
                self.outbox.release(frame, held.kind, held.origin.port, held.release)
            }
            _ => {}
        }
        if holds && self.outbox.wanted.has(kind) {
            self.held.push(Held { kind, release, origin });
            self.outbox.send(frame, kind, origin.port, message);
        }
    }
}

/// The kind and the channel of a part's messages, if they are sent. `is_own` says that they are an arpeggio's or a track's.
fn route(values: &Values, part: usize, is_own: bool) -> Option<(Switch, u8)> {
    match values.outside_channel(part) {
        _ if values.is_on(Part::Mute.of(part)) => None,
        None => is_own.then(|| (Switch::SendNotes, values.sending_channel(part))),
        Some(channel) => Some((Switch::SendParts, channel)),
    }
}
