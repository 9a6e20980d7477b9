//! The spectral oscillator, from a file to the output.

use crate::dsp::Timing;
use crate::dsp::measure::{Spectrum, db, error_db, peak, rms, sine};
use crate::dsp::random::{bipolar, hash};
use crate::engine::{Assets, CpuBackend, Launch};
use crate::formats::wav_writer;
use crate::rt::Priority;
use crate::synth::testing::{On, Rig, TIMING, sound};
use tempfile::NamedTempFile;

/// What a full-scale oscillator gives at velocity 100.
pub const VOICE_GAIN: f64 = 0.2 * (100.0 / 127.0) * (100.0 / 127.0);
const ROOT_HZ: f64 = 261.625_565;

pub fn wav(rate_hz: u32, samples: &[f32]) -> NamedTempFile {
    let file = tempfile::Builder::new().suffix(".wav").tempfile().unwrap();
    wav_writer::write(
        file.as_file(),
        rate_hz,
        &samples.iter().map(|&sample| [sample; 2]).collect::<Vec<_>>(),
    )
    .unwrap();
    file
}

pub fn chord(partials: &[(f64, f64)], seconds: f64) -> Vec<f32> {
    let tones: Vec<_> =
        partials.iter().map(|&(hz, amplitude)| sine(hz, amplitude, (seconds * 48000.0) as usize)).collect();
    (0..tones[0].len()).map(|n| tones.iter().map(|tone| tone[n]).sum()).collect()
}

fn rig(samples: &[f32], assignments: &str) -> Rig {
    let file = wav(48000, samples);
    Rig::new(&format!("osc1.kind=spectral osc1.source={} {assignments}", file.path().display()))
}

fn held(samples: &[f32], assignments: &str, key: u8) -> Spectrum {
    Spectrum::of(&rig(samples, assignments).note(key).listen(0.7)[4800..], 48000.0)
}

/// Harmonics of the root under one broad formant.
fn vowel(formant_hz: f64, root_hz: f64) -> Vec<f32> {
    let partials = (1..30)
        .map(|h| f64::from(h) * root_hz)
        .map(|hz| (hz, 0.005 + 0.1 / (1.0 + ((hz - formant_hz) / 250.0).powi(2))));
    chord(&partials.collect::<Vec<_>>(), 0.8)
}

fn loudest_hz(samples: &[f32]) -> f64 {
    Spectrum::of(samples, 48000.0).peak_in(30.0, 20_000.0).0
}

#[test]
fn steady_partials_come_back_in_tune_at_their_level_and_without_buzz() {
    let partials = [(55.0, 0.2), (220.0, 0.3), (261.3, 0.1), (1234.5, 0.03), (4321.0, 0.1), (9100.0, 0.003)];
    let file = wav(48000, &chord(&partials, 1.6));
    for (rate_hz, frames, key, speed) in
        [(48000, 128, 60, 1.0), (48000, 128, 67, 0.0), (44100, 33, 48, 0.37), (96000, 64, 60, -1.0)]
    {
        let assignments =
            format!("osc1.kind=spectral osc1.source={} osc1.speed={speed}", file.path().display());
        let audio = Rig::with(On::Cpu, Timing { rate_hz, frames }, &assignments).note(key).listen(1.2);
        let (spectrum, ratio) =
            (Spectrum::of(&audio[4800..], rate_hz.into()), ((f64::from(key) - 60.0) / 12.0).exp2());
        for (hz, amplitude) in partials {
            let (heard_hz, level_db) = spectrum.peak_in(0.97 * hz * ratio, 1.03 * hz * ratio);
            let (cents, off_db) =
                (1200.0 * (heard_hz / hz / ratio).log2(), level_db - db(amplitude * VOICE_GAIN));
            assert!(
                cents.abs() < 0.5 && off_db.abs() < 0.1,
                "{hz} Hz on key {key}: {cents:.2} cents, {off_db:.2} dB"
            );
        }
        let rest_db = spectrum
            .highest_db(|hz| partials.iter().all(|(own_hz, _)| (hz - own_hz * ratio).abs() > 9.0))
            - db(0.3 * VOICE_GAIN);
        println!("key {key} at speed {speed}: all else is at {rest_db:.1} dB");
        assert!(rest_db < -75.0);
    }
}

