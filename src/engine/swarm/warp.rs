//! Warps: ways to bend a cycle out of shape. `kernels/swarm/warp.cuh` is the twin of this file.
//!
//! A warp of phase or amplitude leaves a waveform periodic, so it is applied to the staged cycle and not to each
//! oscillator. That is oversampling by 2,048 points a cycle (22 times at note 72), and the decimator is an FFT and
//! a cut: an ideal sinc. Whatever folds over at that rate lands on a harmonic, so no warp can add an alias.

use super::plan::{FOLD_DRIVE_RANGE, FOLD_LEAST_DRIVE, FOLD_ONSET, FORMANT_SEED, MOST_MAKE_UP, Warps};
use crate::dsp::units::DOUBLING_DB;
use crate::param::Warp;
use realfft::num_complex::Complex32;
use std::f32::consts::TAU;

impl Warps {
    pub(super) fn from_knobs(knob: impl Fn(Warp) -> f32) -> Self {
        let modulation = knob(Warp::PhaseModulation);
        Self {
            tilt: knob(Warp::Tilt) / DOUBLING_DB,
            formant: knob(Warp::Formant) / 12.0,
            odd_even: knob(Warp::OddEven),
            comb: knob(Warp::Comb).powi(2) / 2.0,
            sync: knob(Warp::Sync) / 12.0,
            bend: 4.0 * knob(Warp::Bend),
            pulse: 0.48 * knob(Warp::PulseWidth),
            fold: knob(Warp::Fold),
            modulation,
            ratio: if modulation > 0.0 { knob(Warp::Ratio) } else { 0.0 },
            unused: [0; 2],
        }
    }

    pub(super) fn shape_the_spectrum(&self) -> bool {
        [self.tilt, self.formant, self.odd_even, self.comb] != [0.0; 4]
    }

    pub(super) fn shape_the_wave(&self) -> bool {
        [self.sync, self.bend, self.pulse, self.fold, self.modulation] != [0.0; 5]
    }

    /// Fills `warped` from a whole spectrum. `log2_harmonics` saves a logarithm a harmonic.
    #[inline(always)]
    pub(super) fn spectrum(&self, plain: &[Complex32], log2_harmonics: &[f32], warped: &mut [Complex32]) {
        let (squeeze, mut powers) = ((-self.formant).exp2(), [1e-20; 2]);
        let size = |h: usize| plain.get(h).map_or(0.0, |harmonic| harmonic.norm_sqr().sqrt());
        for (h, harmonic) in warped.iter_mut().enumerate().skip(1) {
            *harmonic = plain[h];
            if self.formant != 0.0 {
                // Levels move and phases stay. A harmonic that had no level starts as a sine; the fundamental never leaves.
                let place = h as f32 * squeeze;
                let moved =
                    size(place as usize) * (1.0 - place.fract()) + size(place as usize + 1) * place.fract();
                let direction = *harmonic - Complex32::new(0.0, FORMANT_SEED);
                *harmonic = direction
                    * (if h == 1 { moved.max(size(1)) } else { moved }
                        / (direction.norm_sqr() + 1e-20).sqrt());
            }
            let parity = if h == 1 {
                1.0
            } else {
                (1.0 + if h % 2 == 0 { self.odd_even } else { -self.odd_even }).min(1.0)
            };
            let comb = 0.5 + 0.5 * sine(self.comb.mul_add((h - 1) as f32, 0.25));
            *harmonic *=
                parity * comb * if self.tilt == 0.0 { 1.0 } else { (self.tilt * log2_harmonics[h]).exp2() };
            powers = [powers[0] + plain[h].norm_sqr(), powers[1] + harmonic.norm_sqr()];
        }
        let make_up = (powers[0] / powers[1]).sqrt().min(MOST_MAKE_UP);
        warped.iter_mut().for_each(|harmonic| *harmonic *= make_up);
    }

    /// Fills `points` with one warped cycle of the waveform that `read` gives at a phase.
    #[inline(always)]
    pub(super) fn wave(&self, points: &mut [f32], read: impl Fn(u32) -> f32) {
        let (bend, speed, width) = (self.bend.exp2(), self.sync.exp2(), 0.5 - self.pulse);
        let (drive, folded) =
            (self.fold.mul_add(FOLD_DRIVE_RANGE, FOLD_LEAST_DRIVE), (FOLD_ONSET * self.fold).min(1.0));
        let per_point = 1.0 / points.len() as f32;
        for (n, point) in points.iter_mut().enumerate() {
            let turns = n as i32 as f32 * per_point;
            // From -1 to 1, with the pulse's edge at 0.
            let pulsed = (turns - width) / if turns < width { width } else { 1.0 - width };
            let bent = pulsed * bend / (bend - 1.0).mul_add(pulsed.abs(), 1.0);
            let phase = self.modulation.mul_add(sine(self.ratio * turns), bent.mul_add(0.5, 0.5) * speed);
            let sample = read((phase - phase.floor() + 1.0).to_bits() << 9);
            *point = (sine(drive * sample) - sample).mul_add(folded, sample);
        }
    }
}

/// sin(2π turns) to 1e-7, without a call, so that loops become SIMD.
#[inline(always)]
fn sine(turns: f32) -> f32 {
    let wrapped = turns - turns.round_ties_even();
    let x = TAU * if wrapped.abs() > 0.25 { 0.5f32.copysign(wrapped) - wrapped } else { wrapped };
    let series = [110.0, 72.0, 42.0, 20.0, 6.0]
        .iter()
        .fold(1.0, |sum: f32, divisor: &f32| (-x * x * divisor.recip()).mul_add(sum, 1.0));
    x * series
}
