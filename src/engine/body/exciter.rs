//! From the key to a force: the stroke, the bow and the oscillators' drive, and how long the body rings after them.

use super::context::{BodyContext, FADED};
use super::plan::{Bow, Excitation};
use crate::param::{self, Tool};

/// A body is let go 80 dB below a full stroke.
const SILENT: f32 = 1e-4;
/// How long the softest and the hardest mallet touch a body tuned to middle C.
const CONTACT_S: [f64; 2] = [3.5e-3, 0.08e-3];
/// The longest that a pluck pulls before it lets go, which is heard as latency.
const PULL_S: f64 = 0.004;
/// The bow takes about this long to land and to lift.
const BOW_CHANGE_S: f32 = 0.015;
/// The grip of a full bow over its speed, for a unit of mass and a second.
const BOW_GRIP_HZ: f32 = 500.0;

/// One block's forces, for a unit mass that takes a step a frame and whose velocity is what is heard.
#[derive(Clone, Copy)]
pub struct Forces {
    pub excitation: Excitation,
    pub bow: Bow,
}

impl Forces {
    /// For a lowest mode that weighs `mass` times the touched point, and is heard at 1 when it moves `unit` a frame.
    pub fn applied(self, mass: f32, unit: f32, substeps: u32) -> Self {
        let step = 1.0 / substeps as f32;
        let (Self { excitation, bow }, force) = (self, mass * unit * step * step);
        let [peak, drive, drive_slope] =
            [excitation.peak, excitation.drive, excitation.drive_slope].map(|x| x * force);
        Self {
            excitation: Excitation { peak, drive, drive_slope, ..excitation },
            bow: Bow {
                speed: bow.speed * unit * step,
                grip: bow.grip * force,
                tuning: (bow.tuning * step).min(1.0),
            },
        }
    }
}

#[derive(Clone, Copy, Default)]
pub struct Exciter {
    stroke: Excitation,
    /// At the end of the last block.
    drive: f32,
    bow_force: f32,
    blocks_to_bow_step: u8,
    /// An upper estimate of the body's level, since no mode outlasts the lowest.
    level: f32,
}

impl Exciter {
    /// Whether the body sounds in the coming block.
    pub fn is_due(&self, context: &BodyContext) -> bool {
        let value = |row: param::Exciter| context.values[row];
        self.level > 0.0
            || context.note.strike_at.is_some() && value(param::Exciter::Strike) > 0.0
            || context.note.is_held && value(param::Exciter::Bow) > 0.0
            || value(param::Exciter::Drive) * context.note.envelope > 0.0
    }

    /// 0 once the body has rung out.
    pub fn level(&self) -> f32 {
        self.level
    }

    /// How hard the bow presses at the end of the block that was last played: 1 for a full `bow`, and more under pressure.
    pub fn bow_force(&self) -> f32 {
        self.bow_force
    }

    /// For a body that knows better how loud it is, after [`Self::play`].
    pub fn set_level(&mut self, level: f32) {
        self.level = if level < SILENT { 0.0 } else { level };
    }

    pub fn play(&mut self, context: &BodyContext, lowest_hz: f64) -> Forces {
        self.play_losing(context, lowest_hz, context.loss_hz())
    }

    /// For a body whose longest mode has another loss than the context says, in nepers a second.
    pub fn play_losing(&mut self, context: &BodyContext, lowest_hz: f64, loss_hz: f64) -> Forces {
        let timing = context.timing;
        self.level *= (-loss_hz as f32 * timing.block_s()).exp();
        if let Some(frame) = context.note.strike_at {
            self.stroke = stroke(context, lowest_hz, frame);
            self.level += context.note.strength * context.values[param::Exciter::Strike];
        }
        let shaking = context.values[param::Exciter::Drive] * context.note.strength * context.note.envelope;
        let (from, to) = (self.drive, shaking * drive_gain(context));
        let onset = context.note.strike_at.filter(|_| from == 0.0).unwrap_or(0) as u32;
        let excitation =
            Excitation { drive: from, drive_slope: (to - from) / timing.frames as f32, onset, ..self.stroke };
        self.stroke.since_peak += timing.frames as f32;
        self.drive = to;

        let bow = self.bow(context, lowest_hz);
        self.level = self.level.max(4.0 * shaking).max(if bow.grip > 0.0 { bow.speed } else { 0.0 });
        if self.level < SILENT {
            self.level = 0.0;
        }
        Forces { excitation, bow }
    }

