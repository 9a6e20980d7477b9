//! A zone's filter: a state-variable filter with trapezoidal integrators, which stays stable while its cutoff moves.
//! `kernels/sample/filter.cuh` is the twin of [`Filter::process`].

use super::plan::{Filter, FilterShape};
use crate::dsp::units::db_to_gain;
use crate::dsp::{Frame, Timing};
use crate::formats::instrument::FilterKind;
use std::f32::consts::PI;

const LOWEST_HZ: f32 = 5.0;
/// As a share of the rate.
const HIGHEST_CUTOFF: f32 = 0.45;

impl FilterShape {
    pub(super) fn of(kind: FilterKind, hz: f32, resonance_db: f32, timing: Timing) -> Self {
        let g = (PI * (hz.max(LOWEST_HZ) / timing.rate() as f32).min(HIGHEST_CUTOFF)).tan();
        let k = db_to_gain(-resonance_db.clamp(-12.0, 96.0));
        // With a damping of 2 the poles coincide, and a zero then cancels one of them.
        let (k, mix) = match kind {
            FilterKind::LowPass => (k, [0.0, 0.0, 1.0]),
            FilterKind::HighPass => (k, [1.0, -k, -1.0]),
            FilterKind::BandPass => (k, [0.0, k, 0.0]),
            FilterKind::Notch => (k, [1.0, -k, 0.0]),
            FilterKind::OnePoleLowPass => (2.0, [0.0, 1.0, 1.0]),
            FilterKind::OnePoleHighPass => (2.0, [1.0, -1.0, -1.0]),
        };
        Self { g, k, mix }
    }
}

impl Filter {
    /// `state` is each side's two integrators.
    #[inline(always)]
    pub(super) fn process(&self, state: &mut [Frame; 2], frames: &mut [Frame]) {
        let (Self { from, to, .. }, per_frame) = (self, (frames.len() as f32).recip());
        let [mut bands, mut lows] = *state;
        for (n, frame) in frames.iter_mut().enumerate() {
            let g = (to.g - from.g).mul_add((n + 1) as f32 * per_frame, from.g);
            let a = g.mul_add(g + to.k, 1.0).recip();
            for side in 0..2 {
                let band = (g * a).mul_add(frame[side] - lows[side], a * bands[side]);
                let low = g.mul_add(band, lows[side]);
                (bands[side], lows[side]) = (band.mul_add(2.0, -bands[side]), low.mul_add(2.0, -lows[side]));
                frame[side] = to.mix[0].mul_add(frame[side], to.mix[1].mul_add(band, to.mix[2] * low));
            }
        }
        *state = [bands, lows];
    }
}
