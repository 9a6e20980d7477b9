//! From a note to a network's stiffness and steps.
//!
//! A note takes the largest model that it can afford, and keeps it. A bend past the stability limit is met with more
//! steps a frame, and past the most steps the pitch stays where it is. A network that cannot reach a key at all plays
//! it octaves lower.

use super::plan::Springs;
use super::{Model, Models};
use crate::dsp::Timing;
use crate::engine::Quality;
use crate::engine::body::plan::Excitation;
use crate::engine::body::{BodyContext, Exciter, NetworkOutline};
use crate::param::{self, Body};
use std::f64::consts::TAU;

/// Shares of the stability limit of 4. The rest is for the bow.
const HIGHEST: f64 = 2.7;
const MOST_VISCOUS: f64 = 0.15;
const MOST_LOSS: f64 = 0.05;
/// [`Springs::bite`] at the reference rate. It goes with the length of a step, so that a bow that sticks holds as firmly
/// at any rate, up to the most that is stable.
const BITE: f32 = 0.4;
const MOST_BITE: f32 = 0.44;
/// A note allows for a bend of two semitones.
const BEND_MARGIN: f64 = 1.123;
const PLANNED_SUBSTEPS: u32 = 6;
const MOST_SUBSTEPS: u32 = 16;
/// The slots times steps that a note plans to have in a frame, and the most that it may: over half of an Orin SM's time
/// at 48 kHz. They choose a note's masses and octave, and so are part of the sound.
const PLANNED_SLOT_STEPS: u32 = 3076;
const MOST_SLOT_STEPS: u32 = 9230;
/// What it plans to spend of a CPU that has to keep up.
const COARSE_CPU_NS: f32 = 1500.0;
/// The hardest strike, in the model's reach.
const SWING: f64 = 4.0;

#[derive(Clone, Copy)]
pub struct Control {
    pub(super) model: usize,
    /// 1, or less by octaves.
    lowering: f64,
    substeps: u32,
    /// Those that it would take at the reference rate.
    reference_substeps: u32,
    /// The movement in a frame that is heard at full scale.
    unit: f32,
    /// At the end of the last block.
    stiffness: Option<f64>,
}

impl Model {
    /// The steps in a frame at which `hz` is stable.
    fn substeps_for(&self, hz: f64, context: &BodyContext) -> u32 {
        self.substeps_at(hz, context.timing.rate_hz)
    }

    fn substeps_at(&self, hz: f64, rate_hz: u32) -> u32 {
        (TAU * hz / f64::from(rate_hz) * (self.highest / HIGHEST).sqrt()).ceil() as u32
    }

    fn most_substeps(&self) -> u32 {
        (MOST_SLOT_STEPS / self.record.slots).clamp(1, MOST_SUBSTEPS)
    }
}

impl Control {
    pub fn new(models: &Models, context: &BodyContext, quality: Quality) -> Self {
        let models = models.all();
        let hz = context.lowest_hz(models[0].natural_hz);
        let reached_hz = hz * BEND_MARGIN.powf(context.values[Body::Tracking].into());
        let is_affordable = |model: &Model| {
            // A key gets the same model at any rate, if the CPU can keep up.
            let substeps = model.substeps_at(reached_hz, Timing::REFERENCE_HZ);
            let cpu_ns = model.step.cpu_ns * model.substeps_for(reached_hz, context) as f32;
            substeps <= PLANNED_SUBSTEPS
                && model.record.slots.saturating_mul(substeps) <= PLANNED_SLOT_STEPS
                && (quality == Quality::Full || cpu_ns <= COARSE_CPU_NS)
        };
        let index = models.iter().position(is_affordable).unwrap_or(models.len() - 1);
        let (model, mut lowering) = (&models[index], 1.0);
        while model.substeps_for(reached_hz * lowering, context) > model.most_substeps() {
            lowering /= 2.0;
        }
        let swing = SWING * model.reach * f64::from(context.values[param::Exciter::Swing]).powi(4).max(1e-3);
        let unit = (swing * TAU * hz * lowering / context.timing.rate()) as f32;
        Self {
            model: index,
            lowering,
            substeps: model.substeps_for(reached_hz * lowering, context),
            reference_substeps: model.substeps_at(reached_hz * lowering, Timing::REFERENCE_HZ),
            unit,
            stiffness: None,
        }
    }

    /// Whether it would play the context's pitch in the same octave as a new network, and stay stable.
    pub fn reaches(&self, models: &Models, context: &BodyContext) -> bool {
        let model = &models.all()[self.model];
        let substeps = model.substeps_for(context.lowest_hz(model.natural_hz) * self.lowering, context);
        substeps <= model.most_substeps()
            && self.lowering == Self::new(models, context, Quality::Full).lowering
    }

    pub fn outline(&self, models: &Models, context: &BodyContext) -> NetworkOutline {
        let model = &models.all()[self.model];
        let hz = context.lowest_hz(model.natural_hz) * self.lowering;
        NetworkOutline {
            model: self.model,
            masses: model.masses,
            nodes: model.places.len(),
            springs: model.ends.len(),
            contacts: model.contacts,
            lowest_hz: hz as f32,
            full_scale: self.unit * (context.timing.rate() / (TAU * hz)) as f32,
        }
    }

    pub fn record(
        &mut self,
        model: &Model,
        context: &BodyContext,
        exciter: &mut Exciter,
    ) -> (Springs, Excitation) {
        let (hz, substeps_before) = (context.lowest_hz(model.natural_hz) * self.lowering, self.substeps);
        self.substeps = model.substeps_for(hz, context).clamp(substeps_before, model.most_substeps());
        self.reference_substeps = model
            .substeps_at(hz, Timing::REFERENCE_HZ)
            .max(self.reference_substeps)
            .min(model.most_substeps());
        let step_ratio =
            self.reference_substeps as f32 / (self.substeps as f32 * context.timing.rate_ratio());
        let to = context.eigenvalue(hz, self.substeps).min(HIGHEST / model.highest);
        let carry = self.stiffness.map_or(0.0, |_| f64::from(substeps_before) / f64::from(self.substeps));
        let from = self.stiffness.replace(to).map_or(to, |last| last * carry * carry);

        let per_step = |loss_hz| context.loss_a_step(loss_hz, self.substeps);
        let lead = per_step(context.treble_loss_hz()).min(MOST_VISCOUS / model.highest) / to.max(from);
        let forces = exciter.play(context, hz).applied(model.mass, self.unit, self.substeps);
        let springs = Springs {
            substeps: self.substeps,
            carry: carry as f32,
            stiffness: from as f32,
            stiffness_slope: ((to - from) / context.timing.frames as f64) as f32,
            lead: lead as f32,
            loss: (per_step(context.loss_hz()) - lead * to).clamp(0.0, MOST_LOSS) as f32,
            bow: forces.bow,
            bite: (BITE * step_ratio).min(MOST_BITE),
            gain: 1.0 / self.unit,
            ..model.record
        };
        (springs, forces.excitation)
    }
}
