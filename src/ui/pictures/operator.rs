//! FM envelopes, and operators' levels across the keyboard.

use super::algorithm::operators;
use super::{PLOT, Scene, remark};
use crate::engine::picture::Trace;
use crate::param::{KeyScaling, OPERATOR_RANGE_DB, OPERATORS, OperatorEnvelope, PitchEnvelope};
use crate::ui::paint::theme::{DIM, FAINT};
use crate::ui::paint::{Canvas, Colour, Point, Rect};

const AREA: Rect = PLOT.inset(3.0, 2.0);
/// The sustain is drawn as long as a stage of this many seconds.
const SUSTAIN_S: f32 = 0.3;

/// Each stage as a line. Their widths are compressed, so that a 2 ms attack can be seen beside a 10 s release.
fn lines(trace: &Trace, up: impl Fn(f32) -> f32) -> [Vec<Point>; 4] {
    let lengths_s = trace.each_ref().map(|stage| stage.last().map_or(0.0, |point| point[0]));
    let (widths, sustain) = (lengths_s.map(|seconds| seconds.powf(0.3)), SUSTAIN_S.powf(0.3));
    let total = widths.iter().sum::<f32>() + sustain;
    std::array::from_fn(|stage| {
        let start = widths[..stage].iter().sum::<f32>() + if stage == 3 { sustain } else { 0.0 };
        let at = |&[seconds, height]: &[f32; 2]| {
            AREA.at((start + widths[stage] * seconds / lengths_s[stage].max(1e-9)) / total, up(height))
        };
        trace[stage].iter().map(at).collect()
    })
}

fn draw_stages(canvas: &mut Canvas, lines: &[Vec<Point>; 4], base: f32, colour: impl Fn(usize) -> Colour) {
    canvas.line((AREA.x, base), (AREA.right(), base), 1.0, FAINT);
    canvas.graph(&[lines[2][lines[2].len() - 1], lines[3][0]], base, DIM);
    lines.iter().enumerate().for_each(|(stage, line)| canvas.graph(line, base, colour(stage)));
    for (stage, line) in lines.iter().enumerate() {
        canvas.disc(line[line.len() - 1], if colour(stage) == DIM { 2.5 } else { 4.0 }, colour(stage));
    }
}

pub fn envelope(canvas: &mut Canvas, scene: &Scene) {
    let (Some(stack), operator) = (operators(scene), scene.first.member()) else { return };
    let lines = lines(&stack.envelope(scene.values, operator), |db| 1.0 + db / OPERATOR_RANGE_DB);
    let colour = |stage: usize| scene.colour(OperatorEnvelope::TIMES[stage].of(scene.first.copy()));
    draw_stages(canvas, &lines, AREA.bottom(), colour);
    remark(canvas, &format!("Operator {}", operator + 1));
}

pub fn pitch_envelope(canvas: &mut Canvas, scene: &Scene) {
    let Some(stack) = operators(scene) else { return };
    let reach = PitchEnvelope::PITCHES
        .iter()
        .fold(2.0, |reach, row| scene.values[row.of(scene.copy)].abs().max(reach));
    let lines = lines(&stack.pitch_envelope(scene.values), |semitones| 0.5 + 0.5 * semitones / reach);
    let colour = |stage: usize| {
        scene.colour_of_any(
            &[PitchEnvelope::PITCHES, PitchEnvelope::TIMES].map(|rows| rows[stage].of(scene.copy)),
        )
    };
    draw_stages(canvas, &lines, AREA.centre().1, colour);
}

/// The selected operator's level over the keys of a piano, with the others' behind it.
pub fn key_scaling(canvas: &mut Canvas, scene: &Scene) {
    let (Some(stack), selected) = (operators(scene), scene.first.member()) else { return };
    let at = |operator: usize, key: u8| {
        AREA.at(
            (f32::from(key) - 21.0) / 87.0,
            1.0 + stack.level_db(scene.values, operator, key) / OPERATOR_RANGE_DB,
        )
    };
    (0..OPERATORS).for_each(|operator| canvas.polyline((21..=108).map(|key| at(operator, key)), 1.0, FAINT));
    let [break_key, low, high] = [KeyScaling::BreakKey, KeyScaling::LowSlope, KeyScaling::HighSlope]
        .map(|row| row.of(scene.first.copy()));
    let middle = (scene.values[break_key] as u8).clamp(21, 108);
    for (keys, slope) in [(21..=middle, low), (middle..=108, high)] {
        canvas.graph(
            &keys.map(|key| at(selected, key)).collect::<Vec<_>>(),
            AREA.bottom(),
            scene.colour(slope),
        );
    }
    canvas.disc(at(selected, middle), 4.0, scene.colour(break_key));
    remark(canvas, &format!("Operator {}", selected + 1));
}
