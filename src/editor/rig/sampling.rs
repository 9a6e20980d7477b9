//! Makes a sound of a take.

use crate::dsp::{self, Frame};
use crate::formats::audio_file::LONGEST_RECORDING_S;
use crate::formats::wav_writer;
use crate::param::{FileKind, Osc, OscKind, Spectral};
use crate::sound::{Library, Sound};
use anyhow::{Context, Result, ensure};
use std::path::Path;

/// -70 dB.
const SILENT: f32 = 3e-4;
/// -1 dB.
const PEAK: f32 = 0.89;

/// As much as a recording can hold, from the first sound on, goes into the library. Note 60 plays it as it was.
pub fn sound_of(take: &Path, library: &Library) -> Result<Sound> {
    let (frames, rate_hz) = read(take).with_context(|| take.display().to_string())?;
    let name = take.file_stem().unwrap_or_default().to_string_lossy();
    let source = library.keep(FileKind::Recording, &format!("{name}.wav"), |file| {
        wav_writer::write(file, rate_hz, &frames)
    })?;
    let mut sound = Sound { name: name.into(), category: "other".into(), ..Sound::default() };
    sound.patch.values.set(Osc::Kind, OscKind::Sample as usize as f32);
    sound.patch.set_text(Spectral::Source, &source);
    Ok(sound)
}

/// It is read as a stream, since a take may be hours long.
fn read(take: &Path) -> Result<(Vec<Frame>, u32)> {
    let mut reader = hound::WavReader::open(take)?;
    let spec = reader.spec();
    ensure!(
        spec.channels == 2 && spec.sample_format == hound::SampleFormat::Float,
        "it is not one of Tutti's takes"
    );
    let mut samples = reader.samples::<f32>().map_while(Result::ok);
    let is_silent = |frame: &Frame| frame.iter().all(|sample| sample.abs() < SILENT);
    let all = std::iter::from_fn(|| Some([samples.next()?, samples.next()?]));
    let mut frames: Vec<_> =
        all.skip_while(is_silent).take(LONGEST_RECORDING_S * spec.sample_rate as usize).collect();
    frames.truncate(frames.iter().rposition(|frame| !is_silent(frame)).context("it is silent")? + 1);
    let gain = PEAK / dsp::peak(frames.as_flattened());
    frames.as_flattened_mut().iter_mut().for_each(|sample| *sample *= gain);
    Ok((frames, spec.sample_rate))
}
