//! One note, from its key going down to its silence. Here the layer's values are modulated for this voice alone.

mod amp;
mod body;
mod glide;
mod oscillator;
mod sources;

pub use body::{Bodies, Body, Playing};
pub use oscillator::CHANGE_S;
pub use sources::PreparedSources;

use super::assignment::{Assignment, Gate};
use super::layer::Layer;
use super::modulation::{BlockContext, Modulators};
use crate::dsp::Timing;
use crate::dsp::ramp::{Ramp, smoothstep};
use crate::dsp::units::{MIDDLE_C_HZ, note_to_hz};
use crate::engine::Plan;
use crate::engine::body::{BodyContext, Note, Owner};
use crate::engine::source::Gesture;
use crate::param::{self, Source, Values, Voicing};
use crate::synth::link::{NoteView, PartView};
use crate::synth::mix::{FilterSettings, VoiceMix};
use amp::Amp;
use glide::Glide;
use sources::Sources;

/// Tuning, bend and modulation together can ask for anything; the engines get a pitch in this range.
const LOWEST_HZ: f64 = 0.5;
const HIGHEST_HZ: f64 = 22_000.0;

pub struct Voice {
    pub modulators: Modulators,
    glide: Glide,
    /// At the end of the last block.
    hz: f64,
    pan: Option<f32>,
    amp: Amp,
    sources: Sources,
    /// The share of the sources that is heard beside a body.
    dry: Ramp,
    /// 1 in a sound with a body and 0 in one without, or on its way after an edit.
    with_body: f32,
    body: Body,
}

impl Voice {
    /// Just before its first block is planned.
    pub fn start(assignment: &Assignment, layer: &Layer, modulators: Modulators) -> Self {
        let (values, onset) = (layer.values(), assignment.strike_at.unwrap_or(0));
        Self {
            glide: Glide::new(assignment, modulators.controllers.semitones().into()),
            modulators,
            hz: 0.0,
            pan: None,
            amp: Amp::new(),
            dry: Ramp::default(),
            with_body: layer.bodies.current().is_some().into(),
            sources: Sources::new(values, &layer.sources, assignment.seed, onset),
            body: Body::default(),
        }
    }

    /// Adds the voice to the plan, and returns what the mixer is to do with it.
    pub fn plan(
        &mut self,
        block: &BlockContext,
        slot: usize,
        assignment: &Assignment,
        layer: &Layer,
        plan: &mut Plan,
    ) -> VoiceMix {
        let (timing, values) = (block.timing, layer.values());
        let hz = self.advance_pitch(timing, assignment, values);
        let sources_play_on = || self.sources.delay_release(values, &layer.sources);
        let mut amp =
            self.amp.advance(timing, assignment, values, self.modulators.controllers.gain(), sources_play_on);
        let row = plan.add_voice();
        // The body is first, because it cannot be thinned: the unisons get the capacity that it leaves.
        let mut context = BodyContext { timing, values, note: self.body_note(assignment, values) };
        let mut final_hz = (hz * (self.glide.remaining_semitones() / 12.0).exp2()).min(HIGHEST_HZ);
        if layer.body_owner == Owner::Range {
            final_hz *= MIDDLE_C_HZ / note_to_hz(assignment.note.key_pitch);
            context.note.hz = final_hz;
        }
        let playing = Playing {
            slot,
            order: assignment.order,
            level: self.amp.level(),
            final_hz,
            is_owner: layer.body_owner != Owner::Part,
            notes: &[],
        };
        let body = self.body.plan(&layer.bodies, context, playing, plan);
        self.apply_dry(timing, layer, &mut amp);
        let gesture = self.gesture(block, assignment);
        let cutoff_swing = self.sources.plan(timing, &layer.modulation, &layer.sources, hz, &gesture, plan);
        VoiceMix {
            slot,
            row,
            layer: assignment.note.layer,
            fresh: assignment.is_new,
            amp,
            pan: self.advance_pan(assignment, values),
            filters: FilterSettings::of(values, hz),
            cutoff_swing,
            has_dc: self.sources.have_dc(),
            body,
        }
    }

