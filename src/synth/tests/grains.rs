//! Clouds of grains, from a file or the live input to the output.

use super::spectral::{VOICE_GAIN, chord, wav};
use crate::dsp::Timing;
use crate::dsp::measure::{Spectrum, band_db, db, error_db, noise, peak, rms, sine};
use crate::dsp::units::note_to_hz;
use crate::engine::{Allowance, CostMeter, Launch, Processor};
use crate::formats::wav_writer;
use crate::synth::testing::{On, Rig, TIMING};
use tempfile::NamedTempFile;

/// `grain.` stands for `osc1.grain.`.
fn playing(source: &str, assignments: &str) -> String {
    format!(
        "osc1.kind=grains osc1.source={source} amp.attack=0 {}",
        assignments.replace("grain.", "osc1.grain.")
    )
}

fn rig(file: &NamedTempFile, assignments: &str) -> Rig {
    Rig::new(&playing(file.path().to_str().unwrap(), assignments))
}

fn hearing(on: On, assignments: &str, input: Vec<f32>) -> Rig {
    let mut rig = Rig::with(on, TIMING, &playing("input", assignments));
    rig.synth.input.play(input);
    rig
}

fn loudest_hz(samples: &[f32]) -> f64 {
    Spectrum::of(samples, 48000.0).peak_in(20.0, 20_000.0).0
}

/// The first frame of each grain of a constant, where they do not overlap.
fn onsets(heard: &[f32]) -> Vec<usize> {
    (1..heard.len()).filter(|&n| heard[n] != 0.0 && heard[n - 1] == 0.0).collect()
}

#[test]
fn with_nothing_set_it_keeps_the_files_stereo_pitch_and_place() {
    let sides = [
        chord(&[(110.0, 0.3), (3001.0, 0.2), (17_000.0, 0.1)], 1.0),
        chord(&[(777.0, 0.4), (9000.0, 0.1)], 1.0),
    ];
    let file = NamedTempFile::new().unwrap();
    wav_writer::write(
        file.as_file(),
        48000,
        &sides[0].iter().zip(&sides[1]).map(|(&l, &r)| [l, r]).collect::<Vec<_>>(),
    )
    .unwrap();
    for (more, first) in [("", 0), ("grain.density=20000", 0), ("osc1.position=0.25", 12_000)] {
        for (heard, side) in rig(&file, more).midi_at(0.001, "90 3c 64").stereo(0.6).iter().zip(&sides) {
            let wanted: Vec<_> =
                side[first + 4800..first + 24_000].iter().map(|sample| sample * VOICE_GAIN as f32).collect();
            let difference_db = error_db(&heard[4848..24_048], &wanted);
            println!("{more}: {difference_db:.1} dB from the file");
            assert!(difference_db < -45.0, "{more}");
        }
    }
}

#[test]
fn a_transposed_grain_has_no_aliases_and_keeps_its_treble() {
    let mut worst_db = [f64::MIN; 2];
    for tone_hz in [440.0, 4000.0, 9000.0, 17_000.0] {
        let file = wav(48000, &sine(tone_hz, 1.0, 170_000));
        for key in [31, 48, 59, 61, 62, 66, 67, 72, 79, 84, 96] {
            let heard = rig(&file, "grain.size=1 grain.density=0.5 grain.shape=0").note(key).listen(0.4);
            let (spectrum, hz) =
                (Spectrum::of(&heard[4800..], 48000.0), tone_hz * note_to_hz(key.into()) / note_to_hz(60.0));
            // A grain that fills half of the time is 3 dB louder.
            let full_db = db(VOICE_GAIN) + 3.0;
            assert!(hz > 16_000.0 || (spectrum.db_at(hz) - full_db).abs() < 0.5, "{tone_hz} Hz on key {key}");
            let worst = &mut worst_db[usize::from(tone_hz.max(hz) > 5000.0)];
            *worst = worst
                .max(spectrum.highest_db(|other| other < 20_000.0 && (other - hz).abs() > 30.0) - full_db);
        }
    }
    println!("the worst alias or image: {:.1} dB up to 5 kHz, and {:.1} dB above", worst_db[0], worst_db[1]);
    assert!(worst_db[0] < -85.0 && worst_db[1] < -52.0);
}

