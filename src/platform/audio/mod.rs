//! Where the audio goes, and the clock that the instrument runs by.

mod capture;
mod encoding;
mod pacer;
mod pcm;

pub use capture::Capture;
pub use pcm::{Pcm, Wish};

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
    arriving: Receiver<Pcm>,
    leaving: Sender<Pcm>,
    xruns: u64,
}

/// Another thread's end of an [`Output`]. Devices are opened and closed there, since both can block.
pub struct Socket {
    arriving: Sender<Pcm>,
    leaving: Receiver<Pcm>,
}

impl Socket {
    pub fn plug(&mut self, pcm: Pcm) {
        while self.arriving.is_full() && self.arriving.read_is_held() {
            // The output takes the last one only when it can hand back the one before, whose fate no longer matters.
            self.leaving.clear();
            std::thread::sleep(Duration::from_millis(1));
        }
        let _ = self.arriving.try_push(pcm);
    }

    /// Closes a PCM that has failed or been replaced. True if it had failed.
    pub fn take_failed(&mut self) -> bool {
        self.leaving.try_pop().is_some_and(|pcm| pcm.has_failed())
    }
}

impl Output {
    pub fn new(timing: Timing, pcm: Option<Pcm>) -> (Self, Socket) {
        let ((plug, arriving), (leaving, unplug)) = (rt::ring(1), rt::ring(1));
        (
            Self { pcm, pacer: Pacer::new(timing), timing, arriving, leaving, xruns: 0 },
            Socket { arriving: plug, leaving: unplug },
        )
    }

    /// Waits until a block is wanted, and returns how long ago it first could have been written.
    pub fn wait(&mut self) -> Duration {
        let is_spent = self.pcm.as_ref().is_some_and(Pcm::has_failed);
        if (is_spent || !self.arriving.is_empty())
            && !self.leaving.is_full()
            && let Some(old) = std::mem::replace(&mut self.pcm, self.arriving.try_pop())
        {
            let _ = self.leaving.try_push(old);
        }
        match self.pcm.as_mut().filter(|pcm| !pcm.has_failed()) {
            Some(pcm) => {
                self.pacer.hold_back(pcm.buffer_frames());
                let room = pcm.wait_for_room(self.timing.frames, &mut self.xruns);
                Duration::from_secs_f64(room.saturating_sub(self.timing.frames) as f64 / self.timing.rate())
            }
            None => self.pacer.wait(&mut self.xruns),
        }
    }

    /// How much audio is still to be played when a block is wanted.
    pub fn reserve(&self) -> Duration {
        let frames = self
            .pcm
            .as_ref()
            .map_or(2 * self.timing.frames, Pcm::buffer_frames)
            .saturating_sub(self.timing.frames);
        Duration::from_secs_f64(frames as f64 / self.timing.rate())
    }

    pub fn write(&mut self, frames: &[Frame]) {
        if let Some(pcm) = self.pcm.as_mut().filter(|pcm| !pcm.has_failed()) {
            pcm.write(frames, &mut self.xruns);
        }
    }

    /// How often the buffer has run dry, for any reason.
    pub fn xruns(&self) -> u64 {
        self.xruns
    }

    /// Lets what has been written be heard.
    pub fn finish(&mut self) {
        if let Some(pcm) = &self.pcm {
            std::thread::sleep(Duration::from_secs_f64(pcm.buffer_frames() as f64 / self.timing.rate()));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::time::Instant;

    #[test]
    fn plugging_never_waits_for_the_caller_to_close_an_old_device() {
        let null = || Pcm::open("null", &Wish { rates_hz: vec![48000], period_frames: 128 }).unwrap();
        let (mut output, mut socket) = Output::new(Timing { rate_hz: 48000, frames: 128 }, Some(null()));
        let plugging = std::thread::spawn(move || (0..3).for_each(|_| socket.plug(null())));
        let started = Instant::now();
        while !plugging.is_finished() {
            output.wait();
            assert!(started.elapsed() < Duration::from_secs(30));
        }
        plugging.join().unwrap();
    }
}
