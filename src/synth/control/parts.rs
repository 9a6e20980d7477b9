//! All the parts together: note events and the clock go in, and notes are assigned to the pool's voices.

use super::Layers;
use super::assignment::{Gate, Note};
use super::latch_guard::LatchGuard;
use super::midi_out::MidiOut;
use super::part::{Part, PartContext, SourceKey};
use super::pool::Pool;
use super::repeats::Repeats;
use crate::dsp::Timing;
use crate::midi::{Channels, Clock, Event, Tuning};
use crate::param::{Arp, Midi, Param, PartOutput, Pitch, Sequencer, Values, VelocityCurve};
use crate::sound::PARTS;

/// For keys that come up without a note-off of their own.
const USUAL_RELEASE_VELOCITY: f32 = 0.5;

/// What the parts read as they play.
#[derive(Clone, Copy)]
pub struct Setup<'a> {
    pub layers: &'a Layers,
    pub channels: &'a Channels,
    pub settings: &'a Values,
}

pub struct Parts {
    pub pool: Pool,
    pub clock: Clock,
    pub tuning: Tuning,
    pub out: MidiOut,
    /// Whether the sequencer keeps to the clock, so that an arpeggio must not set it back.
    pub is_sequencing: bool,
    all: [Part; PARTS],
    latch_guard: LatchGuard,
    repeats: Repeats,
    /// How far into the coming block they have played.
    frame: usize,
}

