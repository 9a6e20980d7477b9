//! The reverb of modes.

use crate::dsp::Timing;
use crate::dsp::measure::{Spectrum, band_db, db, error_db, noise, rms, sine};
use crate::dsp::units::note_to_hz;
use crate::engine::{Launch, Quality};
use crate::synth::testing::{On, Rig, TIMING};

/// The live input is sent to it, and nothing else is heard.
fn sent(assignments: &str, input: Vec<f32>) -> Rig {
    let mut rig =
        Rig::new(&format!("osc1.kind=off reverb.kind=modes reverb.damping=0 input.reverb=1 {assignments}"));
    rig.synth.input.play(input);
    rig
}

#[test]
fn it_is_as_dense_as_noise_at_once_and_decays_as_set_in_every_octave() {
    for (decay_s, quality) in [(0.6, Quality::Full), (3.0, Quality::Full), (1.5, Quality::Coarse)] {
        let mut rig = sent(&format!("reverb.decay={decay_s}"), vec![1.0]);
        rig.synth.allowance.quality = quality;
        let heard = rig.listen(decay_s);
        // Of Gaussian noise, 31.7% is beyond its RMS.
        let early = &heard[2880..3840];
        let beyond = early.iter().filter(|sample| f64::from(sample.abs()) > rms(early)).count() as f64
            / early.len() as f64;
        assert!(beyond > 0.28, "{beyond}");
        let third = heard.len() / 3;
        let windowed = |from: usize| -> Vec<f32> {
            heard[from..][..third]
                .iter()
                .zip(0..)
                .map(|(sample, n)| sample * (std::f32::consts::PI * n as f32 / third as f32).sin())
                .collect()
        };
        for hz in (0..8).map(|octave| 88.0 * 2f64.powi(octave)) {
            let [early, late] = [0, 2 * third].map(|from| band_db(&windowed(from), 48000.0, hz, 2.0 * hz));
            assert!(
                (early - late - 40.0).abs() < 4.0,
                "{decay_s} s at {hz} Hz: {:.1} dB for 40",
                early - late
            );
        }
    }
}

#[test]
fn its_tail_has_the_power_of_what_is_sent_and_its_sides_are_unrelated() {
    let input: Vec<f32> = noise(1, 72000).iter().map(|sample| 0.1 * sample).collect();
    let [left, right] =
        sent("reverb.decay=1", input.clone()).stereo(1.5).map(|mut side| side.split_off(24000));
    assert!(
        db(rms(&left) / rms(&input)).abs() < 1.5 && (error_db(&left, &right) - 3.0).abs() < 0.5,
        "{}",
        db(rms(&left) / rms(&input))
    );
}

#[test]
fn frozen_it_neither_fades_nor_takes_in_more() {
    let input = [noise(1, 9600), vec![0.0; 38400], noise(2, 240_000)]
        .concat()
        .iter()
        .map(|sample| 0.1 * sample)
        .collect();
    let mut rig = sent("reverb.decay=2 reverb.damping=1", input);
    rig.listen(0.25);
    rig.set("reverb.modes.freeze", 1.0).listen(0.25);
    let heard = rig.listen(5.0);
    for band in [[100.0, 2000.0], [2000.0, 6000.0]] {
        let [early, late] =
            [&heard[..48000], &heard[192_000..]].map(|second| band_db(second, 48000.0, band[0], band[1]));
        assert!((early - late).abs() < 0.5 && early > -90.0, "{band:?}: {early:.1} and {late:.1} dB");
    }
}

#[test]
fn its_tail_is_shifted_by_any_interval_with_nothing_beside_it() {
    let swell: Vec<f32> = sine(500.0, 0.3, 19200)
        .iter()
        .zip(0..)
        .map(|(sample, n)| sample * (std::f32::consts::PI * n as f32 / 19200.0).sin().powi(2))
        .collect();
    for shift in [12.0, 7.3, -5.0] {
        let heard = sent(&format!("reverb.modes.shimmer=1 reverb.modes.shift={shift}"), swell.clone())
            .listen(1.0)
            .split_off(21600);
        let (spectrum, hz) = (Spectrum::of(&heard, 48000.0), 500.0 * 2f64.powf(shift / 12.0));
        let (found_hz, level_db) = spectrum.peak_in(100.0, 5000.0);
        let beside_db = spectrum.highest_db(|other| (other / hz - 1.0).abs() > 0.15) - level_db;
        assert!(
            (found_hz / hz - 1.0).abs() < 0.01 && beside_db < -70.0,
            "{shift}: {found_hz:.0} Hz, and {beside_db:.0} dB beside it"
        );
    }
}

#[test]
fn its_modes_gather_onto_the_last_chord_or_a_scale() {
    for (on, pitches) in [("keys", &[69, 73, 76][..]), ("pentatonic", &[69, 72, 74, 76, 79])] {
        let mut rig = sent(
            &format!("reverb.modes.gather=1 reverb.modes.gather_on={on} reverb.decay=5"),
            noise(1, 24000).iter().map(|sample| 0.1 * sample).collect(),
        );
        let heard = rig
            .midi("90 2d 64, 90 31 64, 90 34 64")
            .midi_at(0.1, "80 2d 40")
            .midi_at(0.2, "80 31 40, 80 34 40")
            .listen(1.5)
            .split_off(28800);
        let power = |low: f64, high: f64| {
            10f64.powf(0.1 * band_db(&heard, 48000.0, note_to_hz(low), note_to_hz(high)))
        };
        let on_them: f64 =
            pitches.iter().map(|&pitch| power(f64::from(pitch) - 0.15, f64::from(pitch) + 0.15)).sum();
        assert!(on_them > 0.9 * power(68.5, 80.5), "{on}: {:.2}", on_them / power(68.5, 80.5));
    }
}

#[test]
#[ignore = "skipped: needs a GPU"]
fn gpu_reverb_of_modes_agrees_with_the_cpu_and_repeats_itself() {
    for (more, timing) in [
        ("", TIMING),
        ("reverb.modes.shimmer=0.6 reverb.modes.gather=0.3", Timing { rate_hz: 44100, frames: 33 }),
    ] {
        let with = |on| {
            Rig::with(on, timing, &format!("reverb.kind=modes reverb.mix=1 {more}"))
                .note(57)
                .note(64)
                .stereo(0.3)
                .concat()
        };
        let short = with(On::Gpu(Launch::Short));
        let difference_db = error_db(&short, &with(On::Cpu));
        println!("{more}: {difference_db:.1} dB from the CPU");
        assert!(difference_db < -50.0 && short == with(On::Gpu(Launch::Persistent)));
    }
}