#[test]
fn note_60_keeps_the_waveform() {
    let samples = vowel(900.0, 200.0);
    let heard: Vec<f32> =
        rig(&samples, "").note(60).listen(0.5).iter().map(|x| x / VOICE_GAIN as f32).collect();
    assert!(error_db(&heard[480..], &samples[480..24000]) < -35.0);
}

#[test]
fn a_vibrato_does_not_buzz_at_the_block_rate() {
    let mut rig = rig(&sine(3000.0, 0.5, 24000), "osc1.speed=0 osc1.vary.vibrato=1");
    let spectrum = Spectrum::of(&rig.note(60).listen(1.5)[24000..], 48000.0);
    assert!(spectrum.highest_db(|hz| (hz - 3000.0).abs() > 200.0) < db(0.5 * VOICE_GAIN) - 70.0);
}

#[test]
fn time_moves_apart_from_pitch() {
    let steps = [400.0, 600.0, 900.0].map(|hz| sine(hz, 0.5, 14400)).concat();
    for (assignments, key, wanted_hz) in [
        ("", 72, [800.0, 1200.0, 1800.0, 0.0]),
        ("osc1.speed=0.5", 60, [400.0, 400.0, 600.0, 600.0]),
        ("osc1.speed=-1", 60, [900.0, 600.0, 400.0, 0.0]),
        ("osc1.speed=0 osc1.position=0.5", 60, [600.0; 4]),
        ("osc1.freeze=1 osc1.position=1", 60, [900.0; 4]),
        ("osc1.loop=forward osc1.loop_start=0.333", 60, [400.0, 600.0, 900.0, 600.0]),
        ("osc1.loop=ping_pong", 60, [400.0, 600.0, 900.0, 900.0]),
    ] {
        let audio = rig(&steps, assignments).note(key).listen(1.2);
        for (stretch, wanted_hz) in audio.chunks(14400).map(|stretch| &stretch[4000..7500]).zip(wanted_hz) {
            assert!(
                if wanted_hz == 0.0 {
                    peak(stretch) == 0.0
                } else {
                    (loudest_hz(stretch) - wanted_hz).abs() < 1.0
                },
                "{assignments}"
            );
        }
    }
    let mut scrubbed = rig(&steps, "osc1.speed=0");
    scrubbed.note(60).listen(0.1);
    assert!((loudest_hz(&scrubbed.set("osc1.position", 0.85).listen(0.4)[9600..]) - 900.0).abs() < 1.0);
}

#[test]
fn a_loop_has_no_click() {
    let fading: Vec<f32> =
        sine(300.0, 0.8, 14400).iter().enumerate().map(|(n, x)| x * (1.0 - n as f32 / 20_000.0)).collect();
    let audio = rig(&fading, "osc1.loop=forward").note(60).listen(1.0);
    let bend = audio[480..].windows(3).map(|x| (x[0] - 2.0 * x[1] + x[2]).abs()).fold(0.0, f32::max);
    assert!(f64::from(bend) < 1.1 * 0.8 * VOICE_GAIN * (std::f64::consts::TAU * 300.0 / 48000.0).powi(2));
}

#[test]
fn formants_stay_or_move_apart_from_the_pitch_at_about_the_same_power() {
    let samples = vowel(1200.0, 150.0);
    for (assignments, key, wanted_hz) in [
        ("", 72, 2400.0),
        ("osc1.keep_formants=1", 72, 1200.0),
        ("osc1.keep_formants=1", 48, 1200.0),
        ("osc1.formant=7", 60, 1800.0),
    ] {
        let audio = rig(&samples, assignments).note(key).listen(0.7);
        let (hz, off_db) = (loudest_hz(&audio), db(rms(&audio) / rms(&samples) / VOICE_GAIN));
        assert!((hz - wanted_hz).abs() < 1.0 && off_db.abs() < 2.5, "{assignments}: {hz} Hz, {off_db} dB");
    }
}

