//! The files that players bring and take away. Readers return plain data, and their errors name the cause.

pub mod audio_file;
pub mod dx7;
pub mod instrument;
pub mod midi_file;
pub mod network;
mod replace;
#[cfg(test)]
pub mod testing;
#[cfg(test)]
mod tests;
pub mod tuning_file;
pub mod typed;
pub mod wav_writer;
pub mod wavetable_file;

pub use replace::Replacement;

use anyhow::{Context, Result, ensure};
use std::fs::File;
use std::io::Read;
use std::path::Path;

/// Reads a file, unless it is larger than files of its `kind` (a plural) may be.
pub fn read_limited(path: &Path, kind: &str, limit_mib: u64) -> Result<Vec<u8>> {
    let limit = limit_mib << 20;
    let too_large = || format!("it is larger than {limit_mib} MiB, the limit for {kind}");
    let file = File::open(path).context("cannot open it")?;
    ensure!(file.metadata()?.len() <= limit, too_large());
    // A pipe or a device has no size to check in advance.
    let mut bytes = Vec::new();
    file.take(limit + 1).read_to_end(&mut bytes).context("cannot read it")?;
    ensure!(bytes.len() as u64 <= limit, too_large());
    Ok(bytes)
}
