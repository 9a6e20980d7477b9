use super::sound;
use crate::dsp::random::{bipolar, hash};
use crate::formats::testing::{assert_refused, fixture};
use crate::param::{Kind, Param, Patch, Scope};
use crate::sound::{
    Collection, Item, LastState, Learned, Library, Performance, Settings, Sound, Step, factory,
};
use anyhow::{Context, Result};
use std::collections::HashSet;

fn parse(text: &str) -> Result<Item> {
    Item::parse(text, "stem", None, &|name| factory::sound(name).context("there is no such sound"))
}

fn get(patch: &Patch, id: &str) -> String {
    patch.typed(Param::named(id).unwrap())
}

fn random_patch(scope: Scope, seed: u32) -> Patch {
    let mut patch = Patch::default();
    for param in Param::all().filter(|param| param.section().scope == scope) {
        let bits = hash(hash(seed) ^ param.index() as u32);
        match param.row().kind {
            Kind::Text(_) => patch.set_text(param, &format!("\"é\\{bits}#\u{a0}.wav")),
            _ => patch.values.set(param, param.row().at_travel(0.5 + 0.5 * bipolar(bits))),
        }
    }
    patch
}

#[test]
fn every_parameter_comes_back_from_its_file_bit_for_bit() {
    for seed in 0..8 {
        let sound = Sound {
            name: "A \"b\" \\ ü".into(),
            category: "pad".into(),
            imported_from: "Old Bank".into(),
            patch: random_patch(Scope::Sound, seed),
        };
        let performance = Performance {
            name: "Both".into(),
            category: "split".into(),
            patch: random_patch(Scope::Performance, seed),
            parts: std::array::from_fn(|part| {
                [(1, sound.clone()), (13, Sound::default())]
                    .into_iter()
                    .find(|used| used.0 == part)
                    .map(|used| used.1)
            }),
            loops: Default::default(),
        };
        let state =
            LastState { performance: performance.clone(), set_list: Some(("Friday".into(), seed as usize)) };
        assert!(LastState::parse(&state.text()).unwrap() == state);
        for item in [Item::Sound(sound.into()), Item::Performance(performance.into())] {
            assert!(parse(&item.text()).unwrap() == item);
        }
        let learned = vec![Learned::new(15, 74, 3, Param::named("amp.decay").unwrap())];
        let settings =
            Settings { patch: random_patch(Scope::Settings, seed), learned, ..Settings::default() };
        assert!(Settings::parse(&settings.text()).unwrap() == settings);
    }
}

#[test]
fn a_sound_can_be_typed_in_many_ways() {
    let wanted = sound("stem", "osc1.unison=7;osc1.vary.detune=0.5;lfo1.sync=on");
    for text in [
        "format = 1\ncategory = 'basic'\nosc1.unison = 7\nosc1.vary.detune = 0.5\nlfo1.sync = true",
        "format = 1.0\n category='basic'\n\"lfo1.sync\"=\" ON \"\n[osc1]\n\tunison = 7.0 # seven\nvary = { detune = '0.5' }",
        "Category = 'Basic'\n[params]\nOSC1.Unison = 7\nosc1 . vary . detune = 5e-1\nlfo1.sync = 'on'",
    ] {
        assert!(parse(text).unwrap() == wanted, "{text}");
    }
}

#[test]
fn a_mistake_is_named_with_its_line_and_the_nearest_key() {
    for (line, mentions) in [
        ("osc1.detnue = 3", &["`osc1.detnue`", "`osc1.detune`"][..]),
        ("nmae = 'x'", &["`name`"]),
        ("osc1.unison = 9000", &["osc1.unison", "8192"]),
        ("osc1.unison = 1.5", &["whole"]),
        ("osc1.detune = nan", &["osc1.detune"]),
        ("osc1.kind = 'swam'", &["swarm", "swam"]),
        ("osc1.level = [1]", &["not a list"]),
        ("master.tune = 3", &["belongs in the settings"]),
        ("'amp.decay' = 2", &["already set on line 2"]),
        ("part1.sound = 'nothing'", &["no such sound"]),
    ] {
        let result = parse(&format!("format = 1\namp.decay = 1\n{line}\n"));
        assert_refused(result, &[&["line 3"], mentions].concat());
    }
    assert_refused(parse("[part2.sound]\nosc1.detnue = 3"), &["line 2", "`osc1.detune`"]);
    assert_refused(parse("steps = [\n{ tune = 'x' }]"), &["line 2", "performance"]);
    assert_refused(parse("# nothing\n"), &["empty"]);
    assert_refused(parse("future = 1\nformat = 3"), &["format 3", "newer"]);
    assert_refused(
        Settings::parse("learned = [{ channel = 17, cc = 1, part = 1, id = 'voices' }]"),
        &["1 to 16"],
    );
}

#[test]
fn a_performance_can_name_a_sound_or_start_from_one() {
    let text = "part1.sound = 'init'\npart3.level = -6\n[part3.sound]\nfrom = 'init'\namp.release = 2";
    let Performance { parts, patch, .. } = parse(text).unwrap().into_performance().unwrap();
    assert_eq!((0..parts.len()).filter(|&part| parts[part].is_some()).collect::<Vec<_>>(), [0, 2]);
    assert_eq!(
        [get(&patch, "part3.level"), get(&parts[2].as_ref().unwrap().patch, "amp.release")],
        ["-6", "2"]
    );
}

