//! `grains` and `samples`: through the whole synth, unthinned and at audio pace. Their `-cpu` twins play on one thread,
//! beside Csound and FluidSynth.

use super::measurement::{Measurement, Timings};
use super::peers::{self, FLUTE_PROGRAM, GENERAL_MIDI_BANK, beside};
use super::setup::{Driver, Setup, audio_pace, scattered_notes};
use crate::app::cli::BackendChoice;
use crate::dsp::random::hash;
use crate::dsp::units::cents_to_ratio;
use crate::engine::grains::bytes_of_a_grain;
use crate::engine::sample::plan::ZERO_CROSSINGS;
use crate::formats::instrument::Bank;
use crate::midi::Message;
use anyhow::{Context, Result};
use std::fmt::Write;
use std::path::Path;

const FILE_RATE_HZ: u32 = 44_100;
/// Each has 20,000 grains a second of 204.8 ms, which makes 65,536 at once.
const CLOUD_KEYS: std::ops::Range<u8> = 53..69;
const GRAINS: usize = 65_536;
const NOTES: usize = 128;
const LAYERS: u32 = 4;

/// Stereo, in 16 bits.
fn write_noise(path: &Path, seed: u32, seconds: u32) -> Result<()> {
    let spec = hound::WavSpec {
        channels: 2,
        sample_rate: FILE_RATE_HZ,
        bits_per_sample: 16,
        sample_format: hound::SampleFormat::Int,
    };
    let mut file = hound::WavWriter::create(path, spec)?;
    (0..2 * seconds * FILE_RATE_HZ).try_for_each(|n| file.write_sample(hash(hash(seed) ^ n) as i16 / 2))?;
    Ok(file.finalize()?)
}

/// The backend's time for each block of some held notes, each a channel and a key, after `settling_s`.
pub fn time(mut driver: Driver, notes: &[[u8; 2]], settling_s: f32, blocks: usize) -> Result<Timings> {
    let timing = driver.machine.synth.timing();
    (0..10).try_for_each(|_| driver.block().map(drop))?;
    notes.iter().for_each(|&[channel, key]| driver.send(Message::NoteOn { channel, key, velocity: 100 }));
    (0..(settling_s / timing.block_s()) as usize).try_for_each(|_| driver.block().map(drop))?;
    let mut pace = audio_pace(timing);
    let timings = Timings::of(blocks, |_| {
        pace();
        driver.block().map(|_| driver.machine.synth.backend_time().as_secs_f64())
    });
    driver.check_it_sounded().and(timings)
}

fn cloud(file: &Path, size_s: f32, density_hz: u32) -> String {
    format!(
        "osc1.kind=grains osc1.source={} osc1.grain.size={size_s} osc1.grain.density={density_hz} osc1.grain.spray=30 \
         osc1.grain.scatter=12 osc1.grain.pan=1 amp.level=-12",
        file.display()
    )
}

/// In frames of the file a frame.
fn pace(setup: &Setup, semitones: f64) -> f64 {
    cents_to_ratio(100.0 * semitones) * f64::from(FILE_RATE_HZ) / setup.timing().rate()
}

pub fn grains(setup: &Setup) -> Result<Vec<Measurement>> {
    let (file, notes) = (tempfile::NamedTempFile::new()?, CLOUD_KEYS.map(|key| [0, key]).collect::<Vec<_>>());
    write_noise(file.path(), 0, 60)?;
    let sound = cloud(file.path(), 0.2048, 20_000);
    let gpu = time(setup.driver(BackendChoice::Cuda, &sound)?, &notes, 0.25, 1000)?;
    let cpu = time(setup.driver(BackendChoice::Cpu, &sound)?, &notes, 0.25, 11)?;
    // As if no grain found its frames in the cache.
    let each = GRAINS / notes.len();
    let semitones = CLOUD_KEYS
        .flat_map(|key| (0..each).map(move |n| f64::from(key) - 72.0 + 24.0 * n as f64 / each as f64));
    let bytes = semitones
        .map(|semitones| bytes_of_a_grain(pace(setup, semitones) as f32, setup.timing().frames))
        .sum();
    Ok(vec![setup.share_of_period("grains", &gpu, &cpu, bytes)?.with("bytes_a_block", bytes)])
}

