//! The CPU stage. Each layer's voices go through their filters and amps, its effects, and its part's level and pan.
//! Then all share the reverb, the master EQ and the limiter. A layer that is silent costs nothing.

mod amps;
mod buses;
mod click;
mod effects;
mod eq;
mod filters;
mod layer_view;
mod outputs;
mod plan;
mod reverb;
mod revisable;
mod stems;
mod strip;
mod volume;

pub use buses::advance_routings;
pub use click::Beat;
pub use effects::{compressor_settings, delay_settings, drive_settings};
pub use eq::eq_response;
pub use filters::{FilterSettings, filter_response};
pub use layer_view::{LayerView, LayerViews};
pub use outputs::{DirectOutputs, PAIRS};
pub use plan::{BodyMix, MixPlan, VoiceMix};
pub use revisable::{Revisable, Version};
pub use stems::{REVERB_STEM, Stems};
pub use strip::Strip;
pub use volume::Volume;

use crate::dsp::effects::equalizer::Equalizer;
use crate::dsp::limiter::Limiter;
use crate::dsp::units::db_to_gain;
use crate::dsp::{Frame, Timing};
use crate::engine::Plan;
use crate::engine::plan::{MAX_FRAMES, Output, Stereo};
use crate::param::{PartOutput, Sympathy, Transport, Values};
use crate::rt::Crew;
use buses::Buses;
use click::Click;
use reverb::Sends;

/// A sample past this (+80 dBFS) is a fault. It is kept out of the effects, which would remember it.
const BLAST: f32 = 1e4;

/// A block as it comes from the backend, with what the mixer is to do with it.
#[derive(Clone, Copy)]
pub struct Unmixed<'a> {
    pub mix: &'a MixPlan,
    pub rendered: &'a Output,
    /// What the rooms answer to the sends of two blocks ago.
    pub rooms: &'a [Stereo],
    /// The live input.
    pub input: &'a [f32],
}

pub struct Mixer {
    timing: Timing,
    pub buses: Buses,
    sends: Sends,
    equalizer: Equalizer,
    limiter: Limiter,
    click: Click,
    pub direct: DirectOutputs,
    pub stems: Option<Stems>,
    /// How many samples have been dropped as faults. Any is a bug.
    pub faults: u64,
    /// The last block of the layers that do not listen to others, in mono. Those that do could otherwise feed back.
    pub overheard: [f32; MAX_FRAMES],
}

impl Mixer {
    pub fn new(timing: Timing, crew: Crew) -> Self {
        let limiter = Limiter::new(timing.rate());
        Self {
            timing,
            buses: Buses::new(timing, crew),
            sends: Sends::new(),
            equalizer: Equalizer::default(),
            limiter,
            click: Click::default(),
            direct: DirectOutputs::new(timing),
            stems: None,
            faults: 0,
            overheard: [0.0; _],
        }
    }

    pub fn delay_frames(&self) -> usize {
        self.limiter.delay_frames()
    }

    pub fn crew(&self) -> &Crew {
        &self.buses.crew
    }

    pub fn make_stems(&mut self) {
        self.stems = Some(Stems::new(self.timing, self.delay_frames()));
    }

    /// The last block of every output but the main one, and of every stem.
    pub fn other_blocks(&mut self) -> impl Iterator<Item = &mut [Frame]> {
        self.direct.blocks().chain(self.stems.iter_mut().flat_map(Stems::blocks))
    }

    pub fn add_click(&mut self, mix: &MixPlan, settings: &Values, out: &mut [Frame]) {
        if let Some(beat) = mix.click {
            self.click.strike(beat, self.limiter.delay_frames());
        }
        let out = self.direct.block(settings.choice(Transport::ClickPair), out);
        self.click.add(self.timing, db_to_gain(settings[Transport::ClickLevel]), out);
    }

    /// Adds the reverbs that are awake to the backend's plan.
    pub fn plan_rooms(&self, layers: &mut LayerViews, plan: &mut Plan) {
        reverb::plan(self.timing, layers, plan);
    }

    /// `settings` are the instrument's own.
    pub fn mix(&mut self, block: Unmixed, layers: &mut LayerViews, settings: &Values, out: &mut [Frame]) {
        let (timing, Unmixed { rooms, input, .. }) = (self.timing, block);
        out.fill([0.0; 2]);
        self.other_blocks().for_each(|block| block.fill([0.0; 2]));
        self.overheard.fill(0.0);
        self.sends.add_input(layers, input);
        reverb::route_sends(layers);
        self.faults += self.buses.fill(timing, block, layers);
        for (place, &mut LayerView { ref mut strip, values, part, .. }) in layers.iter_mut() {
            let Some(bus) = self.buses.heard(place).map(|bus| &mut bus[..timing.frames]) else {
                strip.reverb.settle();
                strip.pair = None;
                continue;
            };
            if values[Sympathy::Parts] == 0.0 {
                self.overheard
                    .iter_mut()
                    .zip(&*bus)
                    .for_each(|(sum, [left, right])| *sum += 0.5 * (left + right));
            }
            self.sends.split(timing, values, &mut strip.reverb, bus);
            let pair = values.choice(PartOutput::Pair.of(part));
            self.direct.add([strip.pair.replace(pair).unwrap_or(pair), pair], bus, out);
            self.stems.iter_mut().for_each(|stems| add(bus, stems.block(part)));
        }
        match &mut self.stems {
            None => self.sends.reverberate(timing, layers, rooms, out),
            Some(stems) => {
                self.sends.reverberate(timing, layers, rooms, stems.block(REVERB_STEM));
                add(stems.block(REVERB_STEM), out);
                stems.finish(timing, &eq::master(settings));
            }
        }
        self.faults += drop_faults(out);
        self.equalizer.process(timing, &eq::master(settings), out);
        self.limiter.process(out);
        self.direct.limit();
    }
}

fn add(bus: &[Frame], out: &mut [Frame]) {
    out.as_flattened_mut().iter_mut().zip(bus.as_flattened()).for_each(|(sum, sample)| *sum += sample);
}

/// Returns how many there were.
fn drop_faults(frames: &mut [Frame]) -> u64 {
    let drop = |sample: &mut f32| {
        let is_valid = sample.abs() <= BLAST;
        *sample = if is_valid { *sample } else { 0.0 };
        u64::from(!is_valid)
    };
    frames.as_flattened_mut().iter_mut().map(drop).sum()
}
