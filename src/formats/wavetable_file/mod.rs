//! Wavetables: Surge's `.wt`, and any audio file, cut into frames of one cycle each.
//!
//! The frame size is, in this order: what the player says; what the file's tag says; the spacing of its cue points
//! or its loop; a guess from its length, which its content can overrule. A recording is cut at its own pitch.

mod cut;
mod guess;
mod pitched;

pub use pitched::pitch_hz;

use super::audio_file::{self, AudioFile, Header, Purpose, Source};
use crate::dsp::downmix;
use crate::param::{Choice, Framing};
use anyhow::{Context, Result, ensure};
use std::fmt;
use std::io::Read;
use std::path::Path;

const MOST_FRAMES: u64 = 1024;
const LONGEST_FRAME: u64 = 8192;
/// Serum's frame size, which most tables follow.
const USUAL_FRAME: u64 = 2048;
const WAVE_EDIT_FRAME: u64 = 256;
/// An untagged file or a loop up to this long is taken for one cycle.
const LONGEST_LIKELY_CYCLE: u64 = 4096;

/// How the frame size was arrived at.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Basis {
    Chosen,
    Tagged,
    Guessed,
    /// From a recording of about this many Hz.
    Pitched(f32),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Layout {
    pub frame_size: usize,
    pub frames: usize,
    pub basis: Basis,
}

impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} frame{} of {}", self.frames, if self.frames == 1 { "" } else { "s" }, self.frame_size)?;
        match self.basis {
            Basis::Chosen | Basis::Tagged => Ok(()),
            Basis::Guessed => write!(f, " (a guess)"),
            Basis::Pitched(hz) => write!(f, " (from {hz:.1} Hz)"),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Cycles {
    pub layout: Layout,
    /// The frames end to end, from the first channel that has sound, at the file's own scale.
    pub samples: Vec<f32>,
}

pub fn read(path: &Path, framing: Framing) -> Result<Cycles> {
    audio_file::source(path)
        .and_then(|source| parse(source, framing))
        .with_context(|| path.display().to_string())
}

pub fn parse(mut source: Box<dyn Source>, framing: Framing) -> Result<Cycles> {
    let mut head = [0; 12];
    if source.read_exact(&mut head).is_ok() && head.starts_with(b"vawt") {
        let (samples, tagged_size) = surge(head, source)?;
        let chosen = chosen_size(framing, samples.len() as u64);
        return cut(samples, chosen.unwrap_or((tagged_size, Basis::Tagged)));
    }
    let file = AudioFile::new(source)?;
    let (header, is_pitched) = (file.header.clone(), framing == Framing::Pitched);
    let size_for =
        |length| chosen_size(framing, length).or(likely_size(&header, length)).filter(|_| !is_pitched);
    let mut channels = match header.frames.and_then(|length| Some((length, size_for(length)?))) {
        Some((length, (size, _))) => {
            check_limits(size, length)?;
            file.decode(length, "it holds more samples than it says")?
        }
        None => file.read(Purpose::Recording)?.channels,
    };
    let levels: Vec<_> = channels.iter().map(|channel| downmix::deviation(channel.iter().copied())).collect();
    let samples = channels.swap_remove(downmix::first_with_sound(&levels));
    match size_for(samples.len() as u64) {
        Some((likely, Basis::Guessed)) => cut_by_content(samples, likely as usize, header.rate_hz),
        Some(size) => cut(samples, size),
        None if is_pitched => {
            pitched::cycles(&samples, header.rate_hz).context("it has no steady pitch to cut cycles at")
        }
        None => cut_at_any_length(samples, header.rate_hz),
    }
}

/// `likely` is the frame size that the length suggests.
fn cut_by_content(samples: Vec<f32>, likely: usize, rate_hz: u32) -> Result<Cycles> {
    if likely as u64 == WAVE_EDIT_FRAME && samples.len() > likely {
        let size = guess::frame_size_of_bank(&samples, likely, USUAL_FRAME as usize, MOST_FRAMES as usize);
        return cut(samples, (size as u64, Basis::Guessed));
    }
    let size = guess::frame_size(&samples, likely, MOST_FRAMES as usize);
    let is_recording = likely.is_multiple_of(size) && guess::is_recording(&samples, likely);
    match is_recording.then(|| pitched::cycles(&samples, rate_hz)).flatten() {
        Some(cycles) => Ok(cycles),
        None => cut(samples, (size as u64, Basis::Guessed)),
    }
}

/// For a length that suggests no frame size. A table whose frames are alike has a steady pitch as a recording does, and
/// is cut at that unless the pitch is not its frames'.
fn cut_at_any_length(samples: Vec<f32>, rate_hz: u32) -> Result<Cycles> {
    let (length, clear) = (samples.len() as u64, guess::clear_frame_size(&samples, MOST_FRAMES as usize));
    let agrees = |cycles: &Cycles| match (cycles.layout.basis, clear) {
        (Basis::Pitched(hz), Some(size)) => (hz * size as f32 / rate_hz as f32 - 1.0).abs() < 0.03,
        _ => true,
    };
    if let Some(cycles) = pitched::cycles(&samples, rate_hz).filter(agrees) {
        return Ok(cycles);
    }
    let size = clear.map_or(if length <= LONGEST_FRAME { length } else { USUAL_FRAME }, |size| size as u64);
    cut(samples, (size, Basis::Guessed))
}

/// Whether an audio file looks more like a wavetable than a recording.
pub fn is_likely(path: &Path) -> bool {
    AudioFile::open(path).is_ok_and(|AudioFile { header, .. }| {
        header.frames.is_some_and(|length| likely_size(&header, length).is_some())
    })
}

fn chosen_size(framing: Framing, length: u64) -> Option<(u64, Basis)> {
    let size =
        if framing == Framing::Cycle { length } else { Framing::NAMES[framing as usize].parse().ok()? };
    Some((size, Basis::Chosen))
}

fn likely_size(header: &Header, length: u64) -> Option<(u64, Basis)> {
    let fits = |size: &u64, longest| (2..=longest).contains(size) && length.is_multiple_of(*size);
    let cues = header.tags.cue_spacing.filter(|size| fits(size, LONGEST_FRAME));
    let looped = header.tags.loop_length.filter(|size| fits(size, LONGEST_LIKELY_CYCLE));
    if let Some(size) = header.tags.frame_size.or(cues).or(looped) {
        return Some((size, Basis::Tagged));
    }
    let is_wave_edit_bank = (length, header.bits, header.channels) == (64 * WAVE_EDIT_FRAME, 16, 1);
    let guess = match length {
        _ if is_wave_edit_bank => WAVE_EDIT_FRAME,
        _ if length.is_multiple_of(USUAL_FRAME) => USUAL_FRAME,
        ..=LONGEST_LIKELY_CYCLE => length,
        _ => return None,
    };
    Some((guess, Basis::Guessed))
}

/// Returns the number of whole frames.
fn check_limits(frame_size: u64, length: u64) -> Result<u64> {
    ensure!(frame_size >= 2, "a frame of {frame_size} samples cannot hold a cycle");
    let frames = length / frame_size;
    ensure!(
        frame_size <= LONGEST_FRAME && frames <= MOST_FRAMES,
        "it has {frames} frames of {frame_size} samples; the limit for wavetables is {MOST_FRAMES} frames of {LONGEST_FRAME}"
    );
    ensure!(frames > 0, "its {length} samples are less than one frame of {frame_size}");
    Ok(frames)
}

fn cut(mut samples: Vec<f32>, (frame_size, basis): (u64, Basis)) -> Result<Cycles> {
    let frames = check_limits(frame_size, samples.len() as u64)? as usize;
    samples.truncate(frames * frame_size as usize);
    Ok(Cycles { layout: Layout { frame_size: frame_size as usize, frames, basis }, samples })
}

/// The samples and frame size of a `.wt` file, whose first twelve bytes have been read.
fn surge(head: [u8; 12], source: impl Read) -> Result<(Vec<f32>, u64)> {
    const INTEGERS: u8 = 4;
    const FULL_RANGE: u8 = 8;
    let [_, _, _, _, size @ .., count_low, count_high, flags, _] = head;
    let (size, count) =
        (u64::from(u32::from_le_bytes(size)), u64::from(u16::from_le_bytes([count_low, count_high])));
    check_limits(size, size * count)?;
    let mut bytes = Vec::new();
    source
        .take(size * count * if flags & INTEGERS == 0 { 4 } else { 2 })
        .read_to_end(&mut bytes)
        .context("cannot read it")?;
    let mut samples: Vec<f32> = if flags & INTEGERS == 0 {
        bytes.as_chunks().0.iter().map(|&word| f32::from_le_bytes(word)).collect()
    } else {
        let full_scale = if flags & FULL_RANGE == 0 { 16384.0 } else { 32768.0 };
        bytes.as_chunks().0.iter().map(|&word| f32::from(i16::from_le_bytes(word)) / full_scale).collect()
    };
    // One of Surge's own tables is a frame short, and Surge fills it with silence.
    let present = samples.len() as u64 / size;
    ensure!(
        present > 0 && present + 1 >= count,
        "it is cut short: {present} of its {count} frames are there"
    );
    audio_file::check_samples(&samples)?;
    samples.resize((size * count) as usize, 0.0);
    Ok((samples, size))
}
