//! What the layers send to the rooms in one block.

use super::ReverbSend;
use crate::dsp::ramp::{Line, smoothstep};
use crate::dsp::units::equal_power;
use crate::dsp::{Frame, Timing};
use crate::engine::plan::{MAX_FRAMES, Stereo};
use crate::param::{Input, Reverb, Values};
use crate::synth::link::LAYERS;
use crate::synth::mix::LayerViews;
use std::mem::take;

/// How long a send takes to move from one room to another, and to open or close.
const MOVE_S: f32 = 0.02;

/// One block's sends, by the place of the layer whose room they go to.
pub struct Sends {
    blocks: Vec<Stereo>,
    /// Which of them are not silent.
    is_used: [bool; LAYERS],
}

impl Sends {
    pub fn new() -> Self {
        Self { blocks: vec![[[0.0; 2]; MAX_FRAMES]; LAYERS], is_used: [false; _] }
    }

    /// Sends a layer's block to its room, and leaves the dry share in `bus`.
    pub fn split(&mut self, timing: Timing, values: &Values, reverb: &mut ReverbSend, bus: &mut [Frame]) {
        let (step, was_engaged) = (timing.block_s() / MOVE_S, reverb.engaged > 0.0);
        reverb.engaged = (reverb.engaged + if reverb.unit.is_some() { step } else { -step }).clamp(0.0, 1.0);
        if !was_engaged && reverb.unit.is_none() {
            (reverb.destination, reverb.shares) = (None, [0.0; _]);
            return;
        }
        let [dry, wet] = equal_power(values[Reverb::Mix] * smoothstep(reverb.engaged));
        let (dry, wet) = (reverb.dry.to(dry, timing.frames), reverb.wet.to(wet, timing.frames));
        for (place, (send, share)) in self.blocks.iter_mut().zip(&mut reverb.shares).enumerate() {
            let (from, direction) = (*share, if reverb.destination == Some(place) { 1.0 } else { -1.0 });
            *share = (from + direction * step).clamp(0.0, 1.0);
            if from > 0.0 || *share > 0.0 {
                self.is_used[place] = true;
                let share = Line::between(from, *share, timing.frames);
                for (n, (sum, frame)) in send.iter_mut().zip(&*bus).enumerate() {
                    *sum = [0, 1].map(|side| sum[side] + share.at(n) * wet.at(n) * frame[side]);
                }
            }
        }
        bus.iter_mut().enumerate().for_each(|(n, frame)| *frame = frame.map(|sample| sample * dry.at(n)));
    }

    /// Sends the live input to the rooms of the sounds that ask for it.
    pub fn add_input(&mut self, layers: &mut LayerViews, input: &[f32]) {
        for (_, layer) in layers.iter_mut() {
            let reverb = &mut layer.strip.reverb;
            let level = if layer.current_in.is_some() && reverb.unit.is_some() {
                layer.values[Input::Reverb]
            } else {
                0.0
            };
            let (is_off, level) = (reverb.input.stays_zero(level), reverb.input.to(level, input.len()));
            if let (false, Some(destination)) = (is_off, reverb.destination) {
                self.is_used[destination] = true;
                for (n, (sum, sample)) in self.blocks[destination].iter_mut().zip(input).enumerate() {
                    *sum = sum.map(|side| side + level.at(n) * sample);
                }
            }
        }
    }

    /// Adds every room's return to `out`, and empties the sends.
    pub fn reverberate(
        &mut self,
        timing: Timing,
        layers: &mut LayerViews,
        rooms: &[Stereo],
        out: &mut [Frame],
    ) {
        for (place, layer) in layers.iter_mut() {
            if let Some(unit) = &mut layer.strip.reverb.unit {
                unit.process(
                    timing,
                    layer.values,
                    layer.fade_gain,
                    &self.blocks[place][..timing.frames],
                    rooms,
                    out,
                );
            }
        }
        let used = self
            .blocks
            .iter_mut()
            .zip(&mut self.is_used)
            .filter_map(|(block, is_used)| take(is_used).then_some(block));
        used.for_each(|block| block.fill([0.0; 2]));
    }
}
