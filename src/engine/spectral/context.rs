//! What a spectral oscillator reads of its parameters.

use super::Material;
use super::playhead::Transport;
use crate::dsp::Timing;
use crate::dsp::units::{MIDDLE_C_HZ, db_to_gain};
use crate::engine::unison::Target;
use crate::param::{Looping, Osc, Partials, Spectral, Values, Vary};

/// What a spectral oscillator is told for one block.
pub struct Context<'a> {
    pub values: &'a Values,
    pub osc: usize,
    pub target: Target<'a>,
    pub materials: &'a [Material; 2],
}

impl<'a> Context<'a> {
    /// Its pitch is moved so that the source's root key counts as middle C.
    pub(super) fn new(
        values: &'a Values,
        osc: usize,
        target: Target<'a>,
        materials: &'a [Material; 2],
    ) -> Self {
        let root_hz = materials[0]
            .recording()
            .map_or(MIDDLE_C_HZ, |own| own.roots.hz(values.choice(Partials::Root.of(osc))));
        Self { values, osc, target: Target { hz: target.hz * (MIDDLE_C_HZ / root_hz), ..target }, materials }
    }

    pub(super) fn vary(&self, row: Vary) -> f32 {
        self.values[row.of(self.osc)]
    }

    pub(super) fn value(&self, row: Spectral) -> f32 {
        self.values[row.of(self.osc)]
    }

    pub(super) fn shape(&self, row: Partials) -> f32 {
        self.values[row.of(self.osc)]
    }

    /// That of one recording's bank. The two are unrelated, so their powers add.
    pub(super) fn gain(&self, material: usize) -> f32 {
        let is_heard = self.materials[material].recording().is_none_or(|recording| recording.is_heard);
        self.shares()[material].sqrt() * db_to_gain(self.value(Spectral::Gain)) * f32::from(is_heard)
    }

    /// The shares of the two recordings.
    pub(super) fn shares(&self) -> [f32; 2] {
        [1.0 - self.value(Spectral::Morph), self.value(Spectral::Morph)]
    }

    pub(super) fn transport(&self, timing: Timing, material: &Material) -> Transport {
        let speed = self.value(Spectral::Speed) * (1.0 - self.value(Spectral::Freeze));
        let (looping, loop_ends) = match (
            self.values.choice(Spectral::Loop.of(self.osc)),
            material.recording().and_then(|own| own.looped),
        ) {
            (Looping::File, Some((ends, is_ping_pong))) => {
                (if is_ping_pong { Looping::PingPong } else { Looping::Forward }, ends)
            }
            (looping, _) => {
                (looping, [Spectral::LoopStart, Spectral::LoopEnd].map(|end| self.value(end).into()))
            }
        };
        Transport {
            position: self.values[Osc::Position.of(self.osc)].into(),
            step: (speed * timing.block_s() / material.summary().seconds().max(1e-3)).into(),
            looping,
            loop_ends,
        }
    }
}
