//! A synth to play from tests, with the allocation trap armed.

pub use crate::engine::testing::On;

use super::{Remote, Schedule, Sent, Synth};
use crate::dsp::{Frame, Timing};
use crate::engine::Materials;
use crate::engine::{Assets, Backend};
use crate::midi::{Event, Message, Parser};
use crate::param::Param;
use crate::rt;
use crate::sound::Sound;
use std::time::{Duration, Instant};

pub const TIMING: Timing = Timing { rate_hz: 48000, frames: 128 };

/// `init` with `ID=VALUE` assignments, separated by spaces.
pub fn sound(assignments: &str) -> Sound {
    let mut sound = Sound::default();
    assignments.split_whitespace().for_each(|assignment| sound.patch.assign(assignment).unwrap());
    sound
}

pub struct Rig {
    pub synth: Synth,
    pub remote: Remote,
    /// The timed MIDI so far, by frame from the start.
    pub sent: Vec<Sent>,
    /// A cable that brings all of that back to a port after some frames, which must be more than a block's.
    pub cable: Option<(u8, usize)>,
    parser: Parser,
    /// By frame from the start.
    pending: Vec<Event>,
    planned: usize,
    /// What has been rendered and not yet listened to. At first the pipeline's delay is at its front.
    audio: Vec<Frame>,
    /// How much of that front is to be trimmed.
    delay: usize,
}

impl Rig {
    pub fn new(assignments: &str) -> Self {
        Self::with(On::Cpu, TIMING, assignments)
    }

    pub fn with(on: On, timing: Timing, assignments: &str) -> Self {
        let (backend, assets) = on.backend();
        Self::around(backend, assets, timing, assignments)
    }

    pub fn around(backend: Box<dyn Backend>, assets: Assets, timing: Timing, assignments: &str) -> Self {
        Self::scheduled(Schedule::default(), (backend, assets), timing, assignments)
    }

    pub fn scheduled(
        schedule: Schedule,
        (backend, assets): (Box<dyn Backend>, Assets),
        timing: Timing,
        assignments: &str,
    ) -> Self {
        let (synth, mut remote) = Synth::new(timing, schedule, 1, backend, Materials::new(assets));
        remote.load(0, &sound(assignments)).unwrap();
        Self {
            delay: synth.delay_frames(),
            synth,
            remote,
            sent: Vec::new(),
            cable: None,
            parser: Parser::default(),
            pending: Vec::new(),
            planned: 0,
            audio: Vec::new(),
        }
    }

    /// Sends bytes, written in hex, at the first frame that is not yet planned: the start, or within
    /// two blocks and the limiter's look-ahead of the end of what has been heard.
    pub fn midi(&mut self, hex: &str) -> &mut Self {
        self.midi_at(0.0, hex)
    }

    /// Sends bytes at a time from the start.
    pub fn midi_at(&mut self, at_s: f64, hex: &str) -> &mut Self {
        let frame = ((at_s * self.synth.timing().rate()).round() as usize).max(self.planned);
        let bytes = hex
            .split([' ', ','])
            .filter(|word| !word.is_empty())
            .map(|word| u8::from_str_radix(word, 16).unwrap());
        let messages = self.parser.parse(bytes);
        self.pending.extend(messages.map(|message| Event { frame, port: Event::FIRST_DEVICE_PORT, message }));
        self.pending.sort_by_key(|event| event.frame);
        self
    }

    /// Sends a message from any port, at a time from the start.
    pub fn send_at(&mut self, at_s: f64, port: u8, message: Message) -> &mut Self {
        let frame = ((at_s * self.synth.timing().rate()).round() as usize).max(self.planned);
        let place = self.pending.partition_point(|event| event.frame <= frame);
        self.pending.insert(place, Event { frame, port, message });
        self
    }

    pub fn note(&mut self, key: u8) -> &mut Self {
        self.midi(&format!("90 {key:x} 64"))
    }

    /// Moves a parameter of the first part.
    pub fn set(&mut self, id: &str, value: f32) -> &mut Self {
        self.remote.set(0, Param::named(id).unwrap(), value);
        self
    }

    /// Revises the first part's sound to this version of it.
    pub fn edit(&mut self, assignments: &str) -> &mut Self {
        let layer =
            super::Layer::prepare(0, &sound(assignments), &self.remote.materials(), self.synth.timing());
        self.remote.revise(layer.unwrap());
        self
    }

    /// The next stretch of output, left and right, with the pipeline's delay trimmed.
    pub fn stereo(&mut self, seconds: f64) -> [Vec<f32>; 2] {
        let (timing, start) = (self.synth.timing(), std::mem::take(&mut self.delay));
        let length = (seconds * timing.rate()).round() as usize;
        while self.audio.len() < start + length {
            let (first, end) = (self.planned, self.audio.len());
            self.planned += timing.frames;
            self.audio.resize(end + timing.frames, [0.0; 2]);
            let due = self.pending.partition_point(|event| event.frame < self.planned);
            let events = self.pending.drain(..due).map(|event| Event { frame: event.frame - first, ..event });
            let deadline = Instant::now() + Duration::from_secs(60);
            rt::without_allocating(|| self.synth.process(events, &mut self.audio[end..], deadline)).unwrap();
            self.remote.tidy();
            for sent in self.synth.take_midi().map(|sent| Sent { frame: first + sent.frame, ..sent }) {
                self.sent.push(sent);
                if let Some((port, delay)) = self.cable {
                    let back = Event { frame: sent.frame + delay, port, message: sent.message };
                    self.pending
                        .insert(self.pending.partition_point(|event| event.frame <= back.frame), back);
                }
            }
        }
        assert_eq!(self.synth.faulty_samples(), 0, "samples were huge or not numbers");
        let heard: Vec<_> = self.audio.drain(..start + length).skip(start).collect();
        [0, 1].map(|side| heard.iter().map(|frame| frame[side]).collect())
    }

    /// The left channel of [`Self::stereo`].
    pub fn listen(&mut self, seconds: f64) -> Vec<f32> {
        let [left, _] = self.stereo(seconds);
        left
    }
}
