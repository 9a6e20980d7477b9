//! Overload and GPU faults. The GPU here is a model: the CPU backend with a clock and faults that a test controls.

use super::{GpuState, Health, Live};
use crate::dsp::measure::{Spectrum, db, error_db, peak, rms};
use crate::dsp::units::note_to_hz;
use crate::engine::plan::Output;
use crate::engine::{Assets, Backend, Capacity, CpuBackend, Fault, Plan};
use crate::midi::{Event, Message};
use crate::param::Param;
use crate::rt::{self, Priority};
use crate::synth::Remote;
use crate::synth::testing::{On, Rig, TIMING};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::{Duration, Instant};

const HEAVIEST: &str = "osc1.unison=8192 osc1.detune=30 osc1.table=bright osc1.vary.position=1 osc1.warp.fold=0.3 osc1.warp.tilt=2 \
    osc2.kind=swarm osc2.unison=8192 osc2.detune=9 osc2.vary.table=1 sub.level=1 noise.level=0.1 body.kind=gong body.drive=1";
const STALLED: u32 = u32::MAX;

#[derive(Default)]
struct Weather {
    /// 0, [`STALLED`] or an error code.
    fault: AtomicU32,
    /// How long one SM clock takes.
    clock_ps: AtomicU32,
}

struct ModelGpu {
    cpu: CpuBackend,
    weather: Arc<Weather>,
    submitted: f32,
    elapsed: Duration,
}

impl Backend for ModelGpu {
    fn submit(&mut self, plan: &Plan) {
        self.submitted = plan.meter.spent;
        self.cpu.submit(plan);
    }

