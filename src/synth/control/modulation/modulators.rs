//! The sources of one voice, or of a whole part. Envelopes and LFOs that no route reads do not run.

use super::controllers::Controllers;
use super::lfo::LfoState;
use super::matrix::Matrix;
use super::shape::{Outline, ShapeState};
use super::{BlockContext, ENVELOPES, LFOS, Levels, SHAPES};
use crate::dsp::envelope::{Contour, Envelope, Slope};
use crate::dsp::random::{bipolar, hash};
use crate::param::{Amp, Body, Choice, Env, Lfo, LfoMode, Macro, Source, Values};
use crate::synth::control::assignment::Assignment;

/// The source `key` is 0 at middle C, and reaches 1 this far above it.
const KEY_SEMITONES: f64 = 60.0;

#[derive(Clone, Copy)]
pub struct Modulators {
    pub controllers: Controllers,
    pub envelopes: [Envelope; ENVELOPES],
    lfos: [LfoState; LFOS],
    pub shapes: [ShapeState; SHAPES],
    /// Since the key was last struck.
    age_s: f64,
    levels: Levels,
}

/// The settings of one of the six envelopes, or of the amp's.
pub fn contour(values: &Values, envelope: Option<usize>) -> Contour {
    let value = |amp: Amp, env: Env| values[envelope.map_or(amp.into(), |copy| env.of(copy))];
    Contour {
        delay_s: envelope.map_or(0.0, |copy| values[Env::Delay.of(copy)]),
        attack: Slope {
            time_s: value(Amp::Attack, Env::Attack),
            curve: value(Amp::AttackCurve, Env::AttackCurve),
        },
        hold_s: value(Amp::Hold, Env::Hold),
        decay: Slope {
            time_s: value(Amp::Decay, Env::Decay),
            curve: value(Amp::DecayCurve, Env::DecayCurve),
        },
        sustain: value(Amp::Sustain, Env::Sustain),
        release: Slope {
            time_s: value(Amp::Release, Env::Release),
            curve: value(Amp::ReleaseCurve, Env::ReleaseCurve),
        },
        loops: envelope.is_some_and(|copy| values.is_on(Env::Loop.of(copy))),
    }
}

impl Default for Modulators {
    fn default() -> Self {
        let mut levels = [0.0; Source::ALL.len()];
        // A route with no second source is scaled by this.
        levels[Source::None as usize] = 1.0;
        Self {
            controllers: Controllers::default(),
            envelopes: Default::default(),
            lfos: Default::default(),
            shapes: Default::default(),
            age_s: 0.0,
            levels,
        }
    }
}

impl Modulators {
    pub fn levels(&self) -> &Levels {
        &self.levels
    }

    pub fn lfo_turns(&self) -> [f64; LFOS] {
        self.lfos.map(|lfo| lfo.turns)
    }

    pub fn age_s(&self) -> f32 {
        self.age_s as f32
    }

    /// Moves on by a block. A voice is given its `part`'s modulators, whose shared LFOs it reads.
    /// Where envelopes and LFOs move one another, they do so a block late, so they may form loops.
    pub(super) fn advance(
        &mut self,
        block: &BlockContext,
        assignment: &Assignment,
        matrix: &Matrix,
        part: Option<&Self>,
        values: &mut Values,
    ) {
        self.controllers.advance(block, assignment, values, &mut self.levels);
        self.read_note(assignment, values);
        matrix.move_modulators(&self.levels, values);
        if assignment.strike_at.is_some() {
            (self.age_s, self.shapes) = (0.0, Default::default());
            self.envelopes.iter_mut().for_each(Envelope::trigger);
            self.lfos
                .iter_mut()
                .enumerate()
                .for_each(|(index, lfo)| lfo.restart(values, index, assignment.seed));
        }
        let seconds_from = |frame: usize| (block.timing.frames - frame) as f64 / block.timing.rate();
        let struck_s = seconds_from(assignment.strike_at.unwrap_or(0));
        let released_s = seconds_from(assignment.release_at.unwrap_or(0)).min(struck_s);
        self.age_s += struck_s;

        for index in matrix.used(Source::Env1, ENVELOPES) {
            let (envelope, contour) = (&mut self.envelopes[index], contour(values, Some(index)));
            if !assignment.is_held() {
                if assignment.release_at.is_some() {
                    envelope.advance(&contour, struck_s - released_s);
                }
                envelope.release();
            }
            let level = envelope.advance(&contour, if assignment.is_held() { struck_s } else { released_s });
            let touch = 1.0 - values[Env::Velocity.of(index)] * (1.0 - assignment.note.velocity);
            self.levels[Source::Env1 as usize + index] = level * touch * values[Env::Level.of(index)];
        }
        for index in matrix.used(Source::Lfo1, LFOS) {
            match (values.choice(Lfo::Mode.of(index)), part) {
                (LfoMode::Shared, Some(part)) => self.lfos[index] = part.lfos[index],
                (LfoMode::Shared, None) => self.lfos[index].advance(values, index, block, seconds_from(0)),
                _ => self.lfos[index].advance(values, index, block, struck_s),
            }
            self.levels[Source::Lfo1 as usize + index] = self.lfos[index].level(values, index, self.age_s());
        }
        for shape in matrix.used(Source::Shape1, SHAPES) {
            self.levels[Source::Shape1 as usize + shape] = self.shapes[shape].advance(
                Outline { values, shape },
                assignment.is_held(),
                block.tempo_bpm,
                struck_s,
            );
        }
    }

    fn read_note(&mut self, assignment: &Assignment, values: &Values) {
        for index in 0..Macro::SECTION.copies {
            self.levels[Source::Macro1 as usize + index] = values[Macro::Value.of(index)];
        }
        let (low_key, high_key) = (values[Body::LowKey], values[Body::HighKey]);
        let place = (f32::from(assignment.note.key) - low_key) / (high_key - low_key).max(1.0);
        for (source, level) in [
            (Source::Amp, assignment.envelope_level),
            (Source::Velocity, assignment.note.velocity),
            (Source::ReleaseVelocity, assignment.release_velocity),
            (Source::Key, ((assignment.note.pitch - 60.0) / KEY_SEMITONES) as f32),
            (Source::Random, bipolar(hash(!assignment.seed))),
            (Source::Alternate, assignment.side),
            (Source::Place, place.clamp(0.0, 1.0)),
        ] {
            self.levels[source as usize] = level;
        }
    }
}
