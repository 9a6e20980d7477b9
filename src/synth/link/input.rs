//! The ring that brings the live input from the capturing thread.

use crate::dsp::Timing;
use crate::dsp::drift::DriftResampler;
use crate::rt::{self, Receiver, Sender};
use ringbuf::traits::{Consumer, Observer, Producer};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

const RING_FRAMES: usize = 1 << 14;

#[derive(Default)]
struct Shared {
    is_wanted: AtomicBool,
    /// How much the two cards deliver and take at a time, together.
    burst_frames: AtomicUsize,
}

/// The capturing thread's end.
pub struct InputSender {
    samples: Sender<f32>,
    shared: Arc<Shared>,
}

/// The audio thread's end. The capturing card has a clock of its own, so this resamples.
pub struct InputReceiver {
    samples: Receiver<f32>,
    resampler: DriftResampler,
    shared: Arc<Shared>,
}

pub fn input_ring(timing: Timing) -> (InputSender, InputReceiver) {
    let ((leaving, arriving), shared) = (rt::ring(RING_FRAMES), Arc::<Shared>::default());
    (
        InputSender { samples: leaving, shared: shared.clone() },
        InputReceiver { samples: arriving, resampler: DriftResampler::new(timing), shared },
    )
}

impl InputSender {
    /// Whether any sound listens.
    pub fn is_wanted(&self) -> bool {
        self.shared.is_wanted.load(Relaxed)
    }

    /// `burst_frames` is the capturing card's period plus the most that the playing card takes at once.
    pub fn send(&mut self, samples: &[f32], burst_frames: usize) {
        self.shared.burst_frames.store(burst_frames.min(RING_FRAMES / 4), Relaxed);
        self.samples.push_slice(samples);
    }
}

impl InputReceiver {
    pub fn fill(&mut self, block: &mut [f32]) {
        let (waiting, burst_frames) = (self.samples.occupied_len(), self.shared.burst_frames.load(Relaxed));
        self.resampler.fill(block, waiting, burst_frames, || self.samples.try_pop());
    }

    /// What was left in the ring when listening stopped is not heard when it resumes.
    pub fn set_wanted(&mut self, is_wanted: bool) {
        if !self.shared.is_wanted.swap(is_wanted, Relaxed) && is_wanted {
            self.samples.clear();
        }
    }
}
