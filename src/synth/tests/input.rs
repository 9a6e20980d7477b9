//! The live input: played from the keys, passed through a voice, and sent to the reverb.

use super::spectral::{VOICE_GAIN, chord, wav};
use crate::dsp::measure::{Spectrum, db, error_db, peak, rms, sine};
use crate::dsp::random::{bipolar, hash};
use crate::engine::Launch;
use crate::synth::testing::{On, Rig, TIMING};

const LIVE: &str = "osc1.kind=spectral osc1.source=input";

fn hearing(on: On, assignments: &str, input: Vec<f32>) -> Rig {
    let mut rig = Rig::with(on, TIMING, assignments);
    rig.synth.input.play(input);
    rig
}

fn harmonises_and_freezes(on: On) {
    let partials = [(150.0, 0.3), (300.0, 0.2), (450.0, 0.05), (2222.0, 0.1), (7000.0, 0.01)];
    let mut rig = hearing(on, LIVE, [chord(&partials, 1.1), sine(1000.0, 0.5, 96000)].concat());
    rig.midi_at(0.1, "90 3c 64, 90 40 64").listen(0.2);
    let check = |audio: &[f32]| {
        let (spectrum, ratios) = (Spectrum::of(audio, 48000.0), [1.0, (4.0f64 / 12.0).exp2()]);
        let wanted: Vec<_> =
            ratios.iter().flat_map(|ratio| partials.map(|(hz, amplitude)| (hz * ratio, amplitude))).collect();
        for &(hz, amplitude) in &wanted {
            let (heard_hz, level_db) = spectrum.peak_in(0.98 * hz, 1.02 * hz);
            assert!(
                (1200.0 * (heard_hz / hz).log2()).abs() < 1.0
                    && (level_db - db(amplitude * VOICE_GAIN)).abs() < 0.2,
                "{hz} Hz"
            );
        }
        let rest_db = spectrum.highest_db(|hz| wanted.iter().all(|(own_hz, _)| (hz - own_hz).abs() > 15.0))
            - db(0.3 * VOICE_GAIN);
        assert!(rest_db < -65.0, "{rest_db}");
    };
    check(&rig.listen(0.6));
    rig.set("osc1.freeze", 1.0).listen(0.4);
    check(&rig.listen(0.6));
    let thawed = Spectrum::of(&rig.set("osc1.freeze", 0.0).listen(0.6)[9600..], 48000.0);
    assert!(thawed.db_at(1000.0) > db(0.49 * VOICE_GAIN) && thawed.db_at(150.0) < -100.0);
}

#[test]
fn the_keys_harmonise_and_freeze_the_input() {
    harmonises_and_freezes(On::Cpu);
}

#[test]
fn a_glide_is_followed_without_a_break() {
    let glide = (0..48000)
        .map(|n| f64::from(n) / 48000.0)
        .map(|t| (0.5 * (std::f64::consts::TAU * (300.0 * t + 400.0 * t * t)).sin()) as f32);
    let audio = hearing(On::Cpu, LIVE, glide.collect()).midi_at(0.1, "90 3c 64").listen(0.9);
    assert!(audio[7200..].chunks(240).all(|stretch| db(peak(stretch) / 0.5 / VOICE_GAIN).abs() < 0.3));
}

#[test]
fn the_input_is_heard_within_half_a_window_and_a_block() {
    let audio =
        hearing(On::Cpu, LIVE, [vec![0.0; 9600], sine(1000.0, 0.5, 9600)].concat()).note(60).listen(0.3);
    let late_ms =
        (audio.iter().position(|x| f64::from(x.abs()) > 0.35 * VOICE_GAIN).unwrap() - 9600) as f64 / 48.0;
    assert!((20.0..31.0).contains(&late_ms), "{late_ms}");
}

fn vocode(on: On) -> Vec<f32> {
    let noise = (0..48000).map(|n| 0.003 * bipolar(hash(n)));
    let input =
        [sine(2100.0, 0.3, 24000), vec![0.0; 24000]].concat().iter().zip(noise).map(|(a, b)| a + b).collect();
    hearing(on, "osc1.kind=spectral osc1.source=bowed osc1.other_source=input osc1.imprint=1 osc1.speed=0 osc1.position=0.2 osc1.keep_formants=1", input).note(48).listen(0.9)
}

#[test]
fn an_imprint_of_the_input_is_a_vocoder() {
    let audio = vocode(On::Cpu);
    assert!((Spectrum::of(&audio[4800..24000], 48000.0).peak_in(50.0, 10_000.0).0 - 2100.0).abs() < 140.0);
    assert!(db(rms(&audio[30_000..]) / rms(&audio[4800..24000])) < -30.0);
}

#[test]
#[ignore = "skipped: needs a GPU"]
fn gpu_listens_as_the_cpu_does_in_both_launch_modes() {
    for on in [Launch::Short, Launch::Persistent].map(On::Gpu) {
        harmonises_and_freezes(on);
        let difference_db = error_db(&vocode(on), &vocode(On::Cpu));
        println!("vocoder: {difference_db:.1} dB from the CPU");
        assert!(difference_db < -50.0);
        let through = hearing(on, "osc1.kind=off input.level=1", sine(500.0, 0.1, 9600)).note(60).listen(0.2);
        assert!(db(peak(&through) / 0.1).abs() < 0.2);
    }
}

#[test]
fn a_key_opens_the_input_at_its_own_level() {
    let audio = hearing(On::Cpu, "osc1.kind=off input.level=1", sine(500.0, 0.1, 19200))
        .midi_at(0.2, "90 3c 64")
        .listen(0.4);
    assert!(
        peak(&audio[..9600]) == 0.0 && error_db(&audio[10_000..], &sine(500.0, 0.1, 19200)[10_000..]) < -40.0
    );
}

#[test]
fn the_input_reaches_a_convolution_with_no_key_and_no_latency() {
    let mut taps = vec![0.0; 30_000];
    [taps[0], taps[300], taps[29_999]] = [0.6, -0.5, 0.4];
    let file = wav(48000, &taps);
    let mut click = vec![0.0; 5000];
    click[4000] = 0.5;
    let assignments =
        format!("reverb.kind=convolution reverb.impulse={} input.reverb=1", file.path().display());
    let audio = hearing(On::Cpu, &assignments, click).listen(1.0);
    let gain = audio[4000] / taps[0];
    assert!(
        gain > 0.4
            && error_db(&audio[4000..34_000], &taps.iter().map(|tap| tap * gain).collect::<Vec<_>>())
                < -110.0
    );
}
