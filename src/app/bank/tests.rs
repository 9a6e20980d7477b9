use super::audit::{MOST_OF_A_CORE, Report};
use super::fingerprint::Fingerprint;
use super::phrase::{self, FINGERPRINT_PHRASE};
use super::*;
use crate::synth::testing::sound;

/// Rounding to whole decibels alone can make half of this.
const SAME_DB: f32 = 1.0;

/// Players' sounds are made of the same parts, so they sound as they did for as long as these do.
#[test]
fn the_factory_sounds_sound_as_released() {
    let file =
        std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fingerprints.txt")).unwrap();
    assert!(factory::sounds().count() >= 160 && factory::performances().count() >= 24);
    let changes = for_each(fingerprinted(), move |sound, materials| {
        let mut released = file.lines().filter_map(|line| line.split_once(": "));
        let (_, text) = released.find(|(name, _)| *name == sound.name).context("run `make fingerprints`")?;
        let db = Fingerprint::of(&phrase::play(sound, materials, FINGERPRINT_PHRASE)?)
            .distance_db(&Fingerprint::parse(text));
        Ok((db >= SAME_DB).then(|| format!("{} by {db:.1} dB", sound.name)))
    });
    let changes: Vec<_> = changes.unwrap().into_iter().flatten().collect();
    assert!(
        changes.is_empty(),
        "these have changed; if that is meant, run `make fingerprints`: {changes:#?}"
    );
}

#[test]
fn every_factory_sound_fits_an_orin_and_plays_a_chord_on_one_core() {
    let loads = for_each(factory::sounds().collect(), |sound, materials| {
        Ok((sound.name.clone(), cost::on_orin(sound, materials)?, cost::on_a_core(sound, materials)?))
    });
    let too_dear: Vec<_> =
        loads.unwrap().into_iter().filter(|&(_, orin, core)| orin > 1.0 || core > MOST_OF_A_CORE).collect();
    assert!(too_dear.is_empty(), "{too_dear:#?}");
}

#[test]
fn every_factory_performance_fits_an_orin_and_the_audit_reaches_all_its_parts() {
    let loads = for_each(factory::performances().collect(), |performance, materials| {
        let notes = phrase::notes_for_every_part(performance);
        Ok((performance.name.clone(), cost::of_notes_on_orin(&notes, performance, materials)?))
    });
    assert_eq!(loads.unwrap().into_iter().find(|(_, load)| !(1e-4..1.0).contains(load)), None);

    let mut split = Performance::default();
    split.parts[9] = Some(sound("amp.level=12"));
    let faults = |split: &Performance| {
        Report::of_performance(split, &Materials::new(Assets::default())).unwrap().0.faults.join("; ")
    };
    ["part10.high_key=50", "part10.channel=3", "part10.level=12"]
        .iter()
        .for_each(|set| split.patch.assign(set).unwrap());
    assert!(faults(&split).contains("limiter"));
    split.patch.assign("part10.level=-24").unwrap();
    assert_eq!(faults(&split), "");
}

#[test]
fn the_audit_finds_what_is_wrong_with_a_bad_sound() {
    let materials = Materials::new(Assets::default());
    let faults = |assignments: &str| Report::of(&sound(assignments), &materials).unwrap().0.faults.join("; ");
    assert_eq!(faults(""), "");
    assert!(
        faults("osc1.fine=15").contains("out of tune") && faults("osc1.semitone=3").contains("out of tune")
    );
    assert!(faults("amp.level=12").contains("limiter"));
    assert!(faults("osc1.table=sine amp.release=0").contains("clicks"));
    let crowd = sound("osc1.unison=8192 osc2.kind=swarm osc2.unison=8192");
    assert!(
        cost::on_orin(&crowd, &materials).unwrap() > 1.0
            && cost::on_a_core(&crowd, &materials).unwrap() < 0.1
    );

    let one_macro = sound("route1.source=macro3 route1.target=amp.level route1.depth=0.02");
    let (mut report, _) = Report::of(&one_macro, &materials).unwrap();
    report.try_controls(&one_macro, &materials).unwrap();
    let is_dead = |control: &str| report.faults.iter().any(|fault| fault.starts_with(control));
    assert!(
        is_dead("macro 2")
            && is_dead("wheel")
            && is_dead("pressure")
            && !is_dead("macro 3")
            && !is_dead("velocity")
    );
}

#[test]
fn a_fingerprint_shows_a_small_change_of_timbre_but_not_one_of_rounding() {
    let materials = Materials::new(Assets::default());
    let of = |more: &str| {
        let sound =
            sound(&format!("osc1.unison=9 osc1.detune=9 filter1.kind=ladder reverb.kind=hall {more}"));
        Fingerprint::of(&phrase::play(&sound, &materials, FINGERPRINT_PHRASE).unwrap())
    };
    let plain = of("");
    assert!(plain.distance_db(&of("osc1.detune=9.0001 filter1.cutoff=1000.1")) < SAME_DB / 2.0);
    assert!(plain.distance_db(&of("filter1.cutoff=1250")) > SAME_DB);
}
