//! Turns a cymbal's dimensions and its key into a grid, and into its record for each block.

use super::picture::CymbalPicture;
use super::plan::{CYMBAL_COUPLING, CYMBAL_SIDE, STRESS_MODES, Shell};
use crate::dsp::Timing;
use crate::dsp::units::MIDDLE_C_HZ;
use crate::engine::body::plan::{Bow, Excitation};
use crate::engine::body::{self, Body, BodyContext, BodyWork, Exciter, Outline, ShapeOutline};
use crate::engine::picture::BodyPicture;
use crate::engine::plan::MOST_WARPS;
use crate::engine::registry::BodyEngine;
use crate::engine::{Cost, Materials, Needs, Plan, Quality, State};
use crate::param::{self, Cymbal, Patch, Values};
use anyhow::Result;
use std::f64::consts::{PI, TAU};
use std::sync::Arc;

/// Bronze's stiffness κ over its thickness, in metres a second.
const BRONZE: f64 = 1066.0;
/// The grid is chosen for this many steps a second, and for this μ, which leaves the stretching room to raise its
/// highest modes. A bend may take μ up to the second.
const STEP_HZ: f64 = 96_000.0;
const MU: f64 = 0.174;
const HIGHEST_MU: f64 = 0.205;
const FEWEST_COLUMNS: u32 = 8;
/// A CPU with a deadline plays a cymbal of no more columns than this. It is as bright, and has fewer modes.
const COARSE_COLUMNS: u32 = 24;
/// The lowest mode of the cymbal that the mallets are meant for, without its dome, and its thickness.
const USUAL_HZ: f64 = 22.0;
const USUAL_THICKNESS_M: f64 = 0.0011;

/// A full dome's second difference, in thicknesses: 60 of them over 49 spacings.
const CURVATURE: f32 = -0.2;
/// The change of speed, over μ, that a unit impulse gives the struck point at a full swing.
const STROKE: f64 = 780.0;
/// The level at which a unit impulse is heard.
const LOUDNESS: f64 = 2400.0;
/// A small cymbal needs a faster bow than a plate, and one that is heavier by as much again and more. The factor is no
/// more than this mass over a mode's, or the bow would hold a large one still.
const FASTER_BOW: f32 = 3.0;
const HEAVIER_BOW: f32 = 1.7;
const BOWED_MASS: f32 = 400.0;
/// It needs this much more drive too, since so little of its low modes is heard.
const DRIVING: f32 = 12.0;
/// With a full `damping`, the loss at this frequency is so many times the lowest mode's.
const DAMPING: (f64, f64) = (8000.0, 28.0);
const MOST_VISCOSITY: f64 = 0.05;

/// As shares of the sides.
const SHOULDER: [f32; 2] = [0.36, 0.23];
const PICKUPS: [[f32; 2]; 2] = [[0.17, 0.62], [0.79, 0.29]];

/// For a step: on the GPU whatever the grid; on the CPU for a point, and for each stress mode along its side.
const STEP: Cost = Cost { gpu_clocks: 7060.0, cpu_ns: 100.0 };
const POINT_NS: f32 = 1.5;
const POINT_MODE_NS: f32 = 0.13;

#[derive(Clone, Copy)]
pub struct Control {
    columns: u32,
    /// How much higher it is played than its dimensions say, to fit a coarse grid.
    raised: f64,
    /// The change of speed, over μ, that a unit impulse gives.
    stroke: f64,
    /// At the end of the last block.
    bending: Option<f32>,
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
        self.columns.abs_diff(columns_for(self.raised * lowest_hz(context))) <= 1
    }

    fn plan(
        &mut self,
        state: &Arc<State>,
        context: &BodyContext,
        exciter: &mut Exciter,
        slot: usize,
        plan: &mut Plan,
    ) -> Option<Outline> {
        let (shell, excitation) = self.record(context, exciter);
        let points = (shell.columns.next_multiple_of(8) * shell.rows) as f32;
        let modes = shell.stress_modes.next_multiple_of(8) as f32;
        let step = Cost { cpu_ns: STEP.cpu_ns + points * (POINT_NS + modes * POINT_MODE_NS), ..STEP };
        let cost = step * (shell.substeps as usize * context.timing.frames) as f32;
        let work = BodyWork {
            engine: BodyEngine::Cymbal,
            slices: 1,
            warps: MOST_WARPS as u16,
            cost,
            excitation,
            state,
            slot,
        };
        let outline = ShapeOutline {
            words: CYMBAL_SIDE * shell.rows as usize,
            columns: shell.columns,
            lowest_hz: lowest_hz(context) as f32,
            full_scale: (0.02 * self.stroke) as f32,
        };
        plan.add_body(work, &shell).then_some(Outline::Shape(outline))
    }

    fn picture(_: &Arc<State>) -> BodyPicture {
        BodyPicture::Disc(Arc::new(CymbalPicture))
    }
}

