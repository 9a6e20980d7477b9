//! Turns a key and a bow into a string's record, block by block.

use super::plan::*;
use crate::dsp::Timing;
use crate::dsp::ramp::smoothstep;
use crate::dsp::random::{bipolar, hash};
use crate::dsp::units::MIDDLE_C_HZ;
use crate::engine::body::{self, Body, BodyContext, BodyWork, Exciter, Outline, ShapeOutline};
use crate::engine::picture::{BodyPicture, Resonances};
use crate::engine::registry::BodyEngine;
use crate::engine::resonance::plan::RESONANCE_MODES;
use crate::engine::resonance::{Family, Leveller, Resonance, Tone};
use crate::engine::{Cost, Materials, Needs, Plan, Quality, State};
use crate::param::{self, BowedString, Patch, Values};
use anyhow::Result;
use std::f32::consts::{PI, TAU};
use std::sync::{Arc, LazyLock};

/// It takes about this many steps a second, and twice as many from this pitch up.
const STEP_HZ: f32 = 96_000.0;
const FINER_FROM_HZ: f32 = 200.0;
/// The cubic that reads a wave needs this many steps on each side.
const MARGIN_STEPS: f32 = 3.0;
/// The time constant with which a finger finds a new note.
const FINGER_S: f32 = 0.006;
const LEAST_ATTACK_PERIODS: f32 = 4.0;
/// Shares of Schelleng's limit: what the bow's own weight gives once it has landed, what a full `bow` adds, and the most
/// that pressure can make of it.
const LIGHTEST_BOW: f32 = 0.08;
const FULL_BOW: f32 = 0.42;
const HEAVIEST_BOW: f32 = 0.6;
/// A bow cannot feed a string that keeps less of a wave than this in a period.
const LEAST_BOWED_REFLECTION: f32 = 0.985;
/// With a full `damping`, the finger rounds a corner over this share of a period.
const ROUNDING: f32 = 0.015;
/// The hair of a light bow rounds it by this much more.
const HAIR_ROUNDING: f32 = 0.014;
/// The RMS of a full bow at this place.
const LOUDEST: (f32, f32) = (0.8, 0.1);
/// The sawtooth's corner is about as sharp as two poles at this harmonic would leave it.
const CORNER_HARMONIC: f32 = 20.0;
/// The mass of the lowest mode, over the frames in its period.
const MODE_MASS: f32 = 0.15;
const SETTLING_HZ: f32 = 12.0;

const STEP: Cost = Cost { gpu_clocks: 88.0, cpu_ns: 20.0 };
const FRAME: Cost = Cost { gpu_clocks: 120.0, cpu_ns: 50.0 };

/// The right side hears the same modes as the left. The higher ones, which radiate in lobes, reach it out of phase.
static RIGHT: LazyLock<[[f32; RESONANCE_MODES]; 2]> = LazyLock::new(|| {
    let angle = |k: usize| 0.5 * PI * (k as f32 / 16.0).min(1.0) * bipolar(hash(k as u32));
    [f32::cos, f32::sin].map(|part| std::array::from_fn(|k| part(angle(k))))
});

pub struct Prepared {
    wood: Arc<Wood>,
    right: &'static [[f32; RESONANCE_MODES]; 2],
    state: Arc<State>,
}

struct Wood(Family);

impl Wood {
    fn resonance(&self, values: &Values, first_hz: f32, hz: f32) -> Resonance {
        self.0.resonance(first_hz, hz, values[BowedString::Vowel]).resized(values[BowedString::Size])
    }
}

impl Resonances for Wood {
    fn responses(&self, values: &Values, note_hz: f64, _: usize, hz: &[f32]) -> Vec<Vec<f32>> {
        let resonance = self.resonance(values, note_hz as f32, note_hz as f32);
        vec![hz.iter().map(|&hz| resonance.power_at([hz])[0].sqrt()).collect()]
    }
}

/// What is swept through a block, at its end.
#[derive(Clone, Copy)]
struct Ends {
    to_bridge: f32,
    to_finger: f32,
    speed: f32,
    grip: f32,
    gain: f32,
}

#[derive(Clone, Copy)]
pub struct Control {
    substeps: u32,
    step: u32,
    /// The pitch for which the instrument was chosen, and where the finger is now.
    first_hz: f32,
    hz: f32,
    /// How far the bow has come up to its speed, from 0 to 1.
    attack: f32,
    leveller: Leveller,
    last: Option<Ends>,
}

impl Body for Control {
    type Prepared = Prepared;

    const NEEDS: Needs = Needs { assets: 0, states: 1 };

    fn prepare(patch: &Patch, materials: &Materials, _: Timing) -> Result<Prepared> {
        let family = Family::prepare(
            patch,
            [BowedString::Instrument.into(), BowedString::Recording.into()],
            materials,
        )?;
        Ok(Prepared { wood: Arc::new(Wood(family)), right: &RIGHT, state: body::shared_state(materials)? })
    }

    fn start(_: &Prepared, context: &BodyContext, _: Quality) -> Self {
        let (hz, rate) = (context.lowest_hz(MIDDLE_C_HZ) as f32, context.timing.rate() as f32);
        let wanted = (STEP_HZ / rate).round().max(1.0) * if hz < FINER_FROM_HZ { 1.0 } else { 2.0 };
        let substeps = wanted.min(hz * FINGER_STEPS as f32 / rate).max(1.0) as u32;
        Self { substeps, step: 0, first_hz: hz, hz, attack: 0.0, leveller: Leveller::default(), last: None }
    }

