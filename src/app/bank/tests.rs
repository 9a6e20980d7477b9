use super::audit::{self, Report};
use super::fingerprint::Fingerprint;
use super::studio::{self, PHRASE};
use super::*;
use crate::synth::testing::sound;

/// Rounding to whole decibels alone can make half of this.
const SAME_DB: f32 = 1.0;

/// Players' sounds are made of the same parts, so they sound as they did for as long as these do.
#[test]
fn the_factory_sounds_pass_the_audit_and_sound_as_released() {
    let mut reports =
        for_each(factory::sounds().collect(), |sound, materials| Ok(Report::of(sound, materials)?.0))
            .unwrap();
    audit::compare(&mut reports);
    let released =
        include_str!("../../../tests/fingerprints.txt").lines().filter_map(|line| line.split_once(": "));
    for report in &mut reports {
        let known = released.clone().find(|(name, _)| *name == report.name);
        match known.map(|(_, text)| Fingerprint::parse(text).distance_db(&report.fingerprint)) {
            Some(..SAME_DB) => {}
            Some(db) => report
                .faults
                .push(format!("it has changed by {db:.1} dB; if that is meant, run `make fingerprints`")),
            None => report.faults.push("it is new: run `make fingerprints`".into()),
        }
    }
    let faulty: Vec<_> =
        reports.iter().filter(|report| !report.faults.is_empty()).map(Report::to_string).collect();
    assert!(faulty.is_empty(), "\n{}", faulty.join("\n"));
    assert!(reports.len() >= 64 && reports.len() == released.count() && factory::performances().count() >= 8);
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
    assert!(studio::projected_load(&crowd, &materials).unwrap() > 1.0);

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
        Fingerprint::of(&studio::play(&sound, &materials, PHRASE).unwrap())
    };
    let plain = of("");
    assert!(plain.distance_db(&of("osc1.detune=9.0001 filter1.cutoff=1000.1")) < SAME_DB / 2.0);
    assert!(plain.distance_db(&of("filter1.cutoff=1150")) > SAME_DB);
}
