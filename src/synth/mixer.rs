//! The CPU stage: takes the backend's voices through their amps and sums them, layer by layer, to the limiter.

use super::layer::Layers;
use super::score::{Cue, Score};
use crate::dsp::limiter::Limiter;
use crate::dsp::{Frame, Timing};
use crate::engine::plan::{MAX_FRAMES, Output, VOICE_SLOTS};

/// How quickly the last sample of a voice that was cut off falls away.
const DECLICK_S: f32 = 0.001;

pub struct Mixer {
    limiter: Limiter,
    /// Each slot's last frame.
    last: [Frame; VOICE_SLOTS],
    /// The sum of the last frames of voices that were cut off, on its way to zero.
    remainder: Frame,
    declick: f32,
}

impl Mixer {
    pub fn new(timing: Timing) -> Self {
        let declick = (-1.0 / (DECLICK_S * timing.rate() as f32)).exp();
        Self {
            limiter: Limiter::new(timing.rate()),
            last: [[0.0; 2]; VOICE_SLOTS],
            remainder: [0.0; 2],
            declick,
        }
    }

    pub fn delay_frames(&self) -> usize {
        self.limiter.delay_frames()
    }

    pub fn mix(&mut self, score: &Score, rendered: &Output, layers: &mut Layers, out: &mut [Frame]) {
        self.declick(score, out);
        for (place, _) in layers.iter_mut() {
            let bus = &mut [[0.0; 2]; MAX_FRAMES][..out.len()];
            for (cue, audio) in score.cues.iter().zip(&rendered.voices).filter(|(cue, _)| cue.layer == place)
            {
                self.add_voice(cue, &audio.oscillators[..bus.len()], bus);
            }
            let [from, to] = score.layer_gains[place];
            let slope = (to - from) / out.len() as f32;
            for (n, (sum, frame)) in out.iter_mut().zip(bus).enumerate() {
                let gain = from + slope * n as f32;
                *sum = [sum[0] + frame[0] * gain, sum[1] + frame[1] * gain];
            }
        }
        self.limiter.process(out);
    }

    /// A stolen voice fades in a slot of its own. Only when more are stolen at once than there are such slots is
    /// one cut off; then its last sample dies away here, so that the waveform does not jump.
    fn declick(&mut self, score: &Score, out: &mut [Frame]) {
        let mut continuing = [false; VOICE_SLOTS];
        score.cues.iter().for_each(|cue| continuing[cue.slot] = !cue.fresh);
        for (last, _) in self.last.iter_mut().zip(continuing).filter(|(_, continuing)| !continuing) {
            let [left, right] = std::mem::take(last);
            self.remainder = [self.remainder[0] + left, self.remainder[1] + right];
        }
        for frame in out {
            self.remainder =
                self.remainder.map(|sample| if sample.abs() > 1e-9 { sample * self.declick } else { 0.0 });
            *frame = self.remainder;
        }
    }

    fn add_voice(&mut self, cue: &Cue, audio: &[Frame], bus: &mut [Frame]) {
        for ((sum, frame), gain) in bus.iter_mut().zip(audio).zip(cue.amp) {
            *sum = [sum[0] + frame[0] * gain, sum[1] + frame[1] * gain];
        }
        let end = audio.len() - 1;
        self.last[cue.slot] = audio[end].map(|sample| sample * cue.amp[end]);
    }
}
