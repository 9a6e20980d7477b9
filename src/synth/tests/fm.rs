//! FM as it is played.

use crate::dsp::Timing;
use crate::dsp::measure::{Spectrum, band_db, bessel, db, error_db, peak, rms, roughness, span};
use crate::dsp::random::hash;
use crate::dsp::units::note_to_hz;
use crate::engine::Launch;
use crate::synth::testing::{On, Rig, TIMING};
use std::f64::consts::{PI, TAU};

/// A full-scale carrier's peak.
const FULL: f64 = 0.2;

/// `ID=VALUE` words with `osc1.` put before those that are for an operator or for `fm`.
fn fm(assignments: &str) -> String {
    let is_own = |word: &str| word.starts_with("op") || word.starts_with("fm.");
    let words = assignments
        .split_whitespace()
        .map(|word| format!(" {}{word}", if is_own(word) { "osc1." } else { "" }));
    format!("osc1.kind=fm amp.velocity=0{}", words.collect::<String>())
}

fn rig(assignments: &str) -> Rig {
    Rig::new(&fm(assignments))
}

fn steady(assignments: &str, key: u8) -> Vec<f32> {
    rig(assignments).note(key).listen(0.7).split_off(9600)
}

fn level_for(index: f64) -> f64 {
    db(index / (4.0 * PI))
}

/// The highest peak that is no harmonic, against a full-scale carrier.
fn aliases_db(heard: &[f32], rate: f64, key: u8) -> f64 {
    let (spectrum, hz) = (Spectrum::of(heard, rate), note_to_hz(key.into()));
    spectrum.worst_alias_db(hz) + spectrum.db_at(hz) - db(FULL)
}

#[test]
fn a_pair_has_the_sidebands_of_the_bessel_functions() {
    let (hz, mut worst_db) = (note_to_hz(48.0), 0f64);
    for (index, oversample) in [(0.5, "off"), (2.0, "auto"), (5.0, "4"), (10.0, "16")] {
        let pair =
            format!("op1.ratio=40 op2.ratio=1.5 op2.level={} fm.oversample={oversample}", level_for(index));
        let spectrum = Spectrum::of(&steady(&pair, 48), 48000.0);
        for order in (-16..=16).filter(|&order| bessel(order, index).abs() > 1e-3) {
            let found_db = spectrum.db_at(hz * (40.0 + 1.5 * f64::from(order)));
            worst_db = worst_db.max((found_db - db(FULL * bessel(order, index).abs())).abs());
        }
    }
    println!("the sidebands are within {worst_db:.4} dB");
    assert!(worst_db < 0.1);
}

#[test]
fn aliases_stay_down_at_note_96_with_an_index_of_10() {
    let mut worst_db = f64::MIN;
    for (rate_hz, ratio) in
        [44100, 48000, 96000].into_iter().flat_map(|rate| [1, 2, 3, 7, 14].map(|ratio| (rate, ratio)))
    {
        let pair = fm(&format!("op2.ratio={ratio} op2.level={}", level_for(10.0)));
        let heard =
            Rig::with(On::Cpu, Timing { rate_hz, ..TIMING }, &pair).note(96).listen(0.4).split_off(4800);
        worst_db =
            worst_db.max(aliases_db(&heard, rate_hz.into(), 96) + db(FULL) - db(rms(&heard) * 2f64.sqrt()));
    }
    let plain_db = aliases_db(
        &steady(&format!("op2.ratio=3 op2.level={} fm.oversample=off", level_for(10.0)), 96),
        48000.0,
        96,
    );
    println!("the worst alias is {worst_db:.1} dB from the whole; {plain_db:.1} with no oversampling");
    assert!(worst_db < -70.0 && plain_db > -20.0);
}

#[test]
fn any_algorithm_gets_the_oversampling_that_it_needs() {
    let mut worst_db = f64::MIN;
    for algorithm in 1..=32u32 {
        let draw = |what: u32, count: u32| hash(64 * algorithm + what) % count;
        let operators =
            (1..=6).map(|k| format!(" op{k}.ratio={} op{k}.level=-{}", 1 + draw(k, 5), 12 + draw(8 + k, 24)));
        let table = ["sine", "sine", "triangle"][draw(20, 3) as usize];
        let stack = format!(
            "fm.algorithm={algorithm} fm.feedback=0.2 op2.table={table}{}",
            operators.collect::<String>()
        );
        let key = 60 + draw(0, 30) as u8;
        let found_db = aliases_db(&rig(&stack).note(key).listen(0.3).split_off(4800), 48000.0, key);
        assert!(found_db < -75.0, "{stack}, key {key}: {found_db}");
        worst_db = worst_db.max(found_db);
    }
    println!("the worst alias of 32 stacks: {worst_db:.1} dB");
}

