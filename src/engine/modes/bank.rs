//! Rings groups of modes on the CPU. `kernels/modes/bank.cuh` is the twin of this file.

use super::plan::{CORRECTED_LOSS, GROUP_MODES, MOST_MODE_LOSS, Phasors};
use crate::dsp::simd::{self, Floats, sum_lanes};
use crate::engine::plan::MAX_FRAMES;
use crate::engine::resonance::phasor;
use crate::engine::resonance::plan::HIGHEST_ANGLE;
use std::f32::consts::TAU;

pub const LANES: usize = 8;
const VECTORS: usize = GROUP_MODES / LANES;

type Row = [f32; GROUP_MODES];

/// A group's modes over one block.
#[derive(Default)]
pub struct Tuned {
    pub pole: [Row; 2],
    pub input: Row,
    pub sides: [Row; 2],
    /// What each must grow by in a frame to make up for its pole's rounding.
    shortfall: Row,
}

impl Tuned {
    /// `angle` and `loss` are for a frame. A mode that is too high for the rate is silent.
    #[inline(always)]
    pub fn set(&mut self, i: usize, angle: f32, loss: f32, input: f32, [left, right]: [f32; 2]) {
        let loss = loss.min(MOST_MODE_LOSS);
        let [growth, imaginary] = phasor::growth([-loss, angle.min(HIGHEST_ANGLE)]);
        let (real, heard) = (1.0 + growth, if angle < HIGHEST_ANGLE { 1.0 } else { 0.0 });
        (self.pole[0][i], self.pole[1][i], self.input[i]) = (real, imaginary, heard * input);
        (self.sides[0][i], self.sides[1][i]) = (heard * left, heard * right);

        // The pole's squared size less 1. Each square is split into a float and what rounding took from that.
        let (a, b) = (real * real, imaginary * imaginary);
        let excess =
            ((a.max(b) - 1.0) + a.min(b)) + (real.mul_add(real, -a) + imaginary.mul_add(imaginary, -b));
        let actual_loss = -0.5 * excess * (1.0 - excess * (0.5 - excess / 3.0));
        self.shortfall[i] = if loss < CORRECTED_LOSS { actual_loss - loss } else { 0.0 };
    }
}

/// A second output of each mode, which turns against it: its phasor at the block's start, and that one's pole.
#[derive(Default)]
pub struct Shifted {
    pub start: [Row; 2],
    pub pole: [Row; 2],
    /// The gain of the modes as they are.
    pub plain: f32,
}

/// What each lane has added to the left and the right of each frame.
pub struct Sums<V>([[V; 2]; MAX_FRAMES]);

impl<V: Floats<LANES>> Sums<V> {
    #[inline(always)]
    pub fn new() -> Self {
        Self([[V::splat(0.0); 2]; _])
    }

    #[inline(always)]
    pub fn ring(&mut self, modes: &Tuned, kept: &mut Phasors, force: &[f32]) {
        self.ring_heard_as(
            modes,
            kept,
            force,
            #[inline(always)]
            |_, [real, _]| real,
        );
    }

    #[inline(always)]
    pub fn ring_shifted(&mut self, modes: &Tuned, shifted: &Shifted, kept: &mut Phasors, force: &[f32]) {
        let (mut turning, pole) = (vectors::<V>(&shifted.start), vectors::<V>(&shifted.pole));
        self.ring_heard_as(
            modes,
            kept,
            force,
            #[inline(always)]
            |k, [real, imaginary]| {
                let ([a, b], [c, d]) = ([turning[0][k], turning[1][k]], [pole[0][k], pole[1][k]]);
                [turning[0][k], turning[1][k]] = [a * c - b * d, a.fast_mul_add(d, b * c)];
                real * (turning[0][k] + shifted.plain.into()) - imaginary * turning[1][k]
            },
        );
    }

    #[inline(always)]
    fn ring_heard_as(
        &mut self,
        modes: &Tuned,
        kept: &mut Phasors,
        force: &[f32],
        mut heard: impl FnMut(usize, [V; 2]) -> V,
    ) {
        let [mut real, mut imaginary] = vectors::<V>(&[kept.real, kept.imaginary]);
        let ([cosine, sine], [left, right]) = (vectors::<V>(&modes.pole), vectors::<V>(&modes.sides));
        let [input, against] = vectors::<V>(&[modes.input, modes.pole[1].map(|sine| -sine)]);
        for (sums, &force) in self.0.iter_mut().zip(force) {
            for k in 0..VECTORS {
                (real[k], imaginary[k]) = (
                    cosine[k].fast_mul_add(
                        real[k],
                        against[k].fast_mul_add(imaginary[k], input[k] * force.into()),
                    ),
                    cosine[k].fast_mul_add(imaginary[k], sine[k] * real[k]),
                );
                let heard = heard(k, [real[k], imaginary[k]]);
                *sums = [left[k].fast_mul_add(heard, sums[0]), right[k].fast_mul_add(heard, sums[1])];
            }
        }
        for k in 0..VECTORS {
            let short = V::load_at(&modes.shortfall, k * LANES) * (force.len() as f32).into();
            let growth = (short * short).mul_add(0.5, short);
            real[k].mul_add(growth, real[k]).store_at(&mut kept.real, k * LANES);
            imaginary[k].mul_add(growth, imaginary[k]).store_at(&mut kept.imaginary, k * LANES);
        }
    }

    #[inline(always)]
    pub fn add(&mut self, frame: usize, [left, right]: [V; 2]) {
        self.0[frame] = [self.0[frame][0] + left, self.0[frame][1] + right];
    }

    #[inline(always)]
    pub fn write(&self, out: &mut [[f32; 2]]) {
        for (sample, &sum) in out.as_flattened_mut().iter_mut().zip(self.0.as_flattened()) {
            *sample = sum_lanes(sum);
        }
    }
}

#[inline(always)]
fn vectors<V: Floats<LANES>>(rows: &[Row; 2]) -> [[V; VECTORS]; 2] {
    [simd::load_all(rows[0].as_chunks().0), simd::load_all(rows[1].as_chunks().0)]
}

/// Within 10⁻⁶ for an `x` within ±4, and exactly 1 at 0. Unlike the library's, it becomes SIMD in a loop.
#[inline(always)]
pub fn exp(x: f32) -> f32 {
    1.0 + phasor::growth([x, 0.0])[0]
}

/// The cosine and the sine, likewise.
#[inline(always)]
pub fn turned(turns: f32) -> [f32; 2] {
    let [growth, sine] = phasor::growth([0.0, TAU * (turns - turns.round_ties_even())]);
    [1.0 + growth, sine]
}
