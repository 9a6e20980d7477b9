//! Turns an oscillator's parameters and a pitch into an ensemble's record, block by block.

use super::cpu;
use super::picture::EnsemblePicture;
use super::plan::{DESKS, Desks, ENSEMBLE_JOBS, EnsembleBlock, JOB_DESKS, Manner};
use super::player::Desk;
use super::slide::Slide;
use crate::dsp::Timing;
use crate::dsp::random::{bipolar, hash};
use crate::dsp::units::{MIDDLE_C_HZ, cents_to_ratio, db_to_gain};
use crate::engine::pages::{Lease, Pages};
use crate::engine::picture::SourcePicture;
use crate::engine::registry::SourceEngine;
use crate::engine::resonance::{Family, Leveller, Resonance, Tone};
use crate::engine::source::{Source, SourceContext, Start};
use crate::engine::unison::{self, Settings, Target};
use crate::engine::{Cost, Materials, Needs, Plan, Price};
use crate::param::{Ensemble, Patch, Players, Values};
use anyhow::Result;
use std::f32::consts::TAU;
use std::sync::Arc;

const SOUND_METRES_A_SECOND: f32 = 343.0;
/// From the listener to the front row, and the way through air and other players that halves the treble's corner.
const FRONT_ROW_M: f32 = 8.0;
const DULLING_M: f32 = 25.0;
/// From the softest playing to the loudest, and the RMS of that.
const DYNAMIC_RANGE_DB: f32 = 24.0;
const LOUDEST: f32 = 0.8;
/// At a `variety` of 1.
const MOST_VARIETY: f32 = 0.15;
/// A pulse's spectrum is a bell that is 4 dB down here. At 44.1 kHz its aliases are then 70 dB below a sawtooth's partials.
const PULSE_HZ: f32 = 7000.0;
/// The area of (1 - t²)³².
const PULSE_AREA: f32 = 0.309_72;
/// Above this, more than two pulses would overlap.
const HIGHEST_HZ: f64 = 12_600.0;
/// From one note to the next, a player is up to this much earlier or later, and all of them waver up to this share faster
/// or slower.
const TAKE_S: f32 = 70e-6;
const PACE_SPREAD: f32 = 0.05;
const LEAK_HZ: f32 = 15.0;
/// A `noise` of 1 has as much power as the harmonics have, at this frequency.
const NOISE_MATCH_HZ: f32 = 5000.0;

/// For a frame: of a player, of a desk, and of each of the desk's modes.
const PLAYER: Cost = Cost { gpu_clocks: 0.36, cpu_ns: 0.85 };
const DESK: Cost = Cost { gpu_clocks: 0.9, cpu_ns: 2.0 };
const MODE: Cost = Cost { gpu_clocks: 0.1, cpu_ns: 0.13 };
/// The desks that are rendered together, so that one costs as much as all of them.
const ROW: Cost = Cost { gpu_clocks: JOB_DESKS as f32, cpu_ns: cpu::LANES as f32 };

/// What one oscillator of a sound reads.
pub struct Prepared {
    pub(super) casting: Casting,
    pages: Arc<Pages<Desks>>,
}

/// Who plays, and which oscillator's parameters say how.
#[derive(Clone)]
pub(super) struct Casting {
    pub osc: usize,
    family: Arc<Family>,
}

impl Casting {
    /// Of the mean size.
    pub fn resonance(&self, values: &Values, first_hz: f64, hz: f64) -> Resonance {
        let value = |row: Ensemble| values[row.of(self.osc)];
        self.family
            .resonance(first_hz as f32, hz as f32, value(Ensemble::Vowel))
            .resized(value(Ensemble::Size))
    }

    pub fn tone(&self, values: &Values, hz: f64) -> Tone {
        let value = |row: Ensemble| values[row.of(self.osc)];
        let corner_hz = self.family.corner_hz(value(Ensemble::Dynamics));
        Tone { hz: hz as f32, corner_hz, spread: MOST_VARIETY * value(Ensemble::Variety) }
    }

