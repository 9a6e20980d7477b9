//! Turns a drum's parameters and its key into its record, block by block.

use super::head::{HeadPicture, PRINCIPAL, head};
use super::plan::{Drum, HEAD_MODES, HEAD_RINGS, HEAD_WARPS, Head};
use crate::dsp::Timing;
use crate::dsp::units::MIDDLE_C_HZ;
use crate::engine::body::plan::Excitation;
use crate::engine::body::{self, Body, BodyContext, BodyWork, Exciter, Outline, ShapeOutline};
use crate::engine::picture::BodyPicture;
use crate::engine::registry::BodyEngine;
use crate::engine::{Asset, Cost, Materials, Needs, Plan, Quality, State};
use crate::param::{self, Membrane, Patch};
use anyhow::Result;
use std::f64::consts::TAU;
use std::sync::Arc;

/// The principal's pitch where it does not follow the key: that of a timpano of 26 inches.
const NATURAL_HZ: f64 = MIDDLE_C_HZ / 2.0;
/// What a full `kettle` adds to the stiffness of a mode that moves air as a piston does.
const KETTLE: f32 = 10.0;
/// At a full swing, the tension's growth for each unit of energy.
const STRETCHING: f32 = 0.6;
/// With a full `damping`, two octaves above the principal the loss has grown by this many times the head's own.
const DAMPING: f64 = 16.0;

/// The rim itself does not move.
const NEAREST_THE_RIM: f32 = 0.02;

const FRAME: Cost = Cost { gpu_clocks: 81.0, cpu_ns: 260.0 };

pub struct Prepared {
    head: Arc<SharedHead>,
    state: Arc<State>,
}

struct SharedHead(Arc<Asset>);

#[derive(Clone, Copy)]
pub struct Control {
    /// At the end of the last block.
    angle: Option<f32>,
}

impl Body for Control {
    type Prepared = Prepared;

    const NEEDS: Needs = Needs { assets: 1, states: 1 };

    fn prepare(_: &Patch, materials: &Materials, _: Timing) -> Result<Prepared> {
        let words = || bytemuck::cast_slice(bytemuck::bytes_of(&*head())).to_vec();
        let head = materials.shared(|| materials.assets().add(words()).map(SharedHead))?;
        Ok(Prepared { head, state: body::shared_state(materials)? })
    }

    fn start(_: &Prepared, _: &BodyContext, _: Quality) -> Self {
        Self { angle: None }
    }

    fn plan(
        &mut self,
        prepared: &Prepared,
        context: &BodyContext,
        exciter: &mut Exciter,
        slot: usize,
        plan: &mut Plan,
    ) -> Option<Outline> {
        let (BodyContext { timing, values, .. }, asset) = (*context, &prepared.head.0);
        let head: &Head = bytemuck::from_bytes(bytemuck::cast_slice(asset.words()));
        let tightening = (values[Membrane::Pedal] / 12.0).exp2();
        let hz = context.lowest_hz(NATURAL_HZ) * f64::from(tightening);
        let angle = (TAU * hz / timing.rate()) as f32;
        let (last, air) = (self.angle.replace(angle), values[Membrane::Air]);
        let mass = 1.0 + air * head.added_mass[PRINCIPAL];
        let drum = Drum {
            head: plan.refer(asset),
            carry: last.is_some().into(),
            angle: last.unwrap_or(angle),
            angle_slope: (angle - last.unwrap_or(angle)) / timing.frames as f32,
            slowness: mass / head.stiffness[PRINCIPAL],
            air,
            kettle: KETTLE * values[Membrane::Kettle],
            loss: (context.loss_hz() / timing.rate()) as f32,
            treble_loss: (DAMPING * context.treble_loss_hz() / timing.rate()) as f32,
            stretching: STRETCHING * (values[param::Exciter::Swing] / tightening).powi(2),
            ring: (1.0 - values[Membrane::Place].max(NEAREST_THE_RIM)) * (HEAD_RINGS - 1) as f32,
        };
        let excitation = yielding(exciter.play(context, hz).applied(0.3 * mass, 1.0, 1).excitation);
        let cost = FRAME * timing.frames as f32;
        let work = BodyWork {
            engine: BodyEngine::Membrane,
            slices: 1,
            warps: HEAD_WARPS,
            cost,
            excitation,
            state: &prepared.state,
            slot,
        };
        let outline = ShapeOutline { words: HEAD_MODES, columns: 0, lowest_hz: hz as f32, full_scale: 0.2 };
        plan.add_body(work, &drum).then_some(Outline::Shape(outline))
    }

    fn picture(_: &Prepared) -> BodyPicture {
        BodyPicture::Disc(Arc::new(HeadPicture))
    }
}

/// A head gives way under the mallet, so the force rises sooner than on a plate and takes longer to fall.
fn yielding(stroke: Excitation) -> Excitation {
    let (rise, fall) = ((5.0 * stroke.rise).min(1.0), 0.6 * stroke.fall);
    // The impulse is the same. Where there has been no stroke, the peak is 0.
    let lengths = |rise: f32, fall: f32| rise.max(1e-9).recip() + fall.max(1e-9).recip();
    Excitation {
        rise,
        fall,
        peak: stroke.peak * lengths(stroke.rise, stroke.fall) / lengths(rise, fall),
        ..stroke
    }
}
