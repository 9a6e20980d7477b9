//! Musical time, counted in MIDI clock's ticks. It runs at a set tempo, or follows a *leader*: the first port that sends
//! clock, until another sends Start or Continue. Many keyboards send clock all the time, and a sequencer must outrank them.
//!
//! When it follows, each tick sets the position. In between, it moves on at the measured tempo but never reaches the
//! next tick before that has come, so it cannot drift from its leader, and stands still when the leader does.

use super::tempo::TempoMeter;
use super::{Event, Message};
use crate::param::ClockSource;

pub const TICKS_A_BEAT: f64 = 24.0;
/// A song position counts sixteenths.
pub const SIXTEENTH_TICKS: f64 = TICKS_A_BEAT / 4.0;
/// A leader that is silent for this long, four ticks at the slowest tempo, is dropped.
const TIMEOUT_S: f64 = 0.5;
const SLOWEST_BPM: f64 = 20.0;
const FASTEST_BPM: f64 = 400.0;

#[derive(Clone, Copy, PartialEq)]
enum Transport {
    Running,
    Stopped,
    /// The leader has sent Stop, but a key has restarted the arpeggiator.
    Free,
}

/// A song whose tempo map is followed. It outranks every leader.
#[derive(Clone, Copy, PartialEq)]
enum SongTempo {
    Playing,
    /// Its last tempo stays until something else is played, or its echoes would swoop to another.
    Ended,
}

/// A stretch of time in which no message arrives.
#[derive(Clone, Copy)]
pub struct Span {
    /// Its first frame, counted from the instrument's start, and its length.
    pub start: u64,
    pub frames: u64,
    /// The position at its start.
    pub ticks: f64,
    pub frames_a_tick: f64,
    /// The position that it must not reach.
    limit_ticks: f64,
    /// Where the position has jumped to, if it has since the last span.
    pub jumped_to: Option<f64>,
    pub is_stopped: bool,
}

impl Span {
    /// The frame at which a position is reached, unless that is after the span.
    pub fn frame_of(&self, ticks: f64) -> Option<u64> {
        let frames = ((ticks - self.ticks) * self.frames_a_tick).round() as u64;
        (frames < self.frames && ticks < self.limit_ticks).then(|| self.start + frames)
    }
}

pub struct Clock {
    rate: f64,
    source: ClockSource,
    now: u64,
    ticks: f64,
    jumped_to: Option<f64>,
    tempo_bpm: f64,
    transport: Transport,
    /// The port that is followed, and the frame of its last message.
    leader: Option<(u8, u64)>,
    meter: TempoMeter,
    /// The position of the leader's next tick, and that at which its song would continue.
    next_tick: f64,
    song_tick: f64,
    /// Whether the leader has said where it is, with Start or Continue.
    is_started: bool,
    song: Option<SongTempo>,
    jumps: u32,
    /// Whether it is sent to other instruments, which may send it back.
    pub is_sent: bool,
}

impl Clock {
    pub fn new(rate: f64) -> Self {
        Self {
            rate,
            source: ClockSource::Auto,
            now: 0,
            ticks: 0.0,
            jumped_to: None,
            tempo_bpm: 120.0,
            transport: Transport::Running,
            leader: None,
            meter: TempoMeter::new(),
            next_tick: 0.0,
            song_tick: 0.0,
            is_started: false,
            song: None,
            jumps: 0,
            is_sent: false,
        }
    }

    pub fn tempo_bpm(&self) -> f32 {
        self.tempo_bpm.clamp(SLOWEST_BPM, FASTEST_BPM) as f32
    }

    pub fn beats(&self) -> f64 {
        self.ticks / TICKS_A_BEAT
    }

    pub fn ticks(&self) -> f64 {
        self.ticks
    }

    /// How often the position has jumped.
    pub fn jumps(&self) -> u32 {
        self.jumps
    }

    pub fn now_frames(&self) -> u64 {
        self.now
    }

    /// The time since the instrument's start.
    pub fn now_s(&self) -> f64 {
        self.now as f64 / self.rate
    }

    pub fn is_following(&self) -> bool {
        self.song.is_some() || self.awaits_ticks()
    }

    /// Whether it moves only with a port's ticks.
    pub fn awaits_ticks(&self) -> bool {
        self.song.is_none() && (self.leader.is_some() || self.source == ClockSource::External)
    }

    /// `own_bpm` counts only while no other clock is followed.
    pub fn configure(&mut self, source: ClockSource, own_bpm: f32) {
        self.source = source;
        if source == ClockSource::Internal {
            (self.leader, self.transport) = (None, Transport::Running);
        }
        self.leader.take_if(|(_, heard)| (self.now - *heard) as f64 > TIMEOUT_S * self.rate);
        self.is_started &= self.leader.is_some();
        if !self.is_following() {
            self.tempo_bpm = own_bpm.into();
        }
        if !self.awaits_ticks() {
            self.next_tick = self.ticks.ceil();
        }
    }