    /// For a body that is only a response: it is driven at unit gain, and `ring` says what share is left of it.
    pub fn play_response(&mut self, context: &BodyContext, ring: impl FnOnce(Excitation) -> f32) {
        let (excitation, gain) =
            (self.play(context, context.lowest_hz(261.6)).excitation, 0.5 / drive_gain(context));
        self.level = context.note.strength
            * ring(Excitation {
                drive: excitation.drive * gain,
                drive_slope: excitation.drive_slope * gain,
                ..excitation
            });
    }

    fn bow(&mut self, context: &BodyContext, lowest_hz: f64) -> Bow {
        let (values, timing, leaning) = (context.values, context.timing, 1.0 + context.note.pressure);
        let wanted = if context.note.is_held { values[param::Exciter::Bow] * leaning } else { 0.0 };
        // Its steps in force are what first wakes the body, so at twice the rate it takes one in every other block.
        if self.blocks_to_bow_step == 0 {
            self.blocks_to_bow_step = (timing.rate_ratio().round() as u8).max(1);
            for _ in 0..self.blocks_to_bow_step {
                self.bow_force += (wanted - self.bow_force) * timing.approach(BOW_CHANGE_S);
            }
        }
        self.blocks_to_bow_step -= 1;
        if wanted == 0.0 && self.bow_force < 1e-3 {
            self.bow_force = 0.0;
        }
        let speed = (values[param::Exciter::BowSpeed] * context.note.strength.sqrt() * leaning).max(1e-3);
        // A body that loses more needs more force to speak.
        let grip_hz = self.bow_force * (BOW_GRIP_HZ + 60.0 * context.least_loss_hz() as f32);
        Bow {
            speed,
            grip: speed * grip_hz / timing.rate() as f32,
            tuning: (std::f64::consts::TAU * lowest_hz / timing.rate()) as f32,
        }
    }
}

fn stroke(context: &BodyContext, lowest_hz: f64, frame: usize) -> Excitation {
    let (values, rate) = (context.values, context.timing.rate());
    let hardness = f64::from(values[param::Exciter::Hardness] + 0.3 * (context.note.velocity - 0.8));
    let [softest, hardest] = CONTACT_S;
    // Higher bodies get smaller mallets. One that stayed longer than a period would cancel the lowest mode.
    let contact_s =
        (softest * (hardest / softest).powf(hardness) * (261.6 / lowest_hz).sqrt()).min(0.9 / lowest_hz);
    let fall = (0.5 * contact_s * rate).max(1.0);
    let rise = match values.choice(param::Exciter::Tool) {
        Tool::Mallet => fall,
        Tool::Pluck => ((0.7 / lowest_hz).min(PULL_S) * rate).max(fall),
    };
    // A shorter stroke wakes more modes, and would be louder for it.
    let woken = 1.0 + rate / ((rise + fall) * lowest_hz);
    let impulse = f64::from(context.note.strength * values[param::Exciter::Strike]) / woken.powf(0.45);
    Excitation {
        since_peak: (1.0 - rise - frame as f64) as f32,
        rise: (1.0 / rise) as f32,
        fall: (1.0 / fall) as f32,
        peak: (2.0 * impulse / (rise + fall)) as f32,
        ..Excitation::default()
    }
}

/// A mode's gain at resonance grows with its decay time. Most of that is taken out, so that a long decay is no louder
/// for a note in tune with it, and not much quieter for noise.
fn drive_gain(context: &BodyContext) -> f32 {
    let loss_hz = context.least_loss_hz();
    (1.5 * (FADED / loss_hz).powf(0.2) * loss_hz / context.timing.rate()) as f32
}
