//! The control stage's work for the [`Transport`](super::transport::Transport): it plays a song's and the tracks' events among
//! a block's own, and writes what the player does in the journal.

use super::parts::Setup;
use super::transport::Cue;
use super::{ControlStage, Layers};
use crate::midi::{Event, Message, Sequence, cc, channel_of_track};
use crate::param::Param;
use crate::sound::loops::{Score, TrackAction};
use crate::synth::link::{JournalEntry, Played, TransportKey};

/// A song's events past this wait for the next block.
pub const SONG_EVENTS_A_BLOCK: usize = 128;

impl ControlStage {
    pub fn press(&mut self, key: TransportKey, layers: &mut Layers) {
        self.transport.press(key, &mut self.parts, layers.performance(), self.settings.now());
        self.follow_transport(layers);
    }

    /// Returns the old one.
    pub fn set_score(&mut self, score: Box<Score>, layers: &mut Layers) -> Option<Box<Score>> {
        let old = self.transport.set_score(score, &self.parts.clock);
        self.follow_transport(layers);
        old
    }

    /// Returns the old one.
    pub fn cue(&mut self, song: Option<Box<Sequence>>, layers: &mut Layers) -> Option<Box<Sequence>> {
        let old = self.transport.cue(song, &mut self.parts);
        self.follow_transport(layers);
        old
    }

    /// For a change of performance.
    pub fn leave_performance(&mut self, layers: &mut Layers) {
        self.transport.leave_performance(&mut self.parts);
        self.follow_transport(layers);
        self.parts.out.resend_programs();
        layers.detach();
    }

    /// For a knob that the player has turned. `part` matters only for a sound's.
    pub fn note_move(&mut self, part: usize, param: Param, value: f32) {
        let part = param.part().unwrap_or(part);
        self.transport.touch(part, param, self.parts.clock.now_s());
        self.write_journal(Played::Move { part, param, value });
    }

    pub(super) fn write_journal(&mut self, what: Played) {
        let clock = &self.parts.clock;
        self.journal.write(JournalEntry {
            frame: clock.now_frames(),
            recorded_at: self.transport.recording_position(clock),
            what,
        });
    }

    /// Plays events, which must be in order, with those of the song and the tracks, up to the block's end.
    pub(super) fn play_events(&mut self, events: impl Iterator<Item = Event>, layers: &mut Layers) {
        let (frames, mut song_events) = (self.timing.frames, std::mem::take(&mut self.song_events));
        let is_playing = self.transport.plays_song();
        let song = self.transport.song.iter_mut().filter(|_| is_playing);
        song_events.extend(song.flat_map(|song| song.advance(frames)).take(SONG_EVENTS_A_BLOCK));
        song_events.reverse();
        let mut events = events.peekable();
        while let Some(event) = song_events
            .pop_if(|of_song| events.peek().is_none_or(|other| of_song.frame <= other.frame))
            .or_else(|| events.next())
        {
            self.run_to(event.frame, layers);
            // A footswitch may have stopped the song.
            if !is_playing || event.port != Event::SONG_PORT || self.transport.plays_song() {
                self.receive(event.port, event.message, layers);
            }
        }
        self.song_events = song_events;
        self.run_to(frames, layers);
        if self.transport.plays_song() && self.transport.song.as_ref().is_some_and(|song| song.has_ended()) {
            self.press(TransportKey::Stop, layers);
        }
    }

    /// Lets the clock, the tracks and the arpeggios run up to a frame.
    fn run_to(&mut self, end: usize, layers: &mut Layers) {
        loop {
            let due = self.transport.due(&self.parts, end, layers.performance());
            self.play_cues(layers);
            let setup = Setup { layers, channels: &self.channels, settings: self.settings.now() };
            self.parts.advance_to(due.map_or(end, |(frame, _)| frame), setup);
            self.transport.keep_time(&self.parts.clock);
            let Some((_, pulse)) = due else { return };
            self.transport.play_pulse(pulse, layers.performance());
            self.play_cues(layers);
        }
    }

    /// Does what a change of the transport has left to do.
    pub(super) fn follow_transport(&mut self, layers: &mut Layers) {
        self.parts.is_sequencing = self.transport.plays_tracks();
        self.play_cues(layers);
        let sequel = self.transport.take_sequel();
        for (recorded_at, what) in sequel.journal() {
            self.journal.write(JournalEntry { frame: self.parts.clock.now_frames(), recorded_at, what });
        }
        if sequel.tracks_have_stopped {
            // This ends an arpeggio that a track has latched.
            self.receive(Event::TRACK_PORT, Message::PortMuted, layers);
        }
        sequel.song_message.into_iter().for_each(|message| self.receive(Event::SONG_PORT, message, layers));
    }

    fn play_cues(&mut self, layers: &mut Layers) {
        while let Some(cue) = self.transport.next_cue() {
            let message = match cue {
                Cue::Act(part, action) => self.track_message(part, action, layers),
                Cue::NoteOff(part, key) => {
                    Some(Message::NoteOff { channel: channel_of_track(part), key, velocity: 64 })
                }
                Cue::Rest(part) => Some(Message::Control {
                    channel: channel_of_track(part),
                    number: cc::RESET_CONTROLLERS,
                    value: 0,
                }),
                Cue::Beat(beat) => {
                    self.click = self.transport.click(
                        beat,
                        self.parts.frame(),
                        layers.performance(),
                        self.settings.now(),
                    );
                    None
                }
            };
            if let Some(message) = message {
                self.perform(Event { frame: self.parts.frame(), port: Event::TRACK_PORT, message }, layers);
            }
        }
    }

    /// Does at once what no message stands for. A knob that a track moves is no edit, so the editor is not told.
    fn track_message(&mut self, part: usize, action: TrackAction, layers: &mut Layers) -> Option<Message> {
        let channel = channel_of_track(part);
        match action {
            TrackAction::Note { key, velocity, .. } => {
                return Some(Message::NoteOn { channel, key, velocity });
            }
            TrackAction::Control { number, value } => {
                return Some(Message::Control { channel, number, value });
            }
            TrackAction::Bend(bend) => return Some(Message::Bend { channel, bend }),
            TrackAction::Pressure(pressure) => return Some(Message::Pressure { channel, pressure }),
            TrackAction::Expression { key, semitones, pressure, timbre } => {
                self.channels.set_track_expression(
                    part,
                    key,
                    semitones,
                    f32::from(pressure) / 127.0,
                    f32::from(timbre) / 127.0,
                )
            }
            TrackAction::Set { param, .. }
                if self.transport.is_touched(part, param, self.parts.clock.now_s()) => {}
            TrackAction::Set { param, value } => layers.set(part, param, value),
        }
        None
    }
}
