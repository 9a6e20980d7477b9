//! Record, Play and Stop, for the sequencer's tracks and for a song. A leader's Start, Continue and Stop work the tracks too.
//!
//! The tracks' position is the clock's, so the arpeggios, the synced LFOs and MIDI clock out keep in step with them.

mod tracks;

pub use tracks::Cue;

use super::parts::Parts;
use crate::midi::{Clock, Message, SIXTEENTH_TICKS, Sequence, TICKS_A_BEAT};
use crate::param::{self, ClickMode, Param, Sequencer, Values};
use crate::sound::loops::Score;
use crate::synth::link::{Played, Position, TransportKey, TransportState, TransportView};
use crate::synth::mix::Beat;
use tracks::{PULSES_A_TICK, TrackPlayer};

/// A knob that the player turns is left alone by the tracks for this long.
const TOUCH_S: f64 = 0.5;

/// What a change of the transport leaves for the control stage to do.
#[derive(Default)]
pub struct Sequel {
    /// For the song's port.
    pub song_message: Option<Message>,
    pub recording_ended_at: Option<Position>,
    pub tracks_have_stopped: bool,
}

impl Sequel {
    pub fn journal(&self) -> impl Iterator<Item = (Option<Position>, Played)> + use<> {
        let ended = self.recording_ended_at.map(|position| (Some(position), Played::RecordingEnded));
        ended.into_iter().chain(self.tracks_have_stopped.then_some((None, Played::TracksStopped)))
    }
}

pub struct Transport {
    tracks: TrackPlayer,
    pub song: Option<Box<Sequence>>,
    state: TransportState,
    /// Whether `state` is the song's.
    is_of_song: bool,
    is_recording: bool,
    /// The clock's count of jumps when the tracks were last placed.
    jumps: Option<u32>,
    /// Where the tracks are, while they run or pause.
    pulse: i64,
    /// How far the jumps have taken it back, in all.
    rewound: i64,
    /// The knobs that were last turned, newest first, with their parts and times.
    touched: [Option<(usize, Param, f64)>; 8],
    sequel: Sequel,
}

impl Transport {
    pub fn new() -> Self {
        Self {
            tracks: TrackPlayer::new(),
            song: None,
            state: TransportState::Stopped,
            is_of_song: false,
            is_recording: false,
            jumps: None,
            pulse: 0,
            rewound: 0,
            touched: [None; _],
            sequel: Sequel::default(),
        }
    }

    pub fn plays_tracks(&self) -> bool {
        self.state == TransportState::Playing && !self.is_of_song
    }

    pub fn plays_song(&self) -> bool {
        self.state == TransportState::Playing && self.is_of_song
    }

    /// While it records.
    pub fn recording_position(&self, clock: &Clock) -> Option<Position> {
        (self.is_recording && !clock.ahead(0).is_stopped).then(|| self.position(pulse_of(clock)))
    }

    fn position(&self, pulse: i64) -> Position {
        Position { clock: pulse + self.rewound, ..self.tracks.position(pulse) }
    }

    pub fn view(&self) -> TransportView {
        let has_position = self.state != TransportState::Stopped && !self.is_of_song;
        TransportView {
            state: self.state,
            is_recording: self.is_recording,
            position: has_position.then(|| self.position(self.pulse)),
            link: self.tracks.link().filter(|_| has_position),
            song_s: self.song.as_ref().map(|song| song.progress_s()),
        }
    }

    /// Returns the old one.
    pub fn set_score(&mut self, score: Box<Score>, clock: &Clock) -> Option<Box<Score>> {
        self.tracks.set_score(score, (clock.ticks() * PULSES_A_TICK).floor() as i64)
    }

    /// Returns the old one.
    pub fn cue(&mut self, song: Option<Box<Sequence>>, parts: &mut Parts) -> Option<Box<Sequence>> {
        if self.is_of_song || song.is_some() {
            self.halt(TransportState::Stopped, parts);
        }
        std::mem::replace(&mut self.song, song)
    }

    /// Another performance's tracks wait for Play, unless a leader decides when they play.
    pub fn leave_performance(&mut self, parts: &mut Parts) {
        if !self.is_of_song && !parts.clock.is_following() {
            self.halt(TransportState::Stopped, parts);
        }
        self.end_recording();
        self.jumps = None;
    }

    /// `performance` has the sequencer's values, and `settings` the transport's.
    pub fn press(&mut self, key: TransportKey, parts: &mut Parts, performance: &Values, settings: &Values) {
        use TransportState::{Paused, Playing, Stopped};
        let bar_ticks = f64::from(performance[Sequencer::Beats]) * TICKS_A_BEAT;
        match (key, self.state) {
            (TransportKey::Stop, _) => self.halt(Stopped, parts),
            (TransportKey::EndRecording, _) => self.end_recording(),
            _ if self.is_recording => self.end_recording(),
            (TransportKey::Record, _) => {
                if self.is_of_song {
                    self.halt(Stopped, parts);
                }
                if self.state != Playing {
                    self.start_tracks(-f64::from(settings[param::Transport::CountIn]) * bar_ticks, parts);
                }
                self.is_recording = true;
            }
            (TransportKey::Play, Playing) => self.halt(Paused, parts),
            (TransportKey::Play, Paused) if !self.is_of_song => self.start_tracks(0.0, parts),
            (TransportKey::Play, _) => match &self.song {
                Some(song) => {
                    (self.state, self.is_of_song, self.sequel.song_message) = (Playing, true, song.tempo())
                }
                None => self.start_tracks(0.0, parts),
            },
        }
    }

