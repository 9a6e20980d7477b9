//! The sounds that are alive. A voice keeps the sound it started with, so a part has the one that new notes get,
//! the one before it for as long as that rings, and perhaps a third that is being faded out. An edit is no new
//! sound: it revises the layer that its notes are on.

use super::layer::{Age, Layer};
use crate::dsp::Timing;
use crate::midi::track_of;
use crate::param::{KeyTarget, Param, Part, Scope, Sequencer, Values};
use crate::sound::PARTS;
use crate::synth::link::LAYERS;
use crate::synth::mix::LayerViews;

/// Voices and the mixer name a layer by its place here, which it keeps for life.
pub struct Layers {
    places: [Option<Box<Layer>>; LAYERS],
    /// The parts' settings, for layers yet to come.
    performance: Values,
    /// For each part that a General MIDI song has added, a bit for each of its channels.
    pub song_channels: [u16; PARTS],
    /// The one that every channel plays while `sequencer.keys` is `edited`.
    pub edited_part: usize,
    /// The parts from this one on have never been used.
    parts_used: usize,
}

impl Layers {
    pub fn new() -> Self {
        Self {
            places: [const { None }; _],
            performance: Values::default(),
            song_channels: [0; _],
            edited_part: 0,
            parts_used: 0,
        }
    }

    /// The parts' and the sequencer's settings.
    pub fn performance(&self) -> &Values {
        &self.performance
    }

    pub fn parts_used(&self) -> usize {
        self.parts_used
    }

    /// A part's sound and settings. One that plays only an outside instrument has those of `init`, and an unused one none.
    pub fn values_of(&self, part: usize) -> Option<&Values> {
        let is_outside = self.performance.outside_channel(part).is_some();
        self.current(part).map(|place| self[place].values()).or(is_outside.then_some(&self.performance))
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (usize, &mut Layer)> {
        self.places.iter_mut().enumerate().filter_map(|(place, layer)| Some((place, layer.as_deref_mut()?)))
    }

    pub fn views(&mut self) -> LayerViews<'_> {
        LayerViews(self.places.each_mut().map(|layer| layer.as_deref_mut().map(Layer::view)))
    }

    /// The place of the sound that a part's new notes get.
    pub fn current(&self, part: usize) -> Option<usize> {
        self.find(part, Age::Current)
    }

    /// Whether a part is used and listens to a channel. A song's part takes its channels from those that hear all.
    pub fn hears(&self, part: usize, channel: u8) -> bool {
        let has_taken =
            |part: usize| self.song_channels[part] >> channel & 1 == 1 && self.current(part).is_some();
        self.values_of(part).is_some_and(|values| match values[Part::Channel.of(part)] as u8 {
            _ if track_of(channel).is_some() => track_of(channel) == Some(part),
            _ if self.performance.choice::<KeyTarget>(Sequencer::Keys) == KeyTarget::Edited => {
                part == self.edited_part
            }
            _ if self.song_channels[part] != 0 => has_taken(part),
            0 => !(0..PARTS).any(has_taken),
            own => own == channel + 1,
        })
    }

    /// A bit for each part that [hears](Self::hears) a channel.
    pub fn hearing(&self, channel: u8) -> u16 {
        (0..self.parts_used).fold(0, |parts, part| parts | u16::from(self.hears(part, channel)) << part)
    }

    /// The layer in a place, unless it is on its way out.
    pub fn playable(&self, place: usize) -> Option<&Layer> {
        self.places[place].as_deref().filter(|layer| layer.age != Age::Fading)
    }

    pub fn has_vacancy(&self) -> bool {
        self.places.iter().any(Option::is_none)
    }

    /// Makes a layer its part's current one. There must be a vacancy.
    pub fn install(&mut self, mut new: Box<Layer>) {
        self.clear(new.part);
        self.parts_used = self.parts_used.max(new.part + 1);
        for param in Param::all().filter(|param| param.section().scope == Scope::Performance) {
            new.modulation.set(param, self.performance[param]);
        }
        self.add(new);
    }

