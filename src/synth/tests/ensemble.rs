//! Ensembles as they are played.

use crate::dsp::Timing;
use crate::dsp::measure::{Spectrum, band_db, db, error_db, peak, rms, span};
use crate::dsp::units::note_to_hz;
use crate::engine::Launch;
use crate::param::{Choice, Instrument};
use crate::sound::factory;
use crate::synth::testing::{On, Rig, TIMING};

const CROWD: &str = "osc1.unison=64 osc1.spread=0.8 osc1.vary.detune=0.3 osc1.vary.vibrato=0.5";

/// `ID=VALUE` words with `osc1.ensemble.` put before each id that has no section, but `mode`.
fn ensemble(assignments: &str) -> String {
    let is_whole = |word: &str| word.split('=').next().is_some_and(|id| id.contains('.') || id == "mode");
    let words = assignments
        .split_whitespace()
        .map(|word| format!(" {}{word}", if is_whole(word) { "" } else { "osc1.ensemble." }));
    format!("osc1.kind=ensemble{}", words.collect::<String>())
}

fn rig(assignments: &str) -> Rig {
    Rig::new(&ensemble(assignments))
}

fn steady(assignments: &str, key: u8) -> Vec<f32> {
    rig(assignments).note(key).listen(1.5).split_off(24000)
}

/// A lone player's pitch around a time, in cents from a note.
fn cents_at(heard: &[f32], at_s: f64, note: f64) -> f64 {
    let (spectrum, hz) =
        (Spectrum::of(&heard[(at_s * 48000.0) as usize - 720..][..1440], 48000.0), note_to_hz(note));
    1200.0 * (spectrum.peak_in(hz / 1.3, hz * 1.3).0 / hz).log2()
}

#[test]
fn the_formants_stay_where_they_are_as_the_key_moves_and_follow_the_vowel_and_the_size() {
    let strongest_hz = |more: &str, key| {
        let heard = steady(&format!("{CROWD} instrument=tenor {more}"), key);
        let level = |hz: &f64| band_db(&heard, 48000.0, hz - 220.0, hz + 220.0);
        (36..70).map(|k| 50.0 * f64::from(k)).max_by(|a, b| level(a).total_cmp(&level(b))).unwrap()
    };
    let of_keys = [33, 45, 57].map(|key| strongest_hz("", key));
    assert!(of_keys.iter().all(|hz| (2550.0..2950.0).contains(hz)), "{of_keys:?}");
    assert!((strongest_hz("size=1.25", 45) * 1.25 / of_keys[1] - 1.0).abs() < 0.05);
    let [oo, ah, ee] =
        [0.0, 0.5, 1.0].map(|vowel| steady(&format!("{CROWD} instrument=tenor vowel={vowel}"), 45));
    let [first, second] = [(900.0, 1300.0), (1700.0, 2100.0)]
        .map(|(low, high)| [&oo, &ah, &ee].map(|heard| band_db(heard, 48000.0, low, high)));
    assert!(
        first[1] > first[0].max(first[2]) + 15.0 && second[2] > second[0].max(second[1]) + 10.0,
        "{first:?} {second:?}"
    );
}

#[test]
fn every_key_of_every_instrument_is_as_loud_with_any_number_of_players() {
    for instrument in Instrument::NAMES {
        let level_db = |(key, unison)| {
            db(rms(&rig(&format!("{CROWD} instrument={instrument} osc1.unison={unison}"))
                .note(key)
                .stereo(0.9)
                .map(|side| side[9600..].to_vec())
                .concat()))
        };
        let levels = [(31, 24), (43, 200), (52, 24), (60, 64), (67, 24), (76, 5), (88, 24)].map(level_db);
        assert!(span(levels) < 5.0 && (-32.0..-22.0).contains(&levels[3]), "{instrument}: {levels:.1?}");
    }
}

