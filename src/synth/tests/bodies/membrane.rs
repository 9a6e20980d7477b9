use super::{in_body, rig};
use crate::dsp::Timing;
use crate::dsp::measure::{Spectrum, db, rms};
use crate::dsp::units::note_to_hz;
use crate::synth::testing::{On, Rig};

/// The strongest peak within 2% of a multiple of a note, as such a multiple, and its level.
fn mode_near(heard: &[f32], rate: f64, note: f64, multiple: f64) -> (f64, f64) {
    let hz = note_to_hz(note);
    let (found_hz, level_db) = Spectrum::of(heard, rate).peak_in(0.98 * multiple * hz, 1.02 * multiple * hz);
    (found_hz / hz, level_db)
}

#[test]
fn in_a_vacuum_the_modes_are_the_zeros_of_the_bessel_functions() {
    for rate_hz in [44100, 48000, 96000] {
        let still =
            in_body("membrane", "swing=0 decay=20 damping=0 body.membrane.air=0 body.membrane.kettle=0");
        let heard = Rig::with(On::Cpu, Timing { rate_hz, frames: 128 }, &still).note(57).listen(1.0);
        for zero in [2.404_826, 3.831_706, 5.135_622, 5.520_078, 6.380_162] {
            let (multiple, level_db) = mode_near(&heard, rate_hz.into(), 57.0, zero / 3.831_706);
            assert!(
                (multiple * 3.831_706 / zero - 1.0).abs() < 0.001 && level_db > -60.0,
                "{zero}: {multiple}, {level_db:.0} dB"
            );
        }
    }
}

/// Three recorded timpani have 1.48 to 1.50, 1.98 to 2.00 and 2.45 to 2.52, and their principals fall by 13 to 20 dB a second.
#[test]
fn air_pulls_them_into_a_timpanos_chord_and_takes_the_principal_first() {
    let heard = rig("membrane", "swing=0 decay=8 damping=0 body.membrane.air=1.7").note(45).listen(2.0);
    for multiple in [1.0, 1.5, 1.98, 2.45] {
        let (found, level_db) = mode_near(&heard, 48000.0, 45.0, multiple);
        assert!(
            (found / multiple - 1.0).abs() < 0.01 && level_db > -65.0,
            "{multiple}: {found:.3}, {level_db:.0} dB"
        );
    }
    let [principal, fifth] = [1.0, 1.5].map(|multiple| {
        let [early, late] =
            [&heard[..48000], &heard[48000..]].map(|second| mode_near(second, 48000.0, 45.0, multiple).1);
        early - late
    });
    assert!(
        (13.0..25.0).contains(&principal) && (7.0..12.0).contains(&fifth),
        "{principal:.1} and {fifth:.1} dB"
    );
}

#[test]
fn a_hard_stroke_begins_sharp_and_the_pedal_retunes_a_drum_that_rings() {
    let cents = |heard: &[f32], note: f64| {
        let hz = note_to_hz(note);
        1200.0 * (Spectrum::of(heard, 48000.0).peak_in(0.9 * hz, 1.25 * hz).0 / hz).log2()
    };
    let tom = "swing=0.7 decay=1.5 body.membrane.air=0.3 body.membrane.kettle=0";
    let [hard, soft] =
        ["7f", "20"].map(|velocity| rig("membrane", tom).midi(&format!("90 3c {velocity}")).listen(1.0));
    let pitches = [cents(&hard[..4800], 60.0), cents(&hard[38400..], 60.0), cents(&soft[..4800], 60.0)];
    assert!(pitches[0] > 50.0 && pitches[1].abs() < 3.0 && pitches[2].abs() < 5.0, "{pitches:.1?}");

    let mut rig = rig("membrane", "swing=0 decay=8");
    let before = rig.note(48).listen(0.1);
    let after = rig.set("body.membrane.pedal", 3.0).listen(0.5).split_off(4800);
    assert!(cents(&after, 51.0).abs() < 3.0 && db(rms(&after) / rms(&before)) > -20.0);
}

#[test]
fn struck_at_the_centre_it_has_only_its_round_modes() {
    let principal_db = |place| {
        let heard = rig("membrane", &format!("swing=0 body.membrane.place={place}")).note(57).listen(0.5);
        mode_near(&heard, 48000.0, 57.0, 1.0).1
    };
    assert!(principal_db(1.0) < principal_db(0.25) - 40.0);
}
