//! That the pages cover the parameter table, dim only what has no effect, and have live pictures.

use super::Player;
use crate::dsp::random::hash;
use crate::param::{InUse, Param, Scope};
use crate::sound::Sound;
use crate::ui::chapters::CHAPTERS;
use crate::ui::screens::Place;
use crate::ui::script::{Action, tour};
use crate::ui::{Button, ENCODERS, FrameBuffer, Input, Pot, Region, WIDTH};
use std::collections::{BTreeMap, BTreeSet};

/// Sends an action's inputs without letting time pass, which saves rendering audio.
fn send(player: &mut Player, action: &Action) {
    action.inputs().into_iter().for_each(|input| player.runner.input(input));
}

/// Draws every listed page, and returns how many presses from home each parameter on them is.
fn presses_to_listed_params(player: &mut Player) -> BTreeMap<Param, usize> {
    let mut presses_to = BTreeMap::new();
    for visit in tour(&player.runner) {
        player.does("press home");
        visit.way.iter().for_each(|action| send(player, action));
        assert!(visit.title.starts_with(&player.title()), "{} is not {}", player.title(), visit.title);
        player.frame();
        let Place::Chapter(chapter) = player.runner.ui.open.place else { continue };
        let presses =
            visit.way.iter().filter(|action| matches!(action, Action::Press(_) | Action::Hold(_))).count();
        for copy in 0..CHAPTERS[chapter].copies.len() {
            for detents in
                [-1000, copy as i32].into_iter().filter(|_| CHAPTERS[chapter].section.has_copy_selector())
            {
                send(player, &Action::Turn { encoder: 0, detents });
            }
            let shown = (0..ENCODERS)
                .filter_map(|encoder| player.runner.ui.open.screen.param(encoder, player.view()));
            presses_to.extend(shown.map(|param| (param, presses)));
        }
    }
    presses_to
}

/// Sounds that between them use every kind that has a chapter of its own.
fn sounds_of_every_kind() -> Vec<Sound> {
    let kinds: BTreeSet<Param> = CHAPTERS
        .iter()
        .filter_map(|chapter| match chapter.section.in_use {
            InUse::ForKinds(condition) => Some(condition.row.of(chapter.copy)),
            _ => None,
        })
        .collect();
    let most_choices = kinds.iter().map(|kind| kind.row().range().1 as usize + 1).max().unwrap();
    let sound = |choice: usize| {
        let mut sound = Sound::default();
        kinds.iter().for_each(|&kind| sound.patch.values.set(kind, choice as f32));
        sound
    };
    (0..most_choices).map(sound).collect()
}

#[test]
fn every_row_is_on_a_page_and_every_sound_parameter_within_three_presses_of_home() {
    let mut reached = BTreeSet::new();
    for sound in sounds_of_every_kind() {
        let mut player = Player::new();
        player.runner.editor.load_sound(0, sound.clone()).unwrap();
        // So that every part is listed.
        player.runner.editor.set(0, Param::named("part16.send.channel").unwrap(), 1.0);
        let presses_to = presses_to_listed_params(&mut player);
        for param in Param::all().filter(|param| param.has_effect(&sound.patch.values)) {
            assert!(presses_to.contains_key(&param), "{param} has an effect and is on no listed page");
        }
        for (param, presses) in presses_to {
            assert!(presses <= 3 || param.section().scope != Scope::Sound, "{param} takes {presses} presses");
            reached.insert(param);
        }
    }
    assert_eq!(Param::all().find(|param| !reached.contains(param)), None, "it is on no page");
}

#[test]
fn no_value_that_is_dimmed_or_unlisted_changes_the_audio() {
    let audio = |sound: Sound| {
        let mut player = Player::new();
        player.runner.editor.load_sound(0, sound).unwrap();
        player.does("midi 90 3c 64; wait 100").view().state.live.recent.to_vec()
    };
    for (index, mut sound) in sounds_of_every_kind().into_iter().enumerate() {
        for assignment in
            ["sub.level=0.5", "body.dry=0.5", "filter1.kind=lowpass", "delay.mix=0.3", "delay.division=1/32"]
        {
            sound.patch.assign(assignment).unwrap();
        }
        let mut changed = sound.clone();
        for param in Param::all().filter(|param| !param.has_effect(&sound.patch.values)) {
            let (row, value) = (param.row(), sound.patch.values[param]);
            changed.patch.values.set(param, row.at_travel(if row.travel(value) < 0.5 { 0.8 } else { 0.2 }));
        }
        let plain = audio(sound);
        assert!(
            crate::dsp::peak(plain.as_flattened()) > 0.001 && plain == audio(changed),
            "kinds number {index}"
        );
    }
}

