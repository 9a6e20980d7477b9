//! Every engine. Nothing else outside an engine's folder names it, but for `kernels/registry.cuh` and its benchmarks.
//!
//! The first half gives each kind that a sound can choose its control. The second numbers the jobs that controls plan,
//! and gives each its renderer on the CPU. The build script passes those numbers on to the kernel.

use super::body::plan::BodyJob;
use super::plan::{Job, Stereo};
use super::swarm::plan::CycleStore;
use super::*;
use crate::formats::audio_file::Audio;

pub use spectral::partials_in;

/// Each makes the factory response of a name, if the name is one of its own.
pub(super) static FACTORY_RESPONSES: [fn(&str) -> Option<Audio>; 2] =
    [convolution::generate, impulse::factory::generate];

sources! {
    // By `OscKind`. An oscillator that is off is shown as the first.
    oscillators {
        Swarm => swarm::Oscillator,
        Spectral => spectral::Oscillator,
        Sample => sample::Oscillator,
        Ensemble => ensemble::Oscillator,
        Grains => grains::Oscillator,
        Fm => fm::Oscillator,
        Sequence => swarm::Sequencer,
    }
    // Every voice has one of each.
    always {
        Sub => swarm::Sub,
        Noise => noise::Control,
        Input => input::Control,
    }
}

// By `BodyKind`.
bodies! {
    Plate => plate::Control,
    Gong => gong::Control,
    Springs => springs::Control,
    Impulse => impulse::Control,
    Cymbal => cymbal::Control,
    Membrane => membrane::Control,
    String => string::Control,
    Modes => modes::Object,
    Piano => piano::Control,
}

// By `ReverbKind`.
rooms! {
    Hall => hall::Hall,
    Plate => plate::PlateReverb,
    Convolution => convolution::Convolver,
    Modes => modes::Reverb,
}

#[repr(u16)]
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::CheckedBitPattern)]
pub enum SourceEngine {
    Swarm,
    Noise,
    Spectral,
    Input,
    Sample,
    Ensemble,
    Grains,
    Fm,
}

#[repr(u16)]
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::CheckedBitPattern)]
pub enum BodyEngine {
    Plate,
    Gong,
    Springs,
    Impulse,
    Cymbal,
    Membrane,
    String,
    Modes,
    Piano,
}

#[repr(u16)]
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::CheckedBitPattern)]
pub enum RoomEngine {
    Convolution,
    Plate,
    /// It analyses the live input, and returns no audio.
    Listener,
    Modes,
    /// It stores the live input, and returns no audio.
    Recorder,
}

/// The caches that engines keep in the kernel's own memory. The CPU's are in [`Renderers`].
#[repr(C)]
pub struct DeviceCaches {
    pub swarm: CycleStore,
}

/// Runs the rooms that write to a state which other jobs of the block read. The CPU backend does so before it starts those.
pub(super) fn run_writers(plan: &Plan) {
    let recorders = plan.rooms().iter().filter(|job| job.engine::<RoomEngine>() == RoomEngine::Recorder);
    recorders.for_each(|&job| grains::recorder::store(plan, job));
}

/// One CPU thread's scratch memory and caches. What a job renders never depends on which thread has it.
pub(super) struct Renderers {
    swarm: swarm::cpu::Renderer,
    sample: sample::cpu::Renderer,
    plate: plate::cpu::Renderer,
    springs: springs::cpu::Renderer,
    cymbal: cymbal::cpu::Renderer,
    convolution: convolution::cpu::Renderer,
    listener: spectral::listener::Renderer,
}

impl Renderers {
    pub fn new() -> Self {
        Self {
            swarm: swarm::cpu::Renderer::new(),
            sample: sample::cpu::Renderer::new(),
            plate: plate::cpu::Renderer::new(),
            springs: springs::cpu::Renderer::new(),
            cymbal: cymbal::cpu::Renderer::new(),
            convolution: convolution::cpu::Renderer::new(),
            listener: spectral::listener::Renderer::new(),
        }
    }

    pub fn run_source(&mut self, plan: &Plan, job: Job, row: &mut Stereo) {
        match job.engine() {
            SourceEngine::Swarm => self.swarm.render(plan, job, row),
            SourceEngine::Noise => noise::render(plan, job, row),
            SourceEngine::Spectral => spectral::cpu::render(plan, job, row),
            SourceEngine::Input => input::render(plan, job, row),
            SourceEngine::Sample => self.sample.render(plan, job, row),
            SourceEngine::Ensemble => ensemble::cpu::render(plan, job, row),
            SourceEngine::Grains => grains::cpu::render(plan, job, row),
            SourceEngine::Fm => fm::cpu::render(plan, job, row),
        }
    }

    pub fn run_body(&mut self, plan: &Plan, body: &BodyJob, force: &[f32], out: &mut Stereo) {
        let state = || plan.state(body.state).borrow_mut();
        match body.job.engine() {
            BodyEngine::Plate => self.plate.render(plan.record(body.job), &mut state(), force, out),
            BodyEngine::Gong => gong::cpu::render(plan.record(body.job), &mut state(), force, out),
            BodyEngine::Springs => {
                let springs: &springs::plan::Springs = plan.record(body.job);
                self.springs.render(springs, plan.asset(springs.asset).words(), &mut state(), force, out);
            }
            BodyEngine::Impulse => impulse::cpu::render(plan, body, force, out),
            BodyEngine::Cymbal => self.cymbal.render(plan.record(body.job), &mut state(), force, out),
            BodyEngine::Modes => modes::cpu::render_object(plan, body, force, out),
            BodyEngine::Piano => piano::cpu::render(plan, body, force, out),
            BodyEngine::Membrane => membrane::cpu::render(plan, body, force, out),
            BodyEngine::String => string::cpu::render(plan.record(body.job), &mut state(), force, out),
        }
    }

    pub fn run_room(&mut self, plan: &Plan, job: Job, out: &mut Stereo) {
        match job.engine() {
            RoomEngine::Plate => {
                let room: &plate::plan::PlateRoom = plan.record(job);
                self.plate.render(
                    &room.plate,
                    &mut plan.state(room.state).borrow_mut(),
                    &room.force[..plan.frames()],
                    out,
                );
            }
            RoomEngine::Convolution => self.convolution.render(plan, job, out),
            RoomEngine::Modes => modes::cpu::render_room(plan, job, out),
            RoomEngine::Listener => self.listener.render(plan, job),
            RoomEngine::Recorder => {}
        }
    }
}
