use super::in_body;
use crate::dsp::Timing;
use crate::dsp::measure::{Spectrum, band_db, db, error_db, peak, rms, sine};
use crate::dsp::units::note_to_hz;
use crate::engine::{Launch, Quality};
use crate::param::Part;
use crate::synth::testing::{On, Rig, sound};

fn piano(assignments: &str) -> String {
    in_body("piano", &format!("osc1.kind=off amp.release=0.01 release=0.2 {assignments}"))
}

/// Messages, each at its time.
fn play(assignments: &str, messages: &[(f64, &str)], seconds: f64) -> Vec<f32> {
    let mut rig = Rig::new(&piano(assignments));
    messages.iter().for_each(|(at_s, hex)| _ = rig.midi_at(*at_s, hex));
    rig.listen(seconds)
}

fn level_db(heard: &[f32], from_s: f64, to_s: f64) -> f64 {
    db(rms(&heard[(from_s * 48000.0) as usize..(to_s * 48000.0) as usize]))
}

fn partial(heard: &[f32], hz: f64) -> (f64, f64) {
    Spectrum::of(heard, 48000.0).peak_in(0.98 * hz, 1.02 * hz)
}

/// Three recorded grands have a B of 2.1 to 2.5 × 10⁻⁴ on note 57, 6.3 to 7.9 on 69, and 16 to 22 on 81.
#[test]
fn the_partials_are_as_stretched_as_a_real_grands() {
    for (key, real) in [(57, 2.3e-4), (69, 7e-4), (81, 1.9e-3)] {
        let heard = play("", &[(0.0, &format!("90 {key:x} 70"))], 0.5);
        let first_hz = partial(&heard, note_to_hz(key.into())).0;
        let stretched =
            (partial(&heard, 5.0 * first_hz * (1.0f64 + 24.0 * real).sqrt()).0 / (5.0 * first_hz)).powi(2);
        let stiffness = (stretched - 1.0) / (25.0 - stretched);
        assert!(
            (0.7..1.4).contains(&(stiffness / real))
                && (first_hz / note_to_hz(key.into()) - 1.0).abs() < 0.003,
            "{key}: {stiffness:e}"
        );
    }
}

#[test]
fn no_key_is_three_decibels_from_its_neighbour_and_those_beyond_the_keyboard_sound() {
    for velocity in [40, 110] {
        let level = |key: u8| {
            db(rms(&Rig::new(&piano("")).midi(&format!("90 {key:x} {velocity:x}")).stereo(0.25).concat()))
        };
        let levels: Vec<f64> = (21..=108).map(level).collect();
        assert!(levels.windows(2).all(|pair| (pair[1] - pair[0]).abs() < 3.0), "{levels:.1?}");
        assert!([0, 127].map(level).iter().all(|&level_db| level_db > -70.0));
    }
}

#[test]
fn a_faster_hammer_and_a_harder_one_are_brighter_and_the_soft_pedal_is_duller() {
    let treble_db = |assignments: &str, messages: &str| {
        let heard = play(assignments, &[(0.0, messages)], 0.3);
        band_db(&heard, 48000.0, 2000.0, 20_000.0) - db(rms(&heard))
    };
    let plain = treble_db("", "90 3c 50");
    assert!(treble_db("", "90 3c 7f") > plain + 4.0 && treble_db("hardness=0.9", "90 3c 50") > plain + 3.0);
    // The part takes 30% of the velocity under that pedal, which this makes up for.
    assert!(
        treble_db("", "b0 43 7f, 90 3c 72") < plain - 0.5
            && treble_db("body.piano.lid=0", "90 3c 50") < plain - 6.0
    );
}

#[test]
fn strings_in_perfect_unison_have_no_aftersound() {
    let late_db = |unison: f32| {
        level_db(
            &play(&format!("body.piano.unison={unison} body.sympathy.strings=0"), &[(0.0, "90 45 64")], 3.0),
            2.0,
            3.0,
        )
    };
    assert!(late_db(1.0) > late_db(0.0) + 6.0, "{} {}", late_db(1.0), late_db(0.0));
}

