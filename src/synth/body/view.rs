//! The newest body that rings, for the screen. Its displacements come back from the backend with the audio.

use super::{BodyCue, Stock};
use crate::engine::body::plan::PICTURE_WORDS;
use crate::engine::plan::Output;
use crate::engine::{Plan, plate, springs};
use crate::formats::network::{MAX_ENTITIES, MAX_NODES};
use crate::synth::layer::Layers;
use crate::synth::score::Score;

#[derive(Clone, Copy)]
pub enum Outline {
    Grid(plate::Outline),
    Network(springs::Outline),
    /// An impulse response has no shape.
    Response,
}

#[derive(Clone)]
pub struct BodyView {
    /// With the part that plays it.
    pub outline: Option<(usize, Outline)>,
    /// A grid's displacements row by row, or four words for each mass.
    pub words: Box<[f32; PICTURE_WORDS]>,
    /// A network at rest, as far as its outline counts: the masses and then the anchors, and the springs between them.
    pub places: Box<[[f32; 3]; MAX_NODES]>,
    pub ends: Box<[[u16; 2]; MAX_ENTITIES]>,
}

impl Default for BodyView {
    fn default() -> Self {
        Self {
            outline: None,
            words: bytemuck::zeroed_box(),
            places: bytemuck::zeroed_box(),
            ends: bytemuck::zeroed_box(),
        }
    }
}

impl Outline {
    fn words(self) -> usize {
        match self {
            Self::Grid(grid) => (grid.columns * grid.rows) as usize,
            Self::Network(network) => 4 * network.masses,
            Self::Response => 0,
        }
    }
}

/// Its voice's place in the score, and its cue.
fn newest(score: &Score) -> Option<(usize, BodyCue)> {
    score
        .cues
        .iter()
        .enumerate()
        .filter_map(|(voice, cue)| Some((voice, cue.body?)))
        .max_by_key(|(_, body)| body.order)
}

pub fn ask_for_picture(score: &Score, plan: &mut Plan) {
    if let Some((voice, body)) = newest(score) {
        plan.depict(voice, body.outline.words());
    }
}

impl BodyView {
    pub fn take(&mut self, score: &Score, rendered: &Output, layers: &Layers) {
        self.outline = None;
        let Some((voice, BodyCue { outline, .. })) = newest(score) else { return };
        let layer = &layers[score.cues[voice].layer];
        self.outline = Some((layer.part, outline));
        self.words[..outline.words()].copy_from_slice(&rendered.picture[..outline.words()]);
        if let (Outline::Network(network), Some(Stock::Springs(_, models))) = (outline, &layer.body) {
            let model = &models.all()[network.model];
            self.places[..network.nodes].copy_from_slice(&model.places);
            self.ends[..network.springs].copy_from_slice(&model.ends);
        }
    }
}
