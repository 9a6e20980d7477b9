//! How the operators are connected: by one of the classic algorithms, or by the free matrix.

use super::plan::Wiring;
use crate::dsp::units::db_to_gain;
use crate::param::{Algorithm, Fm, FmMatrix, OPERATORS, Values};

/// The turns by which a modulator at full level swings a phase. Full feedback swings it by half as many.
pub const FULL_DEPTH: f32 = 2.0;
const FULL_FEEDBACK_DEPTH: f32 = FULL_DEPTH / 4.0;

impl Wiring {
    pub fn of(values: &Values, osc: usize) -> Self {
        let mut wiring = Self { feedback: 1.0, ..Self::default() };
        if values.is_on(Fm::Matrix.of(osc)) {
            for (to, copy) in (osc * OPERATORS..).take(OPERATORS).enumerate() {
                wiring.outputs[to] = values[FmMatrix::Output.of(copy)];
                (0..OPERATORS).for_each(|from| wiring.link(from, to, values[FmMatrix::FROM[from].of(copy)]));
            }
            return wiring;
        }
        (wiring.outputs, wiring.feedback) = ([1.0; _], values[Fm::Feedback.of(osc)]);
        for [from, to] in Algorithm::numbered(values[Fm::Algorithm.of(osc)] as usize).links() {
            wiring.link(from, to, 1.0);
            if from > to {
                wiring.outputs[from] = 0.0;
            } else if wiring.is_carrier(from) {
                // Brightness reaches other loops through their modulator's level.
                wiring.feedback = (wiring.feedback * db_to_gain(values[Fm::Brightness.of(osc)])).min(1.0);
            }
        }
        wiring
    }

    fn link(&mut self, from: usize, to: usize, amount: f32) {
        self.depths[to][from] = amount * if from > to { FULL_DEPTH } else { FULL_FEEDBACK_DEPTH };
    }

    pub fn is_carrier(&self, operator: usize) -> bool {
        self.outputs[operator] > 0.0
    }

    pub fn is_fed_back(&self, operator: usize) -> bool {
        self.depths[operator..].iter().any(|depths| depths[operator] != 0.0)
    }

    /// The turns by which one operator at full scale moves another.
    pub fn depth(&self, from: usize, to: usize) -> f32 {
        self.depths[to][from] * if from > to { 1.0 } else { 2.0 * self.feedback }
    }
}
