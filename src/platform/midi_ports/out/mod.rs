//! The thread that writes to the ports. The audio thread gives it each message ahead, with the time at which its note is heard.

mod output;
mod queue;

pub use output::Destination;

use super::Change;
use super::listing::Address;
use super::sequencer::Writer;
use super::stream::Stream;
use crate::midi::{Message, Switch, Switches};
use crate::rt::{self, Receiver, Sender};
use output::Output;
use ringbuf::traits::{Consumer, Producer};
use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, AtomicU16, Ordering::Relaxed};
use std::sync::{Arc, mpsc};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

/// Less than the time by which messages come ahead, at the shortest period.
const POLL: Duration = Duration::from_millis(2);
const RING: usize = 8192;

#[derive(Clone, Copy)]
pub struct Timed {
    pub at: Instant,
    /// The switch that a port must have on to get it.
    pub kind: Switch,
    /// The number of the input that it came from.
    pub source: u8,
    pub message: Message,
}

/// The audio thread's end.
pub struct TimedSender {
    messages: Sender<Timed>,
    wanted: Arc<AtomicU16>,
}

impl TimedSender {
    /// The kinds that some port takes.
    pub fn wanted(&self) -> Switches {
        Switches(self.wanted.load(Relaxed))
    }

    /// In the order of their times.
    pub fn send(&mut self, messages: impl Iterator<Item = Timed>) {
        self.messages.push_iter(messages);
    }
}

/// Dropping it lets go of every note that is down at a far end, and waits for that to be written.
pub struct OutThread {
    is_closing: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

impl Drop for OutThread {
    fn drop(&mut self) {
        self.is_closing.store(true, Relaxed);
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

/// What the other threads tell it.
pub enum Routing {
    Destinations(Vec<Destination>),
    /// The input of this number is the one at this address.
    Numbered(u8, Address),
}

pub struct Outputs {
    all: Vec<Output>,
    /// By name, those that had to open at the start, until the scanner lists them.
    opened: HashMap<String, Stream>,
    inputs: HashMap<u8, Address>,
    sequencer: Option<Writer>,
    routing: mpsc::Receiver<Routing>,
    changes: mpsc::Sender<Change>,
    wanted: Arc<AtomicU16>,
}

impl Outputs {
    pub fn new(
        opened: HashMap<String, Stream>,
        sequencer: Option<Writer>,
        routing: mpsc::Receiver<Routing>,
        changes: mpsc::Sender<Change>,
    ) -> Self {
        Self {
            all: Vec::new(),
            opened,
            inputs: HashMap::new(),
            sequencer,
            routing,
            changes,
            wanted: Arc::default(),
        }
    }

    /// `untimed` brings whole messages for every output that is on.
    pub fn start(mut self, untimed: Receiver<u8>) -> std::io::Result<(OutThread, TimedSender)> {
        // So that the first block's messages are wanted.
        self.follow_routing();
        let ((messages, timed), is_closing) = (rt::ring(RING), Arc::<AtomicBool>::default());
        let (sender, closes) = (TimedSender { messages, wanted: self.wanted.clone() }, is_closing.clone());
        let thread =
            rt::spawn("tutti-midi-out", rt::Priority::RealTime, move || self.run(timed, untimed, &closes))?;
        Ok((OutThread { is_closing, thread: Some(thread) }, sender))
    }

    fn run(mut self, mut timed: Receiver<Timed>, mut untimed: Receiver<u8>, is_closing: &AtomicBool) {
        while !is_closing.load(Relaxed) {
            let now = Instant::now();
            self.follow_routing();
            while let Some(&due) = timed.first().filter(|next| next.at <= now) {
                let source = self.inputs.get(&due.source);
                self.all.iter_mut().for_each(|output| output.push(due, source));
                timed.skip(1);
            }
            let bytes: Vec<u8> = untimed.pop_iter().collect();
            self.all.iter_mut().for_each(|output| output.push_untimed(&bytes, now));
            self.write();
            let next = timed.first().map_or(now + POLL, |next| next.at.min(now + POLL));
            std::thread::sleep(next.saturating_duration_since(Instant::now()));
        }
        self.all.iter_mut().for_each(|output| output.switch(Switches::NONE));
        self.write();
    }

    fn follow_routing(&mut self) {
        while let Ok(routing) = self.routing.try_recv() {
            match routing {
                Routing::Destinations(destinations) => self.follow(destinations),
                Routing::Numbered(number, address) => _ = self.inputs.insert(number, address),
            }
        }
    }

    fn follow(&mut self, destinations: Vec<Destination>) {
        let is_taken = |kind| destinations.iter().any(|destination| destination.switches.sends(kind));
        self.wanted.store(Switches::from_fn(is_taken).0, Relaxed);
        let gone = self
            .all
            .extract_if(.., |output| !destinations.iter().any(|destination| output.leads_to(destination)));
        gone.for_each(|mut output| output.close(self.sequencer.as_ref()));
        for destination in destinations {
            match self.all.iter_mut().find(|output| output.leads_to(&destination)) {
                Some(output) => output.switch(destination.switches),
                None => {
                    let stream = if let Address::Named(name) = &destination.address {
                        self.opened.remove(name)
                    } else {
                        None
                    };
                    self.all.push(Output::new(destination, stream));
                }
            }
        }
    }

    fn write(&mut self) {
        for index in 0..self.all.len() {
            let (before, rest) = self.all.split_at_mut(index);
            let (output, after) = rest.split_first_mut().expect("the index is within the list");
            let is_listed =
                |address: &Address| before.iter().chain(&*after).any(|other| other.address() == address);
            if let Some(fault) = output.write(self.sequencer.as_mut(), is_listed) {
                let _ = self.changes.send(fault);
            }
        }
    }
}
