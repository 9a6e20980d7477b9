//! The files of `tutti render --stems`. A part gets one when it is first in use, which a General MIDI song's may be late.

use super::is_same_file;
use crate::dsp::Frame;
use crate::formats::wav_writer::NewWav;
use crate::sound::Performance;
use crate::synth::REVERB_STEM;
use anyhow::{Context, Result, ensure};
use std::path::{Path, PathBuf};

pub struct StemFiles {
    /// For each stem.
    files: Vec<(PathBuf, Option<NewWav>)>,
    rate_hz: u32,
    frames_written: usize,
}

impl StemFiles {
    /// No stem may take the place of one of the `others`.
    pub fn new<'a>(folder: &Path, others: impl Iterator<Item = &'a PathBuf>, rate_hz: u32) -> Result<Self> {
        std::fs::create_dir_all(folder).with_context(|| format!("--stems {}", folder.display()))?;
        let names = (1..=REVERB_STEM).map(|part| format!("part{part}.wav")).chain(["reverb.wav".into()]);
        let files: Vec<_> = names.map(|name| (folder.join(name), None)).collect();
        for other in others {
            let is_in_folder =
                std::path::absolute(other)?.parent().is_some_and(|parent| is_same_file(parent, folder));
            let is_a_stem = files.iter().any(|(path, _)| path.file_name() == other.file_name());
            ensure!(!(is_in_folder && is_a_stem), "{}: a stem would replace it", other.display());
        }
        Ok(Self { files, rate_hz, frames_written: 0 })
    }

    /// `blocks` has one for each stem, all of a length.
    pub fn push<'a>(
        &mut self,
        blocks: impl Iterator<Item = &'a [Frame]>,
        performance: &Performance,
    ) -> Result<()> {
        let before = self.frames_written;
        for (stem, ((path, file), block)) in self.files.iter_mut().zip(blocks).enumerate() {
            if file.is_none() && performance.parts.get(stem).is_none_or(Option::is_some) {
                let new = file.insert(NewWav::create(path, self.rate_hz)?);
                (0..before).try_for_each(|_| new.push(&[[0.0; 2]]))?;
            }
            file.iter_mut().try_for_each(|file| file.push(block))?;
            self.frames_written = before + block.len();
        }
        Ok(())
    }

    pub fn into_files(self) -> impl Iterator<Item = NewWav> {
        self.files.into_iter().filter_map(|(_, file)| file)
    }
}
