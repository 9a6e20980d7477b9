//! Turns an oscillator's parameters and a pitch into banks of partials, block by block.
//!
//! A morph is two banks. Each plays its own recording's partials, with their pitches and envelope moved towards the
//! other's, and the two cross-fade. Unlike pairing the partials off, that works for any two sounds.

use super::colour::colour;
use super::plan::{BANK_JOBS, Bank, CHUNK, PAGE_PHASES};
use super::playhead::Playhead;
use super::{Direction, Pages, Source};
use crate::dsp::Timing;
use crate::engine::plan::JobKind;
use crate::engine::swarm::{self, Settings};
use crate::engine::{Cost, Meter, Plan};
use crate::param::{Partials, Spectral};
use bytemuck::Zeroable;

/// How long the partials take to change over at a loop's jump, and to fade when the recording has run out.
const SPLICE_S: f32 = 0.03;
const RUN_OUT_S: f32 = 0.01;
/// The slowest partials wander through their blur at this rate, and the fastest at twice it.
const BLUR_HZ: f64 = 0.04;

/// For a slot in each group; for a member in each chunk; for one of a member's partials; and for a frame of that.
const STAGING: Cost = Cost { gpu_clocks: 5.0, cpu_ns: 40.0 };
const MIXING: Cost = Cost { gpu_clocks: 150.0, cpu_ns: 350.0 };
const DERIVING: Cost = Cost { gpu_clocks: 0.7, cpu_ns: 8.0 };
const FRAME: Cost = Cost { gpu_clocks: 0.048, cpu_ns: 0.17 };

/// One spectral oscillator through the life of its note.
#[derive(Clone, Copy)]
pub struct Control {
    unison: swarm::Control,
    decks: [Deck; 2],
    blur_clock: u32,
    width: f32,
}

impl Control {
    /// As [`swarm::Control::new`]. A unison that would need more than [`BANK_JOBS`] jobs is made smaller.
    pub fn new(seed: u32, count: u32, onset: i64, timing: Timing, direction: &Direction) -> Self {
        let partials = direction.shape(Partials::Count) as u32;
        let slots = direction.sources.each_ref().map(|source| source.summary().slots.min(partials));
        let widest = slots[0].max(slots[1]);
        let count = count.min(
            BANK_JOBS as u32 / widest.div_ceil(CHUNK as u32)
                * (PAGE_PHASES as u32 / widest.min(CHUNK as u32)),
        );
        let settings = direction.unison.settings;
        Self {
            unison: swarm::Control::new(seed, count, settings, onset),
            decks: [0, 1].map(|i| {
                Deck::new(
                    slots[i],
                    count,
                    settings,
                    Playhead::start(&direction.transport(timing, &direction.sources[i])),
                )
            }),
            blur_clock: 0,
            width: direction.shape(Partials::Width),
        }
    }

    /// Where each of the two recordings is being played, from 0 to 1.
    pub fn playheads(&self) -> [f32; 2] {
        self.decks.each_ref().map(|deck| deck.playhead.place as f32)
    }

    /// Adds the next block to the plan's current voice, thinned as the plan's meter says.
    pub fn plan(&mut self, timing: Timing, direction: &Direction, pages: &Pages, plan: &mut Plan) {
        let Direction { sources, unison, .. } = direction;
        let had = self.unison.sounding();
        let wished = [0, 1].map(|i| self.decks[i].advance(timing, direction, i));
        let (sounding, gains) = self.afford(timing, sources, wished, &mut plan.meter);
        let is_heard = self.heard_with(gains);

        let width = direction.shape(Partials::Width);
        self.blur_clock =
            self.blur_clock.wrapping_add((BLUR_HZ * f64::from(timing.block_s()) * f64::from(1 << 24)) as u32);
        let shared = Bank {
            swarm: self.unison.advance(timing, unison, sounding),
            memory: plan.refer_state(&pages.state, 0),
            is_onset: had.is_none().into(),
            blur_clock: self.blur_clock,
            width: [std::mem::replace(&mut self.width, width), width],
            ..Bank::zeroed()
        };
        let places = self.playheads();
        for (i, deck) in self.decks.iter_mut().enumerate() {
            deck.gain = gains[i];
            if is_heard[i] {
                let (spread, blur_s) =
                    (unison.settings.shape.position_spread, direction.value(Spectral::Blur).powi(2));
                let [own, other] = [i, 1 - i].map(|j| sources[j].reel(places[j], spread, blur_s, plan));
                deck.plan(Bank { own, other, ..colour(shared, timing, direction, i) }, pages, plan);
            }
        }
    }

    fn heard_with(&self, gains: [f32; 2]) -> [bool; 2] {
        [0, 1].map(|i| gains[i] > 0.0 || self.decks[i].gain > 0.0)
    }

