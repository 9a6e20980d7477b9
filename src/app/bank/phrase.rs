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

/// When it starts and ends, in seconds, its key and its velocity.
pub type Note = (f64, f64, u8, u8);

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

/// The notes of [`PHRASE`], and under its chord one after another in the middle of each zone that they miss.
pub fn notes_for_every_part(performance: &Performance) -> Vec<Note> {
    let (mut notes, values) = (PHRASE.notes.to_vec(), &performance.patch.values);
    let &(start_s, end_s, _, chord_velocity) = notes.last().expect("it ends with the chord");
    for part in (0..PARTS).filter(|&part| performance.parts[part].is_some()) {
        let [low, high, softest, hardest] =
            [Part::LowKey, Part::HighKey, Part::LowVelocity, Part::HighVelocity]
                .map(|row| values[row.of(part)] as u8);
        if !notes.iter().any(|note| (low..=high).contains(&note.2) && (softest..=hardest).contains(&note.3)) {
            let later_s = (end_s - start_s) * (part + 1) as f64 / (PARTS + 1) as f64;
            notes.push((
                start_s + later_s,
                end_s,
                low.midpoint(high),
                chord_velocity.min(hardest).max(softest),
            ));
        }
    }
    notes
}

/// Where the parts listen on several channels, the notes of [`PHRASE`] are dealt out among those, as a chord is among
/// players. Any further notes go to all of them.
pub fn play_on(
    backend: Box<dyn Backend>,
    allowance: Allowance,
    performance: &Performance,
    materials: &Materials,
    phrase: Phrase,
) -> Result<Vec<Frame>> {
    let (mut messages, mut channels, mut layers) = (Vec::new(), BTreeSet::new(), [const { None }; PARTS]);
    for (part, sound) in performance.parts.iter().enumerate() {
        if let Some(sound) = sound {
            layers[part] = Some(Layer::prepare(part, sound, materials, TIMING)?);
            channels.insert((performance.patch.values[Part::Channel.of(part)] as u8).saturating_sub(1));
        }
    }
    for (index, &(start_s, end_s, key, velocity)) in phrase.notes.iter().enumerate() {
        // A key that comes again takes another channel.
        let repeats = phrase.notes[..index].iter().filter(|earlier| earlier.2 == key).count() as u8;
        let hands = if index < PHRASE.notes.len() { channels.len().min(CHORD_NOTES) } else { 1 };
        let dealt = channels.iter().skip(index % hands).step_by(hands);
        for channel in dealt.map(|channel| (channel + repeats) % 16) {
            messages.extend([(start_s, [0x90 + channel, key, velocity]), (end_s, [0x80 + channel, key, 64])]);
        }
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