    /// For a message that the clock has obeyed.
    pub fn follow(&mut self, message: Message, parts: &mut Parts) {
        match message {
            Message::Start | Message::Continue => {
                if self.is_of_song {
                    self.halt(TransportState::Stopped, parts);
                }
                self.state = TransportState::Playing;
            }
            Message::Stop if self.plays_tracks() => self.halt(TransportState::Paused, parts),
            _ => {}
        }
    }

    /// `first_ticks` is where they begin after a stop. After a pause they go on from the next sixteenth, as followers can.
    fn start_tracks(&mut self, first_ticks: f64, parts: &mut Parts) {
        let resumed_ticks = (self.pulse as f64 / PULSES_A_TICK / SIXTEENTH_TICKS).ceil() * SIXTEENTH_TICKS;
        let ticks = if self.state == TransportState::Paused { resumed_ticks } else { first_ticks };
        if parts.clock.start(ticks) {
            parts.out.start_at(parts.frame(), ticks);
        }
        (self.state, self.jumps) = (TransportState::Playing, None);
    }

    fn end_recording(&mut self) {
        if std::mem::take(&mut self.is_recording) {
            self.sequel.recording_ended_at = Some(self.position(self.pulse));
        }
    }

    fn halt(&mut self, state: TransportState, parts: &mut Parts) {
        if self.state == TransportState::Stopped {
            return;
        }
        self.end_recording();
        self.state = state;
        let is_stop = state == TransportState::Stopped;
        if self.is_of_song {
            self.sequel.song_message = Some(if is_stop { Message::PortLost } else { Message::PortMuted });
            self.song.iter_mut().filter(|_| is_stop).for_each(|song| song.rewind());
            self.is_of_song = !is_stop;
        } else {
            self.tracks.release();
            self.sequel.tracks_have_stopped = true;
            parts.out.stop(parts.frame());
        }
    }

    pub fn take_sequel(&mut self) -> Sequel {
        std::mem::take(&mut self.sequel)
    }

    /// The frame of the coming block, before `end`, at which the tracks next have something to do. Any cue that the call
    /// leaves must be taken first.
    pub fn due(&mut self, parts: &Parts, end: usize, performance: &Values) -> Option<(usize, i64)> {
        if !self.plays_tracks() {
            return None;
        }
        let (clock, frame) = (&parts.clock, parts.frame());
        if self.jumps.replace(clock.jumps()) != Some(clock.jumps()) {
            self.rewound += self.pulse - pulse_of(clock);
            self.pulse = pulse_of(clock);
            self.tracks.locate(self.pulse, performance);
        }
        let (span, pulse) = (clock.ahead(end.saturating_sub(frame)), self.tracks.due());
        let at = span.frame_of(pulse as f64 / PULSES_A_TICK).filter(|_| !span.is_stopped)?;
        Some((frame + (at - span.start) as usize, pulse))
    }

    /// To be called whenever the clock has moved.
    pub fn keep_time(&mut self, clock: &Clock) {
        if self.plays_tracks() {
            self.pulse = pulse_of(clock);
        }
    }

    pub fn play_pulse(&mut self, pulse: i64, performance: &Values) {
        self.tracks.play(pulse, performance);
    }

    pub fn next_cue(&mut self) -> Option<Cue> {
        self.tracks.next_cue()
    }

    /// The click of a beat, if it has one.
    pub fn click(&self, beat: i64, frame: usize, performance: &Values, settings: &Values) -> Option<Beat> {
        let is_heard = match settings.choice(param::Transport::Click) {
            ClickMode::Off => beat < 0,
            ClickMode::Recording => beat < 0 || self.is_recording,
            ClickMode::Playing => true,
        };
        is_heard.then(|| Beat { frame, begins_bar: beat % performance[Sequencer::Beats] as i64 == 0 })
    }

    pub fn touch(&mut self, part: usize, param: Param, now_s: f64) {
        let is_same = |touch: &Option<(usize, Param, f64)>| {
            touch.is_some_and(|touch| (touch.0, touch.1) == (part, param))
        };
        let replaced = self.touched.iter().position(is_same).unwrap_or(self.touched.len() - 1);
        self.touched[..=replaced].rotate_right(1);
        self.touched[0] = Some((part, param, now_s));
    }

    pub fn is_touched(&self, part: usize, param: Param, now_s: f64) -> bool {
        self.touched
            .iter()
            .flatten()
            .any(|&touch| (touch.0, touch.1) == (part, param) && now_s < touch.2 + TOUCH_S)
    }
}

fn pulse_of(clock: &Clock) -> i64 {
    (clock.ticks() * PULSES_A_TICK).round() as i64
}
