//! The plate as a body.

use super::Tuner;
use super::grid::{Limits, MAX_SIDE};
use super::plan::{Plate, TILE_COLUMNS, TILE_ROWS, WIDE_TILE_COLUMNS};
use crate::dsp::Timing;
use crate::engine::body::plan::Excitation;
use crate::engine::body::{self, Body, Outline};
use crate::engine::body::{BodyContext, BodyWork, Exciter};
use crate::engine::picture::BodyPicture;
use crate::engine::plan::{MOST_WARPS, WARP_THREADS};
use crate::engine::registry::BodyEngine;
use crate::engine::{Cost, Plan};
use crate::engine::{Materials, Needs, Quality, State};
use crate::param::Patch;
use crate::param::{self, Edge};
use anyhow::Result;
use std::sync::Arc;

const LIMITS: Limits = Limits {
    tile: [TILE_COLUMNS, TILE_ROWS],
    fits: |grid| {
        grid[0] <= WARP_THREADS * TILE_COLUMNS
            && grid[1] as usize <= MAX_SIDE
            && warps_for(grid, TILE_COLUMNS) <= MOST_WARPS
    },
    highest: 3.55,
    wanted_points: 160,
    planned_substeps: 10,
    most_coarse_points: 640,
    most_substeps: 16,
};

/// A row of tiles never straddles two warps, so that neighbours along it can shuffle.
fn warps_for([columns, rows]: [u32; 2], tile_columns: u32) -> u32 {
    (rows / TILE_ROWS).div_ceil(WARP_THREADS / columns.div_ceil(tile_columns)).next_power_of_two()
}

/// A grid's team, and whether it has wide tiles. It does if its edges are held, and they save warps but leave it
/// more than one.
fn team(grid: [u32; 2], is_free: bool) -> (u32, bool) {
    let [narrow, wide] = [TILE_COLUMNS, WIDE_TILE_COLUMNS].map(|columns| warps_for(grid, columns));
    let warps = if is_free { narrow } else { narrow.min(wide.max(2)) };
    (warps, warps < narrow)
}

#[derive(Clone, Copy)]
pub struct Control(Tuner);

impl Body for Control {
    type Prepared = Arc<State>;

    const NEEDS: Needs = Needs { assets: 0, states: 1 };

    fn prepare(_: &Patch, materials: &Materials, _: Timing) -> Result<Arc<State>> {
        body::shared_state(materials)
    }

    fn start(_: &Arc<State>, context: &BodyContext, quality: Quality) -> Self {
        Self::new(context, quality)
    }

    fn can_play(&self, _: &Arc<State>, context: &BodyContext) -> bool {
        self.0.can_play(context)
    }

    fn plan(
        &mut self,
        state: &Arc<State>,
        context: &BodyContext,
        exciter: &mut Exciter,
        slot: usize,
        plan: &mut Plan,
    ) -> Option<Outline> {
        let (plate, excitation) = self.record(context, exciter);
        let is_free = plate.edge == Edge::Free as u32;
        let ((warps, is_wide), points) = (team(self.0.grid, is_free), (plate.columns * plate.rows) as f32);
        let clamps = if plate.edge == Edge::Clamped as u32 { 1.15 } else { 1.0 };
        let step = Cost {
            gpu_clocks: warps as f32 * clamps * if is_wide || is_free { 105.0 } else { 70.0 },
            cpu_ns: (100.0 + 1.2 * points) * if is_free { 1.4 } else { 1.0 },
        };
        let cost = step * (plate.substeps as usize * context.timing.frames) as f32;
        let work = BodyWork {
            engine: BodyEngine::Plate,
            slices: 1,
            warps: warps as u16,
            cost,
            excitation,
            state,
            slot,
        };
        let plate = Plate { is_wide: is_wide.into(), ..plate };
        plan.add_body(work, &plate).then(|| Outline::Grid(self.0.outline(context, 1.0)))
    }

    fn picture(_: &Arc<State>) -> BodyPicture {
        BodyPicture::Grid(None)
    }
}

impl Control {
    pub fn new(context: &BodyContext, quality: Quality) -> Self {
        Self(Tuner::start(context, context.values.choice(param::Plate::Edge), &LIMITS, quality))
    }

    pub fn record(&mut self, context: &BodyContext, exciter: &mut Exciter) -> (Plate, Excitation) {
        self.0.record(context, exciter, 1.0)
    }
}
