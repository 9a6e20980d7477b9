//! Turns a voice's pitch and its force into an impulse body's plan, block by block.

use super::Response;
use super::plan::{IMPULSE_GRAIN, IMPULSE_WARPS, Impulse, ImpulseMemory, Voicing};
use super::response::FASTEST;
use crate::dsp::Timing;
use crate::dsp::units::note_to_hz;
use crate::engine::body::plan::Excitation;
use crate::engine::body::{Body, Outline};
use crate::engine::body::{BodyContext, BodyWork, Exciter};
use crate::engine::picture::BodyPicture;
use crate::engine::plan::BODY_SLOTS;
use crate::engine::registry::BodyEngine;
use crate::engine::{Assets, Cost, Plan, impulse_audio};
use crate::engine::{Materials, Needs, Quality, State};
use crate::param::Patch;
use crate::param::{self, FileKind, Param, Values};
use anyhow::Context;
use anyhow::Result;
use std::sync::Arc;

const SLOWEST: f32 = 1.0 / 64.0;
/// Makes up for a mallet's softness.
const STROKE_GAIN: f32 = 3.0;

/// For a block; for a tap in each frame; and for making the taps anew.
const BLOCK: Cost = Cost { gpu_clocks: 2300.0, cpu_ns: 2000.0 };
const PRODUCT: Cost = Cost { gpu_clocks: 0.026, cpu_ns: 0.1 };
const VOICING: Cost = Cost { gpu_clocks: 2000.0, cpu_ns: 50_000.0 };

/// A sound's response, and the memory of all its voices.
pub struct Resonator {
    response: Response,
    state: Arc<State>,
}

/// A slot has one body at a time, so all sounds can share the pages.
struct SharedState(Arc<State>);

impl Resonator {
    /// With memory of its own. Not for the audio thread.
    pub fn new(response: Response, assets: &Assets) -> Result<Self> {
        Ok(Self { response, state: new_state(assets)? })
    }
}

fn new_state(assets: &Assets) -> Result<Arc<State>> {
    assets.state(BODY_SLOTS, size_of::<ImpulseMemory>() / size_of::<f32>())
}

#[derive(Clone, Copy, Default)]
pub struct Control {
    /// That of the taps that the backend keeps, while the body rings.
    voicing: Option<Voicing>,
    position: u64,
    /// The frames since there was last any force.
    untouched: f32,
}

impl Body for Control {
    type Prepared = Resonator;

    const NEEDS: Needs = Needs { assets: 1, states: 1 };

    fn prepare(patch: &Patch, materials: &Materials, Timing { rate_hz, .. }: Timing) -> Result<Resonator> {
        let name = patch.text(param::Impulse::Response);
        let response = materials.keep(FileKind::Impulse, name, rate_hz, |materials| {
            let audio = impulse_audio::load(name, materials)?;
            let response =
                Response::new(&audio, rate_hz, materials.assets()).with_context(|| name.to_owned())?;
            Ok((response.clone(), response.bytes()))
        });
        Ok(Resonator {
            response: response.with_context(|| Param::from(param::Impulse::Response).to_string())?,
            state: materials.shared(|| new_state(materials.assets()).map(SharedState))?.0.clone(),
        })
    }

    fn start(_: &Resonator, _: &BodyContext, _: Quality) -> Self {
        Self::default()
    }

    fn plan(
        &mut self,
        resonator: &Resonator,
        context: &BodyContext,
        exciter: &mut Exciter,
        slot: usize,
        plan: &mut Plan,
    ) -> Option<Outline> {
        let mut rings = false;
        exciter.play_response(context, |excitation| {
            rings = self.ring(resonator, context.values, slot, context.note.hz, excitation, plan);
            self.loudness()
        });
        rings.then_some(Outline::Response)
    }

    fn picture(resonator: &Resonator) -> BodyPicture {
        BodyPicture::Response(resonator.response.outline())
    }
}

impl Control {
    /// Gives the plan's current voice its body, unless that is at rest. Returns whether it did.
    pub fn ring(
        &mut self,
        resonator: &Resonator,
        values: &Values,
        slot: usize,
        hz: f64,
        mut excitation: Excitation,
        plan: &mut Plan,
    ) -> bool {
        let octaves = values[param::Body::Tracking] * (hz / note_to_hz(60.0)).log2() as f32
            + values[param::Body::Semitone] / 12.0;
        let ratio = octaves.exp2().clamp(SLOWEST, FASTEST);
        let voicing = resonator.response.voicing(ratio, values[param::Impulse::Length]);
        let frames = plan.frames() as f32;
        let is_struck = excitation.peak != 0.0 && excitation.since_peak * excitation.fall < 1.0;
        if is_struck || excitation.is_driven() {
            self.untouched = -frames;
        } else if self.voicing.is_none() || self.untouched >= voicing.length {
            *self = Self::default();
            return false;
        }
        // A stroke is to peak near 1, however long or fast the response is.
        excitation.peak *= STROKE_GAIN / (resonator.response.peak * ratio);

        let last = self.voicing.replace(voicing);
        let taps = (last.map_or(1.0, |last| last.length).max(voicing.length).ceil() as u32)
            .next_multiple_of(IMPULSE_GRAIN);
        let is_changed = last != Some(voicing);
        let passes = f32::from(last.is_some()) + f32::from(is_changed);
        let record = Impulse {
            response: plan.refer(&resonator.response.points),
            voicing,
            is_changed: is_changed.into(),
            taps,
            position: self.position as u32,
            age: self.position.min(1 << 30) as u32,
        };
        self.position += plan.frames() as u64;
        self.untouched += frames;
        let cost = BLOCK + PRODUCT * (passes * taps as f32 * frames) + VOICING * f32::from(is_changed);
        let state = &resonator.state;
        let work = BodyWork {
            engine: BodyEngine::Impulse,
            slices: 1,
            warps: IMPULSE_WARPS,
            cost,
            excitation,
            state,
            slot,
        };
        plan.add_body(work, &record)
    }

    /// From 1 while there is any force, to 0 when the last of it has passed through the response.
    fn loudness(&self) -> f32 {
        self.voicing.map_or(0.0, |voicing| (1.0 - self.untouched / voicing.length).max(0.01))
    }
}
