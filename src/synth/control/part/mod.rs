//! One part, from its keys to its voices.
//!
//! [`keys`] knows which notes the keys and pedals hold. They go to the [`assigner`], straight or by way of the [`arp`],
//! and the assigner gives them voices. A key is let go wherever it went down, whatever has changed since.

mod arp;
mod assigner;
mod chord;
mod grid;
mod keys;
mod portamento;

pub use chord::{intervals, is_in_scale};
pub use portamento::SourceKey;

use super::Layers;
use super::assignment::{Gate, Note};
use super::midi_out::MidiOut;
use super::pool::Pool;
use crate::midi::{Channels, Span, cc, track_of};
use crate::param;
use arp::Arp;
use assigner::VoiceAssigner;
use keys::Keys;

/// The share of its velocity that a key loses under the soft pedal: 6 dB at the usual sensitivity.
const SOFTENING: f32 = 0.3;

/// The layer of a note that only an outside instrument plays.
const NO_LAYER: usize = usize::MAX;

/// What a part reads and changes as it plays, and the frame of the block at which it does.
pub struct PartContext<'a> {
    pub pool: &'a mut Pool,
    pub out: &'a mut MidiOut,
    pub layers: &'a Layers,
    pub channels: &'a Channels,
    pub frame: usize,
}

pub struct Part {
    index: usize,
    keys: Keys,
    arp: Arp,
    assigner: VoiceAssigner,
}

impl Part {
    pub fn new(index: usize, seed: u32, rate: f64) -> Self {
        Self {
            index,
            keys: Keys::new(),
            arp: Arp::new(seed.wrapping_add(index as u32), rate),
            assigner: VoiceAssigner::new(),
        }
    }

    pub fn index(&self) -> usize {
        self.index
    }

    /// The layer whose arpeggio is running, if one is.
    pub fn arpeggiating(&self) -> Option<usize> {
        self.arp.layer.filter(|_| self.arp.has_notes())
    }

    pub fn arp_step(&self) -> Option<usize> {
        self.arp.step()
    }

    /// Plays a key's note or chord, and returns true, if it is in the part's ranges or from its track. `velocity` is as it
    /// was received.
    pub fn key_down(
        &mut self,
        note: Note,
        velocity: u8,
        source: Option<SourceKey>,
        context: &mut PartContext,
    ) -> bool {
        use param::Part::{HighKey, HighVelocity, LowKey, LowVelocity, Soft, Transpose};
        let Some(values) = context.layers.values_of(self.index) else { return false };
        let layer = context.layers.current(self.index).unwrap_or(NO_LAYER);
        let value = |row: param::Part| values[row.of(self.index)];
        let is_within = |number: u8, low, high| (value(low)..=value(high)).contains(&f32::from(number));
        let is_in_zone =
            is_within(note.key, LowKey, HighKey) && is_within(velocity, LowVelocity, HighVelocity);
        if !(context.layers.hears(self.index, note.home) && (is_in_zone || track_of(note.home).is_some())) {
            return false;
        }
        let note = Note {
            part: self.index,
            layer,
            pitch: note.pitch + f64::from(value(Transpose)),
            velocity: note.velocity
                * (1.0 - SOFTENING * value(Soft) * context.channels[note.home].share(cc::SOFT)),
            ..note
        };
        for interval in intervals(values, note.transposed_key()) {
            let note = Note {
                serial: context.pool.next_serial(),
                pitch: note.pitch + f64::from(interval),
                interval,
                ..note
            };
            if let Some(oldest) = self.keys.press(note, values) {
                Self::close(&mut self.arp, &mut self.assigner, oldest, Gate::Released, context);
            }
            if self.arp.layer == Some(layer) {
                self.arp.add(note)
            } else if layer == NO_LAYER {
                context.out.start_note(context.frame, &note, values)
            } else {
                self.assigner.start(note, source, context)
            }
        }
        true
    }

    pub fn keys_up(&mut self, which: impl Fn(&Note) -> bool, velocity: f32, context: &mut PartContext) {
        // Otherwise a mono voice would pass through the other keys that come up in this call.
        self.assigner.forget(&which);
        let channels = context.channels;
        self.keys.lift(which, channels, |note, gate| {
            let assignments =
                context.pool.live_assignments().filter(|assignment| assignment.note.serial == note.serial);
            assignments.for_each(|assignment| assignment.release_velocity = velocity);
            Self::close(&mut self.arp, &mut self.assigner, note, gate, context);
        });
    }

    pub fn has_key_down(&self, which: impl Fn(&Note) -> bool) -> bool {
        self.keys.any_is_down(which)
    }

    /// Takes notes out of a latched arpeggio, now or when nothing else holds them.
    pub fn unlatch(&mut self, which: impl Fn(&Note) -> bool) {
        self.arp.unlatch(which);
    }

    /// Every note that it may yet give a voice.
    pub fn notes_mut(&mut self) -> impl Iterator<Item = &mut Note> {
        self.keys.notes_mut().chain(self.assigner.notes_mut()).chain(self.arp.notes_mut())
    }

    pub fn sostenuto_down(&mut self, home: u8) {
        self.keys.catch(home);
    }

    pub fn pedal_up(&mut self, context: &mut PartContext) {
        self.keys.follow_pedals(context.channels, |note| {
            Self::close(&mut self.arp, &mut self.assigner, note, Gate::Released, context)
        });
    }

    /// Drops notes whose voices are being silenced.
    pub fn forget(&mut self, which: impl Fn(&Note) -> bool) {
        self.keys.forget(&which);
        self.assigner.forget(&which);
        self.arp.forget(which);
    }

    pub fn begin_block(&mut self, context: &mut PartContext) {
        self.assigner.begin_block(context.pool);
        self.follow_sound(context);
    }

    /// Follows a change of sound, or of the arpeggiator's switches. A running arpeggio moves to a new sound that has
    /// one too. Otherwise it finishes in the old sound, without its latch.
    fn follow_sound(&mut self, context: &mut PartContext) {
        let layers = context.layers;
        let wants_arp =
            |&layer: &usize| layers.playable(layer).is_some_and(|layer| layer.values().is_on(param::Arp::On));
        let current = layers.current(self.index).filter(wants_arp);
        let layer = current.or(self.arpeggiating().filter(wants_arp));
        self.arp.latch(current.is_some_and(|layer| layers[layer].values().is_on(param::Arp::Latch)));
        if std::mem::replace(&mut self.arp.layer, layer) == layer {
            return;
        }
        match layer {
            None => self.arp.forget(|_| true),
            Some(layer) => {
                self.assigner.forget(|note| note.layer == layer);
                for note in self.keys.notes().filter(|note| note.layer == layer) {
                    self.assigner.close(note.serial, Gate::Released, context);
                    self.arp.add(*note);
                }
            }
        }
    }

    /// Plays the arpeggio through a span that starts at the context's frame.
    pub fn advance(&mut self, span: &Span, context: &mut PartContext) {
        self.arp.advance(span, &mut self.assigner, context);
    }

    fn close(arp: &mut Arp, assigner: &mut VoiceAssigner, note: Note, gate: Gate, context: &mut PartContext) {
        assigner.close(note.serial, gate, context);
        if gate == Gate::Released {
            arp.let_go(note.serial);
        }
    }
}
