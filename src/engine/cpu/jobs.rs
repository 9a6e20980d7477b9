//! The registry of engines on the CPU: the twin of `kernels/jobs.cuh`.

use crate::engine::body::plan::{BodyEngine, BodyJob};
use crate::engine::plan::{Job, JobKind, RoomKind, Stereo};
use crate::engine::plate::plan::PlateRoom;
use crate::engine::{Plan, convolution, gong, impulse, input, plate, spectral, springs, swarm};

/// One thread's scratch memory and caches. What a job renders never depends on which thread has it.
pub struct Engines {
    swarm: swarm::cpu::Renderer,
    plate: plate::cpu::Renderer,
    springs: springs::cpu::Renderer,
    convolution: convolution::cpu::Renderer,
    listener: spectral::listener::Renderer,
}

impl Engines {
    pub fn new() -> Self {
        Self {
            swarm: swarm::cpu::Renderer::new(),
            plate: plate::cpu::Renderer::new(),
            springs: springs::cpu::Renderer::new(),
            convolution: convolution::cpu::Renderer::new(),
            listener: spectral::listener::Renderer::new(),
        }
    }

    pub fn run_source(&mut self, plan: &Plan, job: Job, row: &mut Stereo) {
        match job.kind() {
            JobKind::Swarm => self.swarm.render(plan, job, row),
            JobKind::Noise => crate::engine::noise::render(plan, job, row),
            JobKind::Spectral => spectral::cpu::render(plan, job, row),
            JobKind::Input => input::render(plan, job, row),
        }
    }

    pub fn run_body(&mut self, plan: &Plan, body: &BodyJob, force: &[f32], out: &mut Stereo) {
        let state = || plan.state(body.state).borrow_mut();
        match body.engine() {
            BodyEngine::Plate => self.plate.render(plan.record(body.job), &mut state(), force, out),
            BodyEngine::Gong => gong::cpu::render(plan.record(body.job), &mut state(), force, out),
            BodyEngine::Springs => {
                let springs: &springs::plan::Springs = plan.record(body.job);
                self.springs.render(springs, plan.asset(springs.asset).words(), &mut state(), force, out);
            }
            BodyEngine::Impulse => impulse::cpu::render(plan, body, force, out),
        }
    }

    pub fn run_room(&mut self, plan: &Plan, job: Job, out: &mut Stereo) {
        match job.room_kind() {
            RoomKind::Plate => {
                let room: &PlateRoom = plan.record(job);
                self.plate.render(
                    &room.plate,
                    &mut plan.state(room.state).borrow_mut(),
                    &room.force[..plan.frames()],
                    out,
                );
            }
            RoomKind::Convolution => self.convolution.render(plan, job, out),
            RoomKind::Listener => self.listener.render(plan, job),
        }
    }
}
