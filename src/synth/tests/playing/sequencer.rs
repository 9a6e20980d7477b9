//! The sequencer's tracks, read from the notes that they send and from the audio.

use super::*;
use crate::sound::loops::Score;
use crate::sound::{Item, Performance};
use crate::synth::TransportKey;

/// At 120 bpm.
const STEP: usize = 6000;

fn performance(text: &str) -> Performance {
    let text = format!("part1.sound.name = 'one'\n{text}");
    Item::parse(&text, "loops", None, &|_| unreachable!()).unwrap().into_performance().unwrap()
}

fn score(text: &str) -> Score {
    let performance = performance(text);
    Score::new(&performance.loops, &performance.patch.values, &Score::default())
}

/// With a sine in each of two parts, which send on channels 1 and 2.
fn loaded(values: &str, text: &str) -> Rig {
    let mut rig = sines("").with_values(&format!("part2.channel=2 {values}")).sending(&[Switch::SendNotes]);
    rig.load_sine(1, "").remote.set_score(score(text));
    rig
}

fn playing(values: &str, text: &str) -> Rig {
    let mut rig = loaded(values, text);
    rig.remote.press(TransportKey::Play);
    rig
}

/// The step and the key of each note.
fn notes(rig: &mut Rig, seconds: f64) -> Vec<(f64, u8)> {
    rig.listen(seconds);
    let note = |sent: crate::synth::Sent| match sent.message {
        Message::NoteOn { key, .. } => Some((sent.frame as f64 / STEP as f64, key)),
        _ => None,
    };
    rig.sent.drain(..).filter_map(note).collect()
}

#[test]
fn tracks_of_different_lengths_run_free_and_play_only_their_own_parts() {
    let text = "[pattern1.track1]\nsteps = 4\nevents = ['0 note 60 100 120']\n[pattern1.track2]\nsteps = 3\nevents = ['240 note 72 100 120']";
    let mut rig = playing("", text);
    let expected = [(0.0, 60), (1.0, 72), (4.0, 60), (4.0, 72), (7.0, 72), (8.0, 60), (10.0, 72)];
    assert_eq!(notes(&mut rig, 1.4), expected);
    let audio = playing("", text).listen(0.25);
    assert_near(pitch_of(&audio[500..3000]), 60.0, 0.01);
    assert_near(pitch_of(&audio[STEP + 500..STEP + 3000]), 72.0, 0.01);
}

#[test]
fn quantising_and_swing_move_notes_and_keep_their_lengths() {
    let track = |more| {
        format!(
            "{more}\npattern1.track1.steps = 4\npattern1.track1.events = ['216 note 60 100 48', '504 note 62 100 48', '936 note 64 100 48']"
        )
    };
    assert_eq!(notes(&mut playing("", &track("")), 0.49), [(0.9, 60), (2.1, 62), (3.9, 64)]);
    let mut rig = playing("", &track("sequencer.swing = 0.5\npattern1.track1.quantise = '1/16'"));
    let frames: Vec<_> = rig.sends(0.45).into_iter().map(|(frame, _)| frame).collect();
    assert_eq!(frames, [0, 1200, 7500, 8700, 12000, 13200]);
}

const PATTERNS: &str = "[pattern1.track1]\nsteps = 2\nevents = ['0 note 60 100 120']\n[pattern2.track1]\nsteps = 3\nevents = ['0 note 62 100 120']";

#[test]
fn patterns_change_at_their_ends_and_chain() {
    let mut rig = playing("", PATTERNS);
    assert_eq!(notes(&mut rig, 0.3), [(0.0, 60), (2.0, 60)]);
    assert_eq!(notes(rig.set("sequencer.pattern", 2.0), 0.7), [(4.0, 62), (7.0, 62)]);
    let chained = format!("chain = [2, 1, 1]\n{PATTERNS}");
    assert_eq!(
        notes(&mut playing("", &chained), 1.3),
        [(0.0, 62), (3.0, 60), (5.0, 60), (7.0, 62), (10.0, 60)]
    );
}

#[test]
fn a_leader_starts_places_and_stops_the_tracks() {
    let mut rig = loaded("", &format!("chain = [2, 1, 1]\n{PATTERNS}"));
    // From the 74th sixteenth, which is the end of the second pattern in the chain's eleventh round.
    rig.midi_at(0.125, "F2 49 00 FB");
    (0..30).for_each(|tick| _ = rig.midi_at(0.125 + f64::from(tick) / 48.0, "F8"));
    assert_eq!(notes(rig.midi_at(0.74, "FC"), 2.0), [(1.0, 60), (3.0, 60), (5.0, 62)]);
    assert_eq!(rig.voices(), 0);
}