#[test]
fn the_pedals_and_the_release_velocity_work_the_dampers() {
    let left_db = |messages: &[(f64, &str)]| {
        let heard = play("body.piano.noise=0", &[&[(0.0, "90 37 64")], messages].concat(), 0.8);
        level_db(&heard, 0.6, 0.8) - level_db(&heard, 0.0, 0.1)
    };
    let (held, released) = (left_db(&[]), left_db(&[(0.1, "80 37 40")]));
    let pedalled = ["7f", "28"].map(|depth| left_db(&[(0.05, &format!("b0 40 {depth}")), (0.1, "80 37 40")]));
    let caught = ["00", "7f"]
        .map(|early| left_db(&[(0.05, &format!("b0 42 {early}")), (0.1, "80 37 40"), (0.15, "b0 42 7f")]));
    let repedalled = left_db(&[(0.05, "b0 40 7f"), (0.1, "80 37 40"), (0.2, "b0 40 00"), (0.28, "b0 40 7f")]);
    println!(
        "{held:.0} held, {released:.0} released, {pedalled:.0?} pedalled, {caught:.0?} caught, {repedalled:.0} repedalled"
    );
    assert!(
        released < held - 40.0
            && (pedalled[0] - held).abs() < 4.0
            && (caught[1] - held).abs() < 1.0
            && caught[0] < held - 40.0
    );
    assert!([pedalled[1], repedalled].iter().all(|db| (held - 32.0..held - 6.0).contains(db)));

    let soon_db = |release: &str| level_db(&play("", &[(0.0, "90 37 64"), (0.1, release)], 0.25), 0.2, 0.25);
    assert!(soon_db("80 37 05") > soon_db("80 37 7f") + 10.0);
    let top = [[(0.0, "90 60 64"), (0.1, "80 60 40")], [(0.0, "90 60 64"), (0.1, "")]]
        .map(|keys| play("body.piano.noise=0", &keys, 0.5));
    assert!(error_db(&top[0], &top[1]) < -60.0, "the top keys have no dampers");
}

#[test]
fn the_keys_and_the_pedal_make_their_noises() {
    let pedal =
        |noise| play(&format!("body.piano.noise={noise}"), &[(0.01, "b0 40 7f"), (0.5, "b0 40 00")], 4.0);
    let heard = pedal(0.4);
    assert!(
        (-75.0..-45.0).contains(&level_db(&heard, 0.0, 0.3))
            && peak(&heard[180_000..]) == 0.0
            && peak(&pedal(0.0)) == 0.0,
        "{}",
        level_db(&heard, 0.0, 0.3)
    );
}

#[test]
fn a_key_that_is_held_silently_rings_with_the_octave_below() {
    let ringing_db = |silent: &str| {
        partial(&play("", &[(0.0, silent), (0.1, "90 39 78"), (0.4, "80 39 40")], 1.3)[43200..], 440.0).1
    };
    assert!(ringing_db("90 45 01") > ringing_db("90 44 01") + 20.0);
}

/// If the hammer knew nothing of the string, two strokes would be the sum of one and the other.
#[test]
fn a_hammer_meets_the_string_as_it_is_moving() {
    let [first, second, both] =
        [&[(0.0, "90 30 7f")][..], &[(0.103, "90 30 30")], &[(0.0, "90 30 7f"), (0.103, "90 30 30")]]
            .map(|keys| play("body.piano.noise=0 body.sympathy.strings=0", keys, 0.3));
    let added: Vec<f32> = both.iter().zip(&first).map(|(both, first)| both - first).collect();
    assert!(error_db(&added, &second) > -10.0 && peak(&both) < 1.5 * peak(&first));
}

