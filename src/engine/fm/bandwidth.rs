//! How far up a stack's spectrum reaches, and so how much oversampling it needs.
//!
//! A modulated operator's frequency swings up by its index times the modulator's own highest frequency. Past that, the
//! Bessel functions fall by 80 dB in about 4.2 sidebands times the cube root of the index.

use super::plan::Wiring;
use crate::engine::decimator::plan::MOST_OVERSAMPLING;
use crate::param::OPERATORS;
use std::f32::consts::TAU;

const AUDIBLE_HZ: f32 = 20_000.0;
const SKIRT: f32 = 4.2;
/// From an index of 1, feedback makes a corner in the wave, and no oversampling is enough.
const STRONGEST_LOOP: f32 = 0.9;

/// An operator at its loudest.
#[derive(Clone, Copy)]
pub struct Tone {
    pub hz: f32,
    pub gain: f32,
    /// Its wave's highest harmonic, and its steepest slope over a sine's.
    pub harmonics: f32,
    pub steepness: f32,
}

fn top_hz(wiring: &Wiring, tones: &[Tone; OPERATORS]) -> f32 {
    let (mut swept_hz, mut top_hz) = ([0.0; OPERATORS], [0.0f32; OPERATORS]);
    for to in (0..OPERATORS).rev().filter(|&to| tones[to].gain > 0.0) {
        let index_of = |from: usize| TAU * wiring.depth(from, to) * tones[from].gain * tones[from].steepness;
        let (harmonics, mut hz, mut skirt_hz) = (tones[to].harmonics, tones[to].hz, 0.0);
        for (from, index) in
            (to + 1..OPERATORS).map(|from| (from, index_of(from))).filter(|&(_, index)| index > 0.0)
        {
            hz += index * swept_hz[from];
            skirt_hz += (SKIRT * (harmonics * index).cbrt() * swept_hz[from])
                .max(top_hz[from] * (100.0 * index).min(1.0));
        }
        let feedback: f32 = (0..=to).map(index_of).sum();
        if feedback > 0.0 {
            hz /= 1.0 - feedback.min(STRONGEST_LOOP);
            skirt_hz += SKIRT * feedback.cbrt() * hz;
        }
        (swept_hz[to], top_hz[to]) = (hz, harmonics * hz + skirt_hz);
    }
    (0..OPERATORS)
        .filter(|&operator| wiring.is_carrier(operator))
        .map(|operator| top_hz[operator])
        .fold(0.0, f32::max)
}

/// The least that folds nothing into hearing, as far as there is one.
pub fn oversampling(wiring: &Wiring, tones: &[Tone; OPERATORS], rate: f32) -> u32 {
    let needed = ((top_hz(wiring, tones) + AUDIBLE_HZ) / rate).ceil() as u32;
    needed.min(MOST_OVERSAMPLING as u32).next_power_of_two()
}
