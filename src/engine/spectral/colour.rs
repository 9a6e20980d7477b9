//! Turns the parameters that act on partials into the sums of pitches and levels that a backend does.

use super::Direction;
use super::plan::{Bank, MIDDLE_PITCH};
use crate::dsp::Timing;
use crate::dsp::units::{DOUBLING_DB, db_to_gain};
use crate::param::{Partials, Spectral};

/// No partial sounds above this, nor near half the rate.
const CEILING_HZ: f64 = 22_000.0;

/// Fills in what is made of the partials of source `i`.
pub(super) fn colour(bank: Bank, timing: Timing, direction: &Direction, i: usize) -> Bank {
    let (value, shape) = (|row| direction.value(row), |row| direction.shape(row));
    let (own, other) = (direction.sources[i].summary(), direction.sources[1 - i].summary());
    let (share, settings) = (direction.shares()[i], direction.unison.settings);
    let transposition = direction.unison.hz.log2() as f32 - MIDDLE_PITCH;
    let (keep, tilt) = (shape(Partials::KeepFormants), shape(Partials::Tilt) / DOUBLING_DB);
    let imprint = if i == 0 {
        1.0 - share * (1.0 - value(Spectral::Imprint))
    } else {
        (1.0 - share) * (1.0 - value(Spectral::Imprint))
    };
    Bank {
        hop_s: own.hop_s,
        travel_s: direction.transport(timing, &direction.sources[i]).step as f32 * own.seconds(),
        thinning: 2.0 * db_to_gain(100.0 * (1.0 - shape(Partials::Thin)).powi(2)),
        root: own.root,
        stretch: shape(Partials::Stretch),
        shift: (1.0 - share) * (other.root - own.root),
        keep,
        envelope_shift: keep * transposition - shape(Partials::Formant) / 12.0,
        imprint,
        imprint_spread: if i == 0 { settings.shape.other_share } else { 0.0 },
        tilt,
        // An octave up, half as many partials lie under a formant that stays where it is.
        tilt_level: own.level_for(tilt * (1.0 + shape(Partials::Stretch)))
            + 0.5 * keep * transposition.clamp(-2.0, 2.0),
        ceiling: (CEILING_HZ.min(0.47 * timing.rate()) / settings.sharpest()).log2() as f32 - transposition,
        ..bank
    }
}
