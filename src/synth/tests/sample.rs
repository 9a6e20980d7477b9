//! The sample oscillator, from a file to the output.

use super::spectral::{VOICE_GAIN, wav};
use crate::dsp::Timing;
use crate::dsp::measure::{Spectrum, db, error_db, noise, peak, rms, sine};
use crate::dsp::units::note_to_hz;
use crate::engine::Launch;
use crate::formats::wav_writer;
use crate::synth::testing::{On, Rig, TIMING};
use std::io::Write;
use std::ops::Range;
use tempfile::NamedTempFile;

/// At 48 kHz, with a `smpl` chunk after the data.
pub fn tagged(samples: &[f32], key: u32, looped: Range<u32>) -> NamedTempFile {
    let file = wav(48000, samples);
    let words = [60, 0, 0, 20833, key, 0, 0, 0, 1, 0, 0, 0, looped.start, looped.end - 1, 0, 0];
    let chunk = [b"smpl", &words.map(u32::to_le_bytes).concat()[..]].concat();
    std::fs::File::options().append(true).open(file.path()).unwrap().write_all(&chunk).unwrap();
    file
}

fn playing(file: &NamedTempFile, assignments: &str) -> String {
    format!("osc1.kind=sample osc1.source={} {assignments}", file.path().display())
}

fn rig(file: &NamedTempFile, assignments: &str) -> Rig {
    Rig::new(&playing(file, assignments))
}

fn scaled(samples: &[f32]) -> Vec<f32> {
    samples.iter().map(|sample| sample * VOICE_GAIN as f32).collect()
}

fn largest_step(samples: &[f32]) -> f32 {
    samples.windows(2).map(|pair| (pair[1] - pair[0]).abs()).fold(0.0, f32::max)
}

#[test]
fn the_files_own_key_plays_its_pitch_and_its_loop_repeats() {
    // Eleven cycles of 220 Hz are 2,400 frames.
    let file = tagged(&sine(220.0, 0.5, 9600), 57, 4800..7200);
    for (key, rate_hz) in [(57, 48000), (69, 48000), (40, 44100), (57, 96000)] {
        let mut rig = Rig::with(On::Cpu, Timing { rate_hz, frames: 128 }, &playing(&file, ""));
        rig.note(key).listen(1.0);
        let (spectrum, hz) = (Spectrum::of(&rig.listen(1.0), rate_hz.into()), note_to_hz(key.into()));
        let (found_hz, level_db) = spectrum.peak_in(20.0, 20_000.0);
        assert!((1200.0 * (found_hz / hz).log2()).abs() < 0.05, "{found_hz} Hz on key {key}");
        assert!((level_db - db(0.5 * VOICE_GAIN)).abs() < 0.05);
        assert!(spectrum.highest_db(|other| (other - hz).abs() > 10.0) - level_db < -85.0);
    }
    let mut once = rig(&file, "osc1.sample.loop=off");
    assert!(peak(&once.note(57).listen(0.25)) > 0.05 && peak(&once.listen(0.1)) < 1e-6);
    assert!(once.synth.in_flight.plan.sources().is_empty(), "a sample that has run out costs nothing");
}

#[test]
fn at_its_root_and_rate_it_is_the_file_itself_in_stereo_from_the_notes_own_frame() {
    for rate_hz in [44100, 48000, 96000] {
        let sides = [1, 2].map(|seed| noise(seed, 2 * rate_hz as usize));
        let file = tempfile::Builder::new().suffix(".wav").tempfile().unwrap();
        let frames: Vec<_> = sides[0].iter().zip(&sides[1]).map(|(&left, &right)| [left, right]).collect();
        wav_writer::write(file.as_file(), rate_hz, &frames).unwrap();
        let mut rig = Rig::with(On::Cpu, Timing { rate_hz, frames: 128 }, &playing(&file, ""));
        let heard = rig.midi_at(0.01, "90 3c 64").stereo(2.01);
        for (heard, side) in heard.iter().zip(&sides) {
            let difference_db = error_db(&heard[rate_hz as usize / 100..][2000..], &scaled(&side[2000..]));
            println!("{rate_hz} Hz: {difference_db:.1} dB from the file");
            assert!(difference_db < -70.0);
        }
    }
}

