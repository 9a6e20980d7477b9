//! The way of one message through the control stage.

use super::controller_map::{Action, Pedal};
use super::part::Part;
use super::parts::Setup;
use super::{ControlStage, Layers};
use crate::midi::{Event, Master, Message, NoteEvent};
use crate::param::{Kind, Macro, Midi, Param, ProgramTarget, Programs, Scope};
use crate::sound::PARTS;
use crate::synth::link::{Notice, Played};

impl ControlStage {
    pub fn receive(&mut self, port: u8, message: Message, layers: &mut Layers) {
        let event = Event { frame: self.parts.frame(), port, message };
        self.sensing.receive(port, message);
        if port >= Event::FIRST_DEVICE_PORT {
            if !self.parts.out.admit(event) {
                if self.parts.out.take_has_found_loop() {
                    self.notices.post(Notice::CableLoop);
                }
                return;
            }
            self.parts.out.thru(event);
        }
        self.monitor.receive(message);
        if self.parts.clock.receive(port, message) {
            self.follow_clock(event, layers);
        }
        match message {
            Message::Control { channel, number, value } if self.channels.home(channel) == channel => {
                if let Some(action) =
                    self.controllers.receive(port, channel, number, value, self.settings.now())
                {
                    return self.act(action, event, layers);
                }
            }
            Message::Master(control) => self.master.set(control),
            Message::Retune { change, is_real_time } => {
                self.parts.tuning.apply(change);
                if is_real_time {
                    let channels = &self.channels;
                    self.parts.retune(
                        |note| change.reaches(note.home, channels[note.home].tuning_program, note.key),
                        channels,
                    );
                }
            }
            Message::Request(request) => self.replies.answer(request, &self.parts.tuning),
            Message::StateRequest => self.notices.post(Notice::StateRequest),
            Message::State(_) => {
                self.write_journal(Played::Message { port, message, parts: 0, expression: None })
            }
            _ if message.is_reset() => {
                self.panic();
                self.master = Master::default();
                self.parts.tuning.reset();
                self.notices.post(Notice::Reset);
            }
            _ => {}
        }
        let parts = self.perform(event, layers);
        if port != Event::SONG_PORT {
            self.note_played(event, parts);
        }
    }

    /// For a message that the clock has obeyed.
    fn follow_clock(&mut self, event: Event, layers: &mut Layers) {
        let (out, ticks) = (&mut self.parts.out, self.parts.clock.ticks());
        match event.message {
            Message::Tempo { .. } => out.start_at(event.frame, ticks),
            // The followers go on with the tracks, on the instrument's own ticks.
            Message::PortLost | Message::PortMuted if self.transport.plays_tracks() => {}
            Message::PortLost | Message::PortMuted => out.stop(event.frame),
            message => {
                out.relay(event, ticks);
                self.transport.follow(message, &mut self.parts);
                self.follow_transport(layers);
            }
        }
    }

    /// An NRPN is written as the move that it makes.
    fn note_played(&mut self, Event { port, message, .. }: Event, parts: u16) {
        if matches!(message, Message::PortLost | Message::PortMuted) {
            self.write_journal(Played::Message { port, message, parts, expression: None });
        }
        let Some(channel) = message.channel() else { return };
        let key = match message {
            Message::Control { number, .. } if self.channels[channel].is_of_nrpn(number) => return,
            Message::KeyPressure { key, .. } => Some(key),
            _ => (self.channels.home(channel) != channel).then_some(0),
        };
        self.write_journal(Played::Message {
            port,
            message,
            parts,
            expression: key.map(|key| self.channels.expression(channel, key)),
        });
    }

