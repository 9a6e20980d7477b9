//! Bodies that belong to a key or to a part. A plate is linear, so a stroke on one that rings must add to what is there.

use super::in_body;
use crate::dsp::measure::{db, error_db, peak, rms};
use crate::engine::Launch;
use crate::engine::body::Owner;
use crate::synth::Layer;
use crate::synth::testing::{On, Rig, TIMING, sound};

/// The same body on every key, with the same decay whether the key is down or up.
const FIXED: &str = "tracking=0 width=0.15 height=0.12 decay=1 release=1 amp.release=0.005";

fn owned(on: On, owner: Owner, assignments: &str) -> Rig {
    let (mut rig, sound) =
        (Rig::with(on, TIMING, ""), sound(&in_body("plate", &format!("{FIXED} {assignments}"))));
    let mut layer = Layer::prepare(0, &sound, &rig.remote.materials(), TIMING).unwrap();
    layer.body_owner = owner;
    rig.remote.install(0, layer);
    rig
}

/// Short notes a tenth of a second apart, and how many bodies ring after them.
fn strike(on: On, owner: Owner, keys: &[u8]) -> (Vec<f32>, usize) {
    let mut rig = owned(on, owner, "");
    for (at_s, key) in (0..).map(|n| 0.1 * f64::from(n)).zip(keys) {
        rig.midi_at(at_s, &format!("90 {key:x} 50")).midi_at(at_s + 0.02, &format!("80 {key:x} 40"));
    }
    let heard = rig.listen(0.5);
    (heard, rig.synth.in_flight.plan.bodies().len())
}

#[test]
fn a_range_is_one_body_that_each_key_strikes_at_its_own_place() {
    let routed = "owner=range tracking=1 x=0.1 low_key=48 high_key=72 route1.source=place route1.target=body.x route1.depth=0.4";
    let play = |assignments: &str, strokes: &[(f64, u8)]| {
        let mut rig = Rig::new(&in_body("plate", &format!("{FIXED} {assignments}")));
        strokes.iter().for_each(|(at_s, key)| _ = rig.midi_at(*at_s, &format!("90 {key:x} 50")));
        (rig.listen(0.3), rig.synth.in_flight.plan.bodies().len())
    };
    let (together, bodies) = play(routed, &[(0.0, 40), (0.1, 60), (0.2, 72)]);
    let apart = [(0.0, 0.1), (0.1, 0.3), (0.2, 0.5)]
        .map(|(at_s, x)| play(&format!("tracking=1 x={x}"), &[(at_s, 60)]).0);
    let added: Vec<f32> = (0..together.len()).map(|n| apart.iter().map(|stroke| stroke[n]).sum()).collect();
    assert!(bodies == 1 && error_db(&together, &added) < -60.0, "{:.1} dB", error_db(&together, &added));
}

#[test]
fn a_hand_chokes_any_body_even_by_key_pressure_after_the_key_is_up() {
    for kind in ["plate", "gong", "springs", "cymbal", "membrane", "string", "modes"] {
        let routed = "owner=key decay=9 release=9 damping=0 model=vibraphone route1.source=pressure route1.target=body.choke route1.depth=1";
        let mut rig = Rig::new(&in_body(kind, routed));
        let heard = rig
            .note(72)
            .midi_at(0.02, "80 48 40")
            .midi_at(0.05, "a0 47 7f")
            .midi_at(0.15, "a0 48 7f")
            .listen(0.3);
        let [before, after] = [4800, 12000].map(|from| db(rms(&heard[from..][..2400]) / rms(&heard[..2400])));
        assert!(before > -20.0 && after < -60.0, "{kind}: {before:.0} and {after:.0} dB");
    }
}

#[test]
fn a_key_strikes_the_body_that_it_left_ringing() {
    let keys = [60, 60, 64, 60];
    let ((apart, of_notes), (kept, of_keys)) =
        (strike(On::Cpu, Owner::Note, &keys), strike(On::Cpu, Owner::Key, &keys));
    assert_eq!([of_notes, of_keys], [4, 2]);
    assert!(peak(&apart) > 0.01 && error_db(&kept, &apart) < -80.0, "{:.1} dB", error_db(&kept, &apart));
}

fn a_part_shares_one_body(on: On) {
    let keys = [60, 67, 64, 60];
    let ((apart, _), (shared, bodies)) = (strike(on, Owner::Note, &keys), strike(on, Owner::Part, &keys));
    assert_eq!(bodies, 1);
    assert!(peak(&apart) > 0.01 && error_db(&shared, &apart) < -80.0, "{:.1} dB", error_db(&shared, &apart));

    let [apart, shared] = [Owner::Note, Owner::Part].map(|owner| {
        owned(on, owner, "strike=0 drive=0.3 amp.attack=0").midi("90 3c 50, 90 43 50").listen(0.2)
    });
    assert!(peak(&apart) > 1e-4 && error_db(&shared, &apart) < -80.0, "{:.1} dB", error_db(&shared, &apart));
}

#[test]
fn every_key_strikes_and_drives_the_body_of_its_part() {
    a_part_shares_one_body(On::Cpu);
}

#[test]
#[ignore = "skipped: needs a GPU"]
fn gpu_plays_the_body_of_a_part() {
    a_part_shares_one_body(On::Gpu(Launch::Persistent));
}

#[test]
fn the_body_of_a_part_outlives_its_voices_and_its_sound_and_then_rests() {
    let mut rig = owned(On::Cpu, Owner::Part, "");
    let before = rig.midi("90 3c 64").midi_at(0.02, "80 3c 40").listen(0.2);
    assert_eq!(rig.synth.control.voices(), 0);
    rig.remote.load(0, &sound("")).unwrap();
    let fallen_db = db(rms(&rig.listen(0.1)) / rms(&before[4800..]));
    assert!((-15.0..-5.0).contains(&fallen_db) && !rig.synth.is_silent(), "{fallen_db:.1} dB");
    rig.listen(1.5);
    assert!(rig.synth.is_silent() && rig.synth.layers.iter_mut().count() == 1);
}

#[test]
fn a_panic_fades_the_body_of_a_part_and_the_next_key_finds_it_at_rest() {
    let mut rig = owned(On::Cpu, Owner::Part, "");
    let first = rig.midi("90 3c 64").listen(0.16);
    rig.remote.panic();
    let fading = rig.listen(0.16);
    assert!(peak(&fading[..200]) > 1e-3 && peak(&fading[1200..]) == 0.0 && rig.synth.is_silent());
    rig.midi_at(0.4, "90 3c 64").listen(0.08);
    assert!(error_db(&rig.listen(0.16), &first) < -100.0);
}
