//! Instruments of sines, against sfizz.

use super::spectra::{cells, distance, powers};
use super::{Event, floats, notes, output, python, tutti};
use crate::support::{Studio, write_sine};

const LENGTH_MS: u32 = 3000;
const POINTS: usize = 1 << 19;

/// The partials within 40 dB of the strongest, in each half second after its first 150 ms.
fn tones(samples: &[f32]) -> Vec<Vec<f64>> {
    let halves: Vec<_> = samples.chunks(24000).map(|half| powers(&half[7200..], POINTS)).collect();
    let floor = halves.iter().flatten().fold(0.0, |top, power| power.max(top)) / 1e4;
    let of_half = |powers: &Vec<f64>| {
        let is_peak = |&bin: &usize| {
            powers[bin] > floor && powers[bin - 300..bin + 300].iter().all(|other| *other <= powers[bin])
        };
        (300..POINTS / 4).filter(is_peak).map(|bin| bin as f64 * 48000.0 / POINTS as f64).collect()
    };
    halves.iter().map(of_half).collect()
}

fn cases() -> Vec<(&'static str, Vec<Event>)> {
    let each = |keys: &[(u8, u8)]| {
        notes(&(0..).zip(keys).map(|(n, &(key, velocity))| (500 * n, 499, key, velocity)).collect::<Vec<_>>())
    };
    let with = |mut events: Vec<Event>, more: &[Event]| {
        events.extend(more);
        events.sort_by_key(|(at_ms, [status, ..])| (*at_ms, *status != 0xb0));
        events
    };
    vec![
        (
            "<region> sample=400.wav hikey=59 pitch_keycenter=c3 <region> sample=700.wav lokey=60 tune=33 transpose=-2",
            each(&[(40, 100), (59, 60), (60, 127), (75, 90)]),
        ),
        (
            "<region> sample=400.wav hivel=63 amp_veltrack=40 <region> sample=700.wav lovel=64 volume=-6 amp_velcurve_100=0.5",
            each(&[(60, 20), (60, 63), (60, 64), (60, 110)]),
        ),
        (
            "<group> seq_length=3 <region> sample=400.wav <region> sample=700.wav seq_position=2 <region> sample=1000.wav seq_position=3",
            each(&[(60, 100); 5]),
        ),
        (
            "<region> sample=1000.wav loop_mode=loop_continuous loop_start=480 loop_end=527",
            notes(&[(0, 2900, 62, 100)]),
        ),
        (
            "<region> sample=400.wav <region> sample=700.wav trigger=release rt_decay=12 end=47999",
            notes(&[(0, 1000, 60, 90)]),
        ),
        (
            "<region> sample=400.wav <region> sample=700.wav trigger=release end=23999",
            with(notes(&[(0, 500, 60, 90)]), &[(0, [0xb0, 64, 127]), (1500, [0xb0, 64, 0])]),
        ),
        (
            "<group> loop_mode=one_shot <region> sample=400.wav key=46 group=1 off_by=2 <region> sample=700.wav key=42 group=2 end=47999",
            notes(&[(0, 50, 46, 100), (1000, 50, 42, 100)]),
        ),
        (
            "<global> sw_lokey=24 sw_hikey=25 sw_default=24 lokey=36 <region> sample=400.wav sw_last=24 <region> sample=700.wav sw_last=25",
            each(&[(60, 100), (25, 100), (60, 100), (24, 100), (61, 100)]),
        ),
        (
            "#define $LOW 400 <control> default_path=sub\\ <region> sample=..\\$LOW.wav key=60 #include \"sub/more.sfz\"",
            each(&[(60, 100), (61, 100)]),
        ),
        (
            "<region> sample=400.wav ampeg_attack=0.4 ampeg_hold=0.2 ampeg_decay=2 ampeg_sustain=20 ampeg_release=1.5 delay=0.05",
            notes(&[(0, 1500, 60, 100)]),
        ),
        (
            "<group> cutoff=700 resonance=6 fil_veltrack=1200 <region> sample=400.wav <region> sample=1000.wav <region> sample=2500.wav",
            each(&[(60, 40), (60, 127)]),
        ),
        (
            "<control> set_cc85=64 <region> sample=400.wav amplitude_oncc85=100 <region> sample=700.wav volume_oncc86=-18 tune_oncc86=100",
            with(each(&[(60, 100); 3]), &[(500, [0xb0, 85, 127]), (1000, [0xb0, 86, 127])]),
        ),
        (
            "<region> sample=400.wav xfout_lovel=40 xfout_hivel=100 <region> sample=700.wav xfin_lovel=40 xfin_hivel=100",
            each(&[(60, 35), (60, 60), (60, 90), (60, 110)]),
        ),
    ]
}

#[test]
#[ignore = "skipped: needs sfizz"]
fn the_same_tones_sound_at_the_same_levels_as_in_sfizz() {
    let (studio, mut failures) = (Studio::new(), Vec::new());
    [400, 700, 1000, 2500]
        .into_iter()
        .for_each(|hz| write_sine(&studio.path(&format!("{hz}.wav")), hz.into(), 2.5));
    write_sine(&studio.path("sub/High One.wav"), 1500.0, 1.0);
    studio.write("sub/more.sfz", "<region> sample=high one.wav key=61 // key=60");
    for (number, (text, events)) in cases().into_iter().enumerate() {
        let name = format!("case{number}");
        studio.write(&format!("{name}.sfz"), text).succeed(&format!("import {name}.sfz --data data"));
        let ours = tutti(&studio, &["--sound", &name], &events, LENGTH_MS);
        let arguments = events
            .iter()
            .map(|(at_ms, [status, number, value])| format!("{at_ms}:{status}:{number}:{value}"));
        let theirs = floats(&output(
            python("sfizz.py")
                .arg(studio.path(&format!("{name}.sfz")))
                .arg(LENGTH_MS.to_string())
                .args(arguments),
        ));
        let (found, wanted) = (tones(&ours), tones(&theirs));
        let is_in_tune = |(found, wanted): (&f64, &f64)| (1200.0 * (found / wanted).log2()).abs() < 1.5;
        let has_the_tones = found.iter().map(Vec::len).eq(wanted.iter().map(Vec::len))
            && found.iter().flatten().zip(wanted.iter().flatten()).all(is_in_tune);
        let apart_db = distance(cells(&ours).as_flattened(), cells(&theirs).as_flattened(), 40.0);
        println!("{apart_db:.2} dB: {text}");
        if !has_the_tones || wanted.concat().is_empty() || apart_db > 1.0 {
            failures.push(format!("{text}: {apart_db:.2} dB, {found:.1?} for {wanted:.1?}"));
        }
    }
    assert!(failures.is_empty(), "{failures:#?}");
}
