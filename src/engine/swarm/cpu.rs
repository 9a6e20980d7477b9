//! The swarm on the CPU: one call renders one group.

use super::batch::{BATCH, Batch, CHUNK, ChunkSums, Sums};
use super::cycle::Cycle;
use super::morph::Morph;
use super::plan::{Shape, Swarm, Tier, Transition};
use super::stage::{Recipe, Stager};
use crate::dsp::random::hash;
use crate::dsp::simd::{self, Kernel, Simd};
use crate::engine::Plan;
use crate::engine::plan::{Job, Stereo};
use crate::engine::unison::Player;

/// Cycles kept by one thread (11 MB, touched only as they are used). A still sound is staged once,
/// and a moving one once a block, since a block starts with the cycle that the last one ended with.
const CACHED: usize = 1280;

pub struct Renderer {
    stager: Stager,
    recipes: Vec<Option<Recipe>>,
    cycles: Vec<Cycle>,
}

struct Task<'a>(&'a mut Renderer, &'a Plan, Job, &'a mut Stereo);

impl Kernel for Task<'_> {
    #[inline(always)]
    fn run<S: Simd>(self) {
        let Self(renderer, plan, job, out) = self;
        renderer.render_group::<S>(plan, plan.record(job), job.slice.into(), out);
    }
}

impl Renderer {
    pub fn new() -> Self {
        Self { stager: Stager::new(), recipes: vec![None; CACHED], cycles: bytemuck::zeroed_vec(CACHED) }
    }

    pub fn render(&mut self, plan: &Plan, job: Job, out: &mut Stereo) {
        simd::run(Task(self, plan, job, out));
    }

    #[inline(always)]
    pub(super) fn render_group<S: Simd>(&mut self, plan: &Plan, swarm: &Swarm, group: u32, out: &mut Stereo) {
        let mut sums = Sums::default();
        let (frames, [old, new]) = (plan.frames(), &swarm.shapes);
        let chunks = &mut sums[..frames.div_ceil(CHUNK)];
        if swarm.transition == Transition::Morph as u32 {
            let mut morph = Morph::from(*self.cycle(plan, swarm, old, group));
            morph.merge(self.cycle(plan, swarm, new, group), swarm.survey_stride);
            for_each_batch(
                swarm,
                (group, frames),
                [morph.table.unit; 2],
                #[inline(always)]
                |batch| batch.add_morph::<S>(&morph, swarm.unison.per_frame, chunks),
            );
        } else {
            let (still, fading) = ([(old, [1.0, 1.0])], [(old, [1.0, 0.0]), (new, [0.0, 1.0])]);
            let is_still = swarm.transition == Transition::Still as u32;
            for &(shape, [from, to]) in if is_still { &still[..] } else { &fading[..] } {
                let cycle = self.cycle(plan, swarm, shape, group);
                for_each_batch(
                    swarm,
                    (group, frames),
                    [from * cycle.unit, to * cycle.unit],
                    #[inline(always)]
                    |batch| play::<S>(batch, swarm.tier, cycle, chunks),
                );
            }
        }
        for (n, frame) in out[..plan.frames()].iter_mut().enumerate() {
            let [left, right, left_slope, right_slope] = &sums[n / CHUNK];
            let k = n % CHUNK;
            *frame = [left_slope[k].mul_add(n as f32, left[k]), right_slope[k].mul_add(n as f32, right[k])];
        }
    }

    #[inline(always)]
    fn cycle(&mut self, plan: &Plan, swarm: &Swarm, shape: &Shape, group: u32) -> &Cycle {
        let recipe = Recipe::of(plan, swarm, shape, group);
        let words: &[u32] = bytemuck::cast_slice(std::slice::from_ref(shape));
        // Groups with the same shape share an entry, found by hash. Others take the entries they have in the GPU's cache.
        let shared = words.iter().fold(recipe.tables[0] as u32, |mixed, word| hash(mixed ^ word));
        let place =
            if shape.differs_by_group() { swarm.first_cached + group } else { shared } as usize % CACHED;
        if self.recipes[place] != Some(recipe) {
            self.stager.stage(plan, swarm, &recipe, &mut self.cycles[place]);
            self.recipes[place] = Some(recipe);
        }
        &self.cycles[place]
    }
}

/// Derives a group's players, with their gains times `weights` at the block's start and end.
#[inline(always)]
fn for_each_batch(
    swarm: &Swarm,
    (group, frames): (u32, usize),
    weights: [f32; 2],
    mut play: impl FnMut(&Batch),
) {
    let sounding = swarm.unison.from.sounding.max(swarm.unison.to.sounding);
    let players = sounding.saturating_sub(group).div_ceil(swarm.groups) as usize;
    let mut batch = Batch::default();
    for first in (0..players).step_by(BATCH) {
        batch.len = BATCH.min(players - first);
        for i in 0..batch.len.next_multiple_of(CHUNK).min(BATCH) {
            let index = (first + i) as u32 * swarm.groups + group;
            batch.set(i, Player::derive(&swarm.unison, index, frames as u32, weights));
        }
        play(&batch);
    }
}

#[inline(always)]
fn play<S: Simd>(batch: &Batch, tier: u32, cycle: &Cycle, chunks: &mut [ChunkSums]) {
    if tier == Tier::Linear as u32 {
        return batch.add_linear::<S>(cycle, chunks);
    }
    for (first_frame, sums) in (0..).step_by(CHUNK).zip(chunks) {
        batch.add(
            first_frame,
            sums,
            #[inline(always)]
            |phase| cycle.read_quintic(phase),
        );
    }
}