/// The same cloud as Csound's, in stereo.
pub fn grains_on_cpu(setup: &Setup) -> Result<Vec<Measurement>> {
    let file = tempfile::NamedTempFile::new()?;
    write_noise(file.path(), 0, 11)?;
    let timings =
        time(setup.driver(BackendChoice::Cpu, &cloud(file.path(), 0.1, 5000))?, &[[0, 60]], 0.15, 375)?;
    let stereo = (500.0 * 100.0 / setup.percent_of_period(timings.median())).floor();
    let measurement =
        Measurement::new("grains-cpu", 2.0 * stereo, "grains a core, counting a stereo one as two");
    Ok(vec![beside(measurement, peers::grain3_grains(setup.timing()))])
}

/// Each layer has a looped sample for each octave, with its own filter, and no key plays one at its own pitch.
/// `samples-mapped` reads them as it would an instrument that is too large for the arena.
pub fn samples(setup: &Setup) -> Result<Vec<Measurement>> {
    let (folder, mut text) =
        (tempfile::tempdir()?, String::from("<global> loop_mode=loop_continuous cutoff=6000 tune=7\n"));
    for (layer, root) in (0..LAYERS).flat_map(|layer| (36..=84).step_by(12).map(move |root| (layer, root))) {
        write_noise(&folder.path().join(format!("{layer}-{root}.wav")), layer << 8 | root, 4)?;
        writeln!(
            text,
            "<region> sample={layer}-{root}.wav pitch_keycenter={root} lokey={} hikey={}",
            root - 5,
            root + 6
        )?;
    }
    let path = folder.path().join("layers.sfz");
    std::fs::write(&path, text)?;
    let sound = format!("osc1.kind=sample osc1.source={} amp.level=-24", path.display());
    let notes = scattered_notes(NOTES);
    let gpu = time(setup.driver(BackendChoice::Cuda, &sound)?, &notes, 0.0, 1000)?;
    let mut driver = setup.driver(BackendChoice::Cuda, "")?;
    driver.machine.remote.materials().assets().keep_samples_mapped();
    let mapped = driver.load(0, &sound).and_then(|()| time(driver, &notes, 0.0, 1000))?;
    let cpu = time(setup.driver(BackendChoice::Cpu, &sound)?, &notes, 0.0, 51)?;
    let fetched = |&[_, key]: &[u8; 2]| {
        let pace = pace(setup, f64::from((key + 5) % 12) - 4.93);
        setup.timing().frames as f64 * pace + 2.0 * f64::from(ZERO_CROSSINGS) * pace.max(1.0)
    };
    let bytes = notes.iter().map(fetched).sum::<f64>() as usize * LAYERS as usize * size_of::<[i16; 2]>();
    let measure = |name, gpu| Ok(setup.share_of_period(name, gpu, &cpu, bytes)?.with("bytes_a_block", bytes));
    [measure("samples", &gpu), measure("samples-mapped", &mapped)].into_iter().collect()
}

/// Both play the flute of Debian's small General MIDI bank.
pub fn samples_on_cpu(setup: &Setup) -> Result<Vec<Measurement>> {
    let Ok(bank) = Bank::open(GENERAL_MIDI_BANK.as_ref(), "/".as_ref()) else {
        crate::app::say("samples-cpu skipped: it needs a bank (Debian: apt install timgm6mb-soundfont)");
        return Ok(Vec::new());
    };
    let flute = bank.presets.iter().position(|preset| preset.numbers == Some([0, FLUTE_PROGRAM.into()]));
    let sound = format!(
        "osc1.kind=sample osc1.source={GENERAL_MIDI_BANK} osc1.sample.preset={}",
        flute.context("the bank has no flute")? + 1
    );
    let notes: Vec<_> = (0..NOTES as u8).map(|i| [i / 32, 60 + i % 32]).collect();
    let timings = time(setup.driver(BackendChoice::Cpu, &sound)?, &notes, 0.1, 375)?;
    let voices = (NOTES as f64 * 100.0 / setup.percent_of_period(timings.median())).floor();
    Ok(vec![beside(
        Measurement::new("samples-cpu", voices, "voices a core"),
        peers::fluidsynth_voices(setup.timing(), &notes),
    )])
}
