//! Standard MIDI Files, flattened to one list of timed channel messages.

use anyhow::{Context, Result, bail, ensure};
use midly::{Format, MetaMessage, Smf, Timing, TrackEventKind};
use std::path::Path;

const LIMIT_MIB: u64 = 32;
const LIMIT_HOURS: f64 = 6.0;

#[derive(Clone, Debug, Default)]
pub struct Song {
    /// Seconds from the start, in order, and a channel message's bytes, padded with zero.
    pub messages: Vec<(f64, [u8; 3])>,
    /// To the end of the last track.
    pub seconds: f64,
}

pub fn read(path: &Path) -> Result<Song> {
    super::read_limited(path, "MIDI files", LIMIT_MIB)
        .and_then(|bytes| parse(&bytes))
        .with_context(|| path.display().to_string())
}

pub fn parse(bytes: &[u8]) -> Result<Song> {
    let Ok(file) = Smf::parse(bytes) else { bail!("it is not a Standard MIDI File") };
    ensure!(
        file.header.format != Format::Sequential,
        "MIDI files of type 2 are not supported: save it as type 0 or 1"
    );
    let mut events = Vec::new();
    for track in &file.tracks {
        let mut tick = 0;
        events.extend(track.iter().map(|event| {
            tick += u64::from(event.delta.as_int());
            (tick, event.kind)
        }));
    }
    events.sort_by_key(|&(tick, _)| tick);

    let tick_s = |beat_us: u32| match file.header.timing {
        Timing::Metrical(ticks) => f64::from(beat_us) / 1e6 / f64::from(ticks.as_int()),
        Timing::Timecode(frames, ticks) => 1.0 / f64::from(frames.as_f32()) / f64::from(ticks),
    };
    ensure!(tick_s(1).is_finite(), "its header gives a time division of zero");
    let (mut song, mut last_tick, mut beat_us) = (Song::default(), 0, 500_000);
    for (tick, kind) in events {
        song.seconds += (tick - std::mem::replace(&mut last_tick, tick)) as f64 * tick_s(beat_us);
        match kind {
            TrackEventKind::Meta(MetaMessage::Tempo(tempo)) => beat_us = tempo.as_int(),
            TrackEventKind::Midi { channel, message } => {
                let mut bytes = [0; 3];
                midly::live::LiveEvent::Midi { channel, message }.write_std(&mut bytes[..])?;
                song.messages.push((song.seconds, bytes));
            }
            _ => {}
        }
    }
    ensure!(
        song.seconds <= LIMIT_HOURS * 3600.0,
        "it is longer than {LIMIT_HOURS} hours, the limit for MIDI files"
    );
    Ok(song)
}
