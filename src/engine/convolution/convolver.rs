//! The audio thread's side of a convolution: it plans the room, and covers the room's delay with the first taps.

use super::Partitions;
use super::cpu::input_of;
use super::plan::Convolution;
use crate::dsp::Frame;
use crate::dsp::simd::widely;
use crate::engine::plan::{MAX_FRAMES, RoomKind, Stereo};
use crate::engine::{Assets, Plan, State, fir};
use anyhow::Result;
use std::sync::Arc;

/// A block goes through [`Self::process`] and then [`Self::plan`], and its tail comes back two blocks later.
pub struct Convolver {
    partitions: Arc<Partitions>,
    state: Arc<State>,
    /// The last two blocks of each side, and then this one.
    recent: [[f32; 3 * MAX_FRAMES + 1]; 2],
    /// The frames that the room has been sent.
    position: u64,
}

impl Convolver {
    /// Not for the audio thread.
    pub fn new(partitions: Arc<Partitions>, assets: &Assets) -> Result<Self> {
        Ok(Self {
            state: assets.state(1, partitions.state_words)?,
            partitions,
            recent: [[0.0; _]; 2],
            position: 0,
        })
    }

    pub fn seconds(&self) -> f32 {
        self.partitions.seconds
    }

    /// Forgets all input so far.
    pub fn forget(&mut self) {
        (self.recent, self.position) = ([[0.0; _]; 2], 0);
    }

    /// Returns the room's place in the plan's output.
    pub fn plan(&mut self, send: &[Frame], plan: &mut Plan) -> Option<usize> {
        if plan.state_is_lost {
            self.position = 0;
        }
        let record = Convolution {
            send: std::array::from_fn(|n| send.get(n).copied().unwrap_or_default()),
            response: plan.refer(&self.partitions.tail),
            state: plan.refer_state(&self.state, 0),
            position: self.position as u32,
            age: self.position.min(1 << 30) as u32,
            paths: self.partitions.head.len() as u32,
            stages: self.partitions.stages.map(|stage| stage.at(self.position, plan.frames())),
            unused: [0; 2],
        };
        plan.meter.charge(self.partitions.cost);
        self.position += plan.frames() as u64;
        plan.add_room(RoomKind::Convolution, &record)
    }

    /// `returned` is the room's answer to the send of two blocks ago, if there was one.
    pub fn process(&mut self, send: &[Frame], returned: Option<&Stereo>, wet: &mut [Frame]) {
        let frames = send.len();
        for (side, recent) in self.recent.iter_mut().enumerate() {
            recent.copy_within(frames..3 * frames, 0);
            recent[2 * frames..].iter_mut().zip(send).for_each(|(sample, frame)| *sample = frame[side]);
        }
        let mut sums = [[0.0; MAX_FRAMES]; 2];
        widely(
            #[inline(always)]
            || {
                for (path, taps) in self.partitions.head.iter().enumerate() {
                    fir::add(&mut sums[path % 2], frames, taps, &self.recent[input_of(path)][1..]);
                }
            },
        );
        let tail = returned.unwrap_or(&[[0.0; 2]; MAX_FRAMES]);
        for (n, frame) in wet.iter_mut().enumerate() {
            *frame = [sums[0][n] + tail[n][0], sums[1][n] + tail[n][1]];
        }
    }
}
