//! The voices that all parts share, and who gives way when there are too few.

use super::voice::{Gate, Voice};
use crate::engine::plan::VOICE_SLOTS;

/// The most voices that sound at once, not counting stolen ones as they fade.
const POLYPHONY: usize = 128;

pub struct Pool(Vec<Option<Voice>>);

impl Pool {
    pub fn new() -> Self {
        Self((0..VOICE_SLOTS).map(|_| None).collect())
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (usize, &mut Voice)> {
        self.0.iter_mut().enumerate().filter_map(|(slot, voice)| Some((slot, voice.as_mut()?)))
    }

    /// Starts a voice, stealing others so that its sound has no more than `limit`.
    pub fn add(&mut self, voice: Voice, limit: usize, frame: usize) {
        self.steal_down_to(limit - 1, frame, |other| other.layer == voice.layer);
        self.steal_down_to(POLYPHONY - 1, frame, |_| true);
        // With every slot taken, the quietest of the fading voices is cut short.
        let cost = |slot: &Option<Voice>| {
            slot.as_ref()
                .map_or(-1.0, |voice| if voice.gate() == Gate::Stolen { voice.loudness() } else { f32::MAX })
        };
        *self.0.iter_mut().min_by(|a, b| cost(a).total_cmp(&cost(b))).expect("the pool has slots") =
            Some(voice);
    }

    pub fn remove(&mut self, is_over: impl Fn(&Voice) -> bool) {
        self.0.iter_mut().for_each(|slot| drop(slot.take_if(|voice| is_over(voice))));
    }

    /// The quietest released voice goes first, then the oldest that a pedal holds, then the oldest key.
    fn steal_down_to(&mut self, most: usize, frame: usize, among: impl Fn(&Voice) -> bool) {
        let counts = |voice: &Voice| voice.gate() != Gate::Stolen && among(voice);
        let claim = |voice: &Voice| {
            let loudness = if voice.gate() == Gate::Released { voice.loudness() } else { 0.0 };
            (voice.gate() as u8, loudness.to_bits(), voice.note.serial)
        };
        for _ in most..self.0.iter().flatten().filter(|voice| counts(voice)).count() {
            let victim =
                self.0.iter_mut().flatten().filter(|voice| counts(voice)).min_by_key(|voice| claim(voice));
            victim.expect("it was counted").close(Gate::Stolen, frame);
        }
    }
}