#[test]
fn transposed_by_two_octaves_either_way_it_has_no_aliases_or_images() {
    let mut worst_db = f64::MIN;
    for (file_hz, tone_hz) in [(44100, 1000.0), (44100, 9000.0), (44100, 19_900.0), (96000, 13_000.0)] {
        let file = wav(file_hz, &sine(tone_hz * 48000.0 / f64::from(file_hz), 1.0, 2 * file_hz as usize));
        for key in [36, 47, 59, 61, 67, 77, 84] {
            let spectrum = Spectrum::of(&rig(&file, "").note(key).listen(0.4)[4800..], 48000.0);
            let hz = tone_hz * note_to_hz(key.into()) / note_to_hz(60.0);
            assert!(hz > 20_000.0 || (spectrum.db_at(hz) - db(VOICE_GAIN)).abs() < 0.05, "{hz} Hz");
            worst_db = worst_db.max(spectrum.highest_db(|other| (other - hz).abs() > 30.0) - db(VOICE_GAIN));
        }
    }
    println!("the worst alias or image is at {worst_db:.1} dB");
    assert!(worst_db < -80.0);
}

#[test]
fn its_ends_position_and_direction_choose_the_frames() {
    let samples = noise(3, 16000);
    let backwards = |frames: Range<usize>| samples[frames].iter().rev().copied().collect::<Vec<_>>();
    let file = wav(48000, &samples);
    for (assignments, expected) in [
        ("osc1.sample.start=0.25 osc1.sample.end=0.75", samples[4000..12000].to_vec()),
        ("osc1.sample.start=0.5 osc1.position=0.5", samples[12000..].to_vec()),
        ("osc1.sample.reverse=on osc1.sample.end=0.5", backwards(0..8000)),
        ("osc1.speed=-1", backwards(0..16000)),
        ("osc1.speed=-0.5 osc1.octave=1 osc1.sample.reverse=on", samples.clone()),
    ] {
        let (heard, end) = (rig(&file, assignments).note(60).listen(0.5), expected.len());
        assert!(
            error_db(&heard[2000..end - 100], &scaled(&expected[2000..end - 100])) < -70.0,
            "{assignments}"
        );
        assert!(peak(&heard[end + 1..]) < 1e-4, "{assignments}");
    }
}

#[test]
fn a_cross_fade_hides_a_loops_jump_and_a_held_note_follows_edits_without_a_click() {
    let file = wav(48000, &sine(100.7, 1.0, 24000));
    let smooth = (std::f64::consts::TAU * 100.7 / 48000.0 * VOICE_GAIN) as f32;
    let step_with = |more: &str| {
        let heard = rig(&file, &format!("osc1.sample.loop=forward {more}")).note(60).listen(1.5);
        assert!(rms(&heard[60000..]) > 0.6 * VOICE_GAIN);
        largest_step(&heard[2000..]) / smooth
    };
    assert!(step_with("osc1.sample.crossfade=0") > 20.0 && step_with("") < 2.0);

    let mut rig = rig(&file, "osc1.sample.loop=forward osc1.unison=3 osc1.detune=5");
    let mut heard = rig.note(60).listen(0.9);
    for (id, value) in [("loop_end", 0.31), ("loop_start", 0.2), ("reverse", 1.0), ("start", 0.25)] {
        heard.extend(rig.set(&format!("osc1.sample.{id}"), value).listen(0.2));
        assert!(rms(&heard[heard.len() - 4800..]) > 0.1 * VOICE_GAIN, "{id}");
    }
    assert!(largest_step(&heard[2000..]) < 3.5 * smooth);
    rig.set("osc1.sample.loop", 1.0).listen(0.6);
    assert!(peak(&rig.listen(0.1)) < 1e-6, "with its loop off, it plays on to its end");
}

