//! A port as the scanner knows it, and keeping its input open while that is wanted.

use super::Change;
use super::cards::explain;
use super::inputs::Order;
use super::listing::{Address, Listed, Origin};
use super::scanner::Links;
use super::stream::Stream;
use crate::midi::Switches;
use crate::ui::PortStatus;
use alsa::Direction;
use anyhow::{Context, Result};
use std::io;

pub struct Port {
    pub listed: Listed,
    /// What the player sees and the settings store. No other port has the same.
    pub name: String,
    /// The switches that the MIDI thread has for it, while it has the input.
    sent: Option<Switches>,
    state: State,
}

#[derive(PartialEq)]
enum State {
    New,
    Closed,
    Open,
    Failed { cause: String, is_reported: bool },
}

impl Port {
    pub fn new(listed: Listed, name: String) -> Self {
        Self { listed, name, sent: None, state: State::New }
    }

    pub fn status(&self) -> PortStatus {
        let Listed { input, output, defaults, .. } = &self.listed;
        let fault = if let State::Failed { cause, .. } = &self.state { Some(cause.clone()) } else { None };
        PortStatus {
            name: self.name.clone(),
            has_input: input.is_some(),
            has_output: output.is_some(),
            defaults: *defaults,
            fault,
        }
    }

    /// Opens or closes the input. An error has been noted already, and the port is tried again at the next call.
    pub fn follow(&mut self, switches: Switches, is_intercepted: bool, links: &Links) -> Result<()> {
        let is_wanted = switches.has_input() || is_intercepted || self.listed.origin != Origin::Device;
        let fault = self.listed.fault.clone().filter(|_| is_wanted);
        let switches = if fault.is_some() { Switches::NONE } else { switches };
        if let Some(address) = self.listed.input.clone() {
            let opened = self.route(&address, is_wanted && fault.is_none(), switches, links);
            if let Err(error) = &opened {
                let kind = error.root_cause().downcast_ref::<io::Error>().map(io::Error::kind);
                let cause = explain(error, self.listed.location, Direction::Capture);
                self.fail(cause, kind == Some(io::ErrorKind::NotFound), links);
                return opened;
            }
        }
        match (fault, &self.state) {
            (Some(cause), _) => self.fail(cause, false, links),
            (None, _) if self.listed.input.is_none() => {}
            (None, State::Open) if is_wanted => {}
            (None, _) if is_wanted => self.enter(State::Open, Change::Connected, links),
            (None, State::New) => self.enter(State::Closed, Change::Ignored, links),
            (None, _) => self.state = State::Closed,
        }
        Ok(())
    }

    /// The port has gone, or the MIDI thread could not read it.
    pub fn lose(&mut self, links: &Links) {
        if let Some(address) = self.listed.input.clone() {
            self.remove(address, links);
        }
        if self.state == State::Open {
            self.enter(State::Closed, Change::Lost, links);
        }
    }

    fn route(&mut self, address: &Address, is_wanted: bool, switches: Switches, links: &Links) -> Result<()> {
        let (sender, client) = match (address, &links.client) {
            (Address::Sequencer(sender), Some(client)) => (*sender, client),
            (Address::Named(name), _) if is_wanted => {
                let stream =
                    self.sent.is_none().then(|| Stream::open(name, Direction::Capture)).transpose()?;
                self.send(address, stream, switches, links);
                return Ok(());
            }
            _ => {
                self.remove(address.clone(), links);
                return Ok(());
            }
        };
        // Even while it is off, so that its switches hold if a patchbay connects it.
        self.send(address, None, switches, links);
        match (self.listed.origin, is_wanted) {
            // A connection that the player has made already is used, and so cannot double ours.
            (Origin::Device, true) if !client.senders().contains(&sender) => {
                client.connect(sender, client.address).context("cannot connect it")?
            }
            (Origin::Device, false) if self.state == State::Open => client.disconnect(sender, client.address),
            _ => {}
        }
        Ok(())
    }

    fn send(&mut self, address: &Address, stream: Option<Stream>, switches: Switches, links: &Links) {
        let order = match self.sent.replace(switches) {
            None => {
                Order::Add { address: address.clone(), title: self.listed.title.clone(), stream, switches }
            }
            Some(before) if before != switches => Order::Switch(address.clone(), switches),
            Some(_) => return,
        };
        let _ = links.orders.send(order);
    }

    fn remove(&mut self, address: Address, links: &Links) {
        if self.sent.take().is_some() {
            let _ = links.orders.send(Order::Remove(address));
        }
    }

    fn enter(&mut self, state: State, change: fn(String) -> Change, links: &Links) {
        self.state = state;
        let _ = links.changes.send(change(self.name.clone()));
    }

    /// A cause is reported once it has come twice, because a new device is refused until udev has set its owner. A port
    /// that is only absent is not worth a warning.
    fn fail(&mut self, cause: String, is_absent: bool, links: &Links) {
        match &mut self.state {
            State::Failed { cause: last, is_reported } if *last == cause => {
                if !std::mem::replace(is_reported, true) {
                    let _ = links.changes.send(Change::Fault { name: self.name.clone(), cause });
                }
            }
            state => *state = State::Failed { cause, is_reported: is_absent },
        }
    }
}
