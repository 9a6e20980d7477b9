use crate::engine::Assets;
use crate::engine::Materials;
use crate::formats::testing::assert_refused;
use crate::param::FileKind;
use crate::sound::testing::Scratch;
use crate::sound::testing::text;
use std::sync::{Arc, Weak};

/// A thing of a given size, which is gone once nothing caches it.
fn keep(materials: &Materials, name: &str, mib: usize) -> Weak<()> {
    Arc::downgrade(&materials.keep(FileKind::Table, name, (), |_| Ok((Arc::new(()), mib << 20))).unwrap())
}

#[test]
fn memory_is_bounded_and_the_least_recently_used_goes_first() {
    let materials = Materials::new(Assets::default());
    let favourite = keep(&materials, "favourite", 16);
    let passing = (0..1000).map(|n| {
        keep(&materials, "favourite", 16);
        keep(&materials, &n.to_string(), 16)
    });
    let passing: Vec<_> = passing.collect();
    let alive: Vec<_> = (0..1000).filter(|&n| passing[n].strong_count() > 0).collect();
    assert_eq!(alive, (993..1000).collect::<Vec<_>>());
    assert_eq!(favourite.strong_count(), 1);
    let tiny: Vec<_> = (0..2000).map(|n| keep(&materials, &format!("tiny {n}"), 0)).collect();
    assert_eq!(tiny.iter().filter(|thing| thing.strong_count() > 0).count(), 512);
}

#[test]
fn speculative_materials_take_only_free_space_and_are_evicted_first_unless_they_are_used() {
    let materials = Materials::new(Assets::default());
    let played = keep(&materials, "played", 32);
    let guessed = ["first", "second", "third", "fourth"].map(|name| {
        assert!(!materials.is_cache_full());
        keep(&materials.clone().speculative(), name, 32)
    });
    let alive = || guessed.each_ref().map(Weak::strong_count);
    assert!(materials.is_cache_full() && alive() == [1, 1, 1, 0]);
    assert!(keep(&materials, "third", 32).ptr_eq(&guessed[2]));
    keep(&materials, "another", 64);
    assert!(alive() == [0, 0, 1, 0] && played.strong_count() == 1);
}

#[test]
fn a_changed_file_is_read_again_and_a_vanished_one_is_remembered() {
    let (scratch, materials) = (Scratch::new(), Materials::new(Assets::default()));
    let name = text(&scratch.write("stick/net.toml", "one"));
    let read = |materials: &Materials| {
        materials.keep(FileKind::Network, &name, (), |m| Ok((m.typed(FileKind::Network, &name)?, 0)))
    };
    assert_eq!(read(&materials).unwrap(), "one");
    scratch.write("stick/net.toml", "three");
    assert_eq!(read(&materials).unwrap(), "three");
    drop(scratch);
    assert_eq!(read(&materials).unwrap(), "three");
    assert_refused(read(&Materials::new(Assets::default())), &["net.toml", "no such file"]);
}

#[test]
fn two_synths_share_their_tables_but_not_their_signal_state() {
    let one = Materials::new(Assets::default());
    let other = one.clone().for_new_synth(crate::dsp::Timing { rate_hz: 48000, frames: 128 });
    assert!(keep(&one, "table", 1).ptr_eq(&keep(&other, "table", 1)));
    let state = |materials: &Materials| Arc::downgrade(&materials.shared(|| Ok(0u8)).unwrap());
    assert!(state(&one).ptr_eq(&state(&one.clone())) && !state(&one).ptr_eq(&state(&other)));
}

#[test]
fn the_factory_makes_just_the_materials_that_sounds_can_name() {
    use crate::engine::{convolution, impulse, swarm};
    use crate::sound::{LIVE_INPUT, material_names};
    assert_eq!(material_names(FileKind::Table), swarm::factory::names().collect::<Vec<_>>());
    assert_eq!(material_names(FileKind::Recording), [&super::recordings::NAMES[..], &[LIVE_INPUT]].concat());
    assert_eq!(
        material_names(FileKind::Impulse),
        [&convolution::NAMES[..], &impulse::factory::NAMES].concat()
    );
}
