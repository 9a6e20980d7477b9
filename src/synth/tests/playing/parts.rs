//! Layers, splits and separate channels.

use super::*;

/// The parts sound 0, 1, 2 and 3 fifths above their keys.
fn four_parts(settings: &str) -> Rig {
    let mut rig = sines("");
    (1..4).for_each(|part| _ = rig.load_sine(part, &format!("pitch={}", 7 * part)));
    for (id, value) in settings.split_whitespace().map(|setting| setting.split_once('=').unwrap()) {
        rig.set(id, value.parse().unwrap());
    }
    rig
}

#[test]
fn parts_are_layered_until_their_ranges_or_channels_part_them() {
    assert_eq!(four_parts("").note(60).notes(), [60, 67, 74, 81]);
    let mut rig = four_parts(
        "part1.high_key=59 part2.low_key=60 part3.low_velocity=101 part3.high_velocity=126 part4.channel=3",
    );
    for (keys, notes) in [("90 3B 64", &[59][..]), ("90 3C 65", &[67, 74]), ("92 3C 7F", &[67, 81])] {
        assert_eq!(rig.midi("B0 7B 00").midi(keys).notes(), notes);
    }
}

#[test]
fn each_part_has_its_level_pan_mute_and_transposition() {
    let mut rig = four_parts("part1.mute=1 part3.mute=1 part4.mute=1 part2.transpose=2 part2.level=-10");
    assert_near(rig.note(60).level_db(), -10.0, 0.05);
    assert_eq!((rig.notes(), rig.voices()), (vec![69], 1));
    let [left, right] = rig.set("part2.pan", 1.0).levels_db();
    assert!(left < -100.0 && right > -10.0);
    assert_eq!(rig.set("part2.mute", 1.0).notes(), NONE);
}

#[test]
fn a_part_can_ignore_each_pedal() {
    let settings = "part1.sustain=0 part2.sostenuto=0 part3.expression=0";
    assert_eq!(four_parts(settings).midi("B0 40 7F 90 3C 64 3C 00").notes(), [67, 74, 81]);
    assert_eq!(four_parts(settings).midi("90 3C 64 B0 42 7F 80 3C 00").notes(), [60, 74, 81]);
    assert_eq!(four_parts(settings).midi("B0 0B 00 90 3C 64").notes(), [74]);
    assert_near(sines("").set("part1.soft", 0.0).midi("B0 43 7F").note(69).level_db(), 0.0, 0.05);
}

#[test]
fn a_key_is_let_go_whatever_has_changed_since_it_went_down() {
    let mut rig = four_parts("");
    rig.note(60).settle().set("part1.channel", 5.0).set("part2.high_key", 0.0).set("master.transpose", 3.0);
    rig.remote.clear(2);
    rig.remote.set(3, param("mode"), 1.0);
    assert_eq!(rig.notes(), [60, 67, 74, 81]);
    assert_eq!(rig.midi("80 3C 40").notes(), NONE);
    assert_eq!(rig.note(60).notes(), [84]);
}

#[test]
fn all_parts_share_128_voices_and_the_newest_key_sounds() {
    let mut rig = four_parts("");
    (0..50).for_each(|key| _ = rig.midi(&format!("90 {:x} 10", 30 + key)));
    rig.listen(0.02);
    assert_eq!(rig.voices(), 128);
    assert!(rig.remote.snapshot().parts[..4].iter().all(|part| part.voices == 32 && part.keys >> 79 == 1));
}
