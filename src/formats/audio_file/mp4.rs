//! Which of an MP4 file's frames are the recording. An AAC encoder adds up to 50 ms before them and some after, and
//! Symphonia leaves those in.

use super::Source;
use super::chunks::{Order, up_to};
use std::io::SeekFrom;
use std::ops::Range;

const MOST_BOXES: usize = 1000;

/// From the edit list, or else from Apple's tag among the `NAME=value` comments.
pub fn recorded_frames(source: &mut impl Source, comments: &[String], rate_hz: u32) -> Option<Range<u64>> {
    let tagged = || {
        let (_, value) = comments
            .iter()
            .filter_map(|comment| comment.split_once('='))
            .find(|(name, _)| name.ends_with("iTunSMPB"))?;
        let field = |place| u64::from_str_radix(value.split_whitespace().nth(place)?, 16).ok();
        Some(field(1)?..field(1)?.checked_add(field(3).filter(|&frames| frames > 0)?)?)
    };
    edited(source, rate_hz).or_else(tagged)
}

fn edited(source: &mut impl Source, rate_hz: u32) -> Option<Range<u64>> {
    // Version 1 of a box has times of eight bytes.
    let width = |bytes: &[u8]| if bytes.first() == Some(&1) { 8 } else { 4 };
    let mut ticks_a_second = |path: &[&[u8; 4]]| {
        let header = start_of(source, path)?;
        Order::Big.number(&header, 4 + 2 * width(&header), 4).filter(|&ticks| ticks > 0)
    };
    let (movie, media) =
        (ticks_a_second(&[b"moov", b"mvhd"])?, ticks_a_second(&[b"moov", b"trak", b"mdia", b"mdhd"])?);
    let list = start_of(source, &[b"moov", b"trak", b"edts", b"elst"])
        .filter(|list| Order::Big.number(list, 4, 4) == Some(1))?;
    let frames = |place: usize, ticks_a_second: u64| {
        let ticks = Order::Big
            .number(&list, 8 + place * width(&list), width(&list))
            .filter(|&ticks| ticks < 1 << 31)?;
        Some(ticks * u64::from(rate_hz) / ticks_a_second)
    };
    let (length, first) = (frames(0, movie)?, frames(1, media)?);
    Some(first..if length == 0 { u64::MAX } else { first.saturating_add(length) })
}

/// The first bytes of the box that a path of nested ones leads to.
fn start_of(source: &mut impl Source, mut path: &[&[u8; 4]]) -> Option<Vec<u8>> {
    let mut next = 0;
    for _ in 0..MOST_BOXES {
        source.seek(SeekFrom::Start(next)).ok()?;
        let head = up_to(source, 40).ok()?;
        if head.get(4..8)? == path[0] {
            (path, next) = (&path[1..], next + 8);
            if path.is_empty() {
                return Some(head[8..].into());
            }
        } else {
            let length = Order::Big
                .number(&head, 0, 4)
                .filter(|&length| length != 1)
                .or(Order::Big.number(&head, 8, 8))?;
            next = next.checked_add(length).filter(|_| length >= 8)?;
        }
    }
    None
}
