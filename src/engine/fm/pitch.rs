//! The pitch envelope, which moves in straight lines of semitones.

use super::envelope::{RELEASE, SUSTAIN, index_of};
use crate::param::{Fm, PitchEnvelope, Values};

#[derive(Clone, Copy)]
pub struct Sweep {
    pub semitones: f32,
    pub stage: u8,
}

impl Sweep {
    pub fn struck(values: &Values, osc: usize) -> Self {
        Self { semitones: values[PitchEnvelope::Pitch4.of(osc)], stage: 0 }
    }

    pub fn release(&mut self) {
        self.stage = RELEASE;
    }

    pub fn advance(&mut self, values: &Values, osc: usize, mut seconds: f32) {
        loop {
            let index = index_of(self.stage);
            let speed = 12.0 / (values[PitchEnvelope::TIMES[index].of(osc)] * values[Fm::Time.of(osc)]);
            let target = values[PitchEnvelope::PITCHES[index].of(osc)];
            let distance = target - self.semitones;
            if distance.abs() > speed * seconds {
                return self.semitones += (speed * seconds).copysign(distance);
            }
            self.semitones = target;
            if self.stage >= SUSTAIN {
                return;
            }
            (self.stage, seconds) = (self.stage + 1, seconds - distance.abs() / speed);
        }
    }
}
