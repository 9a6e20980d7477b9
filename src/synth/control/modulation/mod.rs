//! What moves a sound's parameters while it plays: envelopes, LFOs and controllers, through the matrix.
//!
//! A sound has one table of modulated values, which its voices take turns with. Each writes only the routes' targets
//! into it and then plans its block from it, so a voice costs as much as its routes and not as much as the table.
//! The part has modulators of its own, which every note restarts. They write last, for the effects.
//!
//! Everything is worked out for the block's end. Whoever reads a value ramps to it, so no steps are heard.

mod controllers;
mod lfo;
mod matrix;
mod modulators;
mod shape;

pub use lfo::lfo_wave;
pub use modulators::{Modulators, contour};
pub use shape::Outline;

use super::assignment::{Assignment, Gate};
use super::smoothing::Smoothed;
use crate::dsp::Timing;
use crate::midi::Channels;
use crate::param::{Choice, Env, Lfo, Param, Shape, Source, Values};
use matrix::Matrix;

pub const ENVELOPES: usize = Env::SECTION.copies;
pub const SHAPES: usize = Shape::SECTION.copies;
pub const LFOS: usize = Lfo::SECTION.copies;

/// Each [`Source`]'s value.
pub type Levels = [f32; Source::ALL.len()];

/// What every modulator is told for one block.
#[derive(Clone, Copy)]
pub struct BlockContext<'a> {
    pub timing: Timing,
    pub channels: &'a Channels,
    pub tune_cents: f32,
    pub tempo_bpm: f32,
    /// The position at the block's end.
    pub beats: f64,
}

/// One sound's values, as they are set and as they are modulated.
pub struct Modulation {
    set: Smoothed,
    modulated: Values,
    matrix: Matrix,
    part: Modulators,
    /// The note that the part's modulators follow: the newest, or the last there was.
    lead: Assignment,
}

impl Modulation {
    pub fn new(values: &Values) -> Self {
        Self {
            set: Smoothed::new(values.clone()),
            modulated: values.clone(),
            matrix: Matrix::new(),
            part: Modulators::default(),
            lead: Assignment::default(),
        }
    }

    /// As modulated for the voice that is being planned, or after [`Self::end_block`] for the part.
    pub fn values(&self) -> &Values {
        &self.modulated
    }

    pub fn is_target(&self, param: impl Into<Param>) -> bool {
        self.matrix.reaches(param.into())
    }

    /// The most that its routes could take a parameter to.
    pub fn highest(&self, param: impl Into<Param>) -> f32 {
        let param = param.into();
        self.matrix.highest(param).unwrap_or(self.modulated[param])
    }

    pub fn part(&self) -> &Modulators {
        &self.part
    }

    pub fn set(&mut self, param: Param, value: f32) {
        self.set.set(param, value);
        self.modulated.set(param, self.set.now()[param]);
    }

    /// `lead` is what the part's modulators are to follow, if the sound has any voices.
    pub fn begin_block(&mut self, block: &BlockContext, lead: Option<Assignment>) {
        if self.set.advance(block.timing) {
            self.modulated.clone_from(self.set.now());
            self.matrix.read(self.set.now());
        }
        self.lead = lead.unwrap_or(Assignment {
            gate: Gate::Released,
            strike_at: None,
            envelope_level: 0.0,
            ..self.lead
        });
        self.part.advance(block, &self.lead, &self.matrix, None, &mut self.modulated);
    }

    /// Moves a voice's modulators on, and leaves the values as modulated for that voice.
    pub fn modulate_voice(&mut self, block: &BlockContext, assignment: &Assignment, voice: &mut Modulators) {
        voice.advance(block, assignment, &self.matrix, Some(&self.part), &mut self.modulated);
        self.matrix.move_sound(voice.levels(), &mut self.modulated);
    }

    /// Leaves the values as modulated for the part, which is how the mixer reads them.
    pub fn end_block(&mut self) {
        self.matrix.move_sound(self.part.levels(), &mut self.modulated);
    }

    /// Copies the values as these modulators, a voice's or the part's, make them.
    pub fn show(&self, modulators: &Modulators, values: &mut Values) {
        values.clone_from(&self.modulated);
        self.matrix.move_modulators(modulators.levels(), values);
        self.matrix.move_sound(modulators.levels(), values);
    }
}