impl Parts {
    pub fn new(timing: Timing, seed: u32) -> Self {
        Self {
            pool: Pool::new(seed),
            clock: Clock::new(timing.rate()),
            tuning: Tuning::default(),
            out: MidiOut::new(timing),
            is_sequencing: false,
            all: std::array::from_fn(|index| Part::new(index, seed, timing.rate())),
            latch_guard: LatchGuard::new(),
            repeats: Repeats::new(),
            frame: 0,
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Part> {
        self.all.iter()
    }

    /// The instrument has one tempo: the performance's own, or that of the first part whose arpeggiator is on, or else of the
    /// first part.
    pub fn begin_block(&mut self, setup: Setup) {
        self.each(setup, Part::begin_block);
        let sounds = (0..setup.layers.parts_used())
            .filter_map(|part| Some(setup.layers[setup.layers.current(part)?].values()));
        let leading = sounds.min_by_key(|values| !values.is_on(Arp::On));
        let own_bpm = leading.map_or(self.clock.tempo_bpm(), |values| values[Arp::Tempo]);
        let performance = setup.layers.performance();
        let of_performance = Some(performance[Sequencer::Tempo]).filter(|&bpm| bpm > 0.0);
        self.clock.configure(
            setup.settings.choice(Midi::Clock),
            of_performance.map_or(own_bpm, |bpm| Param::from(Arp::Tempo).row().nearest(bpm)),
        );
        self.clock.is_sent = setup.settings.is_on(Midi::SendClock);
        self.pool.reserves = std::array::from_fn(|part| performance[PartOutput::Reserve.of(part)] as usize);
        self.out.begin_block(&self.clock, setup.layers);
    }

    /// How far into the coming block they have played.
    pub fn frame(&self) -> usize {
        self.frame
    }

    /// Lets the clock and the arpeggios run up to a frame, at which the next events then happen.
    pub fn advance_to(&mut self, frame: usize, setup: Setup) {
        if frame > self.frame {
            let span = self.clock.advance(frame - self.frame);
            self.out.keep_time(&span, &self.clock);
            self.each(setup, |part, context| part.advance(&span, context));
            self.frame = frame;
        }
    }

    pub fn end_block(&mut self, frames: usize, setup: Setup) {
        self.advance_to(frames, setup);
        self.frame = 0;
    }

    /// Returns a bit for each part that has taken the note.
    pub fn key_down(&mut self, port: u8, channel: u8, key: u8, velocity: u8, setup: Setup) -> u16 {
        // A song's ticks and a track's are in order already.
        let was_down = ![Event::SONG_PORT, Event::TRACK_PORT].contains(&port)
            && self.iter().any(|part| part.has_key_down(is_key(port, channel, key)));
        self.repeats.strike(channel, key, was_down, self.clock.now_s());
        // A second note-on must not wait for a second note-off, which may never come.
        self.lift(is_key(port, channel, key), 64, setup);
        let home = setup.channels.home(channel);
        let pitch_of = |key| self.tuning.pitch(home, setup.channels[home].tuning_program, key);
        let Some(pitch) = pitch_of(key) else { return 0 };
        let source = setup.channels[home].portamento_source();
        let source = source.and_then(|key| Some(SourceKey { key, semitones: pitch_of(key)? - pitch }));
        let note = Note {
            port,
            channel,
            home,
            key,
            velocity: curved_velocity(velocity, setup.settings),
            pitch: pitch + f64::from(setup.settings[Pitch::Transpose]),
            key_pitch: pitch,
            ..Note::default()
        };
        let was_arpeggiating = self.is_arpeggiating();
        let mut takers = 0;
        self.each(setup, |part, context| {
            takers |= u16::from(part.key_down(note, velocity, source, context)) << part.index()
        });
        self.clock.key_down(!was_arpeggiating && self.is_arpeggiating() && !self.is_sequencing);
        takers
    }

    pub fn key_up(&mut self, port: u8, channel: u8, key: u8, velocity: u8, setup: Setup) {
        if self.repeats.is_late_end(channel, key, self.clock.now_s()) {
            return;
        }
        self.lift(is_key(port, channel, key), velocity, setup);
        for channel in [channel, setup.channels.home(channel)] {
            self.latch_guard.note_key_up(channel, self.clock.now_s());
        }
    }

    fn lift(&mut self, which: impl Fn(&Note) -> bool, velocity: u8, setup: Setup) {
        // A released note keeps its last bend, pressure and timbre.
        self.pool.follow_expression(setup.channels, |assignment| which(&assignment.note));
        self.each(setup, |part, context| part.keys_up(&which, f32::from(velocity) / 127.0, context));
    }

    pub fn all_keys_up(&mut self, channel: u8, setup: Setup) {
        let is_meant = |note: &Note| note.is_on(channel);
        let lifts_keys = self.iter().any(|part| part.has_key_down(is_meant));
        if self.latch_guard.spares(channel, self.clock.now_s(), lifts_keys) {
            self.each(setup, |part, context| part.keys_up(is_meant, USUAL_RELEASE_VELOCITY, context));
        } else {
            self.abandon(is_meant, setup);
        }
    }

    pub fn controllers_reset(&mut self, channel: u8) {
        if self.latch_guard.has_just_spared(channel, self.clock.now_s()) {
            self.all.iter_mut().for_each(|part| part.unlatch(|note| note.is_on(channel)));
        }
    }

    /// Lifts keys, and takes their notes out of a latched arpeggio too.
    pub fn abandon(&mut self, which: impl Fn(&Note) -> bool, setup: Setup) {
        self.each(setup, |part, context| {
            part.keys_up(&which, USUAL_RELEASE_VELOCITY, context);
            part.unlatch(&which);
        });
    }

    /// Moves notes that sound, or are held, to the pitches that their keys have now.
    pub fn retune(&mut self, which: impl Fn(&Note) -> bool, channels: &Channels) {
        let sounding = self.pool.live_assignments().map(|assignment| &mut assignment.note);
        for note in sounding.chain(self.all.iter_mut().flat_map(Part::notes_mut)).filter(|note| which(note)) {
            if let Some(pitch) = self.tuning.pitch(note.home, channels[note.home].tuning_program, note.key) {
                (note.pitch, note.key_pitch) = (note.pitch + (pitch - note.key_pitch), pitch);
            }
        }
    }

    /// Fades notes out at once, whatever holds them.
    pub fn silence(&mut self, which: impl Fn(&Note) -> bool) {
        self.all.iter_mut().for_each(|part| part.forget(&which));
        self.out.release(self.frame, &which);
        self.pool
            .live_assignments()
            .filter(|assignment| which(&assignment.note))
            .for_each(|assignment| assignment.close(Gate::Stolen, self.frame));
    }

    pub fn is_arpeggiating(&self) -> bool {
        self.iter().any(|part| part.arpeggiating().is_some())
    }

    pub fn each(
        &mut self,
        Setup { layers, channels, .. }: Setup,
        mut act: impl FnMut(&mut Part, &mut PartContext),
    ) {
        for part in &mut self.all[..layers.parts_used()] {
            act(
                part,
                &mut PartContext {
                    pool: &mut self.pool,
                    out: &mut self.out,
                    layers,
                    channels,
                    frame: self.frame,
                },
            );
        }
    }
}

/// A key's velocity from 0 to 1, through the player's curve.
fn curved_velocity(velocity: u8, settings: &Values) -> f32 {
    let exponent = match settings.choice(Midi::VelocityCurve) {
        VelocityCurve::Softer => 0.5,
        VelocityCurve::Soft => 0.7,
        VelocityCurve::Linear => 1.0,
        VelocityCurve::Hard => 1.4,
        VelocityCurve::Harder => 2.0,
        VelocityCurve::Fixed => return 100.0 / 127.0,
    };
    (f32::from(velocity) / 127.0).powf(exponent)
}

fn is_key(port: u8, channel: u8, key: u8) -> impl Fn(&Note) -> bool {
    move |note| (note.port, note.channel, note.key) == (port, channel, key)
}
