//! Unison layouts, warps, the sub and noise, against theory.

use crate::dsp::measure::{Spectrum, db, error_db, rms};
use crate::dsp::units::note_to_hz;
use crate::engine::Launch;
use crate::synth::testing::{On, Rig, TIMING};

const WARPS: [&str; 9] = [
    "tilt=-4",
    "formant=7",
    "odd_even=-1",
    "comb=0.6",
    "sync=17",
    "bend=0.7",
    "pulse_width=0.8",
    "fold=1",
    "pm=1",
];

fn spectrum(assignments: &str, key: u8) -> Spectrum {
    Spectrum::of(&Rig::new(assignments).note(key).listen(2.8)[2000..], 48000.0)
}

/// The levels of note 69's first harmonics, against the fundamental.
fn harmonics_db(assignments: &str) -> [f64; 9] {
    let spectrum = spectrum(assignments, 69);
    std::array::from_fn(|h| spectrum.db_at(440.0 * h.max(1) as f64) - spectrum.db_at(440.0))
}

#[test]
fn a_small_unison_lies_where_its_spacing_says_and_blend_weighs_it() {
    for (shape, places) in [("even", [1.0 / 3.0, 2.0 / 3.0, 1.0]), ("supersaw", [0.19, 0.57, 1.0])] {
        let unison =
            spectrum(&format!("osc1.table=sine osc1.unison=7 osc1.detune=50 osc1.detune_shape={shape}"), 93);
        for cents in places.into_iter().flat_map(|place| [50.0 * place, -50.0 * place]) {
            let hz = note_to_hz(93.0 + cents / 100.0);
            assert!(
                (1200.0 * (unison.peak_in(hz - 4.0, hz + 4.0).0 / hz).log2()).abs() < 0.5,
                "{shape} {cents}"
            );
        }
    }
    let sides_db = |blend: f32| {
        let unison =
            spectrum(&format!("osc1.table=sine osc1.unison=3 osc1.detune=100 osc1.blend={blend}"), 69);
        unison.db_at(note_to_hz(70.0)) - unison.db_at(440.0)
    };
    assert!(sides_db(0.0) < -30.0 && sides_db(0.5).abs() < 0.1 && sides_db(1.0) > 30.0);
}

#[test]
fn spread_takes_a_unison_from_mono_to_wide() {
    let side_db = |spread: f32| {
        let [left, right] =
            Rig::new(&format!("osc1.unison=500 osc1.detune=600 osc1.spread={spread}")).note(72).stereo(1.0);
        error_db(&left, &right)
    };
    // Evenly spread at equal power, the channels correlate by 2/π.
    assert!(
        side_db(0.0) < -100.0
            && (side_db(1.0) - 10.0 * (2.0 - 4.0 / std::f64::consts::PI).log10()).abs() < 1.0
    );
}

#[test]
fn stacks_tuning_and_the_sub_sound_at_their_pitches() {
    for (assignments, keys) in [
        ("osc1.stack=minor osc1.unison=3", &[60.0, 63.0, 67.0][..]),
        ("osc1.stack=octaves osc1.unison=3", &[48.0, 60.0, 72.0]),
        ("osc2.kind=swarm osc2.table=sine osc2.octave=1 osc2.semitone=-5 osc2.fine=30", &[60.0, 67.3]),
        ("sub.level=1 sub.octave=-2", &[36.0, 60.0]),
    ] {
        let heard = spectrum(&format!("osc1.table=sine {assignments}"), 60);
        let level_db = heard.db_at(note_to_hz(60.0));
        assert!(
            keys.iter().all(|&key| (heard.db_at(note_to_hz(key)) - level_db).abs() < 0.1),
            "{assignments}"
        );
        assert!(
            heard.highest_db(|hz| keys.iter().all(|&key| (hz - note_to_hz(key)).abs() > 4.0))
                < level_db - 100.0
        );
    }
}

#[test]
fn no_warp_aliases_and_each_changes_the_sound() {
    // A saw's spectrum has no shape for `formant` to move.
    let start = |more: &str| Rig::new(&format!("osc1.table=vowels {more}")).note(72).listen(0.1);
    for warp in WARPS {
        assert!(error_db(&start(&format!("osc1.warp.{warp}")), &start("")) > -12.0, "{warp}");
        for unison in [1, 64] {
            let warped = spectrum(&format!("osc1.warp.{warp} osc1.unison={unison}"), 72);
            let alias_db = warped.worst_alias_db(note_to_hz(72.0)) + warped.db_at(note_to_hz(72.0))
                - warped.highest_db(|_| true);
            println!("{warp} × {unison}: {alias_db:.1} dB");
            assert!(alias_db < if unison == 1 { -115.0 } else { -70.0 });
        }
    }
}

#[test]
fn warps_give_the_spectra_of_theory() {
    let near = |measured_db: f64, ratio: f64| (measured_db - db(ratio)).abs() < 0.1;
    assert!(near(harmonics_db("osc1.warp.tilt=-6.0206")[8], 1.0 / 64.0));
    let odd = harmonics_db("osc1.warp.odd_even=-1");
    assert!(odd[2] < -100.0 && near(odd[3], 1.0 / 3.0));
    // A pulse of a quarter has harmonics at sin(πh/4) / h. Its edges stretch with it, which fills the nulls a little.
    let pulse = harmonics_db("osc1.table=square osc1.warp.pulse_width=0.520833");
    assert!(pulse[4] < -35.0 && near(pulse[2], 0.5f64.sqrt()));
    let octave = spectrum("osc1.table=sine osc1.warp.sync=12", 69);
    assert!(octave.db_at(440.0) < octave.db_at(880.0) - 100.0);
    // One radian of modulation by the fourth harmonic puts J₁(1) / J₀(1) on the fifth.
    assert!(near(
        harmonics_db("osc1.table=sine osc1.warp.pm=0.159155 osc1.warp.pm_ratio=4")[5],
        0.440_051 / 0.765_198
    ));
}

#[test]
fn noise_is_white_pink_or_brown() {
    for (color, slope_db) in [(0.0, 0.0), (0.5, -3.0), (1.0, -6.0)] {
        let noise =
            Rig::new(&format!("osc1.kind=off noise.level=1 noise.color={color}")).note(60).listen(2.8);
        let spectrum = Spectrum::of(&noise, 48000.0);
        let around_db = |hz: f64| {
            (0..100).map(|i| spectrum.db_at(hz * (0.8 + 0.004 * f64::from(i)))).sum::<f64>() / 100.0
        };
        assert!(((around_db(6400.0) - around_db(800.0)) / 3.0 - slope_db).abs() < 1.0, "{color}");
        assert!(rms(&noise) > 0.01);
    }
}

#[test]
#[ignore = "skipped: needs a GPU"]
fn gpu_warps_and_noise_agree_with_the_cpu() {
    let sounds = WARPS.map(|warp| format!("osc1.warp.{warp} osc1.unison=40 osc1.detune=9"));
    for sound in sounds.iter().map(String::as_str).chain([
        "noise.level=1 noise.color=0.4 sub.level=1",
        "osc1.table=square osc1.unison=8192 osc1.detune=20",
    ]) {
        let [gpu, cpu] = [On::Gpu(Launch::Short), On::Cpu]
            .map(|on| Rig::with(on, TIMING, sound).note(30).note(66).stereo(0.2).concat());
        println!("{sound}: {:.1} dB", error_db(&gpu, &cpu));
        assert!(error_db(&gpu, &cpu) < -80.0);
    }
}
