//! SFZ: text that maps samples to keys. A region takes the opcodes of its group, its master and the global header.

mod control;
mod generator;
mod region;
mod settings;
mod text;
mod value;

pub use generator::Generator;

use super::place::Place;
use super::{Builder, Instrument, SampleId};
use crate::formats::typed;
use anyhow::{Context, Result, bail, ensure};
use control::Control;
use region::Region;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use text::Preprocessor;

/// Each takes what those before it say.
const LEVELS: [&str; 4] = ["global", "master", "group", "region"];
/// Of all the programs in an archive.
const MOST_ARCHIVED_TEXT_MIB: usize = 64;
const MOST_IGNORED: usize = 200;

#[derive(Clone, Debug)]
pub enum Token {
    Header(String),
    Opcode(String, String),
    /// The `sample` opcode, after the default path, and its file if that was found.
    Sample(String, Option<PathBuf>),
}

/// A top file with its includes.
pub struct Program {
    pub name: String,
    pub tokens: Vec<Token>,
    pub ignored: Vec<String>,
}

impl Program {
    pub fn read(place: &mut Place, path: &Path) -> Result<Self> {
        let (text, _) = Preprocessor::run(place, path)?;
        Self::new(place, path, &text)
    }

    /// Those of an archive: each SFZ file that has regions, and that no other includes.
    pub fn all_in(place: &mut Place) -> Result<Vec<Self>> {
        let (mut texts, mut included, mut bytes) = (Vec::new(), HashSet::new(), 0);
        for path in place.archived().into_iter().filter(|path| super::is_named(path, "sfz")) {
            // A file that is only meant to be included may make no sense alone.
            let text = Preprocessor::run(place, &path).map(|(text, files)| {
                included.extend(files);
                text
            });
            bytes += text.as_ref().map_or(1 << 20, String::len);
            ensure!(
                bytes >> 20 < MOST_ARCHIVED_TEXT_MIB,
                "it has more than {MOST_ARCHIVED_TEXT_MIB} MiB of SFZ text, the limit"
            );
            texts.push((path, text));
        }
        ensure!(!texts.is_empty(), "it holds no .sfz file");
        let mut programs = Vec::new();
        for (path, text) in texts.into_iter().filter(|(path, _)| !included.contains(path)) {
            let program = text.and_then(|text| Self::new(place, &path, &text));
            programs.push(program.with_context(|| path.display().to_string())?);
        }
        programs.retain(|program| program.tokens.iter().any(|token| matches!(token, Token::Sample(..))));
        Ok(programs)
    }

    fn new(place: &mut Place, path: &Path, text: &str) -> Result<Self> {
        let (mut tokens, mut default_path, mut found) = (Vec::new(), String::new(), HashMap::new());
        for token in text::tokens(text) {
            match token {
                Token::Opcode(name, value) if name == "default_path" => {
                    default_path = value.chars().take(1024).collect()
                }
                Token::Opcode(name, value) if name == "sample" && value.starts_with('*') => {
                    tokens.push(Token::Sample(value, None))
                }
                Token::Opcode(name, value) if name == "sample" => {
                    let name = format!("{default_path}{value}");
                    if !found.contains_key(&name) {
                        ensure!(found.len() < 2 * super::MOST_ZONES, super::TOO_MANY_ZONES);
                        found.insert(name.clone(), place.find(path.parent().unwrap_or(path), &name)?);
                    }
                    tokens.push(Token::Sample(value.chars().take(256).collect(), found[&name].clone()));
                }
                other => tokens.push(other),
            }
        }
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        Ok(Self { name, tokens, ignored: Vec::new() })
    }

    pub fn instrument(&self) -> Result<Instrument> {
        let control = Control::of(&self.tokens);
        let mut reader =
            Reader { control: &control, levels: Default::default(), level: None, found: Found::default() };
        reader.found.builder.ignored.extend(self.ignored.iter().cloned());
        self.tokens.iter().try_for_each(|token| reader.take(token))?;
        reader.close()?;
        let Found { builder, missing, first_switch, bend_semitones } = reader.found;
        match &missing[..] {
            [] => Ok(Instrument { first_switch, bend_semitones, ..builder.finish() }),
            [only] => bail!("its sample `{only}` is missing"),
            [first, ..] => bail!(
                "its sample `{first}` is missing, and so are those of {} more regions",
                missing.len() - 1
            ),
        }
    }
}

