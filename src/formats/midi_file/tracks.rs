//! Walks through a file's tracks, and keeps their time.

use super::Tempo;
use anyhow::{Context, Result, bail, ensure};

const EXCLUSIVE_LIMIT_MIB: usize = 1;
const END_OF_TRACK: [u8; 2] = [0xff, 0x2f];
const TEMPO: u8 = 0x51;
const USUAL_BEAT_US: u32 = 500_000;

/// An event as a track stores it.
pub enum Stored<'a> {
    Channel([u8; 3]),
    /// What follows `F0`.
    Exclusive(&'a [u8]),
    /// What follows `F7`: more of an unfinished system exclusive message, or else any bytes at all.
    Escape(&'a [u8]),
}

/// The header's division is ticks a beat or, if negative, frames a second and ticks a frame.
pub fn tick_s(division: u32, beat_us: u32) -> f64 {
    match (division >> 8) as i8 {
        0.. => f64::from(beat_us) / 1e6 / f64::from(division),
        -29 => 1.001 / 30.0 / f64::from(division as u8),
        frames => -1.0 / f64::from(frames) / f64::from(division as u8),
    }
}

pub struct Track<'a> {
    pub body: &'a [u8],
    /// Whether it has all the bytes that it declares.
    pub is_whole: bool,
}

#[derive(Default)]
pub struct Timeline {
    /// By tick, with the length of a beat in microseconds.
    tempos: Vec<(u64, u32)>,
    pub last_tick: u64,
}

impl Timeline {
    /// `on_event` is given each event that is played, with its tick and its track's number, track by track.
    pub fn of(
        tracks: &[Track],
        is_sequential: bool,
        mut on_event: impl FnMut(u64, u16, Stored),
    ) -> Result<Self> {
        let mut timeline = Self::default();
        for (number, track) in (1usize..).zip(tracks) {
            let start = if is_sequential { timeline.last_tick } else { 0 };
            timeline
                .add_track(track, start, |tick, stored| on_event(tick, number as u16, stored))
                .with_context(|| format!("track {number}"))?;
        }
        timeline.tempos.sort_by_key(|&(tick, _)| tick);
        Ok(timeline)
    }

    fn add_track(
        &mut self,
        track: &Track,
        mut tick: u64,
        mut on_event: impl FnMut(u64, Stored),
    ) -> Result<()> {
        let (is_whole, mut track) = (track.is_whole, Bytes(track.body));
        let (mut running_status, mut unfinished_bytes) = (None, 0);
        while !(track.0.is_empty() && is_whole) {
            tick += u64::from(track.variable_length()?);
            if track.0.starts_with(&END_OF_TRACK) {
                break;
            }
            let status = match track.0.first() {
                Some(..0x80) => running_status.context("it has data bytes with no status before them")?,
                _ => track.number(1)? as u8,
            };
            match status {
                ..0xf0 => {
                    let data = track.take(if matches!(status, 0xc0..0xe0) { 1 } else { 2 })?;
                    let second = data.get(1).map_or(0, |&byte| byte.min(127));
                    on_event(tick, Stored::Channel([status, data[0].min(127), second]));
                    running_status = Some(status);
                }
                0xff => {
                    let (kind, data) = (track.number(1)? as u8, track.length_prefixed()?);
                    if kind == TEMPO
                        && let Ok(beat_us @ 1..) = Bytes(data).number(3)
                    {
                        self.tempos.push((tick, beat_us));
                    }
                }
                0xf0 | 0xf7 => {
                    let packet = track.length_prefixed()?;
                    let length = packet.len() + if status == 0xf7 { unfinished_bytes } else { 0 };
                    ensure!(
                        length <= EXCLUSIVE_LIMIT_MIB << 20,
                        "it has a system exclusive message of more than {EXCLUSIVE_LIMIT_MIB} MiB, the limit"
                    );
                    unfinished_bytes = if packet.ends_with(&[0xf7]) { 0 } else { length };
                    on_event(
                        tick,
                        if status == 0xf0 { Stored::Exclusive(packet) } else { Stored::Escape(packet) },
                    );
                }
                0xf1 | 0xf3 => _ = track.take(1)?,
                0xf2 => _ = track.take(2)?,
                _ => {}
            }
        }
        self.last_tick = self.last_tick.max(tick);
        Ok(())
    }

    pub fn tempo_map(&self, division: u32) -> Vec<Tempo> {
        let (mut seconds, bpm) = (self.clock(division), |beat_us: u32| 60e6 / f64::from(beat_us));
        let (mut map, mut last) = (Vec::new(), Tempo { at_s: 0.0, beats: 0.0, bpm: bpm(USUAL_BEAT_US) });
        for &(tick, beat_us) in &self.tempos {
            let at_s = seconds(tick);
            map.extend((at_s > last.at_s).then_some(last));
            last =
                Tempo { at_s, beats: last.beats + (at_s - last.at_s) * last.bpm / 60.0, bpm: bpm(beat_us) };
        }
        map.push(last);
        map
    }

    /// Turns ticks, which it must be given in order, into seconds.
    pub fn clock(&self, division: u32) -> impl FnMut(u64) -> f64 {
        let (mut tempos, mut beat_us, mut since, mut since_s) =
            (self.tempos.iter().peekable(), USUAL_BEAT_US, 0, 0.0);
        move |tick| {
            while let Some(&(changed, new_us)) = tempos.next_if(|(changed, _)| *changed <= tick) {
                since_s += (changed - since) as f64 * tick_s(division, beat_us);
                (since, beat_us) = (changed, new_us);
            }
            since_s + (tick - since) as f64 * tick_s(division, beat_us)
        }
    }
}

/// What is left to read.
pub struct Bytes<'a>(pub &'a [u8]);

impl<'a> Bytes<'a> {
    #[inline]
    pub fn take(&mut self, count: usize) -> Result<&'a [u8]> {
        self.0.split_off(..count).context("it is cut short")
    }

    pub fn number(&mut self, width: usize) -> Result<u32> {
        Ok(self.take(width)?.iter().fold(0, |number, &byte| number << 8 | u32::from(byte)))
    }

    /// Seven bits a byte, for as long as the top bit is set.
    #[inline]
    fn variable_length(&mut self) -> Result<u32> {
        let mut number = 0;
        for _ in 0..4 {
            let byte = self.take(1)?[0];
            number = number << 7 | u32::from(byte & 0x7f);
            if byte < 0x80 {
                return Ok(number);
            }
        }
        bail!("it is damaged: a number is longer than four bytes")
    }

    /// Bytes with their count before them.
    fn length_prefixed(&mut self) -> Result<&'a [u8]> {
        let count = self.variable_length()?;
        self.take(count as usize)
    }
}
