//! Sixteen parts: their voices, their outputs and their stems.

use super::*;
use crate::sound::PARTS;
use crate::synth::REVERB_STEM;

/// Plays whole blocks, and returns the left side of what `block_of` finds after each.
fn collect(rig: &mut Rig, blocks: usize, block_of: impl Fn(&mut Rig) -> Vec<[f32; 2]>) -> Vec<f32> {
    let next = |_| {
        rig.listen(128.0 / RATE);
        block_of(rig)
    };
    (0..blocks).flat_map(next).map(|[left, _]| left).collect()
}

#[test]
fn sixteen_parts_each_play_their_own_channel() {
    let mut rig = sines("");
    for part in 0..PARTS {
        rig.load_sine(part, &format!("pitch={}", 2 * part))
            .set(&format!("part{}.channel", part + 1), part as f32 + 1.0);
    }
    for part in 0..PARTS as i32 {
        assert_eq!(rig.unplug(KEYBOARD).midi(&format!("9{part:x} 3C 64")).notes(), [60 + 2 * part]);
    }
}

#[test]
fn the_voices_that_a_part_reserves_are_not_stolen() {
    for (reserve, left) in [(0, 0), (2, 2), (8, 3)] {
        let mut rig =
            sines("").with_values(&format!("part1.channel=1 part2.channel=2 part1.reserve={reserve}"));
        rig.load_sine(1, "voices=128").midi("90 30 64 90 32 64 90 34 64").settle();
        (0..128).for_each(|key| _ = rig.midi(&format!("91 {key:x} 10")));
        let parts = &rig.settle().remote.snapshot().parts;
        assert_eq!([parts[0].voices, parts[1].voices], [left, 128 - left]);
    }
}

#[test]
fn a_part_goes_to_its_own_pair_or_to_the_main_one_if_that_is_not_there() {
    let mut rig = sines("").with_values("part2.output=5-6");
    rig.load_sine(1, "pitch=7").synth.direct_outputs().open(2);
    assert_eq!(rig.note(60).notes(), [60, 67]);
    rig.synth.direct_outputs().open(3);
    assert_eq!(rig.notes(), [60]);
    let mut pair =
        |index| collect(&mut rig, 40, |rig| rig.synth.direct_outputs().blocks().nth(index).unwrap().to_vec());
    let (second, third) = (pair(0), pair(1));
    assert_eq!(peak(&second), 0.0);
    assert_near(pitch_of(&third), 67.0, 0.001);
    assert_near(peak(&third), USUAL_PEAK, 1e-3);
}

/// Three parts whose every note is random, of which the middle one is mono and the last has a channel of its own.
fn stem(index: usize, values: &str, notes: &str) -> Vec<f32> {
    let mut rig = Rig::new("osc1.unison=5 osc1.detune=20 reverb.kind=hall reverb.predelay=0")
        .with_values(&format!("part3.channel=2 {values}"));
    rig.remote.load(1, &sound("osc1.unison=3 osc1.detune=9 mode=mono reverb.kind=hall")).unwrap();
    rig.remote.load(2, &sound("osc1.unison=4 osc1.detune=30 noise.level=0.2")).unwrap();
    rig.synth.make_stems();
    notes.split(',').zip(0..).for_each(|(hex, n)| _ = rig.midi_at(0.03 * f64::from(n), hex));
    collect(&mut rig, 100, |rig| rig.synth.stems().unwrap().block(index).to_vec())
}

#[test]
fn muting_a_part_changes_no_others_take() {
    let notes = "90 3C 64, 91 30 64, 90 40 64, 80 40 00, 91 32 64, 90 43 64";
    for muted in 0..3 {
        for other in (0..3).filter(|&other| other != muted) {
            let take = stem(other, "", notes);
            assert!(
                peak(&take) > 0.01 && take == stem(other, &format!("part{}.mute=on", muted + 1), notes),
                "{muted} {other}"
            );
        }
    }
    assert!(stem(2, "", notes) == stem(2, "", ", 91 30 64, , , 91 32 64,"));
    assert!(peak(&stem(REVERB_STEM, "", notes)) > 0.001);
}
