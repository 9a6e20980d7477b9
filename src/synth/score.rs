//! What the mixer is to do with one block: the CPU's counterpart of the backend's plan.

use super::layer::LAYERS;
use crate::engine::plan::{MAX_FRAMES, VOICE_SLOTS};

/// One voice's block.
pub struct Cue {
    /// The voice's place in the pool, under which the mixer keeps its signal state.
    pub slot: usize,
    pub layer: usize,
    /// The voice's first block: whatever state the slot holds is another note's.
    pub fresh: bool,
    /// The gain of each frame.
    pub amp: [f32; MAX_FRAMES],
}

pub struct Score {
    /// In the order of the plan's voices.
    pub cues: Vec<Cue>,
    /// Each layer's gain at the block's start and end.
    pub layer_gains: [[f32; 2]; LAYERS],
}

impl Score {
    pub fn new() -> Self {
        Self { cues: Vec::with_capacity(VOICE_SLOTS), layer_gains: [[0.0; 2]; LAYERS] }
    }
}
