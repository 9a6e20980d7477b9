//! The control stage: turns events into voices, and voices into a plan and a score.

use super::PARTS;
use super::filters::Tone;
use super::layer::Layers;
use super::pool::Pool;
use super::score::{Cue, Score};
use super::smoothing::approach;
use super::voice::{Gate, Note, Voice};
use crate::dsp::Timing;
use crate::dsp::random::hash;
use crate::dsp::units::note_to_hz;
use crate::engine::Plan;
use crate::midi::{Event, Message};
use crate::param::{Amp, Values, Voicing};

const SUSTAIN: u8 = 64;
const ALL_SOUND_OFF: u8 = 120;
const RESET_CONTROLLERS: u8 = 121;
const ALL_NOTES_OFF: u8 = 123;

#[derive(Clone, Copy, Default)]
struct Channel {
    /// The port whose pedal is down.
    sustained_by: Option<u8>,
    /// From -1 to 1.
    bend: f32,
    smooth_bend: f32,
}

pub struct Conductor {
    timing: Timing,
    seed: u32,
    notes_played: u64,
    channels: [Channel; 16],
    pool: Pool,
    settings: Values,
}

impl Conductor {
    pub fn new(timing: Timing, seed: u32) -> Self {
        Self {
            timing,
            seed: hash(seed),
            notes_played: 0,
            channels: Default::default(),
            pool: Pool::new(),
            settings: Values::default(),
        }
    }

    pub fn settings(&self) -> &Values {
        &self.settings
    }

    pub fn handle(&mut self, Event { frame, port, message }: Event, layers: &Layers) {
        match message {
            Message::NoteOn { channel, key, velocity } => {
                self.lift_keys(frame, |note| (note.port, note.channel, note.key) == (port, channel, key));
                let note = Note {
                    port,
                    channel,
                    key,
                    velocity: f32::from(velocity) / 127.0,
                    serial: self.notes_played,
                };
                self.start(note, frame, layers);
            }
            Message::NoteOff { channel, key, .. } => {
                self.lift_keys(frame, |note| (note.channel, note.key) == (channel, key))
            }
            Message::Bend { channel, bend } => {
                self.channels[usize::from(channel)].bend =
                    f32::from(bend) / if bend > 0 { 8191.0 } else { 8192.0 };
            }
            Message::Control { channel, number: SUSTAIN, value } => {
                self.pedal(channel, (value >= 64).then_some(port), frame)
            }
            Message::Control { channel, number: ALL_SOUND_OFF, .. } => {
                self.close(Gate::Stolen, frame, |voice| voice.note.channel == channel)
            }
            Message::Control { channel, number: RESET_CONTROLLERS, .. } => {
                self.channels[usize::from(channel)].bend = 0.0;
                self.pedal(channel, None, frame);
            }
            Message::Control { channel, number: ALL_NOTES_OFF.., .. } => {
                self.lift_keys(frame, |note| note.channel == channel)
            }
            Message::PortLost => {
                self.lift_keys(frame, |note| note.port == port);
                for channel in 0..16 {
                    if self.channels[usize::from(channel)].sustained_by == Some(port) {
                        self.pedal(channel, None, frame);
                    }
                }
            }
            _ => {}
        }
    }

    pub fn plan(&mut self, layers: &mut Layers, plan: &mut Plan, score: &mut Score) {
        self.pool.remove(|voice| voice.has_ended() || layers[voice.layer].has_faded());
        for (place, layer) in layers.iter_mut() {
            score.layer_gains[place] = layer.advance(self.timing);
        }
        for channel in &mut self.channels {
            channel.smooth_bend = approach(channel.smooth_bend, channel.bend, self.timing, 1e-6);
        }
        score.cues.clear();
        for (slot, voice) in self.pool.iter_mut() {
            let (fresh, bend) =
                (voice.is_fresh(), self.channels[usize::from(voice.note.channel)].smooth_bend);
            let amp = voice.plan(self.timing, &layers[voice.layer], bend, plan);
            let values = layers[voice.layer].values.now();
            let tone = Tone::of(values, note_to_hz(voice.note.key.into()));
            score.cues.push(Cue { slot, layer: voice.layer, fresh, amp, pan: [values[Amp::Pan]; 2], tone });
        }
    }

    fn start(&mut self, note: Note, frame: usize, layers: &Layers) {
        self.notes_played += 1;
        for (part, layer) in (0..PARTS).filter_map(|part| Some((part, layers.current(part)?))) {
            let values = layers[layer].values.now();
            let seed = hash(self.seed.wrapping_add((note.serial as usize * PARTS + part) as u32));
            self.pool.add(
                Voice::start(note, layer, values, seed, frame),
                values[Voicing::Voices] as usize,
                frame,
            );
        }
    }

    fn lift_keys(&mut self, frame: usize, which: impl Fn(&Note) -> bool) {
        for (_, voice) in
            self.pool.iter_mut().filter(|(_, voice)| voice.gate() == Gate::Down && which(&voice.note))
        {
            let sustained = self.channels[usize::from(voice.note.channel)].sustained_by.is_some();
            voice.close(if sustained { Gate::Pedalled } else { Gate::Released }, frame);
        }
    }

    fn pedal(&mut self, channel: u8, down_by: Option<u8>, frame: usize) {
        self.channels[usize::from(channel)].sustained_by = down_by;
        if down_by.is_none() {
            self.close(Gate::Released, frame, |voice| {
                voice.note.channel == channel && voice.gate() == Gate::Pedalled
            });
        }
    }

    fn close(&mut self, gate: Gate, frame: usize, which: impl Fn(&Voice) -> bool) {
        self.pool
            .iter_mut()
            .filter(|(_, voice)| which(voice))
            .for_each(|(_, voice)| voice.close(gate, frame));
    }
}
