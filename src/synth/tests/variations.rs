//! Each of the swarm's eleven variations spans the range that the manual gives it.

use crate::dsp::measure::{Spectrum, db, error_db, rms};
use crate::synth::testing::Rig;
use realfft::num_complex::Complex64;
use std::f64::consts::TAU;

/// Note 81, and how often it is looked at.
const HZ: f64 = 880.0;
const LOOKS_HZ: f64 = 200.0;

/// The amplitude and phase of a sine near [`HZ`], as time goes by. A plain oscillator has an amplitude of 1.
fn follow(samples: &[f32]) -> Vec<Complex64> {
    let unit = 0.2 * (100.0f64 / 127.0).powi(2);
    let look = |start: usize| {
        let weighed = |n: usize| f64::from(samples[start + n]) * (1.0 - (TAU * n as f64 / 480.0).cos());
        (0..480)
            .map(|n| Complex64::from_polar(weighed(n), -TAU * HZ * (start + n) as f64 / 48000.0))
            .sum::<Complex64>()
            / (240.0 * unit)
    };
    (480..samples.len() - 480).step_by(240).map(look).collect()
}

/// Eight notes of one sine each, one after the other: left and right.
fn soloists(variation: &str, seconds: f64) -> Vec<[Vec<Complex64>; 2]> {
    let mut rig = Rig::new(&format!("osc1.table=sine osc1.vary.{variation}=1"));
    let solo = |_| {
        rig.note(81).listen(0.01);
        let heard = rig.stereo(seconds).map(|side| follow(&side));
        rig.midi("80 51 00").listen(0.1);
        heard
    };
    (0..8).map(solo).collect()
}

fn cents(looks: &[Complex64]) -> Vec<f64> {
    looks
        .windows(2)
        .map(|pair| 1200.0 * (1.0 + (pair[1] / pair[0]).arg() / TAU * LOOKS_HZ / HZ).log2())
        .collect()
}

/// From -1 to 1.
fn pans([left, right]: &[Vec<Complex64>; 2]) -> Vec<f64> {
    left.iter().zip(right).map(|(left, right)| right.norm().atan2(left.norm()) * 8.0 / TAU - 1.0).collect()
}

fn range(values: impl IntoIterator<Item = f64>) -> (f64, f64) {
    values.into_iter().fold((f64::MAX, f64::MIN), |(low, high), x| (low.min(x), high.max(x)))
}

fn width(values: impl IntoIterator<Item = f64>) -> f64 {
    let (low, high) = range(values);
    high - low
}

/// How often a value rises through a level.
fn rate_hz(values: &[f64], level: f64) -> f64 {
    let rises: Vec<_> = (1..values.len()).filter(|&i| values[i - 1] < level && values[i] >= level).collect();
    (rises.len() - 1) as f64 * LOOKS_HZ / (rises[rises.len() - 1] - rises[0]) as f64
}

fn spectrum(assignments: &str) -> Spectrum {
    Spectrum::of(&Rig::new(assignments).note(81).listen(1.4)[1000..], 48000.0)
}

#[test]
fn detune_mistunes_each_by_up_to_30_cents() {
    let swarm = spectrum("osc1.table=sine osc1.unison=1024 osc1.vary.detune=1");
    let within =
        |from: f64, to: f64| swarm.highest_db(|hz| (from..to).contains(&(1200.0 * (hz / HZ).log2())));
    assert!(
        (within(-28.0, -20.0) - within(20.0, 28.0)).abs() < 8.0
            && within(20.0, 28.0) > within(-4.0, 4.0) - 8.0
    );
    assert!(within(42.0, 1200.0).max(within(-1200.0, -42.0)) < within(-4.0, 4.0) - 60.0);
}

#[test]
fn vibrato_is_30_to_50_cents_deep_at_each_ones_own_rate() {
    let pitches: Vec<_> = soloists("vibrato", 1.5).iter().map(|[left, _]| cents(left)).collect();
    assert!(pitches.iter().all(|cents| (29.0..51.0).contains(&(width(cents.iter().copied()) / 2.0))));
    let (slowest, fastest) = range(pitches.iter().map(|cents| rate_hz(cents, 0.0) / 5.5));
    assert!(slowest > 0.74 && fastest < 1.26 && fastest - slowest > 0.15);
}

#[test]
fn phase_scatters_the_starts_over_a_whole_cycle() {
    let start = |assignments: &str| Rig::new(assignments).note(81).listen(0.05);
    let one = start("osc1.vary.phase=0");
    assert!(error_db(&start("osc1.vary.phase=0 osc1.unison=100"), &one) < -60.0);
    assert!(error_db(&start("osc1.vary.phase=1 osc1.unison=100"), &one) > -3.0);
}

