//! The sounds that are alive, as the mixer sees them.

use super::Strip;
use crate::param::Values;
use crate::synth::link::LAYERS;

pub struct LayerView<'a> {
    pub strip: &'a mut Strip,
    /// As modulated for the part.
    pub values: &'a Values,
    pub tempo_bpm: f32,
    /// 1, or less while the layer fades out.
    pub fade_gain: f32,
    pub part: usize,
    /// The part whose new notes get this sound, unless another has replaced it.
    pub current_in: Option<usize>,
}

/// Each layer at its place.
pub struct LayerViews<'a>(pub [Option<LayerView<'a>>; LAYERS]);

impl<'a> LayerViews<'a> {
    pub fn iter_mut(&mut self) -> impl Iterator<Item = (usize, &mut LayerView<'a>)> {
        self.0.iter_mut().enumerate().filter_map(|(place, layer)| Some((place, layer.as_mut()?)))
    }
}
