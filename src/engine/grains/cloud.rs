//! A cloud's parameters in one block, and what chance makes of them for each grain.

use super::level::{Level, Window};
use super::pitches::Pitches;
use crate::dsp::random::{bipolar, hash, unipolar};
use crate::engine::Surroundings;
use crate::engine::source::Gesture;
use crate::param::{Division, Grain, GrainTiming, Osc, Values};

pub struct Cloud {
    pub size_s: f32,
    pub density_hz: f32,
    pub window: Window,
    jitter: f32,
    spray_s: f32,
    pan: f32,
    reverse: f32,
    detune_semitones: f32,
    pitches: Pitches,
}

/// What is particular to one grain.
pub struct Draw {
    /// From the playhead to the earliest place that it reads.
    pub offset_s: f32,
    pub semitones: f32,
    pub is_reversed: bool,
    pub is_flipped: bool,
    /// From -1 to 1.
    pub pan: f32,
}

impl Cloud {
    pub fn of(values: &Values, osc: usize, note: &Gesture, surroundings: &Surroundings) -> Self {
        let (grain, timing) = (|row: Grain| values[row.of(osc)], |row: GrainTiming| values[row.of(osc)]);
        let synced = || {
            note.tempo_bpm / 60.0 / values.choice::<Division>(GrainTiming::Division.of(osc)).beats() as f32
        };
        Self {
            size_s: grain(Grain::Size),
            density_hz: if values.is_on(GrainTiming::Sync.of(osc)) {
                synced()
            } else {
                grain(Grain::Density)
            },
            window: Window::new(timing(GrainTiming::Shape), timing(GrainTiming::Skew), grain(Grain::Size)),
            jitter: timing(GrainTiming::Jitter),
            spray_s: grain(Grain::Spray),
            pan: (grain(Grain::Pan) + values[Osc::Spread.of(osc)]).min(1.0),
            reverse: grain(Grain::Reverse),
            detune_semitones: values[Osc::Detune.of(osc)] / 100.0,
            pitches: Pitches::new(
                values.choice(Grain::Pitches.of(osc)),
                grain(Grain::Scatter),
                note.key,
                surroundings,
            ),
        }
    }

    /// How far from the note a grain's pitch can be.
    pub fn reach_semitones(&self) -> f32 {
        self.pitches.reach() + self.detune_semitones
    }

    /// With this `share` of its grains. `slip` is by how many seconds a second the note's pace differs from the playhead's.
    pub fn level(&self, share: f32, slip: f32) -> Level {
        let slip = slip.abs() + self.reach_semitones() / 17.0 + self.reverse.ceil();
        let overlap = self.density_hz * share * self.size_s;
        Level::new(self.window, overlap, self.jitter, self.spray_s + slip * self.size_s)
    }

    /// The time from a grain to the next, as a share of the mean. Wholly random ones make a Poisson process.
    pub fn interval(&self, seed: u32, number: u32) -> f32 {
        if self.jitter == 0.0 {
            return 1.0;
        }
        let chance = ((hash(hash(!seed) ^ number) >> 8) + 1) as f32 / (1 << 24) as f32;
        1.0 - self.jitter * (1.0 + chance.ln())
    }

    pub fn draw(&self, seed: u32, number: u32) -> Draw {
        let own = hash(hash(seed) ^ number);
        let [place, pitch, detune, pan, direction] =
            [1, 2, 3, 4, 5].map(|which| hash(own.wrapping_add(which)));
        Draw {
            offset_s: self.spray_s * bipolar(place),
            semitones: self.pitches.draw(pitch) + self.detune_semitones * bipolar(detune),
            is_reversed: unipolar(direction) < self.reverse,
            is_flipped: own & 1 == 1,
            pan: self.pan * bipolar(pan),
        }
    }
}
