//! The channels together: the rules of channel modes and of MPE.
//!
//! Every channel has a *home*: itself, or its zone's manager if it is a member. Pedals and controllers count only at
//! home. A single note's own bend, pressure and timbre are its [`NoteExpression`].

use super::channel::{Channel, RpnChange};
use super::zones::{Zone, Zones};
use super::{ChannelSetup, Message, NoteEvent, ProgramChange, cc};

/// The bend ranges that MPE's configuration message sets.
const MANAGER_BEND_SEMITONES: f32 = 2.0;
const MEMBER_BEND_SEMITONES: f32 = 48.0;

/// The sixteen of the wire, and then one for each of the sequencer's tracks, so that each has its own pedals and wheels.
pub const CHANNELS: usize = 32;

pub fn channel_of_track(track: usize) -> u8 {
    16 + track as u8
}

pub fn track_of(channel: u8) -> Option<usize> {
    usize::from(channel).checked_sub(16)
}

/// One note's own expression, which adds to that of its home channel.
#[derive(Clone, Copy, Default)]
pub struct NoteExpression {
    /// From -1 to 1.
    pub bend: f32,
    pub bend_semitones: f32,
    pub pressure: f32,
    pub timbre: f32,
}

pub struct Channels {
    all: [Channel; CHANNELS],
    /// By track and key.
    track_expression: [[NoteExpression; 128]; 16],
    zones: Zones,
    /// The zones as the settings have them, which come back when an announced one ends.
    configured: Zones,
    /// By port.
    is_general_midi: [bool; 256],
}

impl Default for Channels {
    fn default() -> Self {
        let (all, zones, configured) = Default::default();
        let track_expression = [[NoteExpression::default(); _]; _];
        Self { all, track_expression, zones, configured, is_general_midi: [false; 256] }
    }
}

impl Channels {
    pub fn home(&self, channel: u8) -> u8 {
        self.zones.containing(channel).map_or(channel, Zone::manager)
    }

    pub fn expression(&self, channel: u8, key: u8) -> NoteExpression {
        if let Some(track) = track_of(channel) {
            return self.track_expression[track][usize::from(key)];
        }
        let own = &self[channel];
        match self.zones.joined_by(channel) {
            Some(zone) => NoteExpression {
                bend: own.bend,
                bend_semitones: own.bend * self.zones.bend_semitones[zone as usize] + own.tuning_semitones(),
                pressure: own.pressure,
                timbre: own.share(cc::TIMBRE),
            },
            None => NoteExpression { pressure: own.key_pressure(key), ..NoteExpression::default() },
        }
    }

    /// It lasts until the key's note-off.
    pub fn set_track_expression(
        &mut self,
        track: usize,
        key: u8,
        semitones: f32,
        pressure: f32,
        timbre: f32,
    ) {
        let bend = (semitones / MEMBER_BEND_SEMITONES).clamp(-1.0, 1.0);
        self.track_expression[track][usize::from(key)] =
            NoteExpression { bend, bend_semitones: semitones, pressure, timbre };
    }

    pub fn setup(&self) -> ChannelSetup {
        let is_member = |zone, channel| self.zones.joined_by(channel) == Some(zone);
        ChannelSetup {
            members: Zone::BOTH.map(|zone| (0..16).filter(|&channel| is_member(zone, channel)).count() as u8),
            member_bend_semitones: self.zones.bend_semitones,
            bend_semitones: std::array::from_fn(|channel| self.all[channel].bend_range_semitones),
        }
    }

