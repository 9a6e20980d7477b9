//! From an encoder's detents to a new value.
//!
//! One slow detent is one step, a hundredth of the range or so, and lands on a round number. A fast half turn
//! covers most of the range. Fine steps are a tenth as large, and stop at powers of two as well.

use crate::param::{Curve, Kind, Notation, Row, Unit};
use std::time::Duration;

/// Pairs of milliseconds and steps: a detent that follows the last within that time counts as that many steps.
const ACCELERATIONS: [(u128, i32); 3] = [(25, 8), (50, 4), (90, 2)];
/// A list shorter than this is not accelerated: every detent moves by one item.
const LONG_LIST: usize = 25;
const STEPS_IN_A_RANGE: f32 = 100.0;

/// One movement of an encoder, with its acceleration.
#[derive(Clone, Copy, Debug)]
pub struct Turn {
    pub detents: i32,
    acceleration: i32,
    /// Whether Shift is held.
    pub is_fine: bool,
}

/// Works out the acceleration of one encoder from the time between its detents.
#[derive(Clone, Copy, Default)]
pub struct Accelerator {
    last: Duration,
    direction: i32,
}

impl Accelerator {
    pub fn read(&mut self, detents: i32, is_fine: bool, now: Duration) -> Turn {
        // A player who reverses has overshot, and wants single steps.
        let is_spinning = !is_fine && detents == self.direction;
        let gap_ms = now.saturating_sub(self.last).as_millis();
        let acceleration = ACCELERATIONS
            .iter()
            .find(|&&(within_ms, _)| is_spinning && gap_ms < within_ms)
            .map_or(1, |rate| rate.1);
        *self = Self { last: now, direction: detents.signum() };
        Turn { detents: detents.clamp(-10_000, 10_000), acceleration, is_fine }
    }
}

impl Turn {
    /// The new index in a list of this length. It stops at the ends.
    pub fn through(self, index: usize, length: usize) -> usize {
        let items =
            self.detents * if length < LONG_LIST { 1 } else { self.acceleration.min(length as i32 / 12) };
        index.saturating_add_signed(items as isize).min(length.saturating_sub(1))
    }

    /// The new value of a numeric or choice parameter.
    pub fn adjust(self, row: &Row, value: f32) -> f32 {
        let (min, max) = row.range();
        if row.curve == Curve::Linear && !matches!(row.kind, Kind::Number { .. }) {
            return min + self.through((value - min) as usize, (max - min) as usize + 1) as f32;
        }
        (0..self.detents.abs() * self.acceleration).fold(value, |value, _| row.nearest(self.step(row, value)))
    }

    fn step(self, row: &Row, value: f32) -> f32 {
        let (direction, share) = (self.detents.signum() as f32, if self.is_fine { 0.1 } else { 1.0 });
        let finest = if matches!(row.kind, Kind::Whole { .. }) { 1.0 } else { 1e-4 };
        let size = match (row.curve, row.unit) {
            _ if row.notation == Notation::Ratio => match value + direction / 1000.0 {
                _ if self.is_fine => 0.01,
                ..2.0 => 0.25,
                ..4.0 => 0.5,
                _ => 1.0,
            },
            (Curve::Linear, Unit::Semitones) => share,
            (Curve::Linear, _) => {
                // A range that includes negative values has twice as many steps.
                let (min, max) = row.range();
                share * round_size((max - min) / STEPS_IN_A_RANGE / if min < 0.0 { 2.0 } else { 1.0 })
            }
            _ => {
                let gap = row.at_travel(row.travel(value) + direction * share / STEPS_IN_A_RANGE) - value;
                round_size(gap.abs().max(finest))
            }
        };
        let spacing = round_spacing((value + direction * size / 100.0).abs()).max(finest);
        let size = if self.is_fine { size.min(spacing) } else { size };
        // To the next multiple of the step. The margin lets a value with a rounding error count as a multiple.
        let multiple = (direction * value / size + 0.01).floor() + 1.0;
        // In millionths, where the size is a whole number and its multiples are exact.
        let next = (f64::from(direction * multiple) * (f64::from(size) * 1e6).round() / 1e6) as f32 + 0.0;
        if !self.is_fine {
            return next;
        }
        let passed =
            powers_of_two(row.unit).filter(|&power| value.min(next) < power && power < value.max(next));
        let passed = passed.filter(|&power| row.nearest(power) == power);
        passed.min_by(|one, other| (direction * one).total_cmp(&(direction * other))).unwrap_or(next)
    }
}

