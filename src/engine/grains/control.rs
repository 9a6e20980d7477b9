//! Turns an oscillator's parameters and a pitch into grains, and keeps their pages until the last in each has ended.

use super::cloud::Cloud;
use super::level::Level;
use super::load::Material;
use super::picture::CloudPicture;
use super::plan::{CloudEnd, CloudPage, GRAIN_FRACTION_BITS, Grain, GrainPage, PAGE_GRAINS};
use super::playhead::{Playhead, Reach};
use super::pyramid;
use crate::dsp::Timing;
use crate::dsp::random::unipolar;
use crate::dsp::units::{db_to_gain, pan_gains};
use crate::engine::picture::SourcePicture;
use crate::engine::registry::SourceEngine;
use crate::engine::slots::{List, Slots};
use crate::engine::source::{Source, SourceContext, Start};
use crate::engine::{Cost, Materials, Needs, Plan, Price, State};
use crate::param::{Patch, Spectral, Values, Zones};
use anyhow::{Context, Result};
use atomic_refcell::AtomicRefCell;
use std::sync::Arc;

/// For a quarter of a million grains.
const PAGES: usize = 2048;
/// Clouds get thinner as the share of free pages falls from the first of these to the second, which is kept for new notes.
const CROWDED_SHARES: [f32; 2] = [0.25, 0.1];
/// Thinning counts grains in such sets, and leaves at least one.
const LEAST_GRAINS: f32 = 4.0;
/// From this much `freeze` on, the live input is no longer recorded.
const FROZEN: f32 = 0.99;

/// A frame of a grain, what a grain takes in a block beside its frames, and what a page takes beside its grains.
const GRAIN_FRAME: Cost = Cost { gpu_clocks: 0.68, cpu_ns: 1.8 };
const GRAIN: Cost = Cost { gpu_clocks: 4.0, cpu_ns: 120.0 };
const PAGE: Cost = Cost { gpu_clocks: 500.0, cpu_ns: 600.0 };

/// What the control knows of a page.
struct Page {
    grains: usize,
    /// How many they stand for, with those that thinning left out.
    wanted: f32,
    /// The ages of the note, in frames, at which the first and the last of them end.
    ends: [f64; 2],
}

/// The pages of all a synth's notes.
struct Pool {
    state: Arc<State>,
    /// Only the audio thread borrows it.
    shared: AtomicRefCell<Shared>,
}

struct Shared {
    pages: Slots<Page>,
    /// One note's grains of one block.
    births: Vec<Grain>,
    /// The share of new grains that there are pages for, and the block for which that was worked out.
    room: (f32, u64),
}

/// What one oscillator of a sound reads.
pub struct Prepared {
    osc: usize,
    material: Material,
    pool: Arc<Pool>,
}

/// One cloud through the life of its note.
#[derive(Clone, Copy)]
pub struct Oscillator {
    seed: u32,
    pages: List,
    playhead: Playhead,
    /// The next grain's number, and how many mean intervals after the next block's start it comes.
    number: u32,
    wait: f64,
    age_frames: f64,
    /// At the end of the last block, with the sets of grains that were granted.
    last: Option<(CloudEnd, u32)>,
    shown: f32,
}

impl Source for Oscillator {
    type Prepared = Prepared;

    /// A recording or the live input's ring, and the pages.
    const NEEDS: Needs = Needs { assets: 1, states: 2 };

    fn prepare(patch: &Patch, osc: usize, materials: &Materials) -> Result<Prepared> {
        let source = Spectral::Source.of(osc);
        let material = Material::named(patch.text(source), materials).with_context(|| source.to_string())?;
        let pool = materials.shared_once_wanted(|| {
            let shared =
                Shared { pages: Slots::new(PAGES), births: Vec::with_capacity(PAGE_GRAINS), room: (1.0, 0) };
            Ok(Pool {
                state: materials.assets().state(PAGES, size_of::<GrainPage>() / size_of::<f32>())?,
                shared: shared.into(),
            })
        })?;
        Ok(Prepared { osc, material, pool })
    }

    fn start(_: &Prepared, Start { seed, .. }: Start, _: &SourceContext) -> Self {
        Self {
            seed,
            pages: List::default(),
            playhead: Playhead::default(),
            number: 0,
            wait: 0.0,
            age_frames: 0.0,
            last: None,
            shown: 0.0,
        }
    }

