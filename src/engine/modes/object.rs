//! A list of modes as a body.

use super::model::Model;
use super::plan::{GROUP_MODES, ObjectBlock, WARP_GROUPS};
use super::{factory, fit};
use crate::dsp::Timing;
use crate::dsp::units::MIDDLE_C_HZ;
use crate::engine::body::{self, Body, BodyContext, BodyWork, Exciter, FADED, Outline, ShapeOutline};
use crate::engine::picture::{BodyPicture, ModeLine, ModeLines};
use crate::engine::plan::WARP_THREADS;
use crate::engine::recording_file::RecordingFile;
use crate::engine::registry::BodyEngine;
use crate::engine::resonance::plan::HIGHEST_ANGLE;
use crate::engine::{Cost, Materials, Needs, Plan, Quality, State};
use crate::param::{self, FileKind, ModeMaterial, Modes, Param, Patch, Values};
use anyhow::{Context, Result};
use std::f64::consts::{PI, TAU};
use std::sync::Arc;

/// At these values of `body.decay` and `body.damping`, a model has its own decays.
const OWN_DECAY_S: f32 = 4.0;
const OWN_DAMPING: f32 = 0.3;
/// A recording has its own mallet's softness already, so it is struck with one for a body this much higher.
const RECORDED_MALLET: f32 = 5.0;
/// A stroke's level.
const STROKE: f32 = 2.2;

/// For a frame: of the body, and of each group of its modes. On the GPU a warp takes as long for one group as for eight.
const FRAME: Cost = Cost { gpu_clocks: 0.5, cpu_ns: 10.0 };
const GROUP: Cost = Cost { gpu_clocks: 4.05, cpu_ns: 8.0 };
const BOW: Cost = Cost { gpu_clocks: 18.0, cpu_ns: 25.0 };

pub struct Prepared {
    model: Arc<Model>,
    state: Arc<State>,
}

#[derive(Clone, Copy)]
pub struct Object {
    /// How many rang in the last block.
    modes: u32,
}

impl Body for Object {
    type Prepared = Prepared;

    const NEEDS: Needs = Needs { assets: 1, states: 1 };

    fn prepare(patch: &Patch, materials: &Materials, _: Timing) -> Result<Prepared> {
        let model = load(patch.text(Modes::Model), materials)
            .with_context(|| Param::from(Modes::Model).to_string())?;
        Ok(Prepared { model, state: body::shared_state(materials)? })
    }

    fn start(_: &Prepared, _: &BodyContext, _: Quality) -> Self {
        Self { modes: 0 }
    }

    fn plan(
        &mut self,
        prepared: &Prepared,
        context: &BodyContext,
        exciter: &mut Exciter,
        slot: usize,
        plan: &mut Plan,
    ) -> Option<Outline> {
        let (model, hz) = (&prepared.model, context.lowest_hz(MIDDLE_C_HZ));
        let block =
            ObjectBlock { table: plan.refer(&model.table), kept: self.modes, ..tune(model, context, hz) };
        self.modes = block.modes;
        let lowest = model.modes[0].frequency;
        let least_loss = (block.own_loss * model.least_loss + block.material_loss * lowest)
            * lowest.powf(block.damping).min(1.0);
        let loss_hz = f64::from(least_loss + block.common_loss) * context.timing.rate();
        let mut forces = exciter.play_losing(context, hz * f64::from(model.struck), loss_hz);
        forces.excitation.peak *= STROKE;
        // The exciter has evened out the drive for `body.decay`, and not for the model's own.
        let evened =
            (f64::from(least_loss) * context.timing.rate() * f64::from(context.values[param::Body::Decay])
                / FADED)
                .powf(0.8)
                .min(4.0) as f32;
        forces.excitation.drive *= evened;
        forces.excitation.drive_slope *= evened;
        forces.bow.tuning = (block.angle * model.bowed.powf(1.0 + block.stretch)).min(1.0);

        let groups = (block.modes as usize).div_ceil(GROUP_MODES);
        let warps = groups.div_ceil(WARP_GROUPS).next_power_of_two();
        let ringing = Cost {
            gpu_clocks: GROUP.gpu_clocks * (warps * WARP_GROUPS) as f32,
            cpu_ns: GROUP.cpu_ns * groups as f32,
        };
        let cost = (FRAME + ringing + BOW * f32::from(forces.bow.grip > 0.0)) * context.timing.frames as f32;
        let (engine, excitation) = (BodyEngine::Modes, forces.excitation);
        let work = BodyWork {
            engine,
            slices: 1,
            warps: warps as u16,
            cost,
            excitation,
            state: &prepared.state,
            slot,
        };
        let words = (2 * groups * GROUP_MODES).min(body::plan::PICTURE_WORDS);
        let outline = ShapeOutline { words, columns: 0, lowest_hz: hz as f32, full_scale: 1.0 };
        plan.add_body(work, &ObjectBlock { bow: forces.bow, ..block }).then_some(Outline::Shape(outline))
    }