#[test]
fn twelve_equal_short_notes_lie_within_three_decibels_and_no_two_are_the_same() {
    for (name, key, length_s) in [
        ("Concert Choir", 50, 0.12),
        ("Concert Choir", 69, 0.25),
        ("Concert Strings", 43, 0.12),
        ("Concert Strings", 62, 0.2),
        ("Concert Strings", 79, 0.4),
    ] {
        let (mut rig, mut sound) = (Rig::new(""), factory::sound(name).unwrap());
        sound.patch.assign("reverb.kind=off").unwrap();
        rig.remote.load(0, &sound).unwrap();
        for at_s in (0..12).map(|n| 0.8 * f64::from(n)) {
            rig.midi_at(at_s, &format!("90 {key:x} 64")).midi_at(at_s + length_s, &format!("80 {key:x} 40"));
        }
        let notes = [(); 12].map(|()| rig.stereo(0.8).concat());
        let (apart_db, alike_db) =
            (span(notes.iter().map(|note| db(rms(note)))), error_db(&notes[1], &notes[2]));
        println!("{name}, key {key}: within {apart_db:.1} dB, and two differ by {alike_db:.1} dB");
        assert!(apart_db < 3.0 && alike_db > -20.0);
    }
}

#[test]
fn dynamics_follow_the_velocity_until_the_wheel_moves() {
    let play = |messages: &str| {
        let routed = "amp.velocity=0 dynamics=0 route1.source=dynamics route1.target=osc1.ensemble.dynamics route1.depth=1";
        let heard =
            rig(&format!("instrument=brass noise=0 {routed}")).midi(messages).listen(0.7).split_off(24000);
        (db(rms(&heard)), band_db(&heard, 48000.0, 2000.0, 20_000.0) - db(rms(&heard)))
    };
    let (soft, loud) = (play("90 3c 01"), play("90 3c 7f"));
    assert!((loud.0 - soft.0 - 23.8).abs() < 1.0 && loud.1 > soft.1 + 12.0, "{soft:?} {loud:?}");
    assert!(play("b0 01 7f, 90 3c 01") == loud && play("b0 01 01, 90 3c 7f") == soft);
}

#[test]
fn a_player_scoops_waits_with_its_vibrato_and_slides_to_the_next_note() {
    let first_cents: Vec<_> =
        (64..100).map(|key| cents_at(&rig("scoop=200").note(key).listen(0.1), 0.02, key.into())).collect();
    assert!(
        first_cents.iter().sum::<f64>() / 36.0 < -20.0 && span(first_cents.clone()) > 50.0,
        "{first_cents:.0?}"
    );

    let mut rig = rig("mode=legato noise=0 scoop=200 vibrato_delay=1 slide=0.3 depth=0 osc1.vary.vibrato=1");
    let heard = rig.note(81).midi_at(2.5, "90 53 64").listen(3.5);
    let wobble = |from_s: f64| span((0..20).map(|n| cents_at(&heard, from_s + 0.012 * f64::from(n), 81.0)));
    assert!(wobble(0.2) < 2.0 && wobble(2.0) > 50.0, "{} {}", wobble(0.2), wobble(2.0));

    let mut rig = self::rig("mode=legato noise=0 slide=0.3 depth=0");
    let heard = rig.note(81).midi_at(0.5, "90 53 64").listen(1.5);
    let way = [0.48, 0.64, 1.4].map(|at_s| cents_at(&heard, at_s, 81.0));
    assert!(way[0].abs() < 2.0 && (70.0..140.0).contains(&way[1]) && (way[2] - 200.0).abs() < 2.0, "{way:?}");
}

#[test]
fn the_back_rows_come_later_by_the_time_that_sound_takes() {
    let half_way_s = |depth: u32| {
        let heard =
            rig(&format!("{CROWD} instrument=cello amp.attack=0 entry=0 depth={depth}")).note(60).listen(1.0);
        let most = rms(&heard[9600..]);
        heard.chunks(480).position(|chunk| rms(chunk) > 0.75 * most).unwrap() as f64 * 0.01
    };
    assert!(
        (0.015..0.07).contains(&(half_way_s(30) - half_way_s(0))),
        "{} {}",
        half_way_s(0),
        half_way_s(30)
    );
}

