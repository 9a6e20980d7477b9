//! One note, from its key going down to its silence.

use super::layer::Layer;
use super::oscillators::Oscillators;
use crate::dsp::Timing;
use crate::dsp::envelope::{Adsr, Envelope};
use crate::dsp::units::{db_to_gain, note_to_hz};
use crate::engine::Plan;
use crate::engine::plan::MAX_FRAMES;
use crate::param::{Amp, Values, Voicing};

/// At velocity 100, a full-scale table then peaks at -18 dBFS.
const FULL_VELOCITY_GAIN: f32 = 0.2;
/// How long a stolen voice takes to fade.
const STEAL_S: f32 = 0.008;

/// In the order in which voices are given up.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Gate {
    Stolen,
    Released,
    /// The key is up, and a pedal holds the note.
    Pedalled,
    Down,
}

#[derive(Clone, Copy)]
pub struct Note {
    pub port: u8,
    pub channel: u8,
    pub key: u8,
    /// From 0 to 1.
    pub velocity: f32,
    /// Counts up with every note.
    pub serial: u64,
}

pub struct Voice {
    pub note: Note,
    pub layer: usize,
    gate: Gate,
    /// The frames of the coming block at which the note starts, is released and starts to fade.
    onset: Option<usize>,
    release_at: Option<usize>,
    fade_from: usize,
    /// Falls from 1 to 0 once the voice is stolen.
    presence: f32,
    /// At the end of the last block.
    gain: Option<f32>,
    envelope: Envelope,
    oscillators: Oscillators,
}

impl Voice {
    pub fn start(note: Note, layer: usize, values: &Values, seed: u32, frame: usize) -> Self {
        Self {
            note,
            layer,
            gate: Gate::Down,
            onset: Some(frame),
            release_at: None,
            fade_from: 0,
            presence: 1.0,
            gain: None,
            envelope: Envelope::start(),
            oscillators: Oscillators::start(values, seed, frame),
        }
    }

    pub fn gate(&self) -> Gate {
        self.gate
    }

    /// Moves the gate on, at a frame of the coming block. It never moves back.
    pub fn close(&mut self, gate: Gate, frame: usize) {
        if gate < self.gate {
            self.gate = gate;
            match gate {
                Gate::Released => self.release_at = Some(frame),
                Gate::Stolen => self.fade_from = frame,
                Gate::Pedalled | Gate::Down => {}
            }
        }
    }

    pub fn is_fresh(&self) -> bool {
        self.onset.is_some()
    }

    pub fn loudness(&self) -> f32 {
        self.envelope.level() * self.presence * self.gain.unwrap_or(0.0)
    }

    pub fn has_ended(&self) -> bool {
        self.envelope.has_ended() || self.presence == 0.0
    }

    /// Adds the voice to the plan, and returns its gain for each frame. `bend` is from -1 to 1.
    pub fn plan(&mut self, timing: Timing, layer: &Layer, bend: f32, plan: &mut Plan) -> [f32; MAX_FRAMES] {
        let values = layer.values.now();
        let hz = note_to_hz(f64::from(self.note.key) + f64::from(bend * values[Voicing::BendRange]));
        plan.add_voice();
        self.oscillators.plan(timing, values, &layer.sources, hz, plan);
        let mut amp = [0.0; MAX_FRAMES];
        self.fill_envelope(timing, values, &mut amp[..timing.frames]);
        self.apply_gain(values, &mut amp[..timing.frames]);
        if self.gate == Gate::Stolen {
            for gain in &mut amp[std::mem::take(&mut self.fade_from)..timing.frames] {
                self.presence = (self.presence - 1.0 / (STEAL_S * timing.rate() as f32)).max(0.0);
                *gain *= self.presence * self.presence * (3.0 - 2.0 * self.presence);
            }
        }
        amp
    }

    fn fill_envelope(&mut self, timing: Timing, values: &Values, amp: &mut [f32]) {
        let adsr = Adsr {
            attack_s: values[Amp::Attack],
            decay_s: values[Amp::Decay],
            sustain: values[Amp::Sustain],
            release_s: values[Amp::Release],
        };
        let mut from = self.onset.take().unwrap_or(0);
        if let Some(release_at) = self.release_at.take() {
            self.envelope.fill(&adsr, timing.rate(), &mut amp[from..release_at.max(from)]);
            self.envelope.release();
            from = release_at.max(from);
        }
        self.envelope.fill(&adsr, timing.rate(), &mut amp[from..]);
    }

    fn apply_gain(&mut self, values: &Values, amp: &mut [f32]) {
        let to = FULL_VELOCITY_GAIN
            * self.note.velocity.powf(2.0 * values[Amp::Velocity])
            * db_to_gain(values[Amp::Level]);
        let from = self.gain.replace(to).unwrap_or(to);
        let slope = (to - from) / amp.len() as f32;
        amp.iter_mut().enumerate().for_each(|(n, level)| *level *= from + slope * n as f32);
    }
}
