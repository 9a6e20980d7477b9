//! Signal state for sources, which have no slot of their own: a pool with a page for each job.
//!
//! A source keeps its pages by renewing its [`Lease`] in every block. Nobody gives one back: a page that a block has not
//! named is free, so a voice that ends or is stolen needs no cleaning up.

use super::plan::StateRef;
use super::{Assets, Materials, Plan, State};
use crate::rt;
use anyhow::Result;
use std::marker::PhantomData;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::sync::{Arc, OnceLock};

/// Played live there is one pool. Offline more are added as they are needed, up to most of the GPU's arena.
const MOST_POOLS: usize = 8;
/// A pool of this size takes about 10 ms to make.
const QUICK_BYTES: usize = 16 << 20;

/// What one job of an engine keeps from block to block.
pub trait Page: Send + Sync + 'static {
    /// How many of them a pool has.
    const IN_A_POOL: usize;
}

/// The pages of one source's jobs. They are all in one pool.
#[derive(Clone, Copy)]
pub struct Lease<const MOST: usize> {
    pub pages: [u16; MOST],
    pub count: u32,
    pool: usize,
    /// The serial of the plan in which it must be renewed.
    due: u64,
}

impl<const MOST: usize> Lease<MOST> {
    pub const NONE: Self = Self { pages: [0; _], count: 0, pool: 0, due: 0 };
}

pub struct Pages<P> {
    pools: [OnceLock<Pool>; MOST_POOLS],
    assets: Arc<Assets>,
    page: PhantomData<P>,
}

impl<P: Page> Pages<P> {
    /// Those that all the sounds of a synth share.
    pub fn shared(materials: &Materials) -> Result<Arc<Self>> {
        let make = || Self::new(materials.assets().clone());
        if P::IN_A_POOL * size_of::<P>() <= QUICK_BYTES {
            materials.shared_once_wanted(make)
        } else {
            materials.shared(make)
        }
    }

    pub fn new(assets: Arc<Assets>) -> Result<Self> {
        let mut pools: [_; MOST_POOLS] = Default::default();
        pools[0] = Pool::new::<P>(&assets)?.into();
        Ok(Self { pools, assets, page: PhantomData })
    }

    /// Makes a lease hold `wanted` pages in this block; the plan counts any that are lacking as dropped jobs.
    /// Returns where its pool starts, and how many of its first pages still hold the last block's state.
    pub fn renew<const MOST: usize>(
        &self,
        lease: &mut Lease<MOST>,
        wanted: u32,
        plan: &mut Plan,
    ) -> (StateRef, u32) {
        let kept = if lease.due == plan.serial && !plan.state_is_lost { lease.count.min(wanted) } else { 0 };
        if kept == 0 {
            lease.pool = if plan.may_allocate { self.pool_with(wanted, plan.serial).unwrap_or(0) } else { 0 };
        }
        let pool = self.pools[lease.pool].get().expect("a lease is on a pool that exists");
        lease.pages[..kept as usize].iter().for_each(|&page| pool.pages.keep(page, plan.serial));
        (lease.count, lease.due) = (kept, plan.serial + 1);
        while lease.count < wanted
            && let Some(page) = pool.pages.take(plan.serial)
        {
            lease.pages[lease.count as usize] = page;
            lease.count += 1;
        }
        plan.count_dropped((wanted - lease.count) as usize);
        (plan.refer_state(&pool.state, 0), kept)
    }

    /// The first pool with that many free pages, which is made if need be.
    fn pool_with(&self, pages: u32, block: u64) -> Option<usize> {
        let has_enough = |pool: &OnceLock<Pool>| match pool.get() {
            Some(pool) => pool.pages.free(block) >= pages as usize,
            None => rt::allocating(|| Pool::new::<P>(&self.assets).is_ok_and(|new| pool.set(new).is_ok())),
        };
        self.pools.iter().position(has_enough)
    }
}

struct Pool {
    state: Arc<State>,
    pages: Reservations,
}

impl Pool {
    fn new<P: Page>(assets: &Assets) -> Result<Self> {
        Ok(Self {
            state: assets.state(P::IN_A_POOL, size_of::<P>() / size_of::<f32>())?,
            pages: Reservations::new(P::IN_A_POOL),
        })
    }
}

/// Which of some numbered places are in use. The atomics only let sounds share it. The audio thread alone touches them.
pub struct Reservations {
    /// The first block in which each is free.
    free_from: Vec<AtomicU64>,
    /// Where the search of the block `searched` has come to. Low places come first, which keeps those in use together.
    cursor: AtomicUsize,
    searched: AtomicU64,
}

impl Reservations {
    pub fn new(count: usize) -> Self {
        Self {
            free_from: (0..count).map(|_| AtomicU64::new(0)).collect(),
            cursor: AtomicUsize::new(0),
            searched: AtomicU64::new(0),
        }
    }

    /// For each place.
    pub fn are_free(&self, block: u64) -> impl Iterator<Item = bool> {
        self.free_from.iter().map(move |from| from.load(Relaxed) <= block)
    }

    pub fn free(&self, block: u64) -> usize {
        self.are_free(block).filter(|&is_free| is_free).count()
    }

    /// Through the next block too, in which its source may be planned after one that is looking for a place.
    pub fn keep(&self, place: u16, block: u64) {
        self.free_from[usize::from(place)].store(block + 2, Relaxed);
    }

    pub fn take(&self, block: u64) -> Option<u16> {
        let from = if self.searched.swap(block, Relaxed) == block { self.cursor.load(Relaxed) } else { 0 };
        let place = (from..self.free_from.len()).find(|&place| self.free_from[place].load(Relaxed) <= block);
        self.cursor.store(place.unwrap_or(self.free_from.len()), Relaxed);
        place.map(|place| place as u16).inspect(|&place| self.keep(place, block))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const POOL_PAGES: usize = 2048;

    impl Page for f32 {
        const IN_A_POOL: usize = POOL_PAGES;
    }

    #[test]
    fn a_page_is_free_once_a_block_has_gone_without_it() {
        let pool = Reservations::new(POOL_PAGES);
        assert_eq!(std::iter::from_fn(|| pool.take(1)).count(), POOL_PAGES);
        assert_eq!(pool.take(2), None);
        pool.keep(0, 2);
        assert_eq!(pool.take(3), Some(1));
    }

    #[test]
    fn a_full_pool_drops_jobs_live_and_gets_a_neighbour_offline() {
        for (may_allocate, dropped) in [(false, 40 * 60 - POOL_PAGES), (true, 0)] {
            let (pages, mut plan) = (Pages::<f32>::new(Arc::default()).unwrap(), Plan::new(128));
            let mut leases = [Lease::<64>::NONE; 40];
            for kept in [0, 60] {
                plan.clear();
                plan.may_allocate = may_allocate;
                let renewed = leases.each_mut().map(|lease| pages.renew(lease, 60, &mut plan).1);
                assert_eq!((plan.dropped(), renewed[0]), (dropped, kept));
            }
            let named = leases
                .iter()
                .flat_map(|lease| lease.pages[..lease.count as usize].iter().map(|page| (lease.pool, page)));
            assert_eq!(named.collect::<std::collections::HashSet<_>>().len(), 40 * 60 - dropped);
        }
    }
}
