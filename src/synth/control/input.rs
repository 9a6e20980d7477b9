//! The live input on its way into each block: from a card that has a clock of its own, or from a file.

use super::Layers;
use crate::dsp::Timing;
use crate::dsp::ramp::Ramp;
use crate::dsp::units::db_to_gain;
use crate::engine::Plan;
use crate::param::{self, Capture, Values};
use crate::synth::link::{INPUT_FRAMES, InputReceiver, InputSender, input_ring};
use std::collections::VecDeque;

/// A file of floats or a gain can give anything. The engines get no more than this.
const LOUDEST: f32 = 4.0;

enum Feed {
    Nothing,
    File(std::vec::IntoIter<f32>),
    Card(Box<InputReceiver>),
}

/// Its feed is chosen before the synth goes to the audio thread.
pub struct Input {
    feed: Feed,
    gain: Ramp,
    recent: VecDeque<f32>,
}

impl Default for Input {
    fn default() -> Self {
        Self { feed: Feed::Nothing, gain: Ramp::default(), recent: vec![0.0; INPUT_FRAMES].into() }
    }
}

impl Input {
    /// Plays these samples once, from the next block on.
    pub fn play(&mut self, samples: Vec<f32>) {
        self.feed = Feed::File(samples.into_iter());
    }

    pub fn connect(&mut self, timing: Timing) -> InputSender {
        let (sender, receiver) = input_ring(timing);
        self.feed = Feed::Card(Box::new(receiver));
        sender
    }

    /// Copies the latest input, oldest first.
    pub fn show(&self, recent: &mut [f32]) {
        recent.iter_mut().zip(&self.recent).for_each(|(copy, &sample)| *copy = sample);
    }

    /// Gives the plan its block of input, and has that analysed if any sound plays its partials.
    pub fn plan(&mut self, timing: Timing, settings: &Values, layers: &mut Layers, plan: &mut Plan) {
        let block = &mut plan.input[..timing.frames];
        match &mut self.feed {
            Feed::Nothing => {}
            Feed::File(samples) => block.fill_with(|| samples.next().unwrap_or(0.0)),
            Feed::Card(receiver) => receiver.fill(block),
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
            is_wanted |= layer.sources.listen(layer.values(), timing, plan);
            is_wanted |= [param::Input::Level, param::Input::Reverb, param::Input::Vocoder]
                .into_iter()
                .any(|row| layer.values()[row] > 0.0 || layer.modulation.is_target(row));
        }
        if let Feed::Card(receiver) = &mut self.feed {
            receiver.set_wanted(is_wanted);
        }
    }
}
