//! What a recording's own stereo, root key, loop and attack do in the oscillators, and the two vocoders.

use super::sample::tagged;
use super::spectral::{VOICE_GAIN, chord, wav};
use crate::dsp::measure::{Spectrum, band_db, db, error_db, noise, peak, rms, saw, sine};
use crate::engine::Launch;
use crate::formats::audio_file::{self, Purpose};
use crate::formats::wav_writer;
use crate::synth::testing::{On, Rig, TIMING};
use tempfile::NamedTempFile;

fn playing(kind: &str, file: &NamedTempFile, more: &str) -> String {
    format!("osc1.kind={kind} osc1.source={} amp.attack=0 {more}", file.path().display())
}

fn stereo(left: &[f32], right: &[f32]) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    wav_writer::write(
        file.as_file(),
        48000,
        &left.iter().zip(right).map(|(&l, &r)| [l, r]).collect::<Vec<_>>(),
    )
    .unwrap();
    file
}

#[test]
fn the_root_is_the_files_or_the_detected_or_middle_c() {
    let (untagged, with_key) =
        (wav(48000, &sine(200.0, 0.5, 48000)), tagged(&sine(200.0, 0.5, 48000), 57, 0..48000));
    let ratio = 440.0 / 261.6256;
    for (kind, file, more, hz) in [
        ("sample", &untagged, "", 200.0 * ratio),
        ("sample", &untagged, "osc1.sample.root=detected", 440.0),
        ("grains", &with_key, "osc1.grain.size=1 osc1.grain.density=1", 400.0),
        ("spectral", &with_key, "", 200.0 * ratio),
        ("spectral", &with_key, "osc1.root=file", 400.0),
        ("spectral", &untagged, "osc1.root=detected", 440.0),
    ] {
        let found = Spectrum::of(&Rig::new(&playing(kind, file, more)).note(69).listen(0.4), 48000.0)
            .peak_in(20.0, 2000.0)
            .0;
        assert!((found - hz).abs() < 0.2, "{kind} {more}: {found} Hz");
    }
}

#[test]
fn a_spectral_oscillator_plays_the_files_loop_when_it_is_told_to() {
    let file = tagged(&[sine(300.0, 0.5, 24000), sine(900.0, 0.5, 9600)].concat(), 60, 4800..14400);
    let late = |more| Rig::new(&playing("spectral", &file, more)).note(60).listen(1.5).split_off(48000);
    let looped = Spectrum::of(&late("osc1.loop=file"), 48000.0);
    assert!(
        (looped.db_at(300.0) - db(0.5 * VOICE_GAIN)).abs() < 0.5
            && looped.db_at(900.0) < -100.0
            && peak(&late("")) == 0.0
    );
}

#[test]
fn a_spectral_oscillator_keeps_the_sides_apart_in_stereo() {
    let (low, high) = (sine(300.0, 0.5, 24000), sine(900.0, 0.25, 24000));
    let levels = |file: &NamedTempFile, more| {
        let sides = Rig::new(&playing("spectral", file, more))
            .note(60)
            .stereo(0.4)
            .map(|side| Spectrum::of(&side[2400..], 48000.0));
        sides.map(|side| [300.0, 900.0].map(|hz| (side.db_at(hz) - db(VOICE_GAIN)).round().max(-90.0)))
    };
    assert_eq!(levels(&stereo(&low, &high), "osc1.stereo=on"), [[-6.0, -90.0], [-90.0, -12.0]]);
    assert_eq!(levels(&stereo(&low, &high), ""), [[-12.0, -18.0]; 2]);
    assert_eq!(levels(&stereo(&[0.0; 24000], &high), "osc1.stereo=on"), [[-90.0; 2], [-90.0, -12.0]]);
}

/// The octaves from 2 kHz up in the first 50 ms, against the recording's.
fn check_attack(samples: &[f32], rate_hz: u32) {
    let heard = Rig::new(&playing("spectral", &wav(rate_hz, samples), "")).note(60).listen(0.2);
    let original = crate::dsp::resample::resample(samples, rate_hz, 48000);
    for low_hz in [2000.0, 4000.0, 8000.0] {
        // A measurement's window must not hide the start.
        let level = |sound: &[f32]| {
            band_db(&[&[0.0; 4800], &sound[..2400], &[0.0; 2400][..]].concat(), 48000.0, low_hz, 2.0 * low_hz)
        };
        let difference_db = level(&heard) - db(VOICE_GAIN) - level(&original);
        println!("from {low_hz} Hz: {difference_db:.1} dB");
        assert!(difference_db.abs() < 3.0);
    }
}

