//! Drawn shapes and wave sequences.

use super::*;

/// A shape of these lengths and levels moves the pitch by 12 semitones.
fn shaped(points: &[(f32, f32)], more: &str) -> Rig {
    let point = |(number, (length, level)): (usize, &(f32, f32))| {
        format!(" shape2.point{number}.length={length} shape2.point{number}.level={level}")
    };
    let (count, points) = (points.len(), (1..).zip(points).map(point).collect::<String>());
    sines(&format!(
        "amp.release=9 shape2.time=0.1 shape2.points={count}{points} {} {more}",
        routes(&["shape2 pitch 0.125"])
    ))
}

#[track_caller]
fn assert_passes(rig: &mut Rig, wanted: &[(f64, f64)]) {
    let heard = rig.note(84).listen(1.5);
    for &(at_s, level) in wanted {
        let found = (pitch_of(&heard[(at_s * RATE) as usize - 120..][..240]) - 84.0) / 12.0;
        assert!((found - level).abs() < 0.02, "at {at_s} s: {found}");
    }
}

const ZIGZAG: [(f32, f32); 4] = [(0.0, 0.0), (1.0, 1.0), (2.0, -1.0), (1.0, 0.5)];

#[test]
fn a_shape_goes_through_its_points_in_seconds_or_in_beats() {
    assert_passes(&mut shaped(&ZIGZAG, ""), &[(0.05, 0.5), (0.2, 0.0), (0.35, -0.25), (1.0, 0.5)]);
    assert_passes(
        &mut shaped(&ZIGZAG, "shape2.sync=on shape2.division=1/8 arp.tempo=100 shape2.level=0.5"),
        &[(0.15, 0.25), (0.75, -0.25)],
    );
    assert_passes(
        &mut shaped(&[(1.0, 0.2), (0.0, 1.0), (4.0, 0.0)], "shape2.point3.curve=1"),
        &[(0.05, 0.2), (0.3, 0.03)],
    );
    let steps: Vec<_> = (0..32u8).map(|point| (0.25, f32::from(point) / 31.0)).collect();
    assert_passes(&mut shaped(&steps, ""), &[(0.4125, 0.5), (1.0, 1.0)]);
}

#[test]
fn a_shape_loops_and_sustains_until_the_release() {
    let released = |more: &str, wanted: &[(f64, f64)]| {
        assert_passes(shaped(&ZIGZAG, more).midi_at(0.8, "80 54 00"), wanted)
    };
    released("shape2.sustain=2", &[(0.7, 1.0), (0.9, 0.0), (1.3, 0.5)]);
    released("shape2.loop=on", &[(0.45, 0.5), (0.85, 0.5), (1.4, 0.0)]);
    released(
        "shape2.loop=on shape2.loop_start=2 shape2.loop_end=3 shape2.sustain=3",
        &[(0.35, 0.5), (0.6, 0.0), (0.85, 0.25), (1.2, 0.5)],
    );
    assert_passes(&mut shaped(&[(0.0, 0.3), (0.0, 0.6)], "shape2.loop=on"), &[(0.5, 0.6)]);
}

fn sequence(more: &str) -> Rig {
    let steps: String =
        (1..=16).map(|step| format!(" osc1.step{step}.table=sine osc1.step{step}.pitch={step}")).collect();
    sines(&format!(
        "osc1.kind=sequence osc1.sequence.time=0.05{steps} {}",
        more.replace('~', "osc1.sequence.")
    ))
}

#[test]
fn a_sequence_plays_its_steps_in_each_order() {
    let steps = |more: &str| {
        let heard = sequence(more).note(72).listen(1.0);
        let step =
            |some: &[f32]| char::from_digit((pitch_of(&some[600..2200]) - 72.0).round() as u32, 17).unwrap();
        heard.chunks(2400).map(step).collect::<String>()
    };
    assert_eq!(steps("~steps=16"), "123456789abcdefg1234");
    assert_eq!(steps("~loop_start=3 osc1.step2.length=3"), "12223434343434343434");
    assert_eq!(steps("~order=ping_pong"), "12343212343212343212");
    assert_eq!(steps("~order=once"), "12344444444444444444");
    assert_eq!(steps("~sync=on arp.tempo=150"), "11223344112233441122");
    let random = steps("~order=random ~loop_start=2");
    assert!(random.matches('1').count() == 1 && "234".chars().all(|step| random.contains(step)), "{random}");
}

#[test]
fn steps_have_their_own_tables_and_cross_fade_without_a_dip_or_a_click() {
    let level = "~steps=2 osc1.step1.pitch=0 osc1.step2.pitch=0 osc1.step1.fade=1 osc1.step2.fade=0.5";
    let even = sequence(level).note(69).listen(0.5);
    assert!(even[480..].chunks(480).all(|some| db(peak(some) / USUAL_PEAK).abs() < 0.05));
    assert!(roughness(&sequence("").note(45).listen(1.0)[480..]) < 0.004);
    let heard = sequence("~time=0.2 osc1.step2.table=square osc1.step2.pitch=0 osc1.step3.level=0")
        .note(69)
        .listen(0.6);
    let square = Spectrum::of(&heard[10000..19000], RATE);
    assert_near(square.db_at(1320.0) - square.db_at(440.0), db(1.0 / 3.0), 0.1);
    assert_eq!(peak(&heard[19800..28000]), 0.0);
}
