//! MIDI ports: finding them, reading them and writing to them.
//!
//! | Thread | Does |
//! |---|---|
//! | [`scanner`] | lists the ports four times a second, and opens and closes their inputs as their switches say |
//! | [`listener`] | reads every input, and stamps each message with its time |
//! | [`out`] | writes each message at its time, to the outputs whose switches take it |
//!
//! Where the kernel has the ALSA [`sequencer`], devices are shared through it, and programs reach a port called Tutti.
//! A Jetson's kernel has none, so there devices are opened as rawmidi. A port has the same name either way.

mod cards;
mod daw;
mod doctor;
mod gadget;
mod input;
mod inputs;
mod listener;
mod listing;
mod out;
mod port;
mod scanner;
mod sequencer;
mod stream;
#[cfg(test)]
mod tests;

pub use daw::default_switches;
pub use doctor::check;
pub use out::{Timed, TimedSender};

use crate::midi::{Message, VoiceDump};
use crate::rt::{self, Priority, Receiver};
use crate::sound::PortSettings;
use crate::ui::PortStatus;
use anyhow::{Context, Result};
use input::Sink;
use listener::Listener;
use out::{OutThread, Outputs};
use ringbuf::traits::Consumer;
use scanner::{Links, Request, Scanner};
use std::sync::mpsc;
use std::time::Instant;
use stream::Stream;

/// When the ring is full the thread waits, and the port's own buffer fills: no note-off is dropped.
const RING: usize = 8192;
/// As many as a librarian sends when it sends a bank voice by voice.
const WAITING_DUMPS: usize = 32;

#[derive(Clone, Copy)]
pub struct Stamped {
    pub at: Instant,
    pub port: u8,
    pub message: Message,
}

/// Which ports to listen to, and to write to.
#[derive(Clone, Default)]
pub struct Selection {
    /// Every device's input, also those plugged in later.
    pub all: bool,
    /// Ports that must open at the start.
    pub required: Vec<String>,
    /// The board's DIN sockets, which are opened whenever they can be.
    pub optional: Vec<String>,
    /// The only ports to write to, if there are any. They must open at the start.
    pub outputs: Vec<String>,
    /// Parts of the titles of the ports that the [`Intercept`] wants, which are read whatever their switches say.
    pub intercepted: Vec<String>,
}

/// Sees each message with its port's title, and takes it away from the synth by returning true. It must not wait
/// or allocate.
pub type Intercept = Box<dyn FnMut(&str, Message) -> bool + Send>;

pub enum Change {
    /// The port of this name is being read.
    Connected(String),
    Lost(String),
    /// It has appeared, but is not read, because its switches are off.
    Ignored(String),
    Fault {
        name: String,
        cause: String,
    },
    /// Every port, as it now is.
    Listed(Vec<PortStatus>),
}

/// The main thread's end of the ports.
pub struct Ports {
    changes: mpsc::Receiver<Change>,
    dumps: Receiver<VoiceDump>,
    requests: mpsc::Sender<Request>,
    /// Until there is a synth to send for.
    outputs: Option<Outputs>,
    out_thread: Option<OutThread>,
}

impl Ports {
    /// Starts the threads that read, which end once both results have been dropped.
    pub fn open(
        selection: Selection,
        settings: PortSettings,
        intercept: Intercept,
    ) -> Result<(Self, Receiver<Stamped>)> {
        let ((messages, received), (report, changes)) = (rt::ring(RING), mpsc::channel());
        let ((requests, requested), (orders, ordered)) = (mpsc::channel(), mpsc::channel());
        let (routing, routed) = mpsc::channel();
        let (reader, writer) = sequencer::join().ok().unzip();
        let client = writer.as_ref().map(|writer| writer.client.clone());
        let open = |name: &String| {
            Ok((
                name.clone(),
                Stream::open(name, alsa::Direction::Playback)
                    .with_context(|| format!("MIDI output `{name}`"))?,
            ))
        };
        let outputs = Outputs::new(
            selection.outputs.iter().map(open).collect::<Result<_>>()?,
            writer,
            routed,
            report.clone(),
        );
        let scanner = Scanner::new(
            selection,
            settings,
            Links { client, orders, routing: routing.clone(), changes: report },
        )?;
        let (dumps, dumped) = rt::ring(WAITING_DUMPS);
        let sink = Sink { messages, intercept, dumps, at: Instant::now() };
        let listener = Listener::new(reader, ordered, requests.clone(), routing, sink);
        rt::spawn("tutti-midi-scan", Priority::Normal, move || scanner.run(&requested))?;
        rt::spawn("tutti-midi", Priority::RealTime, || listener.run())?;
        Ok((Self { changes, dumps: dumped, requests, outputs: Some(outputs), out_thread: None }, received))
    }

    /// Starts the thread that writes, which ends when this is dropped. `untimed` brings whole messages to send at once.
    pub fn start_output(&mut self, untimed: Receiver<u8>) -> Result<TimedSender> {
        let outputs = self.outputs.take().context("MIDI out has been started already")?;
        let (thread, sender) = outputs.start(untimed)?;
        self.out_thread = Some(thread);
        Ok(sender)
    }

    pub fn set_switches(&self, settings: PortSettings) {
        let _ = self.requests.send(Request::Use(settings));
    }

    /// The oldest dump of DX7 voices that has arrived and has not been taken.
    pub fn next_dump(&mut self) -> Option<VoiceDump> {
        self.dumps.try_pop()
    }

    /// What has happened since the last call.
    pub fn changes(&self) -> impl Iterator<Item = Change> {
        self.changes.try_iter()
    }
}