    /// Takes a message in, and calls `act` for each thing that follows from it.
    pub fn receive(&mut self, port: u8, message: Message, mut act: impl FnMut(&Self, NoteEvent)) {
        match message {
            Message::NoteOn { channel, key, velocity } => {
                self[channel].key_pressures[usize::from(key)] = 0;
                act(self, NoteEvent::KeyDown { channel, key, velocity });
                let home = self.home(channel);
                self[home].reset(cc::PORTAMENTO_SOURCE);
            }
            Message::NoteOff { channel, key, velocity } => {
                act(self, NoteEvent::KeyUp { channel, key, velocity });
                track_of(channel)
                    .into_iter()
                    .for_each(|track| self.set_track_expression(track, key, 0.0, 0.0, 0.0));
            }
            Message::KeyPressure { channel, key, pressure } => {
                self.claim_expression(port, channel).key_pressures[usize::from(key)] = pressure;
            }
            Message::Pressure { channel, pressure } => {
                self.claim_expression(port, channel).pressure = f32::from(pressure) / 127.0
            }
            Message::Bend { channel, bend } => {
                self.claim_expression(port, channel).bend =
                    f32::from(bend) / if bend > 0 { 8191.0 } else { 8192.0 };
            }
            Message::Control { channel, number: number @ cc::ALL_SOUND_OFF.., .. } => {
                self.change_mode(channel, number, act)
            }
            Message::Control { channel, number, value } => self.control(port, channel, number, value, act),
            Message::Program { channel, program } if self.home(channel) == channel => {
                let (bank, is_general_midi) = (self[channel].bank(), self.is_general_midi[usize::from(port)]);
                act(self, NoteEvent::Program(ProgramChange { channel, bank, program, is_general_midi }));
            }
            Message::PortLost | Message::PortMuted => {
                self.all.iter_mut().for_each(|channel| channel.release_port(port));
                act(self, NoteEvent::PortLost);
                act(self, NoteEvent::PedalUp);
                // A controller that is still there would not announce its zone again.
                if message == Message::PortLost {
                    self.end_zones_of(port);
                    self.is_general_midi[usize::from(port)] = false;
                }
            }
            Message::Reset => {
                *self = Self { zones: self.configured, configured: self.configured, ..Self::default() }
            }
            Message::GeneralMidiOn | Message::GeneralMidiOff => {
                self.reset_for_song(port);
                self.is_general_midi[usize::from(port)] = message == Message::GeneralMidiOn;
            }
            _ => {}
        }
    }

    /// Gives a zone the members that the settings ask for. Each channel that enters or leaves it is passed to `rezoned`.
    pub fn configure_zone(&mut self, zone: Zone, members: u8, rezoned: impl FnMut(&Self, u8)) {
        self.configured.resize(zone, members);
        self.set_zone(zone, members, None, rezoned);
    }

    pub fn configure_member_bend(&mut self, semitones: f32) {
        (self.configured.bend_semitones, self.zones.bend_semitones) = ([semitones; 2], [semitones; 2]);
    }

    pub fn reset_controllers(&mut self) {
        (0..CHANNELS as u8).for_each(|channel| self.reset_controllers_of(channel));
    }

    /// In a zone CC 74 is a finger's position. Elsewhere it is a knob's, which stays.
    fn reset_controllers_of(&mut self, channel: u8) {
        self[channel].reset_controllers();
        if self.zones.containing(channel).is_some() {
            self[channel].reset(cc::TIMBRE);
        }
    }

    /// Returns every channel to its state at power-on. Another port's zone stays, since it would not be announced again.
    fn reset_for_song(&mut self, port: u8) {
        self.end_zones_of(port);
        for channel in 0..16 {
            let zone = self.zones.containing(channel);
            let is_announced = zone.is_some_and(|zone| self.zones.announcers[zone as usize].is_some());
            let range = std::mem::take(&mut self[channel]).bend_range_semitones;
            self[channel].bend_range_semitones = range.filter(|_| is_announced);
        }
    }

    /// Each channel that enters or leaves the zone is reset.
    fn set_zone(
        &mut self,
        zone: Zone,
        members: u8,
        announcer: Option<u8>,
        mut rezoned: impl FnMut(&Self, u8),
    ) {
        let before = self.zones;
        self.zones.resize(zone, members);
        self.zones.announcers[zone as usize] = announcer;
        for channel in 0..16 {
            if before.containing(channel) != self.zones.containing(channel) {
                self[channel].reset_all();
                rezoned(self, channel);
            }
        }
    }