#[test]
fn left_and_right_follow_the_signal_and_each_chapter_remembers_its_page() {
    let mut player = Player::new();
    player.does("press enc1; press enc2; press right");
    assert_eq!(player.title(), "Swarm 1");
    player.does("press left; press home; press enc1; turn 1 3");
    assert_eq!(player.value("osc1.unison"), "4");
}

fn picture_differs(one: &FrameBuffer, other: &FrameBuffer) -> bool {
    one.changes_since(other).iter().any(|Region { y, .. }| (48..160).contains(y))
}

#[test]
fn pictures_follow_the_values_and_the_playing() {
    for (page, turn) in [
        ("Osc 1: Wave", "turn 3 30"),
        ("Osc 1: Unison", "turn 1 8"),
        ("Warp 1", "turn 1 -30"),
        ("Filter 1", "turn 1 1"),
        ("Amp", "turn 3 -40"),
        ("LFO 1", "turn 1 2"),
        ("EQ", "turn 1 10"),
        ("Delay", "turn 3 30"),
        ("Steps: Note", "turn 4 5"),
        ("Part 1: Keys", "turn 1 60"),
    ] {
        let mut player = Player::new();
        let before = player.opens(page).frame();
        assert!(picture_differs(&before, &player.does(turn).frame()), "{page}");
    }
    for page in ["Amp", "Filter 1", "Voice"] {
        let mut player = Player::new();
        let still = player.opens(page).frame();
        assert!(!picture_differs(&still, &player.does("wait 60").frame()), "{page} moves in silence");
        assert!(picture_differs(&still, &player.does("midi 90 3c 64; wait 100").frame()), "{page}");
    }
}

#[test]
fn the_header_s_meter_lights_with_a_note() {
    let mut player = Player::new();
    let bars = |player: &Player| {
        let frame = player.frame();
        [8, 14].map(|y| frame.pixels()[y * WIDTH + 284])
    };
    let (dark, lit) = (bars(&player), bars(player.does("midi 90 3c 64; wait 100")));
    assert!(dark[0] != lit[0] && dark[1] != lit[1]);
}

#[test]
fn long_and_foreign_names_stay_out_of_the_meters_and_the_controls() {
    let mut player = Player::new();
    let plain = player.opens("Amp").frame();
    for name in ["W".repeat(60), "Хор ночной さくら 🎹 e\u{301} \u{202e}مرحبا".repeat(2)] {
        let sound = Sound { name, ..Default::default() };
        player.runner.editor.load_sound(0, sound).unwrap();
        let changes = player.frame().changes_since(&plain);
        assert!(
            !changes.is_empty()
                && changes.iter().all(|region| region.y < 24 && region.x + region.width <= 232),
            "{changes:?}"
        );
    }
}

#[test]
fn after_any_mashing_home_is_reached_and_no_note_is_left_on() {
    let mut player = Player::new();
    player.runner.ui.status.sticks = vec![player.data.path().into()];
    let mut notes = 0;
    for step in 0..4000 {
        let [kind, which, amount, _] = hash(step).to_le_bytes().map(usize::from);
        let button = Button::ALL[which % Button::ALL.len()];
        let action = match kind % 16 {
            0 => Action::Hold(button),
            1..=3 => Action::Release(button),
            4..=10 => Action::Press(button),
            11 => Action::Pot { pot: Pot::Macro(which % Pot::MACROS), position: amount as f32 / 255.0 },
            _ => Action::Turn { encoder: which % ENCODERS, detents: amount as i32 % 9 - 4 },
        };
        send(&mut player, &action);
        for note in player.runner.ui.take_notes() {
            notes += if matches!(note, crate::midi::Message::NoteOn { .. }) { 1 } else { -1 };
        }
        if step % 16 == 0 {
            player.does("wait 6").frame();
        }
    }
    Button::ALL.into_iter().for_each(|button| player.runner.input(Input::Button { button, is_down: false }));
    [Action::Hold(Button::Shift), Action::Press(Button::Home), Action::Release(Button::Shift)]
        .iter()
        .for_each(|action| send(&mut player, action));
    assert_eq!(notes, player.runner.ui.take_notes().len() as i32);
    assert_eq!(player.does("press home; press home").title(), "Home");
}
