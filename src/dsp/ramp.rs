//! Values that are set once a block and move in a straight line inside it.

use super::Timing;

/// The time constant of every control. Whoever reads a value also ramps it inside the block.
const SMOOTHING_S: f32 = 0.008;

/// One block's step of a control towards its target, which it reaches exactly once it is `near`.
pub fn approach(value: f32, target: f32, timing: Timing, near: f32) -> f32 {
    let next = value + (target - value) * timing.approach(SMOOTHING_S);
    if (target - next).abs() <= near || next == value { target } else { next }
}

/// Where a value stood at the end of the last block. The first block starts at its target.
#[derive(Clone, Copy, Default)]
pub struct Ramp(Option<f32>);

impl Ramp {
    /// The value for each of a block's frames, which reaches `target` on the last.
    pub fn to(&mut self, target: f32, frames: usize) -> Line {
        let from = self.0.replace(target).unwrap_or(target);
        Line::between(from, target, frames)
    }

    /// Whether the value is zero now and stays so on the way to `target`.
    pub fn stays_zero(&mut self, target: f32) -> bool {
        *self.0.get_or_insert(target) == 0.0 && target == 0.0
    }
}

#[derive(Clone, Copy)]
pub struct Line {
    first: f32,
    slope: f32,
}

impl Line {
    pub fn between(from: f32, to: f32, frames: usize) -> Self {
        let slope = (to - from) / frames as f32;
        Self { first: from + slope, slope }
    }

    #[inline(always)]
    pub fn at(self, frame: usize) -> f32 {
        self.first + self.slope * frame as i32 as f32
    }
}

/// From 0 to 1 with no corner at either end.
#[inline(always)]
pub fn smoothstep(x: f32) -> f32 {
    x * x * (3.0 - 2.0 * x)
}