    /// Returns whether it has obeyed the message. A song's tempo counts only as the song begins or goes on, and the loss
    /// of its port as it ends or pauses.
    pub fn receive(&mut self, port: u8, message: Message) -> bool {
        match message {
            Message::Tempo { beats, bpm } => {
                let begins = self.song.replace(SongTempo::Playing) != Some(SongTempo::Playing);
                (self.leader, self.ticks) = (None, beats * TICKS_A_BEAT);
                self.tempo_bpm = f64::from(bpm).min(4.0 * FASTEST_BPM);
                if begins {
                    self.jump(self.ticks, Transport::Running);
                }
                begins
            }
            _ if self.song == Some(SongTempo::Playing) => {
                let ends =
                    port == Event::SONG_PORT && matches!(message, Message::PortLost | Message::PortMuted);
                self.song = Some(if ends { SongTempo::Ended } else { SongTempo::Playing });
                ends
            }
            _ => self.source != ClockSource::Internal && self.follow(port, message),
        }
    }

    fn follow(&mut self, port: u8, message: Message) -> bool {
        use Message::{Clock, Continue, SongPosition, Start, Stop};
        // Ticks alone may be our own, come back.
        let is_open = !self.is_sent || self.source == ClockSource::External;
        let may_lead =
            matches!(message, Start | Continue) || self.leader.map_or(is_open, |(leader, _)| leader == port);
        match message {
            // A sequencer sends its position before the Continue that makes it the leader.
            SongPosition(sixteenths) => {
                self.song_tick = f64::from(sixteenths) * SIXTEENTH_TICKS;
                if may_lead && self.transport == Transport::Running {
                    self.jump(self.song_tick, Transport::Running);
                }
            }
            _ if !may_lead => return false,
            Clock => self.tick(),
            Start | Continue => {
                self.jump(if message == Start { 0.0 } else { self.song_tick }, Transport::Running);
                self.meter.reset();
                self.is_started = true;
            }
            Stop => {
                if self.transport == Transport::Running {
                    self.song_tick = self.next_tick;
                }
                (self.transport, self.is_started) = (Transport::Stopped, false);
            }
            _ => return false,
        }
        if matches!(message, Clock | Start | Continue) {
            (self.leader, self.song) = (Some((port, self.now)), None);
        }
        true
    }

    /// Goes to a position for the sequencer, and runs. It does not, and returns false, where a song or a leader decides that.
    pub fn start(&mut self, ticks: f64) -> bool {
        self.song.take_if(|song| *song == SongTempo::Ended);
        let is_stopped = self.transport == Transport::Stopped;
        if self.song.is_some() || self.is_started || is_stopped && self.source == ClockSource::External {
            return false;
        }
        self.jump(ticks, if is_stopped { Transport::Free } else { self.transport });
        true
    }

    /// A key ends a stop, unless the clock is strictly external. An arpeggio that `begins` with it, and has no
    /// other clock to keep to, starts on the key.
    pub fn key_down(&mut self, begins: bool) {
        self.song.take_if(|song| *song == SongTempo::Ended);
        if self.transport == Transport::Stopped && self.source == ClockSource::Auto {
            self.jump(0.0, Transport::Free);
        } else if begins && !self.is_following() && !self.is_sent {
            self.jump(0.0, self.transport);
        }
    }

    /// The span that [`Self::advance`] would return.
    pub fn ahead(&self, frames: usize) -> Span {
        Span {
            start: self.now,
            frames: frames as u64,
            ticks: self.ticks,
            frames_a_tick: self.rate * 60.0 / (self.tempo_bpm * TICKS_A_BEAT),
            limit_ticks: if self.awaits_ticks() { self.next_tick } else { f64::INFINITY },
            jumped_to: self.jumped_to,
            is_stopped: self.transport == Transport::Stopped,
        }
    }

    pub fn advance(&mut self, frames: usize) -> Span {
        let span = self.ahead(frames);
        (self.now, self.jumped_to) = (self.now + span.frames, None);
        if !span.is_stopped {
            self.ticks = (self.ticks + frames as f64 / span.frames_a_tick).min(span.limit_ticks);
        }
        span
    }

    fn tick(&mut self) {
        if self.leader.is_none() {
            self.meter.reset();
        }
        if let Some(frames) = self.meter.tick(self.now) {
            self.tempo_bpm = (self.rate * 60.0 / (frames * TICKS_A_BEAT)).clamp(SLOWEST_BPM, FASTEST_BPM);
        }
        if self.transport != Transport::Stopped {
            self.ticks = self.next_tick;
            self.next_tick += 1.0;
        }
    }

    fn jump(&mut self, ticks: f64, transport: Transport) {
        (self.ticks, self.next_tick, self.jumped_to, self.transport) = (ticks, ticks, Some(ticks), transport);
        self.jumps = self.jumps.wrapping_add(1);
    }
}
