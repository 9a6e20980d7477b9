//! Sampled instruments: SoundFont 2, SFZ, a ZIP of SFZ files, and a folder of samples that are named by note.
//!
//! Each is a [`Bank`] of presets, and each preset reads as the same plain list of [`Zone`]s. Opening a bank reads no
//! samples, so a preset costs only its own.

mod folder;
mod modulator;
mod pack;
mod place;
mod sfz;
mod soundfont;
#[cfg(test)]
pub mod testing;
#[cfg(test)]
mod tests;
mod zone;

pub use modulator::{Curve, Input, Modulator, Operator, concave};
pub use pack::Survey;
pub use zone::*;

use super::audio_file::{Audio, AudioFile, Purpose, SamplerTags};
use anyhow::{Context, Result, ensure};
use place::Place;
use soundfont::SoundFont;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

pub const EXTENSIONS: &[&str] = &["sfz", "sf2", "sf3", "zip"];
/// In one instrument, with 16-bit samples as they are and all others as floats.
const MOST_SAMPLE_BYTES: u64 = 2 << 30;
const MOST_ZONES: usize = 65_536;
const TOO_MANY_ZONES: &str = "it has more than 65,536 zones, the limit for an instrument";
pub const NO_ZONES: &str = "it has no zone that a key could play";
const MOST_MODULATORS: usize = 1 << 20;
const MOST_PRESETS: usize = 8192;

pub struct Instrument {
    pub zones: Vec<Zone>,
    pub samples: Vec<SampleId>,
    /// The key switch that counts as pressed until one is.
    pub first_switch: Option<u8>,
    pub bend_semitones: Option<f32>,
    /// What the file asks for and Tutti does not do, in the file's own words.
    pub ignored: BTreeSet<String>,
}

/// Tells a bank's samples apart.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum SampleId {
    /// A SoundFont's.
    Numbered(usize),
    File(PathBuf),
    Generated(sfz::Generator),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Preset {
    pub name: String,
    /// A SoundFont's bank and preset numbers.
    pub numbers: Option<[u16; 2]>,
}

pub struct Bank {
    pub presets: Vec<Preset>,
    contents: Contents,
}

enum Contents {
    SoundFont(SoundFont),
    /// With the program of each preset.
    Sfz(Place, Vec<sfz::Program>),
}

