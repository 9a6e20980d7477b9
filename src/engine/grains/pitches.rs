//! The pitches that grains are scattered onto, in semitones from their note.

use crate::dsp::random::bipolar;
use crate::engine::Surroundings;
use crate::param::GrainPitches;

const MOST: usize = 128;
/// A pitch just beyond the range still counts, as a tuning's octave may be a little wide.
const SLACK_SEMITONES: f32 = 0.05;

pub struct Pitches {
    /// Either way.
    range: f32,
    /// With none, any pitch within the range will do.
    count: usize,
    choices: [f32; MOST],
}

impl Pitches {
    pub fn new(kind: GrainPitches, range: f32, key: u8, surroundings: &Surroundings) -> Self {
        let own = Self { range, count: 0, choices: [0.0; _] };
        let in_octaves = |step: f32| (-3..=3).map(move |octave| step.rem_euclid(12.0) + 12.0 * octave as f32);
        let tuned = surroundings.tuning[usize::from(key)];
        let steps: &[u8] = match kind {
            _ if range == 0.0 => &[],
            GrainPitches::Free => &[],
            GrainPitches::Octaves => &[0],
            GrainPitches::Fifths => &[0, 7],
            GrainPitches::Major => &[0, 4, 7],
            GrainPitches::Minor => &[0, 3, 7],
            GrainPitches::Suspended => &[0, 2, 5, 7],
            GrainPitches::Pentatonic => &[0, 2, 4, 7, 9],
            GrainPitches::MajorScale => &[0, 2, 4, 5, 7, 9, 11],
            GrainPitches::MinorScale => &[0, 2, 3, 5, 7, 8, 10],
            GrainPitches::Scale => return own.with(surroundings.tuning.iter().map(|pitch| pitch - tuned)),
            GrainPitches::Held => {
                let others = surroundings.held.iter().flatten().map(|pitch| pitch - tuned);
                // The note itself may have been released.
                return own.with(others.filter(|&step| step != 0.0).chain([0.0]).flat_map(in_octaves));
            }
        };
        own.with(steps.iter().flat_map(|&step| in_octaves(step.into())))
    }

    fn with(mut self, pitches: impl Iterator<Item = f32>) -> Self {
        let range = self.range + SLACK_SEMITONES;
        let within = pitches.filter(|pitch| pitch.abs() <= range);
        self.count = self.choices.iter_mut().zip(within).map(|(choice, pitch)| *choice = pitch).count();
        self
    }

    /// How far from the note the furthest can be.
    pub fn reach(&self) -> f32 {
        self.choices[..self.count].iter().map(|pitch| pitch.abs()).reduce(f32::max).unwrap_or(self.range)
    }

    pub fn draw(&self, dice: u32) -> f32 {
        match self.count {
            0 => self.range * bipolar(dice),
            count => self.choices[(((dice >> 16) * count as u32) >> 16) as usize],
        }
    }
}