#[test]
fn its_level_is_within_3_db_whatever_the_density() {
    let hiss = noise(1, 96000).windows(4).map(|four| four.iter().sum::<f32>() / 8.0).collect::<Vec<_>>();
    let tones = chord(&[(131.0, 0.2), (417.0, 0.2), (1013.0, 0.2), (1777.0, 0.2), (2903.0, 0.2)], 2.0);
    let mut worst_db = 0f64;
    for samples in [hiss, tones] {
        let (file, wanted) = (wav(48000, &samples), rms(&samples) * VOICE_GAIN);
        for (more, key) in [
            ("", 60),
            ("", 67),
            ("grain.jitter=1", 60),
            ("grain.spray=0.00003", 60),
            ("grain.spray=0.001", 60),
            ("osc1.speed=0 osc1.position=0.3", 60),
            (
                "grain.spray=1 grain.jitter=1 grain.scatter=7 grain.pan=1 grain.reverse=0.5 grain.shape=0.2 grain.skew=-1",
                55,
            ),
        ] {
            for density in [30, 75, 150, 230, 1000, 20_000] {
                let [left, right] = rig(&file, &format!("grain.size=0.02 grain.density={density} {more}"))
                    .note(key)
                    .stereo(1.5);
                let level_db = db(rms(&[left, right].concat()) / wanted);
                assert!(
                    level_db.abs() < 3.0,
                    "{level_db:.1} dB at {density} a second with {more} on key {key}"
                );
                worst_db = worst_db.max(level_db.abs());
            }
        }
    }
    println!("the level is within {worst_db:.1} dB");
}

#[test]
fn onsets_are_on_their_frames_regular_synced_or_random() {
    let file = wav(48000, &[0.5; 48000]);
    let heard = |more: &str, seconds| {
        let sound = format!("osc1.speed=0 osc1.position=0.5 grain.size=0.002 grain.shape=0 {more}");
        onsets(&rig(&file, &sound).midi_at(0.0125, "90 3c 64").listen(seconds))
    };
    for (more, apart) in
        [("grain.density=77", 48000.0 / 77.0), ("grain.sync=on grain.division=1/8t arp.tempo=100", 9600.0)]
    {
        let onsets = heard(more, 1.0);
        assert!(
            onsets.len() > 4
                && (0..)
                    .zip(onsets)
                    .all(|(k, n)| (0.0..1.01).contains(&(n as f64 - 600.0 - f64::from(k) * apart + 0.005))),
            "{more}"
        );
    }
    let gaps: Vec<_> = heard("grain.density=20 grain.jitter=1", 30.0)
        .windows(2)
        .map(|pair| (pair[1] - pair[0]) as f64 / 2400.0)
        .collect();
    let longer_than_mean = gaps.iter().filter(|&&gap| gap > 1.0).count() as f64 / gaps.len() as f64;
    assert!((500..680).contains(&gaps.len()) && (longer_than_mean - (-1f64).exp()).abs() < 0.06);
}

#[test]
fn speed_moves_through_the_recording_and_a_reversed_grain_reads_backwards() {
    let file = wav(48000, &[500.0, 1000.0, 1500.0, 2000.0].map(|hz| sine(hz, 0.5, 24000)).concat());
    for (more, key, hz) in [
        ("osc1.speed=2", 60, 1500.0),
        ("osc1.speed=-1", 60, 1500.0),
        ("osc1.freeze=1", 72, 1000.0),
        ("", 48, 500.0),
    ] {
        let heard = rig(&file, &format!("grain.size=0.04 {more}")).note(key).listen(0.7);
        assert!((loudest_hz(&heard[28_000..]) - hz).abs() < 41.0, "{more}");
    }
    let backwards =
        rig(&file, "grain.size=1 grain.density=0.5 grain.shape=0 grain.reverse=1").note(60).listen(1.0);
    assert_eq!(
        [&backwards[..24000], &backwards[24000..]].map(|half| loudest_hz(half).round()),
        [1000.0, 500.0]
    );
}