#[test]
fn stretch_tilt_and_thinning_do_what_they_say() {
    let samples = chord(&[(200.0, 0.4), (400.0, 0.2), (800.0, 0.1), (1600.0, 0.005)], 0.8);
    let stretched = held(&samples, "osc1.stretch=0.25", 60);
    assert!(
        (stretched.peak_in(900.0, 1400.0).0 - 200.0 * 4f64.powf(1.25)).abs() < 0.5
            && stretched.db_at(200.0) > -27.0
    );

    let [plain, tilted] =
        ["", "osc1.tilt=6"].map(|assignments| rig(&samples, assignments).note(60).listen(0.5));
    let spectrum = Spectrum::of(&tilted, 48000.0);
    assert!(
        (spectrum.db_at(800.0) - spectrum.db_at(200.0)).abs() < 0.2
            && db(rms(&tilted) / rms(&plain)).abs() < 0.5
    );

    for (assignments, kept) in [("osc1.thin=0.5", 3), ("osc1.thin=1", 1), ("osc1.partials=2", 2)] {
        let spectrum = held(&samples, assignments, 60);
        assert_eq!(
            [200.0, 400.0, 800.0, 1600.0].map(|hz| spectrum.db_at(hz) > -75.0),
            [0, 1, 2, 3].map(|i| i < kept),
            "{assignments}"
        );
    }
}

#[test]
fn blur_spreads_an_event_in_time() {
    let burst = [vec![0.0; 24000], vowel(1000.0, 100.0)[..9600].to_vec(), vec![0.0; 24000]].concat();
    let [sharp, blurred] =
        ["", "osc1.blur=0.6"].map(|assignments| rig(&burst, assignments).note(60).listen(1.2));
    assert!(db(rms(&sharp[9600..22_500]) / rms(&sharp)) < -60.0, "an attack has no long pre-echo");
    assert!(
        db(rms(&blurred[9600..22_500]) / rms(&blurred)) > -10.0
            && db(rms(&blurred) / rms(&sharp)).abs() < 2.0
    );
}

#[test]
fn a_morph_meets_in_pitch_and_an_imprint_takes_only_the_formants() {
    let (own, other) = (vowel(800.0, 200.0), wav(48000, &vowel(2400.0, 300.0)));
    let with = |assignment: &str| {
        held(&own, &format!("osc1.other_source={} {assignment}", other.path().display()), 60)
    };
    assert!((with("osc1.morph=0").peak_in(100.0, 8000.0).0 - 800.0).abs() < 0.5);
    assert!((with("osc1.morph=1").peak_in(100.0, 8000.0).0 - 2400.0).abs() < 0.5);
    let (halfway, root_hz) = (with("osc1.morph=0.5"), 60_000f64.sqrt());
    assert!(
        halfway.highest_db(|hz| (hz - (hz / root_hz).round() * root_hz).abs() > 20.0)
            < halfway.highest_db(|_| true) - 50.0
    );
    let imprinted = with("osc1.imprint=1");
    assert!(imprinted.db_at(2200.0) > imprinted.db_at(800.0) + 15.0 && imprinted.db_at(2100.0) < -100.0);
}

#[test]
fn partials_fade_before_they_could_fold_back() {
    let samples = chord(&[(1000.0, 0.3), (13_000.0, 0.3), (19_000.0, 0.3)], 0.8);
    let spectrum = held(&samples, "osc1.unison=5 osc1.detune=30", 72);
    assert!(spectrum.highest_db(|hz| (hz - 2000.0).abs() > 100.0) < spectrum.db_at(2000.0) - 80.0);
    assert!((held(&samples, "", 60).db_at(19_000.0) - db(0.3 * VOICE_GAIN)).abs() < 0.1);
}

