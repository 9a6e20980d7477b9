//! Voices of the Yamaha DX7: dumps of system exclusive, one after another, or their data alone.
//!
//! Byte counts and checksums are wrong in many good banks, so neither is trusted, and a dump's length is its format's.

#[cfg(test)]
mod tests;
mod voice;

pub use voice::{Envelope, Lfo, Operator, Voice};

use anyhow::{Result, bail, ensure};
use std::path::Path;
use voice::{PACKED_BYTES, UNPACKED_BYTES};

pub const EXTENSIONS: &[&str] = &["syx"];
const BANK_VOICES: usize = 32;
const HEADER_BYTES: usize = 6;
/// About 500 banks.
const LARGEST_MIB: u64 = 2;
const YAMAHA: u8 = 0x43;
/// The formats of dumps.
const ONE_VOICE: u8 = 0;
const BANK: u8 = 9;

#[derive(Default)]
pub struct Dump {
    /// There is at least one.
    pub voices: Vec<Voice>,
    /// The voices that are missing, and why.
    pub losses: Vec<String>,
}

pub fn read(path: &Path) -> Result<Dump> {
    parse(&super::read_limited(path, "DX7 banks", LARGEST_MIB)?)
}

/// Whether these bytes begin a dump of voices.
fn is_dump(bytes: &[u8]) -> bool {
    matches!(bytes, [0xf0, YAMAHA, 0..=0x0f, ONE_VOICE | BANK, _, _, ..])
}

pub fn parse(bytes: &[u8]) -> Result<Dump> {
    ensure!(!bytes.is_empty(), "it is empty");
    let (mut dump, mut rest) = (Dump::default(), bytes);
    while let Some(start) = (0..rest.len()).find(|&start| is_dump(&rest[start..])) {
        rest = &rest[start..];
        rest = &rest[HEADER_BYTES + dump.add(rest[3] == BANK, &rest[HEADER_BYTES..])..];
    }
    if dump.voices.is_empty() && dump.losses.is_empty() {
        dump.voices = without_header(bytes)?;
    }
    ensure!(!dump.voices.is_empty(), "it is cut short within its first voice");
    Ok(dump)
}

impl Dump {
    /// Takes the whole voices of one dump, and returns the length of its data.
    fn add(&mut self, is_bank: bool, rest: &[u8]) -> usize {
        let (count, size) = if is_bank { (BANK_VOICES, PACKED_BYTES) } else { (1, UNPACKED_BYTES) };
        let whole = &rest[..rest.len().min(count * size)];
        // A stray F7 may be among a damaged bank's data, so a dump ends early only where another begins.
        let data = &whole[..(0..whole.len()).find(|&start| is_dump(&rest[start..])).unwrap_or(whole.len())];
        match is_bank {
            true => self.voices.extend(data.as_chunks().0.iter().map(Voice::packed)),
            false => self.voices.extend(data.as_chunks().0.iter().map(Voice::unpacked)),
        }
        if data.len() < count * size {
            self.losses.push(format!(
                "{} of the {count} voices of a dump that is cut short",
                count - data.len() / size
            ));
        }
        data.len()
    }
}

fn without_header(bytes: &[u8]) -> Result<Vec<Voice>> {
    match bytes {
        [0xf0, YAMAHA, 0..=0x0f, 3 | 4, ..] => {
            bail!("it holds voices of a four-operator synthesizer, such as a TX81Z, and none of a DX7")
        }
        [0xf0, YAMAHA, ..] => bail!("it holds a Yamaha's performances or settings, and no DX7 voice"),
        [0xf0, ..] => bail!("it holds system exclusive for another maker's instrument, and no DX7 voice"),
        _ if str::from_utf8(bytes)
            .is_ok_and(|text| text.chars().all(|letter| !letter.is_control() || letter.is_whitespace())) =>
        {
            bail!("it is text, and no DX7 bank")
        }
        _ if bytes.len().is_multiple_of(PACKED_BYTES) => {
            Ok(bytes.as_chunks().0.iter().map(Voice::packed).collect())
        }
        _ if bytes.len() == BANK_VOICES * UNPACKED_BYTES => {
            Ok(bytes.as_chunks().0.iter().map(Voice::unpacked).collect())
        }
        _ => bail!("it has neither the header of a DX7 dump nor the size of its voices"),
    }
}
