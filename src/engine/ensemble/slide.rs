//! How the players follow a change of pitch. A chain of lags follows the note, each later and smoother than the one
//! before, and every player has its own place along it. So each slides in its own way, and none needs state.

use super::plan::{SLIDE_TAPS, SlideTap};
use crate::dsp::Timing;

const TURN: f64 = 4_294_967_296.0;

#[derive(Clone, Copy)]
pub struct Slide {
    /// Each tap's step at the end of the last block. The first is the note's.
    steps: [f64; SLIDE_TAPS],
    integrals: [u64; SLIDE_TAPS],
}

impl Slide {
    pub fn new(timing: Timing, hz: f64) -> Self {
        Self { steps: [hz / timing.rate() * TURN; _], integrals: [0; _] }
    }

    /// Moves on by a block. The last tap lags by `lag_s`.
    pub fn advance(&mut self, timing: Timing, hz: f64, lag_s: f32) -> [SlideTap; SLIDE_TAPS] {
        let (before, frames) = (self.steps, timing.frames as f64);
        // So that each lags the one before by its share exactly, whatever the block's length.
        let share = f64::from(timing.block_s() / (timing.block_s() + lag_s / (SLIDE_TAPS - 1) as f32));
        self.steps[0] = hz / timing.rate() * TURN;
        for tap in 1..SLIDE_TAPS {
            self.steps[tap] += share * (self.steps[tap - 1] - self.steps[tap]);
        }
        std::array::from_fn(|tap| {
            let (from, to) = (before[tap] - before[0], self.steps[tap] - self.steps[0]);
            let integral = self.integrals[tap];
            self.integrals[tap] = integral.wrapping_add_signed((0.5 * (from + to) * frames * 65536.0) as i64);
            SlideTap { integral, step: from as f32, chirp: ((to - from) / (2.0 * frames)) as f32 }
        })
    }
}
