//! Keeps a repeated note sounding when a sequencer sends its note-on just ahead of the last note's note-off.
//!
//! No finger strikes a key that is down and lifts it in the same instant, so such a note-off is the earlier note's.

use crate::midi::CHANNELS;

/// Messages this close in time were on one tick. A five-pin cable carries a chord of eight in that time.
const SAME_TICK_S: f64 = 0.008;

#[derive(Clone, Copy)]
struct Strike {
    at_s: f64,
    /// Whether the key was still down from an earlier tick, and that note has not had its note-off.
    is_repeat: bool,
}

/// The latest strike, by channel and key.
pub struct Repeats(Vec<[Strike; 128]>);

impl Repeats {
    pub fn new() -> Self {
        Self(vec![[Strike { at_s: f64::NEG_INFINITY, is_repeat: false }; 128]; CHANNELS])
    }

    pub fn strike(&mut self, channel: u8, key: u8, was_down: bool, now_s: f64) {
        let last = &mut self.0[usize::from(channel)][usize::from(key)];
        *last = Strike { at_s: now_s, is_repeat: was_down && now_s - last.at_s >= SAME_TICK_S };
    }

    /// For a note-off. True if it is for a note that a repeat has ended already.
    pub fn is_late_end(&mut self, channel: u8, key: u8, now_s: f64) -> bool {
        let last = &mut self.0[usize::from(channel)][usize::from(key)];
        std::mem::take(&mut last.is_repeat) && now_s - last.at_s < SAME_TICK_S
    }
}
