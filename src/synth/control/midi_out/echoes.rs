//! Keeps a loop of cables from running away, without losing a note that is really played.
//!
//! A message that equals one that was just sent may be its echo, or a coincidence. So one such note is let through. If the
//! next from that port is another, the port counts as looped and its echoes are ignored. What a port has itself caused to be
//! sent is weaker evidence, since players repeat notes: that has to go round several times, faster than any drum roll.

use crate::dsp::Timing;
use crate::midi::Message;
use std::collections::VecDeque;

const REMEMBERED: usize = 256;
/// Long enough for the way through a DAW.
const LONGEST_ECHO_S: f64 = 0.15;
const FASTEST_ROLL_S: f64 = 0.04;
const MOST_ROUNDS: u8 = 8;
/// For how long after its last echo a port counts as looped.
const LOOPED_S: f64 = 10.0;

/// How a message has come to be sent.
#[derive(Clone, Copy, Default)]
struct Descent {
    /// How many possible echoes in a row have led to it.
    rounds: u8,
    /// Whether the first of them began somewhere else than the port that it came back to.
    is_foreign: bool,
}

struct Record {
    at: u64,
    source: u8,
    message: Message,
    descent: Descent,
}

#[derive(Clone, Copy, Default)]
struct Suspicion {
    last_was_echo: bool,
    looped_until: u64,
}

pub struct EchoGuard {
    rate: f64,
    /// Oldest first.
    sent: VecDeque<Record>,
    /// By port.
    ports: [Suspicion; 256],
    /// The frame and the port of the last message that was admitted, and its descent.
    cause: (u64, u8, Descent),
    has_found_loop: bool,
}

impl EchoGuard {
    pub fn new(timing: Timing) -> Self {
        let (sent, ports) = (VecDeque::with_capacity(REMEMBERED), [Suspicion::default(); _]);
        Self { rate: timing.rate(), sent, ports, cause: Default::default(), has_found_loop: false }
    }

    /// Ticks are all alike, so the clock has a guard of its own.
    pub fn note_sent(&mut self, at: u64, source: u8, message: Message) {
        if message != Message::Clock {
            let descent =
                if (self.cause.0, self.cause.1) == (at, source) { self.cause.2 } else { Descent::default() };
            self.sent.drain(..usize::from(self.sent.len() == REMEMBERED));
            self.sent.push_back(Record { at, source, message, descent });
        }
    }

    pub fn admit(&mut self, now: u64, port: u8, message: Message) -> bool {
        let rate = self.rate;
        let age_s = |record: &Record| now.saturating_sub(record.at) as f64 / rate;
        while self.sent.pop_front_if(|record| age_s(record) > LONGEST_ECHO_S).is_some() {}
        self.cause = (now, port, Descent::default());
        let suspicion = &mut self.ports[usize::from(port)];
        // Nothing can come back at the very moment at which it is sent.
        let index = self.sent.iter().position(|record| record.message == message && record.at < now);
        let Some(record) = index.and_then(|index| self.sent.remove(index)) else {
            suspicion.last_was_echo &= !matches!(message, Message::NoteOn { .. });
            return true;
        };
        let is_foreign = record.descent.is_foreign || record.source != port;
        if now < suspicion.looped_until || is_foreign && std::mem::replace(&mut suspicion.last_was_echo, true)
        {
            self.has_found_loop |= now >= suspicion.looped_until;
            *suspicion = Suspicion { last_was_echo: false, looped_until: now + (LOOPED_S * rate) as u64 };
            return false;
        }
        let rounds =
            if is_foreign || age_s(&record) < FASTEST_ROLL_S { record.descent.rounds + 1 } else { 0 };
        self.cause.2 = Descent { rounds, is_foreign };
        // Even one of these would change the sound, or start the song again.
        let is_drastic = message.channel().is_none() || matches!(message, Message::Program { .. });
        rounds < MOST_ROUNDS && !(is_foreign && is_drastic)
    }

    pub fn take_has_found_loop(&mut self) -> bool {
        std::mem::take(&mut self.has_found_loop)
    }
}
