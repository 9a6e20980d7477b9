//! Turns an oscillator's parameters and a pitch into banks of partials, block by block.
//!
//! A morph is two banks. Each plays its own recording's partials, with their pitches and envelope moved towards the
//! other's, and the two cross-fade. Unlike pairing the partials off, that works for any two sounds.

use super::colour::colour;
use super::context::Context;
use super::picture::RecordingPicture;
use super::plan::{BANK_JOBS, Bank, CHUNK, PAGE_PHASES};
use super::playback::Playback;
use super::{Material, Pages};
use crate::dsp::Timing;
use crate::engine::picture::SourcePicture;
use crate::engine::source::{Source, SourceContext, Start};
use crate::engine::{Cost, CostMeter, Materials, Needs, Plan, Price, unison};
use crate::param::{Partials, Patch, Spectral, Values, Vary};
use anyhow::Result;
use bytemuck::Zeroable;
use std::array::from_fn;
use std::sync::Arc;

/// The slowest partials wander through their blur at this rate, and the fastest at twice it.
const BLUR_HZ: f64 = 0.04;
const PLAYBACKS: usize = 4;

/// What one oscillator of a sound reads.
pub struct Recordings {
    pub osc: usize,
    /// Its `source` and `other_source`: for the left and the right side, or once for both.
    pub sides: Vec<[Material; 2]>,
    pub pages: Arc<Pages>,
}

impl Recordings {
    fn context<'a>(&'a self, source: &SourceContext<'a>, side: usize) -> Context<'a> {
        Context::new(source.values, self.osc, source.target, &self.sides[side.min(self.sides.len() - 1)])
    }

    /// Playback i has recording `i % 2` of side `i / 2`.
    fn playbacks(&self) -> usize {
        2 * self.sides.len()
    }
}

/// One spectral oscillator through the life of its note.
#[derive(Clone, Copy)]
pub struct Oscillator {
    unison: unison::Control,
    playbacks: [Playback; PLAYBACKS],
    blur_clock: u32,
    width: f32,
}

impl Source for Oscillator {
    type Prepared = Recordings;

    /// A recording and a pool of pages for each playback, and the listener's frames.
    const NEEDS: Needs = Needs { assets: PLAYBACKS, states: PLAYBACKS + 1 };

    fn prepare(patch: &Patch, osc: usize, materials: &Materials) -> Result<Recordings> {
        let load = |row: Spectral| Material::of(patch, row.of(osc), materials);
        let both = [load(Spectral::Source)?, load(Spectral::OtherSource)?];
        let side = |side: usize| both.each_ref().map(|sides| sides[side.min(sides.len() - 1)].clone());
        Ok(Recordings {
            osc,
            sides: (0..both[0].len().max(both[1].len())).map(side).collect(),
            pages: Pages::shared(materials)?,
        })
    }

    /// A unison that would need more than [`BANK_JOBS`] jobs is made smaller.
    fn start(prepared: &Recordings, start: Start, source: &SourceContext) -> Self {
        let contexts = [0, 1].map(|side| prepared.context(source, side));
        let (context, partials) = (&contexts[0], contexts[0].shape(Partials::Count) as u32);
        let slots: [u32; PLAYBACKS] =
            from_fn(|i| contexts[i / 2].materials[i % 2].summary().slots.min(partials));
        let widest = slots.into_iter().fold(0, u32::max);
        let count = start.count.min(
            BANK_JOBS as u32 / widest.div_ceil(CHUNK as u32)
                * (PAGE_PHASES as u32 / widest.min(CHUNK as u32)),
        );
        Self {
            unison: unison::Control::new(start.seed, count, context.target.settings, source.onset),
            playbacks: from_fn(|i| Playback::new(source.timing, &contexts[i / 2], i % 2, slots[i], count)),
            blur_clock: 0,
            width: context.shape(Partials::Width),
        }
    }