/// The DX7's charts in another notation: each carrier with what modulates it in brackets, and the feedback's two ends.
const CHARTS: &str = "1(2)3(4(5(6)))66 1(2)3(4(5(6)))22 1(2(3))4(5(6))66 1(2(3))4(5(6))46 1(2)3(4)5(6)66 1(2)3(4)5(6)56 \
    1(2)3(45(6))66 1(2)3(45(6))44 1(2)3(45(6))22 1(2(3))4(56)33 1(2(3))4(56)66 1(2)3(456)22 1(2)3(456)66 1(2)3(4(56))66 \
    1(2)3(4(56))22 1(23(4)5(6))66 1(23(4)5(6))22 1(234(5(6)))33 1(2(3))4(6)5(6)66 1(3)2(3)4(56)33 1(3)2(3)4(6)5(6)33 \
    1(2)3(6)4(6)5(6)66 12(3)4(6)5(6)66 123(6)4(6)5(6)66 1234(6)5(6)66 12(3)4(56)66 12(3)4(56)33 1(2)3(4(5))655 123(4)5(6)66 \
    123(4(5))655 12345(6)66 12345666";

/// Six operators at these ratios and gains, less their DC, in f64.
fn reference(chart: &str, ratios: [f64; 6], gain: f64, feedback: f64, frames: usize) -> Vec<f32> {
    let (tree, ends) = chart.as_bytes().split_at(chart.len() - 2);
    let (mut links, mut carriers, mut above, mut last) = (Vec::new(), Vec::new(), Vec::new(), 0);
    for &letter in tree {
        match letter {
            b'(' => above.push(last),
            b')' => _ = above.pop(),
            _ => {
                last = usize::from(letter - b'1');
                above.last().map_or_else(|| carriers.push(last), |&to| links.push((last, to)));
            }
        }
    }
    let ([source, target], mut fed) = ([0, 1].map(|end| usize::from(ends[end] - b'1')), [0.0; 2]);
    let mut dc = 0.0;
    let frame = |n: usize| {
        let mut now = [0.0; 6];
        for k in (0..6).rev() {
            let modulation: f64 = links.iter().filter(|link| link.1 == k).map(|link| 2.0 * now[link.0]).sum();
            let back = if k == target { feedback * (fed[0] + fed[1]) / 2.0 } else { 0.0 };
            now[k] =
                gain * (TAU * (ratios[k] * note_to_hz(48.0) * n as f64 / 48000.0 + modulation + back)).sin();
        }
        fed = [now[source], fed[0]];
        let heard = FULL * carriers.iter().map(|&k| now[k]).sum::<f64>() - dc;
        dc += heard * TAU * 5.0 / 48000.0;
        heard as f32
    };
    (0..frames).map(frame).collect()
}

#[test]
fn every_algorithm_is_wired_as_its_chart_and_the_matrix_can_do_the_same() {
    const RATIOS: [f64; 6] = [1.0, 1.75, 2.25, 3.5, 0.625, 5.0];
    let operators: String =
        (1..).zip(RATIOS).map(|(k, ratio)| format!(" op{k}.ratio={ratio} op{k}.level=-20")).collect();
    let onset = 77;
    let play = |more: &str| {
        let mut rig = rig(&format!("{more}{operators}"));
        rig.midi_at(onset as f64 / 48000.0, "90 30 64").listen(0.3).split_off(onset + 32 + 12000)
    };
    for (algorithm, chart) in (1..).zip(CHARTS.split_whitespace()) {
        let heard = play(&format!(
            "fm.algorithm={algorithm} fm.feedback=0.5 fm.oversample={}",
            ["off", "2", "8"][algorithm % 3]
        ));
        let wanted = reference(chart, RATIOS, 0.1, 0.5, 12000 + heard.len());
        let apart_db = error_db(&heard, &wanted[12000..]);
        assert!(apart_db < -75.0, "algorithm {algorithm}: {apart_db}");
    }
    let matrix = "fm.matrix=on op4.output=1 op1.from2=1 op2.from3=1 op4.from5=1 op5.from6=1 op6.from4=0.5";
    assert_eq!(play(matrix), play("fm.algorithm=4 fm.feedback=0.5"));
}

