//! One sound that is alive: all that its voices share, from its engines' materials to its effects.

use super::modulation::Modulation;
use super::shared_body::SharedBody;
use super::voice::{Bodies, CHANGE_S, PreparedSources};
use crate::dsp::Timing;
use crate::dsp::ramp::approach;
use crate::dsp::ramp::smoothstep;
use crate::dsp::units::db_to_gain;
use crate::engine::Materials;
use crate::engine::Pictures;
use crate::engine::body::Owner;
use crate::engine::registry::PreparedBody;
use crate::engine::{Plan, Reservations};
use crate::midi::Clock;
use crate::param::{Module, Param, Part, Values};
use crate::sound::Sound;
use crate::synth::mix::{LayerView, Strip};
use crate::synth::mix::{Version, VoiceMix};
use anyhow::Result;

const FADE_S: f32 = 0.05;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Age {
    Current,
    Previous,
    Fading,
    /// It is never played. It brings the engines of an edit to its part's current layer, and then fades with the old room.
    Revision,
}

/// A sound, ready to play. It is made and freed away from the audio thread.
pub struct Layer {
    pub part: usize,
    pub modulation: Modulation,
    pub sources: PreparedSources,
    pub bodies: Bodies,
    pub body_owner: Owner,
    /// It is played only if the part owns the body.
    pub shared_body: SharedBody,
    pub strip: Strip,
    pub(super) age: Age,
    /// Whether its part's settings reach it, as they do until the performance is changed.
    pub(super) is_attached: bool,
    /// Whether it has voices, or an arpeggio that will give it some.
    pub(super) is_played: bool,
    /// Falls from 1 to 0 while the layer fades.
    fade_gain: f32,
    /// At the end of the last block: the part's gain and place.
    placing: Option<[f32; 2]>,
    /// For how much longer voices may be playing the engines that the last revision replaced.
    settling_blocks: u32,
    tempo_bpm: f32,
    beats: f64,
}

impl Layer {
    pub fn prepare(part: usize, sound: &Sound, materials: &Materials, timing: Timing) -> Result<Box<Self>> {
        let sources = PreparedSources::new(&sound.patch, materials)?;
        let (body, owner) = PreparedBody::of(&sound.patch, materials, timing)?.unzip();
        Ok(Box::new(Self {
            part,
            modulation: Modulation::new(&sound.patch.values),
            sources,
            bodies: Bodies::new(Version::of(&sound.patch, Module::Body, 0), body),
            settling_blocks: 0,
            body_owner: owner.unwrap_or(Owner::Note),
            shared_body: SharedBody::new(),
            strip: Strip::prepare(&sound.patch, materials, timing)?,
            age: Age::Current,
            is_attached: true,
            is_played: false,
            fade_gain: 1.0,
            placing: None,
            tempo_bpm: 120.0,
            beats: 0.0,
        }))
    }

    pub(super) fn can_be_revised(&self) -> bool {
        self.settling_blocks == 0
    }

    /// Takes the engines in which an edited version of the sound differs, and leaves it those that are to be freed.
    /// Returns whether the room is one of them.
    pub(super) fn revise(&mut self, edited: &mut Self, timing: Timing) -> bool {
        for param in Param::all().filter(|param| param.row().is_prepared) {
            self.modulation.set(param, edited.values()[param]);
        }
        self.sources.revise(&mut edited.sources);
        self.bodies.revise(&mut edited.bodies);
        self.body_owner = edited.body_owner;
        // An oscillator may have to finish another change before it begins this one.
        self.settling_blocks = 2 * ((CHANGE_S / timing.block_s()).ceil() as u32 + 2);
        self.strip.reverb.revise(&mut edited.strip.reverb)
    }

    pub fn pictures(&self) -> Pictures {
        Pictures {
            oscillators: self.sources.pictures(),
            body: self.bodies.current().as_ref().map(PreparedBody::picture).unwrap_or_default(),
            room: self.strip.reverb.picture(),
        }
    }

    /// The sound and its part's settings: modulated for a voice while that is planned, and otherwise for the part.
    pub fn values(&self) -> &Values {
        self.modulation.values()
    }

    pub(super) fn view(&mut self) -> LayerView<'_> {
        LayerView {
            fade_gain: self.fade_gain(),
            strip: &mut self.strip,
            values: self.modulation.values(),
            tempo_bpm: self.tempo_bpm,
            part: self.part,
            current_in: (self.age == Age::Current).then_some(self.part),
        }
    }

    pub fn tempo_bpm(&self) -> f32 {
        self.tempo_bpm
    }

    /// The position at the block's end.
    pub fn beats(&self) -> f64 {
        self.beats
    }

    /// An old sound keeps its tempo, or its echoes would swoop to the new one's.
    pub fn keep_time(&mut self, timing: Timing, clock: &Clock) {
        if self.age == Age::Current || clock.is_following() {
            (self.tempo_bpm, self.beats) = (clock.tempo_bpm(), clock.beats());
        } else {
            self.beats += f64::from(timing.block_s() * self.tempo_bpm / 60.0);
        }
    }

    /// After the layer's voices, which have the plan's rows from `first_row` on.
    pub fn plan_shared_body(
        &mut self,
        timing: Timing,
        place: usize,
        first_row: usize,
        slots: &Reservations,
        plan: &mut Plan,
    ) -> Option<VoiceMix> {
        if self.has_faded() {
            return None;
        }
        self.shared_body.hold_slot(
            self.body_owner == Owner::Part && self.age == Age::Current,
            slots,
            plan.serial,
        );
        let bodies = (&self.bodies, self.body_owner == Owner::Part, self.age == Age::Current);
        self.shared_body.plan(timing, bodies, &self.modulation, (place, first_row), plan)
    }

    /// Moves on by a block, and returns the layer's gain and its pan, each at the block's start and end.
    pub fn advance(&mut self, timing: Timing, is_played: bool) -> ([f32; 2], [f32; 2]) {
        (self.is_played, self.settling_blocks) = (is_played, self.settling_blocks.saturating_sub(1));
        let fade_gain = self.fade_gain();
        if self.age == Age::Fading {
            self.fade_gain = (self.fade_gain - timing.block_s() / FADE_S).max(0.0);
        }
        let value = |row: Part| self.values()[row.of(self.part)];
        let (level, pan) = (db_to_gain(value(Part::Level)) * (1.0 - value(Part::Mute)), value(Part::Pan));
        let [last_level, last_pan] = self.placing.unwrap_or([level, pan]);
        let level = approach(last_level, level, timing, 1e-6);
        self.placing = Some([level, pan]);
        ([fade_gain * last_level, self.fade_gain() * level], [last_pan, pan])
    }

    /// The gain of its fade alone, at the end of the last block planned.
    pub fn fade_gain(&self) -> f32 {
        smoothstep(self.fade_gain)
    }

    pub fn has_faded(&self) -> bool {
        self.fade_gain == 0.0
    }

    /// Whether it still sounds when its voices have ended.
    pub(super) fn rings_on(&self) -> bool {
        self.strip.rings_on() || self.shared_body.is_ringing()
    }
}
