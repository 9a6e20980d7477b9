//! The MIDI that is timed with the audio.

use super::*;
use crate::midi::{Sequence, Song};
use crate::synth::{Notice, TransportKey};

const OTHER_PORT: u8 = KEYBOARD + 1;

fn frames_of(sent: &[(usize, String)], wanted: &str) -> Vec<usize> {
    sent.iter().filter(|(_, hex)| hex.starts_with(wanted)).map(|&(frame, _)| frame).collect()
}

#[test]
fn nothing_is_sent_until_it_is_asked_for() {
    let mut rig = sines("arp.on=on").sending(&[Switch::SendClock, Switch::SendParts]);
    assert_eq!(rig.midi("90 3C 64 B0 40 7F").sends(0.5), []);
}

#[test]
fn the_clock_ticks_on_its_frame_and_an_arpeggio_keeps_to_it() {
    let rig = sines("arp.on=on arp.tempo=133 amp.attack=0 amp.release=0")
        .with_values("midi.send_clock=on part1.channel=2");
    let mut rig = rig.sending(&[Switch::SendClock, Switch::SendNotes]);
    let audio = rig.midi_at(0.16, "91 3C 64").listen(2.0);
    let (sent, tick) = (rig.sends(0.0), RATE * 60.0 / 133.0 / 24.0);
    let (ticks, notes) = (frames_of(&sent, "F8"), frames_of(&sent, "91 3C 64"));
    assert!(
        ticks.len() > 100
            && ticks.iter().enumerate().all(|(n, &frame)| (frame as f64 - n as f64 * tick).abs() <= 0.5)
    );
    assert_eq!(notes[..10], ticks.iter().copied().skip(12).step_by(6).take(10).collect::<Vec<_>>());
    assert!(bursts(&audio).iter().zip(&notes).all(|(&(heard, _), &sent)| heard.abs_diff(sent) <= 2));
    rig.midi("81 3C 00").listen(0.2);
    assert_eq!(frames_of(&[sent, rig.sends(0.0)].concat(), "81 3C").len(), notes.len());
}

#[test]
fn the_transport_sends_start_stop_and_position() {
    let mut rig = sines("").with_values("midi.send_clock=on").sending(&[Switch::SendClock]);
    let mut press = |key, seconds| {
        rig.remote.press(key);
        rig.says(seconds)
    };
    // 1.1 s is in the ninth sixteenth.
    let said = [
        (TransportKey::Play, 1.1),
        (TransportKey::Play, 0.3),
        (TransportKey::Play, 0.3),
        (TransportKey::Stop, 0.1),
    ];
    assert_eq!(said.map(|(key, seconds)| press(key, seconds)), ["FA", "FC", "F2 09 00, FB", "FC"]);
    assert_eq!([press(TransportKey::Record, 1.9), rig.says(0.2)], ["", "FA"]);
}

#[test]
fn a_leaders_clock_is_passed_on_as_it_comes() {
    let mut rig = sines("").with_values("midi.send_clock=on").sending(&[Switch::SendClock]);
    rig.midi("F2 10 00 FB");
    (0..48).for_each(|tick| _ = rig.midi_at(0.03 * f64::from(tick), "F8"));
    let sent = rig.midi_at(1.45, "FC").sends(1.5);
    assert_eq!(frames_of(&sent, "F8"), (0..48).map(|tick| 1440 * tick).collect::<Vec<_>>());
    assert_eq!(
        sent.iter().map(|(_, hex)| &**hex).filter(|&hex| hex != "F8").collect::<Vec<_>>(),
        ["F2 10 00", "FB", "FC"]
    );
}

#[test]
fn a_songs_tempo_map_sets_the_clock_through_a_pause() {
    let mut rig = sines("").with_values("midi.send_clock=on").sending(&[Switch::SendClock]);
    let tempo_map = vec![
        (0.0, Message::Tempo { beats: 0.0, bpm: 60.0 }),
        (1.0, Message::Tempo { beats: 1.0, bpm: 150.0 }),
    ];
    rig.remote.cue(Some(Sequence::new(
        &Song { seconds: 3.0, tempo_map, ..Song::default() }.with_tempo_map(),
        RATE,
    )));
    rig.remote.press(TransportKey::Play);
    let sent = rig.sends(1.85);
    let expected = (0..24).map(|tick| 2000 * tick).chain((0..48).map(|tick| 48000 + 800 * tick));
    assert_eq!(
        (&sent[0], &frames_of(&sent, "F8")[..72]),
        (&(0, "FA".into()), &expected.collect::<Vec<_>>()[..])
    );
    rig.remote.press(TransportKey::Play);
    assert_eq!(rig.says(1.0), "FC");
    rig.remote.press(TransportKey::Play);
    assert_eq!([rig.says(1.1), rig.says(0.1)], ["F2 0D 00, FB", "FC"]);
}