    fn plan(&mut self, prepared: &Recordings, source: &SourceContext, plan: &mut Plan) {
        let (timing, had, used) = (source.timing, self.unison.sounding(), prepared.playbacks());
        let contexts = [0, 1].map(|side| prepared.context(source, side));
        let wanted =
            from_fn(
                |i| if i < used { self.playbacks[i].advance(timing, &contexts[i / 2], i % 2) } else { 0.0 },
            );
        let (sounding, gains) = self.thin(timing, prepared.sides.as_flattened(), wanted, &mut plan.meter);
        let (context, is_heard) = (&contexts[0], self.heard_with(gains));

        let width = context.shape(Partials::Width);
        self.blur_clock =
            self.blur_clock.wrapping_add((BLUR_HZ * f64::from(timing.block_s()) * f64::from(1 << 24)) as u32);
        let shared = Bank {
            unison: self.unison.advance(timing, &context.target, sounding),
            is_onset: had.is_none().into(),
            blur_clock: self.blur_clock,
            width: [std::mem::replace(&mut self.width, width), width],
            ..Bank::zeroed()
        };
        let places = self.places();
        for (i, playback) in self.playbacks.iter_mut().enumerate() {
            playback.gain = gains[i];
            if is_heard[i] {
                let (context, side, i) = (&contexts[i / 2], i / 2, i % 2);
                let sides = [0, 1].map(|heard| f32::from(used == 2 || heard == side));
                let (spread, blur_s) = (context.vary(Vary::Position), context.value(Spectral::Blur).powi(2));
                let [own, other] =
                    [i, 1 - i].map(|j| context.materials[j].reader(places[j], spread, blur_s, plan));
                playback.plan(
                    Bank { own, other, sides, ..colour(shared, timing, context, i) },
                    &prepared.pages,
                    plan,
                );
            }
        }
    }

    /// A note needs the analysis of the moments before it.
    fn listen(prepared: &Recordings, _: &Values, timing: Timing, plan: &mut Plan) -> bool {
        let listener = prepared.sides[0].iter().find_map(Material::listener);
        listener.inspect(|listener| listener.plan(timing, plan)).is_some()
    }

    fn picture(prepared: &Recordings) -> SourcePicture {
        let materials = prepared.sides[0].clone();
        SourcePicture::Partials(Arc::new(RecordingPicture { osc: prepared.osc, materials }))
    }

    fn playheads(&self) -> Option<[f32; 2]> {
        Some(self.places())
    }
}

impl Oscillator {
    fn places(&self) -> [f32; 2] {
        [0, 1].map(|i| self.playbacks[i].playhead.place as f32)
    }

    fn heard_with(&self, gains: [f32; PLAYBACKS]) -> [bool; PLAYBACKS] {
        from_fn(|i| gains[i] > 0.0 || self.playbacks[i].gain > 0.0)
    }

    /// How many players sound at the block's end, and the recordings' gains. A second recording doubles the cost.
    fn thin(
        &self,
        timing: Timing,
        materials: &[Material],
        wanted: [f32; PLAYBACKS],
        meter: &mut CostMeter,
    ) -> (u32, [f32; PLAYBACKS]) {
        let (last, had) =
            (self.playbacks.each_ref().map(|playback| playback.gain), self.unison.sounding().unwrap_or(0));
        let costs: [Cost; PLAYBACKS] = from_fn(|i| {
            materials.get(i).map_or(Cost::default(), |own| self.playbacks[i].player_cost(timing, own))
        });
        let [price, last_price] = [wanted, last].map(|gains| {
            let heard = costs.into_iter().zip(self.heard_with(gains)).filter(|(_, is_heard)| *is_heard);
            Price::each(meter.amount(heard.fold(super::playback::DERIVING, |sum, (cost, _)| sum + cost)))
        });
        let grant = meter.grant(self.unison.count(), price, had, last_price);
        // A lone player cannot be thinned, so it has nothing to wait for.
        let (price, gains) =
            if had <= 1 || grant.covers(price) { (price, wanted) } else { (last_price, last) };
        meter.spend(price, had, grant.sounding);
        (grant.sounding, gains)
    }
}
