//! What a body is told, and the pitch and the losses that follow from it.

use crate::dsp::Timing;
use crate::param::{Body, Values};
use std::f64::consts::PI;

/// 60 dB, in nepers.
pub const FADED: f64 = 6.907_755;
/// The loss that a firm hand adds, in nepers a second.
const CHOKE_HZ: f64 = FADED / 0.06;

/// What a body is told for one block.
#[derive(Clone, Copy)]
pub struct BodyContext<'a> {
    pub timing: Timing,
    pub values: &'a Values,
    pub note: Note,
}

/// The key that plays a body, over one block.
#[derive(Clone, Copy, Default)]
pub struct Note {
    /// At the block's end.
    pub hz: f64,
    /// The frame at which the key strikes.
    pub strike_at: Option<usize>,
    pub is_held: bool,
    /// From 0 to 1.
    pub velocity: f32,
    pub pressure: f32,
    /// What that velocity makes of the voice's gain.
    pub strength: f32,
    /// The amp envelope at the block's end.
    pub envelope: f32,
    /// Transposed by its part.
    pub key: i32,
    /// From 0 to 1, once the key is up.
    pub release_velocity: f32,
    /// Only a body that a part owns is told this.
    pub part: PartState,
}

/// What a part does to all its keys, whether or not any is down.
#[derive(Clone, Copy, Default)]
pub struct PartState {
    /// The pedals, from 0 to 1, and how far the first has moved in this block.
    pub sustain: f32,
    pub soft: f32,
    pub sustain_change: f32,
    /// Its bend and its tuning.
    pub semitones: f32,
    /// Whether this is the sound that its new notes get.
    pub is_current: bool,
}

impl<'a> BodyContext<'a> {
    /// The first block of a key at full velocity, for tests and benchmarks.
    pub fn struck(timing: Timing, values: &'a Values, hz: f64) -> Self {
        let note = Note {
            hz,
            strike_at: Some(0),
            is_held: true,
            velocity: 1.0,
            pressure: 0.0,
            strength: 1.0,
            envelope: 1.0,
            ..Note::default()
        };
        Self { timing, values, note }
    }

    /// The lowest mode's pitch, given what it is by the body's own dimensions.
    pub fn lowest_hz(&self, natural_hz: f64) -> f64 {
        let tracked = natural_hz * (self.note.hz / natural_hz).powf(self.values[Body::Tracking].into());
        (tracked * (f64::from(self.values[Body::Semitone]) / 12.0).exp2())
            .clamp(0.1, 0.4 * self.timing.rate())
    }

    /// The lowest mode's loss in nepers a second.
    pub fn loss_hz(&self) -> f64 {
        FADED / f64::from(self.values[if self.note.is_held { Body::Decay } else { Body::Release }])
            + self.choke_hz()
    }

    /// The part of that which a hand adds.
    pub fn choke_hz(&self) -> f64 {
        CHOKE_HZ * f64::from(self.values[Body::Choke]).powi(2)
    }

    /// The part of that which grows with frequency. A damper adds none.
    pub fn treble_loss_hz(&self) -> f64 {
        self.least_loss_hz() * f64::from(self.values[Body::Damping]).powi(2)
    }

    pub(super) fn least_loss_hz(&self) -> f64 {
        self.loss_hz().min(FADED / f64::from(self.values[Body::Decay]))
    }

    /// The eigenvalue of a step at which a mode rings at `hz`, allowing for the time step and the loss.
    pub fn eigenvalue(&self, hz: f64, substeps: u32) -> f64 {
        let step_s = self.step_s(substeps);
        4.0 * (PI * hz * step_s).sin().powi(2) * (-self.loss_hz() * step_s).exp()
    }

    /// The share of its velocity that a mode with this loss gives up in a step.
    pub fn loss_a_step(&self, loss_hz: f64, substeps: u32) -> f64 {
        -(-2.0 * loss_hz * self.step_s(substeps)).exp_m1()
    }

    fn step_s(&self, substeps: u32) -> f64 {
        1.0 / (self.timing.rate() * f64::from(substeps))
    }
}
