//! From a note and its parameters to a plate's coefficients, in f64. A gong is tuned in the same way.
//!
//! A note keeps its grid. Whatever then raises its pitch or stiffness past the stability limit is met with more steps
//! a frame, and past the most steps the pitch stays where it is, so nothing can blow a plate up.

use super::grid::{self, Limits, MAX_SIDE};
use super::modes::{self, Mode};
use super::plan::{Pickup, Plate, TILE_COLUMNS, TILE_ROWS};
use super::sheet::{Sheet, Stencil, turn};
use crate::engine::body::plan::{BodyEngine, Touch};
use crate::engine::body::{Booking, Direction, Exciter, MOST_WARPS, WARP};
use crate::engine::plan::StateRef;
use crate::engine::{Cost, Plan};
use crate::param::{self, Body, Edge};
use std::f64::consts::TAU;

/// A tracking plate's grid leaves room for a bend of two semitones: this much in its eigenvalues.
const BEND_ROOM: f64 = 1.26;
/// The most of the stability limit of 4 that each loss may take.
const MOST_VISCOUS: f64 = 0.15;
const MOST_LOSS: f64 = 0.05;

const LIMITS: Limits = Limits {
    tile: [TILE_COLUMNS, TILE_ROWS],
    fits: |grid| grid[0] <= WARP * TILE_COLUMNS && grid[1] as usize <= MAX_SIDE && warps(grid) <= MOST_WARPS,
    highest: 3.55,
    wanted_points: 160,
    planned_substeps: 10,
    most_coarse_points: 640,
    most_substeps: 16,
};

/// A row of tiles never straddles two warps, so that neighbours along it can shuffle.
fn warps([columns, rows]: [u32; 2]) -> u32 {
    (rows / TILE_ROWS).div_ceil(WARP / (columns / TILE_COLUMNS)).next_power_of_two()
}

/// What it takes to draw a plate or a gong from its state.
#[derive(Clone, Copy)]
pub struct Outline {
    pub columns: u32,
    pub rows: u32,
    /// Whether the rows follow each other along the width.
    pub turned: bool,
    pub lowest_hz: f32,
    /// The displacement of a lowest mode that is heard at full scale.
    pub full_scale: f32,
}

#[derive(Clone, Copy)]
pub struct Control(Tuner);

impl Control {
    pub fn start(direction: &Direction, coarse: bool) -> Self {
        Self(Tuner::start(direction, direction.values.choice(param::Plate::Edge), &LIMITS, coarse))
    }

    pub fn outline(&self, direction: &Direction) -> Outline {
        self.0.outline(direction, 1.0)
    }

    pub fn plan(
        &mut self,
        direction: &Direction,
        exciter: &mut Exciter,
        state: StateRef,
        plan: &mut Plan,
    ) -> bool {
        let (plate, touch) = self.record(direction, exciter);
        let (warps, points) = (warps(self.0.grid), (plate.columns * plate.rows) as f32);
        let edges = if self.0.sheet.edge == Edge::Free { 1.4 } else { 1.0 };
        let step = Cost { gpu_clocks: 75.0 * warps as f32, cpu_ns: 100.0 + 1.2 * points } * edges;
        let cost = step * (plate.substeps as usize * direction.timing.frames) as f32;
        plan.add_body(Booking { engine: BodyEngine::Plate, warps: warps as u16, cost, touch, state }, &plate)
    }

    pub fn record(&mut self, direction: &Direction, exciter: &mut Exciter) -> (Plate, Touch) {
        self.0.record(direction, exciter, 1.0)
    }
}

#[derive(Clone, Copy)]
pub struct Tuner {
    limits: &'static Limits,
    /// Columns and rows.
    pub grid: [u32; 2],
    turned: bool,
    substeps: u32,
    sheet: Sheet,
    mode: Mode,
    /// A step's stencil and the pickups' places at the end of the last block.
    last: Option<(Stencil, [[f32; 2]; 2])>,
}

impl Tuner {
    pub fn start(direction: &Direction, edge: Edge, limits: &'static Limits, coarse: bool) -> Self {
        let values = direction.values;
        let turned = values[param::Plate::Width] > values[param::Plate::Height];
        let sheet = Sheet::of(values, edge, turned);
        let natural_hz = modes::lowest(&sheet, [12, 16]).eigenvalue.sqrt() / TAU;
        let frame_s = direction.lowest_hz(natural_hz) / natural_hz / direction.timing.rate();
        let room = BEND_ROOM.powf(values[Body::Tracking].into());
        let (grid, substeps) = grid::choose(&sheet, frame_s * frame_s * room, limits, coarse);
        Self { limits, grid, turned, substeps, sheet, mode: modes::lowest(&sheet, grid), last: None }
    }

