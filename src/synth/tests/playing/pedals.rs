//! Keys, pedals and the messages that end notes.

use super::*;

#[test]
fn each_channel_has_its_own_pedal() {
    let mut rig = sines("");
    assert_eq!(rig.midi("B2 40 7F, 92 3C 64, 82 3C 00, 90 43 64, 80 43 00").notes(), [60]);
    assert_eq!(rig.midi("B0 40 00").notes(), [60]);
    assert_eq!(rig.midi("B2 40 00").notes(), NONE);
}

#[test]
fn a_key_struck_again_under_the_pedal_sounds_until_its_own_note_off() {
    let mut rig = sines("");
    assert_eq!(rig.midi("B0 40 7F, 90 3C 64, 80 3C 00, 90 3C 64, B0 40 00").notes(), [60]);
    assert_eq!(rig.voices(), 1);
    assert_eq!(rig.midi("80 3C 00").notes(), NONE);
}

#[test]
fn a_soft_repeat_leaves_the_loud_note_ringing() {
    let mut rig = sines("");
    let loud = rig.midi("B0 40 7F, 90 3C 7F, 80 3C 00").level_db();
    assert_near(rig.midi("90 3C 10").level_db(), loud, 0.2);
}

#[test]
fn real_time_bytes_may_come_inside_running_status() {
    let mut rig = sines("");
    assert_eq!(rig.midi("90 3C 40 F8 3E F8 40").notes(), [60, 62]);
    assert_eq!(rig.midi("FE 3C 00 3E 00").notes(), NONE);
}

#[test]
fn velocity_zero_is_a_note_off_and_one_note_off_is_enough() {
    assert_eq!(sines("").midi("90 3C 64").settle().midi("90 3C 00").notes(), NONE);
    assert_eq!(sines("").midi("90 3C 64 3C 64").settle().midi("80 3C 00").notes(), NONE);
}

#[test]
fn all_notes_off_lifts_keys_and_reset_lifts_the_pedal() {
    let mut rig = sines("");
    assert_eq!(rig.midi("90 3C 64, B0 40 7F, B0 7B 00, 91 43 64").notes(), [60, 67]);
    assert_eq!(rig.midi("B0 79 00").notes(), [67]);
    for mode in ["7B", "7C", "7D", "7E", "7F"] {
        assert_eq!(rig.note(60).midi(&format!("B0 {mode} 00")).notes(), [67]);
    }
}

#[test]
fn only_all_sound_off_silences_at_once() {
    let mut rig = sines("amp.release=10 delay.mix=0.5");
    assert_eq!(rig.midi("90 3C 64, B0 40 7F").settle().midi("B0 7B 00 79 00").notes(), [60]);
    rig.midi("B0 78 00").settle();
    assert_eq!(peak(&rig.listen(0.5)), 0.0);
    assert_eq!(sines("amp.release=10").midi("90 3C 64 91 43 64").settle().midi("B0 78 00").notes(), [67]);
}

#[test]
fn a_continuous_pedal_holds_from_half_way_and_is_a_source_below() {
    assert_eq!(sines("").midi("B0 40 10 40 40, 90 3C 64 3C 00, B0 40 70 40 41").notes(), [60]);
    assert_eq!(sines("").midi("B0 40 7F, 90 3C 64 3C 00").settle().midi("B0 40 3F").notes(), NONE);
    let mut half_damped = sines(&routes(&["sustain amp.release 0.6"]));
    assert_eq!(half_damped.midi("B0 40 3F 90 3C 64").settle().midi("80 3C 40").notes(), [60]);
    assert_eq!(half_damped.midi("B0 40 00").notes(), NONE);
}

#[test]
fn sostenuto_holds_only_the_keys_that_were_down() {
    let mut rig = sines("");
    assert_eq!(rig.midi("90 3C 64, B0 42 7F, 90 43 64, B0 42 70, 80 3C 40 43 40").notes(), [60]);
    assert_eq!(rig.midi("B0 40 7F, 90 48 64 48 00").notes(), [60, 72]);
    assert_eq!(rig.midi("B0 40 00").notes(), [60]);
    assert_eq!(rig.midi("B0 40 7F 42 00").notes(), [60]);
    assert_eq!(rig.midi("B0 40 00").notes(), NONE);
}

#[test]
fn the_soft_pedal_softens_new_notes() {
    assert_near(sines("").midi("B0 43 7F").note(69).level_db(), 2.0 * db(0.7), 0.05);
    assert_near(sines("").note(69).midi("B0 43 7F").level_db(), 0.0, 0.05);
}

#[test]
fn a_lost_controller_lets_go_of_its_own_notes_pedals_and_bend() {
    let (mut rig, other) = (sines(""), KEYBOARD + 1);
    rig.midi("90 3C 64, B0 42 7F 40 7F, 90 40 64 40 00, E0 7F 7F");
    rig.send_at(0.0, other, Message::NoteOn { channel: 0, key: 72, velocity: 100 });
    rig.send_at(0.0, other, Message::Control { channel: 1, number: 64, value: 127 });
    assert_eq!(rig.midi("91 4F 64").notes(), [62, 66, 74, 79]);
    assert_eq!(rig.unplug(KEYBOARD).notes(), [72, 79]);
    assert_eq!(rig.unplug(other).notes(), NONE);
}

#[test]
fn a_keyboard_that_stops_its_active_sensing_is_lost() {
    let mut rig = sines("");
    rig.midi("B0 40 7F 90 3C 64").listen(0.5);
    for beat in 0..3 {
        rig.midi_at(0.51 + 0.29 * f64::from(beat), "FE");
    }
    let audio = rig.listen(1.1);
    assert_near(0.5 + bursts(&audio)[0].1 as f64 / RATE, 1.09 + 0.33 + 0.033, 0.01);
    rig.note(60).listen(0.5);
    assert_eq!(rig.notes(), [60]);
}
