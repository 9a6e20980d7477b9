//! What the engines charge for their work, against the time that it takes on a GPU.

use super::*;
use crate::dsp::random::{bipolar, hash};
use crate::engine::modes::plan::REVERB_SLICES;
use crate::engine::testing::gpu_time::Work;
use crate::engine::{CudaBackend, Launch};
use crate::formats::wav_writer;
use crate::gpu::Gpu;
use std::ops::Range;
use std::path::Path;
use tempfile::NamedTempFile;

/// The governor plans up to 78% of a period, so work that takes this times its price still fits.
const PRICE_TOLERANCE: f32 = 1.25;
/// The model does not know how well bodies of unequal length fill the SMs.
const MODEL_TOLERANCE: f32 = 1.33;
/// The empty block that is subtracted varies by this much from run to run. It is a microsecond, and half of the smallest job.
const UNCERTAIN_CLOCKS: f32 = 2000.0;

struct Workload {
    sound: String,
    keys: Range<u8>,
    /// A parameter that changes in every block.
    sweep: Option<&'static str>,
    /// How long it takes to reach its full load.
    settling_s: f64,
}

fn workloads(long_recording: &Path) -> Vec<Workload> {
    let plain = |sound: &str, keys| Workload { sound: sound.into(), keys, sweep: None, settling_s: 0.0 };
    let swarm = |more, keys| plain(&format!("osc1.table=bright osc1.detune=20 {more}"), keys);
    let swept = |more| Workload { sweep: Some("osc1.position"), ..swarm(more, 48..96) };
    let spectral = |more| {
        plain(&format!("osc1.kind=spectral osc1.speed=0 osc1.position=0.3 osc1.detune=20 {more}"), 36..68)
    };
    let sample = |more, keys| plain(&format!("osc1.kind=sample osc1.detune=20 {more}"), keys);
    let ensemble = |more| plain(&format!("osc1.kind=ensemble {more}"), 36..68);
    let body = |more, keys| plain(&format!("osc1.kind=off {more}"), keys);
    let impulse = |more| plain(&format!("body.kind=impulse body.drive=1 body.tracking=0 {more}"), 36..100);
    let cloud = |more: &str| {
        let cloud = plain(
            &format!(
                "osc1.kind=grains osc1.grain.size=0.2 osc1.grain.density=2500 osc1.grain.scatter=12 {more}"
            ),
            53..69,
        );
        Workload { settling_s: 0.25, ..cloud }
    };
    vec![
        swarm("osc1.unison=1024", 48..96),
        swarm("osc1.unison=4096", 48..96),
        swarm("osc1.unison=1024", 12..28),
        swarm("osc1.unison=1024 osc1.vary.position=1", 48..96),
        swept("osc1.unison=2048"),
        swept("osc1.unison=32 osc1.vary.position=1 osc1.warp.fold=0.3"),
        spectral("osc1.unison=8"),
        spectral("osc1.unison=64"),
        spectral("osc1.unison=16 osc1.morph=0.5"),
        sample("osc1.unison=16", 36..60),
        sample("osc1.unison=8", 72..88),
        sample("osc1.unison=128 osc1.sample.loop=forward osc1.sample.loop_end=0.001", 48..72),
        plain("osc1.kind=grains osc1.grain.size=2 osc1.grain.density=20000 osc1.grain.spray=1", 48..72),
        plain("osc1.kind=grains osc1.grain.size=2 osc1.grain.density=6000 osc1.grain.scatter=24", 36..100),
        plain("osc1.kind=fm osc1.unison=64 osc1.fm.oversample=4", 36..100),
        plain("osc1.kind=fm osc1.fm.oversample=16", 36..100),
        plain(
            "osc1.kind=fm osc1.unison=128 osc1.fm.oversample=off osc1.op1.table=saw osc1.op2.table=vowels",
            36..100,
        ),
        plain("osc1.kind=fm osc2.kind=fm osc1.cross.pm=2", 36..100),
        ensemble("osc1.unison=64"),
        ensemble("osc1.unison=64 osc1.ensemble.instrument=strings"),
        ensemble("osc1.unison=1024"),
        ensemble("osc1.unison=1 osc1.ensemble.instrument=strings"),
        body("body.kind=cymbal body.tracking=0", 36..38),
        body("body.kind=membrane", 36..68),
        body("body.kind=string body.bow=0.5", 30..54),
        body("body.kind=string body.bow=0.5", 60..84),
        body("body.kind=modes body.model=sheet", 36..52),
        body("body.kind=modes", 36..100),
        body("body.kind=modes body.bow=0.5", 36..100),
        body("body.kind=piano", 60..61),
        plain("reverb.kind=modes reverb.mix=0.5", 60..61),
        plain("reverb.kind=modes reverb.mix=0.5 reverb.modes.shimmer=0.5", 60..61),
        body("body.kind=plate", 36..100),
        body("body.kind=plate", 72..88),
        body("body.kind=plate body.tracking=0 body.width=1 body.height=1", 36..52),
        body("body.kind=plate body.edge=free", 36..100),
        body("body.kind=gong", 36..100),
        body("body.kind=gong", 12..28),
        body("body.kind=gong", 84..100),
        body("body.kind=springs body.shape=lattice body.masses=512 body.semitone=-24", 36..52),
        impulse(""),
        impulse("body.impulse_length=0.2"),
        Workload { sweep: Some("body.semitone"), ..impulse("") },
        plain(HEAVIEST_VOICE, 36..52),
        Workload { sweep: Some("osc1.position"), ..plain(HEAVIEST_VOICE, 36..52) },
        plain("reverb.kind=plate reverb.mix=0.5", 60..61),
        swarm("osc1.unison=1", 36..100),
        swarm("osc1.unison=16", 36..100),
        swarm("osc1.unison=32 osc1.vary.position=1", 48..96),
        swept("osc1.unison=32 osc1.vary.position=1"),
        swept("osc1.unison=256 osc1.vary.position=1"),
        swept("osc1.unison=32 osc1.vary.position=1 osc1.warp.tilt=2"),
        spectral("osc1.unison=1"),
        spectral("osc1.unison=64 osc1.partials=16"),
        plain("osc1.kind=off noise.level=1", 36..100),
        plain("osc1.kind=off input.level=1", 36..100),
        body("body.kind=plate", 24..40),
        body("body.kind=plate body.edge=clamped body.tension=2000", 24..88),
        body("body.kind=springs", 36..100),
        body("body.kind=springs", 36..52),
        body("body.kind=springs", 60..76),
        body("body.kind=springs", 84..100),
        body("body.kind=springs body.shape=bells", 36..100),
        body("body.kind=springs body.shape=bells", 36..52),
        body("body.kind=springs body.shape=lattice", 36..100),
        Workload { settling_s: 5.0, ..plain("reverb.kind=convolution reverb.mix=0.5", 60..61) },
        cloud("osc1.grain.spray=1"),
        cloud(&format!("osc1.grain.spray=30 osc1.source={}", long_recording.display())),
        plain("osc1.kind=spectral osc1.source=input", 0..0),
        plain("osc1.kind=grains osc1.source=input", 0..0),
    ]
}

