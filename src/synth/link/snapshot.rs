//! What the screen sees of the synth. The audio thread takes a snapshot about 60 times a second, into a buffer that
//! neither side ever waits for.

use super::Position;
use crate::dsp::envelope::Envelope;
use crate::dsp::units::db_to_gain;
use crate::dsp::{Frame, Timing};
use crate::engine::body::BodyView;
use crate::midi::state_dump::Piece;
use crate::midi::{ChannelSetup, Message};
use crate::param::{Choice, Env, Lfo, OPERATORS, Shape, Source, Values};
use crate::sound::PARTS;
use triple_buffer::{Input, Output};

const SNAPSHOTS_HZ: usize = 60;
const RECENT_FRAMES: usize = 4096;
pub const INPUT_FRAMES: usize = 2048;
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
    /// The first channel's modulation wheel, from 0 to 1.
    pub wheel: f32,
    /// The latest messages, newest first, and how many there have been. Clock and active sensing are left out.
    pub monitor: [Option<Message>; 8],
    pub messages: u64,
    pub parts: Vec<PartView>,
    pub transport: TransportView,
    pub channel_setup: ChannelSetup,
    /// For each MIDI channel, its MPE zone's manager, or else itself.
    pub home_channels: [u8; 16],
    pub body: BodyView,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum TransportState {
    #[default]
    Stopped,
    Playing,
    Paused,
}

#[derive(Clone, Copy, Default)]
pub struct TransportView {
    pub state: TransportState,
    pub is_recording: bool,
    /// Of the tracks, unless they are stopped.
    pub position: Option<Position>,
    /// Their place in the chain, if that is what plays.
    pub link: Option<usize>,
    /// How far the cued song has been played, and its length.
    pub song_s: Option<[f64; 2]>,
}

#[derive(Clone)]
pub struct PartView {
    pub voices: usize,
    /// A bit for each key whose note is held.
    pub keys: u128,
    pub newest: Option<NoteView>,
    /// Its places in each spectral oscillator's two recordings, from 0 to 1.
    pub playheads: [Option<[f32; 2]>; 2],
    /// Its gain in each operator of each FM oscillator.
    pub operator_levels: [Option<[f32; OPERATORS]>; 2],
    /// As modulated for the newest voice of the current sound or, with none, for the part.
    pub values: Values,
    /// Each modulation source's value.
    pub levels: [f32; Source::ALL.len()],
    pub lfo_turns: [f64; Lfo::SECTION.copies],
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
    pub envelopes: [Envelope; Env::SECTION.copies],
    /// For each shape, the point that it is on its way to, and the share of the way that it has come.
    pub shapes: [(usize, f32); Shape::SECTION.copies],
}

impl Default for Snapshot {
    fn default() -> Self {
        Self {
            rate_hz: 48000,
            peaks: [0.0; 2],
            recent: vec![[0.0; 2]; RECENT_FRAMES],
            input: vec![0.0; INPUT_FRAMES],
            voices: 0,
            tempo_bpm: 120.0,
            follows_clock: false,
            wheel: 0.0,
            monitor: Default::default(),
            messages: 0,
            parts: vec![PartView::default(); PARTS],
            transport: TransportView::default(),
            channel_setup: ChannelSetup::default(),
            home_channels: std::array::from_fn(|channel| channel as u8),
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
            operator_levels: [None; 2],
            values: Values::default(),
            levels: [0.0; Source::ALL.len()],
            lfo_turns: [0.0; Lfo::SECTION.copies],
            arp_step: None,
        }
    }
}

impl PartView {
    pub fn source(&self, source: Source) -> f32 {
        self.levels[source as usize]
    }
}

#[derive(Default)]
pub struct Monitor {
    pub latest: [Option<Message>; 8],
    pub count: u64,
}

impl Monitor {
    pub fn receive(&mut self, message: Message) {
        if !matches!(
            message,
            Message::Clock
                | Message::ActiveSensing
                | Message::PortLost
                | Message::PortMuted
                | Message::Tempo { .. }
                | Message::State(Piece::Begin | Piece::Data(_))
        ) {
            self.latest.rotate_right(1);
            self.latest[0] = Some(message);
            self.count += 1;
        }
    }
}

/// The audio thread's end.
pub struct SnapshotWriter {
    buffer: Input<Snapshot>,
    timing: Timing,
    /// A ring, and the place in it of the next frame.
    recent: Vec<Frame>,
    next: usize,
    peaks: [f32; 2],
    frames_since_last: usize,
}

impl SnapshotWriter {
    pub fn new(timing: Timing) -> (Self, Output<Snapshot>) {
        let blank = Snapshot { rate_hz: timing.rate_hz, ..Snapshot::default() };
        let (buffer, snapshots) = triple_buffer::triple_buffer(&blank);
        (
            Self { buffer, timing, recent: blank.recent, next: 0, peaks: [0.0; 2], frames_since_last: 0 },
            snapshots,
        )
    }

    /// Notes a block of output. If a snapshot is due, `fill` writes all of it but the output and its peaks.
    pub fn write(&mut self, out: &[Frame], fill: impl FnOnce(&mut Snapshot)) {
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

        let snapshot = self.buffer.input_buffer_mut();
        let (newer, older) = self.recent.split_at(self.next);
        snapshot.recent[..older.len()].copy_from_slice(older);
        snapshot.recent[older.len()..].copy_from_slice(newer);
        snapshot.peaks = self.peaks;
        fill(snapshot);
        self.buffer.publish();
    }
}
