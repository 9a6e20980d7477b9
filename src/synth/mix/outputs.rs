//! The pairs of outputs after the main one. Each has a limiter of its own, and none is processed unless the device has it.

use crate::dsp::limiter::Limiter;
use crate::dsp::ramp::Line;
use crate::dsp::{Frame, Timing};
use crate::engine::plan::{MAX_FRAMES, Stereo};
use crate::param::{Choice, OutputPair};

pub const PAIRS: usize = OutputPair::ALL.len();

pub struct DirectOutputs {
    pairs: Vec<(Stereo, Limiter)>,
    /// How many of them the device has.
    open: usize,
    frames: usize,
}

impl DirectOutputs {
    pub fn new(timing: Timing) -> Self {
        let pairs = (1..PAIRS).map(|_| ([[0.0; 2]; MAX_FRAMES], Limiter::new(timing.rate()))).collect();
        Self { pairs, open: 0, frames: timing.frames }
    }

    /// `pairs` counts the main one too.
    pub fn open(&mut self, pairs: usize) {
        self.open = pairs.clamp(1, PAIRS) - 1;
    }

    pub fn blocks(&mut self) -> impl Iterator<Item = &mut [Frame]> {
        self.pairs[..self.open].iter_mut().map(|(block, _)| &mut block[..self.frames])
    }

    /// A pair's block, or the main one's if the device lacks that pair.
    pub fn block<'a>(&'a mut self, pair: OutputPair, main: &'a mut [Frame]) -> &'a mut [Frame] {
        (pair as usize).checked_sub(1).and_then(|index| self.blocks().nth(index)).unwrap_or(main)
    }

    /// Adds a bus to the pair `to`. If it was on another in the last block, it moves over during this one.
    pub(super) fn add(&mut self, [from, to]: [OutputPair; 2], bus: &[Frame], main: &mut [Frame]) {
        if from == to {
            return super::add(bus, self.block(to, main));
        }
        for (pair, start) in [(from, 1.0), (to, 0.0)] {
            let share = Line::between(start, 1.0 - start, bus.len());
            for (n, (sum, frame)) in self.block(pair, main).iter_mut().zip(bus).enumerate() {
                *sum = [0, 1].map(|side| sum[side] + share.at(n) * frame[side]);
            }
        }
    }

    pub(super) fn limit(&mut self) {
        self.pairs[..self.open]
            .iter_mut()
            .for_each(|(block, limiter)| limiter.process(&mut block[..self.frames]));
    }
}
