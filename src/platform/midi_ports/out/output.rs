//! One port's output. It is opened only when there is something to send, and until then is free for other programs.

use super::Timed;
use super::queue::Queue;
use crate::midi::{Switch, Switches};
use crate::platform::midi_ports::Change;
use crate::platform::midi_ports::cards::{Location, explain};
use crate::platform::midi_ports::listing::Address;
use crate::platform::midi_ports::sequencer::Writer;
use crate::platform::midi_ports::stream::Stream;
use crate::rt::Interval;
use alsa::Direction;
use anyhow::{Context, Result};
use std::time::{Duration, Instant};

const RETRY: Duration = Duration::from_millis(500);
/// The time of a byte on a five-pin cable, and the pace that a USB device is given a dump at.
const SERIAL_BYTE: Duration = Duration::from_micros(320);
const FAST_BYTE: Duration = Duration::from_micros(16);

/// A port's output, as the scanner describes it. That of our own sequencer port stands for the programs that listen to it.
#[derive(Clone, Debug, PartialEq)]
pub struct Destination {
    pub name: String,
    pub address: Address,
    /// The same device's input, whose thru and clock are not sent back to it.
    pub input: Option<Address>,
    pub location: Option<Location>,
    pub switches: Switches,
}

pub struct Output {
    destination: Destination,
    queue: Queue,
    stream: Option<Stream>,
    /// Whether the command line names it. It then stays open, or a FIFO's reader would see its end.
    is_named: bool,
    /// Whether it was we who connected it in the sequencer.
    is_connected: bool,
    retry: Interval,
    reported: Option<String>,
}

impl Output {
    pub fn new(destination: Destination, stream: Option<Stream>) -> Self {
        let (queue, retry) = (Queue::default(), Interval::new(RETRY));
        Self {
            destination,
            queue,
            is_named: stream.is_some(),
            stream,
            is_connected: false,
            retry,
            reported: None,
        }
    }

    pub fn address(&self) -> &Address {
        &self.destination.address
    }

    pub fn leads_to(&self, other: &Destination) -> bool {
        self.destination == Destination { switches: self.destination.switches, ..other.clone() }
    }

    pub fn switch(&mut self, switches: Switches) {
        self.destination.switches = switches;
        self.queue.release(|kind| !switches.sends(kind));
    }

    /// `source` is the input that the message came from.
    pub fn push(&mut self, Timed { kind, message, .. }: Timed, source: Option<&Address>) {
        let is_returning = matches!(kind, Switch::Thru | Switch::SendClock)
            && source.is_some()
            && source == self.destination.input.as_ref();
        if self.destination.switches.sends(kind) && !is_returning {
            self.queue.push(kind, message);
        }
    }

    pub fn push_untimed(&mut self, bytes: &[u8], now: Instant) {
        let is_serial = self.stream.as_ref().is_some_and(Stream::is_serial);
        let bytes = if self.destination.switches.has(Switch::Output) { bytes } else { &[] };
        self.queue.push_untimed(bytes, now, if is_serial { SERIAL_BYTE } else { FAST_BYTE });
    }

    /// Writes what the port will take without waiting. `is_listed` tells the addresses that have an output of their own.
    /// Returns a fault that has not been reported.
    pub fn write(
        &mut self,
        mut sequencer: Option<&mut Writer>,
        is_listed: impl Fn(&Address) -> bool,
    ) -> Option<Change> {
        let has_bytes = !self.queue.bytes().is_empty();
        let written = if has_bytes { self.write_queue(sequencer.as_deref_mut(), is_listed) } else { Ok(0) };
        self.queue.consume(*written.as_ref().unwrap_or(&usize::MAX));
        if !self.destination.switches.has(Switch::Output) && self.queue.bytes().is_empty() {
            self.close(sequencer.as_deref());
        }
        let cause =
            format!("output: {}", explain(&written.err()?, self.destination.location, Direction::Playback));
        let is_new = self.reported.replace(cause.clone()).as_ref() != Some(&cause);
        is_new.then(|| Change::Fault { name: self.destination.name.clone(), cause })
    }

    /// Returns how many bytes are done with. Those for a port that is not there are.
    fn write_queue(
        &mut self,
        sequencer: Option<&mut Writer>,
        is_listed: impl Fn(&Address) -> bool,
    ) -> Result<usize> {
        let bytes = self.queue.bytes();
        match (&self.destination.address, sequencer) {
            (Address::Named(name), _) => {
                if self.stream.is_none() && self.retry.is_due() {
                    self.stream = Some(Stream::open(name, Direction::Playback)?);
                }
                match self.stream.as_mut().map(|stream| stream.write(bytes)) {
                    Some(Ok(written)) => return Ok(written),
                    _ => self.stream = None,
                }
            }
            (&Address::Sequencer(own), Some(writer)) if own == writer.client.address => {
                let programs = writer
                    .client
                    .receivers()
                    .into_iter()
                    .filter(|&receiver| !is_listed(&Address::Sequencer(receiver)));
                programs.for_each(|receiver| writer.send(receiver, bytes));
            }
            (&Address::Sequencer(receiver), Some(writer)) => {
                if !writer.client.receivers().contains(&receiver) {
                    if !self.retry.is_due() {
                        return Ok(bytes.len());
                    }
                    writer.client.connect(writer.client.address, receiver).context("cannot connect it")?;
                    self.is_connected = true;
                }
                writer.send(receiver, bytes);
            }
            (Address::Sequencer(_), None) => {}
        }
        Ok(bytes.len())
    }

    pub fn close(&mut self, sequencer: Option<&Writer>) {
        self.stream.take_if(|_| !self.is_named);
        if let (&Address::Sequencer(receiver), Some(Writer { client, .. }), true) =
            (&self.destination.address, sequencer, std::mem::take(&mut self.is_connected))
        {
            client.disconnect(client.address, receiver);
        }
    }
}
