//! Turns an oscillator's parameters and a pitch into a swarm's plan, block by block.

use super::plan::{CLOCK_UNIT, Moment, SMALL_UNISON, Shape, Swarm, Tier};
use super::unison;
use super::wavetable::{BINS, Wavetable};
use crate::dsp::Timing;
use crate::dsp::units::cents_to_ratio;
use crate::engine::Plan;
use crate::engine::plan::JobKind;
use crate::param::{Osc, Values, Vary};
use std::f32::consts::TAU;

// What each variation spans at 1.
const STRAY_CENTS: f64 = 30.0;
const VIBRATO_CENTS: f64 = 40.0;
const DRIFT_S: f32 = 0.003;
const DELAY_S: f32 = 1.5;

/// Harmonics are played up to here, and the limit is set anew when a bend moves it out of the allowed range.
const TOP_HZ: f64 = 20_000.0;
const LOWEST_TOP_HZ: f64 = 18_000.0;
/// With more harmonics than this, straight lines would leave images above -70 dB.
const MOST_LINEAR_HARMONICS: u32 = 320;

const TURN: f64 = 4_294_967_296.0;

/// What a swarm is to do in one block.
pub struct Direction<'a> {
    pub values: &'a Values,
    /// Which oscillator's parameters to read.
    pub osc: usize,
    /// The table and the other table.
    pub tables: &'a [Wavetable; 2],
    /// The pitch and level to reach by the block's end.
    pub hz: f64,
    pub level: f32,
}

/// One swarm through the life of its note.
#[derive(Clone, Copy)]
pub struct Control {
    /// The last block's plan, with the phase and the integrals moved on to its end.
    swarm: Swarm,
    step: f64,
    apart_turns: f32,
    age_frames: i64,
    started: bool,
}

impl Control {
    /// A swarm that begins `onset` frames into the next block.
    pub fn new(seed: u32, count: u32, vary_phase: f32, onset: usize) -> Self {
        let mut swarm = Swarm { spacing: [1.0, 0.0, 0.0], ..Swarm::default() };
        unison::lay_out(&mut swarm, seed, count, vary_phase);
        Self { swarm, step: 0.0, apart_turns: 0.0, age_frames: -(onset as i64), started: false }
    }

    pub fn plan(&mut self, timing: Timing, direction: &Direction, plan: &mut Plan) {
        let Direction { values, osc, tables, hz, .. } = *direction;
        let step = (hz / timing.rate()).min(0.499) * TURN;
        let detune = cents_to_ratio(f64::from(values[Osc::Detune.of(osc)]));
        let stray = (cents_to_ratio(STRAY_CENTS) - 1.0) * f64::from(values[Vary::Detune.of(osc)]);
        // The pitch offsets of a full share of each integral. Stray shares are signed, so they reach only half.
        let offsets = [detune - 1.0, 1.0 / detune - 1.0, 2.0 * stray];
        let sharpest = detune
            + stray
            + 1.25 * vibrato_depth(direction)
            + 0.01 * f64::from(values[Vary::PhaseDrift.of(osc)]);
        if !self.started {
            self.step = step;
            self.advance(step, offsets, self.age_frames);
            self.swarm.to = self.moment(timing, direction, sharpest);
            self.started = true;
        }
        let frames = timing.frames as i64;
        self.age_frames += frames;
        self.apart_turns += ((offsets[0] + stray) * step / TURN) as f32 * frames as f32;
        self.swarm.from = self.swarm.to;
        self.swarm.to = self.moment(timing, direction, sharpest);

        let mean_step = (self.step + step) / 2.0;
        let chirp = ((step - self.step) / (2 * frames) as f64).round();
        let vibrato_rad = TAU * values[Vary::VibratoRate.of(osc)] / timing.rate() as f32 / CLOCK_UNIT as f32;
        let swarm = &mut self.swarm;
        swarm.step = self.step.round() as u32;
        swarm.chirp = chirp as i32 as u32;
        swarm.glide = (chirp / mean_step.max(1.0)) as f32;
        [swarm.sharp_step, swarm.flat_step, swarm.stray_step] =
            offsets.map(|offset| (offset * mean_step / 65536.0) as f32);
        swarm.vibrato_curve = -vibrato_rad * vibrato_rad / 4.0 * TURN as f32;
        swarm.per_frame = 1.0 / frames as f32;
        [swarm.table, swarm.other_table] = [tables[0].refer(plan), tables[1].refer(plan)];
        choose_method(swarm);
        plan.add_sources(JobKind::Swarm, swarm, swarm.sections);

        // Exactly where the backends' parabola ends, so that the next block joins it.
        let whole_mean_step = self.step.round() + chirp * frames as f64;
        self.advance(whole_mean_step, offsets, frames);
        self.step = step;
    }

