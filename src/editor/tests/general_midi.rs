//! Programs after a General MIDI reset.

use super::{Fixture, Mode, Operation, library_with_set_list};
use crate::dsp::measure::Spectrum;
use crate::sound::Collection;

const GM_ON: &str = "F0 7E 7F 09 01 F7";

impl Fixture {
    /// Which of the first four harmonics of note 69 sound on a channel.
    fn harmonics(&mut self, channel: u8) -> Vec<u32> {
        let audio = self.rig.midi(&format!("9{channel:x} 45 64")).listen(0.12);
        self.rig.midi(&format!("8{channel:x} 45 00")).listen(0.1);
        let spectrum = Spectrum::of(&audio[1000..], 48000.0);
        (1..=4)
            .filter(|&n| spectrum.peak_in(440.0 * f64::from(n) - 50.0, 440.0 * f64::from(n) + 50.0).1 > -50.0)
            .collect()
    }
}

#[test]
fn each_channel_changes_alone_and_a_kit_changes_nothing() {
    for mode in [Mode::Live, Mode::Offline] {
        let scratch = library_with_set_list();
        let mut fixture = Fixture::new(&scratch, mode);
        fixture.recall(Collection::Sounds, "Two").unwrap();
        fixture
            .midi(&format!("{GM_ON} B0 00 01 C0 01, B1 00 01 C1 02, B2 00 01 C2 01, C9 00, B3 00 7F C3 00"));
        assert_eq!([0, 1, 2, 3, 9].map(|channel| fixture.harmonics(channel)), [[3], [4], [3], [2], [2]]);
        // The first channel leaves the part that it shared with the third.
        fixture.midi("C0 02");
        assert_eq!([0, 1, 2].map(|channel| fixture.harmonics(channel)), [[4], [4], [3]]);
        assert_eq!(fixture.editor.performance().sound_count(), 3);
        fixture.midi("F0 7E 7F 09 02 F7");
        assert_eq!((fixture.harmonics(0), fixture.editor.performance().sound_count()), (vec![2], 1));
        fixture.midi("B9 00 01 C9 02");
        assert_eq!(fixture.harmonics(0), [4]);
    }
}

#[test]
fn an_unknown_bank_falls_back_and_a_channel_with_no_part_left_is_named() {
    let scratch = library_with_set_list();
    let mut fixture = Fixture::new(&scratch, Mode::Offline);
    assert_eq!(fixture.midi(&format!("{GM_ON} B0 00 79 C0 7F, B1 00 01 C1 00, B2 00 01 C2 01")), [""; 0]);
    assert_eq!(fixture.editor.sound(1).unwrap().name, "init");
    assert_eq!(fixture.midi("B3 00 01 C3 02"), [""; 0]);
    assert_eq!([1, 2, 3].map(|channel| fixture.harmonics(channel)), [[2], [3], [4]]);
    (5..16).for_each(|part| fixture.editor.load_sound(part, Default::default()).unwrap());
    assert_eq!(fixture.midi("C4 00"), ["channel 5 keeps its sound: all 16 parts are in use"]);
    assert_eq!([1, 2].map(|channel| fixture.harmonics(channel)), [[2], [3]]);
}

#[test]
fn a_songs_parts_go_when_the_player_chooses_a_sound_or_restarts() {
    let scratch = library_with_set_list();
    let mut fixture = Fixture::new(&scratch, Mode::Live);
    fixture.midi(&format!("{GM_ON} B0 00 01 C0 01"));
    fixture.does(Operation::ChooseSound(0, scratch.library().sound("Four").unwrap().into()));
    assert_eq!(fixture.harmonics(0), [4]);
    fixture.midi("C0 00");
    assert_eq!(fixture.harmonics(0), [2]);
    drop(fixture);
    assert_eq!(Fixture::new(&scratch, Mode::Live).harmonics(0), [4]);
}
