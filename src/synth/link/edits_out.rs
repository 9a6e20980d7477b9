//! The MIDI that needs no exact time: edits as controllers and NRPNs, replies, and dumps of the state.

use super::inbox::send_whole;
use crate::midi::{Message, cc, nrpn_messages};
use crate::param::{Macro, Midi, NrpnTable, Param, Scope, Values};
use crate::rt::{self, Receiver, Sender};
use crate::sound::PARTS;
use ringbuf::traits::Observer;
use std::collections::VecDeque;

/// It is full only if nothing takes from it.
const RING_BYTES: usize = 1 << 15;
const MACROS: usize = Macro::SECTION.copies;

pub struct EditsOut {
    ring: Sender<u8>,
    /// The settings and the parts, as the synth has them.
    known: Box<Values>,
    /// What each part's macros last sent, unless something else has moved them since.
    macros_sent: [[Option<u8>; MACROS]; PARTS],
    /// The messages of a dump that wait for room in the ring.
    dump: VecDeque<Vec<u8>>,
}

impl EditsOut {
    pub fn new() -> (Self, Receiver<u8>) {
        let (ring, receiver) = rt::ring(RING_BYTES);
        (
            Self { ring, known: Box::default(), macros_sent: Default::default(), dump: VecDeque::new() },
            receiver,
        )
    }

    pub fn send(&mut self, part: usize, param: Param, value: f32) {
        self.known.set(param, value);
        let (table, channel, value) = (NrpnTable::get(), self.known.sending_channel(part), self.known[param]);
        let mut messages = Vec::new();
        if let Some(index) = param.macro_index().filter(|_| self.known.is_on(Midi::SendMacros)) {
            let value = (127.0 * value).round() as u8;
            if self.macros_sent[part][index].replace(value) != Some(value) {
                messages.push(Message::Control { channel, number: cc::MACROS.start + index as u8, value });
            }
        } else if self.known.is_on(Midi::SendNrpn) && param.section().scope != Scope::Settings {
            messages.extend(
                table
                    .number(param)
                    .into_iter()
                    .flat_map(|number| nrpn_messages(channel, number, table.encode(param, value))),
            );
        }
        send_whole(&mut self.ring, &messages.into_iter().flat_map(Message::bytes).collect::<Vec<_>>());
    }

    /// For a change that is not sent.
    pub fn note_moved(&mut self, part: usize, param: Param, value: f32) {
        self.known.set(param, value);
        param.macro_index().into_iter().for_each(|index| self.macros_sent[part][index] = None);
    }

    pub fn note_load(&mut self, part: usize) {
        self.macros_sent[part] = Default::default();
    }

    /// It takes the place of a dump that is still waiting.
    pub fn queue_dump(&mut self, bytes: &[u8]) {
        self.dump = bytes.split_inclusive(|&byte| byte == 0xf7).map(Vec::from).collect();
    }

    /// Sends the synth's replies, and as much of a dump as leaves half the ring free.
    pub fn pass_on(&mut self, replies: &[u8]) {
        send_whole(&mut self.ring, replies);
        while let Some(message) = self.dump.pop_front_if(|_| self.ring.vacant_len() > RING_BYTES / 2) {
            send_whole(&mut self.ring, &message);
        }
    }
}
