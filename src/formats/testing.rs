//! Small files to read in tests, built byte by byte from the formats' descriptions.

use std::f32::consts::TAU;
use std::path::{Path, PathBuf};

pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)
}

pub fn chunk(id: &[u8; 4], payload: &[u8]) -> Vec<u8> {
    [id, &(payload.len() as u32).to_le_bytes(), payload, &[0][..payload.len() % 2]].concat()
}

pub fn words(numbers: &[u32]) -> Vec<u8> {
    bytemuck::cast_slice(numbers).into()
}

/// The bytes a second and the block alignment are left at zero, as by some real programs.
pub fn format(code: u16, channels: u16, rate_hz: u32, bits: u16) -> Vec<u8> {
    chunk(b"fmt ", &words(&[u32::from(code) | u32::from(channels) << 16, rate_hz, 0, u32::from(bits) << 16]))
}

/// The outer size is left at zero too.
pub fn riff(chunks: &[Vec<u8>]) -> Vec<u8> {
    [b"RIFF\0\0\0\0WAVE".to_vec(), chunks.concat()].concat()
}

/// Mono floats at 48 kHz, with other chunks before them.
pub fn wav(tags: &[Vec<u8>], samples: &[f32]) -> Vec<u8> {
    riff(&[format(3, 1, 48000, 32), tags.concat(), chunk(b"data", bytemuck::cast_slice(samples))])
}

/// A table of one cycle that holds a single harmonic, which tells it apart when it is played.
pub fn harmonic_table(harmonic: usize) -> Vec<u8> {
    wav(&[], &(0..256).map(|n| (TAU * (harmonic * n) as f32 / 256.0).sin()).collect::<Vec<_>>())
}

pub fn surge_table(frame_size: u32, frames: u16, flags: u16, samples: &[u8]) -> Vec<u8> {
    [b"vawt", &frame_size.to_le_bytes()[..], &frames.to_le_bytes(), &flags.to_le_bytes(), samples].concat()
}

pub fn midi(kind: u8, division: u16, tracks: &[&[u8]]) -> Vec<u8> {
    let header = [b"MThd\0\0\0\x06", &[0, kind, 0, tracks.len() as u8][..], &division.to_be_bytes()].concat();
    let tracks =
        tracks.iter().flat_map(|track| [b"MTrk", &(track.len() as u32).to_be_bytes(), *track].concat());
    header.into_iter().chain(tracks).collect()
}

/// The whole message of something that must have been refused.
pub fn refusal<T>(result: anyhow::Result<T>) -> String {
    format!("{:#}", result.err().expect("it should have been refused"))
}

#[track_caller]
pub fn assert_refused<T>(result: anyhow::Result<T>, mentions: &[&str]) {
    let message = refusal(result);
    assert!(mentions.iter().all(|mention| message.contains(mention)), "{message}");
}

/// Among other people's files. A test that uses it is ignored unless `has_corpus` is set.
pub fn corpus(name: &str) -> std::path::PathBuf {
    std::path::Path::new(option_env!("TUTTI_CORPUS").unwrap_or_default()).join(name)
}
