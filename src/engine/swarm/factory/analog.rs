//! What analogue oscillators and filters make.

use super::Formula::{Harmonics, Levels, Wave};
use super::{Table, lowpass};
use realfft::num_complex::Complex;
use std::f32::consts::PI;

pub const TABLES: &[Table] = &[
    ("saw", 1, Harmonics(|h, _| 1.0 / h)),
    ("sine", 1, Harmonics(|h, _| sine(h))),
    ("square", 1, Harmonics(|h, _| square(h))),
    ("triangle", 1, Harmonics(|h, _| triangle(h))),
    ("basic", 4, Harmonics(basic)),
    ("pulse", 64, Harmonics(|h, x| (h * PI * (0.5 - 0.47 * x)).sin().powi(2) / h)),
    ("bright", 256, Harmonics(|h, x| lowpass(h, 1.5 * 400f32.powf(x), 2) / h)),
    ("hollow", 64, Harmonics(|h, x| lowpass(h, 1.5 * 200f32.powf(x), 2) * square(h))),
    ("skew", 64, Harmonics(skew)),
    ("octaves", 16, Harmonics(octaves)),
    ("sync", 128, Wave(sync)),
    ("squelch", 96, Levels(squelch)),
];

fn sine(h: f32) -> f32 {
    if h == 1.0 { 1.0 } else { 0.0 }
}

fn square(h: f32) -> f32 {
    h % 2.0 / h
}

fn triangle(h: f32) -> f32 {
    h % 2.0 * (2.0 - h % 4.0) / (h * h)
}

/// Sine, triangle, saw and square, at about the same peak.
fn basic(h: f32, x: f32) -> f32 {
    [sine(h), 0.81 * triangle(h), 0.64 / h, 1.08 * square(h)][(x * 3.0).round() as usize]
}

/// A triangle that leans until it is a saw.
fn skew(h: f32, x: f32) -> f32 {
    let rise = 0.5 * 0.01f32.powf(x);
    (h * PI * rise).sin() / (h * h * rise * (1.0 - rise))
}

/// A saw that is joined by saws one, two and three octaves up, as from an organ's dividers.
fn octaves(h: f32, x: f32) -> f32 {
    let saws = (0..4).filter(|octave| (h as u32).is_multiple_of(1 << octave));
    saws.map(|octave| (3.0 * x + 1.0 - octave as f32).clamp(0.0, 1.0) * 1.5f32.powi(octave) / h).sum::<f32>()
        / (1.0 + x)
}

/// A saw that runs up to three octaves fast and restarts every cycle.
fn sync(t: f32, x: f32) -> f32 {
    1.0 - 2.0 * (t * 8f32.powf(x)).fract()
}

/// A saw through a resonant low-pass that opens by five octaves.
fn squelch(h: f32, x: f32) -> f32 {
    let ratio = Complex::new(0.0, h / (2.0 * 32f32.powf(x)));
    1.0 / (h * (ratio * ratio + 0.12 * ratio + 1.0).norm())
}
