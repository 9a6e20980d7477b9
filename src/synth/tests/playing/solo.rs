//! Mono and legato playing, and glide.

use super::*;

#[test]
fn one_voice_goes_to_the_key_that_has_priority_and_back() {
    for (priority, expected) in [("last", [64, 72, 60]), ("low", [60, 60, 60]), ("high", [72, 72, 60])] {
        let mut rig = sines(&format!("mode=mono priority={priority}"));
        let heard = ["90 3C 64 48 64 40 64", "80 40 40", "80 48 40"].map(|keys| rig.midi(keys).notes());
        assert_eq!(heard, expected.map(|note| vec![note]), "{priority}");
        assert_eq!(rig.midi("80 3C 40").notes(), NONE);
    }
}

#[test]
fn mono_strikes_again_and_legato_does_not() {
    let loudest_after = |mode, second_key| {
        let mut rig = sines(&format!("mode={mode} amp.decay=0.05 amp.sustain=0.25 amp.hold=0.01"));
        let audio = rig.note(60).settle().midi(second_key).listen(0.1);
        assert!(roughness(&audio) < 1.5e-3 && rig.voices() == 1);
        peak(&audio) / USUAL_PEAK
    };
    assert_near(loudest_after("mono", "90 43 64"), 1.0, 0.02);
    assert_near(loudest_after("legato", "90 43 7F"), 0.25, 0.02);
    assert_near(loudest_after("legato", "80 3C 40 90 43 64"), 1.0, 0.02);
}

#[test]
fn the_pedal_holds_a_lines_last_note_but_a_key_that_is_down_comes_first() {
    let mut rig = sines("mode=legato");
    assert_eq!(rig.midi("B0 40 7F 90 3C 64 43 64").settle().midi("80 43 40").notes(), [60]);
    assert_eq!(rig.midi("80 3C 40").notes(), [60]);
    assert_eq!(rig.midi("90 48 64, B0 40 00").notes(), [72]);
    assert_eq!(rig.midi("80 48 40").notes(), NONE);
}

#[test]
fn glide_is_straight_in_pitch_and_takes_its_time() {
    for mode in ["poly", "mono", "legato"] {
        let mut rig = sines(&format!("mode={mode} glide=0.4 amp.release=0"));
        let audio = rig.note(72).midi_at(0.1, "90 54 64 48 00").listen(0.6);
        for (at_s, pitch) in [(0.05, 72.0), (0.2, 75.0), (0.4, 81.0), (0.55, 84.0)] {
            assert_near(pitch_of(&audio[(at_s * RATE) as usize - 480..][..960]), pitch, 0.1);
        }
    }
}

#[test]
fn legato_glide_needs_overlapping_keys() {
    let first_pitch = |keys| {
        let mut rig = sines("mode=mono glide=10 glide_mode=legato");
        rig.note(72).settle().midi(keys).pitch()
    };
    assert_near(first_pitch("90 54 64 48 00"), 72.2, 0.1);
    assert_near(first_pitch("90 48 00 54 64"), 84.0, 0.001);
}