#[test]
fn an_attack_at_the_very_start_of_a_file_keeps_its_treble() {
    let (ring, stick) = (chord(&[(210.0, 0.3), (340.0, 0.2), (555.0, 0.1)], 0.5), noise(1, 24000));
    let at = |n: usize| ring[n] * (n as f32 / -9600.0).exp() + 0.4 * stick[n] * (n as f32 / -400.0).exp();
    check_attack(&(0..24000).map(at).collect::<Vec<_>>(), 48000);
}

#[test]
#[cfg_attr(not(has_corpus), ignore = "skipped: no corpus")]
fn a_real_timbale_keeps_its_treble() {
    let audio = audio_file::read(
        &crate::formats::testing::corpus("audio/sample-timbale-i16.wav"),
        Purpose::Recording,
    )
    .unwrap();
    check_attack(&audio.mono(), audio.rate_hz);
}

/// A voice on 120 Hz with one formant, at -20 dB.
fn speech(formant_hz: f64) -> Vec<f32> {
    let harmonic = |h: u32| {
        (120.0 * f64::from(h), 1.0 / (1.0 + ((120.0 * f64::from(h) / formant_hz).log2() * 6.0).powi(2)))
    };
    let samples = chord(&(1..60).map(harmonic).collect::<Vec<_>>(), 0.6);
    let gain = (0.1 / rms(&samples)) as f32;
    samples.iter().map(|sample| sample * gain).collect()
}

fn strongest_third_hz(heard: &[f32]) -> f64 {
    let level = |hz: &f64| band_db(&heard[9600..], 48000.0, hz / 1.25, hz * 1.25);
    (0..16)
        .map(|third| 250.0 * (f64::from(third) / 3.0).exp2())
        .max_by(|a, b| level(a).total_cmp(&level(b)))
        .unwrap()
}

#[test]
fn a_vocoder_leaves_the_speechs_formants_where_they_are_on_every_key_and_with_any_carrier() {
    let carrier = wav(48000, &saw(261.63, 0.5, 48000));
    let of_partials =
        playing("spectral", &carrier, "osc1.other_source=input osc1.imprint=1 osc1.keep_formants=1");
    let carriers =
        ["", "osc1.kind=off noise.level=1", "osc1.kind=ensemble", "osc1.kind=sample osc1.source=bowed"];
    for sound in carriers.map(|carrier| format!("{carrier} input.vocoder=1")).into_iter().chain([of_partials])
    {
        for (key, formant_hz) in [(43, 1000.0), (55, 1000.0), (48, 2000.0), (60, 2000.0)] {
            let mut rig = Rig::new(&sound);
            rig.synth.input.play(speech(formant_hz));
            let found = strongest_third_hz(&rig.note(key).listen(0.5));
            assert!((found / formant_hz).log2().abs() < 0.35, "{sound}: {found} Hz on key {key}");
        }
    }
}

#[test]
fn the_vocoder_is_as_loud_as_its_carrier_for_a_usual_voice_and_silent_without_one() {
    let heard = |more: &str| {
        let mut rig = Rig::new(more);
        rig.synth.input.play(speech(1000.0));
        rig.note(43).listen(1.2)
    };
    let (dry, wet) = (heard(""), heard("input.vocoder=1"));
    let level_db = db(rms(&wet[9600..24000]) / rms(&dry[9600..24000]));
    assert!(level_db.abs() < 3.0 && peak(&wet[48000..]) < 1e-4, "{level_db} dB");
    assert_eq!(
        strongest_third_hz(&heard("input.vocoder=1 input.vocoder_formant=12")[..24000]).round(),
        2000.0
    );
}

fn analyses_no_old_input(on: On) {
    let live = "osc1.kind=spectral osc1.source=input amp.attack=0";
    let mut rig = Rig::with(on, TIMING, live);
    rig.synth.input.play(sine(500.0, 0.5, 24000));
    rig.listen(0.3);
    rig.edit("").listen(0.5);
    assert_eq!(peak(&rig.edit(live).note(60).listen(0.2)), 0.0);
}

#[test]
fn when_listening_resumes_no_old_input_is_analysed() {
    analyses_no_old_input(On::Cpu);
}

#[test]
#[ignore = "skipped: needs a GPU"]
fn gpu_plays_stereo_partials_as_the_cpu_does_and_forgets_old_input() {
    analyses_no_old_input(On::Gpu(Launch::Short));
    let file = stereo(&saw(200.0, 0.3, 24000), &saw(301.0, 0.3, 24000));
    let phrase = |on| {
        Rig::with(on, TIMING, &playing("spectral", &file, "osc1.stereo=on osc1.morph=0.3 osc1.unison=3"))
            .note(62)
            .stereo(0.3)
            .concat()
    };
    assert!(error_db(&phrase(On::Gpu(Launch::Short)), &phrase(On::Cpu)) < -70.0);
}
