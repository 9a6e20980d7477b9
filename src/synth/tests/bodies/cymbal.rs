//! The figures that the cymbal is held to are those of recordings of three 18-inch crashes: see `docs/instruments.md`.

use super::{in_body, rig};
use crate::dsp::Timing;
use crate::dsp::measure::{band_db, db, peak, rms, span};
use crate::engine::{Launch, Quality};
use crate::synth::testing::{On, Rig, TIMING};

const CRASH: &str = "hardness=0.15 decay=8 release=8 amp.velocity=0.65";

fn crash(on: On, timing: Timing, quality: Quality, velocity: u8) -> Vec<f32> {
    let mut rig = Rig::with(on, timing, &in_body("cymbal", CRASH));
    rig.synth.allowance.quality = quality;
    rig.midi(&format!("90 3c {velocity:x}")).listen(0.3)
}

/// From 50 to 300 ms: the level, and the shares from 2 to 5 kHz, from 5 to 10 and above.
fn wash(heard: &[f32], rate: f64) -> [f64; 4] {
    let wash = &heard[(0.05 * rate) as usize..];
    let share = |low_hz, high_hz| band_db(wash, rate, low_hz, high_hz) - db(rms(wash));
    [db(rms(wash)), share(2000.0, 5000.0), share(5000.0, 10_000.0), share(10_000.0, 20_000.0)]
}

#[test]
fn a_hard_stroke_starts_dark_and_blooms_up_to_twenty_kilohertz_and_a_soft_one_does_not() {
    let [hard, soft] = [120, 20].map(|velocity| crash(On::Cpu, TIMING, Quality::Full, velocity));
    let treble_db = |from: usize| band_db(&hard[from..][..960], 48000.0, 5000.0, 20_000.0);
    let top_db = band_db(&hard[4800..], 48000.0, 17_000.0, 20_000.0) - db(rms(&hard));
    let (hard, soft) = (wash(&hard, 48000.0), wash(&soft, 48000.0));
    println!("hard {hard:.1?}, soft {soft:.1?}, {top_db:.0} dB at the top");
    assert!(treble_db(4800) > treble_db(0) + 4.0 && (-25.0..-6.0).contains(&hard[3]) && top_db > -40.0);
    assert!(soft[2] < hard[2] - 15.0);
}

#[test]
fn it_is_the_same_cymbal_at_every_rate_and_on_a_coarse_grid() {
    let washes =
        [(48000, Quality::Full), (44100, Quality::Full), (96000, Quality::Full), (48000, Quality::Coarse)]
            .map(|(rate_hz, quality)| {
                wash(&crash(On::Cpu, Timing { rate_hz, frames: 128 }, quality, 120), rate_hz.into())
            });
    assert!((0..4).all(|figure| span(washes.map(|wash| wash[figure])) < 3.5), "{washes:.1?}");
}

#[test]
fn a_roll_on_one_cymbal_is_brighter_than_on_a_new_one_each_time() {
    let treble_db = |owner: &str| {
        let mut rig = rig("cymbal", &format!("{CRASH} owner={owner} body.cymbal.diameter=0.25 swing=0.25"));
        for at_s in [0.0, 0.071, 0.133, 0.21, 0.274, 0.35, 0.409] {
            rig.midi_at(at_s, "90 3c 2d").midi_at(at_s + 0.03, "80 3c 40");
        }
        band_db(&rig.listen(0.55)[19200..], 48000.0, 5000.0, 20_000.0)
    };
    assert!(treble_db("key") > treble_db("note") + 3.0, "{} {}", treble_db("key"), treble_db("note"));
}

#[test]
fn a_bow_and_the_oscillators_keep_it_ringing() {
    for played in ["bow=0.5", "bow=0.5 body.cymbal.diameter=0.46", "drive=1 osc1.kind=off noise.level=1"] {
        let heard = rig("cymbal", &format!("strike=0 decay=1 body.cymbal.diameter=0.25 {played}"))
            .note(60)
            .listen(1.0);
        let late_db = db(rms(&heard[38400..]));
        assert!((-45.0..-12.0).contains(&late_db) && peak(&heard) < 0.9, "{played}: {late_db:.0} dB");
    }
}

#[test]
#[ignore = "skipped: needs a GPU"]
fn gpu_crashes_with_the_cpus_level_and_brightness() {
    let washes = [On::Gpu(Launch::Persistent), On::Cpu]
        .map(|on| wash(&crash(on, TIMING, Quality::Full, 120), 48000.0));
    assert!((0..4).all(|figure| span(washes.map(|wash| wash[figure])) < 2.0), "{washes:.1?}");
}