#[test]
fn a_unison_is_a_wide_choir_about_as_loud_as_one_voice() {
    let samples = vowel(900.0, ROOT_HZ);
    let alone = rms(&rig(&samples, "osc1.speed=0").note(60).listen(0.5));
    for unison in [4, 40, 600] {
        let mut choir = rig(
            &samples,
            &format!("osc1.speed=0 osc1.unison={unison} osc1.detune=25 osc1.spread=1 osc1.vary.vibrato=0.3"),
        );
        let [left, right] = choir.note(60).stereo(0.8);
        assert!(db(rms(&left) / alone).abs() < 2.0 && error_db(&left, &right) > -6.0, "{unison}");
        let spectrum = Spectrum::of(&left, 48000.0);
        assert!(
            spectrum.peak_in(3.02 * ROOT_HZ, 3.05 * ROOT_HZ).1
                > spectrum.peak_in(3.2 * ROOT_HZ, 3.8 * ROOT_HZ).1 + 30.0
        );
    }
    let [left, right] = rig(&samples, "osc1.width=1").note(60).stereo(0.3);
    assert!(error_db(&left, &right) > -6.0);
}

#[test]
fn odd_recordings_are_refused_with_the_cause_or_play_tamely() {
    let refusal = |samples: &[f32]| {
        let file = wav(48000, samples);
        let loaded = Rig::new("")
            .remote
            .load(0, &sound(&format!("osc1.kind=spectral osc1.source={}", file.path().display())));
        format!("{:#}", loaded.unwrap_err())
    };
    assert!(refusal(&[0.0; 9000]).ends_with(".wav: it is silent"));
    assert!(refusal(&[0.5]).contains("too short"));
    assert!(refusal(&[0.5; 20_000]).contains("constant"));

    let noise: Vec<f32> = (0..24000).map(|n| bipolar(hash(n))).collect();
    let level_db = db(rms(&rig(&noise, "").note(60).listen(0.45)) / rms(&noise) / VOICE_GAIN);
    assert!((-2.5..0.5).contains(&level_db), "{level_db}");
    let (huge, click): (Vec<f32>, _) =
        (noise.iter().map(|x| x * 1e9).collect(), [vec![0.0; 3000], vec![1.0], vec![0.0; 3000]].concat());
    for samples in [&huge, &click, &noise[..600]] {
        for extremes in [
            "osc1.tilt=12 osc1.stretch=0.5 osc1.formant=24 osc1.speed=4",
            "osc1.tilt=-12 osc1.stretch=-0.5 osc1.keep_formants=1 osc1.blur=1 osc1.morph=0.5",
        ] {
            let mut rig = rig(samples, &format!("osc1.loop=forward amp.level=-12 {extremes}"));
            assert!(
                peak(&rig.note(0).note(60).note(127).midi_at(0.05, "e0 7f 7f").listen(0.2)) < 0.5,
                "{extremes}"
            );
        }
    }
}

const EVERYTHING: &str = "osc1.kind=spectral osc1.source=vowels osc1.other_source=wind osc1.detune=20 osc1.spread=0.7 osc1.width=0.5 \
    osc1.speed=3 osc1.loop=forward osc1.loop_end=0.2 osc1.keep_formants=0.7 osc1.formant=2 osc1.stretch=0.02 osc1.tilt=2 osc1.blur=0.2 \
    osc1.thin=0.1 osc1.imprint=0.2 osc1.vary.vibrato=1 osc1.vary.phase_drift=1 osc1.vary.position=0.3 osc1.vary.table=0.5 osc1.vary.tremolo=1";

/// With a bend, a morph that begins, a note that ends and one that takes its pages.
fn phrase(mut rig: Rig) -> Vec<f32> {
    rig.midi_at(0.001, "90 24 64, 90 3c 64")
        .midi_at(0.1, "e0 00 70")
        .midi_at(0.25, "80 3c 00")
        .midi_at(0.35, "90 54 50");
    let start = rig.stereo(0.2).concat();
    [start, rig.set("osc1.morph", 0.6).stereo(0.3).concat()].concat()
}

