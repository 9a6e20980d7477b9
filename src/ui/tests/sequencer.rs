//! Recording and editing the tracks from the panel.

use super::*;
use crate::sound::Collection;
use crate::sound::loops::{TrackAction, TrackId};
use crate::synth::TransportState;

impl Player {
    /// On the sequencer's page, with a track of one bar, which is 2 s, and no count-in.
    fn sequencing() -> Self {
        let mut player = Self::new();
        player.runner.editor.set(0, crate::param::Transport::CountIn, 0.0);
        player.does("arp right; turn 2 -3");
        player
    }

    /// Each note's pulse, key and length, as it is heard.
    fn track(&self, pattern: usize, part: usize) -> Vec<(u32, u8, u32)> {
        let events = self
            .runner
            .editor
            .performance()
            .loops
            .track(TrackId { pattern, part })
            .map(|track| track.as_heard(0.0));
        let note = |event: crate::sound::loops::TrackEvent| match event.action {
            TrackAction::Note { key, pulses, .. } => Some((event.at, key, pulses)),
            _ => None,
        };
        events.into_iter().flatten().filter_map(note).collect()
    }

    fn keys(&self, part: usize) -> Vec<u8> {
        self.track(0, part).into_iter().map(|(_, key, _)| key).collect()
    }

    fn transport(&mut self) -> (TransportState, bool) {
        let transport = self.does("wait 40").view().state.live.transport;
        (transport.state, transport.is_recording)
    }

    /// How many notes begin in a time.
    fn counts_notes(&mut self, ms: usize) -> usize {
        let mut held = self.view().playing().keys;
        let struck = |_| {
            let now = self.does("wait 20").view().playing().keys;
            (now & !std::mem::replace(&mut held, now)).count_ones() as usize
        };
        (0..ms / 20).map(struck).sum()
    }
}

#[test]
fn the_transport_is_one_gesture_from_every_page_and_leaves_the_page_open() {
    use TransportState::*;
    let mut player = Player::new();
    for visit in script::tour(&player.runner)
        .into_iter()
        .filter(|visit| !visit.is_repeat && !visit.title.contains(':'))
        .chain(script::tour(&player.runner).into_iter().take(3))
    {
        player.does("press home");
        visit.way.iter().for_each(|action| player.runner.perform(action).unwrap());
        let (title, states) = (
            player.title(),
            ["arp enc1", "arp enc2", "arp enc2", "arp enc3"].map(|gesture| player.does(gesture).transport()),
        );
        assert_eq!(
            (states, player.title()),
            ([(Playing, true), (Playing, false), (Paused, false), (Stopped, false)], title)
        );
    }
    assert_eq!(player.does("press home; hold arp; wait 900; release arp").title(), "Arp");
    assert_eq!(player.does("press home; hold arp; turn 1 1; release arp").value("arp.on"), "on");
}

#[test]
fn footswitches_work_the_transport() {
    let mut player = Player::new();
    player.does("arp right").opens("Transport: Pedals").does("turn 1 85; turn 2 86; turn 3 87");
    assert_eq!(player.does("midi B0 55 7F; midi B0 55 00").transport(), (TransportState::Playing, true));
    assert_eq!(player.does("midi B0 56 7F").transport(), (TransportState::Playing, false));
    assert_eq!(player.does("midi B0 57 7F").transport(), (TransportState::Stopped, false));
}

