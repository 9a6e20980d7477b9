//! Makes one list of what the cards and the sequencer offer, in which no note can arrive by two ways.

use super::cards::{Card, Location, RawPort};
use super::daw::default_switches;
use super::sequencer::{self, SharedPort};
use crate::midi::{Switch, Switches};
use alsa::seq::Addr;

pub const MIDI2_FAULT: &str = "it is in MIDI 2.0 mode, and this kernel offers no MIDI 1.0 port for it";
/// The sequencer numbers a card's ports by their rawmidi device and subdevice, with this many for each device.
const PORTS_PER_DEVICE: i32 = 32;

#[derive(Clone, Debug, PartialEq)]
pub enum Address {
    /// An ALSA rawmidi name, or the path of a serial device or FIFO.
    Named(String),
    Sequencer(Addr),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Listed {
    /// As the device gives it. Two ports may have the same.
    pub title: String,
    pub input: Option<Address>,
    pub output: Option<Address>,
    pub defaults: Switches,
    pub origin: Origin,
    pub location: Option<Location>,
    /// Why it must not be read.
    pub fault: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Origin {
    /// Its input is opened while a switch wants it, and is otherwise left to other programs.
    Device,
    /// The command line or the board names it. It stays open, or a FIFO's writer would block.
    Named,
    /// Other programs make its connections: it is our own port, or Midi Through.
    Patched,
}

impl Listed {
    fn new(title: &str, origin: Origin) -> Self {
        let defaults = Switches::USUAL;
        Self { title: title.into(), input: None, output: None, defaults, origin, location: None, fault: None }
    }

    pub fn named(name: &str) -> Self {
        Self { input: Some(Address::Named(name.into())), ..Self::new(name, Origin::Named) }
    }

    /// An output that the command line names. Naming it asks for the arpeggios and the tracks.
    pub fn named_output(name: &str) -> Self {
        let output = Some(Address::Named(name.into()));
        Self { output, defaults: Switches::USUAL.with(Switch::SendNotes), ..Self::new(name, Origin::Named) }
    }

    fn shared(title: &str, port: &SharedPort, origin: Origin) -> Self {
        let address = |exists: bool| exists.then_some(Address::Sequencer(port.address));
        Self { input: address(port.has_input), output: address(port.has_output), ..Self::new(title, origin) }
    }
}

/// `shared` is empty where there is no sequencer. `own` is this instrument's port in it.
pub fn combine(cards: &[Card], shared: &[SharedPort], own: Option<Addr>) -> Vec<Listed> {
    let own = shared.iter().find(|port| Some(port.address) == own);
    let wiring = Wiring { shared, own };
    let mut all: Vec<_> = cards.iter().flat_map(|card| of_card(card, &wiring)).collect();
    // Such as a Bluetooth keyboard.
    all.extend(shared.iter().filter(|port| port.is_hardware && port.card.is_none()).map(without_rawmidi));
    if let Some(own) = own {
        let through = shared.iter().filter(|port| port.is_through() && own.senders.contains(&port.address));
        all.extend(through.map(|port| Listed {
            output: None,
            fault: wiring.doubling(port),
            ..Listed::shared(&port.name, port, Origin::Patched)
        }));
        all.push(Listed::shared(sequencer::NAME, own, Origin::Patched));
    }
    all
}

fn of_card(card: &Card, wiring: &Wiring) -> Vec<Listed> {
    let shared: Vec<_> = wiring.shared.iter().filter(|port| port.card == Some(card.number)).collect();
    let hardware = shared.iter().copied().filter(|port| port.is_hardware);
    if let Some(name) = card.midi2_devices.first() {
        // The sequencer translates to MIDI 1.0, with a port for each group and one more that repeats them all.
        let groups: Vec<_> =
            hardware.clone().filter(|port| port.name != "MIDI 2.0").map(without_rawmidi).collect();
        if !groups.is_empty() {
            return groups;
        }
        if card.ports.is_empty() {
            return vec![Listed { fault: Some(MIDI2_FAULT.into()), ..Listed::new(name, Origin::Device) }];
        }
    }
    let list = |raw: &RawPort| {
        let mut listed = of_rawmidi(card, raw);
        let number = PORTS_PER_DEVICE * raw.device + raw.subdevice;
        let virtual_name = format!("VirMIDI {}-{}", card.number, raw.device);
        if let Some(port) = shared.iter().find(|port| raw.is_virtual && port.name == virtual_name) {
            listed.fault = wiring.echo(port).or_else(|| wiring.doubling(port));
            listed.output.take_if(|_| wiring.leads_back(port));
        } else if let Some(port) = hardware.clone().find(|port| port.address.port == number) {
            let Listed { input, output, .. } = Listed::shared(&listed.title, port, Origin::Device);
            (listed.input, listed.output) = (input, output);
        }
        listed
    };
    card.ports.iter().filter(|raw| !raw.is_virtual || raw.subdevice == 0).map(list).collect()
}

fn of_rawmidi(card: &Card, raw: &RawPort) -> Listed {
    let RawPort { device, subdevice, .. } = *raw;
    let address =
        |exists: bool| exists.then(|| Address::Named(format!("hw:{},{device},{subdevice}", card.id)));
    let title = if raw.title.is_empty() { &card.id } else { &raw.title };
    Listed {
        input: address(raw.has_input),
        output: address(raw.has_output),
        defaults: default_switches(title, Some(subdevice)),
        location: Some(Location { card: card.number, device, subdevice }),
        ..Listed::new(title, Origin::Device)
    }
}

fn without_rawmidi(port: &SharedPort) -> Listed {
    let title = port.title();
    Listed { defaults: default_switches(&title, None), ..Listed::shared(&title, port, Origin::Device) }
}

/// The sequencer's connections around a [relay](SharedPort::is_relay).
struct Wiring<'a> {
    shared: &'a [SharedPort],
    own: Option<&'a SharedPort>,
}

impl Wiring<'_> {
    fn echo(&self, relay: &SharedPort) -> Option<String> {
        relay.senders.contains(&self.own?.address).then(|| "it would play Tutti's own output back".into())
    }

    /// A program may be connected to both and yet address each event to one, as JACK's bridge does, so only the
    /// kernel's ports count.
    fn doubling(&self, relay: &SharedPort) -> Option<String> {
        let own = self.own?;
        let feeds_both = |port: &&SharedPort| {
            (port.is_hardware || port.is_relay())
                && [relay, own].iter().all(|fed| fed.senders.contains(&port.address))
        };
        Some(format!(
            "it would repeat {}, which is heard directly",
            self.shared.iter().find(feeds_both)?.title()
        ))
    }

    /// Whether what is written to the relay would come back to us, directly or through another.
    fn leads_back(&self, relay: &SharedPort) -> bool {
        let is_heard =
            |port: &&SharedPort| port.is_relay() || self.own.is_some_and(|own| own.address == port.address);
        self.shared.iter().filter(is_heard).any(|port| port.senders.contains(&relay.address))
    }
}
