use super::{Scratch, sound};
use crate::formats::testing::{assert_refused, harmonic_table};
use crate::param::{FileKind, Framing, Osc};
use crate::sound::{Collection, Found, Library, Settings, browse, likely_kind};
use std::fs;

fn numbered(programs: &[(u32, &str)]) -> Vec<(u32, String)> {
    programs.iter().map(|&(program, name)| (program, name.into())).collect()
}

#[test]
fn opening_writes_nothing() {
    let scratch = Scratch::new();
    assert!(scratch.library().sound("INIT").is_ok() && !scratch.path("data").exists());
    assert_refused(Library::open(None).save(sound("Mine", "")), &["--data"]);
    assert_refused(scratch.library().resolve("inti"), &["`inti`", "`init`"]);
}

#[test]
fn program_numbers_never_shift_on_a_save_or_a_delete() {
    let scratch = Scratch::new();
    let mut library = scratch.library();
    ["Zither", "Mbira", "Alto"].into_iter().for_each(|name| drop(library.save(sound(name, "")).unwrap()));
    library.delete(Collection::Sounds, "Mbira").unwrap();
    library.save(sound("zither", "voices=3")).unwrap();
    library.save(sound("Bass", "")).unwrap();
    assert_eq!(scratch.programs(), numbered(&[(128, "zither"), (130, "Alto"), (131, "Bass")]));
    assert_eq!(library.entries(Collection::Sounds), scratch.library().entries(Collection::Sounds));
    assert!(library.at_midi_program(129).is_none() && library.at_midi_program(130).unwrap().name == "Alto");
}

#[test]
fn files_put_there_by_hand_keep_the_numbers_they_were_listed_with() {
    let scratch = Scratch::new();
    scratch.write("data/sounds/130-pad.toml", "name = 'Pad'");
    scratch.write("data/sounds/130-pad copy.toml", "name = 'Pad'");
    scratch.write("data/sounds/bell.TOML", "voices = 2");
    scratch.write("data/sounds/._bell.toml", [0, 5, 22, 7]);
    assert_eq!(scratch.programs(), numbered(&[(130, "Pad"), (131, "Pad 131"), (132, "bell")]));
    scratch.library().save(sound("Air", "")).unwrap();
    scratch.library().delete(Collection::Sounds, "Pad 131").unwrap();
    assert_eq!(scratch.programs(), numbered(&[(130, "Pad"), (132, "bell"), (133, "Air")]));
}

#[test]
fn a_name_never_escapes_the_library() {
    let scratch = Scratch::new();
    let long = "é".repeat(500);
    let names = [
        "../../escape",
        "/etc/passwd",
        "..",
        ".",
        "a/b\\c",
        "nul\0\nline",
        "CON",
        "日本語",
        "-rf *",
        "$(x)",
        &long,
    ];
    let mut library = scratch.library();
    let saved = names.map(|name| library.save(sound(name, "")).unwrap());
    assert_eq!(scratch.names("").len(), names.len());
    for name in scratch.names("") {
        let file = name.strip_prefix("data/sounds/").unwrap().strip_suffix(".toml").unwrap();
        assert!(
            file.len() < 60 && file.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-'),
            "{name}"
        );
    }
    assert_eq!(saved[0].name(), "../../escape");
    assert!(
        saved.iter().all(|item| scratch.library().item(Collection::Sounds, item.name()).unwrap() == *item)
    );
    assert_refused(library.save(sound(" \n", "")), &["needs a name"]);
}

#[test]
fn the_factory_s_sounds_cannot_be_replaced_or_deleted() {
    let mut library = Scratch::new().library();
    assert_refused(library.save(sound("Init", "voices=1")), &["factory"]);
    assert_refused(library.delete(Collection::Sounds, "init"), &["factory"]);
    assert_eq!(library.free_name(Collection::Sounds, "init"), "init 2");
}

#[test]
fn favourites_outlast_a_restart() {
    let scratch = Scratch::new();
    scratch.library().set_favourite(Collection::Sounds, "init", true).unwrap();
    assert!(scratch.library().find(Collection::Sounds, "init").unwrap().is_favourite);
    scratch.library().set_favourite(Collection::Sounds, "init", false).unwrap();
    assert!(!scratch.library().find(Collection::Sounds, "init").unwrap().is_favourite);
}