#[derive(Default)]
struct Found {
    builder: Builder,
    missing: Vec<String>,
    first_switch: Option<u8>,
    bend_semitones: Option<f32>,
}

struct Reader<'a> {
    control: &'a Control,
    /// What each of the [`LEVELS`] says, with all that it inherits. One that has not been opened says nothing.
    levels: [Option<Region<'a>>; LEVELS.len()],
    /// The one that opcodes go to.
    level: Option<usize>,
    found: Found,
}

impl<'a> Reader<'a> {
    fn take(&mut self, token: &'a Token) -> Result<()> {
        let region = self.level.and_then(|level| self.levels[level].as_mut());
        match (token, region) {
            (Token::Header(name), _) => self.open(name)?,
            (Token::Sample(name, path), Some(region)) => region.sample = Some((name, path.as_deref())),
            (Token::Opcode(name, value), Some(region)) => {
                if let Err(problem) = region.set(name, value, self.control) {
                    self.ignore(problem.describe(name, value));
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn ignore(&mut self, what: String) {
        let ignored = &mut self.found.builder.ignored;
        ignored.extend((ignored.len() < MOST_IGNORED).then_some(what));
    }

    fn open(&mut self, header: &str) -> Result<()> {
        self.close()?;
        self.level = LEVELS.iter().position(|level| *level == header);
        match self.level {
            Some(level) => {
                self.levels[level..].fill(None);
                self.levels[level] =
                    Some(self.levels.iter().flatten().next_back().cloned().unwrap_or_default());
            }
            None if ["control", "curve"].contains(&header) => {}
            None => self.ignore(format!("<{}>", typed::excerpt(header))),
        }
        Ok(())
    }

    /// Ends the region that is open.
    fn close(&mut self) -> Result<()> {
        let Some(region) = self.levels[LEVELS.len() - 1].take().filter(Region::is_playable) else {
            return Ok(());
        };
        let sample = match region.sample {
            Some((_, Some(path))) => SampleId::File(path.into()),
            Some((name, None)) => {
                let Some(generator) = Generator::named(name) else {
                    self.found.missing.push(name.into());
                    return Ok(());
                };
                SampleId::Generated(generator)
            }
            None => return Ok(()),
        };
        let found = &mut self.found;
        found.first_switch = found.first_switch.or(region.first_switch);
        found.bend_semitones = found.bend_semitones.or(region.bend_semitones);
        found.builder.add(region.into_zone(self.control), sample)
    }
}

/// From a MIDI note number, or a name such as `c#4`. `c4` is 60.
pub fn key_named(text: &str) -> Option<i32> {
    let text = text.to_lowercase();
    let Some(step) = text.chars().next().and_then(|letter| "c d ef g a b".find(letter)) else {
        return text.parse::<i16>().ok().map(i32::from);
    };
    let raised = text[1..].strip_prefix(['#', '♯']).map(|octave| (1, octave));
    let lowered = text[1..].strip_prefix(['b', '♭']).map(|octave| (-1, octave));
    let (shift, octave) = raised.or(lowered).unwrap_or((0, &text[1..]));
    Some(12 * (i32::from(octave.parse::<i8>().ok()?) + 1) + step as i32 + shift)
}

/// A value's first word.
fn number(value: &str) -> Option<f32> {
    let number = value.split_whitespace().next()?.parse::<f32>().ok()?;
    (number.abs() <= super::modulator::LARGEST).then_some(number)
}

/// Splits `locc64` into `locc` and 64.
fn numbered(name: &str) -> Option<(&str, u16)> {
    let stem = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
    Some((stem, name[stem.len()..].parse().ok()?))
}
