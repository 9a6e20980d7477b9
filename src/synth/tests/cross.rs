//! What the second oscillator does to the first, and to the filters.

use crate::dsp::Timing;
use crate::dsp::measure::{Spectrum, bessel, db, error_db, peak, rms, roughness};
use crate::dsp::units::note_to_hz;
use crate::engine::Launch;
use crate::param::{Choice, FilterKind, OscKind};
use crate::synth::testing::{On, Rig, TIMING};

const SINES: &str = "amp.velocity=0 osc1.table=sine osc2.kind=swarm osc2.table=sine osc2.level=0";
const FULL: f64 = 0.2;

fn steady(assignments: &str, key: u8) -> Vec<f32> {
    Rig::new(&format!("{SINES} {assignments}")).note(key).listen(0.7).split_off(9600)
}

fn spectrum(assignments: &str, key: u8) -> Spectrum {
    Spectrum::of(&steady(assignments, key), 48000.0)
}

#[test]
fn phase_modulation_has_the_sidebands_of_the_bessel_functions_and_a_ring_has_two() {
    for (index, key) in [(1.0, 72), (5.0, 72), (12.0, 60)] {
        let (heard, hz) = (
            spectrum(&format!("osc1.octave=2 osc2.octave=-3 osc1.cross.pm={index}"), key),
            note_to_hz(key.into()),
        );
        for order in (-18..=18).filter(|&order| bessel(order, index).abs() > 1e-2) {
            let apart_db =
                heard.db_at(hz * (4.0 + f64::from(order) / 8.0)) - db(FULL * bessel(order, index).abs());
            assert!(apart_db.abs() < 0.1, "index {index}, sideband {order}: {apart_db}");
        }
    }
    let ring = spectrum("osc1.octave=2 osc1.cross.ring=1", 69);
    assert!([1320.0, 2200.0].into_iter().all(|hz| (ring.db_at(hz) - db(FULL / 2.0)).abs() < 0.01));
    assert!(ring.db_at(1760.0).max(ring.db_at(440.0)) < db(FULL) - 80.0);
}

#[test]
fn aliases_stay_down_with_sines_at_note_72() {
    let hz = note_to_hz(72.0);
    let filters = ["lowpass", "lowpass24", "bandpass", "highpass", "ladder"]
        .map(|kind| format!("filter1.kind={kind} osc1.cross.cutoff=5"));
    let octaves =
        [0, 1, 2, 3, 4].map(|octave| format!("osc2.octave={octave} osc1.cross.pm=5 osc1.cross.ring=0.5"));
    for assignments in octaves.into_iter().chain(filters) {
        let heard = spectrum(&assignments, 72);
        let aliases_db = heard.worst_alias_db(hz) + heard.db_at(hz) - heard.highest_db(|_| true);
        println!("{assignments}: {aliases_db:.1} dB");
        assert!(aliases_db < -70.0);
    }
}

#[test]
fn the_cutoff_swings_as_an_lfo_would_swing_it_and_at_audio_rate_in_every_filter() {
    let slow = "filter1.kind=lowpass filter1.cutoff=640 osc1.octave=4 osc2.octave=-4 osc2.semitone=-12 osc2.vary.phase=0";
    let levels_db = |more: &str| {
        let heard = steady(&format!("{slow} {more}"), 45);
        let levels = heard.chunks(240).map(|some| db(rms(some)));
        levels.fold([f64::MAX, f64::MIN], |[low, high], level| [low.min(level), high.max(level)])
    };
    let (swung, fixed) = (
        levels_db("osc1.cross.cutoff=1"),
        ["320", "1280"].map(|hz| levels_db(&format!("filter1.cutoff={hz}"))[0]),
    );
    assert!((0..2).all(|end| (swung[end] - fixed[end]).abs() < 0.3), "{swung:?} {fixed:?}");
    for kind in &FilterKind::NAMES[1..] {
        let sideband_db = |octaves: u32| {
            spectrum(
                &format!("filter2.kind={kind} osc1.octave=2 osc2.octave=-1 osc1.cross.cutoff={octaves}"),
                57,
            )
            .db_at(990.0)
        };
        assert!(sideband_db(1) > db(FULL) - 35.0 && sideband_db(0) < db(FULL) - 90.0, "{kind}");
    }
}

