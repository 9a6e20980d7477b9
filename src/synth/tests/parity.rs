//! The backends agree with each other, and each with itself.

use crate::dsp::Timing;
use crate::dsp::measure::error_db;
use crate::engine::{Assets, CpuBackend, CudaBackend, Launch};
use crate::gpu::Gpu;
use crate::rt::Priority;
use crate::synth::testing::{On, Rig, TIMING};
use std::time::{Duration, Instant};

const EVERY_VARIATION: &str = "osc1.table=bright osc1.other_table=vowels osc1.position=0.6 osc1.detune=20 osc1.spread=0.7 \
    osc1.blend=0.3 osc1.vary.detune=1 osc1.vary.vibrato=1 osc1.vary.phase_drift=1 osc1.vary.position=1 osc1.vary.table=1 \
    osc1.vary.delay=0.2 osc1.vary.envelope=1 osc1.vary.tremolo=1 osc1.vary.spread=1 osc1.vary.pan_drift=1";

/// A chord across both tiers, with a bend, a sweep and a release.
fn phrase(mut rig: Rig) -> Vec<f32> {
    rig.midi_at(0.001, "90 18 64, 90 3c 64")
        .midi_at(0.0313, "90 60 50")
        .midi_at(0.1, "e0 00 70")
        .midi_at(0.4, "80 3c 00");
    let start = rig.stereo(0.2).concat();
    [start, rig.set("osc1.position", 0.1).stereo(0.3).concat()].concat()
}

#[test]
fn the_cpu_repeats_itself_with_any_number_of_threads() {
    let with = |threads| {
        let backend = Box::new(CpuBackend::new(threads, Priority::Normal).unwrap());
        phrase(Rig::around(backend, Assets::default(), TIMING, &format!("{EVERY_VARIATION} osc1.unison=300")))
    };
    let alone = with(1);
    assert!(alone.iter().any(|sample| sample.abs() > 0.05));
    assert!(alone == with(1) && alone == with(3));
}

#[test]
#[ignore = "skipped: needs a GPU"]
fn gpu_agrees_with_the_cpu_and_repeats_itself_in_both_launch_modes() {
    for (unison, rate_hz, frames) in [
        (1, 48000, 128),
        (7, 44100, 32),
        (17, 48000, 33),
        (300, 96000, 64),
        (1000, 48000, 32),
        (8192, 48000, 100),
    ] {
        let with = |on| {
            phrase(Rig::with(
                on,
                Timing { rate_hz, frames },
                &format!("{EVERY_VARIATION} osc1.unison={unison}"),
            ))
        };
        let short = with(On::Gpu(Launch::Short));
        let difference_db = error_db(&short, &with(On::Cpu));
        println!("× {unison}, {frames} frames: {difference_db:.1} dB from the CPU");
        assert!(difference_db < -80.0);
        for launch in [Launch::Short, Launch::Persistent, Launch::Copying] {
            assert!(short == with(On::Gpu(launch)), "{launch:?}");
        }
    }
}

/// Every block is a morph, in notes with each stride of its survey. The sweep ends in a jump.
#[test]
#[ignore = "skipped: needs a GPU"]
fn gpu_morphs_as_the_cpu_does() {
    for (table, frames) in [("bright", 128), ("basic", 64), ("fold", 32)] {
        let with = |on| {
            let timing = Timing { rate_hz: 48000, frames };
            let mut rig =
                Rig::with(on, timing, &format!("osc1.table={table} osc1.unison=4096 osc1.detune=20"));
            rig.midi("90 26 64, 90 3c 64, 90 48 64, 90 60 64");
            let position = |block| if block < 40 { block as f32 / 400.0 } else { 1.0 };
            (0..60)
                .flat_map(|block| rig.set("osc1.position", position(block)).listen(timing.block_s().into()))
                .collect::<Vec<_>>()
        };
        let short = with(On::Gpu(Launch::Short));
        let difference_db = error_db(&short, &with(On::Cpu));
        println!("{table}, {frames} frames: {difference_db:.1} dB from the CPU");
        assert!(difference_db < -80.0 && short == with(On::Gpu(Launch::Persistent)));
    }
}

#[test]
#[ignore = "skipped: needs a GPU"]
fn gpu_still_agrees_after_a_minute() {
    let last_second = |on| {
        let mut rig = Rig::with(on, TIMING, &format!("{EVERY_VARIATION} osc1.unison=1024"));
        rig.note(40).note(90).listen(60.0);
        rig.listen(1.0)
    };
    let difference_db = error_db(&last_second(On::Gpu(Launch::Persistent)), &last_second(On::Cpu));
    println!("figure purity from_the_cpu_after_a_minute_db {difference_db}");
    assert!(difference_db < -80.0);
}

/// The pauses end just before the first of the two queued launches leaves, just after the second has, and long after.
#[test]
#[ignore = "skipped: needs a GPU"]
fn gpu_kernel_leaves_a_quiet_host_and_comes_back() {
    const GONE_BY_MS: u128 = 450;
    let with_pause = |pause_ms| {
        let gpu = Gpu::open(Some(8)).unwrap();
        let (backend, assets) = CudaBackend::new(&gpu, Launch::Persistent, Priority::Normal).unwrap();
        let stream = backend.stream();
        let mut rig = Rig::around(Box::new(backend), assets, TIMING, "osc1.unison=100 osc1.detune=9");
        let before = rig.note(60).listen(0.1);
        let (paused_at, mut last_running_ms) = (Instant::now(), 0);
        while let quiet_ms = paused_at.elapsed().as_millis()
            && quiet_ms < pause_ms
        {
            if !stream.is_idle().unwrap() {
                last_running_ms = quiet_ms;
            }
            std::thread::sleep(Duration::from_millis(1));
        }
        println!("in a pause of {pause_ms} ms the kernel was last seen running after {last_running_ms} ms");
        assert!(last_running_ms >= pause_ms.min(100), "the kernel does not stay between blocks");
        assert!(last_running_ms < GONE_BY_MS, "the kernel does not leave");
        [before, rig.listen(0.1)].concat()
    };
    let unbroken = with_pause(0);
    assert!([190, 410, 1500].into_iter().all(|pause_ms| with_pause(pause_ms) == unbroken));
}