#[test]
fn the_cpu_repeats_itself_with_any_number_of_threads() {
    let with = |threads| {
        let backend = Box::new(CpuBackend::new(threads, Priority::Normal).unwrap());
        phrase(Rig::around(backend, Assets::default(), TIMING, &format!("{EVERYTHING} osc1.unison=5")))
    };
    let alone = with(1);
    assert!(peak(&alone) > 0.02 && alone == with(3));
}

#[test]
#[ignore = "skipped: needs a GPU"]
fn gpu_agrees_with_the_cpu_and_repeats_itself_in_both_launch_modes() {
    for (unison, partials, rate_hz, frames) in [
        (1, 1024, 48000, 128),
        (19, 300, 44100, 33),
        (700, 20, 96000, 64),
        (9, 1024, 48000, 32),
        (5, 1024, 48000, 100),
    ] {
        let with = |on| {
            phrase(Rig::with(
                on,
                Timing { rate_hz, frames },
                &format!("{EVERYTHING} osc1.unison={unison} osc1.partials={partials}"),
            ))
        };
        let short = with(On::Gpu(Launch::Short));
        let difference_db = error_db(&short, &with(On::Cpu));
        println!("{unison} × {partials} partials, {frames} frames: {difference_db:.1} dB from the CPU");
        assert!(difference_db < -80.0 && short == with(On::Gpu(Launch::Persistent)));
    }
}

/// The RMS difference in dB between two sounds' levels in sixths of an octave, every 10 ms. A band counts if it is
/// within 60 dB of the loudest in either.
fn spectral_distance_db(a: &[f32], b: &[f32]) -> f64 {
    let forward = realfft::RealFftPlanner::<f32>::new().plan_fft_forward(2048);
    let levels = |samples: &[f32]| -> Vec<f64> {
        let frame = |window: &[f32]| {
            let mut windowed: Vec<f32> = (0..2048)
                .map(|n| window[n] * (std::f32::consts::PI * n as f32 / 2048.0).sin().powi(2))
                .collect();
            let mut bins = forward.make_output_vec();
            forward.process(&mut windowed, &mut bins).unwrap();
            let edge = |band: i32| (3.0 * (f64::from(band) / 6.0).exp2()) as usize;
            (0..48).map(move |band| {
                10.0 * bins[edge(band)..=edge(band + 1)]
                    .iter()
                    .map(|bin| f64::from(bin.norm_sqr()) + 1e-20)
                    .sum::<f64>()
                    .log10()
            })
        };
        samples.windows(2048).step_by(480).flat_map(frame).collect()
    };
    let (a, b) = (levels(a), levels(b));
    let floor = a.iter().fold(f64::MIN, |most, &level| most.max(level)) - 60.0;
    let squares: Vec<f64> = a
        .iter()
        .zip(b)
        .filter(|(a, b)| a.max(*b) > floor)
        .map(|(a, b)| (a.max(floor) - b.max(floor)).powi(2))
        .collect();
    (squares.iter().sum::<f64>() / squares.len() as f64).sqrt()
}

#[test]
#[cfg_attr(not(has_corpus), ignore = "skipped: needs the corpus")]
fn a_real_flute_and_guitar_are_themselves() {
    use crate::formats::audio_file::{Purpose, read};
    let folder = crate::formats::testing::corpus("audio");
    for name in ["sample-flute-looped.wav", "sample-guitar-e2.flac"] {
        let audio = read(&folder.join(name), Purpose::Recording).unwrap();
        let mut original = crate::dsp::resample::resample(&audio.mono(), audio.rate_hz, 48000);
        original.truncate(4 * 48000);
        let mut rig = Rig::new(&format!("osc1.kind=spectral osc1.source={}", folder.join(name).display()));
        let heard: Vec<f32> = rig
            .note(60)
            .listen(original.len() as f64 / 48000.0)
            .iter()
            .map(|x| x / VOICE_GAIN as f32)
            .collect();
        let distance_db = spectral_distance_db(&original, &heard);
        println!(
            "{name}: {distance_db:.2} dB in the spectrum, {:.1} dB in the waveform",
            error_db(&heard, &original)
        );
        assert!(distance_db < 2.0);
    }
}
