//! The registry of engines on the CPU: the twin of `kernels/jobs.cuh`.

use crate::engine::body::plan::{BodyEngine, BodyJob};
use crate::engine::plan::{Job, JobKind, RoomKind, Stereo};
use crate::engine::{Plan, swarm};

/// One thread's scratch memory and caches. What a job renders never depends on which thread has it.
pub struct Engines {
    swarm: swarm::cpu::Renderer,
}

impl Engines {
    pub fn new() -> Self {
        Self { swarm: swarm::cpu::Renderer::new() }
    }

    pub fn run_source(&mut self, plan: &Plan, job: Job, row: &mut Stereo) {
        match job.kind() {
            JobKind::Swarm => self.swarm.render(plan, job, row),
            JobKind::Noise => crate::engine::noise::render(plan, job, row),
        }
    }

    pub fn run_body(&mut self, plan: &Plan, body: &BodyJob, force: &[f32], out: &mut Stereo) {
        match body.engine() {
            BodyEngine::Impulse => {
                out[..plan.frames()].iter_mut().zip(force).for_each(|(frame, &force)| *frame = [force; 2])
            }
        }
    }

    pub fn run_room(&mut self, plan: &Plan, job: Job, out: &mut Stereo) {
        match job.room_kind() {
            RoomKind::Convolution => out[..plan.frames()].fill([0.0; 2]),
        }
    }
}
