use super::{in_body, rig};
use crate::dsp::measure::{Spectrum, db, peak, rms};
use crate::dsp::units::{MIDDLE_C_HZ, note_to_hz};
use crate::engine::{Launch, recordings};
use crate::formats::wav_writer;
use crate::param::FileKind;
use crate::sound::material_names;
use crate::synth::testing::{On, Rig, TIMING};

/// The peak within 3% of a multiple of middle C, as such a multiple, and its level.
fn mode_near(heard: &[f32], multiple: f64) -> (f64, f64) {
    let (hz, level_db) =
        Spectrum::of(heard, 48000.0).peak_in(0.97 * multiple * MIDDLE_C_HZ, 1.03 * multiple * MIDDLE_C_HZ);
    (hz / MIDDLE_C_HZ, level_db)
}

#[test]
fn each_model_has_the_partials_of_its_theory_and_a_stretch_moves_them() {
    for (settings, multiples) in [
        ("model=glockenspiel", &[1.0, 2.757, 5.404][..]),
        ("model=marimba", &[1.0, 4.0]),
        ("model=tine", &[1.0, 6.267]),
        ("model=bell", &[0.5, 1.189, 2.0]),
        ("model=glockenspiel body.modes.stretch=1.2", &[1.0, 3.377]),
    ] {
        let heard = rig("modes", settings).note(60).listen(0.5);
        for &multiple in multiples {
            let (found, level_db) = mode_near(&heard, multiple);
            assert!(
                (found / multiple - 1.0).abs() < 0.002 && level_db > -70.0,
                "{settings}: {found:.3} at {level_db:.0} dB"
            );
        }
    }
}

#[test]
fn every_model_is_about_as_loud_as_an_oscillator_on_any_key() {
    for (model, key) in
        material_names(FileKind::Model).into_iter().flat_map(|model| [36, 60, 90].map(|key| (model, key)))
    {
        let heard = rig("modes", &format!("model={model}")).note(key).listen(0.1);
        assert!(
            (-34.0..-17.0).contains(&db(rms(&heard))) && peak(&heard) < 0.7,
            "{model}, {key}: {:.0} dB",
            db(rms(&heard))
        );
    }
}

#[test]
fn place_material_and_release_do_what_they_say() {
    let second_db = |place| {
        mode_near(
            &rig("modes", &format!("model=glockenspiel body.modes.place={place}")).note(60).listen(0.3),
            2.757,
        )
        .1
    };
    assert!(second_db(0.5) < second_db(0.3) - 50.0, "the middle of a bar is a node of its second mode");

    let fall_db = |settings: &str, messages: &str| {
        let heard = rig("modes", &format!("model=vibraphone {settings}")).midi(messages).listen(0.5);
        mode_near(&heard[..12000], 1.0).1 - mode_near(&heard[12000..], 1.0).1
    };
    let wood_db = 8.686 * 0.25 * (3.0 + std::f64::consts::PI * 7e-3 * MIDDLE_C_HZ);
    for (settings, messages, wanted_db) in [
        ("", "90 3c 64", 15.0 / 14.0),
        ("decay=1", "90 3c 64", 60.0 / 14.0),
        ("body.modes.material=wood", "90 3c 64", wood_db),
        ("release=0.8", "90 3c 64, 80 3c 40", 15.0 / 14.0 + 15.0),
    ] {
        assert!(
            (fall_db(settings, messages) / wanted_db - 1.0).abs() < 0.02,
            "{settings}: {}",
            fall_db(settings, messages)
        );
    }
}

#[test]
fn a_bow_and_the_oscillators_keep_the_note_sounding() {
    for settings in [
        "model=bowl bow=0.4",
        "model=glass bow=0.4",
        "model=marimba bow=0.5",
        "model=vibraphone drive=1 osc1.table=sine",
    ] {
        let heard = rig("modes", &format!("strike=0 {settings}")).note(64).listen(1.5).split_off(48000);
        let (hz, level_db) = Spectrum::of(&heard, 48000.0).peak_in(50.0, 10_000.0);
        assert!(
            (hz / note_to_hz(64.0) - 1.0).abs() < 0.006 && (-36.0..-10.0).contains(&level_db),
            "{settings}: {hz:.1} Hz at {level_db:.0} dB"
        );
    }
}

#[test]
fn a_recording_rings_on_past_its_end_and_speech_is_no_blast() {
    let folder = tempfile::tempdir().unwrap();
    let play = |name: &str, samples: &[f32]| {
        let (path, frames): (_, Vec<_>) =
            (folder.path().join(name), samples.iter().map(|&sample| [sample; 2]).collect());
        wav_writer::write(std::fs::File::create(&path).unwrap(), 48000, &frames).unwrap();
        Rig::new(&format!("body.kind=modes body.model={}", path.display())).note(60).listen(5.0)
    };
    let bell = rig("modes", "model=bell").note(60).listen(5.0);
    let again = play("bell.wav", &bell[..144_000]);
    for multiple in [0.5, 1.0, 1.189, 2.0] {
        let [real, fitted] =
            [&bell, &again].map(|heard| mode_near(&heard[168_000..], multiple).1 - db(rms(&heard[..24000])));
        assert!((real - fitted).abs() < 3.0, "{multiple}: {real:.1} and {fitted:.1} dB");
    }
    let spoken = play("vowels.wav", &recordings::generate("vowels").unwrap());
    assert!((0.02..0.7).contains(&peak(&spoken)), "{}", peak(&spoken));
}

#[test]
#[ignore = "skipped: needs a GPU"]
fn gpu_modes_have_the_pitch_and_the_decay_that_they_are_given() {
    for key in [16, 60, 127] {
        let (hz, settings) =
            (note_to_hz(key.into()), in_body("modes", "model=vibraphone body.modes.count=1 decay=60"));
        let heard = Rig::with(On::Gpu(Launch::Persistent), TIMING, &settings).note(key).listen(10.0);
        let [early, late] = [&heard[..96000], &heard[384_000..]]
            .map(|part| Spectrum::of(part, 48000.0).peak_in(0.9 * hz, 1.1 * hz));
        let wanted_db = 8.0 * 60.0 / (14.0 * 15.0) * (hz / MIDDLE_C_HZ).sqrt();
        assert!(
            ((early.1 - late.1) / wanted_db - 1.0).abs() < 0.02
                && (late.0 - hz).abs() < 0.01f64.max(hz / 17_310.0),
            "{early:?} {late:?}"
        );
    }
}
