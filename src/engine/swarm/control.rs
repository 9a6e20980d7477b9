//! Turns an oscillator's settings and a pitch into a swarm's plan, block by block.

use super::budget::{Budget, Wish};
use super::plan::{CLOCK_UNIT, Moment, SHELVES, SMALL_UNISON, Shape, Swarm, Tier};
use super::wavetable::{BINS, Wavetable};
use super::{Settings, unison};
use crate::dsp::Timing;
use crate::engine::Plan;
use crate::engine::plan::JobKind;
use std::f32::consts::TAU;

/// Harmonics are played up to here, and the limit is set anew when a bend moves it out of the allowed range.
const TOP_HZ: f64 = 20_000.0;
const LOWEST_TOP_HZ: f64 = 18_000.0;
/// With more harmonics than this, straight lines would leave images above -70 dB.
const MOST_LINEAR_HARMONICS: u32 = 320;

const TURN: f64 = 4_294_967_296.0;

/// What a swarm is to do in one block.
pub struct Direction<'a> {
    pub settings: &'a Settings,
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
    /// How many swarms share the note's sections.
    siblings: u32,
    first_shelf: Option<u32>,
    budget: Budget,
    started: bool,
}

impl Control {
    /// A swarm that begins `onset` frames into the next block. Below zero, its note began earlier.
    pub fn new(seed: u32, count: u32, settings: &Settings, onset: i64) -> Self {
        let mut swarm = Swarm { spacing: settings.spacing, ..Swarm::default() };
        unison::lay_out(&mut swarm, seed, count, settings.phase);
        Self {
            swarm,
            step: 0.0,
            apart_turns: 0.0,
            age_frames: -onset,
            siblings: 1,
            first_shelf: None,
            budget: Budget::default(),
            started: false,
        }
    }

    /// As one of the pitches of a stack.
    pub fn among(self, siblings: u32) -> Self {
        Self { siblings, ..self }
    }

    /// How many oscillators sound at the start of the next block, unless that is the first.
    pub fn sounding(&self) -> Option<u32> {
        self.started.then_some(self.swarm.to.sounding)
    }

    /// Adds the next block to the plan's current voice, thinned as the plan's meter says.
    pub fn plan(&mut self, timing: Timing, direction: &Direction, tables: [&Wavetable; 2], plan: &mut Plan) {
        let last = self.swarm.to.shape;
        let shape = self.shape(timing, direction);
        let shapes = [if self.started { last } else { shape }, shape];
        let fine = self.swarm.count <= SMALL_UNISON
            || shapes.iter().any(|shape| shape.harmonics > MOST_LINEAR_HARMONICS);
        let (sections, had) = (self.sections(&shapes, fine), self.sounding());
        let wish = Wish {
            count: self.swarm.count,
            sounding: had,
            sections,
            is_fine: fine,
            is_warped: !shape.warps.are_off(),
            changes_shape: shapes[0] != shapes[1],
        };
        let allowed = self.budget.allow(&wish, timing, &mut plan.meter);
        let mut swarm = self.advance(timing, direction, allowed.sounding);
        if !allowed.changes_shape {
            (swarm.to.shape, self.swarm.to.shape) = (shapes[0], shapes[0]);
        }

        self.first_shelf = plan.shelves.take(self.first_shelf, sections);
        let swarm = Swarm {
            first_shelf: self.first_shelf.unwrap_or(SHELVES as u32),
            table: tables[0].refer(plan),
            other_table: tables[1].refer(plan),
            sections,
            tier: if fine { Tier::Quintic } else { Tier::Linear } as u32,
            morphing: u32::from(allowed.changes_shape),
            ..swarm
        };
        plan.add_sources(JobKind::Swarm, &swarm, sections.min(allowed.sounding.max(had.unwrap_or(0))));
    }

    /// Moves on by a block, at whose end `sounding` oscillators are left. The record has no tables or sections.
    pub fn advance(&mut self, timing: Timing, direction: &Direction, sounding: u32) -> Swarm {
        let Direction { settings, hz, .. } = *direction;
        let step = (hz / timing.rate()).min(0.499) * TURN;
        // The pitch offsets of a full share of each integral. Stray shares are signed, so they reach only half.
        let offsets = [settings.detune, 1.0 / (1.0 + settings.detune) - 1.0, 2.0 * settings.stray];
        let parting_turns = ((settings.detune + settings.stray) * step / TURN) as f32;
        if !self.started {
            self.step = step;
            self.accumulate(step, offsets, self.age_frames);
            self.apart_turns = parting_turns * self.age_frames.max(0) as f32;
            self.swarm.to = self.moment(timing, direction, sounding, self.age_frames.max(0));
            self.started = true;
        }
        let frames = timing.frames as i64;
        self.age_frames += frames;
        self.apart_turns += parting_turns * frames as f32;
        self.swarm.from = self.swarm.to;
        self.swarm.to = self.moment(timing, direction, sounding, frames);

        let mean_step = (self.step + step) / 2.0;
        let chirp = ((step - self.step) / (2 * frames) as f64).round();
        let vibrato_rad = TAU * settings.vibrato_hz / timing.rate() as f32 / CLOCK_UNIT as f32;
        let [sharp_step, flat_step, stray_step] = offsets.map(|offset| (offset * mean_step / 65536.0) as f32);
        let swarm = Swarm {
            step: self.step.round() as u32,
            chirp: chirp as i32 as u32,
            glide: (chirp / mean_step.max(1.0)) as f32,
            sharp_step,
            flat_step,
            stray_step,
            vibrato_curve: -vibrato_rad * vibrato_rad / 4.0 * TURN as f32,
            per_frame: 1.0 / frames as f32,
            ..self.swarm
        };
        // To exactly where the backends' parabola ends, so that the next block joins it.
        self.accumulate(self.step.round() + chirp * frames as f64, offsets, frames);
        self.step = step;
        swarm
    }