    pub fn lowest_hz(&self, direction: &Direction) -> f64 {
        direction.lowest_hz(self.mode.eigenvalue.sqrt() / TAU)
    }

    pub fn outline(&self, direction: &Direction, unit: f32) -> Outline {
        let ([columns, rows], hz) = (self.grid, self.lowest_hz(direction));
        let full_scale = unit * (direction.timing.rate() / (TAU * hz)) as f32;
        Outline { columns, rows, turned: self.turned, lowest_hz: hz as f32, full_scale }
    }

    /// The next block. The plate is heard at about full scale when it moves `unit` a frame.
    pub fn record(&mut self, direction: &Direction, exciter: &mut Exciter, unit: f32) -> (Plate, Touch) {
        let sheet = Sheet::of(direction.values, self.sheet.edge, self.turned);
        if sheet != self.sheet {
            (self.sheet, self.mode) = (sheet, modes::lowest(&sheet, self.grid));
        }
        let (hz, frames, substeps_before) =
            (self.lowest_hz(direction), direction.timing.frames, self.substeps);
        // Steps are never given back during a note: each change jolts the highest modes a little.
        while self.tuned(direction, hz).highest() > self.limits.highest
            && self.substeps < self.limits.most_substeps
        {
            self.substeps += 1;
        }
        let carry = self.last.map_or(0.0, |_| f64::from(substeps_before) / f64::from(self.substeps));
        let to = self.held_stable(self.tuned(direction, hz));
        let wanted =
            [0, 1].map(|side| self.place(direction, [param::Pickup::X.of(side), param::Pickup::Y.of(side)]));
        let (from, mut places) =
            self.last.map_or((to, wanted), |(last, places)| (last.scaled(carry * carry), places));
        let from = self.held_stable(Stencil { aspect: to.aspect, ..from });
        let pickups = [0, 1].map(|side| Pickup::travel(&mut places[side], wanted[side], self.grid, frames));
        self.last = Some((to, places));

        let per_step = |loss_hz| direction.loss_a_step(loss_hz, self.substeps);
        let viscosity =
            (per_step(direction.treble_loss_hz()) / self.mode.curvature).min(MOST_VISCOUS / to.reach());
        let loss = (per_step(direction.loss_hz()) - viscosity * self.mode.curvature).clamp(0.0, MOST_LOSS);
        let [columns, rows] = self.grid;
        let gesture = exciter.play(direction, hz).applied(0.5 * (columns * rows) as f32, unit, self.substeps);
        let contact = self.place(direction, [param::Plate::X.into(), param::Plate::Y.into()]);
        let plate = Plate {
            columns,
            rows,
            substeps: self.substeps,
            edge: sheet.edge as u32,
            carry: carry as f32,
            aspect: to.aspect as f32,
            poisson: sheet.poisson as f32,
            bending: from.bending as f32,
            bending_slope: ((to.bending - from.bending) / frames as f64) as f32,
            tension: from.tension as f32,
            tension_slope: ((to.tension - from.tension) / frames as f64) as f32,
            viscosity: viscosity as f32,
            loss: loss as f32,
            contact: if gesture.bow.grip > 0.0 { contact.map(f32::round) } else { contact },
            bow: gesture.bow,
            pickups,
            gain: 1.0 / unit,
        };
        (plate, gesture.touch)
    }

    /// A step's stencil whose lowest mode rings at `hz`.
    fn tuned(&self, direction: &Direction, hz: f64) -> Stencil {
        self.sheet.on(self.grid).scaled(direction.eigenvalue(hz, self.substeps) / self.mode.eigenvalue)
    }

    fn held_stable(&self, stencil: Stencil) -> Stencil {
        stencil.scaled((self.limits.highest / stencil.highest()).min(1.0))
    }

    /// From shares of the width and height to a column and row.
    fn place(&self, direction: &Direction, shares: [param::Param; 2]) -> [f32; 2] {
        let shares = turn(shares.map(|share| direction.values[share]), self.turned);
        let margin = if self.sheet.edge == Edge::Free { 0.5 } else { 1.0 };
        [0, 1].map(|axis| {
            let last = (self.grid[axis] - 1) as f32;
            (shares[axis] * (last + 2.0 * margin) - margin).clamp(0.0, last)
        })
    }
}