    fn wait(&mut self, deadline: Instant) -> Result<(), Fault> {
        match self.weather.fault.load(Relaxed) {
            0 => {
                self.elapsed = Duration::from_secs_f32(
                    self.submitted * self.weather.clock_ps.load(Relaxed) as f32 * 1e-12,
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

struct Stage {
    live: Live,
    remote: Remote,
    weather: Arc<Weather>,
    events: Vec<Event>,
    health: Vec<Health>,
}

fn cpu() -> CpuBackend {
    CpuBackend::new(1, Priority::Normal).unwrap()
}

impl Stage {
    fn modelled(assignments: &str) -> Self {
        let weather = Arc::new(Weather { clock_ps: 1000.into(), ..Weather::default() });
        let gpu = ModelGpu { cpu: cpu(), weather: weather.clone(), submitted: 0.0, elapsed: Duration::ZERO };
        Self { weather, ..Self::new(Rig::around(Box::new(gpu), Assets::default(), TIMING, assignments)) }
    }

    fn new(Rig { synth, remote, .. }: Rig) -> Self {
        let standby = matches!(synth.backend.capacity(), Capacity::Sms(_)).then(|| Box::new(cpu()) as _);
        Self {
            live: Live::new(synth, standby),
            remote,
            weather: Arc::default(),
            events: Vec::new(),
            health: Vec::new(),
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
            let deadline = Instant::now() + Duration::from_millis(2);
            let health =
                rt::without_allocating(|| self.live.process(self.events.drain(..taken), block, deadline));
            self.health.push(health);
            self.remote.tidy();
        }
        audio.iter().map(|frame| frame[0]).collect()
    }

    fn last(&self) -> Health {
        *self.health.last().unwrap()
    }

    fn missing_s(&self) -> f32 {
        self.health.iter().filter(|health| health.is_missing).count() as f32 * TIMING.block_s()
    }

    /// By the backend's own time, which for the model has no noise.
    fn worst_backend_load(&mut self, seconds: f32) -> f32 {
        let blocks = (0..(seconds / TIMING.block_s()) as usize).map(|_| {
            self.play(TIMING.block_s());
            self.live.synth.backend_time().as_secs_f32() / TIMING.block_s()
        });
        blocks.fold(0.0, f32::max)
    }

    /// All 128 keys at once, with the highest pitched last, and then a sweep.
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

fn steepest_step(audio: &[f32]) -> f64 {
    peak(&audio.windows(2).map(|pair| pair[1] - pair[0]).collect::<Vec<_>>())
}

#[test]
fn what_fits_is_played_exactly_as_offline() {
    let sound = "osc1.unison=300 osc1.detune=20";
    let mut stage = Stage::modelled(sound);
    let live = stage.keys([48, 55, 64]).play(0.2);
    let offline = Rig::new(sound).midi("90 30 3c 37 3c 40 3c").listen(0.1);
    assert!(live[stage.live.synth.delay_frames()..][..offline.len()] == offline);
    assert!((100..1000).contains(&stage.last().safe_polyphony.unwrap()));
}

#[test]
fn a_storm_of_the_heaviest_sound_makes_no_block_late() {
    let mut stage = Stage::modelled(HEAVIEST);
    stage.weather.clock_ps.store(1000, Relaxed);
    let at_the_start = stage.keys(0..128).worst_backend_load(0.06);
    stage.remote.set(0, Param::named("osc1.position").unwrap(), 1.0);
    let in_a_sweep = stage.keys([69]).worst_backend_load(0.1);
    println!("worst loads: {at_the_start:.2} and {in_a_sweep:.2}");
    assert!((0.5..1.0).contains(&at_the_start.max(in_a_sweep)));
    assert_eq!(stage.remote.snapshot().parts[0].newest.as_ref().unwrap().key, 69);
}

#[test]
fn the_real_cpu_keeps_up_with_a_storm() {
    let health = Stage::new(Rig::new(HEAVIEST)).storm();
    let late = health.iter().filter(|health| health.load > 1.0).count();
    println!(
        "{late} of {} late; the worst {:.2}",
        health.len(),
        health.iter().fold(0.0, |worst, health| health.load.max(worst))
    );
    // A shared machine's neighbours can slow a block by any amount. `tutti bench overload` counts them on a quiet one.
    assert!(late < health.len() / 10);
}

#[test]
#[ignore = "skipped: needs a GPU"]
fn gpu_keeps_up_with_a_storm() {
    let mut stage = Stage::new(Rig::with(On::Gpu(crate::engine::Launch::Persistent), TIMING, HEAVIEST));
    let health = stage.storm();
    assert!(health.iter().all(|health| health.gpu == GpuState::Playing));
    assert!(stage.worst_backend_load(1.0) < 1.0);
}

#[test]
fn a_gpu_that_slows_is_thinned_at_the_same_loudness_and_recovers_gradually() {
    let mut stage = Stage::modelled("osc1.table=sine osc1.unison=8192 osc1.detune=600");
    stage.weather.clock_ps.store(10_000, Relaxed);
    stage.keys([96]).play(0.1);
    let cool = stage.play(0.5);
    assert_eq!(stage.last().share, 1.0);
    let mut heating = Vec::new();
    for step in 0..60 {
        stage.weather.clock_ps.store((10_000.0 * 1.06f32.powi(step)) as u32, Relaxed);
        heating.extend(stage.play(0.008));
        assert!(stage.live.synth.backend_time().as_secs_f32() < TIMING.block_s());
    }
    let thin = stage.last().share;
    assert!(thin < 0.1 && db(rms(&heating[heating.len() / 2..]) / rms(&cool)).abs() < 1.0);
    let spectrum = Spectrum::of(&heating, 48000.0);
    let clicks_db = spectrum.highest_db(|hz| hz > 6000.0) - spectrum.highest_db(|_| true);
    assert!(clicks_db < -60.0, "{clicks_db:.1} dB");

    stage.weather.clock_ps.store(1000, Relaxed);
    stage.play(0.2);
    assert!((thin..3.0 * thin).contains(&stage.last().share));
    stage.play(1.2);
    assert_eq!(stage.last().share, 1.0);
}

#[test]
fn one_late_block_is_a_pause_without_a_click_and_loses_nothing() {
    let (mut stage, mut unbroken) = (Stage::modelled("osc1.table=sine"), Stage::modelled("osc1.table=sine"));
    let mut audio = stage.keys([57]).play(0.1);
    stage.weather.fault.store(STALLED, Relaxed);
    audio.extend(stage.play(TIMING.block_s()));
    stage.weather.fault.store(0, Relaxed);
    audio.extend(stage.play(0.1));
    assert_eq!((stage.missing_s(), stage.last().gpu), (0.0, GpuState::Playing));
    let expected = [unbroken.keys([57]).play(0.1), unbroken.play(0.1)].concat();
    assert!(audio[audio.len() - 4000..] == expected[expected.len() - 4000..]);
    assert!(steepest_step(&audio[1000..]) < 1.5 * steepest_step(&expected[1000..]));
}

#[test]
fn held_notes_go_on_on_the_cpu_within_50_ms_and_a_stalled_gpu_comes_back() {
    let mut stage = Stage::modelled("osc1.table=sine osc1.unison=8192");
    stage.keys([45, 57, 64, 69, 73, 76]).play(0.05);
    stage.weather.fault.store(STALLED, Relaxed);
    stage.play(0.05);
    println!("the gap is {:.1} ms", 1e3 * stage.missing_s());
    assert!(stage.missing_s() < 0.045 && !stage.last().is_missing && stage.last().gpu == GpuState::Stalled);
    let on_cpu = Spectrum::of(&stage.keys([81]).play(0.3), 48000.0);
    assert!(
        [45.0, 57.0, 64.0, 69.0, 73.0, 76.0, 81.0].iter().all(|&key| on_cpu.db_at(note_to_hz(key)) > -55.0)
    );

    stage.weather.fault.store(0, Relaxed);
    let audio = stage.play(0.6);
    assert_eq!((stage.missing_s(), stage.last().gpu), (0.0, GpuState::Playing));
    assert!(audio.chunks(512).all(|stretch| rms(stretch) > 1e-3));
}

#[test]
fn after_a_sticky_error_the_cpu_plays_on_in_phase_and_the_gpu_is_left_alone() {
    let (mut stage, mut unbroken) =
        (Stage::modelled("osc1.unison=7 osc1.detune=9"), Stage::modelled("osc1.unison=7 osc1.detune=9"));
    stage.keys([60]).play(0.1);
    stage.weather.fault.store(700, Relaxed);
    stage.play(0.1);
    assert!(stage.missing_s() < 0.01);
    stage.weather.fault.store(0, Relaxed);
    unbroken.keys([60]).play(0.1);
    unbroken.play(0.1);
    assert!(error_db(&stage.play(1.0), &unbroken.play(1.0)) < -100.0);
    assert_eq!(stage.last().gpu, GpuState::Failed(700));
}

#[test]
fn a_take_over_under_full_load_is_as_quick_and_stays_finite() {
    let mut stage = Stage::modelled(HEAVIEST);
    stage.keys(40..60).play(0.03);
    stage.weather.fault.store(STALLED, Relaxed);
    stage.play(0.05);
    assert!(!stage.last().is_missing);
    assert!((1e-3..1.0).contains(&peak(&stage.play(0.1))));
}
