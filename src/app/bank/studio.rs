//! The fixed phrases, and the synth that plays them.

use crate::app::bench::{ORIN_CLOCKS_HZ, ORIN_LOAD};
use crate::dsp::{Frame, Timing};
use crate::engine::plan::Output;
use crate::engine::{Backend, Capacity, CpuBackend, Fault, Plan};
use crate::formats::midi_file::Song;
use crate::midi::Sequence;
use crate::param::Voicing;
use crate::rt::{self, Priority};
use crate::sound::{Materials, Sound};
use crate::synth::Synth;
use anyhow::Result;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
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
pub const SIGNATURE: Phrase = Phrase { notes: &[(0.0, 0.6, 60, 100)], gesture: None, seconds: 0.9 };
pub const CONCERT_A: Phrase = Phrase { notes: &[(0.0, 1.1, 69, 80)], gesture: None, seconds: 1.1 };

pub fn play(sound: &Sound, materials: &Materials, phrase: Phrase) -> Result<Vec<Frame>> {
    play_on(Box::new(CpuBackend::new(1, Priority::Normal)?), sound, materials, phrase)
}

fn play_on(
    backend: Box<dyn Backend>,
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
    let mut sequence = Sequence::new(&Song { messages, seconds: phrase.seconds }, TIMING.rate());
    let (mut synth, mut remote) = Synth::new(TIMING, 0, backend, materials.clone());
    remote.load(0, sound)?;
    let (delay, length) = (synth.delay_frames(), TIMING.frames_in(phrase.seconds as f32));
    let mut audio = vec![[0.0; 2]; (delay + length).next_multiple_of(TIMING.frames)];
    for block in audio.chunks_mut(TIMING.frames) {
        let (events, deadline) = (sequence.advance(TIMING.frames), Instant::now() + Duration::from_secs(600));
        rt::without_allocating(|| synth.process(events, block, deadline))?;
    }
    Ok(audio[delay..][..length].to_vec())
}

/// The share of an Orin Nano's GPU budget that the sound is projected to need in its dearest block, with all its
/// voices held. The engines' own estimates are added up, and nothing is rendered.
pub fn projected_load(sound: &Sound, materials: &Materials) -> Result<f64> {
    let voices = sound.patch.values[Voicing::Voices] as usize;
    let notes: Vec<_> = (0..voices).map(|i| (0.0, 0.1, 36 + ((i * 11 + 24) % 49) as u8, 100)).collect();
    let mut auditor = Auditor { most_clocks: Arc::default(), output: bytemuck::zeroed_box() };
    // Something must come back, or a reverb would not wake.
    for voice in &mut auditor.output.voices {
        voice.oscillators.fill([0.01; 2]);
        voice.body.fill([0.01; 2]);
    }
    let most_clocks = auditor.most_clocks.clone();
    play_on(Box::new(auditor), sound, materials, Phrase { notes: &notes, gesture: None, seconds: 0.1 })?;
    Ok(f64::from(most_clocks.load(Ordering::Relaxed))
        / (ORIN_CLOCKS_HZ * ORIN_LOAD * f64::from(TIMING.block_s())))
}

/// A backend that only reads what each plan would cost a GPU.
struct Auditor {
    most_clocks: Arc<AtomicU32>,
    output: Box<Output>,
}

impl Backend for Auditor {
    fn submit(&mut self, plan: &Plan) {
        self.most_clocks.fetch_max(plan.meter.spent as u32, Ordering::Relaxed);
    }

    fn wait(&mut self, _deadline: Instant) -> Result<(), Fault> {
        Ok(())
    }

    fn output(&self) -> &Output {
        &self.output
    }

    fn elapsed(&self) -> Duration {
        Duration::ZERO
    }

    fn capacity(&self) -> Capacity {
        Capacity::Sms(8)
    }
}
