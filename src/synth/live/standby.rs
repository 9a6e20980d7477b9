//! The backend that is not playing: the CPU while the GPU works, or a stalled or new GPU that is polled until it can play.

use super::GpuState;
use super::governor::Governor;
use crate::dsp::Timing;
use crate::engine::{Backend, Fault, Plan};
use crate::param::Latency;
use crate::rt::Sender;
use ringbuf::traits::Producer;
use std::time::Instant;

/// A GPU must answer empty plans for this long before it plays again, and twice as long after each further stall.
const FIRST_PROBATION_S: f32 = 0.5;
const LONGEST_PROBATION_S: f32 = 30.0;
/// An answer that takes longer than this starts the probation anew.
const SLOW_ANSWER_S: f32 = 0.02;
/// While bodies or rooms ring, a stalled GPU waits this much longer. A new one waits for as long as they do.
const RETURN_WAIT_S: f32 = 10.0;

/// Hands a GPU that has opened late to a synth that started on the CPU. See [`Live::await_gpu`](super::Live::await_gpu).
pub struct GpuOffer {
    pub(super) timing: Timing,
    pub(super) latency: Latency,
    pub(super) standby: Sender<Standby>,
}

impl GpuOffer {
    /// The synth's assets must be on that GPU by now.
    pub fn send(mut self, gpu: Box<dyn Backend>) {
        let _ = self
            .standby
            .try_push(Standby { gpu: GpuState::Arriving, ..Standby::new(self.timing, self.latency, gpu) });
    }
}

pub struct Standby {
    pub backend: Box<dyn Backend>,
    pub governor: Governor,
    pub gpu: GpuState,
    /// The last plan that the GPU was given. It keeps its assets alive for as long as the GPU may read them.
    abandoned: Plan,
    probation_s: f32,
    /// How long the GPU has been answering promptly, and how long the present answer has taken so far.
    answered_s: f32,
    unanswered_s: f32,
}

impl Standby {
    pub fn new(timing: Timing, latency: Latency, backend: Box<dyn Backend>) -> Self {
        Self {
            governor: Governor::new(timing, latency, backend.capacity()),
            backend,
            gpu: GpuState::Playing,
            abandoned: Plan::new(timing.frames),
            probation_s: FIRST_PROBATION_S / 2.0,
            answered_s: 0.0,
            unanswered_s: 0.0,
        }
    }

    /// Call it when `backend` has been swapped for the faulty GPU. It takes that GPU's `plan` and leaves a spare one.
    pub fn receive_gpu(&mut self, fault: Fault, plan: &mut Plan) {
        std::mem::swap(&mut self.abandoned, plan);
        plan.serial = self.abandoned.serial;
        self.gpu = state_after(fault);
        (self.probation_s, self.answered_s) = ((2.0 * self.probation_s).min(LONGEST_PROBATION_S), 0.0);
    }

    /// Polls a stalled or new GPU, once a block and without waiting. True if it is idle, has answered promptly for its
    /// probation, and may take over now. `would_cut` says that something is ringing which the change would silence.
    pub fn gpu_is_ready(&mut self, timing: Timing, would_cut: bool) -> bool {
        let extra_s = match self.gpu {
            GpuState::Stalled if would_cut => RETURN_WAIT_S,
            GpuState::Arriving if would_cut => f32::INFINITY,
            GpuState::Stalled | GpuState::Arriving => 0.0,
            _ => return false,
        };
        self.answered_s += timing.block_s();
        self.unanswered_s += timing.block_s();
        match self.backend.wait(Instant::now()) {
            Ok(()) if self.answered_s > self.probation_s + extra_s => return true,
            Ok(()) => {
                self.unanswered_s = 0.0;
                self.abandoned.clear();
                self.backend.submit(&self.abandoned);
            }
            Err(Fault::Late) => {}
            Err(Fault::Failed(code)) => self.gpu = GpuState::Failed(code),
        }
        if self.unanswered_s > SLOW_ANSWER_S {
            self.answered_s = 0.0;
        }
        false
    }
}

fn state_after(fault: Fault) -> GpuState {
    match fault {
        Fault::Late => GpuState::Stalled,
        Fault::Failed(code) => GpuState::Failed(code),
    }
}
