//! The kernels agree with their twins, and with themselves in every launch mode.

use super::in_body;
use crate::dsp::Timing;
use crate::dsp::measure::{db, error_db, rms};
use crate::engine::{Assets, CpuBackend, Launch};
use crate::rt::Priority;
use crate::synth::testing::{On, Rig, TIMING};

/// Kind, settings, and how near the backends must be. A bow's sticking and a gong's crash magnify rounding.
const CASES: &[(&str, &str, f64)] = &[
    ("plate", "", -70.0),
    ("plate", "edge=clamped tension=50000 width=1 tool=pluck", -70.0),
    ("plate", "edge=free x=0.02 y=1 body.pickup2.y=1", -70.0),
    ("plate", "tracking=0 width=1 height=1 drive=1 dry=0.5 osc1.unison=40 osc1.detune=9", -70.0),
    ("plate", "edge=free bow=0.3 x=0.1", -40.0),
    ("plate", "bow=0.3 reverb.kind=plate reverb.mix=0.7", -40.0),
    ("gong", "swing=0.15 hardness=0.3", -55.0),
    ("gong", "tracking=0 width=0.3 height=0.4 thickness=0.0005 swing=0.05 drive=0.3", -55.0),
    ("gong", "width=2 swing=0.05 bow=0.3", -40.0),
    ("springs", "swing=0.2", -60.0),
    ("springs", "shape=lattice masses=512 semitone=-24 swing=0.2 drive=0.3", -60.0),
    ("springs", "shape=bells swing=0.1 bow=0.3", -40.0),
    ("cymbal", "tracking=0.2 swing=0.02 hardness=0.3", -60.0),
    (
        "cymbal",
        "body.cymbal.diameter=0.3 body.cymbal.profile=-0.5 tracking=0.2 swing=0.01 drive=0.3 bow=0.3",
        -40.0,
    ),
    ("membrane", "swing=0.6 drive=0.3", -70.0),
    ("string", "tool=pluck drive=0.2", -70.0),
    ("string", "strike=0 bow=0.5 body.string.instrument=voices", -60.0),
    ("modes", "model=sheet body.modes.stretch=1.1 damping=0.5 drive=0.3", -60.0),
    ("modes", "model=bowl bow=0.3", -60.0),
    // Wide tiles, with and without half of one off the edge.
    ("plate", "tracking=0 width=0.41 height=0.5 thickness=0.0005 x=1 body.pickup2.x=1", -70.0),
    ("plate", "tracking=0 width=0.43 height=0.5 thickness=0.0005 x=1 body.pickup2.x=1", -70.0),
    ("plate", "tracking=0 width=0.41 height=0.5 thickness=0.0005 edge=clamped tension=2000", -70.0),
    ("plate", "tracking=0 width=0.43 height=0.5 thickness=0.0005 edge=clamped tension=2000", -70.0),
];

/// Notes that need teams of several sizes, with a bend past the grid's room, a moving pickup and a release.
fn phrase(mut rig: Rig, seconds: f64) -> Vec<f32> {
    rig.midi_at(0.001, "90 18 64, 90 3c 64, 90 29 70")
        .midi_at(0.1 * seconds, "90 54 50")
        .midi_at(0.8 * seconds, "80 3c 00");
    let start = rig.stereo(0.4 * seconds).concat();
    rig.set("body.pickup1.x", 0.9).set("pitch", 5.0);
    [start, rig.stereo(0.6 * seconds).concat()].concat()
}

#[test]
fn the_cpu_repeats_itself_with_any_number_of_threads() {
    let with = |threads| {
        let backend = Box::new(CpuBackend::new(threads, Priority::Normal).unwrap());
        phrase(
            Rig::around(
                backend,
                Assets::default(),
                TIMING,
                &in_body("plate", "drive=1 osc1.unison=40 osc1.detune=9"),
            ),
            0.1,
        )
    };
    assert!(rms(&with(1)) > 0.01 && with(1) == with(3));
}

#[test]
#[ignore = "skipped: needs a GPU"]
fn gpu_bodies_agree_with_the_cpu_and_repeat_themselves() {
    let timings = [
        TIMING,
        TIMING,
        Timing { rate_hz: 44100, frames: 33 },
        TIMING,
        Timing { rate_hz: 96000, frames: 64 },
    ];
    let agrees = |(&(kind, settings, limit_db), timing): (&(&str, &str, f64), &Timing)| {
        let with = |on| phrase(Rig::with(on, *timing, &in_body(kind, settings)), 0.25);
        let short = with(On::Gpu(Launch::Short));
        let (difference_db, repeats) =
            (error_db(&short, &with(On::Cpu)), short == with(On::Gpu(Launch::Persistent)));
        println!(
            "{kind} {settings}: {difference_db:.1} dB from the CPU; the same when persistent: {repeats}"
        );
        difference_db < limit_db && repeats
    };
    assert_eq!(CASES.iter().zip(timings.iter().cycle()).filter(|&case| agrees(case)).count(), CASES.len());
}

#[test]
#[ignore = "skipped: needs a GPU"]
fn gpu_crashing_gongs_have_the_cpus_level_and_brightness() {
    let measures = |on| {
        let heard = Rig::with(on, TIMING, &in_body("gong", "swing=1 hardness=0.3"))
            .midi("90 24 7f, 90 2b 7f, 90 30 7f")
            .listen(1.0);
        let slopes: Vec<f32> = heard.windows(2).map(|pair| pair[1] - pair[0]).collect();
        [db(rms(&heard)), db(rms(&slopes))]
    };
    let (gpu, cpu) = (measures(On::Gpu(Launch::Persistent)), measures(On::Cpu));
    assert!((gpu[0] - cpu[0]).abs() < 1.5 && (gpu[1] - cpu[1]).abs() < 2.0, "{gpu:?} and {cpu:?}");
}

/// Short enough for `compute-sanitizer`: every body beside the others, more than there are teams, and the reverb.
#[test]
#[ignore = "skipped: needs a GPU"]
fn gpu_crowd_of_bodies_shares_the_sms() {
    let with = |on| {
        let mut rig =
            Rig::with(on, Timing { rate_hz: 48000, frames: 32 }, "reverb.kind=plate reverb.mix=0.5");
        for (i, (kind, settings, _)) in CASES.iter().enumerate() {
            rig.remote
                .load(i % 4, &crate::synth::testing::sound(&in_body(kind, &format!("{settings} level=-20"))))
                .unwrap();
            rig.midi(&format!("90 {:x} 64, 90 {:x} 64", 24 + i, 50 + i)).listen(0.0007);
        }
        rig.listen(0.002)
    };
    let difference_db = error_db(&with(On::Gpu(Launch::Short)), &with(On::Cpu));
    assert!(difference_db < -60.0, "{difference_db}");
}
