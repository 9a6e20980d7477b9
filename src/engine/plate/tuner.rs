//! From a note and its parameters to a plate's coefficients, in f64. A gong is tuned in the same way.
//!
//! A note keeps its grid. Whatever then raises its pitch or stiffness past the stability limit is met with more steps
//! a frame, and past the most steps the pitch stays where it is, so nothing can blow a plate up.

use super::grid::{self, Limits};
use super::modes::{self, Mode};
use super::plan::{Pickup, Plate};
use super::sheet::{Sheet, Stencil, turn};
use crate::dsp::Timing;
use crate::engine::Quality;
use crate::engine::body::plan::Excitation;
use crate::engine::body::{BodyContext, Exciter, GridOutline};
use crate::param::{self, Body, Edge};
use std::f64::consts::TAU;

/// A tracking plate's grid allows for a bend of two semitones: this much in its eigenvalues.
const BEND_MARGIN: f64 = 1.26;
/// The most of the stability limit of 4 that each loss may take.
const MOST_VISCOUS: f64 = 0.15;
const MOST_LOSS: f64 = 0.05;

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
    pub fn start(context: &BodyContext, edge: Edge, limits: &'static Limits, quality: Quality) -> Self {
        let values = context.values;
        let turned = values[param::Plate::Width] > values[param::Plate::Height];
        let sheet = Sheet::of(values, edge, turned);
        let natural_hz = modes::lowest(&sheet, [12, 16]).eigenvalue.sqrt() / TAU;
        // A faster rate keeps the reference's grid, and so its partials, and takes fewer steps a frame.
        let rate_hz = context.timing.rate_hz.min(Timing::REFERENCE_HZ);
        let frame_s = context.lowest_hz(natural_hz) / natural_hz / f64::from(rate_hz);
        let margin = BEND_MARGIN.powf(values[Body::Tracking].into());
        let (grid, substeps) =
            grid::choose(&sheet, frame_s * frame_s * margin, limits, quality == Quality::Coarse);
        let substeps = (substeps * rate_hz).div_ceil(context.timing.rate_hz);
        Self { limits, grid, turned, substeps, sheet, mode: modes::lowest(&sheet, grid), last: None }
    }

    pub fn lowest_hz(&self, context: &BodyContext) -> f64 {
        context.lowest_hz(self.mode.eigenvalue.sqrt() / TAU)
    }

    /// Whether its grid is stable at the context's pitch with the most steps a frame.
    pub fn can_play(&self, context: &BodyContext) -> bool {
        let fastest = Self { substeps: self.limits.most_substeps, ..*self };
        fastest.tuned(context, self.lowest_hz(context)).highest() <= self.limits.highest
    }

    pub fn outline(&self, context: &BodyContext, unit: f32) -> GridOutline {
        let ([columns, rows], hz) = (self.grid, self.lowest_hz(context));
        let full_scale = unit * (context.timing.rate() / (TAU * hz)) as f32;
        GridOutline { columns, rows, turned: self.turned, lowest_hz: hz as f32, full_scale }
    }

    /// The next block. The plate is heard at about full scale when it moves `unit` a frame.
    pub fn record(&mut self, context: &BodyContext, exciter: &mut Exciter, unit: f32) -> (Plate, Excitation) {
        let sheet = Sheet::of(context.values, self.sheet.edge, self.turned);
        if sheet != self.sheet {
            (self.sheet, self.mode) = (sheet, modes::lowest(&sheet, self.grid));
        }
        let (hz, frames, substeps_before) = (self.lowest_hz(context), context.timing.frames, self.substeps);
        // Steps are never given back during a note: each change jolts the highest modes a little.
        while self.tuned(context, hz).highest() > self.limits.highest
            && self.substeps < self.limits.most_substeps
        {
            self.substeps += 1;
        }
        let carry = self.last.map_or(0.0, |_| f64::from(substeps_before) / f64::from(self.substeps));
        let to = self.held_stable(self.tuned(context, hz));
        let wanted =
            [0, 1].map(|side| self.place(context, [param::Pickup::X.of(side), param::Pickup::Y.of(side)]));
        let (from, mut places) =
            self.last.map_or((to, wanted), |(last, places)| (last.scaled(carry * carry), places));
        let from = self.held_stable(Stencil { aspect: to.aspect, ..from });
        let pickups = [0, 1].map(|side| Pickup::travel(&mut places[side], wanted[side], self.grid, frames));
        self.last = Some((to, places));

        let per_step = |loss_hz| context.loss_a_step(loss_hz, self.substeps);
        let viscosity =
            (per_step(context.treble_loss_hz()) / self.mode.curvature).min(MOST_VISCOUS / to.reach());
        let loss = (per_step(context.loss_hz()) - viscosity * self.mode.curvature).clamp(0.0, MOST_LOSS);
        let [columns, rows] = self.grid;
        let forces = exciter.play(context, hz).applied(0.5 * (columns * rows) as f32, unit, self.substeps);
        let contact = self.place(context, [param::Plate::X.into(), param::Plate::Y.into()]);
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
            contact: if forces.bow.grip > 0.0 { contact.map(f32::round) } else { contact },
            bow: forces.bow,
            pickups,
            gain: 1.0 / unit,
            is_wide: 0,
        };
        (plate, forces.excitation)
    }

    /// A step's stencil whose lowest mode rings at `hz`.
    fn tuned(&self, context: &BodyContext, hz: f64) -> Stencil {
        self.sheet.on(self.grid).scaled(context.eigenvalue(hz, self.substeps) / self.mode.eigenvalue)
    }

    fn held_stable(&self, stencil: Stencil) -> Stencil {
        stencil.scaled((self.limits.highest / stencil.highest()).min(1.0))
    }

    /// From shares of the width and height to a column and row.
    fn place(&self, context: &BodyContext, shares: [param::Param; 2]) -> [f32; 2] {
        let shares = turn(shares.map(|share| context.values[share]), self.turned);
        let margin = if self.sheet.edge == Edge::Free { 0.5 } else { 1.0 };
        [0, 1].map(|axis| {
            let last = (self.grid[axis] - 1) as f32;
            (shares[axis] * (last + 2.0 * margin) - margin).clamp(0.0, last)
        })
    }
}