    fn accumulate(&mut self, mean_step: f64, offsets: [f64; 3], frames: i64) {
        let swarm = &mut self.swarm;
        swarm.phase = swarm.phase.wrapping_add((mean_step.round() as i64).wrapping_mul(frames) as u32);
        for (integral, offset) in
            [&mut swarm.sharp, &mut swarm.flat, &mut swarm.stray].into_iter().zip(offsets)
        {
            *integral =
                integral.wrapping_add_signed(((offset * mean_step * 65536.0) as i64).wrapping_mul(frames));
        }
    }

    /// The moment that comes `frames` after `self.swarm.to`.
    fn moment(&self, timing: Timing, direction: &Direction, sounding: u32, frames: i64) -> Moment {
        let Direction { settings, hz, level } = *direction;
        let last = &self.swarm.to;
        let ticks_a_hz = frames as f64 / timing.rate() * TURN / f64::from(CLOCK_UNIT);
        let tick = |clock: u32, rate_hz: f32| {
            clock.wrapping_add((f64::from(rate_hz) * ticks_a_hz + 0.5) as u64 as u32)
        };
        // These depths are phases, and a phase that moves quickly is heard as a swoop, so they follow slowly.
        let follow = |from: f32, to: f32, time_s: f32| {
            if self.started { from + (to - from) * timing.approach(time_s) } else { to }
        };
        let vibrato_turns = (settings.vibrato * hz) as f32 / (TAU * settings.vibrato_hz.max(0.1));
        let mut moment = Moment {
            vibrato_clock: tick(last.vibrato_clock, settings.vibrato_hz),
            drift_clock: tick(last.drift_clock, settings.drift_hz),
            tremolo_clock: tick(last.tremolo_clock, settings.tremolo_hz),
            sounding,
            vibrato_turns: follow(last.vibrato_turns, vibrato_turns, 0.06),
            drift_turns: follow(last.drift_turns, settings.drift_s * hz as f32, 0.4),
            tremolo: settings.tremolo,
            pan_drift: settings.pan_drift,
            spread: settings.spread,
            stray_pan: settings.stray_pan,
            blend: settings.blend,
            delay_s: settings.delay_s,
            envelope: settings.envelope,
            age_s: (self.age_frames.max(0) as f64 / timing.rate()) as f32,
            gain: 0.0,
            unused: 0,
            shape: self.shape(timing, direction),
        };
        moment.gain = level * unison::gain(&self.swarm, &moment, self.apart_turns);
        moment
    }

    /// Changing the number of harmonics costs a cross-fade, so the last one is kept while it will do: while the note
    /// is bright enough, and no harmonic of the sharpest oscillator folds back into hearing.
    fn shape(&self, timing: Timing, direction: &Direction) -> Shape {
        let ceiling_hz = (timing.rate() - TOP_HZ).min(24_000.0) / direction.settings.sharpest();
        let up_to = |top_hz: f64| ((top_hz.min(ceiling_hz) / direction.hz) as u32).min(BINS as u32 - 1);
        let last = self.swarm.to.shape.harmonics;
        let will_do = self.started && (up_to(LOWEST_TOP_HZ)..=up_to(1.05 * TOP_HZ)).contains(&last);
        Shape { harmonics: if will_do { last } else { up_to(TOP_HZ) }, ..direction.settings.shape }
    }

    /// Sections that differ in timbre must keep their members; the others only share out the work.
    fn sections(&self, shapes: &[Shape; 2], fine: bool) -> u32 {
        let count = self.swarm.count;
        let varied = shapes.iter().any(Shape::differs_by_section);
        let most =
            if varied && (count + 1) * self.siblings <= 1024 { 8u32 } else { 16 }.div_ceil(self.siblings);
        most.min(if varied { count } else { count.div_ceil(if fine { 64 } else { 256 }) })
    }
}
