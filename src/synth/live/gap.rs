//! Blocks that never came. The sound is led into silence and out of it again, so that a gap does not click.

use crate::dsp::ramp::smoothstep;
use crate::dsp::{Frame, Timing};
use crate::engine::plan::{MAX_FRAMES, Stereo};

const RETURN_S: f32 = 0.005;

pub struct Gap {
    last: Stereo,
    /// From 0 in a gap back to 1.
    presence: f32,
}

impl Gap {
    pub fn new() -> Self {
        Self { last: [[0.0; 2]; MAX_FRAMES], presence: 1.0 }
    }

    /// For a block that did come.
    pub fn pass(&mut self, timing: Timing, out: &mut [Frame]) {
        if self.presence < 1.0 {
            for frame in &mut *out {
                self.presence = (self.presence + 1.0 / (RETURN_S * timing.rate() as f32)).min(1.0);
                *frame = frame.map(|sample| sample * smoothstep(self.presence));
            }
        }
        self.last[..out.len()].copy_from_slice(out);
    }

    /// The last block played backwards joins it without a step. It fades as it goes, and is used once.
    pub fn fill(&mut self, out: &mut [Frame]) {
        let frames = out.len();
        for (n, (frame, last)) in out.iter_mut().zip(self.last[..frames].iter_mut().rev()).enumerate() {
            *frame = std::mem::take(last).map(|sample| sample * smoothstep(1.0 - n as f32 / frames as f32));
        }
        self.presence = 0.0;
    }
}