    fn gesture<'a>(&self, block: &BlockContext<'a>, assignment: &Assignment) -> Gesture<'a> {
        let (Assignment { order, seed, release_velocity, strike_at, release_at, note, .. }, levels) =
            (*assignment, self.modulators.levels());
        Gesture {
            order,
            seed,
            key: note.transposed_key().clamp(0, 127) as u8,
            velocity: note.velocity,
            release_velocity,
            pressure: levels[Source::Pressure as usize],
            bend: levels[Source::Bend as usize],
            strike_at,
            release_at,
            is_key_down: assignment.is_held() && assignment.gate != Gate::Pedalled,
            is_held: assignment.is_held(),
            channel: Some(&block.channels[note.home]),
            tempo_bpm: block.tempo_bpm,
        }
    }

    /// What a body is told of this voice in the block that is being planned.
    pub fn body_note(&self, assignment: &Assignment, values: &Values) -> Note {
        let velocity = assignment.note.velocity;
        Note {
            hz: self.hz,
            strike_at: assignment.strike_at,
            is_held: assignment.is_held(),
            velocity,
            pressure: self.modulators.levels()[Source::Pressure as usize],
            strength: velocity.powf(2.0 * values[param::Amp::Velocity]),
            envelope: self.envelope_level(),
            key: assignment.note.transposed_key(),
            release_velocity: assignment.release_velocity,
            part: Default::default(),
        }
    }

    pub fn envelope_level(&self) -> f32 {
        self.amp.envelope().level()
    }

    /// With glide and bend, and without the sound's own `pitch` and `fine`.
    pub fn heard_pitch(&self) -> f64 {
        self.glide.pitch() + f64::from(self.modulators.controllers.semitones())
    }

    /// The quietest voice is the first to be stolen.
    pub fn loudness(&self) -> f32 {
        self.amp.loudness() + self.body.loudness()
    }

    pub fn has_ended(&self, assignment: &Assignment, layer: &Layer) -> bool {
        // A pluck under the pedal would otherwise be rendered in silence for as long as that is down.
        let is_spent = self.amp.has_decayed()
            && assignment.note.line.is_none()
            && !layer.modulation.is_target(param::Amp::Sustain);
        let has_died_away = (self.amp.has_ended() || is_spent) && !self.body.is_ringing();
        self.amp.has_faded() || has_died_away && assignment.strike_at.is_none()
    }

    /// For the screen, if this is its part's newest voice.
    pub fn show(&self, assignment: &Assignment, view: &mut PartView) {
        (view.playheads, view.operator_levels) = (self.sources.playheads(), self.sources.levels());
        view.newest = Some(NoteView {
            #[cfg(test)]
            key: assignment.note.key,
            hz: self.hz as f32,
            age_s: self.modulators.age_s(),
            seed: assignment.seed,
            amp: *self.amp.envelope(),
            envelopes: self.modulators.envelopes,
            shapes: self.modulators.shapes.map(|shape| shape.place()),
        });
    }

    /// Turns the sources down to what is heard of them beside a body.
    fn apply_dry(&mut self, timing: Timing, layer: &Layer, gains: &mut [f32]) {
        let (dry, step) = (layer.values()[param::Body::Dry], timing.block_s() / CHANGE_S);
        let step = if layer.bodies.current().is_some() { step } else { -step };
        self.with_body = (self.with_body + step).clamp(0.0, 1.0);
        let body_share = smoothstep(self.with_body);
        let line = self.dry.to(dry * body_share + (1.0 - body_share), timing.frames);
        if body_share > 0.0 {
            gains.iter_mut().enumerate().for_each(|(n, gain)| *gain *= line.at(n));
        }
    }

    fn advance_pitch(&mut self, timing: Timing, assignment: &Assignment, values: &Values) -> f64 {
        let bend = self.modulators.controllers.semitones();
        let semitones = bend + values[Voicing::Pitch] + values[Voicing::Fine] / 100.0;
        let pitch = self.glide.advance(timing, assignment, bend.into(), values[Voicing::Glide])
            + f64::from(semitones);
        self.hz = note_to_hz(pitch).clamp(LOWEST_HZ, HIGHEST_HZ);
        self.hz
    }

    fn advance_pan(&mut self, assignment: &Assignment, values: &Values) -> [f32; 2] {
        let scatter = assignment.side * values[param::Amp::PanSpread];
        let pan = (values[param::Amp::Pan] + scatter + self.modulators.controllers.pan()).clamp(-1.0, 1.0);
        [self.pan.replace(pan).unwrap_or(pan), pan]
    }
}
