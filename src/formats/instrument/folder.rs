//! A folder of samples that are named by note, as an SFZ program.
//!
//! Each note reaches half way to its neighbours. Files of one note are velocity layers if their names give a dynamic,
//! such as `mf` or `v3`, and otherwise take turns.

use super::place::Place;
use super::sfz::{Program, Token, key_named};
use crate::formats::audio_file::EXTENSIONS;
use anyhow::{Context, Result, ensure};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

const DYNAMICS: [&str; 11] = ["ppp", "pp", "p", "soft", "mp", "medium", "mf", "f", "loud", "ff", "fff"];
const RELEASE_S: f32 = 0.3;

/// By key, then by dynamic.
type Notes = BTreeMap<i32, BTreeMap<u32, Vec<PathBuf>>>;

pub fn program(place: &mut Place, folder: &Path) -> Result<Program> {
    let entries = std::fs::read_dir(folder).context("cannot open it")?.collect::<Result<Vec<_>, _>>()?;
    let mut names: Vec<_> = entries.iter().filter_map(|entry| entry.file_name().into_string().ok()).collect();
    names.retain(|name| {
        !name.starts_with('.') && EXTENSIONS.iter().any(|end| super::is_named(name.as_ref(), end))
    });
    names.sort();
    let (mut notes, mut ignored) = (Notes::new(), Vec::new());
    for name in names {
        let stem = spaced(&name);
        match (key_in(&stem), place.find(folder, &name)?) {
            (Some(key), Some(path)) => {
                notes.entry(key).or_default().entry(dynamic_in(&stem)).or_default().push(path)
            }
            _ => ignored.push(format!("{name}, which names no note")),
        }
    }
    ensure!(
        !notes.is_empty(),
        "it has no audio file that is named by its note, as `Piano C4.wav` or `60.wav` is"
    );
    let name = folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
    Ok(Program { name, tokens: regions(&notes), ignored })
}

fn words(stem: &str) -> impl DoubleEndedIterator<Item = &str> {
    stem.split(|letter: char| !letter.is_alphanumeric() && letter != '#').filter(|word| !word.is_empty())
}

/// In lower case and without its extension. A word ends with its digits, as in `C4v12`.
fn spaced(name: &str) -> String {
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem).to_lowercase();
    let before = std::iter::once(' ').chain(stem.chars());
    let pairs = before.zip(stem.chars());
    pairs
        .flat_map(|(before, letter)| {
            (before.is_ascii_digit() && letter.is_alphabetic()).then_some(' ').into_iter().chain([letter])
        })
        .collect()
}

/// A word that is a note's name, or else a word that ends in one, or else a MIDI note number. The last of each counts.
fn key_in(stem: &str) -> Option<i32> {
    let named = |word: &str| key_named(word).filter(|_| word.starts_with(char::is_alphabetic));
    let ending =
        |word: &str| (2..=3).rev().find_map(|length| named(word.get(word.len().checked_sub(length)?..)?));
    let numbered = |word: &str| word.parse().ok().filter(|key| (12..=120).contains(key));
    let last = |read: &dyn Fn(&str) -> Option<i32>| words(stem).rev().find_map(read);
    last(&named).or_else(|| last(&ending)).or_else(|| last(&numbered)).filter(|key| (0..128).contains(key))
}

/// Higher for a louder one.
fn dynamic_in(stem: &str) -> u32 {
    let numbered = |word: &str| word.strip_prefix("vel").or(word.strip_prefix('v'))?.parse().ok();
    let named = |word: &str| DYNAMICS.iter().position(|known| *known == word).map(|place| place as u32);
    words(stem).rev().find_map(|word| numbered(word).or(named(word))).unwrap_or(0)
}

fn regions(notes: &Notes) -> Vec<Token> {
    let opcode = |(name, value): (&str, i32)| Token::Opcode(name.into(), value.to_string());
    let mut tokens =
        vec![Token::Header("global".into()), Token::Opcode("ampeg_release".into(), RELEASE_S.to_string())];
    for (&key, layers) in notes {
        let lowest = notes.range(..key).next_back().map_or(0, |(below, _)| (below + key + 1) / 2);
        let highest = notes.range(key + 1..).next().map_or(127, |(above, _)| (key + above + 1) / 2 - 1);
        let velocity = |layer: i32| 127 * layer / layers.len() as i32;
        for (layer, takes) in (0..).zip(layers.values()) {
            for (take, path) in (1..).zip(takes) {
                let opcodes = [
                    ("lokey", lowest),
                    ("hikey", highest),
                    ("pitch_keycenter", key),
                    ("lovel", if layer == 0 { 0 } else { velocity(layer) + 1 }),
                    ("hivel", velocity(layer + 1)),
                    ("seq_length", takes.len() as i32),
                    ("seq_position", take),
                ];
                tokens.push(Token::Header("region".into()));
                tokens.extend(opcodes.map(opcode));
                tokens.push(Token::Sample(path.display().to_string(), Some(path.clone())));
            }
        }
    }
    tokens
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_files_name_gives_its_key_and_its_dynamic() {
        for (stem, key, dynamic) in [
            ("piano c4", Some(60), 0),
            ("cello_db2_f_rr1", Some(37), 7),
            ("a#0v12", Some(22), 12),
            ("harp-f#3-v2", Some(54), 2),
            ("tubac2", Some(36), 0),
            ("01 flute 072 pp", Some(72), 1),
            ("808 kick", None, 0),
        ] {
            assert_eq!((key_in(&spaced(stem)), dynamic_in(&spaced(stem))), (key, dynamic), "{stem}");
        }
    }
}
