//! The test setup: the GPU with its measured clock, and a synth to time.

use super::measurement::{Measurement, ORIN_BYTES_A_SECOND, ORIN_CLOCKS_HZ, Timings};
use crate::app::cli::{BackendChoice, EngineOptions};
use crate::app::machine::Machine;
use crate::dsp::{Frame, Timing};
use crate::engine::plan::MAX_FRAMES;
use crate::gpu::{Error, Event as Mark, Gpu, Stream};
use crate::midi::{Event, Message};
use crate::rt::Priority;
use crate::sound::Sound;
use anyhow::{Result, anyhow, ensure};
use std::time::{Duration, Instant};

pub const TIMEOUT: Duration = Duration::from_secs(30);

pub struct Setup {
    pub engine: EngineOptions,
    gpu: Result<Gpu>,
    pub sm_clock_hz: f64,
    /// A soak runs for this long, and a variant of `voice` for no longer.
    pub longest: Duration,
}

impl Setup {
    pub fn new(engine: &EngineOptions, longest_s: u32) -> Result<Self> {
        let gpu = match engine.backend {
            BackendChoice::Cpu => Err(anyhow!("--backend cpu was given")),
            BackendChoice::Cuda => Ok(Gpu::open(engine.sms)?),
            BackendChoice::Auto => Gpu::open(engine.sms),
        };
        let sm_clock_hz = gpu.as_ref().map_or(Ok(0.0), Gpu::measure_sm_clock_hz)?;
        Ok(Self { engine: engine.clone(), gpu, sm_clock_hz, longest: Duration::from_secs(longest_s.into()) })
    }

    pub fn gpu(&self) -> Result<&Gpu> {
        self.gpu.as_ref().map_err(|reason| anyhow!("it needs a GPU, and {reason:#}"))
    }

    pub fn device(&self) -> &str {
        self.gpu.as_ref().map_or("cpu", Gpu::name)
    }

    pub fn describe(&self) -> String {
        let gpu = self.gpu.as_ref().map_or("No GPU".into(), |gpu| {
            format!("{}, {} SMs at {:.0} MHz", gpu.name(), gpu.sms(), self.sm_clock_hz / 1e6)
        });
        format!("{gpu}; {} Hz, {} frames a block", self.timing().rate_hz, self.timing().frames)
    }

    pub fn timing(&self) -> Timing {
        self.engine.timing()
    }

    pub fn percent_of_period(&self, seconds: f64) -> f64 {
        100.0 * seconds / f64::from(self.timing().block_s())
    }

    /// The GPU's worst block on an Orin, with the time that so many bytes take. The baseline is the CPU twin's median block.
    pub fn share_of_period(
        &self,
        name: &str,
        gpu: &Timings,
        cpu: &Timings,
        bytes: usize,
    ) -> Result<Measurement> {
        let moving_s = bytes as f64 / ORIN_BYTES_A_SECOND;
        let on_orin = |seconds| {
            self.sm_clocks(seconds).map(|clocks| self.percent_of_period(clocks / ORIN_CLOCKS_HZ + moving_s))
        };
        let twin = self.percent_of_period(cpu.median());
        Ok(Measurement::new(name, on_orin(gpu.quantile(1.0))?, "% of the period at worst, projected")
            .under(twin)
            .with("median_percent_projected", on_orin(gpu.median())?)
            .with("cpu_twin_percent_of_a_core", twin))
    }

    /// The clocks that all the SMs together have in that time.
    pub fn sm_clocks(&self, seconds: f64) -> Result<f64> {
        Ok(seconds * self.sm_clock_hz * f64::from(self.gpu()?.sms()))
    }

