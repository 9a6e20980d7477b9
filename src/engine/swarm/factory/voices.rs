//! Voices: a source that falls with frequency, under a throat's resonances.

use super::Formula::{Harmonics, Levels};
use super::{Table, between, lowpass, peak};
use crate::dsp::filter::VOWELS_HZ;

pub const TABLES: &[Table] = &[
    ("vowels", 65, Harmonics(|h, x| formants(130.0 * h, between(&VOWELS_HZ, x)) + 0.5 / h.powf(1.5))),
    ("choir", 33, Levels(choir)),
    ("glottis", 32, Levels(|h, x| lowpass(h, 2.0 * 25f32.powf(x), 1) / h.powf(0.9))),
    ("throat", 64, Levels(throat)),
    ("growl", 64, Levels(growl)),
];

fn formants(hz: f32, centres_hz: [f32; 3]) -> f32 {
    centres_hz
        .iter()
        .zip([1.0, 0.55, 0.3])
        .map(|(centre_hz, gain)| gain * peak(hz, *centre_hz, 70.0 + 0.03 * centre_hz))
        .sum()
}

/// A section singing middle C opens from a hum through "oo" and "oh" to "ah". No two throats agree, so the peaks are wide.
fn choir(h: f32, x: f32) -> f32 {
    // Two formants, the second's gain, and that of the ring near 3 kHz that trained voices have.
    const MOUTHS: [[f32; 4]; 4] = [
        [250.0, 1000.0, 0.03, 0.01],
        [330.0, 750.0, 0.2, 0.02],
        [480.0, 850.0, 0.5, 0.06],
        [720.0, 1120.0, 0.7, 0.16],
    ];
    let ([first_hz, second_hz, second, ring], hz) = (between(&MOUTHS, x), 261.6 * h);
    let mouth =
        peak(hz, first_hz, 140.0) + second * peak(hz, second_hz, 150.0) + ring * peak(hz, 2950.0, 400.0);
    mouth + 0.45 / (h * h) + 0.15 * ring * peak(hz, 8000.0, 2500.0) / h.sqrt()
}

/// Overtone singing: a pressed drone, and one sharp resonance that picks out harmonics 6 to 13.
fn throat(h: f32, x: f32) -> f32 {
    0.5 * lowpass(h, 4.0, 1) / h.sqrt() + 0.9 * peak(h, 6.0 + 7.0 * x, 0.45)
}

/// A bass at 55 Hz saying "yoi".
fn growl(h: f32, x: f32) -> f32 {
    let centres_hz = between(
        &[[250.0, 500.0, 1500.0], [620.0, 950.0, 2400.0], [420.0, 1700.0, 2600.0], [260.0, 2400.0, 3300.0]],
        x,
    );
    1.2 / h.powf(1.2) + 0.5 * formants(55.0 * h, centres_hz) * (1.0 + 0.5 * (h % 2.0))
}
