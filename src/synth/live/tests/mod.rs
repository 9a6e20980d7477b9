//! The live synth under test. Most tests use a model of the GPU: the CPU backend renders, [`gpu_time`] says how long a GPU
//! would have taken, and the test sets its clock and its faults.

mod faults;
mod gpu;
mod late_gpu;
mod overload;
mod prices;

use super::{GpuState, HEAVIEST_VOICE, Health, Live};
use crate::dsp::measure::{Spectrum, db, error_db, peak, rms};
use crate::dsp::units::note_to_hz;
use crate::engine::plan::Output;
use crate::engine::testing::gpu_time;
use crate::engine::{Assets, Backend, Capacity, CpuBackend, Fault, Plan};
use crate::midi::{Event, Message};
use crate::param::{Choice, Latency, Param};
use crate::rt::{self, Priority};
use crate::synth::testing::{On, Rig, TIMING, sound};
use crate::synth::{Remote, Schedule};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::{Duration, Instant};

const STALLED: u32 = u32::MAX;

/// What a test controls of a [`ModelGpu`].
#[derive(Default)]
struct GpuCondition {
    /// 0, [`STALLED`] or an error code.
    fault: AtomicU32,
    /// How long one SM clock takes.
    clock_ps: AtomicU32,
}

/// A GPU of one SM.
struct ModelGpu {
    cpu: CpuBackend,
    condition: Arc<GpuCondition>,
    /// The clocks that the last plan takes.
    submitted: f32,
    elapsed: Duration,
}

impl Backend for ModelGpu {
    fn submit(&mut self, plan: &Plan) {
        self.submitted = gpu_time::clocks(plan);
        self.cpu.submit(plan);
    }

    fn wait(&mut self, deadline: Instant) -> Result<(), Fault> {
        match self.condition.fault.load(Relaxed) {
            0 => {
                self.elapsed = Duration::from_secs_f32(
                    self.submitted * self.condition.clock_ps.load(Relaxed) as f32 * 1e-12,
                )
            }
            STALLED => return Err(Fault::Late),
            code => return Err(Fault::Failed(code)),
        }
        self.cpu.wait(deadline)
    }

    fn output(&self) -> &Output {
        self.cpu.output()
    }

    fn elapsed(&self) -> Duration {
        self.elapsed
    }

    fn capacity(&self) -> Capacity {
        Capacity::Sms(1)
    }
}

struct LiveRig {
    live: Live,
    remote: Remote,
    condition: Arc<GpuCondition>,
    events: Vec<Event>,
    /// For each block of the last [`Self::play`].
    health: Vec<Health>,
    /// Whether blocks come no faster than a sound card would ask for them.
    is_paced: bool,
}

fn cpu() -> CpuBackend {
    CpuBackend::new(1, Priority::Normal).unwrap()
}

/// Makes five runs, takes each block's least load, and returns the greatest of those.
/// A shared machine's neighbours can slow any block by any amount, but not the same block in every run.
fn worst_load_that_repeats(run: impl Fn() -> Vec<f32>) -> f32 {
    let least = |a: Vec<f32>, b: Vec<f32>| a.into_iter().zip(b).map(|(a, b)| a.min(b)).collect();
    let loads = (0..5).map(|_| run()).reduce(least).unwrap();
    let (block, worst) = loads.into_iter().enumerate().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap();
    println!("block {block} is the worst, and takes {:.0}% of its period", 100.0 * worst);
    worst
}

impl LiveRig {
    fn modelled(assignments: &str) -> Self {
        Self::modelled_with(Latency::Normal, assignments)
    }

    fn modelled_with(latency: Latency, assignments: &str) -> Self {
        Self::modelled_on(Schedule { latency, ..Schedule::default() }, assignments)
    }

    fn modelled_on(schedule: Schedule, assignments: &str) -> Self {
        let condition = Arc::new(GpuCondition { clock_ps: 1000.into(), ..GpuCondition::default() });
        let gpu =
            ModelGpu { cpu: cpu(), condition: condition.clone(), submitted: 0.0, elapsed: Duration::ZERO };
        let rig = Rig::scheduled(schedule, (Box::new(gpu), Assets::default()), TIMING, assignments);
        Self { condition, ..Self::new(rig) }
    }

    fn new(Rig { synth, remote, .. }: Rig) -> Self {
        let standby = matches!(synth.backend.capacity(), Capacity::Sms(_)).then(|| Box::new(cpu()) as _);
        Self {
            live: Live::new(synth, standby),
            remote,
            condition: Arc::default(),
            events: Vec::new(),
            health: Vec::new(),
            is_paced: false,
        }
    }

    fn keys(&mut self, keys: impl IntoIterator<Item = u8>) -> &mut Self {
        let strike = |key| Event {
            frame: 0,
            port: Event::SONG_PORT,
            message: Message::NoteOn { channel: 0, key, velocity: 60 },
        };
        self.events.extend(keys.into_iter().map(strike));
        self
    }

    fn play(&mut self, seconds: f32) -> Vec<f32> {
        let mut audio = vec![[0.0; 2]; (seconds / TIMING.block_s()).round() as usize * TIMING.frames];
        self.health.clear();
        for block in audio.chunks_mut(TIMING.frames) {
            let taken = if self.live.takes_events() { self.events.len() } else { 0 };
            let started = Instant::now();
            let deadline = started + Duration::from_millis(2);
            let health =
                rt::without_allocating(|| self.live.process(self.events.drain(..taken), block, deadline));
            self.health.push(health);
            self.remote.tidy();
            if self.is_paced {
                std::thread::sleep(
                    Duration::from_secs_f32(TIMING.block_s()).saturating_sub(started.elapsed()),
                );
            }
        }
        audio.iter().map(|frame| frame[0]).collect()
    }

    fn last(&self) -> Health {
        *self.health.last().unwrap()
    }

    fn missing_s(&self) -> f32 {
        self.health.iter().filter(|health| health.is_missing).count() as f32 * TIMING.block_s()
    }

    /// Plays, and returns the greatest load by the backend's own time, which for the model has no noise.
    fn worst_backend_load(&mut self, seconds: f32) -> f32 {
        let blocks = (0..(seconds / TIMING.block_s()) as usize).map(|_| {
            self.play(TIMING.block_s());
            self.live.synth.backend_time().as_secs_f32() / TIMING.block_s()
        });
        blocks.fold(0.0, f32::max)
    }

    /// All 128 keys at once, with the highest pitched last, and then a sweep. Returns how each block went.
    fn storm(&mut self) -> Vec<Health> {
        self.keys(0..128).play(0.5);
        let mut health = std::mem::take(&mut self.health);
        self.remote.set(0, Param::named("osc1.position").unwrap(), 1.0);
        self.keys([69]).play(0.5);
        assert_eq!(self.remote.snapshot().parts[0].newest.as_ref().unwrap().key, 69);
        health.append(&mut self.health);
        health
    }
}

/// It is built, returned and sent to its thread by value, and each of those may leave a copy on a stack of 2 MB.
#[test]
fn the_synth_is_small_enough_to_pass_by_value() {
    assert!(size_of::<Live>() < 32 << 10, "{} bytes", size_of::<Live>());
}