/// The distance between round values of this size: tenths, then whole numbers, then those with two leading digits.
fn round_spacing(size: f32) -> f32 {
    if size < 1.0 { 0.1 } else { 10f32.powf(size.log10().floor() - 1.0).max(1.0) }
}

/// Those that a fine turn stops at, of either sign: from an eighth of the unit up, and for a time from 1 ms up as well.
fn powers_of_two(unit: Unit) -> impl Iterator<Item = f32> {
    let in_ms = (0..10).filter(move |_| unit == Unit::Seconds).map(|power| 2f32.powi(power) / 1000.0);
    (-3..16).map(|power| 2f32.powi(power)).chain(in_ms).flat_map(|size| [size, -size])
}

/// The nearest of 1, 2 and 5 times a power of ten.
fn round_size(size: f32) -> f32 {
    let decade = 10f32.powf(size.log10().floor());
    decade
        * [(1.5, 1.0), (3.2, 2.0), (7.1, 5.0)]
            .iter()
            .find(|(below, _)| size / decade < *below)
            .map_or(10.0, |round| round.1)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::param::Param;

    fn spin(id: &str, from: f32, detents: &[i32], gap_ms: u64, is_fine: bool) -> f32 {
        let (row, mut accelerator) = (Param::named(id).unwrap().row(), Accelerator::default());
        detents.iter().zip(1..).fold(from, |value, (&detents, n)| {
            accelerator.read(detents, is_fine, Duration::from_millis(n * gap_ms)).adjust(row, value)
        })
    }

    #[test]
    fn slow_detents_land_on_round_numbers_and_fine_ones_on_tenths_of_them() {
        assert_eq!(spin("amp.sustain", 0.503, &[1; 3], 200, false), 0.53);
        assert_eq!(spin("amp.sustain", 0.5, &[1; 3], 10, true), 0.503);
        assert_eq!(spin("osc1.semitone", 0.0, &[-7], 200, false), -7.0);
        assert_eq!(spin("osc1.unison", 1.0, &[1; 6], 200, false), 7.0);
    }

    #[test]
    fn a_fast_half_turn_covers_most_of_a_range_but_not_of_a_short_list_nor_on_reversing() {
        assert!(spin("osc1.position", 0.0, &[1; 12], 15, false) > 0.8);
        assert_eq!(spin("lfo1.shape", 0.0, &[1; 3], 15, false), 3.0);
        assert_eq!(spin("osc1.position", 0.5, &[1, -1, 1, -1, 1], 15, false), 0.51);
    }

    #[test]
    fn fine_steps_reach_every_round_value_and_power_of_two_from_either_side() {
        let two_digits = [1.0, 10.0, 100.0, 1000.0]
            .into_iter()
            .flat_map(|scale| (1..100u8).map(move |n| f32::from(n) * scale));
        let tenths = (1..10u8).map(|n| f32::from(n) / 10.0);
        let sizes = two_digits.chain(tenths).chain((-2..15).map(|power| 2f32.powi(power)));
        let wanted: Vec<f32> = sizes.flat_map(|size| [size, -size]).chain([0.0]).collect();
        let is_number = |param: &Param| matches!(param.row().kind, Kind::Number { .. } | Kind::Whole { .. });
        for param in Param::all().filter(|param| param.copy() == 0).filter(is_number) {
            let (row, (min, max)) = (param.row(), param.row().range());
            for (from, to, detents) in [(min, max, 1), (max, min, -1)] {
                let turn = Turn { detents, acceleration: 1, is_fine: true };
                let next = |&value: &f32| (value != to).then(|| turn.adjust(row, value));
                let reached: Vec<f32> = std::iter::successors(Some(from), next).take(10_000).collect();
                for value in wanted.iter().filter(|&&value| row.nearest(value) == value) {
                    assert!(reached.contains(value), "{param} passes {value} on its way to {to}");
                }
            }
        }
    }

    #[test]
    fn every_detent_moves_every_parameter_and_both_ends_are_within_reach() {
        for param in
            Param::all().filter(|param| param.copy() == 0 && !matches!(param.row().kind, Kind::Text(_)))
        {
            let (row, (min, max)) = (param.row(), param.row().range());
            for (from, to, detents) in [(min, max, 1), (max, min, -1)] {
                for (is_fine, most) in [(false, 1000), (true, 10_000)] {
                    let turn = Turn { detents, acceleration: 1, is_fine };
                    let values = std::iter::successors(Some(from), |&value| Some(turn.adjust(row, value)));
                    assert!(values.take(most).any(|value| value == to), "{param} towards {to}");
                }
            }
        }
    }
}
