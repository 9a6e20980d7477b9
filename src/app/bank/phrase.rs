//! The fixed phrases, and the synth that plays them.

use crate::dsp::{Frame, Timing};
use crate::engine::Materials;
use crate::engine::{Allowance, Backend, CpuBackend};
use crate::midi::{Sequence, Song};
use crate::param::Part;
use crate::rt::{self, Priority};
use crate::sound::{PARTS, Performance, Sound};
use crate::synth::{Layer, Synth};
use anyhow::Result;
use std::collections::BTreeSet;
use std::time::{Duration, Instant};

pub const TIMING: Timing = Timing { rate_hz: 48000, frames: 128 };

#[derive(Clone, Copy)]
pub struct Note {
    pub start_s: f64,
    pub end_s: f64,
    pub channel: u8,
    pub key: u8,
    pub velocity: u8,
}

pub const fn note(start_s: f64, end_s: f64, key: u8, velocity: u8) -> Note {
    Note { start_s, end_s, channel: 0, key, velocity }
}

#[derive(Clone, Copy)]
pub struct Phrase<'a> {
    pub notes: &'a [Note],
    /// A message that follows each note's start.
    pub gesture: Option<[u8; 3]>,
    pub seconds: f64,
}

const CHORD_NOTES: usize = 4;

/// A low note, a soft high one, a hard chord, and the start of its tail.
pub const PHRASE: Phrase = Phrase {
    notes: &[
        note(0.0, 0.4, 48, 100),
        note(0.5, 0.8, 76, 70),
        note(1.0, 2.4, 53, 112),
        note(1.0, 2.4, 60, 112),
        note(1.0, 2.4, 64, 112),
        note(1.0, 2.4, 69, 112),
    ],
    gesture: None,
    seconds: 3.0,
};
/// Two notes that overlap, so that a glide shows too.
pub const TRIAL: Phrase =
    Phrase { notes: &[note(0.0, 0.3, 57, 100), note(0.25, 0.7, 64, 100)], gesture: None, seconds: 1.1 };
/// One note and its release: little enough for every test run, with every sound.
pub const FINGERPRINT_PHRASE: Phrase =
    Phrase { notes: &[note(0.0, 0.6, 60, 100)], gesture: None, seconds: 0.9 };
pub const CONCERT_A: Phrase = Phrase { notes: &[note(0.0, 1.1, 69, 80)], gesture: None, seconds: 1.1 };

pub fn play(sound: &Sound, materials: &Materials, phrase: Phrase) -> Result<Vec<Frame>> {
    perform(&Performance::solo(sound.clone()), materials, phrase)
}

pub fn perform(performance: &Performance, materials: &Materials, phrase: Phrase) -> Result<Vec<Frame>> {
    play_on(
        Box::new(CpuBackend::new(1, Priority::Normal)?),
        Allowance::OFFLINE,
        performance,
        materials,
        phrase,
    )
}

/// The notes of [`PHRASE`], dealt out among the parts' channels as a chord is among players. Under the chord, each part
/// that they miss then gets a note in the middle of its zone.
pub fn notes_for_every_part(performance: &Performance) -> Vec<Note> {
    let parts = || (0..PARTS).filter(|&part| performance.parts[part].is_some());
    let value = |row: Part, part| performance.patch.values[row.of(part)] as u8;
    let channel_of = |part| performance.patch.values.sending_channel(part);
    let channels: BTreeSet<_> = parts().map(channel_of).collect();
    let (players, mut notes) = (channels.len().min(CHORD_NOTES), Vec::new());
    for (index, &note) in PHRASE.notes.iter().enumerate() {
        notes.extend(
            channels.iter().skip(index % players).step_by(players).map(|&channel| Note { channel, ..note }),
        );
    }
    let chord = *PHRASE.notes.last().expect("it ends with the chord");
    for part in parts() {
        let [low, high, softest, hardest] =
            [Part::LowKey, Part::HighKey, Part::LowVelocity, Part::HighVelocity].map(|row| value(row, part));
        let is_heard = |note: &Note| {
            note.channel == channel_of(part)
                && (low..=high).contains(&note.key)
                && (softest..=hardest).contains(&note.velocity)
        };
        if !notes.iter().any(is_heard) {
            notes.push(Note {
                start_s: chord.start_s
                    + (chord.end_s - chord.start_s) * (part + 1) as f64 / (PARTS + 1) as f64,
                channel: channel_of(part),
                key: low.midpoint(high),
                velocity: chord.velocity.min(hardest).max(softest),
                ..chord
            });
        }
    }
    notes
}

pub fn play_on(
    backend: Box<dyn Backend>,
    allowance: Allowance,
    performance: &Performance,
    materials: &Materials,
    phrase: Phrase,
) -> Result<Vec<Frame>> {
    let (mut messages, mut layers) = (Vec::new(), [const { None }; PARTS]);
    for (part, sound) in performance.parts.iter().enumerate() {
        layers[part] =
            sound.as_ref().map(|sound| Layer::prepare(part, sound, materials, TIMING)).transpose()?;
    }
    for &Note { start_s, end_s, channel, key, velocity } in phrase.notes {
        messages.extend([(start_s, [0x90 + channel, key, velocity]), (end_s, [0x80 + channel, key, 64])]);
        messages.extend(phrase.gesture.map(|gesture| (start_s, gesture)));
    }
    messages.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut sequence = Sequence::new(&Song::from_bytes(messages, phrase.seconds), TIMING.rate());
    let (mut synth, mut remote) = Synth::new(TIMING, Default::default(), 0, backend, materials.clone());
    synth.allowance = allowance;
    remote.install_performance(layers, &performance.patch.values);
    let (delay, length) = (synth.delay_frames(), TIMING.frames_in(phrase.seconds as f32));
    let mut audio = vec![[0.0; 2]; (delay + length).next_multiple_of(TIMING.frames)];
    for block in audio.chunks_mut(TIMING.frames) {
        let (events, deadline) = (sequence.advance(TIMING.frames), Instant::now() + Duration::from_secs(600));
        rt::without_allocating(|| synth.process(events, block, deadline))?;
    }
    Ok(audio[delay..][..length].to_vec())
}
