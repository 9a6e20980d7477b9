//! A body that all of a sound's notes play, as a piano's strings play one soundboard. It outlives them, and reaches the
//! mixer as a voice of its own.

use super::modulation::Modulation;
use super::voice::{Bodies, Body, Playing};
use crate::dsp::Timing;
use crate::dsp::ramp::smoothstep;
use crate::dsp::units::db_to_gain;
use crate::engine::body::{BodyContext, Note, PartState};
use crate::engine::plan::{BODY_SLOTS, MAX_FRAMES, VOICE_SLOTS};
use crate::engine::{Plan, Reservations};
use crate::param::{Amp, Source, Voicing};
use crate::sound::PARTS;
use crate::synth::mix::{FilterSettings, VoiceMix};

/// The slots after the voices'.
pub const SHARED_SLOTS: usize = BODY_SLOTS - VOICE_SLOTS;
const _: () = assert!(PARTS <= SHARED_SLOTS);

/// How long it takes to fade in a panic.
const FADE_S: f32 = 0.008;

pub struct SharedBody {
    body: Body,
    /// One of the [`SHARED_SLOTS`], for as long as it may be played or rings.
    slot: Option<u16>,
    /// Those of the block that is being planned.
    notes: Vec<Note>,
    /// The newest note, or the last there was, and its order.
    newest: (u64, Note),
    /// The level and the pan at the end of the last block in which it rang.
    last: Option<[f32; 2]>,
    /// From 1 to 0 while it fades.
    fade: Option<f32>,
    /// The pedal at the end of the last block.
    sustain: Option<f32>,
}

impl SharedBody {
    pub fn new() -> Self {
        let notes = Vec::with_capacity(VOICE_SLOTS);
        Self {
            body: Body::default(),
            slot: None,
            notes,
            newest: Default::default(),
            last: None,
            fade: None,
            sustain: None,
        }
    }

    pub fn is_ringing(&self) -> bool {
        self.body.is_ringing()
    }

    /// For each of the sound's voices, before [`Self::plan`].
    pub fn add_note(&mut self, order: u64, note: Note) {
        self.notes.push(note);
        if order >= self.newest.0 {
            self.newest = (order, note);
        }
    }

    /// Brings it to rest quickly, unless a key strikes it first.
    pub fn fade_out(&mut self) {
        self.fade = self.fade.or(self.is_ringing().then_some(1.0));
    }

    /// To be called in every block, before [`Self::plan`].
    pub fn hold_slot(&mut self, is_wanted: bool, slots: &Reservations, block: u64) {
        let is_wanted = is_wanted || self.is_ringing() || !self.notes.is_empty();
        self.slot = is_wanted.then(|| self.slot.or_else(|| slots.take(block))).flatten();
        self.slot.into_iter().for_each(|slot| slots.keep(slot, block));
    }

    /// Adds it to the plan, unless it is at rest. The voices of the layer at `place` have the rows from `first_row` on.
    pub fn plan(
        &mut self,
        timing: Timing,
        (bodies, is_owner, is_current): (&Bodies, bool, bool),
        modulation: &Modulation,
        (place, first_row): (usize, usize),
        plan: &mut Plan,
    ) -> Option<VoiceMix> {
        let (values, controllers) = (modulation.values(), &modulation.part().controllers);
        let [sustain, soft] =
            [Source::Sustain, Source::Soft].map(|pedal| modulation.part().levels()[pedal as usize]);
        let part = PartState {
            sustain,
            soft,
            sustain_change: sustain - self.sustain.replace(sustain).unwrap_or(sustain),
            semitones: controllers.semitones() + values[Voicing::Pitch] + values[Voicing::Fine] / 100.0,
            is_current,
        };
        let context = BodyContext { timing, values, note: Note { part, ..self.all_as_one() } };
        self.fade.take_if(|_| context.note.strike_at.is_some());
        if self.fade.take_if(|fade| *fade == 0.0).is_some() {
            self.body = Body::default();
        }
        let is_stirred =
            is_owner && bodies.current().as_ref().is_some_and(|body| body.is_stirred(&context, plan));
        if self.notes.is_empty() && !self.is_ringing() && !is_stirred {
            self.last = None;
            return None;
        }
        let Some(slot) = self.slot.map(|slot| VOICE_SLOTS + usize::from(slot)) else {
            plan.count_dropped(1);
            self.notes.clear();
            return None;
        };
        self.fade = self.fade.map(|fade| (fade - timing.block_s() / FADE_S).max(0.0));
        let level =
            db_to_gain(values[Amp::Level]) * controllers.gain() * smoothstep(self.fade.unwrap_or(1.0));
        let pan = (values[Amp::Pan] + controllers.pan()).clamp(-1.0, 1.0);
        let last = self.last.replace([level, pan]);
        let [last_level, last_pan] = last.unwrap_or([level, pan]);

        let playing = Playing {
            slot,
            order: self.newest.0,
            level: [last_level, level],
            final_hz: context.note.hz,
            is_owner,
            notes: &self.notes,
        };
        let row = plan.add_sum_of_voices(first_row);
        let body = self.body.plan(bodies, context, playing, plan);
        self.notes.clear();
        Some(VoiceMix {
            slot,
            row,
            layer: place,
            fresh: last.is_none(),
            amp: [0.0; MAX_FRAMES],
            pan: [last_pan, pan],
            filters: FilterSettings::of(values, context.note.hz),
            cutoff_swing: [0.0; 2],
            has_dc: false,
            body,
        })
    }

    /// The newest note, held while any is. The keys that strike in one block make one stroke of their summed strength.
    /// A body that needs each stroke apart takes them from [`Body::receive`](crate::engine::body::Body::receive).
    fn all_as_one(&self) -> Note {
        let (notes, newest) = (self.notes.iter(), self.newest.1);
        let striking = notes.clone().filter(|note| note.strike_at.is_some());
        let strength =
            striking.clone().map(|note| note.strength).reduce(|a, b| a + b).unwrap_or(newest.strength);
        Note {
            strike_at: striking.filter_map(|note| note.strike_at).min(),
            strength,
            is_held: notes.clone().any(|note| note.is_held),
            // The sources drive a body by strength times envelope. That is to be the loudest note's, stroke or no stroke.
            envelope: notes.fold(0.0, |most, note| (note.envelope * note.strength / strength).max(most)),
            ..newest
        }
    }
}
