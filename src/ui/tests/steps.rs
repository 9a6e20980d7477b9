//! What plays is what is shown: in a set list's steps, in the parts, and after a recording.

use super::Player;
use crate::formats::testing::wav;
use crate::param::Param;
use crate::sound::{Collection, Performance};
use crate::ui::Request;

const LOW: &str = "name = 'Low'\npart1.sound = 'One'\npart1.transpose = -12";

impl Player {
    /// Opens "Gig" and presses Add step.
    fn adds_step(&mut self) -> &mut Self {
        self.opens("Set list").does("turn 1 1").presses("Add step")
    }

    /// Those of "Gig" that it did not begin with.
    fn added_steps(&self) -> Vec<(Collection, String)> {
        let steps = self.library().set_list("Gig").unwrap().steps;
        steps[1..steps.len() - 1].iter().filter_map(|step| step.item.clone()).collect()
    }
}

#[test]
fn a_performance_of_one_part_is_added_whole_and_a_sound_loaded_after_it_is_added_alone() {
    let mut player = Player::with_set_list();
    player.recalls_performance("Low", LOW).adds_step();
    player.does("press left; press left; turn 2 1; press right; press right").presses("Add step");
    let expected = [(Collection::Performances, "Low".into()), (Collection::Sounds, "Two".into())];
    assert_eq!(player.added_steps(), expected);
    assert_eq!(player.does("press home; press left").value("part1.transpose"), "-12");
}

#[test]
fn add_step_asks_before_it_leaves_out_an_edit_or_another_sound_in_a_part() {
    for (page, change) in [("Amp", "turn 3 -50"), ("Sounds", "turn 2 1; press enc2"), ("Part 1", "turn 2 1")]
    {
        let mut player = Player::with_split();
        let changed = player.opens(page).does(change).runner.editor.performance().clone();
        assert!(player.adds_step().question().starts_with("“Split” has unsaved changes"), "{page}");
        assert_eq!(player.added_steps(), []);
        assert_eq!(player.presses("Add").added_steps(), [(Collection::Performances, "Split".into())]);
        assert!(*player.runner.editor.performance() == changed);
    }
    let mut player = Player::with_set_list();
    player.opens("Amp").does("turn 3 -50").adds_step();
    assert!(player.question().starts_with("“Three” has unsaved changes"));
    assert_eq!(player.presses("Cancel").added_steps(), []);
}

#[test]
fn part_settings_that_no_performance_holds_must_be_saved_before_add_step() {
    let mut player = Player::with_set_list();
    player.opens("Part 1").does("press enc2; turn 3 7").adds_step();
    assert!(player.message().starts_with("Save All parts first") && player.added_steps().is_empty());
}

#[test]
fn an_empty_part_neither_stops_add_step_nor_stays_chosen_after_a_load() {
    let mut player = Player::with_set_list();
    player
        .does("press part; press part; press browse; press right; press right; turn 1 1")
        .presses("Add step");
    assert_eq!(player.added_steps(), [(Collection::Sounds, "Three".into())]);

    let mut player = Player::with_split();
    player.does("press part; press home; press enc1");
    assert_eq!(player.name(), "Two");
    assert_eq!(player.does("midi c0 7f; wait 40").name(), "init");
}

#[test]
fn a_sound_that_replaces_the_only_one_leaves_its_transposition_behind() {
    for load in ["press right", "press browse; turn 2 1; press enc2", "shift enc1; press enc3"] {
        let mut player = Player::with_set_list();
        player.recalls_performance("Low", LOW).does(load);
        let alone = Performance::solo(player.view().sound().unwrap().clone());
        assert!(*player.runner.editor.performance() == alone && !player.shows_dot(), "{load}");
        let heard = player.does("midi 90 45 64; wait 60").view().playing().newest.unwrap();
        assert!((heard.hz - 440.0).abs() < 0.1, "{load}: {} Hz", heard.hz);
        assert_eq!(player.does("shift left").value("part1.transpose"), "-12");
    }
}

#[test]
fn a_part_s_own_page_keeps_its_settings_and_alone_clears_them_all() {
    let mut player = Player::with_set_list();
    player.opens("Part 1").does("press enc2; turn 3 7; turn 4 2; press enc1; turn 1 -1");
    assert_eq!([player.name(), &player.value("part1.transpose")], ["Two", "7"]);
    assert_eq!(player.does("press home; press left").value("part1.channel"), "2");
    let can_be_alone = |player: &mut Player| player.controls().keys[3].take().unwrap().is_available;
    assert!(can_be_alone(player.does("press browse")));
    assert_eq!(player.presses("Alone").value("part1.channel"), "0");
    assert!(!can_be_alone(player.does("press browse")));
}

#[test]
fn a_recording_goes_to_the_sound_that_it_was_begun_for_and_to_no_other() {
    let tone: Vec<f32> = (0..9000).map(|n| 0.5 * (0.05 * n as f32).sin()).collect();
    for (meanwhile, kind) in [("wait 20", "spectral"), ("midi c0 7f; wait 40", "swarm")] {
        let mut player = Player::new();
        let (path, source) = (player.data.path().join("take.wav"), Param::named("osc1.source").unwrap());
        std::fs::write(&path, wav(&[], &tone)).unwrap();
        let name =
            player.library().import(source.row().file.unwrap(), &path, crate::param::Framing::Auto).unwrap();
        player.opens("Input").presses("Record").runner.ui.status.is_recording = true;
        assert_eq!(player.does(meanwhile).presses("Stop").requests(), [Request::Record, Request::Record]);
        player.runner.ui.play_recording(&mut player.runner.editor, &name).unwrap();
        assert_eq!(player.value("osc1.kind"), kind);
    }
}

#[test]
fn a_knock_that_is_recorded_on_the_modes_page_becomes_the_bodys_model() {
    let knock: Vec<f32> = (0..24000).map(|n| (-2e-4 * n as f32).exp() * (0.05 * n as f32).sin()).collect();
    let (mut player, kind) = (Player::new(), crate::param::FileKind::Model);
    let path = player.data.path().join("take.wav");
    std::fs::write(&path, wav(&[], &knock)).unwrap();
    let name = player.library().import(kind, &path, crate::param::Framing::Auto).unwrap();
    player.opens("Body").does("turn 1 8").opens("Modes").presses("Play").presses("Record");
    assert_eq!((player.requests(), player.runner.ui.recording_kind()), (vec![Request::Record], kind));
    player.runner.ui.play_recording(&mut player.runner.editor, &name).unwrap();
    assert_eq!([player.value("body.kind"), player.value("body.model")], ["modes", &name]);
}
