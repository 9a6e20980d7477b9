//! What the mixer is to do with one block: the CPU's counterpart of the backend's plan.

use super::filters::FilterSettings;
use crate::engine::body::Outline;
use crate::engine::plan::{BODY_SLOTS, MAX_FRAMES};
use crate::synth::link::LAYERS;

/// One voice's block. A body that a part shares is a voice of its own, whose amp is closed.
pub struct VoiceMix {
    /// Under this number the mixer keeps its signal state.
    pub slot: usize,
    /// Where the backend's output has its audio.
    pub row: usize,
    pub layer: usize,
    /// The voice's first block: whatever state the slot holds is another note's.
    pub fresh: bool,
    /// The gain of each frame.
    pub amp: [f32; MAX_FRAMES],
    /// At the block's start and end, from -1 to 1.
    pub pan: [f32; 2],
    pub filters: FilterSettings,
    /// The octaves by which the row's modulator swings their cutoff, at the block's start and end.
    pub cutoff_swing: [f32; 2],
    /// Whether its oscillators can have DC, as FM has whenever a sideband falls on 0 Hz.
    pub has_dc: bool,
    pub body: Option<BodyMix>,
}

/// A body that rings in the block.
#[derive(Clone, Copy)]
pub struct BodyMix {
    /// At the block's start and end.
    pub gain: [f32; 2],
    /// How many rows, from the voice's own on, add up to its audio.
    pub slices: usize,
    /// For the screen, which shows the body of the highest `order`.
    pub outline: Outline,
    pub order: u64,
    pub version: super::Version,
}

pub struct MixPlan {
    pub voices: Vec<VoiceMix>,
    /// Each layer's gain at the block's start and end.
    pub layer_gains: [[f32; 2]; LAYERS],
    pub layer_pans: [[f32; 2]; LAYERS],
    /// Every tail is to fade out.
    pub clears_tails: bool,
    pub click: Option<super::Beat>,
}

impl MixPlan {
    pub fn new() -> Self {
        Self {
            voices: Vec::with_capacity(BODY_SLOTS),
            layer_gains: [[0.0; 2]; LAYERS],
            layer_pans: [[0.0; 2]; LAYERS],
            clears_tails: false,
            click: None,
        }
    }

    /// The voices of each layer that has any.
    pub fn layers(&self) -> impl Iterator<Item = &[VoiceMix]> {
        self.voices.chunk_by(|a, b| a.layer == b.layer)
    }
}
