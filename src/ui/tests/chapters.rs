//! That the chapters which are listed follow the kinds in use.

use super::Player;
use crate::sound::Sound;
use crate::ui::chapters::{CHAPTERS, Group};
use crate::ui::screens::Place;

/// Loads `init` with some `ID=VALUE` changes into the first part.
fn load(player: &mut Player, assignments: &str) {
    let mut sound = Sound::default();
    assignments.split_whitespace().for_each(|assignment| sound.patch.assign(assignment).unwrap());
    player.runner.editor.load_sound(0, sound).unwrap();
}

/// The titles that Right leads through, from the first chapter of one of the home page's encoders to its last.
fn listed(player: &mut Player, encoder: usize) -> String {
    player.does(&format!("press home; turn {encoder} -99; press enc{encoder}"));
    let mut titles = Vec::new();
    while !titles.contains(&player.title())
        && matches!(player.runner.ui.open.place, Place::Chapter(index) if CHAPTERS[index].group == Group::OF_HOME[encoder - 1])
    {
        titles.push(player.title());
        player.does("press right");
    }
    titles.join(", ")
}

#[test]
fn only_the_chapters_of_the_kinds_in_use_are_listed() {
    let mut player = Player::new();
    for (assignments, encoder, end) in [
        ("", 1, "Osc 1, Swarm 1, Warp 1, File 1, Osc 2, Swarm 2, Sub, Noise, Input, Cross, Chord, Scale"),
        (
            "osc1.kind=off osc2.kind=spectral",
            1,
            "Osc 1, Swarm 1, Osc 2, Swarm 2, Rec 2, Partials 2, Sub, Noise, Input, Cross, Chord, Scale",
        ),
        (
            "osc2.kind=fm",
            1,
            "FM 2, Ops 2, Op envs 2, Op keys 2, Op links 2, Pitch 2, Sub, Noise, Input, Cross, Chord, Scale",
        ),
        ("", 3, "Macros, Shape 1, Points 1, Shape 2, Points 2"),
        ("", 2, "Body, Exciter"),
        ("body.kind=gong", 2, "Body, Exciter, Plate, Pickup 1, Pickup 2"),
        ("body.kind=springs", 2, "Body, Exciter, Springs"),
        ("reverb.kind=plate", 4, "Reverb"),
        ("reverb.kind=hall", 4, "Reverb, Hall"),
        ("reverb.kind=convolution", 4, "Reverb, Convolve"),
    ] {
        load(&mut player, assignments);
        let titles = listed(&mut player, encoder);
        assert!(titles.ends_with(end), "{assignments}: {titles}");
    }
}

#[test]
fn any_operators_value_is_two_presses_from_home_and_the_operator_stays_selected() {
    let mut player = Player::new();
    load(&mut player, "osc1.kind=fm osc2.kind=fm");
    let (mut reached, tour) = (Vec::new(), crate::ui::script::tour(&player.runner));
    for visit in tour.iter().filter(|visit| visit.title.starts_with("Op")) {
        assert_eq!(
            visit.way.iter().filter(|action| matches!(action, crate::ui::script::Action::Press(_))).count(),
            2
        );
        player.does("press home");
        visit.way.iter().for_each(|action| player.runner.perform(action).unwrap());
        for _ in 0..6 {
            reached.extend(
                (1..4).filter_map(|encoder| player.runner.ui.open.screen.param(encoder, player.view())),
            );
            player.does("turn 1 1");
        }
        player.does("turn 1 -6");
    }
    assert!(
        crate::param::Param::all()
            .filter(|param| param.section().prefix == "osc#.op#.")
            .all(|param| reached.contains(&param))
    );
    player.opens("Ops 2").does("turn 1 3; turn 2 4").opens("Op envs 2").does("turn 4 2");
    assert_eq!([player.value("osc2.op4.ratio"), player.value("osc2.op4.tracking")], ["2", "2"]);
}

#[test]
fn a_chord_is_learned_from_the_keys_that_are_held() {
    let mut player = Player::new();
    assert!(player.opens("Chord").presses("Learn").message().starts_with("Hold a chord"));
    player.does("midi 90 39 64 3c 64 40 64 47 64; wait 100").presses("Learn");
    assert_eq!(
        ["on", "note2", "note3", "note4", "note5"].map(|id| player.value(&format!("chord.{id}"))),
        ["on", "3", "7", "14", "0"]
    );
    assert_eq!(player.does("shift left").value("chord.on"), "off");
}

#[test]
fn with_fixed_chapters_a_script_counts_them_as_in_version_0_1() {
    let mut player = Player::new();
    player.runner.fix_chapters();
    assert_eq!(
        [1, 2, 4].map(|encoder| listed(&mut player, encoder)),
        [
            "Osc 1, Swarm 1, Warp 1, Rec 1, Partials 1, File 1, Osc 2, Swarm 2, Warp 2, Rec 2, Partials 2, File 2, Sub, Noise, Input",
            "Filter 1, Filter 2, Routing, Voice, Body, Exciter, Plate, Pickup 1, Pickup 2, Springs, Impulse",
            "Drive, EQ, Chorus, Phaser, Delay, Compress, Reverb, Hall, Convolve",
        ]
    );
}

#[test]
fn an_open_chapter_whose_kind_is_undone_stays_dimmed_until_it_is_left() {
    let mut player = Player::new();
    player.opens("Osc 2").does("turn 1 1").opens("Warp 2").does("shift left");
    assert_eq!((player.title(), player.value("osc2.kind")), ("Warp 2".into(), "off".into()));
    assert!(player.controls().columns.iter().flatten().all(|column| column.is_dimmed));
    assert_eq!(player.does("press right").title(), "Sub");
    assert_eq!(player.does("press left").title(), "Swarm 2");
}

#[test]
fn a_bookmark_keeps_its_chapter_as_kinds_change_and_leads_to_the_kind_while_that_is_unlisted() {
    let mut player = Player::new();
    let chosen = |player: &Player| player.controls().columns[0].take().unwrap().readout.value;
    load(&mut player, "osc2.kind=swarm");
    player.opens("Warp 2").does("press home");
    for (assignments, title) in [
        ("osc1.kind=off osc2.kind=swarm", "Warp 2"),
        ("osc2.kind=spectral", "Osc 2"),
        ("osc2.kind=swarm", "Warp 2"),
        ("", "Osc 2"),
    ] {
        load(&mut player, assignments);
        assert_eq!(chosen(&player), title, "{assignments}");
    }
    assert_eq!(player.does("press enc1").title(), "Osc 2");
}