#[test]
fn pitches_are_scattered_onto_a_chord_or_the_held_keys() {
    let file = wav(48000, &sine(1000.0, 0.5, 96000));
    let sounding = |more: &str, hex: &str| {
        let heard = rig(&file, &format!("grain.size=0.3 grain.density=300 grain.scatter=7 {more}"))
            .midi(hex)
            .listen(1.0);
        let level = |step: i32| [-0.4, 0.4].map(|side| 1000.0 * ((f64::from(step) + side) / 12.0).exp2());
        (-12..=12)
            .filter(|&step| {
                band_db(&heard, 48000.0, level(step)[0], level(step)[1])
                    > band_db(&heard, 48000.0, 990.0, 1010.0) - 25.0
            })
            .collect::<Vec<_>>()
    };
    assert_eq!(sounding("grain.pitches=minor", "90 3c 64"), [-5, 0, 3, 7]);
    assert_eq!(sounding("grain.pitches=held", "90 3c 64 90 3e 64"), [0, 2]);
    assert_eq!(sounding("grain.pitches=scale", "90 3c 64"), Vec::from_iter(-7..=7));
}

#[test]
fn a_bend_moves_the_grains_that_are_sounding() {
    let mut rig =
        rig(&wav(48000, &sine(1000.0, 0.5, 144_000)), "grain.size=2 grain.density=0.5 grain.shape=0");
    let heard = rig.note(60).midi_at(0.2, "e0 7f 7f").listen(1.0);
    assert!((loudest_hz(&heard[24000..]) - 1000.0 * (1f64 / 6.0).exp2()).abs() < 0.1);
}

#[test]
fn overload_thins_the_cloud_and_keeps_its_timing_and_its_level() {
    let file = wav(
        48000,
        &noise(2, 96000).windows(4).map(|four| four.iter().sum::<f32>() / 8.0).collect::<Vec<_>>(),
    );
    for more in ["grain.spray=1", ""] {
        let mut rig = rig(&file, &format!("grain.size=0.4 grain.density=4000 {more}"));
        let whole = rms(&rig.note(60).listen(0.8)[24000..]);
        let spent = rig.synth.in_flight.plan.meter.spent;
        rig.synth.allowance =
            Allowance { meter: CostMeter::new(Processor::Gpu, 0.1, f32::INFINITY), ..Allowance::OFFLINE };
        rig.listen(0.01);
        assert!(rig.synth.in_flight.plan.meter.spent < 0.12 * spent);
        assert!(rig.listen(0.8).chunks(4800).all(|tenth| db(rms(tenth) / whole).abs() < 1.0), "{more}");
        rig.synth.allowance = Allowance::OFFLINE;
        assert!(rig.listen(0.8).chunks(4800).all(|tenth| db(rms(tenth) / whole).abs() < 1.0), "{more}");
    }
    let mut sparse =
        rig(&wav(48000, &[0.5; 4800]), "osc1.speed=0 osc1.position=0.5 grain.size=0.002 grain.density=100");
    sparse.synth.allowance.meter = CostMeter::new(Processor::Gpu, 0.0, 0.0);
    let onsets = onsets(&sparse.note(60).listen(1.0));
    assert!(onsets.len() >= 99 && onsets.windows(2).all(|pair| pair[1] - pair[0] == 480));
}

#[test]
fn more_grains_than_there_are_pages_for_are_thinned_and_not_dropped() {
    let mut rig =
        rig(&wav(48000, &noise(3, 4800)), "grain.size=2 grain.density=20000 grain.spray=1 amp.level=-24");
    // At no level they are moved on but not played, which would take minutes.
    rig.set("osc1.level", 0.0).listen(0.1);
    (0..128).for_each(|key| _ = rig.note(key));
    rig.listen(0.3);
    let pages = rig.synth.in_flight.plan.sources().len();
    assert!((1536..2000).contains(&pages), "{pages}");
}

