//! Two packed cycles merged into one table, so that a changing shape is read once for each sample and not twice.
//!
//! ```text
//! (1 - t) g₀ old + t g₁ new  =  (1 - t) g₀ value + t g₁ (value + change)
//! ```
//!
//! The change from one block to the next is small, so a byte for each segment will do, with no interpolation. That byte is
//! taken from the line, which keeps 14 bits for its value and 10 for its slope. The slope is the mean of the two
//! cycles', which halves the error at the block's ends and leaves none in its middle.
//!
//! What is lost is noise: 73 to 85 dB under the note from the line, and from the byte about 40 dB under the change itself.
//! A rounded cycle also has a mean, which all the oscillators would add up in step, so that is measured and taken off.
//!
//! `kernels/swarm/morph.cuh` is the twin of this file.

use super::cycle::Cycle;
use super::plan::{CYCLE, MORPH_HEADROOM, MORPH_SLOPE_BITS, MORPH_VALUE_BITS, SURVEY_MARGIN};
use crate::dsp::ROUNDER;
use crate::dsp::simd::{Floats, Integers, Number};

/// Those that a packed cycle's value has, and a morph's has not.
const SPARE_BITS: u32 = 16 - MORPH_VALUE_BITS;
const ABOVE_SLOPE: i32 = 32 - MORPH_SLOPE_BITS as i32;

/// A peak of harmonic h is at most 1 / cos(π h stride / 2048) times the nearest of every `stride`th point, and no sum of
/// lower harmonics is sharper. This keeps that within [`SURVEY_MARGIN`], with room for the cycles' rounding.
pub fn survey_stride(harmonics: u32) -> u32 {
    1 << (200 / harmonics.max(1)).clamp(1, 8).ilog2()
}

pub struct Morph {
    /// The old cycle, until [`Self::merge`] has made it the table.
    pub table: Cycle,
    phase_shift: u32,
    /// These are in the table's unit.
    value_zero: f32,
    change_zero: f32,
    change_step: f32,
}

/// From one point to the next, in steps of a morph's value.
struct Segment {
    /// Of the old cycle.
    middle: f32,
    slope: f32,
    change: f32,
}

impl Segment {
    #[inline(always)]
    fn of([old, new]: [u32; 2], point: usize, weights: [f32; 2]) -> Self {
        let slope = |word: u32| i32::from(word as i16);
        let middle = |word: u32, weight: f32| {
            let lever = ((point as i32) << 16) + 0x7fff;
            (word as i32).wrapping_add(slope(word).wrapping_mul(lever)) as f32 * (weight / 65536.0)
        };
        Self {
            middle: middle(old, weights[0]),
            slope: (slope(new) as f32).mul_add(0.5 * weights[1], slope(old) as f32 * (0.5 * weights[0])),
            change: middle(new, weights[1]) - middle(old, weights[0]),
        }
    }
}

impl From<Cycle> for Morph {
    #[inline(always)]
    fn from(table: Cycle) -> Self {
        Self { table, phase_shift: 0, value_zero: 0.0, change_zero: 0.0, change_step: 0.0 }
    }
}

impl Morph {
    /// Every step is a power of two, so that the two backends round alike although their cycles differ in the last bit.
    #[inline(always)]
    pub fn merge(&mut self, new: &Cycle, survey_stride: u32) {
        let (unit, words) = (self.table.unit.max(new.unit), &mut self.table.words);
        let weights = [self.table.unit, new.unit].map(|own| own / unit / (1 << SPARE_BITS) as f32);
        // Positive floats order as their bits do, and an integer maximum becomes SIMD.
        let (mut steepest, mut largest_change) = (0, 0);
        for (point, &old) in words[..CYCLE].iter().enumerate() {
            let segment = Segment::of([old, new.words[point]], point, weights);
            let size_bits = if point as u32 & (survey_stride - 1) == 0 { u32::MAX >> 1 } else { 0 };
            steepest = (segment.slope.to_bits() & size_bits).max(steepest);
            largest_change = (segment.change.to_bits() & size_bits).max(largest_change);
        }
        let margin = if survey_stride > 1 { SURVEY_MARGIN } else { 1.0 };
        let [steepest, largest_change] = [steepest, largest_change].map(|bits| f32::from_bits(bits) * margin);
        let scale = if largest_change > MORPH_HEADROOM { 0.5 } else { 1.0 };
        let bits_of = |most: f32, per_step: f32| 32 - ((most * scale * per_step) as u32).leading_zeros();
        let slope_shift = bits_of(steepest, 1.0 / ((1 << (MORPH_SLOPE_BITS - 1)) - 1) as f32);
        let change_bits = bits_of(largest_change, (1 << SPARE_BITS) as f32 / 127.0);
        let per_slope = 1.0 / (1 << slope_shift) as f32;
        let per_change = (1 << SPARE_BITS) as f32 / (1 << change_bits) as f32;
        // The slope's own bits are read as a fraction of the value.
        let to_middle = 0.5 / per_slope + 1.0 / (1 << MORPH_SLOPE_BITS) as f32;
        let weights = weights.map(|weight| weight * scale);

        let whole = |rounded: f32| (rounded.to_bits() as i32).wrapping_sub(ROUNDER.to_bits() as i32);
        let (mut values, mut slopes, mut changes) = (0i32, 0i32, 0i32);
        for (point, word) in words[..CYCLE].iter_mut().enumerate() {
            let segment = Segment::of([*word, new.words[point]], point, weights);
            let slope = whole(segment.slope.mul_add(per_slope, ROUNDER));
            let value = whole((slope as f32).mul_add(-to_middle, segment.middle) + ROUNDER);
            let change = whole(segment.change.mul_add(per_change, ROUNDER));
            (values, slopes) = (values.wrapping_add(value), slopes.wrapping_add(slope));
            changes = changes.wrapping_add(change);
            let lever = 1 - ((point as i32) << (MORPH_SLOPE_BITS + slope_shift));
            let start = (change << 24).wrapping_add(value << MORPH_SLOPE_BITS).wrapping_add(1 << 23);
            *word = start.wrapping_add(slope.wrapping_mul(lever)) as u32;
        }

        let mean = |sum: i32| sum as f32 / CYCLE as f32;
        let value_step = (1 << (32 - MORPH_VALUE_BITS)) as f32;
        self.table.unit = unit / scale;
        self.phase_shift = 21 - MORPH_SLOPE_BITS - slope_shift;
        self.value_zero = mean(slopes).mul_add(to_middle, mean(values)) * value_step;
        self.change_step = value_step / per_change;
        self.change_zero = mean(changes) * self.change_step;
    }

    /// The value and the change at eight phases, given the table's word at each.
    #[inline(always)]
    pub fn read<U: Integers<Floats: Floats<8>>>(&self, words: U, phases: U) -> [U::Floats; 2] {
        let slopes = words.shift_left::<ABOVE_SLOPE>().shift_right_signed::<ABOVE_SLOPE>();
        let both = words + slopes * (phases >> U::splat(self.phase_shift));
        let values = (both.shift_left::<8>() + U::splat(1 << 31)).signed_to_floats();
        let changes = both.shift_right_signed::<24>().signed_to_floats();
        [values - Number::splat(self.value_zero), changes.mul_add(self.change_step, -self.change_zero)]
    }
}
