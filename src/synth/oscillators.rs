//! A voice's oscillators: which engine plays each, and at what pitch.

use crate::dsp::Timing;
use crate::dsp::random::hash;
use crate::engine::Plan;
use crate::engine::swarm::{self, Wavetable};
use crate::param::{Osc, OscKind, Patch, Values, Vary};
use crate::sound::Materials;
use anyhow::{Context, Result};

const OSCILLATORS: usize = Osc::SECTION.copies;

/// What a sound's oscillators read.
pub struct Sources {
    tables: [[Wavetable; 2]; OSCILLATORS],
}

impl Sources {
    pub fn prepare(patch: &Patch, materials: &mut Materials) -> Result<Self> {
        let mut table = |param| materials.table(patch.text(param)).with_context(|| format!("{param}"));
        let mut pair =
            |osc| -> Result<_> { Ok([table(Osc::Table.of(osc))?, table(Osc::OtherTable.of(osc))?]) };
        Ok(Self { tables: [pair(0)?, pair(1)?] })
    }
}

#[derive(Clone, Copy)]
pub struct Oscillators([Option<swarm::Control>; OSCILLATORS]);

impl Oscillators {
    /// For a note that begins `onset` frames into the next block.
    pub fn start(values: &Values, seed: u32, onset: usize) -> Self {
        Self(std::array::from_fn(|osc| {
            let (count, vary_phase) = (values[Osc::Unison.of(osc)] as u32, values[Vary::Phase.of(osc)]);
            let is_on = values.choice::<OscKind>(Osc::Kind.of(osc)) == OscKind::Swarm;
            is_on.then(|| swarm::Control::new(hash(seed ^ osc as u32), count, vary_phase, onset))
        }))
    }

    /// Adds the block's sources to the plan's current voice. `hz` is the note's pitch at the block's end.
    pub fn plan(&mut self, timing: Timing, values: &Values, sources: &Sources, hz: f64, plan: &mut Plan) {
        for (osc, control) in self.0.iter_mut().enumerate() {
            let direction = swarm::Direction {
                values,
                osc,
                tables: &sources.tables[osc],
                hz,
                level: values[Osc::Level.of(osc)],
            };
            if let Some(control) = control {
                control.plan(timing, &direction, plan);
            }
        }
    }
}