    /// Gives a message to the channels, and to the parts and their outside instruments. Returns a bit for each part that has
    /// taken its note, or hears its channel.
    pub(super) fn perform(
        &mut self,
        event @ Event { frame, port, message }: Event,
        layers: &mut Layers,
    ) -> u16 {
        let is_note = matches!(message, Message::NoteOn { .. } | Message::NoteOff { .. });
        let channel = message.channel().filter(|&channel| !is_note && self.channels.home(channel) == channel);
        let (mut takers, mut nrpn) = (channel.map_or(0, |channel| layers.hearing(channel)), None);
        self.parts.out.control(event, takers, layers.performance());
        let (settings, parts) = (self.settings.now(), &mut self.parts);
        self.channels.receive(port, message, |channels, event| {
            let setup = Setup { layers, channels, settings };
            match event {
                NoteEvent::KeyDown { channel, key, velocity } => {
                    takers = parts.key_down(port, channel, key, velocity, setup)
                }
                NoteEvent::KeyUp { channel, key, velocity } => {
                    parts.key_up(port, channel, key, velocity, setup)
                }
                NoteEvent::AllKeysUp { channel } => parts.all_keys_up(channel, setup),
                NoteEvent::ModeChanged { channel } => parts.abandon(|note| note.is_on(channel), setup),
                NoteEvent::PortLost => {
                    parts.abandon(|note| note.port == port, setup);
                    parts.out.release(frame, |note| note.port == port);
                }
                NoteEvent::ControllersReset { channel } => {
                    parts.controllers_reset(channel);
                    parts.out.reset_controllers(frame, channel);
                }
                NoteEvent::Retuned { channel } => parts.retune(|note| note.home == channel, channels),
                NoteEvent::SostenutoDown { channel } => {
                    parts.each(setup, |part, _| part.sostenuto_down(channel))
                }
                NoteEvent::PedalUp => parts.each(setup, Part::pedal_up),
                NoteEvent::Rezoned { channel } => parts.silence(|note| note.is_on(channel)),
                NoteEvent::Silence { channel } => {
                    parts.silence(|note| note.is_on(channel));
                    self.wants_tails_cleared = true;
                }
                NoteEvent::Program(change) => {
                    if settings.choice::<ProgramTarget>(Programs::Receive) != ProgramTarget::Off {
                        self.notices.post(Notice::Program(change));
                    }
                }
                NoteEvent::Nrpn { channel, number, data, is_whole } => {
                    nrpn = Some((channel, number, data, is_whole))
                }
            }
        });
        if let Some((channel, number, data, is_whole)) =
            nrpn.filter(|_| self.settings.now().is_on(Midi::ReceiveNrpn))
        {
            // The high bits alone would take a list or a count through some quite other value.
            let param = self
                .nrpns
                .param(number)
                .filter(|param| is_whole || matches!(param.row().kind, Kind::Number { .. }));
            param.into_iter().for_each(|param| {
                self.move_on_channel(port, channel, param, self.nrpns.decode(param, data), layers)
            });
        }
        takers
    }

    fn act(&mut self, action: Action, Event { port, message, .. }: Event, layers: &mut Layers) {
        let channel = message.channel().unwrap_or(0);
        match action {
            Action::Learned(binding) => {
                // An expression pedal that is taken for something else must not leave the channel silent.
                self.channels[channel].reset(binding.control);
                self.notices.post(Notice::Learned(binding));
            }
            Action::Bound { part, param, value } => self.move_param(port, part, param, value, layers),
            Action::Macro { index, value } => {
                self.move_on_channel(port, channel, Macro::Value.of(index), value, layers)
            }
            Action::Footswitch(None) => {}
            Action::Footswitch(Some(Pedal::Step(steps))) => self.notices.post(Notice::Step(steps)),
            Action::Footswitch(Some(Pedal::Transport(key))) => self.press(key, layers),
            Action::Footswitch(Some(Pedal::KeepIdea)) => self.notices.post(Notice::KeepIdea),
            Action::Footswitch(Some(Pedal::ToggleTake)) => self.notices.post(Notice::ToggleTake),
        }
    }

    /// A sound's parameter moves in every part that hears the channel.
    fn move_on_channel(&mut self, port: u8, channel: u8, param: Param, value: f32, layers: &mut Layers) {
        let parts = if param.section().scope == Scope::Sound { layers.hearing(channel) } else { 1 };
        (0..PARTS)
            .filter(|part| parts >> part & 1 == 1)
            .for_each(|part| self.move_param(port, part, param, value, layers));
    }

    fn move_param(&mut self, port: u8, part: usize, param: Param, value: f32, layers: &mut Layers) {
        self.set(part, param, value, layers);
        self.notices.post(Notice::Moved { part, param, value });
        if port != Event::SONG_PORT {
            self.note_move(part, param, value);
        }
    }
}
