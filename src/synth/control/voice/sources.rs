//! A voice's sources: its oscillators, and those that every voice has.

use super::oscillator::{Oscillator, PreparedOscillator};
use crate::dsp::Timing;
use crate::dsp::random::hash;
use crate::engine::picture::SourcePicture;
use crate::engine::registry::{AnySource, PreparedSource};
use crate::engine::source::{Gesture, SourceContext, Start};
use crate::engine::unison::{Settings, Target};
use crate::engine::{Materials, Plan};
use crate::param::{Module, Osc, Patch, Values};
use crate::synth::mix::{Revisable, Version};
use anyhow::Result;

const OSCILLATORS: usize = Osc::SECTION.copies;

/// What the sources of a sound's voices read.
pub struct PreparedSources {
    oscillators: Vec<Revisable<PreparedOscillator>>,
    others: [PreparedSource; PreparedSource::ALWAYS],
}

impl PreparedSources {
    pub fn new(patch: &Patch, materials: &Materials) -> Result<Self> {
        let oscillators = (0..OSCILLATORS).map(|osc| {
            Ok(Revisable::new(
                Version::of(patch, Module::Oscillator, osc),
                PreparedOscillator::new(patch, osc, materials)?,
            ))
        });
        Ok(Self {
            oscillators: oscillators.collect::<Result<_>>()?,
            others: PreparedSource::always(patch, materials)?,
        })
    }

    /// See [`Revisable::revise`].
    pub fn revise(&mut self, new: &mut Self) {
        self.oscillators.iter_mut().zip(&mut new.oscillators).for_each(|(own, new)| own.revise(new));
    }

    pub fn pictures(&self) -> [SourcePicture; OSCILLATORS] {
        std::array::from_fn(|osc| self.oscillators[osc].current().source.picture())
    }

    /// Lets each plan its work on the live input, and returns whether any needs that.
    pub fn listen(&self, values: &Values, timing: Timing, plan: &mut Plan) -> bool {
        self.oscillators
            .iter()
            .map(|oscillator| &oscillator.current().source)
            .chain(&self.others)
            .fold(false, |any, source| source.listen(values, timing, plan) | any)
    }
}

#[derive(Clone, Copy)]
pub struct Sources {
    oscillators: [Oscillator; OSCILLATORS],
    /// Each starts with the first block.
    others: [Option<AnySource>; PreparedSource::ALWAYS],
    seed: u32,
    /// Where the note began, from the next block's start.
    onset: i64,
}

impl Sources {
    /// For a note that begins `onset` frames into the next block.
    pub fn new(values: &Values, prepared: &PreparedSources, seed: u32, onset: usize) -> Self {
        Self {
            oscillators: std::array::from_fn(|osc| {
                Oscillator::new(values, osc, prepared.oscillators[osc].version(), hash(seed ^ osc as u32))
            }),
            others: [None; _],
            seed,
            onset: onset as i64,
        }
    }

    /// Adds the block's sources to the plan's current voice. `hz` is the note's pitch at the block's end.
    pub fn plan(
        &mut self,
        timing: Timing,
        values: &Values,
        prepared: &PreparedSources,
        hz: f64,
        note: &Gesture,
        plan: &mut Plan,
    ) {
        let target = Target { settings: &Settings::default(), hz, level: 1.0 };
        let context = SourceContext { timing, values, target, onset: self.onset, note };
        for (oscillator, prepared) in self.oscillators.iter_mut().zip(&prepared.oscillators) {
            oscillator.plan(prepared, &context, plan);
        }
        for (source, prepared) in self.others.iter_mut().zip(&prepared.others) {
            let source = source.get_or_insert_with(|| prepared.start(Start::unison(self.seed, 1), &context));
            source.plan(prepared, &context, plan);
        }
        self.onset -= timing.frames as i64;
    }

    pub fn delay_release(&self, values: &Values, prepared: &PreparedSources) -> bool {
        let mut pairs = self.oscillators.iter().zip(&prepared.oscillators);
        pairs.any(|(oscillator, prepared)| oscillator.delays_release(prepared, values))
    }

    pub fn playheads(&self) -> [Option<[f32; 2]>; OSCILLATORS] {
        self.oscillators.each_ref().map(Oscillator::playheads)
    }
}
