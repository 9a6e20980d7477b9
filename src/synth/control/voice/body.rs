//! One body, whatever its engine: when it starts and ends, how loud it is, and how another takes its place.
//!
//! A body passes neither the filters nor the amp envelope. It has its own release, so a short amp release never
//! chokes a gong; the envelope shapes only the sources that drive it.
//!
//! A body is replaced when an edit has prepared another, or when a key asks for a pitch that it cannot reach. It fades
//! first, since a slot has one page of state, and the new one is then struck as hard as the old one was ringing.

use super::amp::FULL_VELOCITY_GAIN;
use crate::dsp::ramp::smoothstep;
use crate::dsp::units::db_to_gain;
use crate::engine::Plan;
use crate::engine::body::{BodyContext, Exciter, Note, Outline};
use crate::engine::registry::{AnyBody, PreparedBody};
use crate::param;
use crate::synth::mix::BodyMix;
use crate::synth::mix::{Revisable, Version};

/// A key that needs a new body is heard this much later.
const FADE_S: f32 = 0.005;

/// What a sound has prepared for its bodies, which is nothing if it has none.
pub type Bodies = Revisable<Option<PreparedBody>>;

/// How a body is played in one block, beside its context.
#[derive(Clone, Copy)]
pub struct Playing<'a> {
    pub slot: usize,
    /// Higher for a later note.
    pub order: u64,
    /// The gain of the sound's level and the controllers, at the block's start and end.
    pub level: [f32; 2],
    /// The pitch at which the note's glide will end.
    pub final_hz: f64,
    /// Whether the sound's body belongs to whoever has this one.
    pub is_owner: bool,
    /// The notes that share it, if several do.
    pub notes: &'a [Note],
}

#[derive(Default)]
pub struct Body {
    /// Of what it is played from.
    version: Option<Version>,
    exciter: Exciter,
    /// A body at rest costs nothing.
    ringing: Option<AnyBody>,
    /// The order of the last note whose pitch it was found to reach.
    order: u64,
    leaving: Option<Leaving>,
    /// At the end of the last block.
    gain: Option<f32>,
    loudness: f32,
}

/// A body that is about to be replaced.
struct Leaving {
    /// From 1 to 0.
    gain: f32,
    /// Whether a key has struck meanwhile. That stroke is kept for the new body.
    is_struck: bool,
}

impl Body {
    pub fn is_ringing(&self) -> bool {
        self.exciter.level() > 0.0 || self.leaving.is_some()
    }

    pub fn loudness(&self) -> f32 {
        self.loudness
    }

    /// Gives the plan's current voice this body, unless it is at rest.
    pub fn plan(
        &mut self,
        bodies: &Bodies,
        mut context: BodyContext,
        playing: Playing,
        plan: &mut Plan,
    ) -> Option<BodyMix> {
        let wanted = (playing.is_owner && bodies.current().is_some()).then(|| bodies.version());
        if self.version != wanted || !self.reaches(bodies, context, playing) {
            self.leaving.get_or_insert(Leaving { gain: 1.0, is_struck: false });
        }
        let fade = self.change_over(wanted, &mut context);
        let version = self.version?;
        let prepared = bodies.get(version)?.as_ref()?;

        let to = FULL_VELOCITY_GAIN * db_to_gain(context.values[param::Body::Level]) * fade;
        let (from, rows_before) = (self.gain.replace(to).unwrap_or(to), plan.next_row());
        let outline = self.ring(prepared, context, playing, plan);
        let (level, slices) = (playing.level, 1 + plan.next_row() - rows_before);
        self.loudness = self.exciter.level() * to * level[1];
        Some(BodyMix {
            gain: [from * level[0], to * level[1]],
            slices,
            outline: outline?,
            order: playing.order,
            version,
        })
    }

    /// False once, for a new key that the ringing body cannot play.
    fn reaches(&mut self, bodies: &Bodies, context: BodyContext, playing: Playing) -> bool {
        let is_new_key = std::mem::replace(&mut self.order, playing.order) != playing.order;
        let prepared = self.version.and_then(|version| bodies.get(version)?.as_ref());
        let ringing = self.ringing.as_ref().zip(prepared).filter(|_| is_new_key);
        ringing.is_none_or(|(body, prepared)| body.can_play(prepared, &at_pitch(context, playing.final_hz)))
    }

    /// Fades a body that is leaving, and then becomes the new one. Returns the gain at the block's end.
    fn change_over(&mut self, wanted: Option<Version>, context: &mut BodyContext) -> f32 {
        let (Some(leaving), note) = (&mut self.leaving, &mut context.note) else { return 1.0 };
        let level = self.exciter.level();
        if leaving.gain > 0.0 && level > 0.0 {
            leaving.is_struck |= note.strike_at.take().is_some();
            leaving.gain = (leaving.gain - context.timing.block_s() / FADE_S).max(0.0);
            return smoothstep(leaving.gain);
        }
        if note.strike_at.is_none() {
            let is_first = self.version.is_none() && note.is_held;
            if !(leaving.is_struck || is_first) {
                note.strength = note.strength.min(level / context.values[param::Exciter::Strike].max(1e-6));
            }
            note.strike_at = (note.strength > 0.0).then_some(0);
        }
        *self = Self { version: wanted, order: self.order, ..Self::default() };
        1.0
    }

    fn ring(
        &mut self,
        prepared: &PreparedBody,
        context: BodyContext,
        playing: Playing,
        plan: &mut Plan,
    ) -> Option<Outline> {
        let is_due = self.exciter.is_due(&context) || prepared.is_stirred(&context, plan);
        self.ringing.take_if(|_| !is_due || plan.state_is_lost);
        if !is_due {
            return None;
        }
        let body = self.ringing.get_or_insert_with(|| {
            let (body, last) = (prepared.start(&context, plan.quality), at_pitch(context, playing.final_hz));
            let is_gliding = playing.final_hz != context.note.hz;
            if is_gliding && !body.can_play(prepared, &last) {
                prepared.start(&last, plan.quality)
            } else {
                body
            }
        });
        playing.notes.iter().for_each(|note| body.receive(note));
        body.plan(prepared, &context, &mut self.exciter, playing.slot, plan)
    }
}

fn at_pitch(context: BodyContext, hz: f64) -> BodyContext {
    BodyContext { note: Note { hz, ..context.note }, ..context }
}