#[test]
fn each_player_of_a_unison_has_its_own_pitch_and_a_section_is_as_loud_as_one() {
    let file = tagged(&sine(220.0, 0.5, 9600), 57, 4800..7200);
    let spectrum =
        Spectrum::of(&rig(&file, "osc1.unison=3 osc1.detune=200").note(57).listen(1.2)[4800..], 48000.0);
    let players = [55.0, 57.0, 59.0].map(note_to_hz);
    let each_db = db(0.5 * VOICE_GAIN / 3f64.sqrt());
    assert!(players.iter().all(|&hz| (spectrum.db_at(hz) - each_db).abs() < 0.2));
    assert!(
        spectrum.highest_db(|hz| players.iter().all(|player| (hz - player).abs() > 10.0)) - each_db < -80.0
    );

    let alone = rms(&rig(&file, "").note(57).listen(0.5)[4800..]);
    for more in ["", "osc1.detune=30 osc1.vary.vibrato=1 osc1.vary.phase_drift=1 osc1.vary.position=1"] {
        let section = rig(&file, &format!("osc1.unison=23 {more}")).note(57).listen(1.5);
        assert!(db(rms(&section[4800..]) / alone).abs() < 2.0, "{more}");
    }
}

#[test]
fn a_vibrato_or_a_bend_leaves_no_buzz_at_the_block_rate() {
    let file = tagged(&sine(2000.0, 0.5, 9600), 60, 4800..7200);
    for more in ["osc1.vary.vibrato=1", "route1.source=lfo1 route1.target=fine route1.depth=0.1"] {
        let spectrum = Spectrum::of(&rig(&file, more).note(60).listen(1.0)[4800..], 48000.0);
        let buzz_db = spectrum.highest_db(|hz| (hz - 2000.0).abs() > 250.0) - db(0.5 * VOICE_GAIN);
        assert!(spectrum.db_at(2000.0) < db(0.4 * VOICE_GAIN) && buzz_db < -80.0, "{more}: {buzz_db}");
    }
}

#[test]
fn a_tape_that_stands_still_is_silent_and_the_live_input_is_refused() {
    assert_eq!(peak(&Rig::new("osc1.kind=sample osc1.position=0.4 osc1.speed=0").note(60).listen(0.1)), 0.0);
    let refusal =
        Rig::new("").remote.load(0, &crate::synth::testing::sound("osc1.kind=sample osc1.source=input"));
    assert!(format!("{:#}", refusal.unwrap_err()).contains("record a take"));
}

#[test]
#[ignore = "skipped: needs a GPU"]
fn gpu_plays_samples_as_the_cpu_does() {
    let file = tempfile::Builder::new().suffix(".wav").tempfile().unwrap();
    let frames: Vec<_> = noise(1, 60000).as_chunks().0.to_vec();
    wav_writer::write(file.as_file(), 44100, &frames).unwrap();
    let varied = "osc1.unison=70 osc1.detune=20 osc1.spread=0.7 osc1.vary.detune=1 osc1.vary.vibrato=1 \
        osc1.vary.phase_drift=1 osc1.vary.position=1 osc1.vary.delay=0.1 osc1.vary.tremolo=1 osc1.vary.pan_drift=1";
    for (assignments, timing) in [
        ("osc1.sample.end=0.5".into(), TIMING),
        (
            "osc1.sample.loop=ping_pong osc1.sample.loop_end=0.001 osc1.speed=-4".into(),
            Timing { rate_hz: 44100, frames: 33 },
        ),
        (
            format!("osc1.sample.loop=forward osc1.sample.loop_end=0.2 {varied}"),
            Timing { rate_hz: 96000, frames: 100 },
        ),
        ("osc1.sample.loop=forward osc1.source=bowed body.kind=plate body.drive=1".into(), TIMING),
    ] {
        let phrase = |on| {
            let mut rig = Rig::with(on, timing, &playing(&file, &assignments));
            rig.midi_at(0.001, "90 18 64, 90 3c 64")
                .midi_at(0.0313, "90 4f 50, 90 7f 50")
                .midi_at(0.1, "e0 00 70");
            let start = rig.stereo(0.2).concat();
            [start, rig.set("osc1.sample.start", 0.1).stereo(0.2).concat()].concat()
        };
        let short = phrase(On::Gpu(Launch::Short));
        let difference_db = error_db(&short, &phrase(On::Cpu));
        println!("{assignments}: {difference_db:.1} dB from the CPU");
        assert!(difference_db < -80.0 && short == phrase(On::Gpu(Launch::Persistent)));
    }
}