#[test]
fn an_operator_reads_a_table_and_a_fixed_one_ignores_the_key() {
    let (saw, hz) = (Spectrum::of(&steady("op1.table=saw", 57), 48000.0), 220.0);
    assert!((2..60).all(|k| (saw.db_at(hz * f64::from(k)) - saw.db_at(hz) + db(k.into())).abs() < 0.2));
    assert!(saw.worst_alias_db(hz) < -70.0, "{}", saw.worst_alias_db(hz));
    for position in [0.0, 0.5, 1.0] {
        let swarm = Rig::new(&format!("amp.velocity=0 osc1.table=vowels osc1.position={position}"))
            .note(57)
            .listen(0.7);
        let both = [steady(&format!("op1.table=vowels op1.position={position}"), 57), swarm[9600..].into()];
        let [ours, theirs] = both.map(|heard| Spectrum::of(&heard, 48000.0));
        assert!(
            (1..12).all(|k| (ours.db_at(hz * f64::from(k)) - theirs.db_at(hz * f64::from(k))).abs() < 0.1)
        );
    }
    for key in [30, 90] {
        let found = Spectrum::of(&steady("op1.fixed=on op1.frequency=1234 osc1.fm.pitch3=7", key), 48000.0)
            .peak_in(20.0, 20000.0);
        assert!((found.0 - 1234.0).abs() < 0.01 && (found.1 - db(FULL)).abs() < 0.01);
    }
}

#[test]
fn the_key_and_the_velocity_scale_levels_and_times() {
    let level_db = |stack: &str, midi: &str| db(peak(&rig(stack).midi(midi).listen(0.1)[2400..]) / FULL);
    for (stack, midi, wanted_db) in [
        ("op1.level=-10 op1.velocity=1", "90 3c 7f", -4.5),
        ("op1.velocity=0.5", "90 3c 20", -11.85),
        ("op1.high_slope=-6", "90 54 64", -12.0),
        ("op1.high_slope=-6 osc1.octave=1", "90 48 64", -12.0),
        ("op1.low_slope=-8 op1.low_curve=exponential", "90 24 64", -2.0),
        ("op1.level=-3 op1.low_slope=12", "90 24 64", 0.0),
        ("op1.tremolo=1 fm.tremolo=0.5", "90 3c 64", -8.0),
    ] {
        assert!((level_db(stack, midi) - wanted_db).abs() < 0.1, "{stack}: {}", level_db(stack, midi));
    }
    let fall_db = |more: &str, key| {
        let heard = rig(&format!("op1.level2=-96 op1.time2=4 {more}")).note(key).listen(0.4);
        db(peak(&heard[4800..5760]) / peak(&heard[16800..17760]))
    };
    for (more, key, wanted_db) in
        [("", 69, 6.0), ("fm.time=0.5", 69, 12.0), ("op1.tracking=4", 69, 24.0), ("", 93, 6.0)]
    {
        assert!((fall_db(more, key) - wanted_db).abs() < 0.3, "{more}: {}", fall_db(more, key));
    }
}

#[test]
fn the_release_is_the_carriers_own_and_a_new_strike_starts_again() {
    let mut ringing = rig("op1.time4=2 op2.level=-20 op2.time4=100");
    let heard = ringing.note(69).midi_at(0.1, "80 45 00").listen(1.0);
    assert!((db(peak(&heard[28800..29400]) / FULL) + 24.0).abs() < 0.5);
    ringing.listen(1.1);
    assert_eq!(ringing.synth.control.voices(), 0);
    assert_eq!(
        peak(&rig("op1.time4=2 fm.play_out=off").note(69).midi_at(0.1, "80 45 00").listen(0.3)[9600..]),
        0.0
    );
    assert!(peak(&rig("").midi("90 45 64 80 45 00").listen(0.1)) > 0.1 * FULL);

    let heard = rig("mode=mono op1.level3=-96 op1.level2=-96 op1.time2=0.3")
        .note(69)
        .midi_at(0.5, "90 47 64")
        .listen(0.6);
    assert!(peak(&heard[20000..24000]) < 1e-5 && peak(&heard[24000..]) > 0.6 * FULL);
}

#[test]
fn brightness_reaches_modulators_and_the_upper_partials_of_an_organ() {
    for stack in ["op2.level=-24", "fm.algorithm=32 op2.level=-20 op2.ratio=4"] {
        let tilt_db = |brightness: i32| {
            let heard = steady(&format!("{stack} fm.brightness={brightness}"), 57);
            band_db(&heard, 48000.0, 700.0, 9000.0) - db(rms(&heard))
        };
        assert!(tilt_db(-12) + 4.0 < tilt_db(0) && tilt_db(0) + 4.0 < tilt_db(12), "{stack}");
    }
}

