//! What the screen sees of the synth. The audio thread takes a snapshot about 60 times a second, into a buffer that
//! neither side ever waits for.

use super::PARTS;
use super::body::BodyView;
use super::conductor::Conductor;
use super::layer::Layers;
use super::modulation::{ENVELOPES, LFOS, Levels};
use super::seat::Gate;
use crate::dsp::envelope::Envelope;
use crate::dsp::units::db_to_gain;
use crate::dsp::{Frame, Timing};
use crate::midi::Message;
use crate::param::{Choice, Source, Values};
use triple_buffer::{Input, Output};

const SNAPSHOTS_HZ: usize = 60;
const RECENT_FRAMES: usize = 4096;
const PEAK_FALL_DB_A_SECOND: f32 = 20.0;

#[derive(Clone)]
pub struct Snapshot {
    pub rate_hz: u32,
    /// Left and right, falling slowly. Like `recent`, they are taken before the master volume.
    pub peaks: [f32; 2],
    /// The latest output, oldest first.
    pub recent: Vec<Frame>,
    /// The same of the live input.
    pub input: Vec<f32>,
    pub voices: usize,
    pub tempo_bpm: f32,
    pub follows_clock: bool,
    /// The latest messages, newest first, and how many there have been. Clock and active sensing are left out.
    pub monitor: [Option<Message>; 8],
    pub messages: u64,
    pub parts: [PartView; PARTS],
    pub body: BodyView,
}

#[derive(Clone)]
pub struct PartView {
    pub voices: usize,
    /// A bit for each key whose note is held.
    pub keys: u128,
    pub newest: Option<NoteView>,
    /// Its places in each spectral oscillator's two recordings, from 0 to 1.
    pub playheads: [Option<[f32; 2]>; 2],
    /// As modulated for the newest voice of the current sound or, with none, for the part.
    pub values: Values,
    levels: Levels,
    pub lfo_turns: [f64; LFOS],
    pub arp_step: Option<usize>,
}

#[derive(Clone, Copy)]
pub struct NoteView {
    #[cfg(test)]
    pub key: u8,
    pub hz: f32,
    pub age_s: f32,
    pub seed: u32,
    pub amp: Envelope,
    pub envelopes: [Envelope; ENVELOPES],
}

impl Default for Snapshot {
    fn default() -> Self {
        Self {
            rate_hz: 48000,
            peaks: [0.0; 2],
            recent: vec![[0.0; 2]; RECENT_FRAMES],
            input: vec![0.0; super::input::RECENT_FRAMES],
            voices: 0,
            tempo_bpm: 120.0,
            follows_clock: false,
            monitor: Default::default(),
            messages: 0,
            parts: Default::default(),
            body: BodyView::default(),
        }
    }
}

impl Default for PartView {
    fn default() -> Self {
        Self {
            voices: 0,
            keys: 0,
            newest: None,
            playheads: [None; 2],
            values: Values::default(),
            levels: [0.0; Source::ALL.len()],
            lfo_turns: [0.0; LFOS],
            arp_step: None,
        }
    }
}

impl PartView {
    pub fn source(&self, source: Source) -> f32 {
        self.levels[source as usize]
    }

    fn take(&mut self, part: usize, conductor: &Conductor, layers: &Layers) {
        let pool = &conductor.parts.pool;
        let seats = pool.seats().filter(|seat| seat.note.part == part && seat.gate != Gate::Stolen);
        self.voices = seats.clone().count();
        self.keys = seats.filter(|seat| seat.is_held()).fold(0, |keys, seat| keys | 1 << seat.note.key);
        (self.newest, self.playheads) = (None, [None; 2]);
        let Some(place) = layers.current(part) else { return };
        let (modulation, newest) = (&layers[place].modulation, pool.newest_voice(place));
        let modulators = newest.map_or(modulation.part(), |(_, voice)| &voice.modulators);
        modulation.show(modulators, &mut self.values);
        (self.levels, self.lfo_turns) = (*modulators.levels(), modulators.lfo_turns());
        if let Some((seat, voice)) = newest {
            voice.portray(seat, self);
        }
    }
}

#[derive(Default)]
pub struct Monitor {
    latest: [Option<Message>; 8],
    count: u64,
}

impl Monitor {
    pub fn receive(&mut self, message: Message) {
        if !matches!(message, Message::Clock | Message::ActiveSensing | Message::PortLost) {
            self.latest.rotate_right(1);
            self.latest[0] = Some(message);
            self.count += 1;
        }
    }
}

/// The audio thread's end.
pub struct Camera {
    film: Input<Snapshot>,
    timing: Timing,
    /// A ring, and the place in it of the next frame.
    recent: Vec<Frame>,
    next: usize,
    peaks: [f32; 2],
    frames_since_last: usize,
}

impl Camera {
    pub fn new(timing: Timing) -> (Self, Output<Snapshot>) {
        let blank = Snapshot { rate_hz: timing.rate_hz, ..Snapshot::default() };
        let (film, snapshots) = triple_buffer::triple_buffer(&blank);
        (
            Self { film, timing, recent: blank.recent, next: 0, peaks: [0.0; 2], frames_since_last: 0 },
            snapshots,
        )
    }

    /// Notes a block of output, and takes a snapshot if one is due. `finish` may add to it.
    pub fn take(
        &mut self,
        out: &[Frame],
        conductor: &Conductor,
        layers: &Layers,
        finish: impl FnOnce(&mut Snapshot),
    ) {
        let fall = db_to_gain(-PEAK_FALL_DB_A_SECOND * self.timing.block_s());
        self.peaks = self.peaks.map(|peak| if peak > 1e-6 { peak * fall } else { 0.0 });
        for frame in out {
            self.peaks = [0, 1].map(|side| self.peaks[side].max(frame[side].abs()));
            self.recent[self.next] = *frame;
            self.next = (self.next + 1) % RECENT_FRAMES;
        }
        self.frames_since_last += out.len();
        if self.frames_since_last * SNAPSHOTS_HZ < self.timing.rate_hz as usize {
            return;
        }
        self.frames_since_last = 0;

        let (snapshot, clock) = (self.film.input_buffer_mut(), &conductor.parts.clock);
        let (newer, older) = self.recent.split_at(self.next);
        snapshot.recent[..older.len()].copy_from_slice(older);
        snapshot.recent[older.len()..].copy_from_slice(newer);
        (snapshot.peaks, snapshot.voices) = (self.peaks, conductor.voices());
        (snapshot.tempo_bpm, snapshot.follows_clock) = (clock.tempo_bpm(), clock.is_following());
        (snapshot.monitor, snapshot.messages) = (conductor.monitor.latest, conductor.monitor.count);
        for (index, (view, part)) in snapshot.parts.iter_mut().zip(conductor.parts.iter()).enumerate() {
            view.take(index, conductor, layers);
            view.arp_step = part.arp_step();
        }
        finish(snapshot);
        self.film.publish();
    }
}
