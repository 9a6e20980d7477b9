//! A DX7 voice as a sound. The laws are those of Dexed's Mark I engine, measured from its output.

use crate::dsp::curve::through;
use crate::dsp::units::{DOUBLING_DB, db_to_gain};
use crate::formats::dx7::{self, Envelope, Voice};
use crate::param::{
    Algorithm, Amp, Fm, KeyScaling, Lfo, LfoMode, LfoShape, Macro, OPERATOR_RANGE_DB, Operator,
    OperatorEnvelope, Osc, OscKind, Oversampling, Param, Patch, PitchEnvelope, Polarity, RISE_SHARE, Reverb,
    ReverbKind, Route, SLOWEST_FALL, Source, Values, Voicing,
};
use std::f32::consts::TAU;

const LEVEL_STEP_DB: f32 = DOUBLING_DB / 8.0;
/// Levels up to 20, in steps. Above that, they are even.
const LOW_LEVELS: [[f32; 2]; 6] =
    [[0.0, 0.0], [2.0, 9.0], [5.0, 20.0], [10.0, 31.0], [15.0, 42.0], [20.0, 48.0]];
/// A level of the pitch envelope in 32nds of an octave, and a rate in octaves a second.
const PITCHES: [[f32; 2]; 12] = [
    [0.0, -128.0],
    [2.0, -104.0],
    [6.0, -68.0],
    [8.0, -56.0],
    [10.0, -49.0],
    [17.0, -33.0],
    [85.0, 35.0],
    [90.0, 49.0],
    [92.0, 58.0],
    [94.0, 73.0],
    [96.0, 92.0],
    [99.0, 127.0],
];
const PITCH_RATES: [[f32; 2]; 12] = [
    [0.0, 0.047],
    [1.0, 0.094],
    [10.0, 0.328],
    [28.0, 0.751],
    [40.0, 1.267],
    [50.0, 1.923],
    [60.0, 2.723],
    [70.0, 3.705],
    [76.0, 4.596],
    [85.0, 6.616],
    [92.0, 8.685],
    [99.0, 11.945],
];
const LFO_HZ: [[f32; 2]; 9] = [
    [0.0, 0.063],
    [1.0, 0.132],
    [2.0, 0.32],
    [5.0, 0.778],
    [63.0, 10.45],
    [70.0, 16.9],
    [85.0, 32.2],
    [90.0, 39.5],
    [99.0, 50.9],
];
/// Of an octave, at each pitch sensitivity.
const VIBRATO_SHARES: [f32; 8] = [0.0, 0.039, 0.078, 0.129, 0.216, 0.361, 0.6, 1.0];
const TREMOLO_SHARES: [f32; 4] = [0.0, 0.259, 0.427, 1.0];
/// What an operator with any tremolo sensitivity loses.
const TREMOLO_LOSS_DB: f32 = 1.1;
const CHAOTIC_INDEX: f32 = 2.5;
const DETUNE_STEP_CENTS: f32 = 1.2;
/// A carrier then peaks at -18 dBFS.
const LEVEL_DB: f32 = -4.0;
/// The wheel's vibrato is at least this deep, whatever the voice's sensitivity.
const WHEEL_SEMITONES: f32 = 0.5;

pub fn patch_of(voice: &Voice) -> Patch {
    let mut patch = Patch::default();
    let values = &mut patch.values;
    values.set(Osc::Kind, OscKind::Fm as usize as f32);
    values.set(Osc::Semitone, voice.transpose.into());
    [(Amp::Attack, 0.0), (Amp::Velocity, 0.0), (Amp::Level, LEVEL_DB)]
        .into_iter()
        .for_each(|(row, value)| values.set(row, value));
    values.set(Fm::Algorithm, f32::from(voice.algorithm + 1));
    values.set(Fm::Sync, voice.is_synced.into());
    let weakening = if matches!(voice.algorithm + 1, 4 | 6 | 32) { 2 } else { 0 };
    values.set(
        Fm::Feedback,
        if voice.feedback == 0 { 0.0 } else { 2f32.powi(i32::from(voice.feedback) - 7 - weakening) },
    );
    voice.operators.iter().enumerate().for_each(|(copy, operator)| set_operator(values, copy, operator));
    if is_noisy(voice, values) {
        values.set(Fm::Oversample, Oversampling::Off as usize as f32);
    }
    set_pitch_envelope(values, &voice.pitch);
    let mut routes = Routes { values, count: 0 };
    routes.add_lfo(&voice.lfo, voice.operators.iter().any(|operator| operator.tremolo > 0));
    add_macros(&mut routes)
        .into_iter()
        .enumerate()
        .for_each(|(copy, name)| patch.set_text(Macro::Name.of(copy), name));
    patch
}

