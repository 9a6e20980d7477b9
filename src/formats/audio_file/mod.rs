//! Audio files at any rate and depth. WAV, AIFF, CAF and AU are read here, because well-known programs write them in ways
//! that Symphonia refuses or does not know. It reads the rest.
//!
//! Opening a file reads only its header, so that a limit is checked before anything is allocated for its samples.
//! The kind of file is told from its first bytes, never from its name.

mod aiff;
mod au;
mod caf;
mod chunks;
mod collector;
mod compressed;
mod flac;
mod flac_tags;
mod mp4;
mod pcm;
mod sampler;
mod wav;
mod wrapping;

pub use sampler::{Loop, SamplerTags};
pub use wav::Tags;

use crate::dsp::downmix;
use anyhow::{Context, Result, bail, ensure};
use collector::Collector;
use std::fs::{self, File};
use std::io::{BufReader, Read, Seek};
use std::path::Path;
use wrapping::Window;

/// For messages.
pub const KINDS: &str = "WAV, AIFF, FLAC, MP3, M4A, Ogg Vorbis, CAF or AU";
/// The last is known only so that it is refused as audio, with the cause.
pub const EXTENSIONS: &[&str] = &[
    "wav", "wave", "bwf", "rf64", "w64", "aif", "aiff", "aifc", "flac", "mp3", "ogg", "oga", "caf", "au",
    "snd", "m4a", "opus",
];
/// Of a file with more, the first pair that has sound is played. Only a true-stereo impulse response keeps its four.
const KEPT_CHANNELS: usize = 2;
const MOST_CHANNELS: usize = 64;
const HIGHEST_RATE_HZ: u32 = 768_000;
pub const LONGEST_RECORDING_S: usize = 120;

/// Samples at the file's own rate: finite, at least one frame, and with full scale at 1.
#[derive(Clone, Debug, PartialEq)]
pub struct Audio {
    pub rate_hz: u32,
    /// One, two or four, of the same length.
    pub channels: Vec<Vec<f32>>,
}

impl Audio {
    pub fn frames(&self) -> usize {
        self.channels[0].len()
    }

    pub fn seconds(&self) -> f64 {
        self.frames() as f64 / f64::from(self.rate_hz)
    }

    /// Of the first two channels.
    pub fn mono(&self) -> Vec<f32> {
        match &self.channels[..] {
            [left, right, ..] => downmix::whole(left, right),
            _ => self.channels[0].clone(),
        }
    }
}

/// What a file is wanted for, which decides how long it may be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Purpose {
    Recording,
    Impulse,
    /// One of an instrument's.
    Sample,
}

pub fn read(path: &Path, purpose: Purpose) -> Result<Audio> {
    AudioFile::open(path).and_then(|file| file.read(purpose)).with_context(|| path.display().to_string())
}

/// A file's bytes, on a disk or in memory.
pub trait Source: Read + Seek + Send + Sync {}
impl<T: Read + Seek + Send + Sync> Source for T {}

/// Only a regular file: opening a pipe would wait for ever.
pub fn source(path: &Path) -> Result<Box<dyn Source>> {
    ensure!(fs::metadata(path).context("cannot open it")?.is_file(), "it is not a regular file");
    Ok(Box::new(BufReader::new(File::open(path).context("cannot open it")?)))
}

#[derive(Clone, Debug, Default)]
pub struct Header {
    pub rate_hz: u32,
    pub channels: usize,
    pub bits: u32,
    /// Not known for a compressed file, other than FLAC that was not written to a pipe.
    pub frames: Option<u64>,
    pub tags: Tags,
    pub sampler: SamplerTags,
}

enum Samples {
    Pcm(pcm::Layout),
    Flac(flac::Stream),
    Compressed(compressed::Stream),
}

pub struct AudioFile {
    pub header: Header,
    samples: Samples,
    source: Window<Box<dyn Source>>,
}

impl AudioFile {
    pub fn open(path: &Path) -> Result<Self> {
        Self::new(source(path)?)
    }

