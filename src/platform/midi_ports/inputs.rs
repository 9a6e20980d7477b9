//! The inputs that are being read, and how the scanner's orders and the sequencer's events change them.

use super::input::{Input, Sink};
use super::listing::Address;
use super::out::Routing;
use super::sequencer::Received;
use super::stream::Stream;
use crate::midi::{Event, Message, Switches};
use std::sync::mpsc;

/// From the scanner to the MIDI thread.
pub enum Order {
    Add { address: Address, title: String, stream: Option<Stream>, switches: Switches },
    Switch(Address, Switches),
    Remove(Address),
}

pub struct Inputs {
    pub all: Vec<Input>,
    /// Our sequencer port, which lends its title and its switches to the programs that send to it.
    pub own: Option<Address>,
    pub sink: Sink,
    pub routing: mpsc::Sender<Routing>,
}

impl Inputs {
    pub fn obey(&mut self, order: Order) {
        match order {
            Order::Add { address, title, stream, switches } => {
                // If it was connected before the scanner saw it, it has been a guest, and keeps its notes.
                let index = self.position(&address).unwrap_or_else(|| self.add(address));
                let input = &mut self.all[index];
                (input.title, input.stream, input.is_guest) = (title, stream, false);
                input.set_switches(switches, &mut self.sink);
            }
            Order::Switch(address, switches) => {
                let is_own = self.own.as_ref() == Some(&address);
                for input in
                    self.all.iter_mut().filter(|input| input.address == address || (is_own && input.is_guest))
                {
                    input.set_switches(switches, &mut self.sink);
                }
            }
            Order::Remove(address) => {
                if let Some(index) = self.position(&address) {
                    self.all.remove(index).release(Message::PortLost, &mut self.sink);
                }
            }
        }
    }

    pub fn receive(&mut self, received: Received) {
        match received {
            Received::Bytes(sender, bytes) => {
                let address = Address::Sequencer(sender);
                let index = self.position(&address).unwrap_or_else(|| self.admit(address));
                self.all[index].receive(bytes, &mut self.sink);
            }
            Received::Gone(sender) => {
                let Some(index) = self.position(&Address::Sequencer(sender)) else { return };
                self.all[index].release(Message::PortLost, &mut self.sink);
                // Other inputs are the scanner's to remove.
                if self.all[index].is_guest {
                    self.all.remove(index);
                }
            }
            // Note-offs may be among what was lost.
            Received::Overrun => {
                for input in self.all.iter_mut().filter(|input| input.stream.is_none()) {
                    input.release(Message::PortMuted, &mut self.sink);
                }
            }
        }
    }

    fn position(&self, address: &Address) -> Option<usize> {
        self.all.iter().position(|input| input.address == *address)
    }

    fn add(&mut self, address: Address) -> usize {
        let is_free = |number: &u8| self.all.iter().all(|input| input.number != *number);
        let number = (Event::FIRST_DEVICE_PORT..=u8::MAX).find(is_free).unwrap_or(u8::MAX);
        let _ = self.routing.send(Routing::Numbered(number, address.clone()));
        self.all.push(Input::new(address, number));
        self.all.len() - 1
    }

    /// A program plays as soon as it has connected, or without connecting, so it cannot wait for the scanner.
    fn admit(&mut self, address: Address) -> usize {
        let host = self.all.iter().find(|input| Some(&input.address) == self.own.as_ref());
        let (title, switches) =
            host.map_or((String::new(), Switches::NONE), |host| (host.title.clone(), host.switches()));
        let index = self.add(address);
        let guest = &mut self.all[index];
        (guest.title, guest.is_guest) = (title, true);
        let _ = self.own.clone().map(|own| self.routing.send(Routing::Numbered(guest.number, own)));
        guest.set_switches(switches, &mut self.sink);
        index
    }
}
