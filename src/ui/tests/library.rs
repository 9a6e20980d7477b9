//! Browsing, saving, set lists and importing.

use super::{Player, switch_on, switch_on_with};
use crate::editor::{LibraryRequest, Mode, Operation, Reason};
use crate::formats::testing::{harmonic_table, wav};
use crate::sound::testing::{Scratch, sound};
use crate::sound::{Collection, Item, Library, Performance, SetList, Step};
use crate::ui::header;
use tempfile::TempDir;

const NETWORK: &str = "anchor a 0 0 0\nanchor b 0.2 0 0\nmass m 0.1 0 0 0.004\n\
    spring a m 9000\nspring m b 9000\nexciter m 0 0 1\npickup m 0 0 1\n";

impl Player {
    pub(super) fn with_sounds(names: &[&str]) -> Self {
        let mut player = Self::new();
        for name in names {
            player.runner.editor.save_sound(0, name, "mine").unwrap();
        }
        player
    }

    pub(super) fn library(&self) -> Library {
        Library::open(Some(self.data.path().into()))
    }

    /// With an editor that keeps its state, and a stick that has a table and a scale on it.
    fn live() -> (Self, TempDir) {
        let (mut player, stick) = (Self::new(), tempfile::tempdir().unwrap());
        std::fs::write(stick.path().join("wave.wav"), harmonic_table(1)).unwrap();
        std::fs::write(stick.path().join("fifths.scl"), "Fifths\n2\n3/2\n2/1\n").unwrap();
        player.runner = switch_on(player.data.path(), Mode::Live);
        player.runner.ui.status.sticks = vec![stick.path().into()];
        (player, stick)
    }

    /// With "Three" loaded, and the closed set list "Gig" of "One" and "Two".
    pub(super) fn with_set_list() -> Self {
        let mut player = Self::with_sounds(&["One", "Two", "Three"]);
        let steps = ["One", "Two"].map(|name| Step::of(Collection::Sounds, name)).into();
        player
            .runner
            .editor
            .request(LibraryRequest::Save(Item::SetList(SetList { name: "Gig".into(), steps }), None))
            .unwrap();
        player
    }

    /// Drops a file on the browser's page, and waits for whatever comes of it.
    fn drops(&mut self, name: &str, bytes: impl AsRef<[u8]>) -> &mut Self {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join(name);
        std::fs::write(&path, bytes).unwrap();
        let _shown = self.runner.ui.import(&mut self.runner.editor, &path, crate::ui::Destination::Likeliest);
        while self.does("wait 60").runner.editor.is_loading() {}
        self
    }

