//! Where in the recording, or how long ago in the live input, a note's grains start.

use super::load::Material;
use super::recorder::{Head, KEPT_S, Recorder};
use crate::dsp::Timing;
use crate::param::{Osc, Spectral, Values};

/// A live grain keeps so far behind the input that it can be bent up by this much without reaching it.
const BEND_ALLOWANCE: f64 = 1.13;

/// The playhead is `position` plus the way travelled, so the knob scrubs a note that is playing, too.
#[derive(Clone, Copy, Default)]
pub struct Playhead {
    /// For the live input, it is how far the note has fallen behind.
    travelled_s: f64,
    position: Option<f32>,
    /// At the block's start, and how many seconds a second it moves in the block. Live, both count backwards from now.
    at_s: f64,
    rate: f64,
    head: Head,
}

/// What a grain reads, in frames of the recording.
pub struct Reach {
    pub offset: f64,
    /// In frames a frame, and below zero for a reversed one.
    pub pace: f64,
    /// In frames of the output.
    pub duration: f64,
    pub level: usize,
}

impl Playhead {
    /// Moves on to the next block, `waited` frames of which come before the note. Returns how many seconds a second it
    /// moves through the sound.
    pub fn advance(
        &mut self,
        material: &Material,
        values: &Values,
        osc: usize,
        timing: Timing,
        waited: i64,
    ) -> f64 {
        let speed = f64::from(values[Spectral::Speed.of(osc)] * (1.0 - values[Spectral::Freeze.of(osc)]));
        let (position, seconds, block_s) =
            (values[Osc::Position.of(osc)], material.seconds(), timing.frames as f64 / timing.rate());
        let last_position = self.position.replace(position).unwrap_or(position);
        let (was_frozen, mut travel, mut input_speed) = (self.head.frozen_at.is_some(), speed, None);
        if let Material::Live(recorder) = material {
            self.head = recorder.head();
            let running = f64::from(self.head.frozen_at.is_none());
            self.travelled_s = if was_frozen && running > 0.0 { 0.0 } else { self.travelled_s.max(0.0) };
            // It cannot overtake the input.
            travel = (running - speed).max(-self.travelled_s / block_s);
            input_speed = Some(running);
        }
        self.travelled_s -= travel * waited as f64 / timing.rate();
        self.at_s = f64::from(last_position) * seconds + self.travelled_s;
        self.rate = travel + f64::from(position - last_position) * seconds / block_s;
        self.travelled_s = (self.travelled_s + travel * block_s) % seconds;
        input_speed.map_or(self.rate, |running| running - self.rate)
    }

    /// From 0 to 1 across the picture.
    pub fn shown(&self, material: &Material, timing: Timing) -> f32 {
        let Material::Live(_) = material else {
            return (self.at_s / material.seconds()).rem_euclid(1.0) as f32;
        };
        (1.0 - (self.frozen_frames() / timing.rate() + self.at_s % KEPT_S) / KEPT_S).max(0.0) as f32
    }

    fn frozen_frames(&self) -> f64 {
        self.head.frozen_at.map_or(0.0, |at| (self.head.written - at) as f64)
    }

    /// The frame that a grain reads at its onset in this block. None if the live input has not been heard that long.
    pub fn first_frame(&self, material: &Material, timing: Timing, onset: f64, reach: Reach) -> Option<f64> {
        let Reach { offset, pace, duration, level } = reach;
        let at = (self.at_s + self.rate * onset / timing.rate()) * material.rate(timing) + offset;
        let Material::Live(_) = material else { return Some(at + (-pace * duration).max(0.0)) };
        let (Head { written, oldest, frozen_at }, lag) = (self.head, Recorder::lag(level));
        let least_delay = |running: f64| lag + ((pace * BEND_ALLOWANCE - running) * duration).max(0.0);
        let delay = self.frozen_frames() + least_delay(1.0) + at.abs() % (KEPT_S * timing.rate());
        let first =
            written as f64 - if frozen_at.is_some() { delay.max(least_delay(0.0)) } else { delay - onset };
        (first + (pace * BEND_ALLOWANCE * duration).min(0.0) >= oldest as f64 + lag).then_some(first)
    }
}