    fn plan(&mut self, prepared: &Prepared, context: &SourceContext, plan: &mut Plan) {
        let (SourceContext { timing, values, target, note, .. }, Prepared { osc, material, .. }) =
            (*context, prepared);
        let (cloud, shared) =
            (Cloud::of(values, *osc, note, &plan.surroundings), &mut *prepared.pool.shared.borrow_mut());
        let waited = if self.last.is_none() { context.onset } else { 0 };
        self.wait += waited.max(0) as f64 * f64::from(cloud.density_hz) / timing.rate();
        let transposition = target.hz / material.root_hz(values.choice(Zones::Root.of(*osc)));
        let slip = (transposition - self.playhead.advance(material, values, *osc, timing, waited)) as f32;

        let (share, sets) = self.thin(&cloud, shared, timing, plan);
        let to = CloudEnd {
            pace: (transposition * material.rate(timing) / timing.rate()) as f32,
            gain: target.level * db_to_gain(values[Spectral::Gain.of(*osc)]) * material.unit(),
            share,
            boost: if share < 1.0 { share.powf(-cloud.level(share, slip).growth) } else { 1.0 },
        };
        let from = self.last.replace((to, sets)).map_or(to, |(from, _)| from);
        let born_share =
            share.min(shared.room(plan.serial).max(LEAST_GRAINS / (cloud.density_hz * cloud.size_s)));
        shared.births.clear();
        let nursery = Nursery {
            cloud: &cloud,
            material,
            timing,
            level: cloud.level(born_share, slip),
            end: CloudEnd { pace: from.pace, ..to },
        };
        self.give_birth(&nursery, born_share, &mut shared.births);
        self.fill_pages(prepared, shared, CloudPage { from, to, ..material.refer(plan) }, born_share, plan);
        self.age_frames += timing.frames as f64;
        self.shown = self.playhead.shown(material, timing);
    }

    fn listen(prepared: &Prepared, values: &Values, timing: Timing, plan: &mut Plan) -> bool {
        let Material::Live(recorder) = &prepared.material else { return false };
        recorder.plan(values[Spectral::Freeze.of(prepared.osc)] >= FROZEN, timing, plan);
        true
    }

    fn picture(prepared: &Prepared) -> SourcePicture {
        SourcePicture::Waveform(Arc::new(CloudPicture {
            osc: prepared.osc,
            material: prepared.material.clone(),
        }))
    }

    fn playheads(&self) -> Option<[f32; 2]> {
        Some([self.shown; 2])
    }
}

impl Shared {
    fn room(&mut self, block: u64) -> f32 {
        if self.room.1 != block {
            let [crowded, full] = CROWDED_SHARES;
            self.room = ((self.pages.free_share(block) - full) / (crowded - full), block);
        }
        self.room.0
    }
}

/// What the grains of one block have in common.
struct Nursery<'a> {
    cloud: &'a Cloud,
    material: &'a Material,
    timing: Timing,
    level: Level,
    end: CloudEnd,
}

impl Oscillator {
    /// Lets go of the pages whose grains have ended. Returns the share of the others' that the plan can afford, and how
    /// many sets that is.
    fn thin(&mut self, cloud: &Cloud, shared: &mut Shared, timing: Timing, plan: &mut Plan) -> (f32, u32) {
        let (mut wanted, now, state_is_lost) =
            (cloud.density_hz * timing.block_s(), self.age_frames, plan.state_is_lost);
        shared.pages.retain(
            &mut self.pages,
            plan.serial,
            |_, Page { wanted: of_page, ends: [first, last], .. }| {
                let is_alive = *last > now && !state_is_lost;
                let left = ((*last - now) / (*last - *first).max(1.0)).min(1.0) as f32;
                wanted += if is_alive { 1.0 + (*of_page - 1.0) * left } else { 0.0 };
                is_alive
            },
        );
        let (count, had) = ((wanted / LEAST_GRAINS).ceil() as u32, self.last.map_or(0, |(_, sets)| sets));
        let price = Price {
            player: plan.meter.amount(
                (GRAIN_FRAME * timing.frames as f32 + GRAIN + PAGE * (1.0 / PAGE_GRAINS as f32))
                    * LEAST_GRAINS,
            ),
            group: plan.meter.amount(PAGE),
            groups: 1,
        };
        let sounding = plan.meter.grant(count, price, had, price).sounding;
        plan.meter.spend(price, had, sounding);
        (sounding as f32 / count as f32, sounding)
    }

