//! The gong: a supported plate that stretches as it bends (von Kármán), so that a hard strike glides, swells and crashes.
//!
//! To the plate's equation it adds [w, F] / ρH, with ∇⁴F = -(E H / 2) [w, w] and [a, b] = a_xx b_yy + a_yy b_xx - 2 a_xy b_xy.
//! The stretching energy is written as ψ²/2, and ψ is carried as one more unknown. The scheme is then explicit, and
//! conserves energy, so it is stable wherever the plate is, at any amplitude. With d the plate's own change of v:
//!
//! ```text
//! P = L⁻² [u, u]     (by sine transforms)        g = coupling [u, P] / √(coupling P·[u, u] / 2)
//! v' = v + d - bending g (ψ + g·(v' + v) / 4)    ψ += g·(v' + v) / 2
//! ```
//!
//! ψ drifts from its true value, and would leave the gong buckled or taut for ever. So it is kept from going negative,
//! and an excess leaks away; both only take energy out. Stretching also raises the grid's highest modes, which turn to
//! hiss at the stability limit. The grid keeps a margin for that, and a gong that is driven beyond it is braked.

pub mod cpu;
pub mod plan;
pub mod reference;
#[cfg(test)]
mod tests;

use super::body::plan::Excitation;
use super::body::{BodyContext, BodyWork, Exciter};
use super::plan::{WARP_BYTES, WARP_THREADS};
use super::plate::{Limits, Tuner};
use super::{Cost, Plan};
use crate::dsp::Timing;
use crate::engine::body::{self, Body, Outline};
use crate::engine::picture::BodyPicture;
use crate::engine::registry::BodyEngine;
use crate::engine::{Materials, Needs, Quality, State};
use crate::param::Patch;
use crate::param::{self, Edge};
use anyhow::Result;
use plan::{GONG_FIXED_WORDS, GONG_SIDE, GONG_TILE, Gong};
use std::f64::consts::TAU;
use std::sync::Arc;

const LIMITS: Limits = Limits {
    tile: [GONG_TILE; 2],
    fits: |grid| grid.iter().all(|&points| points as usize <= GONG_SIDE),
    // A spacing 1.2 times the least.
    highest: 1.93,
    wanted_points: 200,
    planned_substeps: 4,
    most_coarse_points: 144,
    most_substeps: 8,
};
/// How far the hardest strike bends a gong, in thicknesses for each point along a side: a finer grid can follow more.
const SWING: f64 = 0.4;
/// A bow never stops feeding the crash, so its speed is held to this share of the greatest swing.
const FASTEST_BOW: f32 = 0.5;
const LEAK: f32 = 0.01;

#[derive(Clone, Copy)]
pub struct Control {
    tuner: Tuner,
    /// The movement in a frame, in thicknesses, that is heard at full scale.
    unit: f32,
    /// The share of the greatest swing that this is.
    swing: f32,
}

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
        self.tuner.can_play(context)
    }

    fn plan(
        &mut self,
        state: &Arc<State>,
        context: &BodyContext,
        exciter: &mut Exciter,
        slot: usize,
        plan: &mut Plan,
    ) -> Option<Outline> {
        let (gong, excitation) = self.record(context, exciter);
        let [columns, rows] = self.tuner.grid;
        let (sides, points) = ((columns + rows) as f32, (columns.next_multiple_of(8) * rows) as f32);
        let warps = warps(self.tuner.grid);
        let step = Cost {
            gpu_clocks: (170.0 + 5.5 * sides) * warps as f32,
            cpu_ns: 100.0 + points * (4.5 + 0.16 * sides),
        };
        let cost = step * (gong.plate.substeps as usize * context.timing.frames) as f32;
        let work = BodyWork {
            engine: BodyEngine::Gong,
            slices: 1,
            warps: warps as u16,
            cost,
            excitation,
            state,
            slot,
        };
        plan.add_body(work, &gong).then(|| Outline::Grid(self.tuner.outline(context, self.unit)))
    }

    fn picture(_: &Arc<State>) -> BodyPicture {
        BodyPicture::Grid(Some(Edge::Supported))
    }
}

impl Control {
    pub fn new(context: &BodyContext, quality: Quality) -> Self {
        let tuner = Tuner::start(context, Edge::Supported, &LIMITS, quality);
        let side = f64::from(tuner.grid[0] * tuner.grid[1]).sqrt();
        let swing = f64::from(context.values[param::Exciter::Swing]).powi(2).max(1e-3);
        let unit = SWING * side * swing * TAU * tuner.lowest_hz(context) / context.timing.rate();
        Self { tuner, unit: unit as f32, swing: swing as f32 }
    }

    pub fn record(&mut self, context: &BodyContext, exciter: &mut Exciter) -> (Gong, Excitation) {
        let (mut plate, excitation) = self.tuner.record(context, exciter, self.unit);
        let fastest = FASTEST_BOW * self.unit / (self.swing * plate.substeps as f32);
        let slowing = (fastest / plate.bow.speed).min(1.0);
        (plate.bow.speed, plate.bow.grip) = (plate.bow.speed * slowing, plate.bow.grip * slowing);
        // The stress that ψ stands for grows as ψ / √points, and is weighed against the stiffness of the highest modes.
        let calm = 0.5 * (1.0 + plate.aspect) * ((plate.columns * plate.rows) as f32).sqrt();
        let coupling = 6.0 * (1.0 - plate.poisson.powi(2)) * plate.aspect.powi(2);
        (Gong { plate, coupling, leak: LEAK, calm, brake: 0.01 / calm, most_braking: 0.05 }, excitation)
    }
}

/// Four threads for every square of four tiles, and memory for the workspace of `kernels/gong.cuh`.
fn warps([columns, rows]: [u32; 2]) -> u32 {
    let fields = 3 * (columns + 2) * (rows + 2) + (2 * rows + columns) * (columns + 2) + rows * (rows + 2);
    let words = fields + GONG_FIXED_WORDS as u32;
    (4 * columns.div_ceil(2 * GONG_TILE) * rows.div_ceil(2 * GONG_TILE))
        .div_ceil(WARP_THREADS)
        .max(words.div_ceil(WARP_BYTES / 4))
        .next_power_of_two()
}
