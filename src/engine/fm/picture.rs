//! A stack for the screen, worked out by the code that plays it.

use super::envelope::{Envelope, SUSTAIN, index_of};
use super::operator::Voicing;
use super::pitch::Sweep;
use super::plan::Wiring;
use super::wiring::FULL_DEPTH;
use crate::engine::picture::{Links, Operators, Trace};
use crate::param::Values;

/// A stage's end is looked for in steps that grow from 0.1 ms to an hour, and then by halving.
const FIRST_STEP_S: f32 = 1e-4;
const GROWTH: f32 = 1.25;
const MOST_STEPS: usize = 80;

pub struct StackPicture {
    pub osc: usize,
}

impl StackPicture {
    fn voicing<'a>(&self, values: &'a Values, operator: usize, key: i32) -> Voicing<'a> {
        Voicing { values, osc: self.osc, operator, key, velocity: 100.0 / 127.0 }
    }
}

impl Operators for StackPicture {
    fn links(&self, values: &Values) -> Links {
        let wiring = Wiring::of(values, self.osc);
        let depth =
            |from: usize, to: usize| wiring.depths[to][from] / FULL_DEPTH * if from > to { 1.0 } else { 4.0 };
        Links {
            depths: std::array::from_fn(|to| std::array::from_fn(|from| depth(from, to))),
            outputs: wiring.outputs,
        }
    }

    fn level_db(&self, values: &Values, operator: usize, key: u8) -> f32 {
        self.voicing(values, operator, key.into()).scaled_level_db()
    }

    fn envelope(&self, values: &Values, operator: usize) -> Trace {
        let mut contour = self.voicing(values, operator, 60).contour();
        contour.base_db = 0.0;
        let advance = |envelope: &mut Envelope, seconds| {
            envelope.advance(&contour, seconds);
            (envelope.stage(), envelope.level_db(&contour))
        };
        trace(Envelope::STRUCK, advance, Envelope::release)
    }

    fn pitch_envelope(&self, values: &Values) -> Trace {
        let advance = |sweep: &mut Sweep, seconds| {
            sweep.advance(values, self.osc, seconds);
            (sweep.stage, sweep.semitones)
        };
        trace(Sweep::struck(values, self.osc), advance, Sweep::release)
    }
}

/// `advance` returns the stage and the height that an envelope has come to.
fn trace<E: Copy>(
    mut envelope: E,
    advance: impl Fn(&mut E, f32) -> (u8, f32),
    release: impl Fn(&mut E),
) -> Trace {
    let mut stages = Trace::default();
    let mut height = advance(&mut envelope.clone(), 0.0).1;
    for (index, points) in stages.iter_mut().enumerate() {
        if index == usize::from(SUSTAIN) {
            release(&mut envelope);
        }
        points.push([0.0, height]);
        let is_over = |(stage, _): (u8, f32)| stage >= SUSTAIN && index < 3 || index_of(stage) > index;
        let start = envelope;
        let at = |seconds: f32| advance(&mut start.clone(), seconds);
        let end = at(f32::MAX.sqrt());
        let has_ended = |seconds: f32| if index < 3 { is_over(at(seconds)) } else { at(seconds).1 == end.1 };
        let times = (0..MOST_STEPS as i32).map(|step| FIRST_STEP_S * GROWTH.powi(step));
        let mut bounds = [0.0, times.clone().find(|&seconds| has_ended(seconds)).unwrap_or(0.0)];
        for _ in 0..16 {
            let middle = 0.5 * (bounds[0] + bounds[1]);
            bounds[usize::from(has_ended(middle))] = middle;
        }
        points.extend(
            (1..=24u8).map(|n| bounds[0] * f32::from(n) / 24.0).map(|seconds| [seconds, at(seconds).1]),
        );
        height = advance(&mut envelope, bounds[1]).1;
    }
    stages
}
