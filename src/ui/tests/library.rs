//! Browsing, saving, set lists and importing.

use super::{Player, switch_on};
use crate::formats::testing::harmonic_table;
use crate::sound::testing::sound;
use crate::sound::{Library, Performance, SetList, Shelf};
use crate::synth::Pace;
use tempfile::TempDir;

impl Player {
    fn with_sounds(names: &[&str]) -> Self {
        let mut player = Self::new();
        for name in names {
            player.rehearsal.rack.save_sound(0, name, "mine").unwrap();
        }
        player
    }

    fn library(&self) -> Library {
        Library::open(Some(self.data.path().into()))
    }

    /// With a rack that keeps its state, and a stick that has a table and a scale on it.
    fn on_stage() -> (Self, TempDir) {
        let (mut player, stick) = (Self::new(), tempfile::tempdir().unwrap());
        std::fs::write(stick.path().join("wave.wav"), harmonic_table(1)).unwrap();
        std::fs::write(stick.path().join("fifths.scl"), "Fifths\n2\n3/2\n2/1\n").unwrap();
        player.rehearsal = switch_on(player.data.path(), Pace::Live);
        player.rehearsal.ui.status.sticks = vec![stick.path().into()];
        (player, stick)
    }

    /// What the next start would play if the power went now.
    fn kept(&mut self) -> Performance {
        while self.rehearsal.rack.is_loading() {
            self.does("wait 20");
        }
        self.rehearsal.rack.flush().unwrap();
        self.library().last_state().unwrap().unwrap().performance
    }
}

#[test]
fn browsing_loads_as_it_goes_and_home_brings_back_the_edited_sound() {
    let mut player = Player::with_sounds(&["One", "Two"]);
    player.opens("Amp").does("turn 3 -50; press browse; turn 1 2; turn 2 -1");
    assert_eq!((player.name(), player.is_edited()), ("One", false));
    player.does("press home");
    assert_eq!(
        (player.name(), player.is_edited(), player.value("amp.sustain").as_str()),
        ("Two", true, "0.5")
    );
    assert_eq!(player.does("press browse; turn 2 -1; press enc2").name(), "One");
    assert_eq!(player.does("shift left").value("amp.sustain"), "0.5");
    assert_eq!(player.does("press left").name(), "One");
}

#[test]
fn a_star_lasts_and_narrows_the_list_and_deleting_asks_first() {
    let mut player = Player::with_sounds(&["One", "Two"]);
    player.does("press browse; press enc1; turn 1 1");
    assert!(player.library().find(Shelf::Sounds, "Two").unwrap().is_favourite);
    assert_eq!(player.controls().columns[1].take().unwrap().readout.value, "1/1");
    assert!(player.does("press enc3; press enc3").library().find(Shelf::Sounds, "Two").is_some());
    assert!(player.does("press enc3; press enc4").library().find(Shelf::Sounds, "Two").is_none());
}

#[test]
fn a_name_is_spelt_and_overwriting_asks_first() {
    let mut player = Player::with_sounds(&["Añ"]);
    player.opens("Amp").does("turn 3 -50; shift browse; press enc4; press enc1");
    assert_eq!(player.library().sound("Añ").unwrap().patch, Default::default());
    player.does("press enc4; press enc4");
    assert_eq!(
        (player.library().sound("Añ").ok().as_ref(), player.is_edited()),
        (player.view().sound(), false)
    );
    player.does("shift browse; turn 2 1; turn 1 2; press enc2; turn 2 -2; press enc4");
    assert_eq!((player.message(), player.title().as_str()), ("Saved Bñ b", "Home"));
    player.does("shift browse; press enc1; press enc1; press enc1; press enc1; press enc1; press enc4");
    assert_eq!(player.message(), "It needs a name");
}

#[test]
fn saving_offers_the_whole_performance_from_a_part_s_page_and_not_from_the_partials() {
    let mut player = Player::new();
    for (page, offered) in [("Part 1", "All parts"), ("Partials 1", "Sound")] {
        let column = player.opens(page).does("shift browse").controls().columns[3].take();
        assert_eq!(column.unwrap().readout.value, offered);
    }
}

#[test]
fn a_set_list_is_built_reordered_and_stepped_from_home() {
    let mut player = Player::with_sounds(&["One", "Two"]);
    player.opens("Set list").does("press enc1; press enc4; press enc3; press left; press left; turn 2 -1; press right; press right; press enc3; turn 4 -1");
    let steps = player.library().set_list("Set").unwrap().steps;
    assert_eq!(steps.iter().map(|step| &step.name).collect::<Vec<_>>(), ["One", "Two"]);
    assert_eq!(player.does("press home; press right").name(), "Two");
    assert_eq!(player.does("press left").name(), "One");
    assert_eq!(player.does("press browse").title(), "Set list");
}

