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
use crate::engine::{CostMeter, Materials, Needs, Plan, Price, unison};
use crate::param::{Partials, Patch, Spectral, Vary};
use anyhow::Result;
use bytemuck::Zeroable;
use std::sync::Arc;

/// The slowest partials wander through their blur at this rate, and the fastest at twice it.
const BLUR_HZ: f64 = 0.04;

/// What one oscillator of a sound reads.
pub struct Recordings {
    pub osc: usize,
    /// Its `source` and `other_source`.
    pub materials: [Material; 2],
    pub pages: Arc<Pages>,
}

impl Recordings {
    fn context<'a>(&'a self, source: &SourceContext<'a>) -> Context<'a> {
        Context { values: source.values, osc: self.osc, target: source.target, materials: &self.materials }
    }
}

/// One spectral oscillator through the life of its note.
#[derive(Clone, Copy)]
pub struct Oscillator {
    unison: unison::Control,
    playbacks: [Playback; 2],
    blur_clock: u32,
    width: f32,
}

impl Source for Oscillator {
    type Prepared = Recordings;

    /// Two recordings; a pool of pages for each, and the listener's frames.
    const NEEDS: Needs = Needs { assets: 2, states: 3 };

    fn prepare(patch: &Patch, osc: usize, materials: &Materials) -> Result<Recordings> {
        let load = |row: Spectral| Material::of(patch, row.of(osc), materials);
        Ok(Recordings {
            osc,
            materials: [load(Spectral::Source)?, load(Spectral::OtherSource)?],
            pages: Pages::shared(materials)?,
        })
    }

    /// A unison that would need more than [`BANK_JOBS`] jobs is made smaller.
    fn start(prepared: &Recordings, start: Start, source: &SourceContext) -> Self {
        let context = prepared.context(source);
        let partials = context.shape(Partials::Count) as u32;
        let slots = context.materials.each_ref().map(|material| material.summary().slots.min(partials));
        let widest = slots[0].max(slots[1]);
        let count = start.count.min(
            BANK_JOBS as u32 / widest.div_ceil(CHUNK as u32)
                * (PAGE_PHASES as u32 / widest.min(CHUNK as u32)),
        );
        Self {
            unison: unison::Control::new(start.seed, count, context.target.settings, source.onset),
            playbacks: [0, 1].map(|i| Playback::new(source.timing, &context, i, slots[i], count)),
            blur_clock: 0,
            width: context.shape(Partials::Width),
        }
    }

    fn plan(&mut self, prepared: &Recordings, source: &SourceContext, plan: &mut Plan) {
        let (timing, context, had) = (source.timing, prepared.context(source), self.unison.sounding());
        let wanted = [0, 1].map(|i| self.playbacks[i].advance(timing, &context, i));
        let (sounding, gains) = self.thin(timing, context.materials, wanted, &mut plan.meter);
        let is_heard = self.heard_with(gains);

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
                let (spread, blur_s) = (context.vary(Vary::Position), context.value(Spectral::Blur).powi(2));
                let [own, other] =
                    [i, 1 - i].map(|j| context.materials[j].reader(places[j], spread, blur_s, plan));
                playback.plan(
                    Bank { own, other, ..colour(shared, timing, &context, i) },
                    &prepared.pages,
                    plan,
                );
            }
        }
    }

    /// A note needs the analysis of the moments before it.
    fn listen(prepared: &Recordings, timing: Timing, plan: &mut Plan) -> bool {
        let listener = prepared.materials.iter().find_map(Material::listener);
        listener.inspect(|listener| listener.plan(timing, plan)).is_some()
    }

    fn picture(prepared: &Recordings) -> SourcePicture {
        let materials = prepared.materials.clone();
        SourcePicture::Partials(Arc::new(RecordingPicture { osc: prepared.osc, materials }))
    }

    fn playheads(&self) -> Option<[f32; 2]> {
        Some(self.places())
    }
}

impl Oscillator {
    fn places(&self) -> [f32; 2] {
        self.playbacks.each_ref().map(|playback| playback.playhead.place as f32)
    }

    fn heard_with(&self, gains: [f32; 2]) -> [bool; 2] {
        [0, 1].map(|i| gains[i] > 0.0 || self.playbacks[i].gain > 0.0)
    }

    /// How many players sound at the block's end, and the recordings' gains. A second recording doubles the cost.
    fn thin(
        &self,
        timing: Timing,
        materials: &[Material; 2],
        wanted: [f32; 2],
        meter: &mut CostMeter,
    ) -> (u32, [f32; 2]) {
        let (last, had) = (self.playbacks.map(|playback| playback.gain), self.unison.sounding().unwrap_or(0));
        let costs = [0, 1].map(|i| self.playbacks[i].player_cost(timing, &materials[i]));
        let [price, last_price] = [wanted, last].map(|gains| {
            let [first, second] = self.heard_with(gains).map(f32::from);
            Price::each(meter.amount(super::playback::DERIVING + costs[0] * first + costs[1] * second))
        });
        let grant = meter.grant(self.unison.count(), price, had, last_price);
        // A lone player cannot be thinned, so it has nothing to wait for.
        let (price, gains) =
            if had <= 1 || grant.covers(price) { (price, wanted) } else { (last_price, last) };
        meter.spend(price, had, grant.sounding);
        (grant.sounding, gains)
    }
}
