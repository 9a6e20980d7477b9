//! Finds and opens ports as they appear. That can take milliseconds, by which the MIDI thread would stamp a note late.

use super::gadget::Gadgets;
use super::inputs::Order;
use super::listing::{self, Address, Listed, Origin};
use super::out::{Destination, Routing};
use super::port::Port;
use super::sequencer::Client;
use super::{Change, Selection, cards};
use crate::sound::PortSettings;
use crate::ui::PortStatus;
use anyhow::{Context, Result};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender};
use std::time::Duration;

const RESCAN: Duration = Duration::from_millis(250);

pub enum Request {
    Use(PortSettings),
    /// The MIDI thread could not read this input, and has closed it.
    Reopen(Address),
}

/// The scanner's ends of its links to the sequencer and the other threads.
pub struct Links {
    pub client: Option<Arc<Client>>,
    pub orders: Sender<Order>,
    pub routing: Sender<Routing>,
    pub changes: Sender<Change>,
}

pub struct Scanner {
    selection: Selection,
    settings: PortSettings,
    links: Links,
    /// Oldest first.
    ports: Vec<Port>,
    /// What the other threads were last told.
    statuses: Vec<PortStatus>,
    destinations: Vec<Destination>,
}

impl Scanner {
    /// Fails unless every required port opens.
    pub fn new(selection: Selection, settings: PortSettings, links: Links) -> Result<Self> {
        let mut scanner = Self {
            selection,
            settings,
            links,
            ports: Vec::new(),
            statuses: Vec::new(),
            destinations: Vec::new(),
        };
        // Our own port goes with them, so that a program which finds it can play at once.
        let own = scanner.find(&[]).into_iter().filter(|listed| listed.origin == Origin::Patched);
        let first = scanner.named().chain(own).collect();
        scanner.follow(first)?;
        Ok(scanner)
    }

    /// Returns when the channel closes.
    pub fn run(mut self, requests: &Receiver<Request>) {
        let mut gadgets = Gadgets::default();
        loop {
            // A port that is busy or still absent is tried again at the next scan.
            let _ = self.follow(self.find(&gadgets.without_unplugged(cards::list())));
            loop {
                match requests.recv_timeout(RESCAN) {
                    Ok(Request::Reopen(address)) => {
                        let lost =
                            self.ports.iter_mut().find(|port| port.listed.input.as_ref() == Some(&address));
                        lost.into_iter().for_each(|port| port.lose(&self.links));
                    }
                    Ok(Request::Use(settings)) => break self.settings = settings,
                    Err(RecvTimeoutError::Timeout) => break,
                    Err(RecvTimeoutError::Disconnected) => return,
                }
            }
        }
    }

    fn find(&self, cards: &[cards::Card]) -> Vec<Listed> {
        let Selection { all, optional, outputs, .. } = &self.selection;
        let client = self.links.client.as_deref();
        let shared = client.map(Client::survey).unwrap_or_default();
        let mut found = listing::combine(cards, &shared, client.map(|client| client.address));
        for unselected in found.iter_mut().filter(|listed| !all && listed.origin == Origin::Device) {
            (unselected.input, unselected.fault) = (None, None);
        }
        found.iter_mut().filter(|_| !outputs.is_empty()).for_each(|unselected| unselected.output = None);
        found.retain(|listed| listed.input.is_some() || listed.output.is_some() || listed.fault.is_some());
        let sockets = optional.iter().filter(|name| !outputs.contains(name)).map(|name| Listed {
            output: outputs.is_empty().then(|| Address::Named(name.clone())),
            ..Listed::named(name)
        });
        self.named().chain(sockets).chain(found).collect()
    }

    /// The ports that the command line names. One that is named for both directions is one port.
    fn named(&self) -> impl Iterator<Item = Listed> {
        let Selection { required, optional, outputs, .. } = &self.selection;
        let inputs = required.iter().filter(|name| !outputs.contains(name)).map(|name| Listed::named(name));
        inputs.chain(outputs.iter().map(|name| Listed {
            input: (required.contains(name) || optional.contains(name)).then(|| Address::Named(name.clone())),
            ..Listed::named_output(name)
        }))
    }

    /// Makes these the ports, and tells the other threads. The error is the first port's that did not open.
    pub(super) fn follow(&mut self, found: Vec<Listed>) -> Result<()> {
        self.ports
            .extract_if(.., |port| !found.contains(&port.listed))
            .for_each(|mut port| port.lose(&self.links));
        for listed in found {
            if self.ports.iter().all(|port| port.listed != listed) {
                let name = self.free_name(&listed.title);
                self.ports.push(Port::new(listed, name));
            }
        }
        let (mut outcome, mut destinations) = (Ok(()), Vec::new());
        for port in &mut self.ports {
            let switches = self.settings.switches(&port.name, port.listed.defaults);
            let is_intercepted =
                self.selection.intercepted.iter().any(|part| port.listed.title.contains(part));
            let followed = port.follow(switches, is_intercepted, &self.links);
            outcome = outcome.and(followed.with_context(|| format!("MIDI port `{}`", port.listed.title)));
            destinations.extend(port.listed.output.clone().map(|address| Destination {
                name: port.name.clone(),
                address,
                location: port.listed.location,
                // A serial port's two sockets lead to different instruments.
                input: port.listed.input.clone().filter(|_| !port.listed.title.starts_with("/dev/tty")),
                switches,
            }));
        }
        if destinations != self.destinations {
            self.destinations.clone_from(&destinations);
            let _ = self.links.routing.send(Routing::Destinations(destinations));
        }
        let statuses: Vec<_> = self.ports.iter().map(Port::status).collect();
        if statuses != self.statuses {
            self.statuses.clone_from(&statuses);
            let _ = self.links.changes.send(Change::Listed(statuses));
        }
        outcome
    }

    /// The title, with no card's or client's number in it, so that it is the same after replugging. A second port of one
    /// title is `#2`, and stays so when the first goes.
    fn free_name(&self, title: &str) -> String {
        let words = title.split(|letter: char| letter.is_whitespace() || letter.is_control());
        let plain = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
        let (mut name, mut number) = (plain.clone(), 1);
        while self.ports.iter().any(|port| port.name == name) {
            number += 1;
            name = format!("{plain} #{number}");
        }
        name
    }
}
