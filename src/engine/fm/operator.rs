//! What the operators' parameters come to for a key and a velocity. The scaling follows a DX7's, in steps of three keys.

use super::envelope::Contour;
use super::plan::Wiring;
use crate::dsp::curve::through;
use crate::dsp::units::{cents_to_ratio, db_to_gain};
use crate::engine::source::SourceContext;
use crate::param::{
    Fm, KeyScaling, OPERATOR_RANGE_DB, OPERATORS, Operator, OperatorEnvelope, Osc, RISE_SHARE, SLOWEST_FALL,
    ScalingCurve, Values,
};
use std::array::from_fn;

/// An operator is silent from here down, and a released carrier no longer keeps its note.
pub const SILENT_DB: f32 = -85.0;
/// Velocities, and what a `velocity` of 1 adds for each.
const VELOCITY_DB: [[f32; 2]; 10] = [
    [1.0, -72.0],
    [2.0, -55.5],
    [8.0, -43.7],
    [16.0, -35.0],
    [32.0, -23.7],
    [50.0, -15.8],
    [64.0, -10.6],
    [80.0, -4.9],
    [100.0, 0.2],
    [127.0, 5.5],
];
/// In decibels a second. Tracking stops here.
const FASTEST_FALL: f32 = SLOWEST_FALL * 1.75 * 32768.0;
const DETUNE_HALVING_KEYS: f32 = 31.0;

/// One operator of one note.
#[derive(Clone, Copy)]
pub struct Voicing<'a> {
    pub values: &'a Values,
    pub osc: usize,
    pub operator: usize,
    /// With the oscillator's transposition.
    pub key: i32,
    /// From 0 to 1.
    pub velocity: f32,
}

impl Voicing<'_> {
    fn copy(&self) -> usize {
        self.osc * OPERATORS + self.operator
    }

    fn value(&self, row: Operator) -> f32 {
        self.values[row.of(self.copy())]
    }

    /// Its frequency as a multiple of the note's, plus a fixed one in hertz. One of them is 0.
    pub fn tuning(&self) -> [f64; 2] {
        if self.values.is_on(Operator::Fixed.of(self.copy())) {
            return [0.0, self.value(Operator::Frequency).into()];
        }
        let ratio = f64::from(self.value(Operator::Ratio));
        match self.value(Operator::Detune) {
            0.0 => [ratio, 0.0],
            cents => [
                ratio
                    * cents_to_ratio((cents * ((60 - self.key) as f32 / DETUNE_HALVING_KEYS).exp2()).into()),
                0.0,
            ],
        }
    }

    pub fn position(&self) -> f32 {
        self.value(Operator::Position)
    }

    /// With its key scaling.
    pub fn scaled_level_db(&self) -> f32 {
        let copy = self.copy();
        let keys = self.key - self.values[KeyScaling::BreakKey.of(copy)] as i32;
        let [slope, curve] = match keys < 0 {
            true => [KeyScaling::LowSlope, KeyScaling::LowCurve],
            false => [KeyScaling::HighSlope, KeyScaling::HighCurve],
        };
        let groups = (keys.abs() + 1) / 3;
        let reach = match self.values.choice(curve.of(copy)) {
            ScalingCurve::Linear => groups as f32,
            ScalingCurve::Exponential => {
                groups.min(9) as f32 / 8.0 * 1.2f32.powi(groups.clamp(9, 22) - 9)
                    + 2.0 * (groups - 22).max(0) as f32
            }
        };
        (self.value(Operator::Level) + self.values[slope.of(copy)] * reach / 4.0)
            .clamp(-OPERATOR_RANGE_DB, 0.0)
    }

    pub fn tremolo_db(&self) -> f32 {
        match self.value(Operator::Tremolo) * self.values[Fm::Tremolo.of(self.osc)] {
            0.0 => 0.0,
            depth => 1.0 - (4.4 * depth).exp(),
        }
    }

    pub fn contour(&self) -> Contour {
        let value = |row: OperatorEnvelope| self.values[row.of(self.copy())];
        let quarters =
            (value(OperatorEnvelope::Tracking) as i32 * (self.key / 3 - 7).clamp(0, 31) / 8) as u32;
        let speed = |stage: usize| {
            let fall_db = OPERATOR_RANGE_DB * if stage == 0 { RISE_SHARE } else { 1.0 };
            let speed = fall_db / value(OperatorEnvelope::TIMES[stage]);
            // The steps are 1, 1¼, 1½ and 1¾ times a power of two, as are the top two bits of a float's mantissa.
            let tracked = SLOWEST_FALL * f32::from_bits((speed / SLOWEST_FALL).to_bits() + (quarters << 21));
            tracked.min(FASTEST_FALL).max(speed) / self.values[Fm::Time.of(self.osc)]
        };
        let touch_db = self.value(Operator::Velocity) * through(&VELOCITY_DB, 127.0 * self.velocity);
        Contour {
            speeds: from_fn(speed),
            levels_db: OperatorEnvelope::LEVELS.map(value),
            base_db: self.scaled_level_db() + touch_db,
        }
    }
}

/// What the operators are set to for a block's end.
pub struct Operators {
    pub wiring: Wiring,
    pub tunings: [[f64; 2]; OPERATORS],
    pub positions: [f32; OPERATORS],
    pub contours: [Contour; OPERATORS],
    /// What is added to an envelope's level, and does not change its course.
    trims_db: [f32; OPERATORS],
}

impl Operators {
    pub fn of(osc: usize, context: &SourceContext) -> Self {
        let (values, note) = (context.values, context.note);
        let shift = 12.0 * values[Osc::Octave.of(osc)] + values[Osc::Semitone.of(osc)];
        let key = i32::from(note.key) + shift.round() as i32;
        let voicings: [_; OPERATORS] =
            from_fn(|operator| Voicing { values, osc, operator, key, velocity: note.velocity });
        let (wiring, tunings) = (Wiring::of(values, osc), voicings.map(|voicing| voicing.tuning()));
        let hz = tunings.map(|[ratio, fixed_hz]| (ratio * context.target.hz + fixed_hz) as f32);
        let lowest_hz =
            (0..OPERATORS).filter(|&k| wiring.is_carrier(k)).map(|k| hz[k]).fold(f32::MAX, f32::min);
        let brightness_db = values[Fm::Brightness.of(osc)];
        let share = |k: usize| match wiring.is_carrier(k) && brightness_db != 0.0 {
            true => 0.25 * (hz[k] / lowest_hz.max(context.target.hz as f32)).clamp(1.0, 4.0).log2(),
            false => 1.0,
        };
        Self {
            wiring,
            tunings,
            positions: voicings.map(|voicing| voicing.position()),
            contours: voicings.map(|voicing| voicing.contour()),
            trims_db: from_fn(|k| voicings[k].tremolo_db() + share(k) * brightness_db),
        }
    }

    pub fn gain(&self, operator: usize, level_db: f32) -> f32 {
        if level_db > SILENT_DB { db_to_gain(level_db + self.trims_db[operator]) } else { 0.0 }
    }
}
