//! Sounds that are alive. A voice keeps the sound it started with, so a part has the one that new notes get,
//! the one before it for as long as that rings, and perhaps a third that is being faded out.

use super::PARTS;
use super::oscillators::Sources;
use super::smoothing::Smoothed;
use super::strip::Strip;
use crate::dsp::Timing;
use crate::dsp::ramp::smoothstep;
use crate::param::{Arp, Values};
use crate::sound::{Materials, Sound};
use anyhow::Result;

pub const LAYERS: usize = 3 * PARTS;
const FADE_S: f32 = 0.05;

#[derive(Clone, Copy, PartialEq)]
enum Age {
    Current,
    Previous,
    Fading,
}

/// A sound, ready to play. It is made and freed away from the audio thread.
pub struct Layer {
    pub part: usize,
    pub values: Smoothed,
    pub sources: Sources,
    pub strip: Strip,
    age: Age,
    /// Falls from 1 to 0 while the layer fades.
    presence: f32,
}

impl Layer {
    pub fn prepare(
        part: usize,
        sound: &Sound,
        materials: &mut Materials,
        timing: Timing,
    ) -> Result<Box<Self>> {
        Ok(Box::new(Self {
            part,
            values: Smoothed::new(sound.patch.values.clone()),
            sources: Sources::prepare(&sound.patch, materials)?,
            strip: Strip::prepare(&sound.patch, materials, timing)?,
            age: Age::Current,
            presence: 1.0,
        }))
    }

    /// Moves on by a block, and returns the layer's gain at the block's start and end.
    pub fn advance(&mut self, timing: Timing) -> [f32; 2] {
        self.values.advance(timing);
        let before = self.presence;
        if self.age == Age::Fading {
            self.presence = (before - timing.block_s() / FADE_S).max(0.0);
        }
        [before, self.presence].map(smoothstep)
    }

    /// The gain of its fade alone, at the end of the last block planned.
    pub fn presence(&self) -> f32 {
        smoothstep(self.presence)
    }

    pub fn tempo_bpm(&self) -> f32 {
        self.values.now()[Arp::Tempo]
    }

    pub fn values_and_strip(&mut self) -> (&Values, &mut Strip) {
        (self.values.now(), &mut self.strip)
    }

    pub fn has_faded(&self) -> bool {
        self.presence == 0.0
    }

    /// Whether it still sounds when its voices have ended.
    fn rings_on(&self) -> bool {
        self.strip.rings_on()
    }
}

/// Voices and scores name a layer by its place here, which it keeps for life.
#[derive(Default)]
pub struct Layers([Option<Box<Layer>>; LAYERS]);

impl Layers {
    pub fn iter_mut(&mut self) -> impl Iterator<Item = (usize, &mut Layer)> {
        self.0.iter_mut().enumerate().filter_map(|(place, layer)| Some((place, layer.as_deref_mut()?)))
    }

    /// The place of the sound that a part's new notes get.
    pub fn current(&self, part: usize) -> Option<usize> {
        self.0.iter().position(|layer| {
            layer.as_ref().is_some_and(|layer| layer.part == part && layer.age == Age::Current)
        })
    }

    pub fn has_room(&self) -> bool {
        self.0.iter().any(Option::is_none)
    }

    /// Makes a layer its part's current one. There must be room.
    pub fn install(&mut self, new: Box<Layer>) {
        for (_, layer) in self.iter_mut().filter(|(_, layer)| layer.part == new.part) {
            layer.age = if layer.age == Age::Current { Age::Previous } else { Age::Fading };
        }
        *self.0.iter_mut().find(|place| place.is_none()).expect("the caller has checked for room") =
            Some(new);
    }

    pub fn ring_on(&self) -> bool {
        self.0.iter().flatten().any(|layer| layer.rings_on())
    }

    /// Takes out a layer that will not be heard again.
    pub fn take_finished(&mut self, has_voices: impl Fn(usize) -> bool) -> Option<Box<Layer>> {
        let finished = |layer: &Layer| layer.age != Age::Current && (layer.has_faded() || !layer.rings_on());
        let place = self.iter_mut().find(|(place, layer)| finished(layer) && !has_voices(*place))?.0;
        self.0[place].take()
    }
}

impl std::ops::Index<usize> for Layers {
    type Output = Layer;

    fn index(&self, place: usize) -> &Layer {
        self.0[place].as_ref().expect("a layer outlives its voices")
    }
}

impl std::ops::IndexMut<usize> for Layers {
    fn index_mut(&mut self, place: usize) -> &mut Layer {
        self.0[place].as_mut().expect("a layer outlives its voices")
    }
}
