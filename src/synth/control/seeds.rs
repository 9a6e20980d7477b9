//! The random seeds of the notes, which decide a take. Muting a part, or unmuting it, changes no other part's.
//!
//! The parts of one channel count their notes together, and a muted part's notes count too. But a part that is stored muted
//! counts by itself, so that its performance keeps the take that it had in format 1. So does each track of the sequencer.

use crate::dsp::random::hash;
use crate::midi::CHANNELS;
use crate::sound::PARTS;

/// How far apart the counts begin.
const STRIDE: u32 = 1 << 26;

pub struct Seeds {
    /// A bit for each part that counts by itself.
    pub apart: u16,
    /// Each channel's, and then those of such parts.
    notes: [u32; CHANNELS + PARTS],
    /// By part, how often a mono voice has gone back to an earlier key. A muted part has no voice to do that.
    returns: [u32; PARTS],
}

impl Seeds {
    pub fn new(seed: u32) -> Self {
        let notes = std::array::from_fn(|count| hash(seed).wrapping_add(count as u32 * STRIDE));
        Self { apart: 0, notes, returns: [0; _] }
    }

    pub fn for_note(&mut self, part: usize, channel: usize) -> u32 {
        let count = self.count_of(part, channel);
        *count = count.wrapping_add(1);
        self.latest(part, channel)
    }

    pub fn for_return(&mut self, part: usize, channel: usize) -> u32 {
        self.returns[part] = self.returns[part].wrapping_add(1);
        self.latest(part, channel)
    }

    fn latest(&mut self, part: usize, channel: usize) -> u32 {
        hash(self.returns[part].wrapping_add(*self.count_of(part, channel)))
    }

    fn count_of(&mut self, part: usize, channel: usize) -> &mut u32 {
        &mut self.notes[if self.apart >> part & 1 == 1 { CHANNELS + part } else { channel }]
    }
}