/// A minute of stereo noise, which is more than a cache holds.
fn long_recording() -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    let noise: Vec<_> = (0..60 * 44100).map(|n| [n, !n].map(|n| 0.5 * bipolar(hash(n)))).collect();
    wav_writer::write(file.as_file(), 44100, &noise).unwrap();
    file
}

impl Workload {
    /// Holds `notes` notes, spread over the keys and as many channels as that takes.
    fn start(&self, rig: &mut Rig, notes: usize) {
        rig.remote.load(0, &sound(&self.sound)).unwrap();
        rig.synth.input.play((0..48000).map(|n| 0.1 * bipolar(hash(n))).collect());
        let presses = (0..16).flat_map(|channel| self.keys.clone().map(move |key| (0x90 + channel, key)));
        for (status, key) in presses.take(notes) {
            rig.midi(&format!("{status:x} {key:x} 64"));
        }
        rig.listen(self.settling_s);
        (0..3).for_each(|_| self.play_block(rig));
    }

    fn play_block(&self, rig: &mut Rig) {
        if let Some(id) = self.sweep {
            rig.set(id, (rig.synth.in_flight.plan.serial % 2) as f32);
        }
        rig.listen(TIMING.block_s().into());
    }

    /// A reverb, a piano or the work on the live input is a few jobs however many notes there are, and each fills one SM.
    fn lone_jobs(&self) -> Option<u32> {
        let is_alone =
            self.sound.starts_with("reverb") || self.sound.contains("piano") || self.keys.is_empty();
        is_alone.then(|| if self.sound.starts_with("reverb.kind=modes") { REVERB_SLICES as u32 } else { 1 })
    }
}

