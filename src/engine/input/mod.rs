//! The live input as one of a voice's sources. It goes through the backend so that it can drive the voice's body.

pub mod plan;

use crate::dsp::ramp::Ramp;
use crate::engine::plan::{Job, Stereo};
use crate::engine::registry::SourceEngine;
use crate::engine::source::{Source, SourceContext, Start};
use crate::engine::{Cost, Materials, Needs, Plan};
use crate::param::{self, Patch};
use anyhow::Result;
use plan::InputBlock;

/// A voice at velocity 100 has a gain of an eighth, and then passes the input at about its own level.
pub const GAIN: f32 = 8.0;
const COST: Cost = Cost { gpu_clocks: 400.0, cpu_ns: 200.0 };

#[derive(Clone, Copy, Default)]
pub struct Control {
    level: Ramp,
}

impl Source for Control {
    type Prepared = ();

    const NEEDS: Needs = Needs::NONE;

    fn prepare(_: &Patch, _: usize, _: &Materials) -> Result<()> {
        Ok(())
    }

    fn start((): &(), _: Start, _: &SourceContext) -> Self {
        Self::default()
    }

    fn plan(&mut self, (): &(), context: &SourceContext, plan: &mut Plan) {
        self.pass(context.values[param::Input::Level], plan);
    }
}

impl Control {
    /// Adds the block's input to the plan's current voice, at a level from 0 to 1.
    pub fn pass(&mut self, level: f32, plan: &mut Plan) {
        let (is_off, level) = (self.level.stays_zero(level), self.level.to(level, plan.frames()));
        if !is_off {
            let block = InputBlock { samples: std::array::from_fn(|n| GAIN * level.at(n) * plan.input[n]) };
            plan.meter.charge(COST);
            plan.add_sources(SourceEngine::Input, &block, 1);
        }
    }
}

pub(super) fn render(plan: &Plan, job: Job, out: &mut Stereo) {
    *out = plan.record::<InputBlock>(job).samples.map(|sample| [sample; 2]);
}