    fn picture(prepared: &Prepared) -> BodyPicture {
        BodyPicture::Modes(prepared.model.clone())
    }
}

const _: () = assert!(GROUP_MODES == WARP_THREADS as usize);

fn load(name: &str, materials: &Materials) -> Result<Arc<Model>> {
    materials.keep(FileKind::Model, name, (), |materials| {
        let (modes, struck) = match factory::generate(&name.to_ascii_lowercase()) {
            Some(modes) => (modes, 1.0),
            None => {
                let stroke = match factory::recording_of(name) {
                    Some(recording) => RecordingFile::named(recording, materials)?.audio,
                    None => materials.audio(FileKind::Model, name)?,
                };
                (fit::modes(&stroke).with_context(|| name.to_owned())?, RECORDED_MALLET)
            }
        };
        let model = Model::new(modes, struck, materials.assets())?;
        let bytes = 2 * size_of_val(model.table.words());
        Ok((Arc::new(model), bytes))
    })
}

/// A material's loss factor, and the loss in nepers a second that its mounting and the air add.
fn losses(material: ModeMaterial) -> Option<(f64, f64)> {
    match material {
        ModeMaterial::Own => None,
        ModeMaterial::Aluminium => Some((2e-4, 0.3)),
        ModeMaterial::Bronze => Some((4e-4, 0.2)),
        ModeMaterial::Glass => Some((1e-3, 0.6)),
        ModeMaterial::Stone => Some((3e-3, 2.0)),
        ModeMaterial::Wood => Some((7e-3, 3.0)),
        ModeMaterial::Plastic => Some((3e-2, 8.0)),
    }
}

/// All of the record that follows from the parameters, for a note at `hz`.
fn tune(model: &Model, context: &BodyContext, hz: f64) -> ObjectBlock {
    let (values, rate) = (context.values, context.timing.rate());
    let (angle, stretch) = ((TAU * hz / rate) as f32, values[Modes::Stretch]);
    let highest = (HIGHEST_ANGLE / angle).powf(stretch.recip());
    let modes = model
        .modes
        .partition_point(|mode| mode.frequency < highest)
        .min(values[Modes::Count] as usize)
        .max(1);
    let (quicker, material) =
        (f64::from(OWN_DECAY_S / values[param::Body::Decay]) / rate, losses(values.choice(Modes::Material)));
    let (loss_factor, mounting_hz) = material.unwrap_or_default();
    // Once the key is up a damper adds to every mode's loss, unless it is slower than the decay.
    let (decay_s, release_s) = (values[param::Body::Decay], values[param::Body::Release]);
    let damper_hz = if context.note.is_held {
        0.0
    } else {
        FADED * f64::from(release_s.recip() - decay_s.recip()).max(0.0)
    };
    ObjectBlock {
        modes: modes as u32,
        angle,
        stretch: stretch - 1.0,
        // A smaller object of the same shape dies sooner.
        own_loss: if material.is_none() { (quicker * (hz / MIDDLE_C_HZ).sqrt()) as f32 } else { 0.0 },
        material_loss: (quicker * PI * loss_factor * hz) as f32,
        damping: 1.5 * (values[param::Body::Damping] - OWN_DAMPING),
        common_loss: (quicker * mounting_hz + (damper_hz + context.choke_hz()) / rate) as f32,
        place: values[Modes::Place],
        ..ObjectBlock::default()
    }
}

impl ModeLines for Model {
    fn lines(&self, values: &Values, note_hz: f32, words: &[f32]) -> Vec<ModeLine> {
        let line = |(k, mode): (usize, &super::Mode)| {
            let (gain, real) =
                (mode.sides[0].hypot(mode.sides[1]), k / GROUP_MODES * 2 * GROUP_MODES + k % GROUP_MODES);
            ModeLine {
                hz: note_hz * mode.frequency.powf(values[Modes::Stretch]),
                struck: gain * mode.shape(values[Modes::Place]).abs(),
                ringing: words
                    .get(real + GROUP_MODES)
                    .map_or(0.0, |imaginary| gain * imaginary.hypot(words[real])),
            }
        };
        self.modes.iter().enumerate().take(values[Modes::Count] as usize).map(line).collect()
    }
}