    /// The median time of whatever `launch` queues, by the GPU's clock.
    pub fn time_on_gpu(&self, mut launch: impl FnMut(&Stream) -> Result<(), Error>) -> Result<f64> {
        let gpu = self.gpu()?;
        let (stream, start, end) = (Stream::new(gpu)?, Mark::new(gpu)?, Mark::new(gpu)?);
        let timings = Timings::of(21, |_| {
            start.record(&stream)?;
            launch(&stream)?;
            end.record(&stream)?;
            stream.wait()?;
            Ok(end.seconds_since(&start)?)
        });
        Ok(timings?.median())
    }

    /// The whole instrument on the GPU, or on one CPU thread, with `init` changed by `ID=VALUE` words.
    pub fn driver(&self, backend: BackendChoice, assignments: &str) -> Result<Driver> {
        self.driver_mixing_on(Some(1), backend, assignments)
    }

    /// The same with so many threads for the mixer, or as many as `tutti play` would have.
    pub fn driver_mixing_on(
        &self,
        mix_threads: Option<u16>,
        backend: BackendChoice,
        assignments: &str,
    ) -> Result<Driver> {
        if backend == BackendChoice::Cuda {
            self.gpu()?;
        }
        let engine = EngineOptions { backend, threads: Some(1), mix_threads, ..self.engine.clone() };
        let mut driver =
            Driver { machine: engine.build(self.timing(), Priority::Normal)?, events: Vec::new(), peak: 0.0 };
        driver.load(0, assignments)?;
        Ok(driver)
    }
}

/// Plays a synth block by block.
pub struct Driver {
    pub machine: Machine,
    events: Vec<Event>,
    peak: f32,
}

impl Driver {
    pub fn load(&mut self, part: usize, assignments: &str) -> Result<()> {
        self.load_changed(part, Sound::default(), assignments)
    }

    pub fn load_changed(&mut self, part: usize, mut sound: Sound, assignments: &str) -> Result<()> {
        assignments.split_whitespace().try_for_each(|assignment| sound.patch.assign(assignment))?;
        self.machine.remote.load(part, &sound)
    }

    /// For the next block.
    pub fn send(&mut self, message: Message) {
        self.events.push(Event { frame: 0, port: Event::SONG_PORT, message });
    }

    /// Holds [`scattered_notes`].
    pub fn hold_notes(&mut self, count: usize) {
        for [channel, key] in scattered_notes(count) {
            self.send(Message::NoteOn { channel, key, velocity: 64 });
        }
    }

    /// Runs a block from plan to mixed output, and returns its wall time. Back to back, that is the slower stage's.
    pub fn block(&mut self) -> Result<f64> {
        let out: &mut [Frame] = &mut [[0.0; 2]; MAX_FRAMES][..self.machine.synth.timing().frames];
        let started = Instant::now();
        self.machine.synth.process(self.events.drain(..), out, started + TIMEOUT)?;
        let seconds = started.elapsed().as_secs_f64();
        self.peak = out.as_flattened().iter().fold(self.peak, |peak, sample| peak.max(sample.abs()));
        Ok(seconds)
    }

    /// A speed measured on silence would mean nothing.
    pub fn check_it_sounded(&self) -> Result<()> {
        ensure!(self.peak > 1e-3, "the workload made no sound");
        Ok(())
    }
}

/// Each of the 49 keys from 36 to 84 in turn, from middle C, and spread evenly however few are taken.
pub fn scattered_key(index: usize) -> u8 {
    36 + ((index * 11 + 24) % 49) as u8
}

/// Each a channel and a [`scattered_key`]. A key that comes again takes another channel.
pub fn scattered_notes(count: usize) -> Vec<[u8; 2]> {
    (0..count).map(|i| [(i / 49) as u8, scattered_key(i)]).collect()
}

/// Sleeps so that calls come a block apart.
pub fn audio_pace(timing: Timing) -> impl FnMut() {
    let mut due = Instant::now();
    move || {
        due = (due + Duration::from_secs_f32(timing.block_s())).max(Instant::now());
        std::thread::sleep(due.saturating_duration_since(Instant::now()));
    }
}
