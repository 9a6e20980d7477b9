//! A brass instrument's bell. It reflects the low harmonics back into the tube and lets the high ones out, so the sound
//! is strongest at the bell's cutoff, whatever the note.

use super::{Mode, Resonance};

/// Blown hard, the wave steepens on its way down the tube, so brass brightens more than anything else.
pub const CORNERS_HZ: [f32; 2] = [500.0, 6000.0];

/// The tuba, the trombone and the trumpet: the lowest note that each is given, and its bell's cutoff.
const BELLS_HZ: [[f32; 2]; 3] = [[0.0, 260.0], [42.5, 560.0], [61.5, 1150.0]];
/// Broad modes that together rise to the cutoff and stay level above it. Each has its frequency as a multiple of the
/// cutoff, its half bandwidth as a share of that, and its gain.
const SHAPE: [[f32; 3]; 4] = [[1.0, 0.28, 1.0], [1.9, 0.25, -1.0], [3.4, 0.3, 0.9], [6.5, 0.4, -0.7]];

pub fn section() -> Vec<(f32, Resonance)> {
    let bell = |cutoff_hz: f32| {
        let mode = |[place, width, gain]: [f32; 3]| Mode {
            hz: place * cutoff_hz,
            width_hz: width * place * cutoff_hz,
            gain: gain.into(),
        };
        SHAPE.into_iter().map(mode).collect()
    };
    BELLS_HZ.map(|[lowest, cutoff_hz]| (lowest, bell(cutoff_hz))).into()
}