    fn can_play(&self, _: &Prepared, context: &BodyContext) -> bool {
        self.substeps == 1
            || self.step_hz(context.timing) < context.lowest_hz(MIDDLE_C_HZ) as f32 * FINGER_STEPS as f32
    }

    fn plan(
        &mut self,
        prepared: &Prepared,
        context: &BodyContext,
        exciter: &mut Exciter,
        slot: usize,
        plan: &mut Plan,
    ) -> Option<Outline> {
        let timing = context.timing;
        self.hz *= (context.lowest_hz(MIDDLE_C_HZ) as f32 / self.hz).powf(timing.approach(FINGER_S));
        let forces = exciter.play(context, self.hz.into());
        let excitation =
            forces.applied(MODE_MASS * timing.rate() as f32 / self.hz, 1.0 / LOUDEST.1, 1).excitation;
        let block = self.record(prepared, context, forces.bow.speed, exciter.bow_force());
        let cost = (FRAME + STEP * self.substeps as f32) * timing.frames as f32;
        let work = BodyWork {
            engine: BodyEngine::String,
            slices: 1,
            warps: STRING_WARPS,
            cost,
            excitation,
            state: &prepared.state,
            slot,
        };
        let outline = ShapeOutline { words: STRING_SLOPES, columns: 0, lowest_hz: self.hz, full_scale: 2.0 };
        plan.add_body(work, &block).then_some(Outline::Shape(outline))
    }

    fn picture(prepared: &Prepared) -> BodyPicture {
        BodyPicture::String(BowedString::Place.into(), prepared.wood.clone())
    }
}

impl Control {
    fn step_hz(&self, timing: Timing) -> f32 {
        timing.rate() as f32 * self.substeps as f32
    }

    fn record(
        &mut self,
        prepared: &Prepared,
        context: &BodyContext,
        bow_speed: f32,
        bow_force: f32,
    ) -> StringBlock {
        let BodyContext { timing, values, .. } = *context;
        let (rate, steps) = (timing.rate() as f32, timing.frames as u32 * self.substeps);
        let period = (self.step_hz(timing) / self.hz).clamp(3.0 * MARGIN_STEPS, FINGER_STEPS as f32);
        // The finger's pole delays the wave by this much, and takes a little of the fundamental too.
        let landed = (20.0 * bow_force).min(1.0);
        let lightness = landed * (1.0 - bow_force).max(0.0).powi(2);
        let lag = (ROUNDING * values[param::Body::Damping] + HAIR_ROUNDING * lightness) * period;
        let pole_loss = 0.5 * (TAU / period).powi(2) * lag * (lag + 1.0);
        let reflection = (pole_loss - context.loss_hz() as f32 / self.hz).exp().min(1.0 - 1e-5);
        let to_bridge =
            (values[BowedString::Place] * period).clamp(MARGIN_STEPS, BRIDGE_STEPS as f32 - MARGIN_STEPS);

        let attack_s = values[BowedString::Attack].max(LEAST_ATTACK_PERIODS / self.hz);
        self.attack =
            if bow_force > 0.0 { (self.attack + timing.block_s() / attack_s).min(1.0) } else { 0.0 };
        let speed = bow_speed * smoothstep(self.attack);
        let limit = speed * period / (to_bridge * (1.0 - ROSIN_SLIDING));
        let resonance = prepared.wood.resonance(values, self.first_hz, self.hz);
        let tone = Tone { hz: self.hz, corner_hz: CORNER_HARMONIC * self.hz, spread: 0.0 };
        let to = Ends {
            to_bridge,
            to_finger: period - to_bridge - lag,
            speed,
            grip: limit * (LIGHTEST_BOW * landed + FULL_BOW * bow_force).min(HEAVIEST_BOW),
            gain: LOUDEST.0 * LOUDEST.1 * self.leveller.advance(timing, &resonance, tone),
        };
        let last = self.last.replace(to);
        let from = last.unwrap_or(Ends { speed: 0.0, grip: 0.0, ..to });
        let sweep = |part: fn(&Ends) -> f32| Sweep {
            first: part(&from),
            slope: (part(&to) - part(&from)) / steps as f32,
        };

        let (resonators, [cosines, sines], step) = (resonance.resonators(rate), prepared.right, self.step);
        // A sampled ringing begins with only half of its first value.
        let direct = resonators.iter().enumerate().fold([0.0; 2], |[left, right], (k, mode)| {
            [
                left - 0.5 * mode.input[0],
                right - 0.5 * (cosines[k] * mode.input[0] - sines[k] * mode.input[1]),
            ]
        });
        self.step = step.wrapping_add(steps);
        let is_bowed = context.note.is_held && bow_force > 0.0 && values[param::Body::Choke] == 0.0;
        StringBlock {
            to_bridge: sweep(|ends| ends.to_bridge),
            to_finger: sweep(|ends| ends.to_finger),
            speed: sweep(|ends| ends.speed),
            grip: sweep(|ends| ends.grip),
            gain: sweep(|ends| ends.gain),
            substeps: self.substeps,
            step,
            carry: last.is_some().into(),
            period,
            reflection: if is_bowed { reflection.max(LEAST_BOWED_REFLECTION) } else { reflection },
            smoothing: 1.0 / (1.0 + lag),
            roughness: values[BowedString::Noise] * (self.step_hz(timing) / STEP_HZ).sqrt(),
            settling: TAU * SETTLING_HZ / rate,
            direct,
            resonators,
            right: *prepared.right,
        }
    }
}