#[test]
fn a_damaged_sound_hides_no_other_and_keeps_its_number() {
    let scratch = Scratch::new();
    scratch.write("data/sounds/128-noise.toml", [0xff, 0, 0x80, 1]);
    scratch.write("data/sounds/129-good.toml", "name = 'Good'");
    scratch.write("data/sounds/130-empty.toml", "");
    scratch.write("data/sounds/131-cut.toml", "format = 1\nname = \"Cut Short\"\nosc1.ta");
    scratch.write("data/sounds/132-circle.toml", "from = 'circle'");
    scratch.write("data/favourites.toml", "sounds = [");
    let mut library = scratch.library();
    let problems = ["noise", "Good", "empty", "Cut Short"]
        .map(|name| library.find(Collection::Sounds, name).unwrap().problem.is_some());
    assert_eq!(problems, [true, false, true, true]);
    assert_refused(library.sound("Cut Short"), &["131-cut.toml", "line 3"]);
    assert_refused(library.sound(&library.at_midi_program(132).unwrap().name), &["132-circle.toml"]);
    library.save(sound("New", "")).unwrap();
    assert_eq!(library.find(Collection::Sounds, "New").unwrap().program, 133);
}

#[test]
fn a_file_from_a_newer_format_is_refused_by_name_and_never_overwritten() {
    let scratch = Scratch::new();
    scratch.write("data/sounds/128-next.toml", "format = 3\nname = 'Next Year'\nosc9.magic = 1");
    scratch.write("data/settings.toml", "format = 3");
    scratch.write("data/state.toml", "format = 3");
    let (before, mut library) = (scratch.files("data"), scratch.library());
    assert_refused(library.sound("Next Year"), &["128-next.toml", "format 3"]);
    assert_refused(library.save(sound("Next Year", "")), &["128-next.toml", "not overwritten"]);
    assert_refused(library.save_settings(&Settings::default()), &["settings.toml", "not overwritten"]);
    assert_refused(library.save_last_state(&Default::default()), &["state.toml", "not overwritten"]);
    assert_eq!(scratch.files("data"), before);
}

#[test]
fn settings_with_a_slip_are_set_aside_and_not_lost() {
    let scratch = Scratch::new();
    scratch.write("data/settings.toml", "master.tuen = 8");
    assert_refused(scratch.library().read_settings(), &["settings.toml", "line 1", "master.tune"]);
    scratch.library().save_settings(&Settings::default()).unwrap();
    assert_eq!(fs::read(scratch.path("data/settings.damaged")).unwrap(), b"master.tuen = 8");
}

#[test]
fn saving_copies_a_sound_s_files_once_and_replaces_none() {
    let scratch = Scratch::new();
    let mut library = scratch.library();
    let mut table_after_saving = |name: &str, file: &str, harmonic| {
        let path = scratch.write(file, harmonic_table(harmonic));
        library.save(sound(name, &format!("osc1.table={}", path.display()))).unwrap();
        library.sound(name).unwrap().patch.text(Osc::Table).to_owned()
    };
    assert_eq!(table_after_saving("One", "stick/Göng?.WAV", 2), "Gong.wav");
    assert_eq!(table_after_saving("Same", "stick/more/gong.wav", 2), "Gong.wav");
    assert_eq!(table_after_saving("Other", "stick/gong.wav", 3), "gong 2.wav");
    assert_eq!(
        scratch.files("data/tables"),
        [("Gong.wav".into(), harmonic_table(2)), ("gong 2.wav".into(), harmonic_table(3))]
    );
    assert!(library.materials(FileKind::Table).ends_with(&["gong 2.wav".into(), "Gong.wav".into()]));
}

#[test]
fn a_file_that_cannot_be_read_is_not_imported() {
    let scratch = Scratch::new();
    let import = |path: &str| scratch.library().import(FileKind::Table, &scratch.path(path), Framing::Auto);
    scratch.write("stick/cut.wav", &harmonic_table(1)[..500]);
    assert_refused(import("stick/cut.wav"), &["cut.wav", "cut short"]);
    assert_refused(import("stick/gone.wav"), &["gone.wav", "No such file"]);
    assert_refused(import("stick"), &["not a regular file"]);
    assert!(scratch.files("data").is_empty());
}

#[test]
fn a_stick_is_listed_in_any_letter_case() {
    let scratch = Scratch::new();
    for name in ["b.WAV", "A.Wt", "z/x.wav", "._b.WAV", "notes.pdf", "c.SCL"] {
        scratch.write(&format!("stick/{name}"), harmonic_table(1));
    }
    let listed = browse(&scratch.path("stick"), Some(FileKind::Table)).unwrap();
    let wanted =
        [("z", Found::Folder), ("A.Wt", Found::File), ("b.WAV", Found::File), ("notes.pdf", Found::Unknown)];
    assert_eq!(listed, wanted.map(|(name, found)| (scratch.path("stick").join(name), found)));
    let kinds =
        ["stick/b.WAV", "stick/c.SCL", "stick/notes.pdf"].map(|name| likely_kind(&scratch.path(name)));
    assert_eq!(kinds, [Some(FileKind::Table), Some(FileKind::Scale), None]);
}
