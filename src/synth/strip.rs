//! What the mixer keeps for one sound. It lives in the sound's layer, so it is made and freed off the audio thread.

use super::effects::Effects;
use super::filters::Switch;
use super::reverb::Patchbay;
use crate::dsp::Timing;
use crate::param::Patch;
use crate::sound::Materials;
use anyhow::Result;

pub struct Strip {
    pub switch: Switch,
    pub effects: Effects,
    /// None for a sound with no reverb.
    pub reverb: Option<Patchbay>,
}

impl Strip {
    pub fn prepare(patch: &Patch, materials: &Materials, timing: Timing) -> Result<Self> {
        let reverb = Patchbay::prepare(patch, materials, timing)?;
        Ok(Self { switch: Switch::new(&patch.values), effects: Effects::new(timing), reverb })
    }

    /// Whether it still sounds when its voices have ended, or lends its room to another sound that does.
    pub fn rings_on(&self) -> bool {
        self.effects.rings_on() || self.reverb.as_ref().is_some_and(Patchbay::rings_on)
    }

    /// Fades out every tail.
    pub fn hush(&mut self) {
        self.effects.hush();
        self.reverb.iter_mut().for_each(Patchbay::hush);
    }
}
