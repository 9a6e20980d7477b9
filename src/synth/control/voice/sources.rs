//! A voice's sources: its oscillators, and those that every voice has.

use super::oscillator::{Oscillator, PreparedOscillator};
use crate::dsp::Timing;
use crate::dsp::random::hash;
use crate::engine::cross::{self, Crossing, Reach};
use crate::engine::picture::SourcePicture;
use crate::engine::registry::{AnySource, PreparedSource};
use crate::engine::source::{Gesture, SourceContext, Start};
use crate::engine::unison::{Settings, Target};
use crate::engine::{Materials, Plan};
use crate::param::{Cross, Module, OPERATORS, Osc, Patch, Values};
use crate::synth::control::modulation::Modulation;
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
    crossing: Option<Crossing>,
    /// The second oscillator's level at the end of the last block.
    last_level: Option<f32>,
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
            crossing: None,
            last_level: None,
            seed,
            onset: onset as i64,
        }
    }

    /// Adds the block's sources to the plan's current voice. `hz` is the note's pitch at the block's end. Returns the
    /// octaves by which the second oscillator swings the filters' cutoff, at the block's start and end.
    pub fn plan(
        &mut self,
        timing: Timing,
        modulation: &Modulation,
        prepared: &PreparedSources,
        hz: f64,
        note: &Gesture,
        plan: &mut Plan,
    ) -> [f32; 2] {
        let (values, target) =
            (modulation.values(), Target { settings: &Settings::default(), hz, level: 1.0 });
        let context = SourceContext { timing, values, target, onset: self.onset, note };
        let cutoff_swing = self.plan_oscillators(prepared, modulation, &context, plan);
        for (source, prepared) in self.others.iter_mut().zip(&prepared.others) {
            let source = source.get_or_insert_with(|| prepared.start(Start::unison(self.seed, 1), &context));
            source.plan(prepared, &context, plan);
        }
        self.onset -= timing.frames as i64;
        cutoff_swing
    }

    fn plan_oscillators(
        &mut self,
        prepared: &PreparedSources,
        modulation: &Modulation,
        context: &SourceContext,
        plan: &mut Plan,
    ) -> [f32; 2] {
        let (mut levels, mut reach) =
            ([0, 1].map(|osc| context.values[Osc::Level.of(osc)]), Reach::default());
        let last_level = self.last_level.replace(levels[1]);
        // An oscillator that has just been switched off is still fading out.
        let cross = prepared.oscillators[1].versions().find_map(|version| version.cross.as_deref());
        if cross.is_some() {
            let [phase, ring, cutoff] =
                [Cross::Phase, Cross::Ring, Cross::Cutoff].map(|row| modulation.highest(row));
            reach = Reach { phase, ring, cutoff };
        }
        if self.crossing.is_none() && reach != Reach::default() {
            self.crossing = Some(Crossing::new(last_level));
        }
        let crossing = self.crossing.as_mut().zip(cross);
        levels[1] = if crossing.is_some() { 1.0 } else { levels[1] };
        let mut sources = [plan.sources().len(); OSCILLATORS + 1];
        for (osc, oscillator) in self.oscillators.iter_mut().enumerate() {
            let context =
                SourceContext { target: Target { level: levels[osc], ..context.target }, ..*context };
            oscillator.plan(&prepared.oscillators[osc], &context, plan);
            sources[osc + 1] = plan.sources().len();
        }
        crossing.map_or([0.0; 2], |(crossing, prepared)| {
            plan.within(cross::NEEDS, |plan| crossing.plan(prepared, context, reach, sources, plan))
        })
    }

    pub fn delay_release(&self, values: &Values, prepared: &PreparedSources) -> bool {
        let mut pairs = self.oscillators.iter().zip(&prepared.oscillators);
        pairs.any(|(oscillator, prepared)| oscillator.delays_release(prepared, values))
    }

    pub fn have_dc(&self) -> bool {
        self.crossing.is_some() || self.levels().iter().any(Option::is_some)
    }

    pub fn playheads(&self) -> [Option<[f32; 2]>; OSCILLATORS] {
        self.oscillators.each_ref().map(Oscillator::playheads)
    }

    pub fn levels(&self) -> [Option<[f32; OPERATORS]>; OSCILLATORS] {
        self.oscillators.each_ref().map(Oscillator::levels)
    }
}