    /// What the next start would play if the power went now.
    fn kept(&mut self) -> Performance {
        while self.runner.editor.is_loading() {
            self.does("wait 20");
        }
        self.runner.editor.flush().unwrap();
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
fn home_brings_back_the_edits_from_any_of_the_library_s_lists() {
    let mut player = Player::with_sounds(&["One", "Two"]);
    let edited = player.opens("Amp").does("turn 3 -50").runner.editor.performance().clone();
    for way in ["press right", "press right; turn 2 1", "press right; press right"] {
        assert_eq!(player.does("press browse; turn 2 -1").name(), "One");
        assert!(*player.does(way).does("press home").runner.editor.performance() == edited, "{way}");
    }
}

#[test]
fn replace_after_a_program_change_saves_the_sound_that_save_was_opened_for() {
    let mut player = Player::with_sounds(&["One"]);
    let edited = player.opens("Amp").does("turn 3 -50").view().sound().unwrap().patch.clone();
    player.does("shift browse; midi c0 7f; wait 40; press enc4; press enc3");
    assert_eq!((player.name(), player.library().sound("One").unwrap().patch), ("init", edited));
}

#[test]
fn drop_step_and_add_step_are_undone() {
    let mut player = Player::with_set_list();
    let whole = player.library().set_list("Gig").unwrap();
    player.opens("Set list").does("turn 1 1");
    for key in ["press enc3", "press enc4"] {
        assert_ne!(player.does(key).library().set_list("Gig").unwrap(), whole);
        assert_eq!(player.does("shift left").library().set_list("Gig").unwrap(), whole);
    }
}

#[test]
fn browse_lists_the_factory_s_further_sounds_after_the_players() {
    let (mut player, scratch) = (Player::new(), Scratch::new());
    scratch.library().save(sound("Mine", "")).unwrap();
    player.runner = switch_on_with(scratch.library_with_large_factory(), Mode::Offline);
    player.runner.editor.apply(Operation::Recall(Collection::Sounds, "Sound 127".into())).unwrap();
    assert_eq!(player.does("press browse; turn 2 1").name(), "Mine");
    assert_eq!(player.does("turn 2 1; press enc2").name(), "Sound 128");
}

#[test]
fn a_star_lasts_and_narrows_the_list_and_deleting_asks_first() {
    let mut player = Player::with_sounds(&["One", "Two"]);
    player.does("press browse; press enc1; turn 1 1");
    assert!(player.library().find(Collection::Sounds, "Two").unwrap().is_favourite);
    assert_eq!(player.controls().columns[1].take().unwrap().readout.value, "1/1");
    assert!(player.does("press enc3; press enc3").library().find(Collection::Sounds, "Two").is_some());
    assert!(player.does("press enc3; press enc4").library().find(Collection::Sounds, "Two").is_none());
}

#[test]
fn a_name_is_spelt_and_overwriting_asks_first() {
    let mut player = Player::with_sounds(&["Añ"]);
    player.opens("Amp").does("turn 3 -50; shift browse; press enc4; press enc1");
    assert_eq!(player.library().sound("Añ").unwrap().patch, Default::default());
    player.does("press enc4; press enc3");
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
    player.runner.fix_chapters();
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
    assert_eq!(steps.iter().map(Step::title).collect::<Vec<_>>(), ["One", "Two"]);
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
    player.runner.ui.status.sticks = vec![stick.path().into()];

    player.opens("Import").does("press enc2; press enc2; wait 60");
    assert!(player.value("osc1.table").ends_with("Glas ü.wav") && player.view().playing().keys != 0);
    assert!(player.does("turn 2 1").message().contains("torn.wav"));
    player.does("press home; wait 60");
    assert!(!player.is_edited() && player.view().playing().keys == 0);

    player.opens("Import").does("press enc2; press enc4");
    assert!(player.message().starts_with("Imported"), "{}", player.message());
    drop(stick);
    player.does("shift browse; press enc4");
    let mut later = switch_on(player.data.path(), Mode::Offline);
    later.editor.apply(Operation::Recall(Collection::Sounds, player.name().into())).unwrap();
    assert!(later.editor.sound(0).unwrap().patch.files()[0].2.to_lowercase().starts_with("glas"));
}

#[test]
fn a_file_that_cannot_be_read_is_listed_and_says_why() {
    let (mut player, stick) = (Player::new(), tempfile::tempdir().unwrap());
    std::fs::write(stick.path().join("memo.m4a"), b"\0\0\0\x20ftypM4A ").unwrap();
    std::fs::write(stick.path().join("pad.fxp"), "CcnK").unwrap();
    std::fs::write(stick.path().join("unnamed"), harmonic_table(1)).unwrap();
    player.runner.ui.status.sticks = vec![stick.path().into()];
    player.opens("Import");
    for (gestures, said) in [
        ("press enc4", "memo.m4a: it is cut short"),
        ("turn 2 1; press enc4", "pad.fxp: it is not a WAV"),
        ("turn 2 1; press enc4", "Imported"),
        (
            "turn 1 100; press enc2",
            "pad.fxp: Tutti reads a sound only from a .toml or .sfz or .sf2 or .sf3 or .zip or .syx file",
        ),
        ("turn 1 -2; press enc4", "pad.fxp: Tutti reads a scale only from a .scl or .ascl or .tun file"),
    ] {
        assert!(player.does(gestures).message().contains(said), "{}", player.message());
    }
}

#[test]
fn unsaved_edits_are_back_at_power_on() {
    let mut player = Player::new();
    player.runner = switch_on(player.data.path(), Mode::Live);
    player.opens("Amp").does("turn 3 -50").opens("Panel").does("turn 2 -10");
    player.runner.editor.flush().unwrap();
    player.runner = switch_on(player.data.path(), Mode::Live);
    player.runner.editor.resume(Default::default());
    assert_eq!([player.value("amp.sustain"), player.value("panel.brightness")], ["0.5", "0.7"]);
    assert!(player.is_edited());
}

#[test]
fn a_power_cut_during_a_preview_or_a_comparison_costs_no_edit() {
    let (mut player, _stick) = Player::live();
    let edited = player.opens("Amp").does("turn 3 -50").kept();
    for (page, trial) in
        [("Amp", "hold shift; hold mod; release shift"), ("Sounds", "turn 2 -1"), ("Import", "press enc2")]
    {
        assert!(player.opens(page).does(trial).kept() == edited, "{page}");
        assert!(*player.runner.editor.performance() != edited, "{page}");
        assert!(player.does("release mod; press home").kept() == edited, "{page}");
    }
    let chosen = player.opens("Sounds").does("turn 2 -1; press enc2").kept();
    assert!(chosen != edited && chosen == *player.runner.editor.performance());
}

#[test]
fn a_previewed_scale_is_neither_stored_nor_copied_in() {
    let (mut player, _stick) = Player::live();
    // The last three targets are the scale, the keyboard map and a whole sound.
    player.opens("Import").does("turn 1 100; turn 1 -2; press enc2").kept();
    assert!(player.value("tuning.scale").ends_with("fifths.scl"));
    assert!(!["settings.toml", "scales"].iter().any(|name| player.data.path().join(name).exists()));
    assert_eq!(player.does("press home").value("tuning.scale"), "");
}

#[test]
fn undoing_or_cancelling_a_load_made_during_the_demo_leads_to_the_players_edits() {
    let mut player = Player::with_sounds(&["One", "Two"]);
    let edited = player.opens("Amp").does("turn 3 -50").runner.editor.performance().clone();
    for script in ["press right; shift left", "press browse; turn 2 1; press home"] {
        let demo = Performance { name: "Show".into(), ..Performance::default() };
        player.does("press home").runner.editor.start_demo(demo).unwrap();
        assert!(*player.does(script).runner.editor.performance() == edited, "{script}");
        assert!(player.is_edited() && !player.runner.editor.is_set_aside_for(Reason::Demo), "{script}");
    }
}

#[test]
fn left_and_right_go_past_a_sound_whose_file_is_missing() {
    let mut player = Player::with_sounds(&["One"]);
    for item in [sound("Two", "osc1.table=gone.wav"), sound("Three", "")] {
        player.runner.editor.request(LibraryRequest::Save(item, None)).unwrap();
    }
    assert!(player.does("wait 20; press right").message().contains("gone.wav"));
    assert_eq!(player.does("press right").name(), "Three");
    assert_eq!(player.does("press left; press left").name(), "One");
}

#[test]
fn a_damaged_set_list_hides_no_other() {
    let mut player = Player::new();
    for name in ["Alpha", "Beta", "Gamma"] {
        let list = SetList { name: name.into(), steps: Vec::new() };
        player.runner.editor.request(LibraryRequest::Save(Item::SetList(list), None)).unwrap();
    }
    let mut files = player.data.path().join("set-lists").read_dir().unwrap().map(|file| file.unwrap());
    let beta = files.find(|file| file.file_name().to_string_lossy().to_lowercase().contains("beta")).unwrap();
    std::fs::write(beta.path(), "steps = [").unwrap();
    player.opens("Set list");
    for (turn, open) in [("turn 1 1", "Alpha"), ("turn 1 1", "Gamma"), ("turn 1 -1", "Alpha")] {
        assert_eq!(player.does(turn).runner.editor.set_list().unwrap().0.name, open);
    }
    assert!(player.message().to_lowercase().contains("beta"));
}

#[test]
fn opening_a_set_list_loads_its_first_step_and_undo_brings_back_the_edits() {
    let mut player = Player::with_set_list();
    player.opens("Amp").does("turn 3 -50");
    assert_eq!(player.opens("Set list").does("turn 1 1").name(), "One");
    assert_eq!(player.does("shift left").value("amp.sustain"), "0.5");
    assert_eq!(player.does("shift right; press home; press right").name(), "Two");
}

#[test]
fn a_set_list_that_is_opened_to_add_a_step_gets_the_sound_that_was_loaded() {
    let mut player = Player::with_set_list();
    assert_eq!(player.opens("Set list").does("turn 1 1; press enc3").name(), "Three");
    let steps = player.library().set_list("Gig").unwrap().steps;
    assert_eq!(steps.iter().map(Step::title).collect::<Vec<_>>(), ["One", "Three", "Two"]);
}

#[test]
fn home_names_a_performance_and_its_header_the_part_s_sound() {
    let mut player = Player::with_sounds(&["One"]);
    assert_eq!(player.view().headline(), "One");
    let mut split = player.runner.editor.performance().clone();
    (split.name, split.parts[1]) = ("Split".into(), Some(Default::default()));
    player.runner.editor.load_and_wait(split).unwrap();
    assert_eq!([player.view().headline(), &header::origin(player.view())], ["Split", "One"]);
}

#[test]
fn a_preview_chooses_the_kind_that_plays_the_file_and_leaving_puts_it_back() {
    let (mut player, stick) = (Player::new(), tempfile::tempdir().unwrap());
    let tone: Vec<f32> = (0..9000).map(|n| 0.5 * (0.05 * n as f32).sin()).collect();
    std::fs::write(stick.path().join("tone.wav"), wav(&[], &tone)).unwrap();
    std::fs::write(stick.path().join("bead.springs"), NETWORK).unwrap();
    player.runner.ui.status.sticks = vec![stick.path().into()];
    let before = player.runner.editor.document().clone();
    let targets: Vec<_> = crate::param::Param::all()
        .filter(|param| param.row().file.is_some() && param.row().format == crate::param::Format::One)
        .collect();
    for (target, kind, choice) in [
        ("osc2.table", "osc2.kind", "swarm"),
        ("osc1.source", "osc1.kind", "spectral"),
        ("body.network", "body.kind", "springs"),
        ("body.impulse", "body.kind", "impulse"),
        ("reverb.impulse", "reverb.kind", "convolution"),
    ] {
        let place = targets.iter().position(|param| param.to_string() == target).unwrap();
        player.opens("Import").does("turn 1 -100");
        for _ in 0..place {
            player.does("turn 1 1");
        }
        assert_eq!(player.does("press enc2").value(kind), choice, "{target}: {}", player.message());
        assert!(*player.does("press home").runner.editor.document() == before, "{target}");
    }
}

#[test]
fn an_import_chooses_its_kind_only_if_it_succeeds_and_is_one_step_of_undo() {
    for mode in [Mode::Offline, Mode::Live] {
        let mut player = Player::new();
        player.runner = switch_on(player.data.path(), mode);
        assert_eq!(player.drops("torn.springs", "mass").value("body.kind"), "off");
        assert_eq!(player.drops("bead.springs", NETWORK).value("body.kind"), "springs");
        player.does("shift left");
        assert_eq!([player.value("body.kind"), player.value("body.network")], ["off", ""]);
    }
}

#[test]
fn a_dropped_file_of_no_known_kind_is_refused_by_its_name() {
    let mut player = Player::new();
    assert!(player.drops("song.pdf", b"%PDF").message().starts_with("song.pdf: only WAV"));
    assert_eq!(
        player.drops("song.mid", crate::formats::midi_file::write([(0.0, [0x90, 60, 1])], 90.0)).message(),
        "Imported song.mid"
    );
    assert_eq!(player.drops("mine.TOML", "format = 1\nname = 'Dropped'").name(), "Dropped");
}

#[test]
fn instruments_and_folders_are_imported_from_a_stick_and_read_nothing_outside_it() {
    use crate::formats::instrument::testing::{write_sfz, write_wav};
    let (mut player, outer) = (Player::new(), tempfile::tempdir().unwrap());
    let (stick, tone) = (outer.path().join("stick"), crate::dsp::measure::sine(440.0, 0.5, 48000));
    ["private.wav", "stick/Harp/A4.wav"]
        .into_iter()
        .for_each(|name| write_wav(&outer.path().join(name), &tone));
    std::fs::create_dir(stick.join("Programs")).unwrap();
    write_sfz(&stick.join("Programs"), "<region> sample=../Harp/A4.wav eq1_gain=2");
    std::fs::write(stick.join("Programs/thief.sfz"), "<region> sample=../../private.wav").unwrap();
    player.runner.ui.status.sticks = vec![stick];

    player.opens("Import").does("turn 1 100; press enc4");
    assert_eq!((player.message(), player.name()), ("Imported Harp", "Harp"));
    assert_eq!(player.does("turn 2 1; press enc2; press enc4").message(), "Imported test, without eqN_gain");
    assert!(player.does("turn 2 1; press enc4").message().contains("lies outside"));
    drop(outer);
    assert_eq!((player.name(), player.value("osc1.source").as_str()), ("test", "test.zip"));
    assert!(player.does("midi 90 3c 64; wait 100").view().state.live.peaks[0] > 0.01);
}

#[test]
fn an_imported_recording_switches_on_what_its_file_has() {
    let (mut player, fixture) = (Player::new(), crate::formats::testing::fixture("loops/kept-chunks.flac"));
    let into = player.runner.editor.selection(0);
    // That file is too short to analyse, so another is played.
    let choices =
        crate::sound::choices_that_suit(crate::param::Param::named("osc1.source").unwrap(), &fixture);
    player
        .runner
        .editor
        .apply(Operation::PlayFile(
            into,
            crate::param::Param::named("osc1.source").unwrap(),
            "flute".into(),
            choices,
        ))
        .unwrap();
    assert_eq!(
        ["kind", "stereo", "root", "loop"].map(|id| player.value(&format!("osc1.{id}"))),
        ["spectral", "on", "file", "file"]
    );
}
