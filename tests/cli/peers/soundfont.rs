//! Debian's General MIDI banks, against FluidSynth.

use super::spectra::{cells, distance, powers};
use super::{Event, floats, notes, output, tutti, write_song};
use crate::support::Studio;
use std::process::Command;
use std::time::Instant;

const BANKS: &str = "/usr/share/sounds/sf2";
const LENGTH_MS: u32 = 12_000;
const DRUMS: u64 = 128;
/// From here on the programs are sound effects, which are played far from their samples' pitches.
const FIRST_EFFECT: u8 = 120;

fn fluidsynth(studio: &Studio, file: &str, (bank, preset): (u64, u8), events: &[Event]) -> Vec<f32> {
    let channel = if bank == DRUMS { 9 } else { 0 };
    let events: Vec<_> = events
        .iter()
        .map(|&(at_ms, [status, key, velocity])| (at_ms, [status | channel, key, velocity]))
        .collect();
    write_song(studio, &[&[0xc0 | channel, preset]], &events, LENGTH_MS);
    // Its usual interpolator has aliases that show in noisy samples.
    studio.write("best.cfg", "interp 7\n");
    let arguments =
        ["-niq", "-fbest.cfg", "-R0", "-C0", "-r48000", "-Traw", "-Ofloat", "-Fa.raw", file, "a.mid"];
    output(Command::new("fluidsynth").args(arguments).current_dir(studio.path("")));
    let stereo = floats(&std::fs::read(studio.path("a.raw")).unwrap());
    stereo.chunks(2).map(|frame| frame[0] + frame[1]).take(48 * LENGTH_MS as usize).collect()
}

/// By how much the long note's strongest partial is apart.
fn cents_apart(ours: &[f32], theirs: &[f32]) -> f64 {
    let [ours, theirs] = [ours, theirs].map(|samples| powers(&samples[48 * 4000..48 * 4800], 1 << 20));
    let top = |powers: &[f64], bins: std::ops::Range<usize>| {
        bins.max_by(|&a, &b| powers[a].total_cmp(&powers[b])).unwrap()
    };
    let wanted = top(&theirs, 1000..200_000);
    1200.0 * (top(&ours, wanted * 96 / 100..wanted * 104 / 100) as f64 / wanted as f64).log2().abs()
}

/// In pitch, envelope, spectrum and loop.
fn distances(ours: &[f32], theirs: &[f32]) -> [f64; 4] {
    let both = [ours, theirs].map(cells);
    let envelopes =
        both.each_ref().map(|cells| cells.iter().map(|bands| bands.iter().sum()).collect::<Vec<f64>>());
    let spectra = both
        .each_ref()
        .map(|cells| (0..25).map(|band| cells.iter().map(|bands| bands[band]).sum()).collect::<Vec<f64>>());
    let power = |frames: &[f64], from_s: f64| {
        frames[(from_s * 48000.0 / 2048.0) as usize..][..20].iter().sum::<f64>()
    };
    let late_db = envelopes
        .each_ref()
        .map(|frames| (10.0 * (power(frames, 10.0) / power(frames, 4.0)).log10()).max(-40.0));
    [
        cents_apart(ours, theirs),
        distance(&envelopes[0], &envelopes[1], 40.0),
        distance(&spectra[0], &spectra[1], 40.0),
        (late_db[0] - late_db[1]).abs(),
    ]
}

#[test]
#[ignore = "skipped: needs FluidSynth and TimGM6mb"]
fn every_melodic_preset_and_the_drums_sound_as_in_fluidsynth() {
    let (studio, file, mut worst, mut failures) =
        (Studio::new(), format!("{BANKS}/TimGM6mb.sf2"), [0f64; 4], Vec::new());
    for sound in studio.json(&format!("import {file} --json --data data")).as_array().unwrap() {
        let (name, numbers) = (
            sound["name"].as_str().unwrap(),
            (sound["bank"].as_u64().unwrap(), sound["preset"].as_u64().unwrap() as u8),
        );
        let keys = if numbers.0 == DRUMS { [36, 38, 49] } else { [48, 72, 60] };
        let events = notes(&[(0, 1000, keys[0], 110), (2000, 1000, keys[1], 60), (4000, 7000, keys[2], 100)]);
        let mut found = distances(
            &tutti(&studio, &["--sound", name], &events, LENGTH_MS),
            &fluidsynth(&studio, &file, numbers, &events),
        );
        // Percussion and effects have no pitch to speak of.
        found[0] *= f64::from(numbers.0 != DRUMS && numbers.1 < 112);
        let spectrum_limit = if numbers.0 != DRUMS && numbers.1 >= FIRST_EFFECT { 3.0 } else { 2.0 };
        if found.iter().zip([3.0, 3.0, spectrum_limit, 3.0]).any(|(found, limit)| *found > limit) {
            failures.push(format!("{name} {numbers:?}: {found:.1?}"));
        }
        worst = std::array::from_fn(|i| worst[i].max(found[i]));
    }
    println!("the worst pitch, envelope, spectrum and loop: {worst:.2?}");
    assert!(failures.is_empty(), "{failures:#?}");
}

#[test]
#[ignore = "skipped: needs FluidR3_GM"]
fn a_large_bank_is_kept_once_and_each_preset_loads_within_a_second() {
    let (studio, file) = (Studio::new(), format!("{BANKS}/FluidR3_GM.sf2"));
    let sounds = studio.json(&format!("import {file} --json --data data"));
    assert_eq!(studio.json(&format!("import {file} --json --data data")), sounds);
    assert_eq!(
        (sounds.as_array().unwrap().len(), studio.path("data/recordings").read_dir().unwrap().count()),
        (189, 1)
    );
    write_song(&studio, &[], &notes(&[(0, 10, 60, 100)]), 20);
    let seconds = |sound: &serde_json::Value| {
        let (mut command, started) = (
            studio.command("render a.mid --out a.wav --tail 0 --backend cpu --data data --sound"),
            Instant::now(),
        );
        output(command.arg(sound["name"].as_str().unwrap()));
        started.elapsed().as_secs_f64()
    };
    let slowest_s = sounds.as_array().unwrap().iter().map(seconds).fold(0.0, f64::max);
    println!("the slowest preset took {slowest_s:.2} s, with the program's start");
    assert!(slowest_s < 1.0);
}
