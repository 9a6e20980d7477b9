//! A ringing body, for the screen.

use super::plan::PICTURE_WORDS;
use crate::formats::network::{MAX_ENTITIES, MAX_NODES};

#[derive(Clone, Copy)]
pub enum Outline {
    Grid(GridOutline),
    Network(NetworkOutline),
    Shape(ShapeOutline),
    /// An impulse response has no shape.
    Response,
}

/// What it takes to draw a grid from its state.
#[derive(Clone, Copy)]
pub struct GridOutline {
    pub columns: u32,
    pub rows: u32,
    /// Whether the rows follow each other along the width.
    pub turned: bool,
    pub lowest_hz: f32,
    /// The displacement of a lowest mode that is heard at full scale.
    pub full_scale: f32,
}

/// What it takes to draw a body whose picture reads its state by itself.
#[derive(Clone, Copy)]
pub struct ShapeOutline {
    pub words: usize,
    /// The points along a side, for a grid.
    pub columns: u32,
    pub lowest_hz: f32,
    /// The displacement that is heard at about full scale.
    pub full_scale: f32,
}

/// What it takes to draw a network from its model and state.
#[derive(Clone, Copy)]
pub struct NetworkOutline {
    /// Which of the sound's networks it is.
    pub model: usize,
    pub masses: usize,
    pub nodes: usize,
    pub springs: usize,
    /// The masses of the first exciter, and of the left and the right pickup.
    pub contacts: [usize; 3],
    pub lowest_hz: f32,
    /// The displacement of a lowest mode that is heard at full scale.
    pub full_scale: f32,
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
    /// How many words of the state are displacements.
    pub fn words(self) -> usize {
        match self {
            Self::Grid(grid) => (grid.columns * grid.rows) as usize,
            Self::Network(network) => 4 * network.masses,
            Self::Shape(shape) => shape.words,
            Self::Response => 0,
        }
    }
}
