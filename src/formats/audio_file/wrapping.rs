//! The tags that music players and taggers put around a file of any kind: ID3v2 before it, and APE or ID3v1 after it.

use super::Source;
use super::chunks::{Order, up_to};
use anyhow::Result;
use std::io::{self, Read, Seek, SeekFrom};
use symphonia::core::io::MediaSource;

/// Some taggers add a tag of their own in front of the one that is there.
const MOST_LEADING_TAGS: usize = 8;
/// The most zeros that are looked through for the start: a tag's padding that its length leaves out, or that outlived it.
const MOST_PADDING_BYTES: u64 = 1 << 16;
const ID3V1_BYTES: u64 = 128;
/// Of an APE tag's footer, and of its header if it has one.
const APE_END_BYTES: u64 = 32;

/// A part of a source.
pub struct Window<S> {
    source: S,
    start: u64,
    length: u64,
    position: u64,
}

impl<S: Source> Window<S> {
    /// Without so many bytes at each end. It is left at its start.
    pub fn new(mut source: S, start: u64, trailing: u64) -> io::Result<Self> {
        let length = source.seek(SeekFrom::End(0))?.saturating_sub(start + trailing);
        source.seek(SeekFrom::Start(start))?;
        Ok(Self { source, start, length, position: 0 })
    }
}

impl<S: Source> Read for Window<S> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        let count = self.source.by_ref().take(self.length.saturating_sub(self.position)).read(bytes)?;
        self.position += count as u64;
        Ok(count)
    }
}

impl<S: Source> Seek for Window<S> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.position = match to {
            SeekFrom::Start(position) => position,
            SeekFrom::End(offset) => self.length.saturating_add_signed(offset),
            SeekFrom::Current(offset) => self.position.saturating_add_signed(offset),
        };
        self.source.seek(SeekFrom::Start(self.start + self.position.min(self.length)))?;
        Ok(self.position)
    }
}

impl<S: Source> MediaSource for Window<S> {
    fn is_seekable(&self) -> bool {
        true
    }

    fn byte_len(&self) -> Option<u64> {
        Some(self.length)
    }
}

pub fn after_leading_tags<S: Source>(mut source: S) -> Result<Window<S>> {
    const HAS_FOOTER: u8 = 0x10;
    let mut start = 0;
    for _ in 0..=MOST_LEADING_TAGS {
        source.seek(SeekFrom::Start(start))?;
        let head = up_to(&mut source, MOST_PADDING_BYTES)?;
        // An MP4 file begins with zeros of its own.
        let is_start = |&at: &usize| head[at] != 0 || head.get(at + 4..at + 8) == Some(b"ftyp");
        let padding = (0..head.len()).find(is_start).unwrap_or(0);
        start += padding as u64;
        let Some(&[b'I', b'D', b'3', _, _, flags, ref digits @ ..]) = head.get(padding..padding + 10) else {
            break;
        };
        let length = digits.iter().fold(0, |sum, &digit| sum << 7 | u64::from(digit));
        start += length + if flags & HAS_FOOTER == 0 { 10 } else { 20 };
    }
    Ok(Window::new(source, start, 0)?)
}

/// The length of the tags at the end: APE, ID3v1, or both in that order.
pub fn trailing_tag_bytes(source: &mut (impl Read + Seek)) -> Result<u64> {
    const HAS_HEADER: u64 = 1 << 31;
    let end = source.seek(SeekFrom::End(0))?;
    let mut before_end = |distance| {
        source.seek(SeekFrom::Start(end.saturating_sub(distance)))?;
        up_to(source, APE_END_BYTES)
    };
    let id3 = if before_end(ID3V1_BYTES)?.starts_with(b"TAG") { ID3V1_BYTES } else { 0 };
    let footer = before_end(id3 + APE_END_BYTES)?;
    let field = |offset| Order::Little.number(&footer, offset, 4).filter(|_| footer.starts_with(b"APETAGEX"));
    let header = if field(20).is_some_and(|flags| flags & HAS_HEADER != 0) { APE_END_BYTES } else { 0 };
    Ok(id3 + field(12).unwrap_or(0) + header)
}
