//! Turns a unison's settings and a pitch into its record, block by block.

use super::plan::{CLOCK_UNIT, Endpoint, Unison};
use super::{Settings, layout};
use crate::dsp::Timing;
use std::f32::consts::TAU;

const TURN: f64 = 4_294_967_296.0;

/// What a unison is to reach by the block's end.
#[derive(Clone, Copy)]
pub struct Target<'a> {
    pub settings: &'a Settings,
    pub hz: f64,
    pub level: f32,
}

/// One unison through the life of its note.
#[derive(Clone, Copy)]
pub struct Control {
    /// The last block's record, with the phase and the integrals moved on to its end.
    unison: Unison,
    step: f64,
    /// How far detuning has taken the outermost players from the note.
    apart_turns: f32,
    age_frames: i64,
    started: bool,
}

impl Control {
    /// A unison of `count` that begins `onset` frames into the next block. Below zero, its note began earlier.
    pub fn new(seed: u32, count: u32, settings: &Settings, onset: i64) -> Self {
        let mut unison = Unison { spacing: settings.spacing, ..Unison::default() };
        layout::lay_out(&mut unison, seed, count, settings.phase);
        Self { unison, step: 0.0, apart_turns: 0.0, age_frames: -onset, started: false }
    }

    /// As if it had ended the last block at a level of 0.
    pub fn silenced(mut self) -> Self {
        self.unison.to.gain = 0.0;
        self
    }

    /// How many players it has when nothing is thinned.
    pub fn count(&self) -> u32 {
        self.unison.count
    }

    /// How many players sound at the start of the next block, unless that is the first.
    pub fn sounding(&self) -> Option<u32> {
        self.started.then_some(self.unison.to.sounding)
    }

    /// Moves on by a block, at whose end `sounding` players are left.
    pub fn advance(&mut self, timing: Timing, target: &Target, sounding: u32) -> Unison {
        let Target { settings, hz, .. } = *target;
        let step = (hz / timing.rate()).min(0.499) * TURN;
        // The pitch offsets of a full share of each integral. Stray shares are signed, so they reach only half.
        let offsets = [settings.detune, 1.0 / (1.0 + settings.detune) - 1.0, 2.0 * settings.stray];
        let parting_turns = ((settings.detune + settings.stray) * step / TURN) as f32;
        if !self.started {
            self.step = step;
            self.accumulate(step, offsets, self.age_frames);
            self.apart_turns = parting_turns * self.age_frames.max(0) as f32;
            self.unison.to = self.endpoint(timing, target, sounding, self.age_frames.max(0));
            self.started = true;
        }
        let frames = timing.frames as i64;
        self.age_frames += frames;
        self.apart_turns += parting_turns * frames as f32;
        self.unison.from = self.unison.to;
        self.unison.to = self.endpoint(timing, target, sounding, frames);

        let mean_step = (self.step + step) / 2.0;
        let chirp = ((step - self.step) / (2 * frames) as f64).round();
        let vibrato_rad = TAU * settings.vibrato_hz / timing.rate() as f32 / CLOCK_UNIT as f32;
        let [sharp_step, flat_step, stray_step] = offsets.map(|offset| (offset * mean_step / 65536.0) as f32);
        let unison = Unison {
            step: self.step.round() as u32,
            chirp: chirp as i32 as u32,
            glide: (chirp / mean_step.max(1.0)) as f32,
            sharp_step,
            flat_step,
            stray_step,
            vibrato_curve: -vibrato_rad * vibrato_rad / 4.0 * TURN as f32,
            per_frame: 1.0 / frames as f32,
            ..self.unison
        };
        // To exactly where the backends' parabola ends, so that the next block joins it.
        self.accumulate(self.step.round() + chirp * frames as f64, offsets, frames);
        self.step = step;
        unison
    }

    fn accumulate(&mut self, mean_step: f64, offsets: [f64; 3], frames: i64) {
        let unison = &mut self.unison;
        unison.phase = unison.phase.wrapping_add((mean_step.round() as i64).wrapping_mul(frames) as u32);
        for (integral, offset) in
            [&mut unison.sharp, &mut unison.flat, &mut unison.stray].into_iter().zip(offsets)
        {
            *integral =
                integral.wrapping_add_signed(((offset * mean_step * 65536.0) as i64).wrapping_mul(frames));
        }
    }

    /// The state that comes `frames` after `self.unison.to`.
    fn endpoint(&self, timing: Timing, target: &Target, sounding: u32, frames: i64) -> Endpoint {
        let Target { settings, hz, level } = *target;
        let last = &self.unison.to;
        let ticks_a_hz = frames as f64 / timing.rate() * TURN / f64::from(CLOCK_UNIT);
        let tick = |clock: u32, rate_hz: f32| {
            clock.wrapping_add((f64::from(rate_hz) * ticks_a_hz + 0.5) as u64 as u32)
        };
        // These depths are phases, and a phase that moves quickly is heard as a swoop, so they follow slowly.
        let follow = |from: f32, to: f32, time_s: f32| {
            if self.started { from + (to - from) * timing.approach(time_s) } else { to }
        };
        let vibrato_turns = (settings.vibrato * hz) as f32 / (TAU * settings.vibrato_hz.max(0.1));
        let mut endpoint = Endpoint {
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
        };
        endpoint.gain = level * layout::gain(&self.unison, &endpoint, self.apart_turns);
        endpoint
    }
}
