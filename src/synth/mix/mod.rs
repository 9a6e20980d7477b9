//! The CPU stage. Each layer's voices go through their filters and amps, its effects, and its part's level and pan.
//! Then all share the reverb, the master EQ and the limiter. A layer that is silent costs nothing.

mod amps;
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

use super::link::LAYERS;
use crate::dsp::effects::equalizer::Equalizer;
use crate::dsp::limiter::Limiter;
use crate::dsp::ramp::Line;
use crate::dsp::units::{db_to_gain, pan_gains};
use crate::dsp::{Frame, Timing};
use crate::engine::Plan;
use crate::engine::plan::{MAX_FRAMES, Output};
use crate::param::{PartOutput, Sympathy, Transport, Values};
use amps::Amps;
use click::Click;
use reverb::Sends;

/// A sample past this (+80 dBFS) is a fault. It is kept out of the effects, which would remember it.
const BLAST: f32 = 1e4;

pub struct Mixer {
    timing: Timing,
    amps: Amps,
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
    pub fn new(timing: Timing) -> Self {
        let limiter = Limiter::new(timing.rate());
        Self {
            timing,
            amps: Amps::new(timing),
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

    /// `input` is the block's live input, and `settings` are the instrument's own.
    pub fn mix(
        &mut self,
        mix: &MixPlan,
        rendered: &Output,
        input: &[f32],
        layers: &mut LayerViews,
        settings: &Values,
        out: &mut [Frame],
    ) {
        let timing = self.timing;
        out.fill([0.0; 2]);
        self.other_blocks().for_each(|block| block.fill([0.0; 2]));
        self.overheard.fill(0.0);
        self.sends.add_input(layers, input);
        self.amps.begin_block(mix);
        reverb::route_sends(layers);
        let mut is_heard = [false; LAYERS];
        for (place, &mut LayerView { ref mut strip, values, tempo_bpm, part, .. }) in layers.iter_mut() {
            if mix.clears_tails {
                strip.clear_tails();
            }
            let mut voices = mix.voices.iter().filter(|voice| voice.layer == place);
            is_heard[place] = strip.effects.rings_on() || voices.clone().next().is_some();
            if !is_heard[place] {
                strip.reverb.settle();
                strip.pair = None;
                continue;
            }
            let bus = &mut [[0.0; 2]; MAX_FRAMES][..timing.frames];
            strip.routing.advance(timing, values, voices.any(|voice| !voice.fresh));
            self.amps.sum(timing, mix, rendered, place, &strip.routing, bus);
            self.faults += drop_faults(bus);
            strip.effects.process(timing, values, tempo_bpm, input, bus);
            place_part(mix.layer_gains[place], mix.layer_pans[place], bus);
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
        (0..LAYERS).filter(|&place| !is_heard[place]).for_each(|place| self.amps.skip(place));
        match &mut self.stems {
            None => self.sends.reverberate(timing, layers, rendered, out),
            Some(stems) => {
                self.sends.reverberate(timing, layers, rendered, stems.block(REVERB_STEM));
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

/// The gains and pans are those at the block's start and end.
fn place_part(gains: [f32; 2], pans: [f32; 2], bus: &mut [Frame]) {
    let [from, to] = [0, 1].map(|end| pan_gains(pans[end]).map(|gain| gain * gains[end]));
    let lines = [0, 1].map(|side| Line::between(from[side], to[side], bus.len()));
    bus.iter_mut()
        .enumerate()
        .for_each(|(n, frame)| *frame = [frame[0] * lines[0].at(n), frame[1] * lines[1].at(n)]);
}
