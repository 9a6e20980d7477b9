//! Each layer's bus: its voices, through its effects, at its part's level and pan.
//!
//! This is the part of the mixer that the threads share: first by packs of voices, and then by layers.

use super::amps::{Amps, Routings, packs_of};
use super::effects::Effects;
use super::{LayerViews, MixPlan, Unmixed, drop_faults};
use crate::dsp::ramp::Line;
use crate::dsp::units::pan_gains;
use crate::dsp::{Frame, Timing};
use crate::engine::plan::{Output, Stereo};
use crate::param::Values;
use crate::rt::Crew;
use crate::synth::link::LAYERS;
use arrayvec::ArrayVec;

pub struct Buses {
    pub crew: Crew,
    amps: Amps,
    /// By the layer's place.
    blocks: Vec<Stereo>,
    is_heard: [bool; LAYERS],
    /// Whether the coming block's voices have been through their filters and amps.
    is_filtered: bool,
}

/// One layer's work in a block.
struct Bus<'a> {
    place: usize,
    block: &'a mut [Frame],
    effects: &'a mut Effects,
    values: &'a Values,
    tempo_bpm: f32,
    faults: u64,
}

impl Buses {
    pub fn new(timing: Timing, crew: Crew) -> Self {
        Self {
            crew,
            amps: Amps::new(timing),
            blocks: vec![[[0.0; 2]; _]; LAYERS],
            is_heard: [false; _],
            is_filtered: false,
        }
    }

    /// A layer's last block, unless it was silent.
    pub fn heard(&mut self, place: usize) -> Option<&mut Stereo> {
        self.is_heard[place].then_some(&mut self.blocks[place])
    }

    /// Whether any helper would take part in [`Self::filter`].
    pub fn shares_filtering(&self, mix: &MixPlan) -> bool {
        self.crew.helpers_for(packs_of(mix).count()) > 0
    }

    /// Takes a block's voices through their filters and amps. That needs nothing of their layers but the routings, so the
    /// caller may do `own_work` on those while the helpers begin. Unless this is called first, [`Self::fill`] does it.
    pub fn filter(
        &mut self,
        timing: Timing,
        (mix, rendered): (&MixPlan, &Output),
        routings: &Routings,
        own_work: impl FnOnce(),
    ) {
        self.crew.keep_awake(self.crew.helpers_for(mix.layers().count()) > 0);
        self.amps.process(timing, mix, rendered, routings, &mut self.crew, own_work);
        self.is_filtered = true;
    }

    /// Returns how many samples were dropped as faults.
    pub fn fill(&mut self, timing: Timing, block: Unmixed, layers: &mut LayerViews) -> u64 {
        if !self.is_filtered {
            self.filter(
                timing,
                (block.mix, block.rendered),
                &advance_routings(timing, block.mix, layers),
                || {},
            );
        }
        self.is_filtered = false;
        self.begin_block(block.mix, layers);
        let mut buses = ArrayVec::<_, LAYERS>::new();
        for (place, (layer, block)) in layers.0.iter_mut().zip(&mut self.blocks).enumerate() {
            let Some(layer) = layer.as_mut().filter(|_| self.is_heard[place]) else {
                self.amps.skip(place);
                continue;
            };
            let (block, effects) = (&mut block[..timing.frames], &mut layer.strip.effects);
            self.amps.start_bus(place, block);
            buses.push(Bus {
                place,
                block,
                effects,
                values: layer.values,
                tempo_bpm: layer.tempo_bpm,
                faults: 0,
            });
        }
        self.crew.for_each(&mut buses, |bus| bus.process(timing, &self.amps, block));
        self.crew.keep_awake(false);
        buses.iter().map(|bus| bus.faults).sum()
    }

    fn begin_block(&mut self, mix: &MixPlan, layers: &mut LayerViews) {
        for (place, layer) in layers.iter_mut() {
            if mix.clears_tails {
                layer.strip.clear_tails();
            }
            self.is_heard[place] = layer.strip.effects.rings_on();
        }
        mix.layers().for_each(|voices| self.is_heard[voices[0].layer] = true);
    }
}

/// Moves the routing of each layer that has voices on by a block.
pub fn advance_routings(timing: Timing, mix: &MixPlan, layers: &mut LayerViews) -> Routings {
    let mut routings = [None; _];
    for voices in mix.layers() {
        routings[voices[0].layer] = layers.0[voices[0].layer].as_mut().map(|layer| {
            layer.strip.routing.advance(timing, layer.values, voices.iter().any(|voice| !voice.fresh));
            layer.strip.routing
        });
    }
    routings
}

impl Bus<'_> {
    fn process(&mut self, timing: Timing, amps: &Amps, Unmixed { mix, rendered, input, .. }: Unmixed) {
        amps.sum(mix, rendered, self.place, self.block);
        self.faults = drop_faults(self.block);
        self.effects.process(timing, self.values, self.tempo_bpm, input, self.block);
        place_part(mix.layer_gains[self.place], mix.layer_pans[self.place], self.block);
    }
}

/// The gains and pans are those at the block's start and end.
fn place_part(gains: [f32; 2], pans: [f32; 2], bus: &mut [Frame]) {
    let [from, to] = [0, 1].map(|end| pan_gains(pans[end]).map(|gain| gain * gains[end]));
    let lines = [0, 1].map(|side| Line::between(from[side], to[side], bus.len()));
    bus.iter_mut()
        .enumerate()
        .for_each(|(n, frame)| *frame = [frame[0] * lines[0].at(n), frame[1] * lines[1].at(n)]);
}