    /// How long after the note the last tap of the slide follows.
    fn lag_s(&self, values: &Values) -> f32 {
        values[Players::Slide.of(self.osc)] + values[Players::Depth.of(self.osc)] / SOUND_METRES_A_SECOND
    }

    fn manner(&self, values: &Values, hz: f64, take: u32) -> Manner {
        let value = |row: Players| values[row.of(self.osc)];
        let delay_s = value(Players::Depth) / SOUND_METRES_A_SECOND;
        Manner {
            take,
            take_turns: TAKE_S * hz as f32,
            entry_s: value(Players::Entry),
            scoop_hz: (hz - hz / cents_to_ratio(value(Players::Scoop).into())) as f32,
            vibrato_delay_s: value(Players::VibratoDelay),
            delay_s,
            farther: value(Players::Depth) / FRONT_ROW_M,
            duller: value(Players::Depth) / DULLING_M,
            seat_share: delay_s / self.lag_s(values).max(1e-9),
            unused: [0; _],
        }
    }
}

/// One ensemble through the life of its note.
#[derive(Clone, Copy)]
pub struct Oscillator {
    unison: unison::Control,
    manner: Manner,
    slide: Slide,
    leveller: Leveller,
    lease: Lease<ENSEMBLE_JOBS>,
    /// The pitch for which the players were chosen.
    first_hz: f64,
    /// Makes up for the desks' distances.
    seat_gain: f32,
    frame: u32,
}

impl Source for Oscillator {
    type Prepared = Prepared;

    const NEEDS: Needs = Needs { assets: 0, states: 1 };

    fn prepare(patch: &Patch, osc: usize, materials: &Materials) -> Result<Prepared> {
        let family =
            Family::prepare(patch, [Ensemble::Instrument.of(osc), Ensemble::Recording.of(osc)], materials)?;
        Ok(Prepared { casting: Casting { osc, family: family.into() }, pages: Pages::shared(materials)? })
    }

    fn start(prepared: &Prepared, start: Start, context: &SourceContext) -> Self {
        Self::new(&prepared.casting, start, context)
    }

    fn plan(&mut self, prepared: &Prepared, context: &SourceContext, plan: &mut Plan) {
        let resonance = self.resonance(&prepared.casting, context);
        let frames = context.timing.frames as f32;
        let desk = (DESK + MODE * resonance.modes().len() as f32) * frames;
        let price = Price {
            player: plan.meter.amount(PLAYER * frames),
            group: plan.meter.amount(desk),
            groups: DESKS as u32,
        };
        let had = self.unison.sounding().unwrap_or(0);
        let sounding = self.thin(price, had, plan);

        let jobs = sounding.max(had).div_ceil(JOB_DESKS as u32).min(ENSEMBLE_JOBS as u32);
        let (memory, kept) = prepared.pages.renew(&mut self.lease, jobs, plan);
        let block = self.advance(&prepared.casting, context, &resonance, sounding);
        let block = EnsembleBlock { memory, kept, pages: self.lease.pages, ..block };
        plan.add_sources(SourceEngine::Ensemble, &block, self.lease.count);
    }

    fn picture(prepared: &Prepared) -> SourcePicture {
        SourcePicture::Players(Arc::new(EnsemblePicture(prepared.casting.clone())))
    }
}

impl Oscillator {
    pub(super) fn new(casting: &Casting, start: Start, context: &SourceContext) -> Self {
        let hz = context.target.hz.min(HIGHEST_HZ);
        let key = (12.0 * (hz / MIDDLE_C_HZ).log2()).round() as i32;
        let people = hash(key as u32 ^ hash(casting.osc as u32 + 1));
        // Players in different seats are never heard in step.
        let settings = Settings { phase: 1.0, ..*context.target.settings };
        let manner = casting.manner(context.values, hz, start.seed);
        let desks = start.count.min(DESKS as u32);
        let power: f32 = (0..desks).map(|desk| Desk::of(desk).nearness(&manner).powi(2)).sum();
        Self {
            unison: unison::Control::new(people, start.count, &settings, context.onset),
            manner,
            slide: Slide::new(context.timing, hz),
            leveller: Leveller::default(),
            lease: Lease::NONE,
            first_hz: hz,
            seat_gain: (desks as f32 / power).sqrt(),
            frame: 0,
        }
    }

