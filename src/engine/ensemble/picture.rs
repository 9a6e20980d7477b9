//! An ensemble for the screen, derived by the code that plays it.

use super::Oscillator;
use super::control::Casting;
use super::plan::{DESKS, EnsembleBlock};
use super::player::{Desk, Player};
use crate::dsp::Timing;
use crate::engine::picture::{Players, Resonances};
use crate::engine::resonance::{Mode, Resonance};
use crate::engine::source::{Gesture, SourceContext, Start};
use crate::engine::unison::{Settings, Target};
use crate::param::{Osc, Values};

/// Its blocks are as long as a step of the pitches' picture.
const TIMING: Timing = Timing { rate_hz: 48000, frames: 480 };

pub struct EnsemblePicture(pub(super) Casting);

impl EnsemblePicture {
    fn desks(&self, values: &Values, most: usize) -> u32 {
        (values[Osc::Unison.of(self.0.osc)] as usize).min(DESKS).min(most) as u32
    }

    /// A block for each of a note's pitches.
    fn play(&self, values: &Values, pitches_hz: &[f64]) -> Vec<EnsembleBlock> {
        let (settings, count) = (Settings::of(values, self.0.osc), values[Osc::Unison.of(self.0.osc)] as u32);
        let context = |hz| SourceContext {
            note: &Gesture::PLAIN,
            timing: TIMING,
            values,
            target: Target { settings: &settings, hz, level: 1.0 },
            onset: 0,
        };
        let mut note = Oscillator::new(&self.0, Start::unison(0, count), &context(pitches_hz[0]));
        let resonance = note.resonance(&self.0, &context(pitches_hz[0]));
        pitches_hz.iter().map(|&hz| note.advance(&self.0, &context(hz), &resonance, count)).collect()
    }
}

impl Resonances for EnsemblePicture {
    fn responses(&self, values: &Values, note_hz: f64, most: usize, hz: &[f32]) -> Vec<Vec<f32>> {
        let (mean, tone) = (self.0.resonance(values, note_hz, note_hz), self.0.tone(values, note_hz));
        let response = |desk: u32| {
            let tuned = |(mode, k): (&Mode, u32)| {
                let tuning = Desk::of(desk).tuning(tone.spread, k);
                Mode { hz: mode.hz * tuning, width_hz: mode.width_hz * tuning, ..*mode }
            };
            let own: Resonance = mean.modes().iter().zip(0..).map(tuned).collect();
            hz.iter()
                .map(|&hz| own.power_at([hz])[0].sqrt() / (1.0 + (hz / tone.corner_hz).powi(2)))
                .collect()
        };
        (0..self.desks(values, most)).map(response).collect()
    }
}

impl Players for EnsemblePicture {
    fn pitches(&self, values: &Values, most: usize, played_hz: &[f64]) -> Vec<Vec<Option<f32>>> {
        let blocks = self.play(values, played_hz);
        let pitch = |block: &EnsembleBlock, index: u32| {
            let Player { motion, effort, .. } = Player::derive(block, index, TIMING.frames as u32);
            let step = motion.step.wrapping_add(motion.chirp.wrapping_mul(TIMING.frames as u32));
            (effort > 0.0).then_some((f64::from(step) / 2f64.powi(32) * TIMING.rate()) as f32)
        };
        (0..self.desks(values, most))
            .map(|index| blocks.iter().map(|block| pitch(block, index)).collect())
            .collect()
    }

    fn seats(&self, values: &Values) -> Vec<[f32; 2]> {
        let mut block = self.play(values, &[261.6])[0];
        // When everybody has come in.
        block.unison.from.age_s = 10.0;
        let seat = |index: u32| {
            let [left, right] = Player::derive(&block, index, TIMING.frames as u32).motion.gain;
            [(right - left).atan2(right + left) / std::f32::consts::FRAC_PI_4, Desk::of(index).distance()]
        };
        (0..self.desks(values, DESKS)).map(seat).collect()
    }
}
