//! The fixed phrases, and the synth that plays them.

use crate::dsp::{Frame, Timing};
use crate::engine::Materials;
use crate::engine::{Allowance, Backend, CpuBackend};
use crate::midi::{Sequence, Song};
use crate::rt::{self, Priority};
use crate::sound::Sound;
use crate::synth::Synth;
use anyhow::Result;
use std::time::{Duration, Instant};

pub const TIMING: Timing = Timing { rate_hz: 48000, frames: 128 };

#[derive(Clone, Copy)]
pub struct Phrase<'a> {
    /// When each starts and ends, in seconds, its key and its velocity.
    pub notes: &'a [(f64, f64, u8, u8)],
    /// A message that follows each note's start.
    pub gesture: Option<[u8; 3]>,
    pub seconds: f64,
}

/// A low note, a soft high one, a hard chord, and the start of its tail.
pub const PHRASE: Phrase = Phrase {
    notes: &[
        (0.0, 0.4, 48, 100),
        (0.5, 0.8, 76, 70),
        (1.0, 2.4, 53, 112),
        (1.0, 2.4, 60, 112),
        (1.0, 2.4, 64, 112),
        (1.0, 2.4, 69, 112),
    ],
    gesture: None,
    seconds: 3.0,
};
/// Two notes that overlap, so that a glide shows too.
pub const TRIAL: Phrase =
    Phrase { notes: &[(0.0, 0.3, 57, 100), (0.25, 0.7, 64, 100)], gesture: None, seconds: 1.1 };
/// One note and its release: little enough for every test run, with every sound.
pub const FINGERPRINT_PHRASE: Phrase = Phrase { notes: &[(0.0, 0.6, 60, 100)], gesture: None, seconds: 0.9 };
pub const CONCERT_A: Phrase = Phrase { notes: &[(0.0, 1.1, 69, 80)], gesture: None, seconds: 1.1 };

pub fn play(sound: &Sound, materials: &Materials, phrase: Phrase) -> Result<Vec<Frame>> {
    play_on(Box::new(CpuBackend::new(1, Priority::Normal)?), Allowance::OFFLINE, sound, materials, phrase)
}

pub fn play_on(
    backend: Box<dyn Backend>,
    allowance: Allowance,
    sound: &Sound,
    materials: &Materials,
    phrase: Phrase,
) -> Result<Vec<Frame>> {
    let mut messages = Vec::new();
    for (index, &(start_s, end_s, key, velocity)) in phrase.notes.iter().enumerate() {
        // A key that comes again takes another channel.
        let channel = phrase.notes[..index].iter().filter(|earlier| earlier.2 == key).count() as u8;
        messages.extend([(start_s, [0x90 + channel, key, velocity]), (end_s, [0x80 + channel, key, 64])]);
        messages.extend(phrase.gesture.map(|gesture| (start_s, gesture)));
    }
    messages.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut sequence = Sequence::new(&Song::from_bytes(messages, phrase.seconds), TIMING.rate());
    let (mut synth, mut remote) = Synth::new(TIMING, Default::default(), 0, backend, materials.clone());
    synth.allowance = allowance;
    remote.load(0, sound)?;
    let (delay, length) = (synth.delay_frames(), TIMING.frames_in(phrase.seconds as f32));
    let mut audio = vec![[0.0; 2]; (delay + length).next_multiple_of(TIMING.frames)];
    for block in audio.chunks_mut(TIMING.frames) {
        let (events, deadline) = (sequence.advance(TIMING.frames), Instant::now() + Duration::from_secs(600));
        rt::without_allocating(|| synth.process(events, block, deadline))?;
    }
    Ok(audio[delay..][..length].to_vec())
}
