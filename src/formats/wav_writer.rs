//! Writes stereo 32-bit float WAV files.

use crate::dsp::Frame;
use anyhow::{Context, Result};
use std::io::Write;

/// The header for a file of a known length, to be followed by [`write_frames`].
pub fn write_header(mut out: impl Write, rate_hz: u32, frames: u64) -> Result<()> {
    const FRAME_BYTES: u32 = size_of::<Frame>() as u32;
    const AFTER_SIZE: u32 = 50;
    let size =
        u32::try_from(frames.saturating_mul(FRAME_BYTES.into()).saturating_add(AFTER_SIZE.into())).ok();
    let size = size.with_context(|| {
        format!("a WAV file holds 4 GiB, {} minutes at this rate", u32::MAX / FRAME_BYTES / rate_hz / 60)
    })?;
    let [float, channels, bits] = [3u16, 2, 32].map(u16::to_le_bytes);
    let fields: [&[u8]; 16] = [
        b"RIFF",
        &size.to_le_bytes(),
        b"WAVEfmt ",
        &18u32.to_le_bytes(),
        &float,
        &channels,
        &rate_hz.to_le_bytes(),
        &(rate_hz * FRAME_BYTES).to_le_bytes(),
        &(FRAME_BYTES as u16).to_le_bytes(),
        &bits,
        &[0, 0],
        b"fact",
        &4u32.to_le_bytes(),
        &(frames as u32).to_le_bytes(),
        b"data",
        &(size - AFTER_SIZE).to_le_bytes(),
    ];
    Ok(out.write_all(&fields.concat())?)
}

pub fn write_frames(mut out: impl Write, frames: &[Frame]) -> Result<()> {
    const _: () = assert!(cfg!(target_endian = "little"));
    Ok(out.write_all(bytemuck::cast_slice(frames))?)
}
