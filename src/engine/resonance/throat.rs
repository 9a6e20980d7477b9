//! The vocal tract: a tube whose resonances, the formants, follow the vowel and the singer's size.
//!
//! Its response has poles only, so the formants' frequencies decide their levels too. They are its partial fractions.

use super::{Mode, Resonance};
use crate::dsp::curve::through;
use realfft::num_complex::Complex32;

pub const CORNERS_HZ: [f32; 2] = [1400.0, 12_000.0];

/// For bass, tenor, alto and soprano, and for oo, oh, ah, eh and ee: the first five formants. They are those of the
/// Csound manual's table, with the men's highest spread as in a choir, where nobody sings with a soloist's ring.
const FORMANTS_HZ: [[[f32; 5]; 5]; 4] = [
    [
        [350.0, 600.0, 2400.0, 2900.0, 3700.0],
        [400.0, 750.0, 2400.0, 2850.0, 3700.0],
        [600.0, 1040.0, 2450.0, 2850.0, 3700.0],
        [400.0, 1620.0, 2400.0, 3000.0, 3700.0],
        [250.0, 1750.0, 2600.0, 3200.0, 3800.0],
    ],
    [
        [350.0, 600.0, 2650.0, 3100.0, 3950.0],
        [400.0, 800.0, 2600.0, 3050.0, 3950.0],
        [650.0, 1080.0, 2650.0, 3050.0, 3950.0],
        [400.0, 1700.0, 2600.0, 3250.0, 3950.0],
        [290.0, 1870.0, 2800.0, 3350.0, 4000.0],
    ],
    [
        [325.0, 700.0, 2530.0, 3500.0, 4950.0],
        [450.0, 800.0, 2830.0, 3500.0, 4950.0],
        [800.0, 1150.0, 2800.0, 3500.0, 4950.0],
        [400.0, 1600.0, 2700.0, 3300.0, 4950.0],
        [350.0, 1700.0, 2700.0, 3700.0, 4950.0],
    ],
    [
        [325.0, 700.0, 2700.0, 3800.0, 4950.0],
        [450.0, 800.0, 2830.0, 3800.0, 4950.0],
        [800.0, 1150.0, 2900.0, 3900.0, 4950.0],
        [350.0, 2000.0, 2800.0, 3600.0, 4950.0],
        [270.0, 2140.0, 2950.0, 3900.0, 4950.0],
    ],
];
/// Above those, the formants are a plain tube's: odd multiples of half this spacing, for a bass and for a soprano.
const SPACINGS_HZ: [f32; 2] = [930.0, 1150.0];
const FORMANTS: usize = 12;
/// A mouth beams its treble at the listener. In dB against Hz.
const BEAMING_DB: [[f32; 2]; 2] = [[3000.0, 0.0], [7000.0, 7.0]];

/// The voice in the middle of whose range a note lies, from 0 for a bass to 3 for a soprano.
pub fn voice_for(note: f32) -> f32 {
    through(&[[49.0, 0.0], [57.0, 1.0], [65.0, 2.0], [72.0, 3.0]], note)
}

pub fn resonance(voice: f32, vowel: f32, pitch_hz: f32) -> Resonance {
    let spacing_hz = SPACINGS_HZ[0] + (SPACINGS_HZ[1] - SPACINGS_HZ[0]) * voice / 3.0;
    // A singer opens the jaw to keep the first formant above the note.
    let mut least_hz = (1.05 * pitch_hz).min(1200.0);
    let poles: [Complex32; FORMANTS] = std::array::from_fn(|k| {
        let hz =
            if k < 5 { formant_hz(voice, vowel, k) } else { (k as f32 + 0.5) * spacing_hz }.max(least_hz);
        least_hz = hz + 200.0;
        Complex32::new(-(32.0 + 0.012 * hz + 1.8e-6 * hz * hz), hz)
    });
    let mode = |(k, &pole): (usize, &Complex32)| {
        let others = poles.iter().enumerate().filter(|&(other, _)| other != k);
        let through_others: Complex32 =
            others.map(|(_, other)| other.norm_sqr() / ((pole - other) * (pole - other.conj()))).product();
        let residue = through_others * pole.norm_sqr() / (pole - pole.conj());
        let gain = beyond(pole.im / spacing_hz) * 10f32.powf(through(&BEAMING_DB, pole.im) / 20.0);
        Mode { hz: pole.im, width_hz: -pole.re, gain: residue * gain / -pole.re }
    };
    poles.iter().enumerate().map(mode).collect()
}

/// Between the table's voices and vowels.
fn formant_hz(voice: f32, vowel: f32, formant: usize) -> f32 {
    let between = |place: f32, last: usize, hz: &dyn Fn(usize) -> f32| {
        let first = (place as usize).min(last - 1);
        hz(first) + (hz(first + 1) - hz(first)) * (place - first as f32)
    };
    between(voice, 3, &|voice| between(4.0 * vowel, 4, &|vowel| FORMANTS_HZ[voice][vowel][formant]))
}

/// The gain that all the formants beyond [`FORMANTS`] give together, at a frequency in spacings.
fn beyond(place: f32) -> f32 {
    const TAKEN_SINGLY: usize = 2 * FORMANTS;
    let near: f32 = (FORMANTS..TAKEN_SINGLY).map(|k| 1.0 - (place / (k as f32 + 0.5)).powi(2)).product();
    let share = (place / TAKEN_SINGLY as f32).powi(2);
    (share * TAKEN_SINGLY as f32 * (1.0 + share / 6.0)).exp() / near
}