#[test]
fn a_part_plays_an_outside_instrument_in_its_zone_with_its_program() {
    let outside = "part2.send.channel=5 part2.send.program=9 part2.send.bank=1 part2.low_key=60 part2.transpose=12 part2.soft=off";
    let mut rig = sines("").with_values(outside).sending(&[Switch::SendParts]);
    assert_eq!(rig.says(0.1), "B4 00 01, C4 09");
    let said = rig.midi("90 3B 64 90 3C 50 B0 40 7F B0 43 7F E0 00 50 B0 00 05 80 3C 00").says(0.1);
    assert_eq!((&*said, rig.voices()), ("94 48 50, B4 40 7F, E4 00 50, 84 48 40", 2));
    assert_eq!(rig.midi("B0 43 00 90 3E 50").set("part2.send.channel", 5.0).says(0.1), "94 4A 50");
    // It is let go where it went down.
    assert_eq!(rig.set("part2.send.channel", 6.0).says(0.1), "B5 00 01, C5 09");
    assert_eq!(rig.unplug(KEYBOARD).says(0.1), "84 4A 40, B4 40 00, E4 00 40");
}

#[test]
fn a_pedal_and_a_bend_are_let_go_where_they_went_down() {
    for (id, value) in [("part1.send.channel", 0.0), ("part1.mute", 1.0), ("part1.channel", 9.0)] {
        let mut rig = sines("").with_values("part1.send.channel=5").sending(&[Switch::SendParts]);
        assert_eq!(rig.midi("B0 40 7F E0 00 50").says(0.1), "B4 40 7F, E4 00 50");
        assert_eq!(rig.set(id, value).midi("B0 40 00 E0 00 40").says(0.1), "B4 40 00, E4 00 40", "{id}");
    }
}

#[test]
fn followers_play_on_when_the_leader_is_unplugged_until_the_tracks_stop() {
    let mut rig = sines("").with_values("midi.send_clock=on").sending(&[Switch::SendClock]);
    assert_eq!([rig.midi("FA F8").says(0.1), rig.unplug(KEYBOARD).says(0.1)], ["FA", ""]);
    rig.remote.press(TransportKey::Stop);
    assert_eq!(rig.says(0.1), "FC");
}

#[test]
fn a_part_can_lend_its_arpeggio_and_stay_silent_and_a_panic_lets_go() {
    let rig =
        sines("arp.on=on arp.octaves=2 arp.gate=1").with_values("part1.send.channel=3 part1.send.local=off");
    let mut rig = rig.sending(&[Switch::SendParts, Switch::SendNotes]);
    assert_eq!((&*rig.note(60).says(0.2), rig.voices()), ("92 3C 64, 82 3C 40, 92 48 64", 0));
    rig.remote.panic();
    assert_eq!(rig.says(0.5), "82 48 40");
}

#[test]
fn thru_passes_on_what_a_device_plays_and_lets_go_when_it_is_lost() {
    let mut rig = sines("").sending(&[Switch::Thru]);
    let sent = rig
        .midi_at(0.01, "93 3C 64 C3 05 FE A3 3C 10 B3 40 7F")
        .send_at(0.02, Event::PANEL_PORT, Message::Pressure { channel: 0, pressure: 1 })
        .sends(0.1);
    assert_eq!(sent, ["93 3C 64", "C3 05", "A3 3C 10", "B3 40 7F"].map(|hex| (480, hex.into())));
    assert_eq!(rig.unplug(KEYBOARD).says(0.1), "83 3C 40, B3 40 00");
}

#[test]
fn a_loop_of_cables_dies_out_and_leaves_no_note_down() {
    let everything = [Switch::Thru, Switch::SendParts, Switch::SendNotes, Switch::SendClock];
    let outside =
        "midi.send_clock=on part2.send.channel=1 part2.send.program=3 part3.send.channel=2 part3.transpose=1";
    // Back to another port, at once or through a DAW, and back to the keyboard's own through a merger.
    for (sound, cable) in
        [("", (OTHER_PORT, 200)), ("arp.on=on arp.octaves=3", (OTHER_PORT, 4000)), ("", (KEYBOARD, 200))]
    {
        let mut rig = sines(sound).with_values(outside).sending(&everything);
        rig.cable = Some(cable);
        rig.remote.press(TransportKey::Play);
        let sent =
            rig.midi_at(0.1, "90 3C 64 B0 01 20 B0 40 7F").midi_at(0.6, "80 3C 00 B0 40 00").sends(2.0);
        assert!(sent.len() < 250, "{} messages", sent.len());
        assert_eq!((frames_of(&sent, "F8").len(), frames_of(&sent, "FA").len()), (97, 1));
        assert_eq!((&*rig.says(1.0), rig.voices()), ("", 0));
        let notices = rig.remote.notices();
        assert!(
            notices.contains(&Notice::CableLoop)
                && !notices.iter().any(|notice| matches!(notice, Notice::Program(_)))
        );
    }
}

#[test]
fn a_fast_roll_at_one_velocity_is_not_taken_for_a_loop() {
    let mut rig = sines("").with_values("part2.send.channel=1").sending(&[Switch::Thru, Switch::SendParts]);
    for at_s in (0..100).map(|stroke| 0.045 * f64::from(stroke)) {
        rig.midi_at(at_s, "90 26 7F").midi_at(at_s + 0.01, "80 26 00");
    }
    assert_eq!(frames_of(&rig.sends(4.6), "90 26 7F").len(), 200);
}
