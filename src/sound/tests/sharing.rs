//! A folder that is changed by hand or by another instance, or is very full.

use super::{Scratch, sound};
use crate::formats::testing::{assert_refused, harmonic_table};
use crate::param::{FileKind, Osc, Pitch};
use crate::sound::{Clash, Collection, LastState, Library, Settings};

#[test]
fn a_file_that_appeared_after_the_start_is_not_replaced_until_it_has_been_listed() {
    let scratch = Scratch::new();
    let mut library = scratch.library();
    scratch.write("data/sounds/128-pad.toml", "name = 'Pad'\nvoices = 3");
    let before = scratch.files("data");
    assert_refused(library.save(sound("Pad", "")), &["`Pad` has appeared"]);
    assert!(scratch.files("data") == before && library.find(Collection::Sounds, "Pad").is_some());
    library.save(sound("Pad", "")).unwrap();
    assert_eq!(scratch.files("data/trash")[0].1, before[0].1);
}

#[test]
fn two_instances_keep_each_others_sounds_numbers_and_stars() {
    let scratch = Scratch::new();
    std::thread::scope(|scope| {
        for (mut library, letter) in [(scratch.library(), 'a'), (scratch.library(), 'b')] {
            scope.spawn(move || {
                for name in (0..10).map(|number| format!("{letter}{number}")) {
                    library.save(sound(&name, "")).unwrap();
                    library.set_favourite(Collection::Sounds, &name, true).unwrap();
                }
            });
        }
    });
    let numbers: Vec<u32> =
        scratch.names("data/sounds").iter().map(|name| name[..3].parse().unwrap()).collect();
    assert_eq!(numbers, Vec::from_iter(128..148));
    assert_eq!(
        scratch.library().entries(Collection::Sounds).iter().filter(|entry| entry.is_favourite).count(),
        20
    );
}

#[test]
fn two_instances_keep_each_others_settings_and_one_has_the_state() {
    let scratch = Scratch::new();
    let [first, second] = [scratch.library(), scratch.library()];
    for (library, param) in [(&first, Pitch::Tune), (&second, Pitch::Transpose)] {
        let mut settings = Settings::default();
        settings.patch.values.set(param, 5.0);
        library.amend_settings(&Settings::default(), &settings).unwrap();
    }
    assert_eq!([Pitch::Tune, Pitch::Transpose].map(|param| first.settings().values[param]), [5.0; 2]);
    first.save_last_state(&LastState::default()).unwrap();
    assert_refused(second.save_last_state(&LastState::default()), &["another Tutti"]);
    drop(first);
    assert_refused(second.save_last_state(&LastState::default()), &["another Tutti"]);
    scratch.library().save_last_state(&LastState::default()).unwrap();
}

#[test]
fn a_sound_that_starts_from_another_is_called_after_its_file() {
    let scratch = Scratch::new();
    scratch.write("data/sounds/mine.toml", "from = 'init'\nvoices = 3");
    assert_eq!(scratch.programs(), [(128, "mine".into())]);
    assert!(scratch.library().find(Collection::Sounds, "init").unwrap().is_factory());
}

#[test]
fn a_file_beside_a_sound_in_the_library_is_found_and_restored() {
    let (scratch, blank) = (Scratch::new(), Scratch::new());
    scratch.write("data/sounds/mine.toml", "osc1.table = 'wave.wav'");
    scratch.write("data/sounds/wave.wav", harmonic_table(2));
    blank.library().restore(&scratch.library().backup(&scratch.path("stick")).unwrap(), Clash::Keep).unwrap();
    std::fs::remove_dir_all(scratch.path("stick")).unwrap();
    for library in [scratch.library(), blank.library()] {
        let table = library.locate(FileKind::Table, library.sound("mine").unwrap().patch.text(Osc::Table));
        assert_eq!(std::fs::read(table.unwrap()).unwrap(), harmonic_table(2));
    }
}

#[test]
fn a_sound_saved_after_the_last_number_fills_a_gap_and_takes_no_performances() {
    let scratch = Scratch::new();
    scratch.write("data/sounds/12799-last.toml", "name = 'Last'");
    scratch.write("data/sounds/12800-beyond.toml", "name = 'Beyond'");
    let mut library = scratch.library();
    library.save(sound("New", "")).unwrap();
    let numbers =
        ["New", "Beyond"].map(|name| library.find(Collection::Sounds, name).unwrap().midi_program());
    assert_eq!(numbers, [Some(128), None]);
}

#[test]
fn a_large_library_loads_a_sound_by_name_before_it_is_read() {
    let scratch = Scratch::new();
    for number in 128..500 {
        scratch.write(&format!("data/sounds/{number}-pad-{number}.toml"), format!("name = 'Pad {number}'"));
    }
    scratch.write("data/sounds/500-odd.toml", "name = 'Other'");
    let library = Library::open_lazily(Some(scratch.path("data")));
    assert!(["Pad 300", "init"].iter().all(|name| library.stored_sound(name).is_some()));
    assert!(!library.has_read(Collection::Sounds) && library.sound("Other").is_ok());
    assert_eq!(library.entries(Collection::Sounds), scratch.library().entries(Collection::Sounds));
}

#[test]
fn an_instruments_samples_travel_with_a_backup_and_an_export() {
    use crate::formats::instrument::{Bank, testing::write_sfz};
    let (home, elsewhere, stick) =
        (Scratch::new(), [Scratch::new(), Scratch::new(), Scratch::new()], tempfile::tempdir().unwrap());
    let (source, mut library) = (tempfile::tempdir().unwrap(), home.library());
    let loose = write_sfz(source.path(), "<region> sample=440.wav");
    library.import_bank(&loose, source.path(), &|_| {}).unwrap();
    let mut unsaved = library.sound("test").unwrap();
    unsaved.patch.assign(&format!("osc1.source={}", loose.display())).unwrap();
    let exports =
        [library.sound("test").unwrap(), unsaved].map(|sound| library.export(&sound, stick.path()).unwrap());
    let backup = library.backup(stick.path()).unwrap();
    drop((home, source));

    elsewhere[0].library().restore(&backup, crate::sound::Clash::Keep).unwrap();
    exports
        .iter()
        .zip(&elsewhere[1..])
        .for_each(|(export, other)| _ = other.library().import_item(export).unwrap());
    for library in elsewhere.iter().map(Scratch::library) {
        let (_, kind, name) = library
            .sound("test")
            .unwrap()
            .patch
            .files()
            .into_iter()
            .find(|(.., name)| name.ends_with(".zip"))
            .unwrap();
        let mut bank = Bank::open(&library.locate(kind, &name).unwrap(), "/".as_ref()).unwrap();
        let sample = bank.instrument(0).unwrap().samples.remove(0);
        assert_eq!(bank.sample(&sample).unwrap().0.frames(), 48000);
    }
}
