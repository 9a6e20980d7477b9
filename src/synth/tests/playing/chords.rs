//! Chord memory and the scale lock.

use super::*;

#[test]
fn a_key_plays_its_chord_and_lets_all_of_it_go_whatever_has_changed() {
    let mut rig = sines("chord.on=on chord.note4=-12 chord.note5=7");
    assert_eq!(rig.note(72).notes(), [60, 72, 76, 79]);
    assert_eq!(rig.voices(), 4);
    assert_eq!(rig.set("chord.on", 0.0).settle().midi("80 48 00").notes(), NONE);
    assert_eq!(sines("chord.on=on mode=mono").note(72).notes(), [72]);
    assert_eq!(sines("chord.on=on").midi("b0 40 7f 90 48 64 80 48 00").notes(), [72, 76, 79]);
}

#[test]
fn a_chord_is_arpeggiated_and_each_of_its_notes_has_a_body() {
    let heard = sines("chord.on=on arp.on=on arp.gate=0.9").note(72).listen(0.5);
    assert_eq!(
        [0, 1, 2, 3].map(|step| pitch_of(&heard[6000 * step + 1000..][..3000]).round()),
        [72.0, 76.0, 79.0, 72.0]
    );
    assert_eq!(sines("chord.on=on body.kind=modes body.owner=key").note(72).settle().voices(), 3);
}

#[test]
fn the_lock_moves_keys_and_chords_onto_its_scale() {
    let played = |assignments: &str, key| sines(assignments).note(key).notes();
    assert_eq!([72, 73, 78, 83].map(|key| played("lock.scale=major", key)[0]), [72, 72, 77, 83]);
    assert_eq!([72, 73, 77].map(|key| played("lock.scale=pentatonic lock.root=d", key)[0]), [71, 74, 76]);
    assert_eq!(played("lock.scale=major chord.on=on", 74), [74, 77, 81]);
    assert_eq!(played("lock.scale=major chord.on=on chord.note2=1 chord.note3=0", 72), [72]);
}