/// Whether it makes noise, as drums and breath do, by a loop that is driven into chaos. Oversampling would
/// spread that noise beyond hearing, and leave it up to 12 dB quieter.
fn is_noisy(voice: &Voice, values: &Values) -> bool {
    let wiring = Algorithm::numbered(usize::from(voice.algorithm) + 1);
    let index = |operator: usize| {
        let envelope_db =
            OperatorEnvelope::LEVELS.map(|row| values[row.of(operator)]).into_iter().fold(f32::MIN, f32::max);
        2.0 * TAU * db_to_gain(values[Operator::Level.of(operator)] + envelope_db)
    };
    wiring.links().any(|[from, to]| from <= to && index(from) * values[Fm::Feedback] / 2.0 > CHAOTIC_INDEX)
}

/// To four digits, which keeps the sound's file readable.
fn rounded(value: f32) -> f32 {
    format!("{value:.3e}").parse().unwrap_or(value)
}

/// From 0 to 127.
fn steps_of(level: u8) -> f32 {
    through(&LOW_LEVELS, level.into()).round() + f32::from(level.saturating_sub(20))
}

fn set_operator(values: &mut Values, copy: usize, operator: &dx7::Operator) {
    let mut set = |param: Param, value: f32| values.set(param, value);
    let (coarse, fine, detune) =
        (f32::from(operator.coarse), f32::from(operator.fine), f32::from(operator.detune));
    if operator.is_fixed {
        set(Operator::Fixed.of(copy), 1.0);
        set(
            Operator::Frequency.of(copy),
            10f32.powf(coarse % 4.0 + fine / 100.0) * (detune.max(0.0) * 0.0008).exp2(),
        );
    } else {
        set(Operator::Ratio.of(copy), coarse.max(0.5) * (100.0 + fine) / 100.0);
        set(Operator::Detune.of(copy), rounded(detune * DETUNE_STEP_CENTS));
    }
    let loss_db = if operator.tremolo > 0 { TREMOLO_LOSS_DB } else { 0.0 };
    set(Operator::Level.of(copy), rounded((steps_of(operator.level) - 127.0) * LEVEL_STEP_DB - loss_db));
    set(Operator::Velocity.of(copy), rounded(f32::from(operator.velocity) / 7.0));
    set(Operator::Tremolo.of(copy), TREMOLO_SHARES[usize::from(operator.tremolo)]);
    set(OperatorEnvelope::Tracking.of(copy), operator.rate_scaling.into());
    for (stage, (&rate, &level)) in operator.envelope.rates.iter().zip(&operator.envelope.levels).enumerate()
    {
        let quarters = 41 * i32::from(rate) / 64;
        let speed = SLOWEST_FALL * 2f32.powi(quarters / 4) * (1.0 + (quarters % 4) as f32 / 4.0);
        let fall_db = OPERATOR_RANGE_DB * if stage == 0 { RISE_SHARE } else { 1.0 };
        set(OperatorEnvelope::TIMES[stage].of(copy), rounded(fall_db / speed));
        let level_db = ((steps_of(level) / 2.0).floor() - 63.0) * 2.0 * LEVEL_STEP_DB;
        set(
            OperatorEnvelope::LEVELS[stage].of(copy),
            if level == 0 { -OPERATOR_RANGE_DB } else { rounded(level_db) },
        );
    }
    set(KeyScaling::BreakKey.of(copy), f32::from(operator.break_point) + 17.0);
    let sides =
        [[KeyScaling::LowSlope, KeyScaling::LowCurve], [KeyScaling::HighSlope, KeyScaling::HighCurve]];
    for (([slope, shape], depth), curve) in sides.into_iter().zip(operator.depths).zip(operator.curves) {
        let sign = if curve < 2 { -1 } else { 1 };
        set(slope.of(copy), rounded((sign * i32::from(depth)) as f32 * 4.0 * 0.0803 * LEVEL_STEP_DB));
        set(shape.of(copy), matches!(curve, 1 | 2).into());
    }
}