fn remembers_and_freezes_the_input(on: On) {
    let input = |second: u32| sine(400.0 + 100.0 * f64::from(second), 0.25, 48000);
    let mut rig = hearing(on, "grain.size=0.05", (0..48).flat_map(input).collect());
    let hz_after = |rig: &mut Rig, seconds: f64| {
        (loudest_hz(rig.listen(seconds).rchunks(9600).next().unwrap()) / 50.0).round() * 50.0
    };
    assert_eq!(hz_after(rig.note(60), 1.5), 500.0);
    assert!(db(rms(&rig.listen(0.25)) / (0.25 * VOICE_GAIN / 2f64.sqrt())).abs() < 0.5);
    assert!(peak(&rig.set("osc1.position", 0.5).listen(0.75)[24000..]) == 0.0, "nothing was heard 15 s ago");
    assert_eq!(hz_after(&mut rig, 36.0), 2700.0, "15 s ago, after the ring has gone round");
    rig.set("osc1.position", 0.0).listen(1.0);
    assert_eq!(hz_after(rig.set("osc1.freeze", 1.0), 4.0), 4300.0);
    assert_eq!(
        hz_after(rig.midi("80 3c 00 90 30 64").set("osc1.position", 1.0 / 3.0), 1.0),
        1650.0,
        "10 s before the freeze, an octave down"
    );
    assert_eq!(
        hz_after(rig.midi("80 30 00 90 3c 64").set("osc1.position", 0.0).set("osc1.freeze", 0.0), 1.0),
        4900.0
    );
}

#[test]
fn it_remembers_and_freezes_the_live_input() {
    remembers_and_freezes_the_input(On::Cpu);
}

#[test]
fn a_live_grain_never_overtakes_the_input_and_hears_nothing_from_before_a_pause() {
    for key in [36, 60, 72, 96] {
        let mut rig = hearing(On::Cpu, "grain.size=0.2 grain.density=5", sine(300.0, 0.5, 300_000));
        let spectrum = Spectrum::of(&rig.note(key).listen(5.0)[192_000..], 48000.0);
        let hz = 300.0 * note_to_hz(key.into()) / note_to_hz(60.0);
        assert!(
            spectrum.highest_db(|other| (other - hz).abs() > 200.0) - spectrum.highest_db(|_| true) < -70.0,
            "key {key}"
        );
    }
    let mut rig = hearing(On::Cpu, "", sine(300.0, 0.5, 48000));
    rig.listen(1.0);
    rig.edit("").listen(1.0);
    assert_eq!(peak(&rig.edit(&playing("input", "")).set("osc1.grain.spray", 2.0).note(60).listen(1.0)), 0.0);
}

#[test]
fn a_cloud_drives_a_body() {
    let mut rig =
        Rig::new("osc1.kind=grains osc1.source=bowed body.kind=modes body.drive=1 body.strike=0 body.dry=0");
    assert!(rms(&rig.note(60).listen(0.5)) > 1e-3);
}

#[test]
#[ignore = "skipped: needs a GPU"]
fn gpu_plays_grains_as_the_cpu_does() {
    remembers_and_freezes_the_input(On::Gpu(Launch::Persistent));
    let (file, short) = (NamedTempFile::new().unwrap(), wav(48000, &noise(2, 100)));
    wav_writer::write(file.as_file(), 44100, noise(1, 60000).as_chunks().0).unwrap();
    let wild = "grain.density=3000 grain.spray=0.3 grain.scatter=30 grain.pan=1 grain.reverse=0.4 grain.jitter=0.7 grain.skew=0.5";
    for (source, assignments, timing) in [
        (file.path(), "", TIMING),
        (file.path(), wild, Timing { rate_hz: 44100, frames: 33 }),
        (
            short.path(),
            "grain.size=0.002 grain.density=20000 grain.scatter=12",
            Timing { rate_hz: 96000, frames: 100 },
        ),
        ("input".as_ref(), wild, TIMING),
    ] {
        let phrase = |on| {
            let mut rig = Rig::with(on, timing, &playing(source.to_str().unwrap(), assignments));
            rig.synth.input.play(noise(3, 96000));
            rig.midi_at(0.001, "90 18 64, 90 3c 64")
                .midi_at(0.0313, "90 4f 50, 90 7f 50")
                .midi_at(0.1, "e0 00 70");
            let start = rig.stereo(0.5).concat();
            rig.synth.allowance.meter = CostMeter::new(Processor::Gpu, 0.3, f32::INFINITY);
            [start, rig.stereo(0.2).concat()].concat()
        };
        let short = phrase(On::Gpu(Launch::Short));
        let difference_db = error_db(&short, &phrase(On::Cpu));
        println!("grains {assignments}: {difference_db:.1} dB from the CPU");
        assert!(difference_db < -80.0 && short == phrase(On::Gpu(Launch::Persistent)));
    }
}
