//! Envelopes, LFOs and the matrix. Many of these move the sustain level, which makes a source the note's gain.

use super::*;
use std::f64::consts::TAU;

/// A source's value in the last frame of each block, with the time of that, read from a note whose gain it is.
fn trace(source: &str, assignments: &str, keys: &[(f64, &str)], seconds: f64) -> Vec<(f64, f64)> {
    let play = |routes: String| {
        let carrier = "osc1.kind=off noise.level=1 amp.attack=0 amp.decay=0 amp.sustain=0.5 amp.velocity=0";
        let mut rig = Rig::new(&format!("{carrier} {routes} {assignments}"));
        keys.iter().for_each(|&(at_s, hex)| _ = rig.midi_at(at_s, hex));
        rig.listen(seconds)
    };
    let (moved, plain) = (play(routes(&[&format!("{source} amp.sustain 0.5")])), play(String::new()));
    let ends = (127..plain.len()).step_by(128).filter(|&n| plain[n].abs() > 1e-4);
    ends.map(|n| ((n + 1) as f64 / RATE, f64::from(moved[n] / plain[n]) - 1.0)).collect()
}

#[track_caller]
fn assert_follows(trace: &[(f64, f64)], theory: impl Fn(f64) -> f64) {
    let misses: Vec<_> = trace.iter().filter(|&&(t, value)| (value - theory(t)).abs() > 2e-3).collect();
    assert!(trace.len() > 30 && misses.is_empty(), "{misses:?}");
}

const KEY: &[(f64, &str)] = &[(0.011, "90 3C 40")];

#[test]
fn each_envelope_runs_from_the_keys_frame() {
    for n in 1..=6 {
        let times =
            "delay=0.02 attack=0.05 hold=0.03 decay=0.1 decay_curve=0 sustain=0.4 level=0.8 velocity=0.5";
        let assignments: String = times.split(' ').map(|row| format!("env{n}.{row} ")).collect();
        let size = 0.8 * (0.5 + 0.5 * 64.0 / 127.0);
        assert_follows(&trace(&format!("env{n}"), &assignments, KEY, 0.25), |t| {
            size * (((t - 0.031) / 0.05).clamp(0.0, 1.0) - 0.6 * ((t - 0.111) / 0.1).clamp(0.0, 1.0))
        });
    }
}

#[test]
fn an_envelope_loops_until_its_release() {
    let looping = "env1.loop=on env1.attack=0.02 env1.decay=0.02 env1.decay_curve=0";
    assert_follows(&trace("env1", looping, KEY, 0.3), |t| 1.0 - (((t - 0.011) / 0.02) % 2.0 - 1.0).abs());
    let mut rig =
        sines(&format!("{looping} env1.release=0.01 amp.release=10 {}", routes(&["env1 pitch 0.1"])));
    assert_near(rig.note(60).settle().midi("80 3C 40").pitch(), 60.0, 0.001);
}

#[test]
fn lfos_have_their_shapes() {
    type Wave = fn(f64) -> f64;
    let shapes: [(&str, Wave); 6] = [
        ("sine", |x| (TAU * x).sin()),
        ("triangle", |x| (TAU * x).sin().asin() * 4.0 / TAU),
        ("ramp", |x| 2.0 * x.fract() - 1.0),
        ("saw", |x| 1.0 - 2.0 * x.fract()),
        ("square", |x| (TAU * x).sin().signum()),
        ("steps", |x| [0.5, -1.0, 0.0][x as usize % 3]),
    ];
    for (n, (shape, wave)) in (1..).zip(shapes) {
        let rows = format!("shape={shape} rate=17.3 phase=0.1 steps=3 step1=0.5 step2=-1");
        let assignments: String = rows.split(' ').map(|row| format!("lfo{n}.{row} ")).collect();
        assert_follows(&trace(&format!("lfo{n}"), &assignments, KEY, 0.25), |t| {
            wave(17.3 * (t - 0.011) + 0.1)
        });
    }
}

#[test]
fn random_shapes_take_a_new_value_each_period() {
    let values = |shape| trace("lfo1", &format!("lfo1.shape={shape} lfo1.rate=20"), KEY, 1.0);
    let steps =
        |trace: &[(f64, f64)]| trace.windows(2).map(|pair| (pair[1].1 - pair[0].1).abs()).collect::<Vec<_>>();
    let (random, wander) = (values("random"), values("wander"));
    assert_eq!(steps(&random).iter().filter(|&&step| step > 1e-3).count(), 19);
    assert!(steps(&wander).iter().all(|&step| step < 0.35));
    for trace in [random, wander] {
        assert!(trace.iter().any(|&(_, value)| value > 0.5) && trace.iter().any(|&(_, value)| value < -0.5));
    }
}