fn set_pitch_envelope(values: &mut Values, envelope: &Envelope) {
    for stage in (0..4).filter(|_| envelope.levels != [50; 4]) {
        values.set(
            PitchEnvelope::PITCHES[stage],
            through(&PITCHES, envelope.levels[stage].into()).round() * 12.0 / 32.0,
        );
        values.set(
            PitchEnvelope::TIMES[stage],
            rounded(1.0 / through(&PITCH_RATES, envelope.rates[stage].into())),
        );
    }
}

struct Routes<'a> {
    values: &'a mut Values,
    count: usize,
}

impl Routes<'_> {
    fn add(&mut self, [source, scale]: [Source; 2], target: impl Into<Param>, depth: f32) {
        let target = target.into().as_target().expect("the matrix reaches it");
        let rows = [
            (Route::Source, source as usize as f32),
            (Route::Scale, scale as usize as f32),
            (Route::Target, target),
            (Route::Depth, rounded(depth)),
        ];
        rows.into_iter().for_each(|(row, value)| self.values.set(row.of(self.count), value));
        self.count += 1;
    }

    /// LFO 1 is the wheel's vibrato, which has no delay. LFO 2 is the voice's own, and LFO 3 its tremolo, upside down.
    fn add_lfo(&mut self, lfo: &dx7::Lfo, has_tremolo: bool) {
        let (low, high) = Param::from(Voicing::Pitch).row().range();
        let semitones = 12.0 * VIBRATO_SHARES[usize::from(lfo.pitch_sensitivity)];
        self.set_lfo(0, &dx7::Lfo { delay: 0, ..*lfo }, false);
        self.add(
            [Source::Lfo1, Source::Wheel],
            Voicing::Pitch,
            semitones.max(WHEEL_SEMITONES) / (high - low),
        );
        if semitones > 0.0 && lfo.pitch_depth > 0 {
            self.set_lfo(1, lfo, false);
            self.add(
                [Source::Lfo2, Source::None],
                Voicing::Pitch,
                semitones * f32::from(lfo.pitch_depth) / 99.0 / (high - low),
            );
        }
        if has_tremolo && lfo.tremolo_depth > 0 {
            self.set_lfo(2, lfo, true);
            self.values.set(Lfo::Polarity.of(2), Polarity::Unipolar as usize as f32);
            self.add([Source::Lfo3, Source::None], Fm::Tremolo, f32::from(lfo.tremolo_depth) / 99.0);
        }
    }

    fn set_lfo(&mut self, copy: usize, lfo: &dx7::Lfo, is_inverted: bool) {
        let (shape, phase) = match (lfo.wave, is_inverted) {
            (0, _) => (LfoShape::Triangle, if is_inverted { 0.75 } else { 0.25 }),
            (1, false) | (2, true) => (LfoShape::Saw, 0.0),
            (1 | 2, _) => (LfoShape::Ramp, 0.0),
            (3, _) => (LfoShape::Square, if is_inverted { 0.0 } else { 0.5 }),
            (4, _) => (LfoShape::Sine, if is_inverted { 0.0 } else { 0.5 }),
            _ => (LfoShape::Random, 0.0),
        };
        let wait_s =
            if lfo.delay == 0 { 0.0 } else { rounded(2.66 * ((f32::from(lfo.delay) - 99.0) / 16.0).exp2()) };
        for (row, value) in [
            (Lfo::Shape, shape as usize as f32),
            (Lfo::Phase, phase),
            (Lfo::Rate, rounded(through(&LFO_HZ, lfo.speed.into()))),
            (Lfo::Mode, if lfo.is_synced { LfoMode::Voice } else { LfoMode::Shared } as usize as f32),
            (Lfo::Delay, wait_s),
            (Lfo::Fade, wait_s.min(0.67)),
        ] {
            self.values.set(row.of(copy), value);
        }
    }
}

/// Returns their names. Where the pots start, the voice is as it was.
fn add_macros(routes: &mut Routes) -> [&'static str; 4] {
    for (source, copy, row) in [(Source::Macro1, 0, Fm::Brightness), (Source::Macro2, 1, Fm::Time)] {
        routes.values.set(row, f32::MIN);
        routes.values.set(Macro::Value.of(copy), 0.5);
        routes.add([source, Source::None], row, 1.0);
    }
    routes.add([Source::Macro3, Source::None], Fm::Feedback, 1.0);
    routes.values.set(Reverb::Kind, ReverbKind::Hall as usize as f32);
    routes.values.set(Reverb::Mix, 0.0);
    routes.add([Source::Macro4, Source::None], Reverb::Mix, 0.7);
    ["Bright", "Time", "Feedback", "Space"]
}