impl Control {
    pub fn new(context: &BodyContext, quality: Quality) -> Self {
        let wanted = columns_for(lowest_hz(context));
        let columns = if quality == Quality::Coarse { wanted.min(COARSE_COLUMNS) } else { wanted };
        // The same stroke gives the same energy, which bends a thinner cymbal by more of its thicknesses.
        let thinness = (USUAL_THICKNESS_M / f64::from(context.values[Cymbal::Thickness])).powf(1.5);
        let swing = f64::from(context.values[param::Exciter::Swing]).max(0.01);
        let stroke = STROKE * (swing * thinness).min(1.5) * f64::from(columns) / CYMBAL_SIDE as f64;
        // Fewer modes pass energy upwards more slowly, which a harder stroke makes up for.
        let stroke = stroke * (f64::from(wanted) / f64::from(columns)).powf(0.3);
        Self { columns, raised: eigenvalue(columns) / eigenvalue(wanted), stroke, bending: None }
    }

    pub fn record(&mut self, context: &BodyContext, exciter: &mut Exciter) -> (Shell, Excitation) {
        let (BodyContext { timing, values, .. }, hz) = (*context, lowest_hz(context));
        let substeps = (STEP_HZ / timing.rate()).round().max(1.0) as u32;
        let step_hz = timing.rate() * f64::from(substeps);
        let mu = (TAU * self.raised * hz / step_hz / eigenvalue(self.columns)).min(HIGHEST_MU);
        let (bending, last) = ((mu * mu) as f32, self.bending.replace((mu * mu) as f32));

        // A pickup's movement in a frame that is heard at full scale.
        let unit = (self.stroke * mu * f64::from(substeps) / LOUDNESS) as f32;
        let grid = [self.columns, self.columns - 1];
        let mode_mass = (grid[0] * grid[1]) as f32 / 4.0;
        let mut forces =
            exciter.play(context, MIDDLE_C_HZ * (hz / USUAL_HZ).sqrt()).applied(mode_mass, unit, substeps);
        forces.excitation.peak *= LOUDNESS as f32 / mode_mass;
        forces.excitation.drive *= DRIVING;
        forces.excitation.drive_slope *= DRIVING;
        let curvature = [1.0, values[Cymbal::Profile]].map(|share| CURVATURE * values[Cymbal::Dome] * share);
        // The rosin feeds the modes around the pitch that the dome gives them.
        let arched = (2.0 * CYMBAL_COUPLING).sqrt() * 0.5 * (curvature[0].abs() + curvature[1].abs());
        let faster = FASTER_BOW.min(BOWED_MASS / mode_mass);
        let bow = Bow {
            speed: forces.bow.speed * faster,
            grip: forces.bow.grip * faster * faster * HEAVIER_BOW,
            tuning: mu as f32 * arched.hypot(8.0 * eigenvalue(self.columns) as f32),
        };

        let point = |shares: [f32; 2]| [0, 1].map(|axis| (shares[axis] * grid[axis] as f32) as u32);
        let (damped_hz, times) = DAMPING;
        let shell = Shell {
            columns: grid[0],
            rows: grid[1],
            stress_modes: (self.columns / 2).min(STRESS_MODES as u32),
            substeps,
            carry: last.is_some().into(),
            bending: last.unwrap_or(bending),
            bending_slope: (bending - last.unwrap_or(bending)) / timing.frames as f32,
            viscosity: (2.0 * times * context.treble_loss_hz() * mu / (TAU * damped_hz)).min(MOST_VISCOSITY)
                as f32,
            loss: context.loss_a_step(context.loss_hz(), substeps) as f32,
            curvature,
            calm: 0.4 * self.columns as f32,
            contact: point(contact(values)),
            pickups: PICKUPS.map(point),
            bow,
            radiation: -(-TAU * f64::from(values[Cymbal::Radiation]) / timing.rate()).exp_m1() as f32,
            // Fewer points share the same energy.
            gain: self.columns as f32 / CYMBAL_SIDE as f32 / unit,
        };
        (shell, forces.excitation)
    }
}

/// As shares of the sides.
pub(super) fn contact(values: &Values) -> [f32; 2] {
    SHOULDER.map(|share| share + (0.5 - share) * values[Cymbal::Place])
}

/// Without its dome.
fn lowest_hz(BodyContext { values, note, .. }: &BodyContext) -> f64 {
    let value = |param: param::Param| f64::from(values[param]);
    let area = PI * (0.5 * value(Cymbal::Diameter.into())).powi(2);
    let played = (note.hz / MIDDLE_C_HZ).powf(value(param::Body::Tracking.into()))
        * (value(param::Body::Semitone.into()) / 12.0).exp2();
    (PI * BRONZE * value(Cymbal::Thickness.into()) / area * played).clamp(2.0, 1000.0)
}

/// Of the Laplacian, for a grid's lowest mode.
fn eigenvalue(columns: u32) -> f64 {
    [columns + 1, columns].iter().map(|&spacings| 4.0 * (0.5 * PI / f64::from(spacings)).sin().powi(2)).sum()
}

/// The finest grid that can have its lowest mode at a pitch.
fn columns_for(hz: f64) -> u32 {
    let spacings = PI * (2.0 * MU * STEP_HZ / (TAU * hz)).sqrt();
    ((spacings - 0.5) as u32).clamp(FEWEST_COLUMNS, CYMBAL_SIDE as u32)
}