    /// Unlike [`Self::set_zone`] it stops no note and leaves a manager its volume, so that the port's last notes ring out.
    fn end_zones_of(&mut self, port: u8) {
        if !self.zones.announcers.contains(&Some(port)) {
            return;
        }
        let before = self.zones;
        self.zones = before.without_port(port, &self.configured);
        for channel in 0..16 {
            let was_ports =
                before.containing(channel).is_some_and(|zone| before.announcers[zone as usize] == Some(port));
            if before.joined_by(channel) != self.zones.joined_by(channel) {
                self[channel].reset_all();
            } else if was_ports {
                self[channel].bend_range_semitones = None;
            }
        }
    }

    fn claim_expression(&mut self, port: u8, channel: u8) -> &mut Channel {
        self[channel].expression_port = port;
        &mut self[channel]
    }

    fn control(
        &mut self,
        port: u8,
        channel: u8,
        number: u8,
        value: u8,
        mut act: impl FnMut(&Self, NoteEvent),
    ) {
        let was_down = self[channel].is_down(number);
        match (self[channel].control(port, number, value), self.zones.joined_by(channel)) {
            (Some(RpnChange::Zone(members)), _) => {
                if let Some(zone) = Zone::managed_on(channel) {
                    self.set_zone(zone, members, Some(port), |channels, channel| {
                        act(channels, NoteEvent::Rezoned { channel })
                    });
                    self.zones.bend_semitones[zone as usize] = MEMBER_BEND_SEMITONES;
                    if members > 0 {
                        self[channel].bend_range_semitones = Some(MANAGER_BEND_SEMITONES);
                    }
                }
            }
            (Some(RpnChange::BendRange(semitones)), Some(zone)) => {
                self.zones.bend_semitones[zone as usize] = semitones
            }
            (Some(RpnChange::TuningProgram), None) => act(self, NoteEvent::Retuned { channel }),
            // A General MIDI song's are meant for another maker's instrument.
            (Some(RpnChange::Unregistered { number: selected, data }), None)
                if !self.is_general_midi[usize::from(port)] =>
            {
                act(
                    self,
                    NoteEvent::Nrpn { channel, number: selected, data, is_whole: number == cc::DATA_FINE },
                )
            }
            (None, None) => match (number, was_down, self[channel].is_down(number)) {
                (cc::SOSTENUTO, false, true) => act(self, NoteEvent::SostenutoDown { channel }),
                (cc::SUSTAIN | cc::SOSTENUTO, true, false) => act(self, NoteEvent::PedalUp),
                _ => {}
            },
            _ => {}
        }
    }

    fn change_mode(&mut self, channel: u8, number: u8, mut act: impl FnMut(&Self, NoteEvent)) {
        match number {
            cc::ALL_SOUND_OFF => act(self, NoteEvent::Silence { channel }),
            cc::RESET_CONTROLLERS => {
                for other in 0..CHANNELS as u8 {
                    if self.home(other) == channel {
                        self.reset_controllers_of(other);
                    }
                }
                act(self, NoteEvent::PedalUp);
                act(self, NoteEvent::ControllersReset { channel });
            }
            cc::ALL_NOTES_OFF => act(self, NoteEvent::AllKeysUp { channel }),
            // Omni on and off lift the keys too, but each part's own setting decides which channels it hears.
            cc::ALL_NOTES_OFF.. if self.zones.containing(channel).is_none() => {
                if matches!(number, cc::MONO | cc::POLY) {
                    self[channel].is_mono = number == cc::MONO;
                }
                act(self, NoteEvent::ModeChanged { channel });
            }
            _ => {}
        }
    }
}

impl std::ops::Index<u8> for Channels {
    type Output = Channel;

    fn index(&self, channel: u8) -> &Channel {
        &self.all[usize::from(channel)]
    }
}

impl std::ops::IndexMut<u8> for Channels {
    fn index_mut(&mut self, channel: u8) -> &mut Channel {
        &mut self.all[usize::from(channel)]
    }
}