/// Only the control stage runs, since an hour of audio would take minutes.
#[test]
fn it_stays_on_the_clock_for_an_hour_whether_it_leads_or_follows() {
    const BPM: f32 = 131.7;
    let (track, tick_frames) =
        ("[pattern1.track1]\nsteps = 1\nevents = ['0 note 60 100 60']", RATE * 2.5 / f64::from(BPM));
    for follows in [false, true] {
        let values = format!(
            "part1.send.channel=1 part1.send.local=off sequencer.tempo={}",
            if follows { 90.0 } else { BPM }
        );
        let mut rig = sines("").with_values(&values).sending(&[Switch::SendParts]);
        rig.remote.set_score(score(track));
        rig.remote.press(TransportKey::Play);
        rig.synth.receive_now(&[]);
        let mut ticks = (0..)
            .map(|tick| (f64::from(tick) * tick_frames).round() as usize)
            .take_while(|_| follows)
            .peekable();
        let (synth, mut steps, mut worst_frames) = (&mut rig.synth, 0.0, 0f64);
        for start in (0..3600 * RATE as usize).step_by(128) {
            let tick = ticks.next_if(|&at| at < start + 128).map(|at| Event {
                frame: at - start,
                port: KEYBOARD,
                message: Message::Clock,
            });
            synth.control.play(tick.into_iter(), &mut synth.layers);
            for note in synth.take_midi().filter(|sent| matches!(sent.message, Message::NoteOn { .. })) {
                worst_frames =
                    worst_frames.max(((start + note.frame) as f64 - 6.0 * steps * tick_frames).abs());
                steps += 1.0;
            }
        }
        assert!(
            worst_frames <= 1.0 && steps == (4.0 * 60.0 * f64::from(BPM)).ceil(),
            "{worst_frames} frames, {steps} steps"
        );
    }
}

#[test]
fn a_track_has_its_own_pedal_and_bend_and_a_stop_lets_go_of_them() {
    let mut rig = playing(
        "",
        "[pattern1.track1]\nsteps = 64\nevents = ['0 cc 64 127', '0 bend 8191', '0 note 60 100 10']",
    );
    assert_eq!(rig.midi("90 48 64 90 50 64 80 50 00").notes(), [62, 72]);
    rig.sent.clear();
    rig.remote.press(TransportKey::Stop);
    assert_eq!((rig.notes(), &*rig.says(0.0)), (vec![72], "B0 40 00, E0 00 40"));
}

#[test]
fn a_track_bends_single_notes_and_moves_knobs_unless_the_player_has_hold_of_them() {
    let text = "[pattern1.track1]\nsteps = 64\nevents = ['0 note 60 100 9000', '0 note 72 100 9000', '0 touch 72 5 0 0', '960 set pitch 1', '1920 set pitch 2']";
    let mut rig = playing("", text);
    assert_eq!(rig.notes(), [60, 77]);
    rig.listen(0.25);
    assert_eq!(rig.notes(), [61, 78]);
    rig.set("pitch", -1.0).remote.note_move(0, param("pitch"), -1.0);
    rig.listen(0.2);
    assert_eq!((rig.notes(), rig.remote.notices()), (vec![59, 76], vec![]));
}

#[test]
fn the_click_counts_in_on_the_beat_with_an_accent_on_the_bar() {
    let mut rig =
        loaded("transport.click=off sequencer.beats=3", "[pattern1.track1]\nevents = ['0 note 60 100 120']");
    rig.remote.press(TransportKey::Record);
    let audio = rig.listen(2.4);
    let starts: Vec<_> = bursts(&audio).into_iter().map(|(start, _)| start / 4).collect();
    assert_eq!(starts, [0, 6000, 12000, 18000]);
    let hz = |beat: usize| note_to_hz(pitch_of(&audio[24000 * beat..][..1000])).round();
    assert_eq!([hz(0), hz(1), hz(2)], [1500.0, 1000.0, 1000.0]);
}

#[test]
fn every_channel_can_play_the_edited_part_alone() {
    let mut rig = loaded("sequencer.keys=edited part2.transpose=7", "");
    rig.remote.set_edited_part(1);
    assert_eq!(rig.note(60).notes(), [67]);
}

#[test]
fn a_crowd_of_events_on_one_pulse_allocates_nothing_and_leaves_no_note() {
    let events: String = (0..3000).map(|n| format!("'{} note {} 100 9000',", n / 1500, n % 128)).collect();
    let mut rig = playing(
        "",
        &(1..=16).map(|track| format!("[pattern1.track{track}]\nevents = [{events}]\n")).collect::<String>(),
    );
    rig.listen(0.1);
    rig.remote.press(TransportKey::Stop);
    assert_eq!(rig.notes(), NONE);
}