#[test]
fn phase_drift_wanders_by_up_to_3_ms() {
    for [left, _] in soloists("phase_drift", 6.0) {
        let ahead_ms = left.windows(2).scan(0.0, |ms, pair| {
            Some(*ms + (pair[1] / pair[0]).arg() / TAU / HZ * 1e3).inspect(|&now| *ms = now)
        });
        assert!((3.0..6.01).contains(&width(ahead_ms)));
        assert!(width(cents(&left)) > 8.0);
    }
}

#[test]
fn position_gives_sections_their_own_places_in_the_table() {
    let tenth_db = |more: &str| {
        let swarm = spectrum(&format!("osc1.table=bright osc1.unison=64 osc1.vary.phase=0 {more}"));
        swarm.db_at(10.0 * HZ) - swarm.db_at(HZ)
    };
    // Around the table's start, they reflect into its first half.
    let (start, varied, middle) =
        (tenth_db(""), tenth_db("osc1.vary.position=1"), tenth_db("osc1.position=0.5"));
    assert!(start + 6.0 < varied && varied < middle, "{start:.1} {varied:.1} {middle:.1}");
}

#[test]
fn table_mixes_in_half_of_the_other_on_average() {
    let second_db = |assignments| spectrum(assignments).db_at(2.0 * HZ);
    let mixed = second_db(
        "osc1.table=sine osc1.other_table=saw osc1.unison=1024 osc1.vary.phase=0 osc1.vary.table=1",
    );
    assert!((mixed - second_db("") + 6.0).abs() < 1.0);
}

#[test]
fn delay_spreads_the_entries_evenly_over_a_second_and_a_half() {
    // In step, amplitudes add, so the level counts those that have entered. Each takes the last quarter of its delay.
    let swarm = follow(
        &Rig::new("osc1.table=sine osc1.unison=1024 osc1.vary.phase=0 osc1.vary.delay=1")
            .note(81)
            .listen(1.7),
    );
    for (at_s, share) in [(0.15, 0.115), (0.75, 0.575), (1.55, 1.0)] {
        assert!((swarm[((at_s - 0.015) * LOOKS_HZ) as usize].norm() - share).abs() < 0.04, "{at_s} s");
    }
}

#[test]
fn envelope_lets_some_swell_and_others_fade() {
    let changes_db = soloists("envelope", 4.0).into_iter().map(|[left, _]| {
        assert!(left.iter().all(|look| look.norm() < 2.0));
        db(left[left.len() - 1].norm() / left[0].norm())
    });
    let (fading, swelling) = range(changes_db);
    assert!(fading < -3.0 && swelling > 3.0);
}

#[test]
fn tremolo_reaches_silence_at_each_ones_own_rate() {
    let levels: Vec<Vec<_>> = soloists("tremolo", 2.0)
        .iter()
        .map(|[left, _]| left.iter().map(|look| look.norm()).collect())
        .collect();
    for (low, high) in levels.iter().map(|levels| range(levels.iter().copied())) {
        // The gain is lowered to keep the power.
        assert!(low < 0.02 && (high * 1.5f64.sqrt() - 2.0).abs() < 0.03);
    }
    let (slowest, fastest) = range(levels.iter().map(|levels| rate_hz(levels, 0.8) / 4.0));
    assert!(slowest > 0.74 && fastest < 1.26 && fastest - slowest > 0.15);
}

#[test]
fn spread_gives_each_a_fixed_place() {
    let places: Vec<_> = soloists("spread", 0.5).iter().map(pans).collect();
    assert!(places.iter().all(|pans| width(pans.iter().copied()) < 1e-3));
    assert!(width(places.iter().map(|pans| pans[0])) > 1.0);
}

#[test]
fn pan_drift_wanders_from_side_to_side_at_equal_power() {
    for solo in soloists("pan_drift", 7.0) {
        assert!(width(pans(&solo)) > 1.95);
        assert!(
            solo[0]
                .iter()
                .zip(&solo[1])
                .all(|(left, right)| (left.norm_sqr() + right.norm_sqr() - 2.0).abs() < 0.02)
        );
    }
}

#[test]
fn a_held_note_never_loops() {
    let mut rig = Rig::new("osc1.table=sine osc1.unison=24 osc1.vary.phase_drift=1 osc1.vary.vibrato=0.2");
    let levels: Vec<_> = follow(&rig.note(81).listen(40.0)).iter().map(|look| look.norm()).collect();
    let mean = levels.iter().sum::<f64>() / levels.len() as f64;
    let likeness = |lag: usize| {
        levels[..4000].iter().zip(&levels[lag..]).map(|(a, b)| (a - mean) * (b - mean)).sum::<f64>()
    };
    assert!((100..3900).all(|lag| likeness(lag) < 0.4 * likeness(0)));
}

#[test]
fn any_unison_is_about_as_loud_as_one_oscillator() {
    let level =
        |unison: u32| rms(&Rig::new(&format!("osc1.unison={unison} osc1.detune=40")).note(72).listen(1.5));
    for unison in [2, 3, 7, 16, 17, 100, 1024, 8192] {
        assert!(db(level(unison) / level(1)).abs() < 1.5, "{unison}");
    }
}
