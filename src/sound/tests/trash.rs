use super::{Scratch, sound};
use crate::formats::testing::assert_refused;
use crate::sound::{Collection, SetList, Step};

#[test]
fn what_is_replaced_or_deleted_comes_back_byte_for_byte_at_its_number() {
    let scratch = Scratch::new();
    scratch.write("data/sounds/130-My Pad.toml", "voices = 3 # by hand");
    scratch.write("data/sounds/140-torn.toml", "name = 'Torn'\nosc1.ta");
    let (before, mut library) = (scratch.files("data/sounds"), scratch.library());
    library.save(sound("My Pad", "voices=9")).unwrap();
    library.delete(Collection::Sounds, "Torn").unwrap();
    let trash = scratch.library().trash();
    let listed: Vec<_> = trash.iter().map(|item| (item.name.as_str(), item.fate.word())).collect();
    assert_eq!(listed, [("Torn", "deleted"), ("My Pad", "replaced")]);
    trash.iter().for_each(|item| library.recover(item).unwrap());
    assert_eq!(scratch.files("data/sounds"), before);
    library.recover(&library.trash()[0]).unwrap();
    assert_eq!(library.item(Collection::Sounds, "My Pad").unwrap(), sound("My Pad", "voices=9"));
}

#[test]
fn the_last_hundred_are_kept_and_the_oldest_can_be_brought_back() {
    let scratch = Scratch::new();
    let (mut library, version) = (scratch.library(), |n: u32| sound("Pad", &format!("osc1.unison={n}")));
    (1..=103).for_each(|n| _ = library.save(version(n)).unwrap());
    library.save(version(103)).unwrap();
    let trash = library.trash();
    assert_eq!(trash.len(), 100);
    library.recover(&trash[99]).unwrap();
    assert_eq!(library.item(Collection::Sounds, "Pad").unwrap(), version(3));
}

#[test]
fn a_run_of_edits_to_a_set_list_takes_one_place_in_the_trash() {
    let scratch = Scratch::new();
    let step = Step::of(Collection::Sounds, "init");
    let list = |length| SetList { name: "Gig".into(), steps: vec![step.clone(); length] };
    scratch.library().save_set_list(&list(5)).unwrap();
    let mut library = scratch.library();
    (0..5).rev().for_each(|length| library.save_set_list(&list(length)).unwrap());
    assert_eq!(library.trash().len(), 1);
    library.recover(&library.trash()[0]).unwrap();
    assert_eq!(library.set_list("Gig").unwrap(), list(5));
}

#[test]
fn a_deleted_sounds_number_and_star_pass_to_no_other() {
    let scratch = Scratch::new();
    scratch.library().save(sound("Pad", "")).unwrap();
    scratch.library().set_favourite(Collection::Sounds, "Pad", true).unwrap();
    scratch.library().delete(Collection::Sounds, "Pad").unwrap();
    scratch.library().save(sound("Pad", "voices=2")).unwrap();
    let library = scratch.library();
    let entry = library.find(Collection::Sounds, "Pad").unwrap();
    assert_eq!((entry.program, entry.is_favourite), (129, false));
}

#[test]
fn a_file_is_unused_only_if_nothing_at_all_names_it() {
    let scratch = Scratch::new();
    for name in ["saved", "it's", "trashed", "torn", "state", "loaded", "spare", "late"] {
        scratch.write(&format!("data/tables/{name}.wav"), "");
    }
    scratch.write("data/sounds/140-torn.toml", "osc1.table = 'Torn.wav'\nosc1.ta");
    scratch.write("data/state.toml", "part1.sound.osc1.table = \"/elsewhere/tables/state.wav\"");
    let mut library = scratch.library();
    library.save(sound("Pad", "osc1.table=trashed.wav")).unwrap();
    library.save(sound("Pad", "osc1.table=saved.wav;osc2.table=it's.wav")).unwrap();
    let loaded = ["loaded.wav".into()];
    let unused = library.unused_files(&loaded).unwrap();
    assert_eq!(Vec::from_iter(unused.iter().map(|file| &file.name)), ["late.wav", "spare.wav"]);
    library.save(sound("Late", "osc1.table=late.wav")).unwrap();
    assert_refused(library.delete_unused(&unused, &loaded), &["late.wav", "in use"]);
    library.delete_unused(&unused[1..], &loaded).unwrap();
    assert!(scratch.names("data/tables").len() == 7 && !scratch.path("data/tables/spare.wav").exists());
}
