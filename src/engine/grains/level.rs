//! A grain's window, and the gain at which a cloud is as loud as its recording whatever its density.
//!
//! Grains that read the same place at the same time add up in proportion to their number, and unrelated ones in proportion
//! to its square root. Those in between can add up to anything: a dense, regular cloud of a transposed tone cancels itself.
//! So where grains overlap and are not in step, half of them are turned upside down, which makes them unrelated.

use crate::dsp::ramp::smoothstep;

/// Grains that are this far apart in the recording count as half in step.
const IN_STEP_S: f32 = 3e-5;
/// A lone grain is no louder than this, so a cloud with long gaps gets quieter.
const HIGHEST_GAIN: f32 = 2.0;
/// A steeper edge is a click.
const SHORTEST_EDGE_S: f32 = 2e-4;

/// The shares of a grain that its rise and its fall take.
#[derive(Clone, Copy)]
pub struct Window {
    pub rise: f32,
    pub fall: f32,
}

impl Window {
    pub fn new(shape: f32, skew: f32, size_s: f32) -> Self {
        let least = SHORTEST_EDGE_S / size_s;
        let [rise, fall] = [skew, -skew].map(|skew| least + shape * (1.0 - 2.0 * least) * (0.5 + 0.5 * skew));
        Self { rise, fall }
    }

    pub fn at(self, progress: f32) -> f32 {
        smoothstep((progress / self.rise).min((1.0 - progress) / self.fall).clamp(0.0, 1.0))
    }

    /// Its mean, and its mean square.
    fn moments(self) -> [f32; 2] {
        [0.5, 13.0 / 35.0].map(|of_edge| 1.0 - (self.rise + self.fall) * (1.0 - of_edge))
    }
}

/// A grain's gain is `steady`, plus or minus `flipped` by chance.
#[derive(Clone, Copy)]
pub struct Level {
    pub steady: f32,
    pub flipped: f32,
    /// The power of its density that the cloud's amplitude grows with.
    pub growth: f32,
}

impl Level {
    /// `overlap` is how many grains sound at once, and `apart_s` how far from each other they read.
    pub fn new(window: Window, overlap: f32, jitter: f32, apart_s: f32) -> Self {
        let [sum, unrelated] = window.moments().map(|moment| overlap * moment);
        let related = (sum * sum + jitter * jitter * unrelated).max(unrelated);
        let (in_step, crowding) = (1.0 / (1.0 + (apart_s / IN_STEP_S).powi(2)), (sum - 1.0).clamp(0.0, 1.0));
        let flipped = (1.0 - in_step) * crowding;
        let steady_power = unrelated + (related - unrelated) * in_step.max(crowding);
        Self {
            steady: ((1.0 - flipped) / steady_power).sqrt().min(HIGHEST_GAIN),
            flipped: (flipped / unrelated).sqrt(),
            growth: 1.0 - flipped / 2.0,
        }
    }
}