#[test]
fn a_table_is_previewed_without_a_trace_and_imported_for_good() {
    let (mut player, stick) = (Player::new(), tempfile::tempdir().unwrap());
    let folder = stick.path().join("tables");
    std::fs::create_dir(&folder).unwrap();
    std::fs::write(folder.join("Glas ü.wav"), harmonic_table(1)).unwrap();
    std::fs::write(folder.join("torn.wav"), "RIFF").unwrap();
    player.rehearsal.ui.status.sticks = vec![stick.path().into()];

    player.opens("Import").does("press enc2; press enc2; wait 60");
    assert!(player.value("osc1.table").ends_with("Glas ü.wav") && player.view().playing().keys != 0);
    assert!(player.does("turn 2 1").message().contains("torn.wav"));
    player.does("press home; wait 60");
    assert!(!player.is_edited() && player.view().playing().keys == 0);

    player.opens("Import").does("press enc2; press enc4");
    assert!(player.message().starts_with("Imported"), "{}", player.message());
    drop(stick);
    player.does("shift browse; press enc4");
    let mut later = switch_on(player.data.path(), Pace::Offline);
    later.rack.recall(Shelf::Sounds, player.name()).unwrap();
    assert!(later.rack.sound(0).unwrap().patch.files()[0].2.to_lowercase().starts_with("glas"));
}

#[test]
fn unsaved_edits_are_back_at_power_on() {
    let mut player = Player::new();
    player.rehearsal = switch_on(player.data.path(), Pace::Live);
    player.opens("Amp").does("turn 3 -50").opens("Panel").does("turn 2 -10");
    player.rehearsal.rack.flush().unwrap();
    player.rehearsal = switch_on(player.data.path(), Pace::Live);
    player.rehearsal.rack.resume(Default::default());
    assert_eq!([player.value("amp.sustain"), player.value("panel.brightness")], ["0.5", "0.7"]);
    assert!(player.is_edited());
}

#[test]
fn a_power_cut_during_a_preview_or_a_comparison_costs_no_edit() {
    let (mut player, _stick) = Player::on_stage();
    let edited = player.opens("Amp").does("turn 3 -50").kept();
    for (page, trial) in
        [("Amp", "hold shift; hold mod; release shift"), ("Sounds", "turn 2 -1"), ("Import", "press enc2")]
    {
        assert!(player.opens(page).does(trial).kept() == edited, "{page}");
        assert!(*player.rehearsal.rack.performance() != edited, "{page}");
        assert!(player.does("release mod; press home").kept() == edited, "{page}");
    }
    let chosen = player.opens("Sounds").does("turn 2 -1; press enc2").kept();
    assert!(chosen != edited && chosen == *player.rehearsal.rack.performance());
}

#[test]
fn a_previewed_scale_is_neither_stored_nor_copied_in() {
    let (mut player, _stick) = Player::on_stage();
    // The last three targets are the scale, the keyboard map and a whole sound.
    player.opens("Import").does("turn 1 100; turn 1 -2; press enc2").kept();
    assert!(player.value("tuning.scale").ends_with("fifths.scl"));
    assert!(!["settings.toml", "scales"].iter().any(|name| player.data.path().join(name).exists()));
    assert_eq!(player.does("press home").value("tuning.scale"), "");
}

#[test]
fn undoing_or_cancelling_a_load_made_during_the_demo_leads_to_the_players_edits() {
    let mut player = Player::with_sounds(&["One", "Two"]);
    let edited = player.opens("Amp").does("turn 3 -50").rehearsal.rack.performance().clone();
    for script in ["press right; shift left", "press browse; turn 2 1; press home"] {
        let demo = Performance { name: "Show".into(), ..Performance::default() };
        player.does("press home").rehearsal.rack.lend(demo).unwrap();
        assert!(*player.does(script).rehearsal.rack.performance() == edited, "{script}");
        assert!(player.is_edited() && !player.rehearsal.rack.is_lent(), "{script}");
    }
}

#[test]
fn left_and_right_go_past_a_sound_whose_file_is_missing() {
    let mut player = Player::with_sounds(&["One"]);
    for item in [sound("Two", "osc1.table=gone.wav"), sound("Three", "")] {
        player.rehearsal.rack.library_mut().save(item).unwrap();
    }
    assert!(player.does("press right").message().contains("gone.wav"));
    assert_eq!(player.does("press right").name(), "Three");
    assert_eq!(player.does("press left; press left").name(), "One");
}

#[test]
fn a_damaged_set_list_hides_no_other() {
    let mut player = Player::new();
    for name in ["Alpha", "Beta", "Gamma"] {
        let list = SetList { name: name.into(), steps: Vec::new() };
        player.rehearsal.rack.library_mut().save_set_list(&list).unwrap();
    }
    let mut files = player.data.path().join("set-lists").read_dir().unwrap().map(|file| file.unwrap());
    let beta = files.find(|file| file.file_name().to_string_lossy().to_lowercase().contains("beta")).unwrap();
    std::fs::write(beta.path(), "steps = [").unwrap();
    player.opens("Set list");
    for (turn, open) in [("turn 1 1", "Alpha"), ("turn 1 1", "Gamma"), ("turn 1 -1", "Alpha")] {
        assert_eq!(player.does(turn).rehearsal.rack.set_list().unwrap().0.name, open);
    }
    assert!(player.message().to_lowercase().contains("beta"));
}