fn is_within(tolerance: f32, ratio: f32) -> bool {
    (1.0 / tolerance..tolerance).contains(&ratio)
}

#[test]
fn every_engine_charges_the_time_that_the_model_gives() {
    let is_wrong = |workload: &&Workload| {
        let mut rig = Rig::new("");
        workload.start(&mut rig, workload.keys.len());
        let plan = &rig.synth.in_flight.plan;
        let error = gpu_time::clocks(plan) / plan.meter.spent;
        println!(
            "{error:.2} times its price: {} on {:?}, sweeping {:?}",
            workload.sound, workload.keys, workload.sweep
        );
        !is_within(PRICE_TOLERANCE, error)
    };
    let recording = long_recording();
    let workloads = workloads(recording.path());
    assert_eq!(
        workloads.iter().filter(is_wrong).map(|workload| &workload.sound).collect::<Vec<_>>(),
        [""; 0]
    );
}

/// A block in SM clocks: as long as it took, as the model has it, and as it was charged.
#[derive(Clone, Copy, Default)]
struct Clocks {
    taken: f32,
    modelled: f32,
    charged: f32,
}

#[test]
#[ignore = "skipped: needs a GPU"]
fn gpu_takes_the_time_that_is_charged_and_modelled() {
    let gpu = Gpu::open(Some(8)).unwrap();
    let clock_hz = gpu.measure_sm_clock_hz().unwrap() as f32;
    // The block of median length, and the rig that played it.
    let measure = |workload: &Workload, notes| {
        let (backend, assets) = CudaBackend::new(&gpu, Launch::Persistent, Priority::Normal).unwrap();
        let mut rig = Rig::around(Box::new(backend), assets, TIMING, "");
        workload.start(&mut rig, notes);
        // A convolution's blocks differ, and repeat with its longest partition.
        let cycle = if workload.sound.contains("convolution") { 64 } else { 1 };
        let mut blocks = [Clocks::default(); 15];
        for block in &mut blocks {
            let plan = &rig.synth.in_flight.plan;
            (block.modelled, block.charged) = (gpu_time::clocks(plan), plan.meter.spent);
            for _ in 0..cycle {
                workload.play_block(&mut rig);
                block.taken += rig.synth.backend_time().as_secs_f32() * clock_hz / cycle as f32;
            }
        }
        blocks.sort_by(|a, b| a.taken.total_cmp(&b.taken));
        (blocks[blocks.len() / 2], rig)
    };
    let recording = long_recording();
    let workloads = workloads(recording.path());
    // What a block takes whatever its work: with no sources, and with the least of them, for which all SMs then wait.
    let least_source =
        Workload { sound: "osc1.kind=off input.level=1".into(), keys: 60..61, sweep: None, settling_s: 0.0 };
    let overheads = [0, 1].map(|notes| measure(&least_source, notes).0.taken);
    println!("an empty block takes {overheads:?} clocks");
    let is_wrong = |workload: &&Workload| {
        let (notes, sms) = workload.lone_jobs().map_or((128, gpu.sms()), |jobs| (1, jobs));
        let (block, rig) = measure(workload, notes);
        let has_sources = !rig.synth.in_flight.plan.sources().is_empty();
        let clocks = (block.taken - overheads[usize::from(has_sources)]) * sms as f32;
        let mut counts = std::collections::BTreeMap::<Work, u32>::new();
        gpu_time::count(&rig.synth.in_flight.plan, &mut |work, times| {
            *counts.entry(work).or_default() += times
        });
        let (of_model, of_price) = (clocks / block.modelled, clocks / block.charged);
        println!(
            "{}: {clocks:.0} clocks, {of_model:.2} of the model's, {of_price:.2} of the price, for {counts:?}",
            workload.sound
        );
        let agrees = |tolerance, expected: f32| {
            is_within(tolerance, clocks / expected) || (clocks - expected).abs() < UNCERTAIN_CLOCKS
        };
        !agrees(PRICE_TOLERANCE, block.charged) || !agrees(MODEL_TOLERANCE, block.modelled)
    };
    assert_eq!(
        workloads.iter().filter(is_wrong).map(|workload| &workload.sound).collect::<Vec<_>>(),
        [""; 0]
    );
}
