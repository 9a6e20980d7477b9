//! The convolution as a kind of reverb.

use super::room::Room;
use crate::dsp::{Frame, Timing};
use crate::engine::Plan;
use crate::engine::convolution::{Convolver, Shaping};
use crate::engine::plan::Stereo;
use crate::param::{Param, Patch, Reverb, Values};
use crate::sound::Materials;
use anyhow::{Context, Result};

pub fn prepare(patch: &Patch, materials: &Materials, timing: Timing) -> Result<Convolver> {
    let response = materials.reverb_response(patch.text(Reverb::Impulse), Shaping::of(&patch.values), timing);
    Convolver::new(response.with_context(|| Param::from(Reverb::Impulse).to_string())?, materials.assets())
}

impl Room for Convolver {
    fn plan(&mut self, _: Timing, _: &Values, send: &[Frame], plan: &mut Plan) -> Option<usize> {
        self.plan(send, plan)
    }

    fn process(&mut self, _: Timing, _: &Values, send: &[Frame], returned: &[Stereo], wet: &mut [Frame]) {
        self.process(send, returned.first(), wet);
    }

    fn memory_s(&self, _: &Values) -> f32 {
        self.seconds()
    }

    fn forget(&mut self) {
        self.forget();
    }
}