    pub fn new(source: Box<dyn Source>) -> Result<Self> {
        let mut source = wrapping::after_leading_tags(source)?;
        let start = chunks::up_to(&mut source, 12)?;
        let (header, samples) = match (start.get(..4).unwrap_or_default(), start.get(8..).unwrap_or_default())
        {
            (b"RIFF" | b"RF64" | b"BW64", b"WAVE") => wav::open(&mut source, chunks::Order::Little)?,
            (b"RIFX", b"WAVE") => wav::open(&mut source, chunks::Order::Big)?,
            (b"riff", _) => wav::open_wave64(&mut source)?,
            (b"FORM", b"AIFF" | b"AIFC") => aiff::open(&mut source, start.ends_with(b"AIFC"))?,
            (b".snd", _) => au::open(&mut source, chunks::Order::Big)?,
            (b"dns.", _) => au::open(&mut source, chunks::Order::Little)?,
            (b"fLaC", _) => flac::open(&mut source)?,
            (b"caff", _) => caf::open(&mut source)?,
            (b"OggS" | [0xff, 0xe2..=0xe7 | 0xf2..=0xf7 | 0xfa.., ..], _) => {
                compressed::open(&mut source, 0)?
            }
            _ if start.is_empty() => bail!("it is empty"),
            _ if start.get(4..8) == Some(b"ftyp") => compressed::open(&mut source, 0)?,
            _ => bail!("it is not a {KINDS} file"),
        };
        ensure!(header.frames != Some(0), "it holds no samples");
        Ok(Self { header, samples, source })
    }

    pub fn read(self, purpose: Purpose) -> Result<Audio> {
        let (limit_s, kind) = match purpose {
            Purpose::Recording => (LONGEST_RECORDING_S as u64, "recordings"),
            Purpose::Impulse => (30, "impulse responses"),
            Purpose::Sample => (600, "an instrument's samples"),
        };
        let rate_hz = self.header.rate_hz;
        ensure!(
            (1..=HIGHEST_RATE_HZ).contains(&rate_hz),
            "its sample rate, {rate_hz} Hz, is not from 1 to {HIGHEST_RATE_HZ} Hz"
        );
        let too_long = format!("it is longer than {limit_s} s, the limit for {kind}");
        let kept = if purpose == Purpose::Impulse && self.header.channels == 4 { 4 } else { KEPT_CHANNELS };
        Ok(Audio { rate_hz, channels: self.decode_channels(kept, limit_s * u64::from(rate_hz), &too_long)? })
    }

    /// The channels that are kept, whatever the rate. `too_long` is the error for more than `most_frames`.
    pub fn decode(self, most_frames: u64, too_long: &str) -> Result<Vec<Vec<f32>>> {
        self.decode_channels(KEPT_CHANNELS, most_frames, too_long)
    }

    fn decode_channels(mut self, most: usize, most_frames: u64, too_long: &str) -> Result<Vec<Vec<f32>>> {
        let mut collector = Collector::new(&self.header, most, most_frames, too_long)?;
        self.decode_into(&mut collector)?;
        if collector.restart_where_the_sound_is() {
            self.decode_into(&mut collector)?;
        }
        ensure!(collector.frames() > 0, "it holds no samples");
        collector.channels.iter().try_for_each(|channel| check_samples(channel))?;
        Ok(collector.channels)
    }

    fn decode_into(&mut self, collector: &mut Collector) -> Result<()> {
        match &self.samples {
            Samples::Pcm(layout) => layout.decode(&mut self.source, &self.header, collector),
            Samples::Flac(stream) => stream.decode(&mut self.source, &self.header, collector),
            Samples::Compressed(stream) => stream.decode(&mut self.source, collector),
        }
    }
}

pub fn check_samples(samples: &[f32]) -> Result<()> {
    // Some programs write floats at the scale of 32-bit integers, but none beyond.
    let is_sane = |sample: &f32| sample.abs() <= u32::MAX as f32;
    ensure!(samples.iter().all(is_sane), "it holds samples that are infinite or not numbers");
    Ok(())
}
