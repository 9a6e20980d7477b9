//! Each part and the reverb by themselves. They have the master EQ and the limiter's delay but not its gain, so they add up
//! to the mix wherever the limiter is idle.

use crate::dsp::effects::equalizer::{Equalizer, Settings};
use crate::dsp::{Frame, Timing};
use crate::sound::PARTS;
use std::collections::VecDeque;

/// The stem after the parts'.
pub const REVERB_STEM: usize = PARTS;

struct Stem {
    block: Vec<Frame>,
    equalizer: Equalizer,
    delayed: VecDeque<Frame>,
}

pub struct Stems(Vec<Stem>);

impl Stems {
    pub(super) fn new(timing: Timing, delay_frames: usize) -> Self {
        let stem = |_| Stem {
            block: vec![[0.0; 2]; timing.frames],
            equalizer: Equalizer::default(),
            delayed: vec![[0.0; 2]; delay_frames].into(),
        };
        Self((0..=REVERB_STEM).map(stem).collect())
    }

    pub fn blocks(&mut self) -> impl Iterator<Item = &mut [Frame]> {
        self.0.iter_mut().map(|stem| &mut stem.block[..])
    }

    pub fn block(&mut self, stem: usize) -> &mut [Frame] {
        &mut self.0[stem].block
    }

    pub(super) fn finish(&mut self, timing: Timing, master_eq: &Settings) {
        for Stem { block, equalizer, delayed } in &mut self.0 {
            equalizer.process(timing, master_eq, block);
            for frame in block {
                std::mem::swap(frame, &mut delayed[0]);
                delayed.rotate_left(1);
            }
        }
    }
}
