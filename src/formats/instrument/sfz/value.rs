//! An opcode's value, and why an opcode may be ignored.

use super::{key_named, number};
use crate::formats::typed::excerpt;

pub enum Problem {
    Unknown,
    BadValue,
}

impl Problem {
    /// Numbers within a name are left out, so that a list of these is short.
    pub fn describe(self, name: &str, value: &str) -> String {
        let words = name.split(|letter: char| letter.is_ascii_digit()).filter(|word| !word.is_empty());
        let ending = if name.ends_with(|letter: char| letter.is_ascii_digit()) { "N" } else { "" };
        match self {
            Self::Unknown => excerpt(&(words.collect::<Vec<_>>().join("N") + ending)),
            Self::BadValue => excerpt(&format!("{name}={value}")),
        }
    }
}

/// One opcode's value.
#[derive(Clone, Copy)]
pub struct Value<'a> {
    pub word: &'a str,
    pub key_shift: i32,
}

impl Value<'_> {
    pub fn number(self) -> Result<f32, Problem> {
        number(self.word).ok_or(Problem::BadValue)
    }

    pub fn whole(self) -> Result<i64, Problem> {
        self.word.parse::<f64>().map(|number| number as i64).map_err(|_| Problem::BadValue)
    }

    pub fn frame(self) -> Result<u64, Problem> {
        self.whole()?.try_into().map_err(|_| Problem::BadValue)
    }

    pub fn count(self) -> Result<u32, Problem> {
        Ok(self.whole()?.clamp(1, 1 << 16) as u32)
    }

    /// -1 is no key at all.
    pub fn key(self) -> Result<i32, Problem> {
        key_named(self.word)
            .map(|key| if key < 0 { key } else { key + self.key_shift })
            .ok_or(Problem::BadValue)
    }

    pub fn midi_key(self) -> Result<u8, Problem> {
        u8::try_from(self.key()?).ok().filter(|&key| key < 128).ok_or(Problem::BadValue)
    }

    pub fn one_of<T: Copy>(self, choices: &[(&str, T)]) -> Result<T, Problem> {
        let known = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(self.word));
        known.map(|(_, choice)| *choice).ok_or(Problem::BadValue)
    }
}