    fn advance(&mut self, mean_step: f64, offsets: [f64; 3], frames: i64) {
        let swarm = &mut self.swarm;
        swarm.phase = swarm.phase.wrapping_add((mean_step.round() as i64 * frames) as u32);
        for (integral, offset) in
            [&mut swarm.sharp, &mut swarm.flat, &mut swarm.stray].into_iter().zip(offsets)
        {
            *integral = integral.wrapping_add_signed((offset * mean_step * 65536.0) as i64 * frames);
        }
    }

    /// The moment that follows `self.swarm.to`.
    fn moment(&self, timing: Timing, direction: &Direction, sharpest: f64) -> Moment {
        let Direction { values, osc, hz, level, .. } = *direction;
        let vary = |what: Vary| values[what.of(osc)];
        let last = &self.swarm.to;
        let tick = |clock: u32, rate: Vary| {
            clock.wrapping_add(
                (vary(rate) * timing.block_s() * (TURN as f32 / CLOCK_UNIT as f32)).round() as u32
            )
        };
        // These depths are phases, and a phase that moves quickly is heard as a swoop, so they follow slowly.
        let follow = |from: f32, to: f32, time_s: f32| {
            if self.started { from + (to - from) * timing.approach(time_s) } else { to }
        };
        let vibrato_turns = (vibrato_depth(direction) * hz) as f32 / (TAU * vary(Vary::VibratoRate));
        let mut moment = Moment {
            vibrato_clock: tick(last.vibrato_clock, Vary::VibratoRate),
            drift_clock: tick(last.drift_clock, Vary::DriftRate),
            tremolo_clock: tick(last.tremolo_clock, Vary::TremoloRate),
            sounding: self.swarm.count,
            vibrato_turns: follow(last.vibrato_turns, vibrato_turns, 0.06),
            drift_turns: follow(last.drift_turns, vary(Vary::PhaseDrift) * DRIFT_S * hz as f32, 0.4),
            tremolo: vary(Vary::Tremolo),
            pan_drift: vary(Vary::PanDrift),
            spread: values[Osc::Spread.of(osc)],
            stray_pan: vary(Vary::Spread),
            // Short of ±1, where a unison of one or two would have no oscillator left.
            blend: 1.9 * (values[Osc::Blend.of(osc)] - 0.5),
            delay_s: vary(Vary::Delay) * DELAY_S,
            envelope: vary(Vary::Envelope),
            age_s: (self.age_frames.max(0) as f64 / timing.rate()) as f32,
            gain: 0.0,
            unused: 0,
            shape: Shape {
                position: values[Osc::Position.of(osc)],
                position_spread: vary(Vary::Position),
                other_share: vary(Vary::Table),
                harmonics: harmonics(last.shape.harmonics, hz, sharpest, timing.rate()),
            },
        };
        moment.gain = level * unison::gain(&self.swarm, &moment, self.apart_turns);
        moment
    }
}

/// As a share of the pitch.
fn vibrato_depth(direction: &Direction) -> f64 {
    (cents_to_ratio(VIBRATO_CENTS) - 1.0) * f64::from(direction.values[Vary::Vibrato.of(direction.osc)])
}

/// How many harmonics to play. Changing the number costs a cross-fade, so the last one is kept while it will do:
/// while the note is bright enough, and no harmonic of the sharpest oscillator folds back into hearing.
fn harmonics(last: u32, hz: f64, sharpest: f64, rate: f64) -> u32 {
    let ceiling_hz = (rate - TOP_HZ).min(24_000.0) / sharpest;
    let up_to = |top_hz: f64| ((top_hz.min(ceiling_hz) / hz) as u32).min(BINS as u32 - 1);
    if (up_to(LOWEST_TOP_HZ)..=up_to(1.05 * TOP_HZ)).contains(&last) { last } else { up_to(TOP_HZ) }
}

fn choose_method(swarm: &mut Swarm) {
    let shapes = [swarm.from.shape, swarm.to.shape];
    let fine =
        swarm.count <= SMALL_UNISON || shapes.iter().any(|shape| shape.harmonics > MOST_LINEAR_HARMONICS);
    swarm.tier = if fine { Tier::Quintic } else { Tier::Linear } as u32;
    swarm.morphing = u32::from(shapes[0] != shapes[1]);
    // Sections that differ in timbre must keep their members; the others only share out the work.
    let varied = shapes.iter().any(|shape| shape.position_spread > 0.0 || shape.other_share > 0.0);
    swarm.sections = match (varied, swarm.count) {
        (true, ..1024) => swarm.count.min(8),
        (true, _) => 16,
        (false, count) => count.div_ceil(if fine { 64 } else { 256 }).min(16),
    };
}
