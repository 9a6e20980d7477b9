//! A section's cycle, made by an inverse FFT from exactly the harmonics that the note has room for.
//!
//! Tables are stored as spectra, so there are no mip maps: every note is bright to the top of hearing and none
//! aliases. What is left are the interpolator's images, which fall as (h / 2048)² for straight lines and as
//! (h / 2048)⁶ for the spline. The interpolator's droop is undone in the spectrum.
//!
//! `kernels/swarm/cycle.cuh` is the twin of this file.

use super::plan::{CYCLE, PACKED_PEAK, Shape, Swarm, TableRef, Tier};
use super::wavetable::BINS;
use crate::engine::Plan;
use realfft::num_complex::Complex32;
use realfft::{ComplexToReal, RealFftPlanner};
use std::f32::consts::PI;
use std::sync::Arc;

/// Everything that a cycle depends on, which makes it the key to a cache.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Recipe {
    /// The identities of the two tables' assets.
    pub tables: [u64; 2],
    pub shape: Shape,
    pub tier: u32,
}

impl Recipe {
    pub fn of(plan: &Plan, swarm: &Swarm, shape: &Shape, section: u32) -> Self {
        let lot = (swarm.seed >> 16) as f32 / 65536.0;
        // Positions are evenly spaced and reflect at the table's ends; the golden ratio keeps the mix unrelated to them.
        let place = (section as f32 + lot) / swarm.sections as f32 - 0.5;
        let position = 1.0 - (1.0 - shape.position_spread.mul_add(place, shape.position).abs()).abs();
        let other_share = shape.other_share * (section as f32).mul_add(0.618034, lot).fract();
        Self {
            tables: [swarm.table, swarm.other_table].map(|table| plan.asset(table.spectra).identity()),
            shape: Shape { position, position_spread: 0.0, other_share, ..*shape },
            tier: swarm.tier,
        }
    }
}

/// One staged cycle.
#[derive(Clone, Copy, bytemuck::Zeroable)]
pub struct Cycle {
    /// For [`Tier::Linear`], a packed line for each point. For [`Tier::Quintic`], floats: point n is at n + 2,
    /// with wrapped copies either side.
    pub words: [u32; CYCLE + 8],
    /// The value of one unit of what is read.
    pub unit: f32,
}

impl Cycle {
    /// A word holds a line's slope in its low half. The rest is chosen so that `word + slope × phase`, wrapping,
    /// is the interpolated value. One 4-byte load a sample has far fewer bank conflicts on a GPU than two floats.
    #[inline(always)]
    pub fn read_linear(&self, phase: u32) -> f32 {
        let word = self.words[phase as usize >> 21];
        word.wrapping_add((word as i16 as u32).wrapping_mul(phase >> 5)) as i32 as f32
    }

    #[inline(always)]
    pub fn read_quintic(&self, phase: u32) -> f32 {
        let point = |tap: usize| f32::from_bits(self.words[(phase as usize >> 21) + tap]);
        let f = (phase & 0x1f_ffff) as f32 / 2_097_152.0;
        let g = 1.0 - f;
        let outer = |x: f32| x * x * (x * x) * x;
        let middle =
            |x: f32| x.mul_add(-5.0, 5.0).mul_add(x, 10.0).mul_add(x, 10.0).mul_add(x, 5.0).mul_add(x, 1.0);
        let inner = |x: f32| {
            x.mul_add(10.0, -20.0).mul_add(x, -20.0).mul_add(x, 20.0).mul_add(x, 50.0).mul_add(x, 26.0)
        };
        let before = point(2).mul_add(inner(g), point(1).mul_add(middle(g), point(0) * outer(g)));
        point(3).mul_add(inner(f), point(4).mul_add(middle(f), point(5).mul_add(outer(f), before)))
    }

