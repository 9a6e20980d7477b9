//! The live input's analysis: a room that makes one frame of partials in every block.
//!
//! It finds peaks as the analysis of a recording does. Each of the last frame's partials then claims the peak nearest
//! to it, and the peaks that are left take the slots that were empty. Banks read the frame of the block before,
//! since a block's jobs run in no order. `kernels/spectral/listener.cuh` is the twin of [`Renderer`].

use super::analysis::{Peak, PeakFinder};
use super::frame::{self, Frame};
use super::plan::{
    Cell, ENVELOPE_BANDS, FRAME_HEADER, InputAnalysis, LIVE_HILL_HZ, LIVE_POINTS, LIVE_REACH, LIVE_SLOTS,
};
use crate::dsp::Timing;
use crate::engine::plan::{Job, StateRef};
use crate::engine::registry::RoomEngine;
use crate::engine::{Assets, Cost, Plan, State};
use anyhow::Result;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

/// Long enough to tell apart the harmonics of a low voice. The partials are late by half of it.
const WINDOW_S: f64 = 0.05;
const COST: Cost = Cost { gpu_clocks: 28_000.0, cpu_ns: 70_000.0 };
/// Pages 0 and 1 take turns at holding the frame.
const RING_PAGE: usize = 2;
/// It is never written.
const EMPTY_PAGE: usize = 3;

pub struct Listener {
    state: Arc<State>,
    /// The last block planned. Every sound that listens asks, and the first is enough.
    planned: AtomicU64,
    /// The first block after the last pause.
    resumed: AtomicU64,
}

impl Listener {
    pub fn new(assets: &Assets) -> Result<Self> {
        Ok(Self {
            state: assets.state(4, LIVE_POINTS)?,
            planned: AtomicU64::new(u64::MAX),
            resumed: AtomicU64::new(0),
        })
    }

    /// Has the plan's input analysed.
    pub fn plan(&self, timing: Timing, plan: &mut Plan) {
        let last = self.planned.swap(plan.serial, Relaxed);
        if last == plan.serial {
            return;
        }
        let is_fresh = last.wrapping_add(1) != plan.serial || plan.state_is_lost;
        if is_fresh {
            self.resumed.store(plan.serial, Relaxed);
        }
        let analysis = InputAnalysis {
            input: plan.input,
            ring: plan.refer_state(&self.state, RING_PAGE),
            before: self.newest(plan),
            after: plan.refer_state(&self.state, (plan.serial % 2) as usize),
            position: (plan.serial * timing.frames as u64) as u32,
            length: 2 * ((WINDOW_S * timing.rate()) as u32 / 2).min(LIVE_POINTS as u32 / 2),
            bin_hz: timing.rate() as f32 / LIVE_POINTS as f32,
            is_fresh: is_fresh.into(),
            unused: [0; 2],
        };
        plan.meter.charge(COST);
        plan.add_room(RoomEngine::Listener, &analysis, 1);
    }

    /// After a pause there is none.
    pub(super) fn newest(&self, plan: &mut Plan) -> StateRef {
        let is_fresh = self.resumed.load(Relaxed) == plan.serial;
        plan.refer_state(&self.state, if is_fresh { EMPTY_PAGE } else { ((plan.serial + 1) % 2) as usize })
    }
}

pub struct Renderer {
    finder: PeakFinder,
    samples: Vec<f32>,
    peaks: Vec<Peak>,
    /// For each peak, the distance and the slot of the nearest partial that claims it.
    claims: Vec<Option<(f32, usize)>>,
    bands_hz: [f32; ENVELOPE_BANDS],
}

impl Renderer {
    pub fn new() -> Self {
        Self {
            finder: PeakFinder::new(LIVE_POINTS),
            samples: Vec::with_capacity(LIVE_POINTS),
            peaks: Vec::with_capacity(LIVE_POINTS / 4),
            claims: Vec::with_capacity(LIVE_POINTS / 4),
            bands_hz: frame::bands_hz(),
        }
    }

    pub fn render(&mut self, plan: &Plan, job: Job) {
        let analysis: &InputAnalysis = plan.record(job);
        let (mut ring, position) = (plan.state(analysis.ring).borrow_mut(), analysis.position as usize);
        if analysis.is_fresh != 0 {
            ring.fill(0.0);
        }
        analysis.input[..plan.frames()]
            .iter()
            .enumerate()
            .for_each(|(n, &sample)| ring[(position + n) % LIVE_POINTS] = sample);
        let first = position + plan.frames() + LIVE_POINTS - analysis.length as usize;
        self.samples.clear();
        self.samples.extend((first..first + analysis.length as usize).map(|n| ring[n % LIVE_POINTS]));
        self.finder.find(&self.samples, analysis.bin_hz, &mut self.peaks);

        let (before, mut after) =
            (plan.state(analysis.before).borrow(), plan.state(analysis.after).borrow_mut());
        let after = &mut after[..FRAME_HEADER + 2 * LIVE_SLOTS];
        self.claim(Frame(&before), LIVE_REACH as f32 * analysis.bin_hz);
        after.fill(0.0);
        let mut empty = (0..LIVE_SLOTS).filter(|&slot| Frame(&before).cell(slot).packed == 0);
        for (peak, claim) in self.peaks.iter().zip(&self.claims) {
            if let Some(slot) = claim.map(|(_, slot)| slot).or_else(|| empty.next()) {
                after[FRAME_HEADER + 2 * slot..][..2]
                    .copy_from_slice(&Cell::new(peak.hz, peak.amplitude, peak.turns).words());
            }
        }
        frame::finish(after, LIVE_HILL_HZ, &self.bands_hz);
    }

    fn claim(&mut self, before: Frame, reach_hz: f32) {
        self.claims.clear();
        self.claims.resize(self.peaks.len(), None);
        for slot in (0..LIVE_SLOTS).filter(|&slot| before.cell(slot).packed != 0) {
            if let Some((nearest, distance_hz)) = Peak::nearest(&self.peaks, before.cell(slot).pitch.exp2())
                && distance_hz < self.claims[nearest].map_or(reach_hz, |(rival_hz, _)| rival_hz)
            {
                self.claims[nearest] = Some((distance_hz, slot));
            }
        }
    }
}
