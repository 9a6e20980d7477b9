//! Turns a unison and a shape into a swarm's jobs, block by block.

use super::cache::CycleCache;
use super::morph::survey_stride;
use super::plan::{CACHED_CYCLES, Shape, Swarm, Tier, Transition};
use super::thinning::{Request, Thinning};
use super::wavetable::{BINS, Wavetable};
use crate::dsp::Timing;
use crate::engine::Plan;
use crate::engine::registry::SourceEngine;
use crate::engine::source::{SourceContext, Start};
use crate::engine::unison::plan::SMALL_UNISON;
use crate::engine::unison::{self, Target};

/// Harmonics are played up to here, and the limit is set anew when a bend moves it out of the allowed range.
const TOP_HZ: f64 = 20_000.0;
const LOWEST_TOP_HZ: f64 = 18_000.0;
/// With more harmonics than this, straight lines would leave images above -70 dB.
const MOST_LINEAR_HARMONICS: u32 = 320;
/// A group with fewer oscillators plays both cycles in less time than it would take to merge them.
const LEAST_MORPHING_GROUP: u32 = 32;

/// What a swarm plays in one block.
pub struct Wave<'a> {
    pub tables: [&'a Wavetable; 2],
    /// Its number of harmonics is left to the swarm.
    pub shape: Shape,
    pub cache: &'a CycleCache,
}

/// One swarm through the life of its note.
#[derive(Clone, Copy)]
pub struct Control {
    unison: unison::Control,
    /// At the end of the last block.
    shape: Option<Shape>,
    /// How many swarms share the oscillator's groups.
    pitches: u32,
    first_cached: Option<u32>,
    thinning: Thinning,
}

impl Control {
    pub fn new(start: Start, context: &SourceContext) -> Self {
        Self {
            unison: unison::Control::new(start.seed, start.count, context.target.settings, context.onset),
            shape: None,
            pitches: start.pitches,
            first_cached: None,
            thinning: Thinning::default(),
        }
    }

    /// Another that is in step with this one, and fades in from silence with a table of its own.
    pub fn fork(&self) -> Self {
        Self { unison: self.unison.silenced(), shape: None, first_cached: None, ..*self }
    }

    /// Adds the next block to the plan's current voice, thinned as the plan's meter says.
    pub fn plan(&mut self, timing: Timing, target: &Target, wave: &Wave, plan: &mut Plan) {
        let wanted = Shape { harmonics: self.harmonics(timing, target), ..wave.shape };
        let (last, count, had) = (self.shape.unwrap_or(wanted), self.unison.count(), self.unison.sounding());
        let is_fine = count <= SMALL_UNISON || last.harmonics.max(wanted.harmonics) > MOST_LINEAR_HARMONICS;
        let groups = self.groups(last.differs_by_group() || wanted.differs_by_group(), is_fine);
        self.first_cached = wave.cache.take(self.first_cached, groups, plan.serial);
        // A warp of the wave moves its edges, and such a change is too large and too bright for a morph's byte.
        let morphs = !(is_fine || last.warps.shape_the_wave() || wanted.warps.shape_the_wave())
            && count >= LEAST_MORPHING_GROUP * groups
            && self.first_cached.is_some();
        let request = Request {
            count,
            sounding: had,
            groups,
            is_fine,
            morphs,
            warps: wanted.warps,
            changes_shape: last != wanted,
        };
        let (sounding, changes_shape) = self.thinning.allow(&request, timing, &mut plan.meter);
        let shape = *self.shape.insert(if changes_shape { wanted } else { last });
        let transition = if morphs { Transition::Morph } else { Transition::CrossFade };
        let swarm = Swarm {
            unison: self.unison.advance(timing, target, sounding),
            shapes: [last, shape],
            table: wave.tables[0].refer(plan),
            other_table: wave.tables[1].refer(plan),
            groups,
            tier: if is_fine { Tier::Quintic } else { Tier::Linear } as u32,
            transition: if changes_shape { transition } else { Transition::Still } as u32,
            first_cached: self.first_cached.unwrap_or(CACHED_CYCLES as u32),
            survey_stride: survey_stride(last.harmonics.max(shape.harmonics)),
            unused: 0,
        };
        plan.add_sources(SourceEngine::Swarm, &swarm, groups.min(sounding.max(had.unwrap_or(0))));
    }

    /// Changing the number of harmonics is a change of shape, so the last one is kept while it will do: while the note
    /// is bright enough, and no harmonic of the sharpest oscillator folds back into hearing.
    fn harmonics(&self, timing: Timing, target: &Target) -> u32 {
        let ceiling_hz = (timing.rate() - TOP_HZ).min(24_000.0) / target.settings.sharpest();
        let up_to = |top_hz: f64| ((top_hz.min(ceiling_hz) / target.hz) as u32).min(BINS as u32 - 1);
        let will_do = |last: &u32| (up_to(LOWEST_TOP_HZ)..=up_to(1.05 * TOP_HZ)).contains(last);
        self.shape.map(|last| last.harmonics).filter(will_do).unwrap_or(up_to(TOP_HZ))
    }

    /// Groups that differ in timbre must keep their players; the others only share out the work.
    fn groups(&self, differ: bool, is_fine: bool) -> u32 {
        let count = self.unison.count();
        let most =
            if differ && (count + 1) * self.pitches <= 1024 { 8u32 } else { 16 }.div_ceil(self.pitches);
        most.min(if differ { count } else { count.div_ceil(if is_fine { 64 } else { 256 }) })
    }
}
