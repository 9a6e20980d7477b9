//! A note's jobs, and the pages that keep their state.

use super::plan::{FmBlock, JOB_STREAMS, Streams};
use crate::engine::Plan;
use crate::engine::decimator::plan::{DECIMATOR_TAPS, MOST_OVERSAMPLING};
use crate::engine::pages::{Lease, Pages};
use crate::engine::registry::SourceEngine;

pub const MOST_STACKS: u32 = 256;
const MOST_JOBS: usize = MOST_STACKS as usize * MOST_OVERSAMPLING / JOB_STREAMS;

#[derive(Clone, Copy)]
pub struct Jobs {
    lease: Lease<MOST_JOBS>,
    /// The stacks of the last block, whose tails have yet to be played.
    last_stacks: u32,
    leaving: Option<Leaving>,
}

/// Streams that have faded out, because the oversampling has risen. To change over at once would make a tick.
#[derive(Clone, Copy)]
struct Leaving {
    lease: Lease<MOST_JOBS>,
    factor: u32,
    tail_frames: usize,
}

impl Jobs {
    pub const NONE: Self = Self { lease: Lease::NONE, last_stacks: 0, leaving: None };

    pub fn plan(&mut self, pages: &Pages<Streams>, mut block: FmBlock, stacks: u32, plan: &mut Plan) {
        let stacks =
            stacks.max(std::mem::replace(&mut self.last_stacks, stacks)).next_multiple_of(block.width);
        let jobs_at = |factor: u32| (stacks * factor).div_ceil(JOB_STREAMS as u32);
        let mut old = block;
        old.unison.to.gain = 0.0;
        if let Some(Leaving { lease, factor, tail_frames }) = &mut self.leaving {
            let mut silent = FmBlock { factor: *factor, last_factor: *factor, ..old };
            silent.unison.from.gain = 0.0;
            add(pages, silent, lease, jobs_at(*factor), false, plan);
            *tail_frames = tail_frames.saturating_sub(plan.frames());
        }
        self.leaving.take_if(|leaving| leaving.tail_frames == 0);
        let has_risen = block.factor != block.last_factor && self.lease.count > 0;
        if has_risen {
            let mut leaving =
                Leaving { lease: self.lease, factor: block.last_factor, tail_frames: DECIMATOR_TAPS };
            add(
                pages,
                FmBlock { factor: leaving.factor, ..old },
                &mut leaving.lease,
                jobs_at(leaving.factor),
                true,
                plan,
            );
            (self.leaving, block.unison.from.gain) = (Some(leaving), 0.0);
        }
        add(pages, block, &mut self.lease, jobs_at(block.factor), has_risen, plan);
    }
}

/// If it `moves`, the jobs read the lease's pages and write new ones.
fn add(
    pages: &Pages<Streams>,
    mut block: FmBlock,
    lease: &mut Lease<MOST_JOBS>,
    jobs: u32,
    moves: bool,
    plan: &mut Plan,
) {
    (block.last_memory, block.kept) = pages.renew(lease, if moves { lease.count } else { jobs }, plan);
    let last_pages = lease.pages;
    block.memory = block.last_memory;
    if moves {
        *lease = Lease::NONE;
        block.memory = pages.renew(lease, jobs, plan).0;
    }
    block.jobs = lease.count;
    let (jobs, kept, mut list) = (block.jobs as usize, block.kept as usize, [0; 2 * MOST_JOBS]);
    list[..jobs].copy_from_slice(&lease.pages[..jobs]);
    list[jobs..][..kept].copy_from_slice(&last_pages[..kept]);
    plan.add_sources_with(SourceEngine::Fm, &block, &list[..jobs + kept], block.jobs);
}
