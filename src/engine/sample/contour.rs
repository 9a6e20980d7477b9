//! A zone's own envelopes and LFOs, a block at a time.

use crate::dsp::units::db_to_gain;
use crate::formats::instrument::{ENVELOPES, FALL_DB, LFOS, Setting, Settings, Shapes, Stage, Wave, concave};
use std::f32::consts::TAU;

/// Below this a zone has ended.
const SILENT_LEVEL: f32 = 3e-5;
const NO_TIME_S: f32 = 1e-6;

/// An envelope is the product of its rise and its level. The backend draws the first one's rise, to the frame.
#[derive(Clone, Copy)]
pub struct Contours {
    /// Below zero while the zone is delayed.
    age_s: f64,
    /// The age at which it was released.
    released_s: Option<f32>,
    /// The time of a fall that another note has forced on it.
    choke_s: Option<f32>,
    levels: [f32; ENVELOPES],
    lfo_turns: [f32; LFOS],
}

/// What they come to together.
#[derive(Default)]
pub struct Movement {
    pub gain: f32,
    pub pitch_cents: f32,
    pub cutoff_cents: f32,
}

impl Contours {
    pub fn new(age_s: f64) -> Self {
        Self { age_s, released_s: None, choke_s: None, levels: [1.0; _], lfo_turns: [0.0; _] }
    }

    pub fn is_released(&self) -> bool {
        self.released_s.is_some()
    }

    /// `in_s` is how far into the next block.
    pub fn release(&mut self, in_s: f32) {
        self.released_s.get_or_insert(self.age_s as f32 + in_s);
    }

    /// With no time, it takes as long as its release.
    pub fn choke(&mut self, time_s: Option<f32>) {
        self.release(0.0);
        self.choke_s = self.choke_s.into_iter().chain(time_s).reduce(f32::min);
    }

    pub fn is_choked(&self) -> bool {
        self.choke_s.is_some()
    }

    pub fn has_ended(&self, settings: &Settings) -> bool {
        let never_rose =
            self.released_s.is_some_and(|at_s| at_s < settings[Setting::Envelope(0, Stage::DelayS)]);
        never_rose || self.levels[0] < SILENT_LEVEL
    }

    /// The first envelope's rise at the next block's start, and what a frame adds to it. It counts between 0 and 1.
    pub fn rise(&self, settings: &Settings, frame_s: f32) -> [f32; 2] {
        let attack_s = settings[Setting::Envelope(0, Stage::AttackS)].max(frame_s);
        let since_s = self.rising_s(settings, 0) + frame_s;
        let is_rising = self.released_s.is_none_or(|at_s| f64::from(at_s) > self.age_s);
        [since_s / attack_s, if is_rising { frame_s / attack_s } else { 0.0 }]
    }

    /// For how long an envelope has been rising. A release stops that.
    fn rising_s(&self, settings: &Settings, index: usize) -> f32 {
        self.released_s.unwrap_or(f32::MAX).min(self.age_s as f32)
            - settings[Setting::Envelope(index, Stage::DelayS)]
    }

    /// `release_scale` multiplies the release times.
    pub fn advance(&mut self, seconds: f64, settings: &Settings, shapes: Shapes, release_scale: f32) {
        self.age_s += seconds;
        let (age_s, seconds) = (self.age_s as f32, seconds as f32);
        for (index, level) in self.levels.iter_mut().enumerate() {
            let stage = |stage| settings[Setting::Envelope(index, stage)].max(0.0);
            let (from_s, time_s, floor) = match self.released_s {
                Some(at_s) => (at_s, self.choke_s.unwrap_or(stage(Stage::ReleaseS) * release_scale), 0.0),
                None => {
                    let peak_ends_s = stage(Stage::DelayS) + stage(Stage::AttackS) + stage(Stage::HoldS);
                    (peak_ends_s, stage(Stage::DecayS), stage(Stage::Sustain).min(1.0))
                }
            };
            if *level > floor && age_s > from_s {
                let way = seconds.min(age_s - from_s) / time_s.max(NO_TIME_S);
                let is_straight = index > 0 && shapes == Shapes::SoundFont;
                *level =
                    if is_straight { *level - way } else { *level * db_to_gain(-FALL_DB * way.min(2.0)) }
                        .max(floor);
            }
        }
        for (index, turns) in self.lfo_turns.iter_mut().enumerate() {
            let running_s = (age_s - settings[Setting::Lfo(index, Wave::DelayS)]).clamp(0.0, seconds);
            let reached = *turns + running_s * settings[Setting::Lfo(index, Wave::Hz)].clamp(0.0, 100.0);
            *turns = reached - (reached as u32) as f32;
        }
    }

    pub fn movement(&self, settings: &Settings, shapes: Shapes) -> Movement {
        let (mut movement, mut gain_db) = (Movement::default(), settings[Setting::GainDb]);
        for (index, level) in self.levels.iter().enumerate().skip(1) {
            let stage = |stage| settings[Setting::Envelope(index, stage)];
            let rise = ((self.rising_s(settings, index) + NO_TIME_S) / stage(Stage::AttackS).max(NO_TIME_S))
                .clamp(0.0, 1.0);
            let level = level
                * if shapes == Shapes::SoundFont && rise < 1.0 { 1.0 - concave(1.0 - rise) } else { rise };
            movement.pitch_cents += level * stage(Stage::PitchCents);
            movement.cutoff_cents += level * stage(Stage::CutoffCents);
        }
        for (index, &turns) in self.lfo_turns.iter().enumerate().filter(|(_, turns)| **turns != 0.0) {
            let wave = |wave| settings[Setting::Lfo(index, wave)];
            let height = match shapes {
                Shapes::Sfz => (TAU * turns).sin(),
                Shapes::SoundFont => (4.0 * turns).min(2.0 - 4.0 * turns).max(4.0 * turns - 4.0),
            };
            let faded_in = (self.age_s as f32 - wave(Wave::DelayS)) / wave(Wave::FadeS).max(NO_TIME_S);
            let height = height * faded_in.clamp(0.0, 1.0);
            movement.pitch_cents += height * wave(Wave::PitchCents);
            movement.cutoff_cents += height * wave(Wave::CutoffCents);
            gain_db += height * wave(Wave::GainDb);
        }
        Movement { gain: self.levels[0] * db_to_gain(gain_db.clamp(-200.0, 100.0)), ..movement }
    }
}
