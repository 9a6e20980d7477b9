//! The metronome: a sine that dies away. It is added after the limiter, and so is in neither the stems nor a take.

use crate::dsp::{Frame, Timing};
use std::f32::consts::TAU;

/// On a beat, and on the first of a bar.
const PITCHES_HZ: [f32; 2] = [1000.0, 1500.0];
const DECAY_S: f32 = 0.006;
const LENGTH_S: f32 = 12.0 * DECAY_S;

#[derive(Clone, Copy)]
pub struct Beat {
    pub frame: usize,
    pub begins_bar: bool,
}

#[derive(Default)]
pub struct Click {
    /// The frames since it began, which is negative while it waits, and its pitch.
    sounding: Option<(isize, f32)>,
}

impl Click {
    /// `delay_frames` is the limiter's, which the notes have been through.
    pub fn strike(&mut self, beat: Beat, delay_frames: usize) {
        self.sounding =
            Some((-((beat.frame + delay_frames) as isize), PITCHES_HZ[usize::from(beat.begins_bar)]));
    }

    pub fn add(&mut self, timing: Timing, gain: f32, out: &mut [Frame]) {
        let Some((age, hz)) = &mut self.sounding else { return };
        let rate = timing.rate() as f32;
        for frame in out {
            let at_s = (*age).max(0) as f32 / rate;
            let sample = gain * (-at_s / DECAY_S).exp() * (TAU * *hz * at_s).sin();
            *frame = frame.map(|mixed| (mixed + sample).clamp(-1.0, 1.0));
            *age += 1;
        }
        self.sounding.take_if(|(age, _)| *age as f32 > LENGTH_S * rate);
    }
}