#[test]
fn the_factory_has_init_and_its_own_names_and_numbers() {
    assert!(factory::sounds().any(|sound| sound == Sound::default()));
    for collection in [Collection::Sounds, Collection::Performances] {
        let items = factory::items(collection);
        let names: HashSet<_> = items.iter().map(|(_, item)| item.name().to_lowercase()).collect();
        let programs: HashSet<_> = items
            .iter()
            .map(|&(program, _)| program)
            .filter(|program| !(128..131_200).contains(program))
            .collect();
        assert_eq!([names.len(), programs.len()], [items.len(); 2]);
    }
}

/// These files are as release 0.1 wrote them, and are never to be written again.
#[test]
fn the_first_release_s_files_still_mean_what_they_meant() {
    let library = Library::open(Some(fixture("release-0.1")));
    assert!(
        Collection::ALL
            .iter()
            .flat_map(|&collection| library.entries(collection))
            .all(|entry| entry.problem.is_none())
    );
    let entry = library.find(Collection::Sounds, "Überall").unwrap();
    assert_eq!((entry.program, entry.category.as_str(), entry.is_favourite), (128, "pad", true));
    let pad = library.sound("Überall").unwrap();
    let values = ["osc1.table", "osc1.unison", "amp.release", "route1.target", "macro1.name"]
        .map(|id| get(&pad.patch, id));
    assert_eq!(values, ["third.wav", "24", "1.25", "osc1.detune", "Width"]);

    let split = library.performance("Two Hands").unwrap();
    assert!(
        split.sound_count() == 2
            && split.parts[..2] == [Some(Sound::default()), Some(pad)]
            && get(&split.patch, "part2.low_key") == "60"
    );
    let steps = [(Collection::Sounds, "Überall"), (Collection::Performances, "Two Hands")]
        .map(|(collection, name)| Step::of(collection, name));
    assert_eq!(library.set_list("Friday").unwrap().steps, steps);
    assert!(
        library.last_state().unwrap()
            == Some(LastState { performance: split, set_list: Some(("Friday".into(), 1)) })
    );
    let Settings { patch, learned, .. } = library.read_settings().unwrap();
    assert_eq!([get(&patch, "master.tune"), get(&patch, "tuning.scale")], ["7.85", "just.scl"]);
    assert_eq!(learned, [Learned::new(0, 74, 1, Param::named("osc1.position").unwrap())]);
}

#[test]
fn only_what_uses_something_new_is_written_in_format_2() {
    for (assignments, format) in [
        ("osc1.kind=spectral;osc1.speed=2;route1.target=osc1.speed", 1),
        ("osc2.kind=sample", 2),
        ("osc1.sample.end=0.5", 2),
        ("route1.target=osc1.sample.start", 2),
    ] {
        let item = sound("Name", assignments);
        assert!(item.text().starts_with(&format!("format = {format}\nname")), "{assignments}");
        assert!(parse(&item.text()).unwrap() == item);
    }
}

#[test]
fn a_controller_keeps_the_choices_that_it_was_learned_with() {
    let kind = Param::named("osc1.kind").unwrap();
    let old = Settings::parse("format = 1\nlearned = [{ channel = 1, cc = 9, part = 1, id = 'osc1.kind' }]")
        .unwrap();
    assert_eq!([0.0, 0.3, 0.7, 1.0].map(|travel| old.learned[0].value_at(travel)), [0.0, 1.0, 1.0, 2.0]);
    let new = Settings { learned: vec![Learned::new(0, 9, 0, kind)], ..Settings::default() };
    assert_eq!(new.learned[0].value_at(1.0), kind.row().range().1);
    for (settings, format) in [(old, "format = 1"), (new, "format = 2")] {
        assert!(
            settings.text().starts_with(format) && Settings::parse(&settings.text()).unwrap() == settings
        );
    }
}

#[test]
fn a_file_gets_the_factory_sounds_as_they_were_voiced_in_its_format() {
    let patch = |text: &str| parse(text).unwrap().into_performance().unwrap().parts[0].take().unwrap().patch;
    assert!(factory::format_1_sounds().any(|sound| sound.name == "Tutti"));
    for first in factory::format_1_sounds() {
        let (name, today) = (&first.name, factory::sound(&first.name).unwrap());
        assert!(today.patch != first.patch && today.category == first.category, "{name}");
        for key in ["from", "part1.sound", "part1.sound.from"] {
            let line = format!("{key} = '{}'", name.to_uppercase());
            assert!(
                patch(&line) == first.patch && patch(&format!("format = 1\n{line}")) == first.patch,
                "{line}"
            );
            assert!(patch(&format!("format = 2\n{line}")) == today.patch, "{line}");
        }
    }
    let own = Sound { name: "Tutti".into(), ..Sound::default() };
    let named = Item::parse("part1.sound = 'Tutti'", "", None, &|_| Ok(own.clone())).unwrap();
    assert!(named.into_performance().unwrap().parts[0] == Some(own));
}