#[test]
fn another_part_and_the_live_input_play_into_the_open_strings() {
    let after_db = |assignments: &str, pedal: &str| {
        let mut rig = Rig::new(&piano(&format!("body.piano.noise=0 {assignments}")));
        rig.remote.load(1, &sound("osc1.table=sine amp.release=0.01")).unwrap();
        rig.remote.set(0, Part::Channel.of(0), 1.0);
        rig.remote.set(1, Part::Channel.of(1), 2.0);
        rig.synth.input.play(sine(220.0, 0.1, 24000));
        let heard = rig.midi(pedal).midi("91 45 64").midi_at(0.5, "81 45 40").listen(1.3).split_off(38400);
        [440.0, 220.0].map(|hz| partial(&heard, hz).1)
    };
    let (parts, input) =
        (after_db("body.sympathy.parts=1", "b0 40 7f"), after_db("body.sympathy.input=1", "b0 40 7f"));
    let damped = after_db("body.sympathy.parts=1 body.sympathy.input=1", "");
    println!("{parts:.0?} {input:.0?} {damped:.0?}");
    assert!(
        [parts[0], input[1]].iter().all(|db| (-45.0..-18.0).contains(db))
            && parts[1] < -80.0
            && damped[0] < parts[0] - 40.0
    );
}

#[test]
fn a_tuning_reaches_the_strings_that_are_played_and_those_that_only_answer() {
    let mut rig =
        Rig::new(&piano("body.piano.stretch=0 body.piano.unison=0 body.piano.noise=0 body.sympathy.input=1"));
    // A real-time tuning message: key 57 is 40 cents sharp, and key 70 is 50.
    rig.midi("f0 7f 7f 08 02 00 02 39 39 33 1a 46 46 40 00 f7");
    rig.synth.input.play(sine(note_to_hz(70.5), 0.1, 24000));
    let heard = rig.midi("b0 40 7f, 90 39 40").listen(1.5);
    // The second is heard once the input has stopped.
    for (hz, heard) in [(note_to_hz(57.4), &heard[..28800]), (note_to_hz(70.5), &heard[28800..])] {
        let (found_hz, level_db) = partial(heard, hz);
        assert!((found_hz / hz - 1.0).abs() < 0.001 && level_db > -55.0, "{found_hz} Hz at {level_db:.0} dB");
    }
}

fn phrase(mut rig: Rig) -> Vec<f32> {
    rig.midi("b0 40 7f, 90 18 64, 90 3c 7f")
        .midi_at(0.0513, "90 60 50, 90 3c 40")
        .midi_at(0.15, "b0 40 20, 80 18 40, e0 00 50");
    rig.stereo(0.3).concat()
}

#[test]
fn it_is_the_same_piano_at_every_rate_and_block_and_live_on_the_cpu() {
    let with = |rate_hz, frames, quality| {
        let mut rig = Rig::with(On::Cpu, Timing { rate_hz, frames }, &piano("body.piano.noise=0"));
        rig.synth.allowance.quality = quality;
        rig.midi("90 24 64, 90 3c 7f, 90 58 70").listen(0.4)
    };
    let usual = with(48000, 128, Quality::Full);
    assert!(
        error_db(&with(48000, 45, Quality::Full), &usual) < -50.0
            && error_db(&with(48000, 128, Quality::Coarse), &usual) < -35.0
    );
    for (rate_hz, band) in [44100, 96000]
        .into_iter()
        .flat_map(|rate| [[30.0, 500.0], [500.0, 3000.0], [3000.0, 16_000.0]].map(|band| (rate, band)))
    {
        let off_db = band_db(&with(rate_hz, 128, Quality::Full), rate_hz.into(), band[0], band[1])
            - band_db(&usual, 48000.0, band[0], band[1]);
        assert!(off_db.abs() < 1.5, "{rate_hz} Hz, {band:?}: {off_db:.1} dB");
    }
}

#[test]
#[ignore = "skipped: needs a GPU"]
fn gpu_piano_agrees_with_the_cpu_and_repeats_itself() {
    for (assignments, rate_hz, frames) in [
        ("", 48000, 128),
        ("tool=pluck body.piano.strings=2", 44100, 33),
        ("osc1.kind=swarm drive=1", 96000, 64),
    ] {
        let with = |on| phrase(Rig::with(on, Timing { rate_hz, frames }, &piano(assignments)));
        let short = with(On::Gpu(Launch::Short));
        let difference_db = error_db(&short, &with(On::Cpu));
        println!("{assignments}, {frames} frames: {difference_db:.1} dB from the CPU");
        assert!(difference_db < -60.0 && short == with(On::Gpu(Launch::Persistent)));
    }
}
