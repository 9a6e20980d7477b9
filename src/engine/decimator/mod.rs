//! Brings an oversampled signal down to the sample rate. `kernels/decimator.cuh` is the twin of [`Sum`].
//!
//! A signal at several times the rate is that many *phases*, each with one sample a frame. Every phase goes through its
//! own row of a low-pass filter's taps and is added to the output, so different jobs can have different phases, and the
//! factor can change from block to block. The filter passes 0.46 of the rate and stops 0.54 by 80 dB. With a factor of
//! 1 it is a plain delay.

pub mod plan;

use super::plan::MAX_FRAMES;
use super::{Asset, Materials, fir};
use crate::dsp::Frame;
use anyhow::Result;
use plan::*;
use std::f64::consts::PI;
use std::sync::Arc;

const LONGEST: usize = MAX_FRAMES + DECIMATOR_TAPS;

/// A row for each phase of each factor.
pub struct Taps(pub Arc<Asset>);

impl Taps {
    pub fn shared(materials: &Materials) -> Result<Arc<Self>> {
        materials.shared(|| materials.assets().add(rows()).map(Self))
    }
}

fn rows() -> Vec<f32> {
    let phases = (0..=MOST_OVERSAMPLING.ilog2())
        .flat_map(|power| (0..1 << power).map(move |phase| (1 << power, phase)));
    let row = |(factor, phase): (u32, u32)| {
        let middle = (DECIMATOR_TAPS / 2) as f64 + f64::from(offset_of(factor, phase));
        let reach = (DECIMATOR_TAPS - 1) as f64 / 2.0;
        (0..DECIMATOR_TAPS)
            .map(move |tap| (windowed_sinc(tap as f64 - middle, reach) / f64::from(factor)) as f32)
    };
    phases.flat_map(row).collect()
}

/// A low-pass at half the rate, under a window that is close to Kaiser's and ends `reach` frames away.
pub fn windowed_sinc(distance: f64, reach: f64) -> f64 {
    let (inner, radians) = (1.0 - (distance / reach).powi(2), PI * distance);
    match distance {
        0.0 => 1.0,
        _ if inner <= 0.0 || distance.fract() == 0.0 => 0.0,
        _ => radians.sin() / radians * (7.7 * (inner.sqrt() - 1.0)).exp(),
    }
}

/// The time of a phase's sample from its frame's, in frames. The phases lie evenly around the frame.
pub fn offset_of(factor: u32, phase: u32) -> f32 {
    (2 * phase + 1) as f32 / (2 * factor) as f32 - 0.5
}

/// One side of one phase of a block.
#[derive(Clone, Copy)]
pub struct Phase([f32; DECIMATOR_TAPS + LONGEST + 32]);

impl Phase {
    pub const SILENT: Self = Self([0.0; _]);

    #[inline(always)]
    pub fn frames(&mut self) -> &mut [f32] {
        &mut self.0[DECIMATOR_TAPS - 1..][..MAX_FRAMES]
    }
}

/// A block's output, and what rings on after it.
pub struct Sum([[f32; LONGEST]; 2]);

impl Sum {
    pub fn after(tail: Option<&DecimatorTail>) -> Self {
        let mut sides = [[0.0; LONGEST]; 2];
        for (n, frame) in tail.iter().flat_map(|tail| tail.frames).enumerate() {
            [sides[0][n], sides[1][n]] = frame;
        }
        Self(sides)
    }

    #[inline(always)]
    pub fn add(&mut self, taps: &[f32], [factor, phase]: [u32; 2], sides: &[Phase; 2], frames: usize) {
        let mut reversed = taps.as_chunks::<DECIMATOR_TAPS>().0[(factor - 1 + phase) as usize];
        reversed.reverse();
        for (sum, side) in self.0.iter_mut().zip(sides) {
            fir::add(sum, frames + DECIMATOR_TAPS, &reversed, &side.0);
        }
    }

    /// Fills the block.
    pub fn finish(self, out: &mut [Frame]) -> DecimatorTail {
        let frame = |n: usize| [self.0[0][n], self.0[1][n]];
        out.iter_mut().enumerate().for_each(|(n, out)| *out = frame(n));
        DecimatorTail { frames: std::array::from_fn(|n| frame(out.len() + n)) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_delays_the_audible_band_and_stops_what_would_fold_into_it() {
        for (factor, cycles) in [1, 2, 4, 16].into_iter().flat_map(|factor| {
            let tones = (1..50 * factor).map(|k| f64::from(k) / 100.0 + 0.003);
            tones.filter(|cycles| !(0.455..0.545).contains(cycles)).map(move |cycles| (factor, cycles))
        }) {
            let (wave, taps) = (|time: f64| (2.0 * PI * cycles * time).sin() as f32, rows());
            let (mut sum, mut out) = (Sum::after(None), [[0.0; 2]; MAX_FRAMES]);
            for phase in 0..factor {
                let (mut side, offset) = (Phase::SILENT, f64::from(offset_of(factor, phase)));
                (0u8..).zip(side.frames()).for_each(|(n, sample)| *sample = wave(f64::from(n) + offset));
                sum.add(&taps, [factor, phase], &[side; 2], MAX_FRAMES);
            }
            sum.finish(&mut out);
            for (n, frame) in out.iter().enumerate().skip(DECIMATOR_TAPS) {
                let wanted = if cycles < 0.5 { wave((n - DECIMATOR_TAPS / 2) as f64) } else { 0.0 };
                assert!((frame[0] - wanted).abs() < 1.5e-4, "× {factor}, {cycles}: {}", frame[0] - wanted);
            }
        }
    }
}