fn is_named(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

/// By its name.
pub fn is_bank(path: &Path) -> bool {
    EXTENSIONS.iter().any(|extension| is_named(path, extension))
}

/// All that an SFZ file may read when a sound names it, as nobody can say where that sound came from.
pub fn own_folder(path: &Path) -> PathBuf {
    Path::new(".").join(path).with_file_name("")
}

impl Bank {
    /// An SFZ file or a folder can read nothing outside the folder `within`.
    pub fn open(path: &Path, within: &Path) -> Result<Self> {
        if is_named(path, "zip") && !path.is_dir() {
            let mut place = Place::zip(super::audio_file::source(path)?)?;
            let programs = sfz::Program::all_in(&mut place)?;
            return Self::of_programs(place, programs);
        }
        if is_named(path, "sfz") || path.is_dir() {
            let (mut place, path) = (Place::folder(within)?, path.canonicalize().context("cannot open it")?);
            let program = if path.is_dir() {
                folder::program(&mut place, &path)?
            } else {
                sfz::Program::read(&mut place, &path)?
            };
            return Self::of_programs(place, vec![program]);
        }
        let font = SoundFont::open(super::audio_file::source(path)?)?;
        Self::new(font.presets(), Contents::SoundFont(font))
    }

    fn of_programs(place: Place, programs: Vec<sfz::Program>) -> Result<Self> {
        let presets = programs.iter().map(|program| Preset { name: program.name.clone(), numbers: None });
        Self::new(presets.collect(), Contents::Sfz(place, programs))
    }

    fn new(presets: Vec<Preset>, contents: Contents) -> Result<Self> {
        ensure!(!presets.is_empty(), "it holds no instrument");
        ensure!(
            presets.len() <= MOST_PRESETS,
            "it has more than {MOST_PRESETS} presets, the limit for a file"
        );
        Ok(Self { presets, contents })
    }

    /// `index` is the preset's place in the list. It fails if a sample is missing.
    pub fn instrument(&mut self, index: usize) -> Result<Instrument> {
        let count = self.presets.len();
        ensure!(index < count, "it has no preset {}: the last is {count}", index + 1);
        match &mut self.contents {
            Contents::SoundFont(font) => font.instrument(index),
            Contents::Sfz(_, programs) => programs[index].instrument(),
        }
    }

    /// Refuses, from their headers alone, samples that together are too large.
    pub fn check_size(&mut self, samples: &[SampleId]) -> Result<()> {
        let mut budget = SampleBudget::default();
        for sample in samples {
            budget.take(match (&mut self.contents, sample) {
                (Contents::SoundFont(font), SampleId::Numbered(number)) => font.sample_bytes(*number),
                (Contents::Sfz(place, _), SampleId::File(path)) => {
                    let header = open_audio(place, path)?.header;
                    let frame_bytes = header.channels.min(2) as u64 * if header.bits <= 16 { 2 } else { 4 };
                    header.frames.unwrap_or(0).saturating_mul(frame_bytes)
                }
                _ => 0,
            })?;
        }
        Ok(())
    }

    pub fn sample(&mut self, sample: &SampleId) -> Result<(Audio, SamplerTags)> {
        match (&mut self.contents, sample) {
            (Contents::SoundFont(font), SampleId::Numbered(number)) => {
                Ok((font.sample(*number)?, SamplerTags::default()))
            }
            (Contents::Sfz(place, _), SampleId::File(path)) => {
                let file = open_audio(place, path)?;
                let tags = file.header.sampler.clone();
                Ok((file.read(Purpose::Sample).with_context(|| path.display().to_string())?, tags))
            }
            (_, SampleId::Generated(generator)) => Ok(generator.sample()),
            _ => unreachable!("a bank is asked only for its own samples"),
        }
    }
}

fn open_audio(place: &mut Place, path: &Path) -> Result<AudioFile> {
    place.open(path).and_then(AudioFile::new).with_context(|| path.display().to_string())
}

/// Holds an instrument's samples to the limit.
#[derive(Default)]
pub struct SampleBudget(u64);

impl SampleBudget {
    pub fn take(&mut self, bytes: u64) -> Result<()> {
        self.0 = self.0.saturating_add(bytes);
        ensure!(
            self.0 <= MOST_SAMPLE_BYTES,
            "it has more than {} GiB of samples, the limit for an instrument",
            MOST_SAMPLE_BYTES >> 30
        );
        Ok(())
    }
}

/// Gathers an instrument, within the limits.
#[derive(Default)]
struct Builder {
    zones: Vec<Zone>,
    samples: Vec<SampleId>,
    sample_places: std::collections::HashMap<SampleId, usize>,
    modulators: usize,
    ignored: BTreeSet<String>,
}

impl Builder {
    fn add(&mut self, zone: Zone, sample: SampleId) -> Result<()> {
        ensure!(self.zones.len() < MOST_ZONES, TOO_MANY_ZONES);
        self.modulators += zone.modulators.len() + zone.when.inputs.len();
        ensure!(
            self.modulators <= MOST_MODULATORS,
            "its zones have more than a million modulators, the limit"
        );
        let sample = *self.sample_places.entry(sample).or_insert_with_key(|sample| {
            self.samples.push(sample.clone());
            self.samples.len() - 1
        });
        self.zones.push(Zone { sample, ..zone });
        Ok(())
    }

    fn finish(self) -> Instrument {
        let Self { zones, samples, ignored, .. } = self;
        Instrument { zones, samples, first_switch: None, bend_semitones: None, ignored }
    }
}
