//! The hall as a room. It is cheap enough to run in the mixer, and so plans no job.

use super::plan::{MAX_FRAMES, Stereo};
use super::room::{PrepareRoom, Room};
use super::{Materials, Needs};
use crate::dsp::effects::hall::{LONGEST_BLOCK, MEMORY_S, Settings};
use crate::dsp::{Frame, Timing};
use crate::param::{self, Patch, Reverb, Values};
use anyhow::Result;

pub use crate::dsp::effects::hall::Hall;

const _: () = assert!(MAX_FRAMES <= LONGEST_BLOCK);

impl PrepareRoom for Hall {
    const NEEDS: Needs = Needs::NONE;

    fn prepare(_: &Patch, _: &Materials, timing: Timing) -> Result<Self> {
        Ok(Self::new(timing))
    }
}

impl Room for Hall {
    fn process(&mut self, timing: Timing, values: &Values, send: &[Frame], _: &[Stereo], wet: &mut [Frame]) {
        let settings = Settings {
            decay_s: values[Reverb::Decay],
            damping: values[Reverb::Damping],
            bass: values[param::Hall::Bass],
            size: values[param::Hall::Size],
            motion: values[param::Hall::Motion],
        };
        wet.copy_from_slice(send);
        self.process(timing, &settings, wet);
    }

    fn memory_s(&self, _: &Values) -> f32 {
        MEMORY_S
    }

    fn reset(&mut self) {
        self.clear();
    }
}
