//! Changing sound or performance cuts nothing.

use super::arp::{ARP, melody};
use super::*;
use crate::dsp::measure::error_db;
use crate::param::Values;
use crate::synth::Layer;

const RICH: &str = "amp.release=0.1 mode=legato filter1.kind=lowpass delay.mix=0.4 delay.sync=on delay.division=1/16 \
                    reverb.kind=hall reverb.mix=0.3 lfo1.mode=shared lfo1.sync=on lfo1.division=1/8";

/// A held note and its tail, with something done half way through the note.
fn phrase(change: impl FnOnce(&mut Rig)) -> Vec<f32> {
    let mut rig = Rig::new(&(routes(&["lfo1 fine 0.2"]) + RICH));
    rig.set("part1.level", -3.0)
        .midi("B0 40 7F 90 3C 64")
        .midi_at(0.2, "80 3C 40")
        .midi_at(0.3, "B0 40 00")
        .settle();
    change(&mut rig);
    rig.listen(0.6)
}

#[test]
fn a_held_note_and_its_tail_finish_as_they_began() {
    let undisturbed = phrase(|_| {});
    let other_sound =
        phrase(|rig| _ = rig.load_sine(0, "arp.tempo=77 amp.level=6 reverb.kind=hall reverb.decay=0.3"));
    let other_performance = phrase(|rig| {
        let (mut values, timing) = (Values::default(), rig.remote.timing());
        for (id, value) in
            [("part1.level", -30.0), ("part1.pan", 1.0), ("part1.sustain", 0.0), ("part1.channel", 9.0)]
        {
            values.set(param(id), value);
        }
        let layer = Layer::prepare(2, &sound("arp.tempo=200"), &rig.remote.materials(), timing).unwrap();
        let mut layers = [const { None }; _];
        layers[2] = Some(layer);
        rig.remote.install_performance(layers, &values);
    });
    assert!(rms(&undisturbed[24000..]) > 1e-3);
    for changed in [other_sound, other_performance] {
        assert!(error_db(&changed, &undisturbed) < -80.0, "{}", error_db(&changed, &undisturbed));
    }
}

#[test]
fn new_notes_take_the_new_sound_at_once_and_a_third_sound_fades_the_oldest() {
    let mut rig = sines("");
    assert_eq!(rig.note(60).settle().load_sine(0, "pitch=1").note(64).notes(), [60, 65]);
    let fading = rig.load_sine(0, "pitch=2 amp.attack=0.05").note(67).listen(0.06);
    assert!(roughness(&fading) < 2e-4);
    assert_eq!((rig.voices(), rig.notes()), (2, vec![65, 69]));
    assert_eq!(rig.midi("80 3C 40 40 40 43 40").notes(), NONE);
    assert_eq!(rig.synth.layers.iter_mut().count(), 1);
}

#[test]
fn browsing_past_sounds_that_are_not_played_cuts_nothing() {
    let mut rig = sines("");
    rig.note(60).settle();
    (0..20).for_each(|_| _ = rig.load_sine(0, "pitch=1").listen(0.005));
    assert_eq!(rig.note(64).notes(), [60, 65]);
}

#[test]
fn the_parts_fader_reaches_the_old_sound_and_the_sounds_knobs_do_not() {
    let mut rig = sines("");
    rig.note(69).settle().load_sine(0, "").set("amp.level", -20.0).set("part1.level", -6.0);
    assert_near(rig.level_db(), -6.0, 0.05);
    assert_near(rig.note(69).level_db(), -26.0, 0.05);
}

#[test]
fn an_arpeggio_moves_to_a_new_one_or_finishes_in_its_own_sound() {
    let mut rig = sines(&format!("{ARP} arp.latch=on"));
    rig.midi("90 48 64 48 00").settle().load_sine(0, &format!("{ARP} arp.latch=on pitch=1")).settle();
    assert_eq!(melody(&rig.listen(0.2)), [73; 4]);
    rig.note(76).settle().load_sine(0, "arp.tempo=300").settle();
    assert_eq!(melody(&rig.listen(0.2)), [77; 4]);
    assert_eq!(rig.midi("80 4C 40").notes(), NONE);
    assert_eq!(rig.synth.layers.iter_mut().count(), 1);
}
