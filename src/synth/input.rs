//! The live input on its way into each block: from a card that has a clock of its own, or from a file.

use super::layer::Layers;
use crate::dsp::Timing;
use crate::dsp::follower::Follower;
use crate::dsp::ramp::Ramp;
use crate::dsp::units::db_to_gain;
use crate::engine::Plan;
use crate::param::{self, Capture, Values};
use crate::rt::{self, Receiver, Sender};
use ringbuf::traits::{Consumer, Observer, Producer};
use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

const RING_FRAMES: usize = 1 << 14;
/// For the screen.
pub(super) const RECENT_FRAMES: usize = 2048;
/// A file of floats or a gain can give anything. The engines get no more than this.
const LOUDEST: f32 = 4.0;

#[derive(Default)]
struct Shared {
    is_wanted: AtomicBool,
    /// How much the two cards deliver and take at a time, together.
    burst_frames: AtomicUsize,
}

/// The capturing thread's end of the input.
pub struct Jack {
    samples: Sender<f32>,
    shared: Arc<Shared>,
}

impl Jack {
    /// Whether any sound listens.
    pub fn is_wanted(&self) -> bool {
        self.shared.is_wanted.load(Relaxed)
    }

    /// `burst_frames` is the capturing card's period plus the playing card's.
    pub fn send(&mut self, samples: &[f32], burst_frames: usize) {
        self.shared.burst_frames.store(burst_frames.min(RING_FRAMES / 4), Relaxed);
        self.samples.push_slice(samples);
    }
}

enum Feed {
    Nothing,
    Tape(std::vec::IntoIter<f32>),
    Card(Receiver<f32>, Box<Follower>),
}

/// Its feed is chosen before the synth goes to the audio thread.
pub struct Input {
    feed: Feed,
    shared: Arc<Shared>,
    gain: Ramp,
    recent: VecDeque<f32>,
}

impl Default for Input {
    fn default() -> Self {
        Self {
            feed: Feed::Nothing,
            shared: Arc::default(),
            gain: Ramp::default(),
            recent: vec![0.0; RECENT_FRAMES].into(),
        }
    }
}

impl Input {
    /// Plays these samples once, from the next block on.
    pub fn play(&mut self, samples: Vec<f32>) {
        self.feed = Feed::Tape(samples.into_iter());
    }

    pub fn connect(&mut self, timing: Timing) -> Jack {
        let (samples, arriving) = rt::ring(RING_FRAMES);
        self.feed = Feed::Card(arriving, Box::new(Follower::new(timing)));
        Jack { samples, shared: self.shared.clone() }
    }

    pub(super) fn portray(&self, recent: &mut [f32]) {
        recent.iter_mut().zip(&self.recent).for_each(|(copy, &sample)| *copy = sample);
    }

    /// Gives the plan its block of input, and has that analysed if any sound plays its partials.
    pub(super) fn plan(&mut self, timing: Timing, settings: &Values, layers: &mut Layers, plan: &mut Plan) {
        let block = &mut plan.input[..timing.frames];
        match &mut self.feed {
            Feed::Nothing => {}
            Feed::Tape(samples) => block.fill_with(|| samples.next().unwrap_or(0.0)),
            Feed::Card(arriving, follower) => {
                follower.fill(block, arriving.occupied_len(), self.shared.burst_frames.load(Relaxed), || {
                    arriving.try_pop()
                });
            }
        }
        let gain = self.gain.to(db_to_gain(settings[Capture::Gain]), timing.frames);
        block
            .iter_mut()
            .enumerate()
            .for_each(|(n, sample)| *sample = (*sample * gain.at(n)).clamp(-LOUDEST, LOUDEST));
        self.recent.drain(..block.len());
        self.recent.extend(&*block);

        let mut is_wanted = false;
        for (_, layer) in layers.iter_mut() {
            is_wanted |=
                layer.sources.recordings.iter().flatten().any(|recordings| recordings.listen(timing, plan));
            is_wanted |= [param::Input::Level, param::Input::Reverb]
                .into_iter()
                .any(|row| layer.values()[row] > 0.0 || layer.modulation.is_target(row));
        }
        self.shared.is_wanted.store(is_wanted, Relaxed);
    }
}