#[test]
fn an_overdub_joins_the_first_pass_and_each_is_one_step_of_undo() {
    let mut player = Player::sequencing();
    player
        .presses("Record")
        .does("wait 480; midi 90 3C 64; wait 230; midi 80 3C 00; wait 1600")
        .presses("Record");
    let [(at, 60, pulses)] = player.track(0, 0)[..] else { panic!("{:?}", player.track(0, 0)) };
    assert!(at.abs_diff(960) <= 6 && pulses.abs_diff(480) <= 6, "{at} {pulses}");
    player
        .presses("Record")
        .does(
            "wait 800; midi 90 40 64; pot 1 0.5; wait 2500; midi 80 40 00; wait 100; midi 90 43 64; wait 100; midi 80 43 00",
        )
        .presses("Stop");
    assert_eq!((player.keys(0), player.value("sequencer.tempo")), (vec![60, 64, 67], "120".into()));
    assert_eq!(player.presses("Play").counts_notes(1960), 3);
    assert_eq!((player.does("shift left").keys(0), player.value("macro1.value")), (vec![60], "0".into()));
    assert_eq!(
        [player.does("shift left").keys(0), player.does("shift right; shift right").keys(0)],
        [vec![], vec![60, 64, 67]]
    );
}

#[test]
fn a_recording_is_one_step_of_undo_across_a_change_of_page() {
    let mut player = Player::sequencing();
    player
        .presses("Record")
        .does("midi 90 30 64; midi 80 30 00; wait 600; press home; midi 90 40 64; midi 80 40 00");
    assert_eq!(player.does("wait 600; arp enc3; wait 40").keys(0), [48, 64]);
    assert!(player.does("shift left").keys(0).is_empty());
}

#[test]
fn a_load_ends_the_recording_in_the_performance_that_it_was_played_with() {
    let mut player = Player::sequencing();
    player
        .presses("Record")
        .does("midi 90 30 64; midi 80 30 00; wait 600; midi 90 40 64; wait 100; midi C0 7F");
    assert_eq!((player.does("wait 500; midi 80 40 00").transport().1, player.keys(0)), (false, vec![]));
    let [(_, 48, _), (_, 64, pulses)] = player.does("shift left").track(0, 0)[..] else { panic!() };
    assert!((190..300).contains(&pulses), "{pulses}");
    player.does("arp enc1; wait 900; midi 90 43 64; midi 80 43 00; arp enc3; wait 40");
    assert_eq!(player.keys(0), [48, 64, 67]);
}

#[test]
fn notes_keep_their_lengths_while_a_leader_loops() {
    let mut player = Player::sequencing();
    // A tick is 40 pulses.
    let ticks = |count| vec!["midi F8"; count].join(";");
    player.does("midi FA").does(&ticks(40)).presses("Record");
    for message in ["90 30 64", "80 30 00", "90 32 64", "F2 00 00", "80 32 00", "90 40 64", "80 40 00"] {
        player.does(&format!("midi {message}; {}", ticks(4)));
    }
    let track = player.does(&ticks(20)).track(0, 0);
    let steps: Vec<_> = track.iter().map(|&(_, key, pulses)| (key, (pulses + 80) / 160)).collect();
    assert_eq!(steps, [(64, 1), (48, 1), (50, 2)], "{track:?}");
}

#[test]
fn a_note_that_is_played_early_is_not_heard_twice_and_quantising_can_be_taken_back() {
    let mut player = Player::sequencing();
    player
        .does("turn 3 1")
        .presses("Record")
        .does("wait 780; midi 90 3C 64; wait 40; midi 80 3C 00; wait 40");
    assert_eq!([player.counts_notes(1900), player.counts_notes(400)], [0, 1]);
    assert_eq!(player.presses("Stop").track(0, 0)[0].0, 1920);
    assert!(player.does("turn 3 -1").track(0, 0)[0].0.abs_diff(1536) <= 6);
}

#[test]
fn recorded_knobs_move_the_sound_and_not_the_document_and_go_back_at_a_stop() {
    let mut player = Player::sequencing();
    player
        .presses("Record")
        .does("wait 400; pot 1 0.8; wait 600; pot 1 0.2; wait 300")
        .presses("Stop")
        .does("pot 1 0.5; wait 600");
    let heard = |player: &mut Player, script| {
        (100.0 * player.does(script).view().playing().values[crate::param::Macro::Value]).round()
    };
    assert_eq!([heard(&mut player, "press enc2; wait 800"), heard(&mut player, "wait 600")], [80.0, 20.0]);
    assert_eq!(
        (player.value("macro1.value"), heard(&mut player, "press enc3; wait 200")),
        ("0.5".into(), 50.0)
    );
}

