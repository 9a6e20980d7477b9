//! What the engines charge for their work, against the time that it takes on a GPU.

use super::*;
use crate::engine::modes::plan::REVERB_SLICES;
use crate::engine::testing::gpu_time::Work;
use crate::engine::{CudaBackend, Launch};
use crate::gpu::Gpu;
use std::ops::Range;

/// The governor plans up to 78% of a period, so work that takes more than this times its price can make a block late.
const PRICE_TOLERANCE: f32 = 1.28;
/// The model does not know how well bodies of unequal length fill the SMs.
const MODEL_TOLERANCE: f32 = 1.33;

struct Workload {
    sound: String,
    keys: Range<u8>,
    /// A parameter that changes in every block.
    sweep: Option<&'static str>,
    /// Its time over its price, where that is known not to be 1.
    known_error: f32,
}

fn workloads() -> Vec<Workload> {
    let plain = |sound: &str, keys| Workload { sound: sound.into(), keys, sweep: None, known_error: 1.0 };
    let swarm = |more, keys| plain(&format!("osc1.table=bright osc1.detune=20 {more}"), keys);
    let swept = |more| Workload { sweep: Some("osc1.position"), ..swarm(more, 48..96) };
    let spectral = |more| {
        plain(&format!("osc1.kind=spectral osc1.speed=0 osc1.position=0.3 osc1.detune=20 {more}"), 36..68)
    };
    let sample = |more, keys| plain(&format!("osc1.kind=sample osc1.detune=20 {more}"), keys);
    let ensemble = |more| plain(&format!("osc1.kind=ensemble {more}"), 36..68);
    let body = |more, keys| plain(&format!("osc1.kind=off {more}"), keys);
    let impulse = |more| plain(&format!("body.kind=impulse body.drive=1 body.tracking=0 {more}"), 36..100);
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
        // Nothing is charged for a voice itself, and too little for a group. In these it comes to under 4% of an Orin's period.
        swarm("osc1.unison=1", 36..100).known_error(4.4),
        swarm("osc1.unison=16", 36..100).known_error(2.2),
        swarm("osc1.unison=32 osc1.vary.position=1", 48..96).known_error(1.8),
        swept("osc1.unison=32 osc1.vary.position=1").known_error(1.5),
        spectral("osc1.unison=1").known_error(1.8),
        plain("osc1.kind=off noise.level=1", 36..100).known_error(3.8),
        // A small network takes longer for each slot than a large one. The price also chooses how many masses a note
        // gets, so correcting it would change the sound.
        body("body.kind=springs", 36..100).known_error(1.5),
        body("body.kind=springs", 36..52).known_error(1.5),
        body("body.kind=springs body.shape=bells", 36..100).known_error(1.5),
        // These err on the safe side: a few partials, a warp of the spectrum, and an ordinary block of a convolution.
        spectral("osc1.unison=64 osc1.partials=16").known_error(0.8),
        swept("osc1.unison=32 osc1.vary.position=1 osc1.warp.tilt=2").known_error(0.5),
        plain("reverb.kind=convolution reverb.mix=0.5", 60..61).known_error(0.5),
    ]
}

impl Workload {
    fn known_error(self, known_error: f32) -> Self {
        Self { known_error, ..self }
    }

    /// Holds `notes` notes, spread over the keys and as many channels as that takes.
    fn start(&self, rig: &mut Rig, notes: usize) {
        rig.remote.load(0, &sound(&self.sound)).unwrap();
        let presses = (0..16).flat_map(|channel| self.keys.clone().map(move |key| (0x90 + channel, key)));
        for (status, key) in presses.take(notes) {
            rig.midi(&format!("{status:x} {key:x} 64"));
        }
        (0..3).for_each(|_| self.play_block(rig));
    }

    fn play_block(&self, rig: &mut Rig) {
        if let Some(id) = self.sweep {
            rig.set(id, (rig.synth.in_flight.plan.serial % 2) as f32);
        }
        rig.listen(TIMING.block_s().into());
    }

    /// A reverb or a piano is a few jobs however many notes there are, and each fills one SM.
    fn lone_jobs(&self) -> Option<u32> {
        let is_alone = self.sound.starts_with("reverb") || self.sound.contains("piano");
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
        !is_within(PRICE_TOLERANCE, error / workload.known_error)
    };
    let workloads = workloads();
    assert_eq!(
        workloads.iter().filter(is_wrong).map(|workload| &workload.sound).collect::<Vec<_>>(),
        [""; 0]
    );
}

#[test]
#[ignore = "skipped: needs a GPU"]
fn gpu_takes_the_time_that_the_model_gives() {
    let gpu = Gpu::open(Some(8)).unwrap();
    let clock_hz = gpu.measure_sm_clock_hz().unwrap() as f32;
    // The median time of a block in SM clocks, and the rig that played it.
    let measure = |workload: &Workload, notes| {
        let (backend, assets) = CudaBackend::new(&gpu, Launch::Persistent, Priority::Normal).unwrap();
        let mut rig = Rig::around(Box::new(backend), assets, TIMING, "");
        workload.start(&mut rig, notes);
        let mut times = [(); 15].map(|()| {
            workload.play_block(&mut rig);
            rig.synth.backend_time()
        });
        times.sort();
        (times[times.len() / 2].as_secs_f32() * clock_hz, rig)
    };
    let workloads = workloads();
    let (empty_block, _) = measure(&workloads[0], 0);
    let is_wrong = |workload: &&Workload| {
        let (notes, sms) = workload.lone_jobs().map_or((128, gpu.sms()), |jobs| (1, jobs));
        let (block, rig) = measure(workload, notes);
        let (clocks, plan) = ((block - empty_block) * sms as f32, &rig.synth.in_flight.plan);
        let mut counts = std::collections::BTreeMap::<Work, u32>::new();
        gpu_time::count(plan, &mut |work, times| *counts.entry(work).or_default() += times);
        let (of_model, of_price) = (clocks / gpu_time::clocks(plan), clocks / plan.meter.spent);
        println!(
            "{}: {clocks:.0} clocks, {of_model:.2} of the model's, {of_price:.2} of the price, for {counts:?}",
            workload.sound
        );
        !is_within(MODEL_TOLERANCE, of_model)
    };
    assert_eq!(
        workloads.iter().filter(is_wrong).map(|workload| &workload.sound).collect::<Vec<_>>(),
        [""; 0]
    );
}
