//! Checks a whole bank, and writes SFZ programs with their samples as one ZIP file, which is how the library keeps them.
//!
//! The samples are copied byte for byte, and each program keeps every opcode, so any SFZ player reads what is unpacked.

use super::sfz::{Program, Token};
use super::{Bank, Contents, SampleId};
use anyhow::{Context, Result, ensure};
use std::collections::{BTreeSet, HashMap};
use std::io::{Seek, Write};
use std::path::PathBuf;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

/// In all the presets of a file. It bounds the time that checking one takes.
const MOST_ZONES: usize = 1 << 20;

/// What a check of a bank has found.
#[derive(Default)]
pub struct Survey {
    pub zones: usize,
    pub samples: Vec<SampleId>,
    /// For each preset.
    pub bend_semitones: Vec<Option<f32>>,
    pub ignored: BTreeSet<String>,
}

impl Bank {
    /// Reads every preset, and the headers of their samples.
    pub fn survey(&mut self) -> Result<Survey> {
        let (mut survey, mut known) = (Survey::default(), std::collections::HashSet::new());
        for index in 0..self.presets.len() {
            let name =
                self.presets.get(index).filter(|_| self.presets.len() > 1).map(|preset| preset.name.clone());
            let checked =
                self.instrument(index).and_then(|read| self.check_size(&read.samples).map(|()| read));
            let instrument = match name {
                Some(name) => checked.with_context(|| format!("preset `{name}`"))?,
                None => checked?,
            };
            survey.zones += instrument.zones.len();
            ensure!(
                survey.zones <= MOST_ZONES,
                "its presets have more than a million zones, the limit for a file"
            );
            survey
                .samples
                .extend(instrument.samples.into_iter().filter(|sample| known.insert(sample.clone())));
            survey.bend_semitones.push(instrument.bend_semitones);
            survey.ignored.extend(instrument.ignored);
        }
        ensure!(survey.zones > 0, super::NO_ZONES);
        Ok(survey)
    }

    /// A SoundFont is one file as it is.
    pub fn needs_packing(&self) -> bool {
        matches!(self.contents, Contents::Sfz(..))
    }

    /// Decodes each sample, so that a damaged one is found now. The same bank always gives the same bytes.
    pub fn pack(
        &mut self,
        survey: &Survey,
        out: impl Write + Seek,
        mut report: impl FnMut(f32),
    ) -> Result<()> {
        let (mut archive, mut names) = (ZipWriter::new(out), HashMap::<PathBuf, String>::new());
        let options = SimpleFileOptions::DEFAULT.compression_method(CompressionMethod::Stored);
        for (number, sample) in survey.samples.iter().enumerate() {
            self.sample(sample)?;
            if let (Contents::Sfz(place, _), SampleId::File(path)) = (&mut self.contents, sample) {
                let name = format!(
                    "samples/{}-{}",
                    number + 1,
                    plain(&path.file_name().unwrap_or_default().to_string_lossy())
                );
                archive.start_file(&name, options)?;
                std::io::copy(&mut place.open(path)?, &mut archive)?;
                names.insert(path.clone(), name);
            }
            report((number + 1) as f32 / survey.samples.len() as f32);
        }
        if let Contents::Sfz(_, programs) = &self.contents {
            for (number, program) in programs.iter().enumerate() {
                // Two programs may have one name.
                archive.start_file(
                    format!("{}/{}.sfz", number + 1, program.name.trim_start_matches('.')),
                    options,
                )?;
                archive.write_all(text(program, &names).as_bytes())?;
            }
        }
        Ok(archive.finish()?.flush()?)
    }
}

fn plain(name: &str) -> String {
    deunicode::deunicode(name).replace(|letter: char| !letter.is_ascii_alphanumeric() && letter != '.', "_")
}

/// A sample that no zone plays is not packed, so silence stands in for it.
fn text(program: &Program, names: &HashMap<PathBuf, String>) -> String {
    let word = |token: &Token| match token {
        Token::Header(name) => format!("\n<{name}>"),
        Token::Opcode(name, value) => format!(" {name}={value}"),
        Token::Sample(written, found) => match found.as_ref().and_then(|path| names.get(path)) {
            Some(name) => format!(" sample=../{name}"),
            None => format!(" sample={}", if written.starts_with('*') { written } else { "*silence" }),
        },
    };
    program.tokens.iter().map(word).collect()
}
