//! An object as a list of modes, and that list as a backend's table.

use super::plan::{GROUP_MODES, ModeGroup};
use crate::engine::{Asset, Assets};
use anyhow::Result;
use std::sync::Arc;

/// The fields are those of a [`ModeGroup`].
#[derive(Clone, Copy, Debug, Default)]
pub struct Mode {
    pub frequency: f32,
    pub loss: f32,
    pub waves: f32,
    pub phase: f32,
    pub sides: [f32; 2],
}

impl Mode {
    /// How strongly a force at a place from 0 to 1 moves it.
    pub fn shape(&self, place: f32) -> f32 {
        (std::f32::consts::TAU * (self.phase + place * self.waves)).cos()
    }
}

pub fn table(modes: &[Mode]) -> Vec<ModeGroup> {
    let group = |modes: &[Mode]| {
        let filler = Mode { frequency: 1.0, loss: 1e3, ..Mode::default() };
        let row = |field: fn(&Mode) -> f32| std::array::from_fn(|i| field(modes.get(i).unwrap_or(&filler)));
        ModeGroup {
            frequency: row(|mode| mode.frequency),
            logarithm: row(|mode| mode.frequency.ln()),
            loss: row(|mode| mode.loss),
            waves: row(|mode| mode.waves),
            phase: row(|mode| mode.phase),
            left: row(|mode| mode.sides[0]),
            right: row(|mode| mode.sides[1]),
        }
    };
    modes.chunks(GROUP_MODES).map(group).collect()
}

/// The place at which a model has the levels that it was given.
pub const USUAL_PLACE: f32 = 0.4;

pub struct Model {
    /// From the lowest up, as multiples of the note.
    pub modes: Vec<Mode>,
    pub table: Arc<Asset>,
    /// The frequency of the mode that a bow is to feed, and the one that the mallet is chosen for.
    pub bowed: f32,
    pub struck: f32,
    /// Of the mode that lasts longest.
    pub least_loss: f32,
}

impl Model {
    /// Makes all the modes together as loud as one of gain 1, at the usual place.
    pub fn new(mut modes: Vec<Mode>, struck: f32, assets: &Assets) -> Result<Self> {
        modes.sort_by(|a, b| a.frequency.total_cmp(&b.frequency));
        // What a mode gives in its first tenth of a second, from a mallet that reaches 12 times its own frequency.
        let power = |mode: &Mode| {
            let sides = mode.sides.iter().map(|side| 0.5 * side * side).sum::<f32>();
            sides * mode.shape(USUAL_PLACE).powi(2)
                / (1.0 + 0.02 * mode.loss)
                / (1.0 + (mode.frequency / (12.0 * struck)).powi(4))
        };
        let gain = modes.iter().map(power).sum::<f32>().sqrt().recip();
        modes.iter_mut().for_each(|mode| mode.sides = mode.sides.map(|side| gain * side));
        let strongest = modes.iter().map(power).fold(0.0, f32::max);
        let bowed =
            modes.iter().find(|mode| power(mode) > 0.2 * strongest).map_or(1.0, |mode| mode.frequency);
        let least_loss = modes.iter().map(|mode| mode.loss).fold(f32::MAX, f32::min);
        let table = assets.add(bytemuck::cast_slice(&table(&modes)).to_vec())?;
        Ok(Self { modes, table, bowed, struck, least_loss })
    }
}
