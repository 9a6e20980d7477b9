//! The violin family's bodies, from the force on the bridge to the sound.
//!
//! Each has a few low modes that every good instrument shares: the air's, and those of the wood. Above them the modes
//! differ from one instrument to the next, and only their outline is typical, with the bridge's hill near its top.

use super::plan::RESONANCE_MODES;
use super::{Mode, Resonance};
use crate::dsp::curve::through;
use crate::dsp::random::{bipolar, hash};
use crate::dsp::units::db_to_gain;

pub const CORNERS_HZ: [f32; 2] = [2200.0, 12_000.0];

/// A mode's frequency over its bandwidth.
const QUALITY: f32 = 26.0;
/// How far the upper modes stray from their outline: in dB, and as a share of the way to their neighbours.
const STRAY_DB: f32 = 4.5;
const STRAY_PLACE: f32 = 0.35;

pub struct Body {
    /// In Hz, each with its height. The sign says whether it pushes or pulls the air.
    signature: &'static [[f32; 2]],
    /// The upper modes' heights in dB against Hz, from the first of them to the last.
    outline: &'static [[f32; 2]],
}

pub const VIOLIN: Body = Body {
    signature: &[[278.0, -0.75], [405.0, 0.25], [465.0, 1.0], [540.0, 1.15]],
    outline: &[
        [650.0, -9.0],
        [950.0, -1.0],
        [1550.0, -8.0],
        [2400.0, 2.0],
        [3300.0, 1.0],
        [5000.0, -7.0],
        [13_000.0, -20.0],
    ],
};
pub const VIOLA: Body = Body {
    signature: &[[228.0, -0.7], [335.0, 0.3], [385.0, 1.1], [445.0, 1.0]],
    outline: &[
        [540.0, -6.0],
        [700.0, -2.0],
        [950.0, -8.0],
        [1700.0, 0.0],
        [2900.0, 0.0],
        [4500.0, -9.0],
        [12_000.0, -23.0],
    ],
};
pub const CELLO: Body = Body {
    signature: &[[103.0, -0.6], [150.0, 0.4], [174.0, 1.1], [202.0, 0.9]],
    outline: &[
        [255.0, -7.0],
        [410.0, 1.0],
        [640.0, -5.0],
        [950.0, 0.0],
        [1300.0, -6.0],
        [1900.0, 2.0],
        [2700.0, -1.0],
        [4200.0, -11.0],
        [10_000.0, -25.0],
    ],
};
pub const DOUBLE_BASS: Body = Body {
    signature: &[[62.0, -0.7], [98.0, 1.1], [118.0, 0.6], [150.0, 0.8]],
    outline: &[
        [185.0, -4.0],
        [400.0, -1.0],
        [560.0, -5.0],
        [850.0, 0.0],
        [1400.0, -4.0],
        [2600.0, -12.0],
        [7000.0, -27.0],
    ],
};

/// An orchestra's strings, each with the lowest note that it is given.
pub fn section() -> Vec<(f32, Resonance)> {
    [(0.0, &DOUBLE_BASS), (37.5, &CELLO), (54.5, &VIOLA), (61.5, &VIOLIN)]
        .map(|(lowest, body)| (lowest, body.resonance()))
        .into()
}

impl Body {
    pub fn resonance(&self) -> Resonance {
        let mode = |hz: f32, gain: f32| Mode { hz, width_hz: 0.5 * hz / QUALITY, gain: gain.into() };
        let (first_hz, last_hz) = (self.outline[0][0], self.outline[self.outline.len() - 1][0]);
        let count = RESONANCE_MODES - self.signature.len();
        let upper = (0..count).map(|k| {
            let draw = |which: u32| bipolar(hash(hash(first_hz as u32 + which) ^ k as u32));
            let hz =
                first_hz * (last_hz / first_hz).powf((k as f32 + STRAY_PLACE * draw(0)) / (count - 1) as f32);
            mode(hz, db_to_gain(through(self.outline, hz) + STRAY_DB * draw(1)).copysign(draw(2)))
        });
        self.signature.iter().map(|&[hz, gain]| mode(hz, gain)).chain(upper).collect()
    }
}
