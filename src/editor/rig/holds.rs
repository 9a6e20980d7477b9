//! The keys, pedals and bends that each port holds, so that the recorders see them let go when it is unplugged.

use crate::midi::Message;
use crate::synth::{JournalEntry, Played};

#[derive(Default)]
pub struct Holds(Vec<Hold>);

struct Hold {
    port: u8,
    release: Message,
    parts: u16,
}

impl Holds {
    /// Passes an entry on, or for the loss of a port one for each of its releases.
    pub fn follow(&mut self, entry: JournalEntry) -> Vec<JournalEntry> {
        let Played::Message { port, message, parts, .. } = entry.what else { return vec![entry] };
        if matches!(message, Message::PortLost | Message::PortMuted) {
            let as_entry = |Hold { port, release: message, parts }| JournalEntry {
                what: Played::Message { port, message, parts, expression: None },
                ..entry
            };
            return self.0.extract_if(.., |hold| hold.port == port).map(as_entry).collect();
        }
        if let Some((release, holds)) = message.release() {
            self.0.retain(|hold| hold.release != release);
            self.0.extend(holds.then_some(Hold { port, release, parts }));
        }
        vec![entry]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lost_port_lets_go_of_what_it_still_holds_and_of_nothing_else() {
        let mut holds = Holds::default();
        let mut follow = |port, message| {
            let what = Played::Message { port, message, parts: 1, expression: None };
            let entries = holds.follow(JournalEntry { frame: 0, recorded_at: None, what });
            let message = |entry: JournalEntry| match entry.what {
                Played::Message { message, .. } => message,
                _ => unreachable!(),
            };
            entries.into_iter().map(message).collect::<Vec<_>>()
        };
        let message = |bytes| Message::from_bytes(bytes).unwrap();
        for (port, bytes) in [
            (3, [0x90, 60, 9]),
            (3, [0x90, 62, 9]),
            (4, [0x90, 64, 9]),
            (3, [0xb0, 64, 127]),
            (3, [0x80, 60, 9]),
        ] {
            assert_eq!(follow(port, message(bytes)), [message(bytes)]);
        }
        assert_eq!(follow(3, Message::PortLost), [[0x80, 62, 64], [0xb0, 64, 0]].map(message));
        assert_eq!(follow(3, Message::PortLost), []);
    }
}
