//! Writes stereo 32-bit float WAV files, whole or as a stream whose length is not known in advance.

use super::Replacement;
use crate::dsp::Frame;
use anyhow::{Context, Result, ensure};
use hound::{SampleFormat, WavSpec};
use std::fs::File;
use std::io::{BufWriter, Seek, Write};
use std::path::Path;

/// The file's size is a 32-bit field, and includes the header.
const MOST_FRAMES: u64 = (u32::MAX as u64 - HEADER_BYTES) / size_of::<Frame>() as u64;
const HEADER_BYTES: u64 = 68;
const BUFFER_BYTES: usize = 1 << 18;

/// A file that is being written. It buffers its output, and so must not be used on the audio thread.
pub struct WavWriter<W: Write + Seek>(hound::WavWriter<BufWriter<W>>);

impl<W: Write + Seek> WavWriter<W> {
    /// `out` must be empty.
    pub fn new(out: W, rate_hz: u32) -> Result<Self> {
        let spec = WavSpec {
            channels: 2,
            sample_rate: rate_hz,
            bits_per_sample: 32,
            sample_format: SampleFormat::Float,
        };
        Ok(Self(hound::WavWriter::new(BufWriter::with_capacity(BUFFER_BYTES, out), spec)?))
    }

    /// Fails if this many more frames would pass the format's limit of 4 GiB.
    pub fn ensure_fits(&self, frames: u64) -> Result<()> {
        ensure!(
            frames <= MOST_FRAMES - u64::from(self.0.duration()),
            "a WAV file holds 4 GiB, {} minutes at this rate",
            MOST_FRAMES / u64::from(self.0.spec().sample_rate) / 60
        );
        Ok(())
    }

    /// Appends the frames. If they do not [fit](Self::ensure_fits), it appends none, and the file can still be finished.
    pub fn push(&mut self, frames: &[Frame]) -> Result<()> {
        self.ensure_fits(frames.len() as u64)?;
        Ok(frames.as_flattened().iter().try_for_each(|&sample| self.0.write_sample(sample))?)
    }

    /// Makes the file a valid WAV of all that has been pushed, so that a crash loses only what follows.
    pub fn flush(&mut self) -> Result<()> {
        Ok(self.0.flush()?)
    }

    /// Completes the header. Dropping the writer does so too, but ignores errors.
    pub fn finish(self) -> Result<()> {
        Ok(self.0.finalize()?)
    }
}

/// A file that takes the place of any other at its path only once it is whole. Its errors name the path.
pub struct NewWav {
    writer: WavWriter<File>,
    replacement: Replacement,
    name: String,
}

impl NewWav {
    pub fn create(path: &Path, rate_hz: u32) -> Result<Self> {
        let name = path.display().to_string();
        let replacement = Replacement::of(path).context(name.clone())?;
        let writer = WavWriter::new(replacement.file().try_clone()?, rate_hz).context(name.clone())?;
        Ok(Self { writer, replacement, name })
    }

    pub fn ensure_fits(&self, frames: u64) -> Result<()> {
        self.writer.ensure_fits(frames).with_context(|| self.name.clone())
    }

    pub fn push(&mut self, frames: &[Frame]) -> Result<()> {
        self.writer.push(frames).with_context(|| self.name.clone())
    }

    pub fn commit(self) -> Result<()> {
        self.writer.finish().and_then(|()| self.replacement.commit()).context(self.name)
    }
}

/// Writes a whole file.
pub fn write(out: impl Write + Seek, rate_hz: u32, frames: &[Frame]) -> Result<()> {
    let mut writer = WavWriter::new(out, rate_hz)?;
    writer.push(frames)?;
    writer.finish()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formats::audio_file::{Purpose, read};
    use crate::formats::testing::assert_refused;
    use std::io::Cursor;

    #[test]
    fn a_stream_can_be_read_after_each_flush() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let (mut writer, mut pushed) = (WavWriter::new(file.as_file(), 44100).unwrap(), Vec::new());
        for block in [&[[0.25, -1.5]; 3][..], &[[1e-20, 0.1]; 40_000]] {
            writer.push(block).unwrap();
            writer.flush().unwrap();
            pushed.extend_from_slice(block);
            let audio = read(file.path(), Purpose::Recording).unwrap();
            let sides = [0, 1].map(|side| pushed.iter().map(|frame| frame[side]).collect::<Vec<_>>());
            assert!(audio.rate_hz == 44100 && audio.channels == sides);
        }
    }

    #[test]
    fn the_limit_counts_the_header_and_what_has_been_pushed() {
        let mut bytes = Vec::new();
        let mut writer = WavWriter::new(Cursor::new(&mut bytes), 48000).unwrap();
        writer.push(&[[0.0; 2]; 5]).unwrap();
        writer.ensure_fits(MOST_FRAMES - 5).unwrap();
        assert_refused(writer.ensure_fits(MOST_FRAMES - 4), &["4 GiB", "186 minutes"]);
        writer.finish().unwrap();
        assert_eq!(bytes.len() as u64, HEADER_BYTES + 5 * 8);
    }

    #[test]
    fn a_full_disk_is_reported() {
        let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
        assert_refused(write(full, 48000, &[[0.0; 2]]), &["No space left"]);
    }
}
