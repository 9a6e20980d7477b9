//! What only arithmetic makes: frequency modulation, waveshaping, and spectra drawn by rule.

use super::Formula::{Levels, Wave};
use super::{Table, between, chance, lowpass, peak};
use std::f32::consts::{PI, TAU};

pub const TABLES: &[Table] = &[
    ("fm", 128, Wave(|t, x| (TAU * t + 6.0 * x * sine(2.0 * t)).sin())),
    (
        "fm_bass",
        64,
        Wave(|t, x| (TAU * t + x * (3.0 * sine(t) + 1.2 * x * sine(3.0 * t + 0.3 * sine(t)))).sin()),
    ),
    ("fm_bell", 64, Wave(|t, x| 0.6 * sine(t) + (2.0 * TAU * t + 4.0 * x * sine(7.0 * t)).sin())),
    (
        "tine",
        64,
        Wave(|t, x| {
            (TAU * t + 1.8 * x * sine(t)).sin() + 0.4 * (TAU * t + 1.2 * x * x * sine(14.0 * t)).sin()
        }),
    ),
    ("fold", 128, Wave(|t, x| ((1.2 + 14.0 * x) * sine(t)).sin())),
    ("resonant", 96, Wave(resonant)),
    ("stairs", 32, Wave(stairs)),
    ("partials", 64, Levels(|h, x| 0.5 / (h * h) + (-(h - 1.0 - 15.0 * x).powi(2) * 2.0).exp())),
    (
        "primes",
        32,
        Levels(|h, x| if is_prime(h as u32) { lowpass(h, 3.0 * 30f32.powf(x), 2) / h.sqrt() } else { 0.0 }),
    ),
    ("glass", 32, Levels(glass)),
    (
        "ripple",
        96,
        Levels(|h, x| (0.03 + (PI * (3.0 * h.ln() / 2f32.ln() / 2.0 - 2.0 * x)).cos().powi(4)) / h.powf(0.8)),
    ),
    ("rubble", 64, Levels(rubble)),
];

fn sine(turns: f32) -> f32 {
    (TAU * turns).sin()
}

/// A ringing sine that is started every cycle and faded out along it, as in phase-distortion synthesis.
fn resonant(t: f32, x: f32) -> f32 {
    (1.0 - t) * (1.0 - (TAU * t * 20f32.powf(x)).cos())
}

/// A sine held in ever fewer steps, from 64 to 3.
fn stairs(t: f32, x: f32) -> f32 {
    let steps = (64.0 * (3.0f32 / 64.0).powf(x)).round();
    sine((t * steps).floor() / steps + 0.5 / steps)
}

/// Counting 1.
fn is_prime(n: u32) -> bool {
    (2..=n.isqrt()).all(|factor| !n.is_multiple_of(factor))
}

/// Only the squares, which are the modes of a thin bar, with the emphasis moving up them.
fn glass(h: f32, x: f32) -> f32 {
    let mode = h.sqrt();
    if mode.fract() == 0.0 {
        (0.3 + peak(mode, 1.0 + 5.0 * x, 0.9)) / mode * lowpass(mode, 2.0 + 6.0 * x, 2)
    } else {
        0.0
    }
}

/// Eight random spectra, one melting into the next, over a steady fundamental.
fn rubble(h: f32, x: f32) -> f32 {
    let draws: [_; 8] = std::array::from_fn(|draw| [chance(h, 1 + draw as u32).powi(4)]);
    if h == 1.0 { 0.5 } else { between(&draws, x)[0] / h.powf(0.75) }
}
