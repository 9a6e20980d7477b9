//! Decides whether All Notes Off (CC 123) also ends a latched arpeggio.
//!
//! Some keyboards send it whenever their last key lifts, and could never latch if it did. So it spares the latch when it
//! comes with a key. By itself, or followed by Reset All Controllers, it is a sequencer's or a player's way to stop.

use crate::midi::CHANNELS;

/// Messages this close in time belong together.
const TOGETHER_S: f64 = 0.25;

pub struct LatchGuard {
    /// By channel, when a key last came up and when the latch was last spared.
    key_up_s: [f64; CHANNELS],
    spared_s: [f64; CHANNELS],
}

impl LatchGuard {
    pub fn new() -> Self {
        Self { key_up_s: [f64::NEG_INFINITY; CHANNELS], spared_s: [f64::NEG_INFINITY; CHANNELS] }
    }

    pub fn note_key_up(&mut self, channel: u8, now_s: f64) {
        self.key_up_s[usize::from(channel)] = now_s;
    }

    /// For an All Notes Off. `lifts_keys` says whether it found any down.
    pub fn spares(&mut self, channel: u8, now_s: f64, lifts_keys: bool) -> bool {
        let spares = lifts_keys || now_s - self.key_up_s[usize::from(channel)] < TOGETHER_S;
        if spares {
            self.spared_s[usize::from(channel)] = now_s;
        }
        spares
    }

    pub fn has_just_spared(&self, channel: u8, now_s: f64) -> bool {
        now_s - self.spared_s[usize::from(channel)] < TOGETHER_S
    }
}
