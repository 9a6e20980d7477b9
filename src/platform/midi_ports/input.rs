//! One source's way from bytes to the synth, which is the same for every kind of port.

use super::listing::Address;
use super::stream::Stream;
use super::{Intercept, Stamped};
use crate::midi::{Message, Parser, PortFilter, Switch, Switches, VoiceDump};
use crate::rt::{self, Sender};
use ringbuf::traits::Producer;
use std::time::Instant;

/// Where every input's messages go.
pub struct Sink {
    pub messages: Sender<Stamped>,
    pub intercept: Intercept,
    pub dumps: Sender<VoiceDump>,
    /// When the bytes that are being read arrived.
    pub at: Instant,
}

impl Sink {
    fn send(&mut self, port: u8, message: Option<Message>) {
        if let Some(message) = message {
            rt::send_patiently(&mut self.messages, Stamped { at: self.at, port, message });
        }
    }
}

pub struct Input {
    pub address: Address,
    pub title: String,
    /// `None` if its bytes come through the sequencer.
    pub stream: Option<Stream>,
    /// A program that sends to our sequencer port. It has that port's switches, but its own notes.
    pub is_guest: bool,
    pub number: u8,
    parser: Parser,
    dump: Box<VoiceDump>,
    filter: PortFilter,
}

impl Input {
    /// With every switch off.
    pub fn new(address: Address, number: u8) -> Self {
        let (parser, filter) = (Parser::default(), PortFilter::new(Switches::NONE));
        Self {
            address,
            title: String::new(),
            stream: None,
            is_guest: false,
            number,
            parser,
            dump: Box::default(),
            filter,
        }
    }

    /// It does not allocate, so no note waits for the allocator's lock.
    pub fn receive(&mut self, bytes: &[u8], sink: &mut Sink) {
        rt::without_allocating(|| {
            for message in self.parser.parse(bytes.iter().copied()) {
                if !(sink.intercept)(&self.title, message) {
                    sink.send(self.number, self.filter.pass(message));
                }
            }
            for &byte in bytes.iter().filter(|_| self.filter.switches().has(Switch::Programs)) {
                // Notes must not wait for the library, so a dump is dropped if more come than it can take.
                self.dump.push(byte, |dump| _ = sink.dumps.try_push(dump.clone()));
            }
        });
    }

    pub fn switches(&self) -> Switches {
        self.filter.switches()
    }

    pub fn set_switches(&mut self, switches: Switches, sink: &mut Sink) {
        sink.send(self.number, self.filter.set(switches));
    }

    /// Lets go of whatever the source holds down, and forgets any message that it had begun. `cause` is
    /// [`Message::PortLost`] or [`Message::PortMuted`].
    pub fn release(&mut self, cause: Message, sink: &mut Sink) {
        (self.parser, *self.dump) = Default::default();
        (sink.intercept)(&self.title, Message::PortLost);
        sink.send(self.number, self.filter.pass(cause));
    }
}
