//! The MIDI thread: waits on every input, and reads those that have something. It allocates only as one comes or goes.

use super::input::Sink;
use super::inputs::{Inputs, Order};
use super::listing::Address;
use super::out::Routing;
use super::scanner::Request;
use super::sequencer::Reader;
use ringbuf::traits::Observer;
use std::sync::mpsc;
use std::time::{Duration, Instant};

/// How soon the scanner's orders are obeyed. Until a new port is read, its bytes wait in its own buffer.
const POLL_TIMEOUT_MS: i32 = 20;
/// How much is taken from one source before the others have their turn.
const BYTES_PER_READ: usize = 1024;
const EVENTS_PER_READ: usize = 512;

pub struct Listener {
    inputs: Inputs,
    sequencer: Option<Reader>,
    /// The inputs' streams in their order, and then the sequencer.
    polled: Vec<libc::pollfd>,
    orders: mpsc::Receiver<Order>,
    requests: mpsc::Sender<Request>,
}

impl Listener {
    pub fn new(
        sequencer: Option<Reader>,
        orders: mpsc::Receiver<Order>,
        requests: mpsc::Sender<Request>,
        routing: mpsc::Sender<Routing>,
        sink: Sink,
    ) -> Self {
        let own = sequencer.as_ref().map(|reader| Address::Sequencer(reader.address()));
        let inputs = Inputs { all: Vec::new(), own, sink, routing };
        Self { inputs, sequencer, polled: Vec::new(), orders, requests }
    }

    /// Returns when the ring's receiver is dropped.
    pub fn run(mut self) {
        let mut is_behind = false;
        while self.inputs.sink.messages.read_is_held() {
            self.obey_orders();
            self.wait(if is_behind { 0 } else { POLL_TIMEOUT_MS });
            self.inputs.sink.at = Instant::now();
            is_behind = self.read_streams();
            // A device that has just been connected must be known by its first event.
            self.obey_orders();
            if let Some(reader) = &mut self.sequencer {
                is_behind |= reader.read(EVENTS_PER_READ, |received| self.inputs.receive(received));
            }
            // A port that sends without pause must not keep a real-time thread on a core that the audio needs.
            if is_behind {
                std::thread::sleep(Duration::from_millis(1));
            }
        }
    }

    fn obey_orders(&mut self) {
        self.orders.try_iter().for_each(|order| self.inputs.obey(order));
    }

    fn wait(&mut self, timeout_ms: i32) {
        let streams = self.inputs.all.iter().filter_map(|input| Some(input.stream.as_ref()?.descriptor()));
        let descriptors = streams.chain(self.sequencer.as_ref().map(|reader| reader.descriptor));
        self.polled.clear();
        self.polled.extend(descriptors.map(|fd| libc::pollfd { fd, events: libc::POLLIN, revents: 0 }));
        // SAFETY: the pointer and the length are the vector's.
        unsafe { libc::poll(self.polled.as_mut_ptr(), self.polled.len() as libc::nfds_t, timeout_ms) };
    }

    /// True if one had more than a read takes.
    fn read_streams(&mut self) -> bool {
        let (mut bytes, mut is_behind, mut lost) = ([0; BYTES_PER_READ], false, Vec::new());
        let with_streams = self.inputs.all.iter_mut().filter(|input| input.stream.is_some());
        for (input, polled) in with_streams.zip(&self.polled).filter(|(_, polled)| polled.revents != 0) {
            match input.stream.as_mut().map(|stream| stream.read(&mut bytes)) {
                Some(Ok(read)) if read > 0 || polled.revents == libc::POLLIN => {
                    is_behind |= read == bytes.len();
                    input.receive(&bytes[..read], &mut self.inputs.sink);
                }
                _ => lost.push(input.address.clone()),
            }
        }
        for address in lost {
            self.inputs.obey(Order::Remove(address.clone()));
            let _ = self.requests.send(Request::Reopen(address));
        }
        is_behind
    }
}