    /// How many players the block can afford. They come and go by whole rows.
    fn thin(&self, each: Price, had: u32, plan: &mut Plan) -> u32 {
        let (row, count) = (plan.meter.amount(ROW), self.unison.count());
        let price =
            Price { player: each.player * row, group: each.group * row, groups: each.groups / row as u32 };
        let [wanted, had] = [count, had].map(|players| players.div_ceil(row as u32));
        let rows = plan.meter.grant(wanted, price, had, price).sounding;
        plan.meter.spend(price, had, rows);
        count.min(rows * row as u32)
    }

    pub(super) fn resonance(&self, casting: &Casting, context: &SourceContext) -> Resonance {
        casting.resonance(context.values, self.first_hz, context.target.hz)
    }

    /// Moves on by a block, at whose end `sounding` players are left. The record has no memory yet.
    pub(super) fn advance(
        &mut self,
        casting: &Casting,
        context: &SourceContext,
        resonance: &Resonance,
        sounding: u32,
    ) -> EnsembleBlock {
        let SourceContext { timing, values, target, .. } = *context;
        let (hz, rate) = (target.hz.min(HIGHEST_HZ), timing.rate() as f32);
        let (tone, dynamics) = (casting.tone(values, hz), values[Ensemble::Dynamics.of(casting.osc)]);
        let heard = Tone { spread: if self.unison.count() > 1 { tone.spread } else { 0.0 }, ..tone };
        let gain = LOUDEST * db_to_gain(DYNAMIC_RANGE_DB * (dynamics - 1.0)) * self.seat_gain;
        let level = target.level * gain * self.leveller.advance(timing, resonance, heard);
        let pace = |which: u32| 1.0 + PACE_SPREAD * bipolar(hash(self.manner.take ^ which));
        let Settings { vibrato_hz, drift_hz, .. } = *target.settings;
        let settings =
            Settings { vibrato_hz: vibrato_hz * pace(0), drift_hz: drift_hz * pace(1), ..*target.settings };
        let (pulse_width, frame) = (8.0 * rate / (TAU * PULSE_HZ), self.frame);
        self.frame = frame.wrapping_add(timing.frames as u32);
        EnsembleBlock {
            unison: self.unison.advance(timing, &Target { settings: &settings, hz, level }, sounding),
            manner: self.manner,
            taps: self.slide.advance(timing, hz, casting.lag_s(values)),
            memory: Default::default(),
            pages: [0; _],
            kept: 0,
            frame,
            pulse_width,
            pulse_height: 1.0 / (PULSE_AREA * pulse_width),
            leak: TAU * LEAK_HZ / rate,
            corner: TAU * tone.corner_hz / rate,
            noise: noise_gain(timing, tone, values[Ensemble::Noise.of(casting.osc)]),
            variety: tone.spread,
            modes: resonance.modes().len().next_multiple_of(4) as u32,
            resonators: resonance.resonators(rate),
        }
    }
}

/// For noise that has a power of 1/9, as the backends' has. It falls with the tone at 1 kHz and not with its treble, so
/// soft playing is breathier.
fn noise_gain(timing: Timing, Tone { hz, corner_hz, .. }: Tone, amount: f32) -> f32 {
    let sawtooth_density = 2.0 * hz / (TAU * NOISE_MATCH_HZ).powi(2);
    amount / (1.0 + (1000.0 / corner_hz).powi(2))
        * 3.0
        * (sawtooth_density * 0.5 * timing.rate() as f32).sqrt()
}
