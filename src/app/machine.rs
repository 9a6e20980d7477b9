//! Builds a synth from the command line's options.

use super::cli::{BackendChoice, EngineOptions, LatencyChoice, LaunchChoice};
use crate::dsp::Timing;
use crate::engine::Materials;
use crate::engine::plan::MAX_FRAMES;
use crate::engine::{Assets, Backend, Capacity, CpuBackend, CudaBackend, Launch, Processor};
use crate::gpu::{Gpu, Unsuitable};
use crate::param::Latency;
use crate::platform::system;
use crate::rt::{self, Crew, Priority};
use crate::synth::{Remote, Schedule, Synth};
use anyhow::{Context, Result};

/// More threads than this gain little, and each has a cache of its own.
const MOST_DEFAULT_THREADS: usize = 8;
/// This leaves two of an Orin Nano's six cores to the GPU thread, the ports and the panel.
const MOST_DEFAULT_MIX_THREADS: usize = 4;

/// A backend, the store for its assets, and a few words that describe it.
pub type Opened = (Box<dyn Backend>, Assets, String);

pub struct Machine {
    pub synth: Synth,
    pub remote: Remote,
    /// Live on a GPU: the CPU backend, ready to take over.
    pub standby: Option<Box<dyn Backend>>,
    /// The backend in a few words, with the reason if it is not the GPU.
    pub backend: String,
    pub processor: Processor,
    /// Whether the CPU stands in for a GPU that may yet open.
    pub gpu_may_come: bool,
}

impl EngineOptions {
    pub fn rate_hz(&self) -> u32 {
        self.rate.unwrap_or(48000)
    }

    pub fn period_frames(&self) -> usize {
        self.block.map_or(MAX_FRAMES, usize::from)
    }

    /// A period longer than the engine's longest block is split into equal blocks.
    pub fn timing(&self) -> Timing {
        let period = self.period_frames();
        Timing { rate_hz: self.rate_hz(), frames: period / period.div_ceil(MAX_FRAMES) }
    }

    pub fn build(&self, timing: Timing, priority: Priority) -> Result<Machine> {
        let mut gpu_may_come = false;
        let (backend, assets, description) = match self.backend {
            BackendChoice::Cpu => self.cpu(priority)?,
            BackendChoice::Cuda => self.cuda(priority).context("--backend cuda")?,
            BackendChoice::Auto => self.cuda(priority).or_else(|reason| {
                gpu_may_come = !reason.is::<Unsuitable>();
                self.cpu(priority).map(|(backend, assets, description)| {
                    (backend, assets, format!("{description}, because {reason:#}"))
                })
            })?,
        };
        let processor = match backend.capacity() {
            Capacity::Sms(_) => Processor::Gpu,
            Capacity::Threads(_) => Processor::Cpu,
        };
        let needs_standby = priority == Priority::RealTime && processor == Processor::Gpu;
        let standby = needs_standby.then(|| self.cpu(priority)).transpose()?.map(|(cpu, ..)| cpu);
        let seed = self.seed as u32 ^ crate::dsp::random::hash((self.seed >> 32) as u32);
        let (synth, remote) =
            Synth::new(timing, self.schedule(priority)?, seed, backend, Materials::new(assets));
        Ok(Machine { synth, remote, standby, backend: description, processor, gpu_may_come })
    }

    pub fn cuda(&self, priority: Priority) -> Result<Opened> {
        let gpu = Gpu::open(self.sms)?;
        let (launch, name) = match self.launch {
            None | Some(LaunchChoice::Short) => (Launch::Short, "short"),
            Some(LaunchChoice::Persistent) => (Launch::Persistent, "persistent"),
        };
        let (backend, assets) = CudaBackend::new(&gpu, launch, priority)?;
        Ok((Box::new(backend), assets, format!("{}, {} SMs, {name} launches", gpu.name(), gpu.sms())))
    }

    /// On the instrument, the mixer's helpers keep to the cores below the audio thread's. Live without real-time
    /// priority it has none by default, since one that is put aside in the middle of a task holds up the block.
    fn schedule(&self, priority: Priority) -> Result<Schedule> {
        let may_share = priority == Priority::Normal || rt::may_be_real_time();
        let most = if may_share { MOST_DEFAULT_MIX_THREADS } else { 1 };
        let threads = self.mix_threads.map_or(free_cores(priority).min(most), usize::from);
        let cores = (1..threads).map(|helper| system::audio_core()?.checked_sub(helper));
        Ok(Schedule {
            latency: if self.latency == Some(LatencyChoice::Low) { Latency::Low } else { Latency::Normal },
            crew: Crew::new(cores, priority).context("cannot start a mixing thread")?,
        })
    }

    fn cpu(&self, priority: Priority) -> Result<Opened> {
        let threads = self.threads.map_or(free_cores(priority).min(MOST_DEFAULT_THREADS), usize::from);
        let description = format!("the CPU, {threads} thread{}", if threads == 1 { "" } else { "s" });
        Ok((Box::new(CpuBackend::new(threads, priority)?), Assets::default(), description))
    }
}

/// Live, one core is left to the panel, the ports and the system.
fn free_cores(priority: Priority) -> usize {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    if priority == Priority::RealTime { (cores - 1).max(1) } else { cores }
}