/// With one body for all, a harmonic in a dip is weak in every player. With many, the dips fill in.
#[test]
fn players_of_different_sizes_fill_in_each_others_dips() {
    let ripple_db = |variety: f32| {
        let heard = steady(&format!("{CROWD} osc1.vary.vibrato=0.2 instrument=violin variety={variety}"), 43);
        let levels: Vec<f64> = (8..36)
            .map(|k| f64::from(k) * note_to_hz(43.0))
            .map(|hz| band_db(&heard, 48000.0, hz - 49.0, hz + 49.0))
            .collect();
        levels.windows(2).map(|pair| (pair[1] - pair[0]).abs()).sum::<f64>() / 27.0
    };
    assert!(ripple_db(0.0) > 1.7 * ripple_db(1.0), "{} {}", ripple_db(0.0), ripple_db(1.0));
}

#[test]
fn a_moving_vowel_and_moving_dynamics_do_not_buzz_at_the_blocks_rate() {
    let moving = "lfo1.rate=0.25 route1.source=lfo1 route1.target=osc1.ensemble.vowel route1.depth=0.5 \
        route2.source=lfo1 route2.target=osc1.ensemble.dynamics route2.depth=0.25";
    let spectrum = Spectrum::of(&steady(&format!("instrument=alto noise=0 {moving}"), 60), 48000.0);
    let is_between = |hz: f64| (hz / note_to_hz(60.0) % 1.0 - 0.5).abs() < 0.2;
    let buzz_db = spectrum.highest_db(is_between) - spectrum.highest_db(|_| true);
    assert!(buzz_db < -80.0, "{buzz_db:.0} dB");
}

fn phrase(on: On, timing: Timing, assignments: &str) -> Vec<f32> {
    let mut rig = Rig::with(
        on,
        timing,
        &ensemble(&format!("{CROWD} osc1.vary.phase_drift=0.3 osc1.vary.tremolo=0.3 {assignments}")),
    );
    rig.midi("90 24 64, 90 3c 64, 90 54 50").midi_at(0.3, "e0 00 70").midi_at(0.45, "80 3c 00");
    let start = rig.stereo(0.25).concat();
    [start, rig.set("osc1.ensemble.vowel", 0.9).stereo(0.25).concat()].concat()
}

#[test]
fn the_length_of_a_block_does_not_change_a_held_note() {
    let with = |frames| {
        Rig::with(
            On::Cpu,
            Timing { frames, ..TIMING },
            &ensemble(&format!("{CROWD} osc1.vary.vibrato=0 osc1.unison=70")),
        )
        .note(55)
        .listen(0.3)
    };
    let (whole, odd) = (with(128), with(45));
    assert!(peak(&whole) > 0.02 && error_db(&odd, &whole) < -40.0, "{:.1} dB", error_db(&odd, &whole));
}

#[test]
#[ignore = "skipped: needs a GPU"]
fn gpu_ensembles_agree_with_the_cpu_and_repeat_themselves() {
    for (assignments, rate_hz, frames) in [
        ("", 48000, 128),
        ("instrument=strings osc1.unison=1", 44100, 33),
        ("instrument=recording osc1.unison=37 mode=legato", 96000, 64),
        ("instrument=brass osc1.unison=1000 depth=30 entry=0.2", 48000, 100),
    ] {
        let with = |on| phrase(on, Timing { rate_hz, frames }, assignments);
        let short = with(On::Gpu(Launch::Short));
        let difference_db = error_db(&short, &with(On::Cpu));
        println!("{assignments}, {frames} frames: {difference_db:.1} dB from the CPU");
        assert!(difference_db < -70.0 && short == with(On::Gpu(Launch::Persistent)));
    }
}