    /// How many members sound at the block's end, and the decks' gains. A second deck doubles the cost at once, so
    /// where there is no room the gains stay as they are until thinning has made some.
    fn afford(
        &self,
        timing: Timing,
        sources: &[Source; 2],
        wished: [f32; 2],
        meter: &mut Meter,
    ) -> (u32, [f32; 2]) {
        let (members, had) = (self.decks[0].members, self.unison.sounding().unwrap_or(0));
        let costs = [0, 1].map(|i| self.decks[i].member_cost(timing, &sources[i]));
        let last = self.decks.each_ref().map(|deck| deck.gain);
        let [each, each_before] = [wished, last].map(|gains| {
            let [first, second] = self.heard_with(gains).map(f32::from);
            meter.amount(DERIVING + costs[0] * first + costs[1] * second)
        });
        let allowed = meter.allow(each, each * members as f32, each_before * had as f32);
        let sounding =
            if allowed >= each * members as f32 { members } else { (allowed / each) as u32 }.max(1);
        let waits = sounding < had && each > each_before;
        // Those that leave fade out during the block, and so are still paid for.
        meter.spent += if waits { each_before } else { each } * sounding.max(had) as f32;
        (sounding, if waits { last } else { wished })
    }
}

/// One of the two recordings: its playhead, and its jobs with their pages.
#[derive(Clone, Copy)]
struct Deck {
    playhead: Playhead,
    /// What is left of a loop's splice.
    splice_s: f32,
    follow: f32,
    gain: f32,
    members: u32,
    slots: u32,
    chunks: u32,
    groups: u32,
    pages: [u16; BANK_JOBS],
    /// How many of the pages it has, if the plan with this serial is the next.
    owned: (u32, u64),
}

impl Deck {
    fn new(slots: u32, members: u32, settings: &Settings, playhead: Playhead) -> Self {
        let chunks = slots.div_ceil(CHUNK as u32);
        // Groups are what can differ in position. Half-full pages make shorter jobs, which share out better.
        let varied =
            if settings.shape.position_spread > 0.0 || settings.shape.other_share > 0.0 { 8 } else { 2 };
        let half_full = members.div_ceil(PAGE_PHASES as u32 / 2 / slots.min(CHUNK as u32));
        let groups = half_full.max(varied).min(members).min(BANK_JOBS as u32 / chunks);
        Self {
            playhead,
            splice_s: 0.0,
            follow: 1.0,
            gain: 0.0,
            members,
            slots,
            chunks,
            groups,
            pages: [0; BANK_JOBS],
            owned: (0, 0),
        }
    }

    /// Moves on by a block, and returns the gain at its end.
    fn advance(&mut self, timing: Timing, direction: &Direction, i: usize) -> f32 {
        let source = &direction.sources[i];
        let gain = direction.gain(i);
        if let Source::Live(_) = source {
            // There is no other moment to read, so blur and freeze hold on to the partials that are there.
            let is_moving = direction.value(Spectral::Speed) != 0.0;
            let lag_s = direction.value(Spectral::Blur).powi(2).max(1e-6);
            self.follow = timing.approach(lag_s)
                * (1.0 - direction.value(Spectral::Freeze)).powi(3)
                * f32::from(is_moving);
            return gain;
        }
        if self.playhead.advance(&direction.transport(timing, source)) {
            self.splice_s = SPLICE_S;
        }
        self.follow = timing.block_s() / self.splice_s.max(timing.block_s());
        self.splice_s = (self.splice_s - timing.block_s()).max(0.0);
        let beyond_s = ((self.playhead.place - 0.5).abs() - 0.5) as f32 * source.summary().seconds();
        gain * (1.0 - beyond_s / RUN_OUT_S).clamp(0.0, 1.0)
    }

    fn member_cost(&self, timing: Timing, source: &Source) -> Cost {
        // A chunk is played in whole rows, which wastes about 24 places.
        let partials = (source.partials_at(self.playhead.place as f32) + 24.0)
            .min(self.slots.next_multiple_of(32) as f32);
        MIXING * self.chunks as f32 + (DERIVING + FRAME * timing.frames as f32) * partials
    }

    fn plan(&mut self, bank: Bank, pages: &Pages, plan: &mut Plan) {
        let groups = self.groups.min(bank.swarm.from.sounding.max(bank.swarm.to.sounding));
        let kept = if self.owned.1 == plan.serial && !plan.state_is_lost {
            self.owned.0.min(groups * self.chunks)
        } else {
            0
        };
        self.pages[..kept as usize].iter().for_each(|&page| pages.keep(page, plan.serial));
        let mut jobs = kept;
        while jobs < groups * self.chunks
            && let Some(page) = pages.take(plan.serial)
        {
            self.pages[jobs as usize] = page;
            jobs += 1;
        }
        self.owned = (jobs, plan.serial + 1);
        let Self { slots, chunks, pages, follow, gain, .. } = *self;
        let chunk_slots = slots.min(CHUNK as u32);
        plan.meter.charge(STAGING * (groups * slots) as f32);
        let bank = Bank {
            pages,
            first_fresh: kept,
            slots,
            chunk_slots,
            chunks,
            groups: self.groups,
            follow,
            gain,
            ..bank
        };
        plan.add_sources(JobKind::Spectral, &bank, jobs);
    }
}