#[test]
fn a_unison_is_whole_stacks_at_one_loudness_with_any_oversampling() {
    let crowd = "op2.level=-22 op2.ratio=1.41 osc1.detune=25 osc1.spread=1 osc1.vary.vibrato=0.5 osc1.vary.detune=0.5";
    let play = |stacks: u32, more: &str| {
        rig(&format!("{crowd} osc1.unison={stacks} {more}")).note(69).stereo(1.5).concat()
    };
    let levels_db = [1, 3, 20, 70, 256, 8192].map(|stacks| db(rms(&play(stacks, ""))));
    assert!(span(levels_db) < 3.0 && levels_db[4] == levels_db[5], "{levels_db:?}");
    for stacks in [1, 3, 12, 40] {
        let [plain, fine] = ["off", "16"].map(|factor| play(stacks, &format!("fm.oversample={factor}")));
        assert!(error_db(&plain, &fine) < -60.0, "{stacks}: {}", error_db(&plain, &fine));
    }
}

#[test]
fn modulation_and_edits_are_smooth() {
    let swept = |target: &str| {
        format!(
            "op2.level=-30 fm.algorithm=2 lfo1.rate=5 route1.source=lfo1 route1.depth=0.05 route1.target=osc1.{target}"
        )
    };
    for target in ["op1.level", "op2.level", "op2.ratio", "op1.ratio", "fm.brightness", "fm.feedback"] {
        let heard = rig(&format!("{} osc1.unison=3 osc1.detune=9", swept(target))).note(45).listen(1.0);
        assert!(roughness(&heard[4800..]) < 2e-4, "{target}: {}", roughness(&heard[4800..]));
    }
    let mut held =
        rig("op2.level=-24 fm.algorithm=2 fm.feedback=0.3 fm.oversample=2 osc1.unison=40 osc1.detune=9");
    held.note(45).listen(0.2);
    let mut heard = held.listen(0.1);
    heard.extend(held.set("osc1.fm.oversample", 4.0).listen(0.1));
    assert!(roughness(&heard) < 3e-4, "{}", roughness(&heard));

    // A change of unison starts new stacks, which must not strike the note again.
    let mut decayed = rig("op1.level2=-30 op1.level3=-30 op1.time2=0.3");
    decayed.note(69).listen(0.5);
    assert!(peak(&decayed.set("osc1.unison", 2.0).listen(0.2)) < 0.1 * FULL);
}

#[test]
#[ignore = "skipped: needs a GPU"]
fn gpu_plays_fm_as_the_cpu_does() {
    let stack = "op2.level=-14 op3.level=-6 op4.level=-18 op4.ratio=3.3 op5.level=-20 op6.level=-16 op6.fixed=on fm.feedback=0.3 \
        op2.level2=-30 fm.pitch1=2 fm.sync=off";
    let crowd = "osc1.detune=30 osc1.spread=1 osc1.vary.vibrato=1 osc1.vary.tremolo=1 osc1.vary.delay=0.05";
    for (more, rate_hz, frames) in [
        ("fm.algorithm=4 fm.oversample=off".into(), 48000, 128),
        (format!("osc1.unison=5 fm.oversample=2 {crowd}"), 44100, 33),
        (format!("osc1.unison=256 fm.algorithm=19 fm.oversample=4 {crowd}"), 48000, 100),
        (format!("osc1.unison=20 op2.table=vowels op3.table=triangle op2.position=0.4 {crowd}"), 96000, 32),
        ("fm.matrix=on op1.from1=0.05 op3.from1=0.04 op1.from3=0.2 op3.output=0.5 op6.from2=0.1 op3.from6=1".into(), 48000, 64),
    ] {
        let with = |on| {
            let mut rig = Rig::with(on, Timing { rate_hz, frames }, &fm(&format!("{stack} {more}")));
            let start = rig.midi_at(0.001, "90 24 64 90 45 50").midi_at(0.05, "e0 00 70").midi_at(0.25, "80 45 00").stereo(0.15);
            [start.concat(), rig.set("osc1.fm.oversample", 5.0).set("osc1.op2.position", 0.9).stereo(0.2).concat()].concat()
        };
        let short = with(On::Gpu(Launch::Short));
        let apart_db = error_db(&short, &with(On::Cpu));
        println!("fm {more}: {apart_db:.1} dB from the CPU");
        assert!(apart_db < -80.0 && short == with(On::Gpu(Launch::Persistent)));
    }
}