#[test]
fn any_kind_modulates_and_is_modulated_and_stays_heard_at_its_own_level() {
    for (kind, osc) in OscKind::NAMES[1..].iter().flat_map(|kind| [(kind, 1), (kind, 2)]) {
        let [plain, crossed] = [0, 4]
            .map(|index| steady(&format!("osc{osc}.kind={kind} osc2.semitone=5 osc1.cross.pm={index}"), 57));
        assert!(
            error_db(&crossed, &plain) > -12.0 && db(rms(&crossed) / rms(&plain)).abs() < 6.0,
            "osc{osc} as {kind}"
        );
    }
    let [plain, crossed] = [0, 1]
        .map(|octaves| spectrum(&format!("osc2.level=0.4 osc2.semitone=7 osc1.cross.cutoff={octaves}"), 57));
    assert!(
        [220.0, note_to_hz(64.0)].into_iter().all(|hz| (crossed.db_at(hz) - plain.db_at(hz)).abs() < 0.01)
    );
}

#[test]
fn at_zero_it_has_no_job_and_a_held_note_changes_over_without_a_click() {
    let mut rig = Rig::new(&format!("{SINES} osc2.level=0.3 osc2.semitone=-5"));
    let mut heard = rig.note(45).listen(0.2).split_off(4800);
    assert!(rig.synth.in_flight.plan.crosses().is_empty());
    for (id, value) in
        [("osc1.cross.ring", 0.3), ("osc1.cross.pm", 1.0), ("osc1.cross.pm", 2.0), ("osc1.cross.pm", 0.0)]
    {
        heard.extend(rig.set(id, value).listen(0.3));
    }
    assert_eq!(rig.synth.in_flight.plan.crosses().len(), 1);
    assert!(roughness(&heard) < 2e-3 && peak(&heard[48000..]) > 0.5 * FULL, "{}", roughness(&heard));
}

#[test]
fn an_envelope_on_the_index_leaves_the_pitch_alone() {
    let route =
        "env1.attack=0.7 route1.source=env1 route1.target=osc1.cross.pm route1.depth=0.1 osc2.octave=2";
    assert!((spectrum(route, 45).peak_in(100.0, 120.0).0 - 110.0).abs() < 0.02);
}

#[test]
#[ignore = "skipped: needs a GPU"]
fn gpu_crosses_as_the_cpu_does() {
    for (more, frames) in [
        ("osc1.cross.pm=3 osc1.cross.ring=0.4 osc2.level=0.3 osc2.semitone=5", 128),
        ("osc1.cross.pm=1 osc1.unison=600 osc1.detune=9 osc1.spread=1 osc2.kind=fm sub.level=0.2", 33),
        ("osc1.cross.cutoff=2 filter1.kind=ladder osc1.table=saw", 100),
        ("osc1.cross.ring=1 body.kind=impulse body.drive=1", 32),
        (
            "osc1.kind=sequence osc1.sequence.time=0.05 osc1.step2.table=square osc1.step3.pitch=7 osc1.step3.fade=0.5",
            128,
        ),
    ] {
        let with = |on| {
            let mut rig = Rig::with(on, Timing { frames, ..TIMING }, &format!("{SINES} {more}"));
            let start = rig
                .midi_at(0.001, "90 30 64 90 45 50")
                .midi_at(0.05, "e0 00 70")
                .midi_at(0.25, "80 45 00")
                .stereo(0.15);
            [start.concat(), rig.set("osc1.cross.pm", 4.0).stereo(0.2).concat()].concat()
        };
        let short = with(On::Gpu(Launch::Short));
        let apart_db = error_db(&short, &with(On::Cpu));
        println!("{more}: {apart_db:.1} dB from the CPU");
        assert!(apart_db < -80.0 && short == with(On::Gpu(Launch::Persistent)));
    }
}