#[test]
fn lfos_start_with_the_note_or_run_for_all() {
    let sine = |hz: f64, t: f64| (TAU * hz * t).sin();
    let keys = &[(0.063, "90 3C 40")];
    let of = |assignments| trace("lfo1", &format!("lfo1.rate=9 {assignments}"), keys, 0.3);
    assert_follows(&of("lfo1.mode=shared"), |t| sine(9.0, t));
    assert_follows(&of("lfo1.mode=once"), |t| sine(9.0, (t - 0.063).min(1.0 / 9.0)));
    assert_follows(&of("lfo1.sync=on lfo1.division=1/8t arp.tempo=100"), |t| sine(5.0, t - 0.063));
    assert_follows(&of("lfo1.mode=shared lfo1.sync=on arp.tempo=300"), |t| sine(5.0, t));
    assert_follows(&of("lfo1.delay=0.05 lfo1.fade=0.1 lfo1.level=0.5 lfo1.polarity=unipolar"), |t| {
        (0.25 + 0.25 * sine(9.0, t - 0.063)) * ((t - 0.113) / 0.1).clamp(0.0, 1.0)
    });
    let mut rig = sines(&(routes(&["lfo1 fine 0.5"]) + "lfo1.rate=0.01 lfo1.mode=scattered"));
    let starts = [(); 8].map(|()| rig.note(60).modulated("fine"));
    assert!(
        starts.iter().any(|&cents| cents < -50.0) && starts.iter().any(|&cents| cents > 50.0),
        "{starts:?}"
    );
}

#[test]
fn smoothing_rounds_an_lfos_edges() {
    let square = trace("lfo1", "lfo1.shape=square lfo1.rate=2 lfo1.smooth=0.4", KEY, 0.5);
    let (_, value) = square.iter().find(|&&(t, _)| t > 0.011 + 0.25 + 0.05).unwrap();
    assert_near(*value, 2.0 / std::f64::consts::E - 1.0, 0.06);
}

#[test]
fn routes_add_up_along_the_knobs_travel_and_stop_at_its_ends() {
    let wires = ["macro1 osc1.position 0.5", "macro2 osc1.position -0.4 wheel", "macro8 lfo2.rate 0.25"];
    let mut rig = sines(&(routes(&wires) + "osc1.position=0.3 macro1.value=0.8 macro2.value=0.5"));
    assert_near(rig.note(60).modulated("osc1.position"), 0.7, 1e-5);
    assert_near(rig.midi("B0 01 7F").modulated("osc1.position"), 0.5, 1e-5);
    assert_near(rig.set("osc1.position", 0.9).modulated("osc1.position"), 1.0, 1e-5);
    assert_near(rig.set("route1.source", 0.0).modulated("osc1.position"), 0.7, 1e-5);
    assert_near(rig.set("route2.target", 0.0).modulated("osc1.position"), 0.9, 1e-5);
    assert_near(rig.set("macro8.value", 1.0).modulated("lfo2.rate"), 5000f64.powf(0.25), 1e-3);
}

#[test]
fn all_64_routes_count() {
    let mut rig = sines(&routes(&["velocity pitch 0.001953125"; 64]));
    assert_near(rig.midi("90 3C 7F").pitch(), 72.0, 0.001);
}

#[test]
fn each_voice_has_its_own_values() {
    assert_eq!(sines(&routes(&["key pitch 0.625"])).midi("90 3C 64 43 64 48 64").notes(), [60, 74, 84]);
    assert_eq!(sines(&routes(&["alternate pitch 0.03125"])).midi("90 3C 64 48 64").notes(), [57, 75]);
    let mut rig = sines(&(routes(&["release_velocity pitch 0.125"]) + "amp.release=20"));
    assert_eq!(rig.midi("90 3C 64 43 64").settle().midi("80 43 7F").notes(), [60, 79]);
    for (source, control) in [("breath", 2), ("foot", 4), ("soft", 67), ("timbre", 74)] {
        let mut rig = sines(&routes(&[&format!("{source} pitch 0.125")]));
        assert_eq!(rig.midi(&format!("B1 {control:x} 7F, 90 3C 64 91 43 64")).notes(), [60, 79]);
    }
}

#[test]
fn modulators_move_one_another_from_the_first_block() {
    let wires = "route2.source=velocity route2.target=lfo1.phase route2.depth=0.25 lfo1.rate=5";
    assert_follows(&trace("lfo1", wires, &[(0.0, "90 3C 7F")], 0.2), |t| (TAU * 5.0 * t).cos());
}

#[test]
fn the_parts_effects_are_modulated_while_no_voice_sounds() {
    let mut rig =
        sines(&routes(&["macro1 delay.mix 0.5", "wheel delay.feedback -1", "velocity chorus.mix 0.5"]));
    rig.midi("93 3C 7F").settle().midi("83 3C 40").settle().midi("B3 01 7F 10 7F");
    assert_eq!(["delay.mix", "delay.feedback", "chorus.mix"].map(|id| rig.modulated(id)), [0.5, 0.0, 0.5]);
    assert_eq!(rig.voices(), 0);
}

#[test]
fn modulation_leaves_no_buzz_at_the_block_rate() {
    for route in [
        "lfo1 fine 0.25",
        "lfo1 amp.level 0.04",
        "lfo1 amp.sustain 0.3",
        "lfo1 amp.pan 0.3",
        "lfo1 osc1.level 0.3",
    ] {
        let mut rig = sines(&(routes(&[route]) + "lfo1.rate=5 amp.sustain=0.7 amp.decay=0 osc1.level=0.7"));
        let spectrum = Spectrum::of(&rig.note(81).settle().listen(0.5), RATE);
        let buzz_db = spectrum.highest_db(|hz| (hz - 880.0).abs() > 250.0) - spectrum.highest_db(|_| true);
        assert!(buzz_db < -80.0, "{route}: {buzz_db}");
    }
}