    /// Thinning leaves grains out of the order of onsets and moves none. Their ranks spread those that are left evenly.
    fn give_birth(&mut self, nursery: &Nursery, share: f32, births: &mut Vec<Grain>) {
        let frames_apart = nursery.timing.rate() / f64::from(nursery.cloud.density_hz);
        let in_block = nursery.timing.frames as f64 / frames_apart;
        while self.wait < in_block {
            let rank = unipolar(self.number.reverse_bits());
            if rank < share && births.len() < PAGE_GRAINS {
                births.extend(self.grain(nursery, self.wait * frames_apart, rank));
            }
            self.wait += f64::from(nursery.cloud.interval(self.seed, self.number));
            self.number = self.number.wrapping_add(1);
        }
        self.wait -= in_block;
    }

    fn grain(
        &self,
        &Nursery { cloud, material, timing, level, end }: &Nursery,
        onset: f64,
        rank: f32,
    ) -> Option<Grain> {
        let (draw, duration) = (cloud.draw(self.seed, self.number), cloud.size_s * timing.rate() as f32);
        let ratio = (draw.semitones / 12.0).exp2() * if draw.is_reversed { -1.0 } else { 1.0 };
        let (pace, pyramid_level) = (f64::from(ratio * end.pace), pyramid::level_for(ratio.abs() * end.pace));
        let offset = f64::from(draw.offset_s) * material.rate(timing);
        let reach = Reach { offset, pace, duration: duration.into(), level: pyramid_level };
        let first = self.playhead.first_frame(material, timing, onset, reach)? - pace * onset;
        let place = (first.rem_euclid(material.period() as f64)
            * f64::from(pyramid::ratio(pyramid_level) * (1 << GRAIN_FRACTION_BITS) as f32))
            as i64;
        let gain = level.steady + if draw.is_flipped { -level.flipped } else { level.flipped };
        Some(Grain {
            frame: (place >> GRAIN_FRACTION_BITS) as i32,
            fraction: (place % (1 << GRAIN_FRACTION_BITS)) as i32,
            age: -onset as f32,
            level: pyramid_level as u32,
            ratio: ratio * pyramid::ratio(pyramid_level),
            duration,
            rise: (cloud.window.rise * duration).recip(),
            fall: (cloud.window.fall * duration).recip(),
            gains: pan_gains(draw.pan).map(|side| side * gain),
            rank,
            per_boost: end.boost.recip(),
        })
    }

    /// Adds the births to the newest page, and to a new one once that is full, and plans every page.
    fn fill_pages(
        &mut self,
        prepared: &Prepared,
        shared: &mut Shared,
        mut record: CloudPage,
        share: f32,
        plan: &mut Plan,
    ) {
        let (Shared { pages, births, .. }, block) = (shared, plan.serial);
        let space = pages.newest(&self.pages, block).map_or(0, |page| PAGE_GRAINS - page.grains);
        let (fitting, beyond) = births.split_at(space.min(births.len()));
        let has_new_page = !beyond.is_empty()
            && pages.push(&mut self.pages, Page { grains: 0, wanted: 0.0, ends: [f64::MAX, 0.0] }, block);
        let mut shares = [beyond, fitting].into_iter().skip(usize::from(!has_new_page));
        pages.retain(&mut self.pages, block, |slot, page| {
            let born = shares.next().unwrap_or_default();
            (record.page, record.kept, record.born) =
                (plan.refer_state(&prepared.pool.state, slot), page.grains as u32, born.len() as u32);
            plan.add_sources_with(SourceEngine::Grains, &record, born, 1);
            for end in born.iter().map(|grain| self.age_frames + f64::from(grain.duration - grain.age)) {
                page.ends = [page.ends[0].min(end), page.ends[1].max(end)];
            }
            (page.grains, page.wanted) = (page.grains + born.len(), page.wanted + born.len() as f32 / share);
            true
        });
    }
}