    /// Has a part's current layer take the engines of an edited version of its sound, as soon as its voices have changed
    /// over from the last. A later edit takes the place of one that still waits. There must be a vacancy.
    pub fn revise(&mut self, mut edited: Box<Layer>) {
        self.drop_revision(edited.part);
        edited.age = if self.current(edited.part).is_some() { Age::Revision } else { Age::Fading };
        self.add(edited);
    }

    /// To be called before each block.
    pub fn apply_revisions(&mut self, timing: Timing) {
        for part in 0..self.parts_used {
            let (Some(from), Some(to)) = (self.find(part, Age::Revision), self.current(part)) else {
                continue;
            };
            let Ok([Some(edited), Some(current)]) = self.places.get_disjoint_mut([from, to]) else {
                continue;
            };
            if current.can_be_revised() {
                edited.age = Age::Fading;
                if current.revise(edited, timing) {
                    self.iter_mut().for_each(|(_, layer)| layer.strip.reverb.follow_room(to, from));
                }
            }
        }
    }

    fn drop_revision(&mut self, part: usize) {
        if let Some(place) = self.find(part, Age::Revision) {
            self[place].age = Age::Fading;
        }
    }

    fn add(&mut self, layer: Box<Layer>) {
        let vacancy = self.places.iter_mut().find(|place| place.is_none());
        *vacancy.expect("the caller has checked for a vacancy") = Some(layer);
    }

    fn find(&self, part: usize, age: Age) -> Option<usize> {
        self.places
            .iter()
            .position(|layer| layer.as_ref().is_some_and(|layer| (layer.part, layer.age) == (part, age)))
    }

    /// Leaves a part with no current sound. If that one is still heard, the one before it fades; so browsing past
    /// sounds that are not played cuts nothing.
    pub fn clear(&mut self, part: usize) {
        self.drop_revision(part);
        let Some(current) = self.current(part) else { return };
        let is_heard = self[current].is_played || self[current].rings_on();
        for (place, layer) in self.iter_mut().filter(|(_, layer)| layer.part == part) {
            if place == current {
                layer.age = Age::Previous;
            } else if is_heard {
                layer.age = Age::Fading;
            }
        }
    }

    pub fn detach(&mut self) {
        self.iter_mut().for_each(|(_, layer)| layer.is_attached = false);
    }

    /// Moves a parameter of a part's current sound, or of the performance.
    pub fn set(&mut self, part: usize, param: Param, value: f32) {
        if param.section().scope == Scope::Performance {
            self.performance.set(param, value);
            if let Some(part) = param.part().filter(|&part| self.values_of(part).is_some()) {
                self.parts_used = self.parts_used.max(part + 1);
            }
            for (_, layer) in
                self.iter_mut().filter(|(_, layer)| Some(layer.part) == param.part() && layer.is_attached)
            {
                layer.modulation.set(param, value);
            }
        } else if let Some(current) = self.current(part) {
            self[current].modulation.set(param, value);
        }
    }

    pub fn ring_on(&self) -> bool {
        self.places.iter().flatten().any(|layer| layer.rings_on())
    }

    /// Takes out a layer that will not be heard again. `is_unmixed` tells whether the mixer has voices of it to come.
    pub fn take_finished(&mut self, is_unmixed: impl Fn(usize) -> bool) -> Option<Box<Layer>> {
        let is_finished = |layer: &Layer| {
            matches!(layer.age, Age::Previous | Age::Fading)
                && !layer.is_played
                && (layer.has_faded() || !layer.rings_on())
        };
        let place = self.iter_mut().find(|(place, layer)| is_finished(layer) && !is_unmixed(*place))?.0;
        self.places[place].take()
    }
}

impl std::ops::Index<usize> for Layers {
    type Output = Layer;

    fn index(&self, place: usize) -> &Layer {
        self.places[place].as_ref().expect("a layer outlives its voices")
    }
}

impl std::ops::IndexMut<usize> for Layers {
    fn index_mut(&mut self, place: usize) -> &mut Layer {
        self.places[place].as_mut().expect("a layer outlives its voices")
    }
}
