//! Writes a Standard MIDI File with one track and one tempo.

/// Half a millisecond at 120 bpm.
const TICKS_A_BEAT: u16 = 960;

/// `messages` are channel messages at their seconds, in order.
pub fn write(messages: impl IntoIterator<Item = (f64, impl IntoIterator<Item = u8>)>, bpm: f64) -> Vec<u8> {
    let beat_us = (60e6 / bpm).round() as u32;
    let (mut track, mut last_tick) = ([&[0, 0xff, 0x51, 3], &beat_us.to_be_bytes()[1..]].concat(), 0);
    for (at_s, bytes) in messages {
        let tick = (at_s * 1e6 / f64::from(beat_us) * f64::from(TICKS_A_BEAT)).round() as u32;
        let delta = tick - std::mem::replace(&mut last_tick, tick);
        let high = [21, 14, 7]
            .into_iter()
            .filter(|shift| delta >> shift > 0)
            .map(|shift| (delta >> shift) as u8 | 0x80);
        track.extend(high.chain([delta as u8 & 0x7f]).chain(bytes));
    }
    track.extend([0, 0xff, 0x2f, 0]);
    let header = [&b"MThd\0\0\0\x06\0\0\0\x01"[..], &TICKS_A_BEAT.to_be_bytes()].concat();
    [&header[..], b"MTrk", &(track.len() as u32).to_be_bytes(), &track].concat()
}
