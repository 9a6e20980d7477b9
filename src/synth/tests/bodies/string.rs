use super::{in_body, rig};
use crate::dsp::Timing;
use crate::dsp::measure::{Spectrum, band_db, db, peak, rms, span};
use crate::dsp::units::note_to_hz;
use crate::synth::testing::{On, Rig};

const BOWED: &str = "strike=0 bow=0.5";

#[test]
fn a_bow_is_as_loud_on_every_key_and_at_every_rate() {
    for (instrument, keys) in [("cello", 36..76), ("strings", 28..100)] {
        let level_db = |key: u8| {
            let timing = Timing { rate_hz: [44100, 48000, 96000][usize::from(key) % 3], frames: 128 };
            let heard = Rig::with(
                On::Cpu,
                timing,
                &in_body("string", &format!("{BOWED} body.string.instrument={instrument}")),
            )
            .note(key)
            .listen(0.6);
            db(rms(&heard[heard.len() / 2..]))
        };
        let levels: Vec<f64> = keys.map(level_db).collect();
        assert!(
            span(levels.clone()) < 3.0 && (-28.0..-20.0).contains(&levels[0]),
            "{instrument}: {levels:.1?}"
        );
    }
}

#[test]
fn speed_and_place_set_its_level_and_force_its_brightness() {
    let measure = |more: &str, messages: &str| {
        let heard = rig("string", &format!("{BOWED} body.string.noise=0 {more}"))
            .midi(messages)
            .note(50)
            .listen(0.8)
            .split_off(19200);
        (db(rms(&heard)), band_db(&heard, 48000.0, 2500.0, 20_000.0) - db(rms(&heard)))
    };
    let plain = measure("", "");
    // Helmholtz motion is as large as the speed over the place.
    for (more, wanted_db) in [("bow_speed=0.25", -6.0), ("body.string.place=0.07", 3.9), ("bow=0.9", 0.0)] {
        let louder_db = measure(more, "").0 - plain.0;
        assert!((louder_db - wanted_db).abs() < 1.0, "{more}: {louder_db:.1} dB");
    }
    let (light, pressed) = (measure("bow=0.2", ""), measure("bow=0.2", "d0 7f"));
    assert!(
        light.1 < plain.1 - 3.0 && pressed.0 > light.0 + 5.0 && pressed.1 > light.1 + 2.0,
        "{light:?} {plain:?} {pressed:?}"
    );
}

#[test]
fn a_plucked_string_is_in_tune_and_dies_as_its_decay_says() {
    for note in [28, 45, 69, 93] {
        let mut rig = rig("string", "tool=pluck decay=3 release=0.1");
        let (heard, hz) = (rig.note(note).listen(1.5), note_to_hz(note.into()));
        let [early, late] = [&heard[14400..43200], &heard[43200..]]
            .map(|part| Spectrum::of(part, 48000.0).peak_in(0.97 * hz, 1.03 * hz));
        let figures = [1200.0 * (early.0 / hz).log2(), early.1 - late.1, db(peak(&heard))];
        assert!(
            figures[0].abs() < 1.0 && (figures[1] - 12.0).abs() < 1.5 && (-25.0..-8.0).contains(&figures[2]),
            "note {note}: {figures:.1?}"
        );
        assert!(peak(&rig.midi(&format!("80 {note:x} 40")).listen(0.4)[14400..]) == 0.0);
    }
}

#[test]
fn overlapping_keys_are_one_bow_with_no_gap_between_them() {
    let mut rig = Rig::new(&format!("mode=legato {}", in_body("string", BOWED)));
    let heard = rig.note(48).midi_at(0.5, "90 37 64").midi_at(0.8, "90 32 64").listen(1.2);
    let levels: Vec<f64> = heard[14400..].chunks_exact(1440).map(|chunk| db(rms(chunk))).collect();
    assert!(span(levels.clone()) < 7.0, "{levels:.1?}");
}
