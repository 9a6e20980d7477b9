//! What the mixer keeps for one sound. It lives in the sound's layer, so it is made and freed off the audio thread.

use super::effects::Effects;
use super::filters::FilterRouting;
use super::reverb::ReverbSend;
use crate::dsp::Timing;
use crate::engine::Materials;
use crate::param::{OutputPair, Patch};
use anyhow::Result;

pub struct Strip {
    pub routing: FilterRouting,
    pub effects: Effects,
    pub reverb: ReverbSend,
    /// The outputs that its last block went to, unless that was silent.
    pub(super) pair: Option<OutputPair>,
}

impl Strip {
    pub fn prepare(patch: &Patch, materials: &Materials, timing: Timing) -> Result<Self> {
        let reverb = ReverbSend::prepare(patch, materials, timing)?;
        Ok(Self {
            routing: FilterRouting::new(&patch.values),
            effects: Effects::new(timing),
            reverb,
            pair: None,
        })
    }

    /// Whether it still sounds when its voices have ended, or lends its room to another sound that does.
    pub fn rings_on(&self) -> bool {
        self.effects.rings_on() || self.reverb.rings_on()
    }

    /// Fades out every tail.
    pub fn clear_tails(&mut self) {
        self.effects.clear_tails();
        self.reverb.clear_tails();
    }
}
