//! What waits to be written to one port. A port that stops reading misses new messages, but never the release of a note that
//! it has been given.

use crate::midi::{Message, Switch};
use std::collections::VecDeque;
use std::time::{Duration, Instant};

/// A third of a second of a five-pin cable.
const MOST_WAITING_BYTES: usize = 1024;
const MOST_UNTIMED_BYTES: usize = 4 << 20;

#[derive(Default)]
pub struct Queue {
    bytes: Vec<u8>,
    /// What lets go of each key, pedal and bend, or stops the clock's followers, with the kind of message that needs it.
    releases: Vec<(Switch, Message)>,
    /// Edits, replies and dumps. They are let through a little at a time, so that notes can pass between them.
    untimed: VecDeque<u8>,
    untimed_due: Option<Instant>,
    /// Whether the port has refused some of the last write.
    is_behind: bool,
}

impl Queue {
    pub fn push(&mut self, kind: Switch, message: Message) {
        let of_clock = matches!(message, Message::Start | Message::Continue | Message::Stop);
        let release = message.release().or(of_clock.then_some((Message::Stop, message != Message::Stop)));
        let held =
            release.and_then(|(release, _)| self.releases.iter().position(|&held| held == (kind, release)));
        let has_room = !self.is_behind || self.bytes.len() < MOST_WAITING_BYTES;
        match (release, held) {
            (Some((_, false)), Some(index)) => _ = self.releases.swap_remove(index),
            _ if !has_room => return,
            (Some((release, true)), None) => self.releases.push((kind, release)),
            _ => {}
        }
        self.bytes.extend(message.bytes());
    }

    /// Lets go of all that some kinds of message hold.
    pub fn release(&mut self, which: impl Fn(Switch) -> bool) {
        self.bytes.extend(
            self.releases.extract_if(.., |(kind, _)| which(*kind)).flat_map(|(_, release)| release.bytes()),
        );
    }

    /// To be called often, with whole messages or none. `byte_time` is the pace.
    pub fn push_untimed(&mut self, bytes: &[u8], now: Instant, byte_time: Duration) {
        const BATCH_BYTES: usize = 192;
        if self.untimed.len() < MOST_UNTIMED_BYTES {
            self.untimed.extend(bytes);
        }
        if !self.is_behind && self.untimed_due.is_none_or(|due| due <= now) {
            let begins_message = |byte: &u8| *byte >= 0x80 && *byte != 0xf7;
            let later = self.untimed.iter().skip(BATCH_BYTES).position(begins_message);
            let length = later.map_or(self.untimed.len(), |later| BATCH_BYTES + later);
            self.bytes.extend(self.untimed.drain(..length));
            self.untimed_due = Some(now + byte_time * length as u32);
        }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn consume(&mut self, written: usize) {
        self.bytes.drain(..written.min(self.bytes.len()));
        self.is_behind = !self.bytes.is_empty();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::midi::Parser;

    fn on(key: u8) -> Message {
        Message::NoteOn { channel: 0, key, velocity: 100 }
    }

    fn off(key: u8) -> Message {
        Message::NoteOff { channel: 0, key, velocity: 64 }
    }

    #[test]
    fn a_port_that_stops_reading_costs_no_memory_and_is_left_with_no_note_down() {
        let mut queue = Queue::default();
        for key in (0..100_000).map(|n| (n % 100) as u8) {
            [on(key), Message::Clock, off((key + 90) % 100)]
                .into_iter()
                .for_each(|message| queue.push(Switch::Thru, message));
            queue.consume(0);
        }
        (0..100).for_each(|key| queue.push(Switch::Thru, off(key)));
        assert!(queue.bytes().len() < 2 * MOST_WAITING_BYTES);
        let messages: Vec<_> = Parser::default().parse(queue.bytes().to_vec()).collect();
        for key in 0..100 {
            assert_eq!(
                messages.iter().rfind(|&&message| message == on(key) || message == off(key)),
                Some(&off(key))
            );
        }
    }

    #[test]
    fn switching_a_kind_off_lets_go_of_its_notes_alone() {
        let mut queue = Queue::default();
        queue.push(Switch::Thru, on(60));
        queue.push(Switch::SendParts, on(62));
        queue.push(Switch::SendClock, Message::Start);
        queue.consume(usize::MAX);
        queue.release(|kind| kind != Switch::SendParts);
        assert_eq!(queue.bytes(), [0x80, 60, 64, 0xfc]);
    }

    #[test]
    fn notes_pass_between_the_packets_of_a_dump_and_never_inside_one() {
        let (mut queue, start, pace) = (Queue::default(), Instant::now(), Duration::from_micros(320));
        let packet = [&[0xf0][..], &[1; 248], &[0xf7]].concat();
        queue.push_untimed(&packet.repeat(3), start, pace);
        queue.push(Switch::SendParts, on(60));
        queue.push_untimed(&[], start + 249 * pace, pace);
        assert_eq!(queue.bytes().len(), 253);
        queue.push_untimed(&[], start + 250 * pace, pace);
        assert_eq!(queue.bytes(), [&packet[..], &[0x90, 60, 100], &packet].concat());
    }
}
