//! Where the audio goes, and the clock that the instrument runs by.

mod capture;
mod duplex;
mod encoding;
mod levels;
mod pacer;
mod pcm;
mod setup;
mod stream;

pub use capture::Capture;
pub use duplex::Duplex;
pub use levels::set_usb_outputs_to_0_db;
pub use pcm::Pcm;
pub use setup::{PcmRequest, PcmSetup};

use crate::dsp::{Frame, Timing};
use crate::rt::{self, Receiver, Sender};
use pacer::Pacer;
use ringbuf::traits::{Consumer, Observer, Producer};
use std::time::Duration;

/// The audio thread's output: a PCM if there is one, and otherwise only a clock. No method allocates.
pub struct Output {
    pcm: Option<Pcm>,
    pacer: Pacer,
    timing: Timing,
    incoming: Receiver<Option<Pcm>>,
    retired: Sender<Pcm>,
    xruns: u64,
}

/// Another thread's end of an [`Output`]. Devices are opened and closed there, since both can block.
pub struct DeviceSwitch {
    incoming: Sender<Option<Pcm>>,
    retired: Receiver<Pcm>,
}

impl DeviceSwitch {
    /// Hands the output a device, or none. It switches before its next block, and retires the one that it had.
    pub fn plug(&mut self, pcm: Option<Pcm>) {
        while self.incoming.is_full() && self.incoming.read_is_held() {
            // The output takes a new device only if it can hand back its old one, so close any that it has retired.
            self.retired.clear();
            std::thread::sleep(Duration::from_millis(1));
        }
        let _ = self.incoming.try_push(pcm);
    }

    /// Closes the PCM that the output has retired, if there is one.
    pub fn close_retired(&mut self) -> Option<Retired> {
        self.retired.try_pop().map(|pcm| if pcm.has_failed() { Retired::Failed } else { Retired::Replaced })
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Retired {
    Failed,
    Replaced,
}

impl Output {
    pub fn new(timing: Timing, pcm: Option<Pcm>) -> (Self, DeviceSwitch) {
        let ((plug, incoming), (retired, unplug)) = (rt::ring(1), rt::ring(1));
        (
            Self { pcm, pacer: Pacer::new(timing), timing, incoming, retired, xruns: 0 },
            DeviceSwitch { incoming: plug, retired: unplug },
        )
    }

    /// Waits until a block is wanted, and returns how long ago it first could have been written.
    pub fn wait(&mut self) -> Duration {
        let has_failed = self.pcm.as_ref().is_some_and(Pcm::has_failed);
        if (has_failed || !self.incoming.is_empty())
            && !self.retired.is_full()
            && let Some(old) = std::mem::replace(&mut self.pcm, self.incoming.try_pop().flatten())
        {
            let _ = self.retired.try_push(old);
            self.pacer = Pacer::new(self.timing);
        }
        match self.pcm.as_mut().filter(|pcm| !pcm.has_failed()) {
            Some(pcm) => pcm.wait_for_block(self.timing.frames, &mut self.xruns),
            None => self.pacer.wait(&mut self.xruns),
        }
    }

    /// How much audio is still to be played when a block is wanted.
    pub fn reserve(&self) -> Duration {
        let block = Duration::from_secs_f64(self.timing.frames as f64 / self.timing.rate());
        self.pcm.as_ref().map_or(block, |pcm| pcm.setup().buffer().saturating_sub(block))
    }

    /// Of outputs.
    pub fn pairs(&self) -> usize {
        self.pcm.as_ref().map_or(1, |pcm| pcm.setup().pairs())
    }

    /// A block for each pair.
    pub fn write<'a>(&mut self, blocks: impl Iterator<Item = &'a [Frame]>) {
        if let Some(pcm) = self.pcm.as_mut().filter(|pcm| !pcm.has_failed()) {
            pcm.write(blocks, &mut self.xruns);
        }
    }

    /// How often the buffer has run dry, for any reason.
    pub fn xruns(&self) -> u64 {
        self.xruns
    }

    /// Waits until the buffer has been played.
    pub fn finish(&mut self) {
        if let Some(pcm) = &self.pcm {
            std::thread::sleep(pcm.setup().buffer());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::time::Instant;

    #[test]
    fn plugging_never_waits_for_the_caller_to_close_an_old_device() {
        let null = || Pcm::open("null", &PcmRequest::preferring(48000, 128)).unwrap();
        let (mut output, mut switch) = Output::new(Timing { rate_hz: 48000, frames: 128 }, Some(null()));
        let plugging = std::thread::spawn(move || (0..3).for_each(|_| switch.plug(Some(null()))));
        let started = Instant::now();
        while !plugging.is_finished() {
            output.wait();
            assert!(started.elapsed() < Duration::from_secs(30));
        }
        plugging.join().unwrap();
    }
}
