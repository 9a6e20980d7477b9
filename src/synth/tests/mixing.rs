//! Filters, effects and the shared reverb, played through the whole engine.

use crate::dsp::measure::{Spectrum, db, error_db, peak, rms};
use crate::dsp::units::note_to_hz;
use crate::synth::filter_response;
use crate::synth::testing::{Rig, sound};

const TAILS: &str =
    "chorus.mix=0.3 phaser.mix=0.5 delay.mix=0.3 delay.division=1/16 reverb.kind=hall reverb.decay=0.6";
const SHORT_NOTE: &str = "amp.sustain=0 amp.decay=0.05";

fn harmonics_db(assignments: &str, key: u8) -> [f64; 4] {
    let spectrum = Spectrum::of(&Rig::new(assignments).note(key).listen(0.4)[2400..], 48000.0);
    [1.0, 2.0, 5.0, 12.0].map(|harmonic| spectrum.db_at(harmonic * note_to_hz(key.into())))
}

/// The largest second difference: a step or a corner shows in it, and a low sine does not.
fn sharpest_bend(samples: &[f32]) -> f32 {
    samples.windows(3).map(|three| (three[0] - 2.0 * three[1] + three[2]).abs()).fold(0.0, f32::max)
}

#[test]
fn both_routings_sound_as_they_are_drawn() {
    let plain = harmonics_db("", 60);
    for routing in ["series", "parallel"] {
        let assignments = format!(
            "filter1.kind=lowpass24 filter1.resonance=0.3 filter2.kind=highpass filter2.cutoff=2000 \
             filter.balance=0.7 filter.routing={routing}"
        );
        let drawn = filter_response(&sound(&assignments).patch.values);
        for (i, (found, harmonic)) in
            harmonics_db(&assignments, 60).into_iter().zip([1.0, 2.0, 5.0, 12.0]).enumerate()
        {
            assert!(
                (found - plain[i] - db(drawn(261.6256 * harmonic).into())).abs() < 0.1,
                "{routing}, harmonic {harmonic}"
            );
        }
    }
}

#[test]
fn with_full_tracking_every_key_has_the_same_spectrum() {
    let [low, high] =
        [36, 60].map(|key| harmonics_db("filter1.kind=ladder filter1.tracking=1 filter1.resonance=0.5", key));
    assert!(low.iter().zip(high).all(|(low, high)| (low - high).abs() < 0.3), "{low:?} and {high:?}");
}

#[test]
fn voices_in_a_pack_do_not_hear_each_other() {
    let assignments = "osc1.vary.phase=0 amp.level=-12 filter1.kind=ladder filter1.drive=20 filter1.tracking=1 \
                       filter2.kind=comb filter2.tracking=1 filter2.spread=3";
    let (mut together, mut sum) = (Rig::new(assignments), vec![0.0; 4800]);
    for key in (40..73).step_by(3) {
        together.note(key);
        sum.iter_mut()
            .zip(Rig::new(assignments).note(key).listen(0.1))
            .for_each(|(sum, alone)| *sum += alone);
    }
    assert!(error_db(&together.listen(0.1), &sum) < -100.0);
}

#[test]
fn panning_keeps_the_power() {
    let centre = rms(&Rig::new("").note(60).listen(0.1));
    for (pan, degrees) in [(-1.0, 0f64), (0.5, 67.5)] {
        let [left, right] = Rig::new(&format!("amp.pan={pan}"))
            .note(60)
            .stereo(0.1)
            .map(|side| rms(&side) / centre / 2f64.sqrt());
        assert!(
            (left - degrees.to_radians().cos()).abs() < 1e-4
                && (right - degrees.to_radians().sin()).abs() < 1e-4
        );
    }
}