    #[inline(always)]
    fn pack(&mut self, points: &[f32; CYCLE + 1]) {
        // Positive floats order as their bits do, and an integer maximum becomes SIMD.
        let peak =
            f32::from_bits(points.iter().fold(1e-12f32.to_bits(), |peak, x| peak.max(x.abs().to_bits())));
        let scale = PACKED_PEAK / peak;
        let whole = |x: f32| x.mul_add(scale, 12_582_912.0).to_bits(); // right in the low 16 bits
        for point in 0..CYCLE {
            let (value, next) = (whole(points[point]), whole(points[point + 1]));
            let lever = 1u32.wrapping_sub((point as u32) << 16);
            self.words[point] = (value << 16).wrapping_add(next.wrapping_sub(value).wrapping_mul(lever));
        }
        self.unit = peak / (65536.0 * PACKED_PEAK);
    }

    fn store_spline(&mut self, points: &[f32]) {
        let floats: &mut [f32] = bytemuck::cast_slice_mut(&mut self.words);
        floats[..2].copy_from_slice(&points[CYCLE - 2..]);
        floats[2..CYCLE + 2].copy_from_slice(points);
        floats[CYCLE + 2..].copy_from_slice(&points[..6]);
        self.unit = 1.0 / 120.0;
    }
}

/// Makes cycles without allocating.
pub struct Stager {
    inverse: Arc<dyn ComplexToReal<f32>>,
    spectrum: Vec<Complex32>,
    scratch: Vec<Complex32>,
    points: Box<[f32; CYCLE + 1]>,
    /// For each tier and harmonic, half the gain that undoes the droop.
    emphasis: [Vec<f32>; 2],
}

impl Stager {
    pub fn new() -> Self {
        let inverse = RealFftPlanner::new().plan_fft_inverse(CYCLE);
        let angles = (0..BINS).map(|h| h.max(1) as f32 * PI / CYCLE as f32);
        Self {
            spectrum: inverse.make_input_vec(),
            scratch: inverse.make_scratch_vec(),
            inverse,
            points: bytemuck::zeroed_box(),
            emphasis: [2, 6].map(|order| angles.clone().map(|x| 0.5 * (x / x.sin()).powi(order)).collect()),
        }
    }

    #[inline(always)]
    pub fn stage(&mut self, plan: &Plan, swarm: &Swarm, recipe: &Recipe, cycle: &mut Cycle) {
        let shape = &recipe.shape;
        self.spectrum.fill(Complex32::ZERO);
        let played = &mut self.spectrum[..=shape.harmonics as usize];
        add_slice(played, plan, swarm.table, shape.position, 1.0 - shape.other_share);
        add_slice(played, plan, swarm.other_table, shape.position, shape.other_share);
        for (harmonic, gain) in played.iter_mut().zip(&self.emphasis[recipe.tier as usize]) {
            *harmonic *= gain;
        }
        self.inverse
            .process_with_scratch(&mut self.spectrum, &mut self.points[..CYCLE], &mut self.scratch)
            .expect("the buffers are the planner's own, and a table has no DC");
        if recipe.tier == Tier::Linear as u32 {
            self.points[CYCLE] = self.points[0];
            cycle.pack(&self.points);
        } else {
            cycle.store_spline(&self.points[..CYCLE]);
        }
    }
}

/// Adds a table's spectrum at a position, between its two nearest frames.
#[inline(always)]
fn add_slice(spectrum: &mut [Complex32], plan: &Plan, table: TableRef, position: f32, gain: f32) {
    let (frames, _) = plan.asset(table.spectra).words().as_chunks::<2>();
    let place = position * (table.frames - 1) as f32;
    for (frame, weight) in
        [(place as usize, gain * (1.0 - place.fract())), (place as usize + 1, gain * place.fract())]
    {
        if weight > 0.0 {
            for (sum, [re, im]) in spectrum.iter_mut().zip(&frames[frame * BINS..]) {
                *sum += Complex32::new(re * weight, im * weight);
            }
        }
    }
}
