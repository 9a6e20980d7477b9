use super::{Pace, Stage, stocked};
use crate::formats::testing::fixture;
use crate::param::{Osc, Pitch};
use crate::sound::testing::Desk;
use crate::sound::{Clash, Library, Performance, Shelf};
use std::fs;
use std::time::{Duration, Instant};

#[test]
fn the_last_sound_its_edits_the_step_and_the_settings_are_kept_without_a_tidy_exit() {
    let desk = stocked();
    let mut stage = Stage::new(&desk, Pace::Live);
    stage.rack.recall(Shelf::SetLists, "Show").unwrap();
    stage.rack.step(1).unwrap();
    stage.rack.set(0, Osc::Octave, -1.0);
    stage.rack.set(0, Pitch::Transpose, -12.0);
    let start = Instant::now();
    while desk
        .library()
        .last_state()
        .unwrap()
        .is_none_or(|state| state.performance != *stage.rack.performance())
    {
        assert!(stage.settle().is_empty() && start.elapsed() < Duration::from_secs(60));
        std::thread::sleep(Duration::from_millis(20));
    }
    let mut next = Stage::new(&desk, Pace::Offline);
    assert!(next.settle().is_empty() && next.rack.is_edited(0) && next.rack.set_list().unwrap().1 == 1);
    next.assert_plays(330.0);
}

#[test]
fn a_damaged_state_or_settings_file_never_stops_the_start() {
    let states: [&[u8]; 5] =
        [b"", &[0; 4096], b"format = 1\n[part1.sou", b"format = 7", b"part1.sound.osc1.table = 'gone.wav'"];
    for state in states {
        let desk = Desk::new();
        desk.write("data/state.toml", state);
        desk.write("data/settings.toml", "master.tune = ");
        let before = desk.files("data");
        let mut stage = Stage::new(&desk, Pace::Live);
        assert_eq!(stage.settle().len(), 2);
        stage.assert_plays(440.0);
        drop(stage);
        assert_eq!(desk.files("data"), before);
    }
}

#[test]
fn a_disk_that_refuses_the_state_is_reported_once_and_the_edits_stay() {
    let desk = Desk::new();
    let mut stage = Stage::new(&desk, Pace::Live);
    desk.write("data", "a file in the folder's place");
    stage.rack.set(0, Osc::Octave, 1.0);
    let mut problems = Vec::new();
    while problems.is_empty() {
        problems = stage.settle();
        std::thread::sleep(Duration::from_millis(2));
    }
    assert!(problems[0].contains("state.toml") && stage.rack.save_sound(0, "Mine", "").is_err());
    assert!(stage.settle().is_empty() && stage.rack.is_edited(0));
    fs::remove_file(desk.path("data")).unwrap();
    stage.rack.flush().unwrap();
    Stage::new(&desk, Pace::Offline).assert_plays(880.0);
}

#[test]
fn a_sound_from_the_command_line_replaces_the_last_state_only_once_it_is_changed() {
    let desk = stocked();
    Stage::new(&desk, Pace::Live).rack.set(0, Osc::Octave, 1.0);
    let kept = || desk.library().last_state().unwrap().unwrap().performance;
    let (edited, mut stage) = (kept(), Stage::new(&desk, Pace::Live));
    stage.rack.start_with(Performance::solo(desk.library().sound("Two").unwrap())).unwrap();
    stage.rack.set(0, Pitch::Tune, 5.0);
    stage.settle();
    stage.rack.flush().unwrap();
    assert!(kept() == edited && stage.rack.is_as_started());
    stage.rack.set(0, Osc::Octave, -1.0);
    stage.rack.flush().unwrap();
    assert!(kept().title() == "Two" && !stage.rack.is_as_started());
}

#[test]
fn settings_from_the_command_line_are_not_kept() {
    let desk = Desk::new();
    let mut stage = Stage::new(&desk, Pace::Live);
    let mut settings = stage.rack.settings().clone();
    settings.values.set(Pitch::Transpose, 12.0);
    stage.rack.use_settings(settings).unwrap();
    stage.rack.set(0, Pitch::Tune, 5.0);
    drop(stage);
    assert_eq!(
        [Pitch::Transpose, Pitch::Tune].map(|param| desk.library().settings().values[param]),
        [0.0, 5.0]
    );
}

#[test]
fn a_backup_restored_on_a_blank_unit_renders_identically() {
    let (old, new) = (Desk::new(), Desk::new());
    let backup = Library::open(Some(fixture("release-0.1"))).backup(&new.path("stick")).unwrap();
    new.library().restore(&backup, Clash::Keep).unwrap();
    fs::remove_dir_all(backup).unwrap();
    std::os::unix::fs::symlink(fixture("release-0.1"), old.path("data")).unwrap();
    let render = |desk: &Desk| {
        let mut stage = Stage::new(desk, Pace::Offline);
        stage.rack.recall(Shelf::SetLists, "Friday").unwrap();
        stage.rack.step(1).unwrap();
        stage.rig.note(48).note(64).stereo(0.1)
    };
    let audio = render(&old);
    assert!(crate::dsp::measure::peak(&audio[0]) > 0.05 && render(&new) == audio);
}

#[test]
fn an_exit_during_a_load_keeps_the_edits_made_before_it() {
    let desk = stocked();
    let mut stage = Stage::new(&desk, Pace::Live);
    stage.rack.set(0, Osc::Octave, 1.0);
    stage.rack.set_text(0, Osc::Table, "Two.wav").unwrap();
    assert!(stage.rack.is_loading());
    drop(stage);
    Stage::new(&desk, Pace::Offline).assert_plays(880.0);
}