#[test]
fn no_knob_or_switch_clicks_on_a_held_note() {
    let mut rig = Rig::new("osc1.table=sine amp.attack=0.02 reverb.kind=hall reverb.mix=0 drive.gain=12");
    rig.note(45).listen(0.1);
    let moves = "filter1.kind=7 filter1.cutoff=200 filter1.kind=1 filter.routing=1 filter2.kind=11 filter.balance=0.1 \
                 drive.mix=1 drive.shape=1 drive.mix=0 eq.low=6 eq.mid=-9 eq.low=0 chorus.mix=0.5 chorus.mix=0 phaser.mix=1 \
                 phaser.centre=100 delay.mix=0.4 delay.division=15 compressor.mix=1 reverb.mix=0.5 reverb.predelay=0.1 \
                 reverb.low_cut=300 reverb.low_cut=0 hall.size=0.1 reverb.decay=0.5";
    for (id, value) in moves.split_whitespace().filter_map(|word| word.split_once('=')) {
        let bend = sharpest_bend(&rig.set(id, value.parse().unwrap()).listen(0.25));
        assert!(bend < 3e-4, "{id} = {value}: {bend}");
    }
}

#[test]
fn the_delay_follows_the_tempo() {
    let output =
        Rig::new(&format!("{SHORT_NOTE} arp.tempo=150 delay.mix=1 delay.division=1/8d")).note(60).listen(0.4);
    let first = output.iter().position(|sample| sample.abs() > 1e-5).unwrap();
    assert!((14400..14410).contains(&first), "{first}");
}

#[test]
fn tails_finish_as_they_began_after_a_change_of_sound() {
    let [kept, changed] = [None, Some("reverb.kind=hall reverb.decay=9 delay.mix=1")].map(|next| {
        let mut rig = Rig::new(TAILS);
        rig.note(60).midi_at(0.2, "80 3c 00").listen(0.1);
        next.into_iter().for_each(|next| rig.remote.load(0, &sound(next)).unwrap());
        let tail = rig.listen(1.0);
        rig.listen(2.5);
        assert!(rig.synth.is_silent());
        tail
    });
    assert!(rms(&kept[24000..]) > 1e-4);
    assert_eq!(kept, changed);
}

#[test]
fn parts_share_the_first_parts_room_each_by_its_own_mix() {
    let muted = "osc1.kind=off reverb.kind=hall reverb.decay=1.5 reverb.mix=0";
    let played = |decay: f32| {
        format!("osc1.vary.phase=0 {SHORT_NOTE} reverb.kind=hall reverb.mix=0.7 reverb.decay={decay}")
    };
    let mut shared = Rig::new(muted);
    shared.remote.load(2, &sound(&played(0.2))).unwrap();
    assert!(error_db(&shared.note(60).listen(0.6), &Rig::new(&played(1.5)).note(60).listen(0.6)) < -100.0);
}

#[test]
fn a_third_room_fades_the_oldest() {
    let room = |key: u8| {
        format!(
            "osc1.table=sine osc1.semitone={} amp.attack=0.02 reverb.kind=hall reverb.decay=30 reverb.mix=1",
            key - 45
        )
    };
    let mut rig = Rig::new("osc1.kind=off");
    // Each new sound is in an earlier part, and so takes the lead from one that stays loaded.
    let mut heard = Vec::new();
    for (part, key) in [(3, 45), (2, 52), (1, 59)] {
        rig.remote.load(part, &sound(&room(key))).unwrap();
        heard.extend(rig.note(45).listen(0.1));
        heard.extend(rig.midi("80 2d 00").listen(0.1));
        rig.remote.load(part, &sound("osc1.kind=off")).unwrap();
    }
    let spectrum = Spectrum::of(&rig.listen(1.0), 48000.0);
    let [oldest, older, newest] = [45.0, 52.0, 59.0].map(|key| spectrum.db_at(note_to_hz(key)));
    assert!(oldest < older.min(newest) - 20.0 && older.min(newest) > -70.0, "{oldest} {older} {newest}");
    assert!(sharpest_bend(&heard) < 3e-4);
}

#[test]
fn a_wet_reverb_waits_for_its_predelay_and_can_be_mono() {
    let [left, right] =
        Rig::new("reverb.kind=hall reverb.mix=1 reverb.predelay=0.1 reverb.width=0").note(60).stereo(0.3);
    assert!(peak(&left[..4800]) == 0.0 && peak(&left[4800..7200]) > 1e-3);
    assert!(error_db(&left, &right) < -120.0);
}