#[test]
fn each_part_records_what_it_hears_with_an_mpe_notes_own_bend() {
    let mut player = Player::sequencing();
    player.runner.editor.load_sound(1, Default::default()).unwrap();
    player.runner.editor.set(0, Param::named("part2.low_key").unwrap(), 70.0);
    player.does("midi B0 65 00 B0 64 06 B0 06 0F").presses("Record");
    player.does("midi 91 3C 64 92 48 64; midi E2 00 50; midi 81 3C 00 82 48 00").presses("Stop");
    assert_eq!([player.keys(0), player.keys(1)], [vec![60, 72], vec![72]]);
    let track = player.runner.editor.performance().loops.track(TrackId { pattern: 0, part: 1 }).unwrap();
    assert!(matches!(
        track.events.last().unwrap().action,
        TrackAction::Expression { key: 72, semitones: 12.0..12.01, .. }
    ));
}

#[test]
fn steps_are_entered_with_chords_rests_and_ties_and_patterns_are_copied_and_chained() {
    let mut player = Player::sequencing();
    player.does("press right; midi 90 3C 64; midi 90 40 64; midi 80 3C 00 80 40 00").presses("Rest");
    player
        .does("midi 90 43 64 80 43 00")
        .presses("Tie")
        .does("midi 90 45 64 80 45 00; midi 90 47 64 80 47 00")
        .presses("Back")
        .presses("Erase");
    let entered = [(0, 60, 210), (0, 64, 210), (480, 67, 450), (960, 69, 210)];
    assert_eq!(player.track(0, 0), entered);
    player
        .does("press right")
        .presses("Add link")
        .presses("Copy")
        .presses("Add link")
        .presses("Add link")
        .presses("Drop link");
    assert_eq!(
        (player.track(1, 0), player.runner.editor.performance().loops.chain()),
        (entered.into(), &[0, 1][..])
    );
}

#[test]
fn the_tracks_stay_through_a_change_of_sound_and_are_saved_with_the_performance() {
    let mut player = Player::sequencing();
    player.does("press right; midi 90 3C 64 80 3C 00; arp enc2; press home; press right");
    assert!(
        player.keys(0) == [60]
            && player.runner.editor.is_performance_edited()
            && player.transport().0 == TransportState::Playing
    );
    let editor = &mut player.runner.editor;
    editor.save(Collection::Performances, editor.selection(0), "Riff", "other").unwrap();
    assert_eq!(editor.library().performance("Riff").unwrap().loops, editor.performance().loops);
    assert_eq!((player.does("midi C0 7F").transport().0, player.keys(0)), (TransportState::Stopped, vec![]));
}

#[test]
fn the_arpeggiators_steps_are_played_in() {
    let mut player = Player::new();
    player.opens("Steps: Note").presses("Play in").does(
        "midi 90 3C 64 80 3C 00; midi 90 43 32; midi B0 40 7F B0 40 00 80 43 00; midi B0 40 7F B0 40 00",
    );
    player.does("midi 90 3B 64").presses("Play in").does("midi 90 30 64");
    let step = |n| {
        ["kind", "transpose", "velocity"].map(|row| player.value(&format!("arp.step{n}.{row}"))).join(" ")
    };
    assert_eq!([1, 2, 3, 4, 5].map(step), ["play 0 1", "play 7 0.5", "tie 0 1", "rest 0 1", "play -1 1"]);
    assert_eq!(player.value("arp.length"), "5");
}

#[test]
fn part_goes_through_four_parts_and_then_on_to_one_more_than_are_in_use() {
    let mut player = Player::new();
    assert_eq!(player.does(&["press part"; 5].join(";")).title(), "Part 1");
    player.does("press part; press part; press part; turn 1 1; press part; turn 1 1");
    assert_eq!([player.does("press part").title(), player.does("press part").title()], ["Part 6", "Part 1"]);
}
