//! The factory wavetables, each a formula of its position from 0 to 1.

use super::plan::CYCLE;
use super::wavetable::{Spectrum, analyse};
use realfft::num_complex::Complex32;
use std::f32::consts::{PI, TAU};

enum Formula {
    /// The amplitude of the sine at a harmonic, given its number and the position.
    Harmonics(fn(f32, f32) -> f32),
    /// The waveform, given the phase in turns and the position.
    Wave(fn(f32, f32) -> f32),
}
use Formula::{Harmonics, Wave};

/// Name, frames and formula.
const TABLES: &[(&str, usize, Formula)] = &[
    ("saw", 1, Harmonics(|h, _| 1.0 / h)),
    ("sine", 1, Harmonics(|h, _| sine(h))),
    ("square", 1, Harmonics(|h, _| square(h))),
    ("triangle", 1, Harmonics(|h, _| triangle(h))),
    ("basic", 4, Harmonics(basic)),
    ("pulse", 64, Harmonics(|h, x| (h * PI * (0.5 - 0.47 * x)).sin().powi(2) / h)),
    ("bright", 256, Harmonics(|h, x| 1.0 / (h * (1.0 + (h / (1.5 * 400f32.powf(x))).powi(4)).sqrt()))),
    ("vowels", 65, Harmonics(vowels)),
    ("fm", 128, Wave(|t, x| (TAU * t + 6.0 * x * (2.0 * TAU * t).sin()).sin())),
    ("fold", 128, Wave(|t, x| ((1.2 + 14.0 * x) * (TAU * t).sin()).sin())),
];

pub fn names() -> impl Iterator<Item = &'static str> {
    TABLES.iter().map(|(name, ..)| *name)
}

pub fn table(name: &str) -> Option<Vec<Spectrum>> {
    let (_, frames, formula) = TABLES.iter().find(|(known, ..)| known.eq_ignore_ascii_case(name))?;
    let positions = (0..*frames).map(|frame| frame as f32 / (frames - 1).max(1) as f32);
    Some(match formula {
        Harmonics(amplitude) => {
            let harmonic =
                |h: usize, x| Complex32::new(0.0, if h == 0 { 0.0 } else { -amplitude(h as f32, x) });
            positions.map(|x| std::array::from_fn(|h| harmonic(h, x))).collect()
        }
        Wave(wave) => {
            let samples = positions.flat_map(|x| (0..CYCLE).map(move |n| wave(n as f32 / CYCLE as f32, x)));
            analyse(&samples.collect::<Vec<_>>(), CYCLE)
        }
    })
}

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

/// A voice at 130 Hz passing through a, e, i, o and u.
fn vowels(h: f32, x: f32) -> f32 {
    const FORMANTS_HZ: [[f32; 3]; 5] = [
        [730., 1090., 2440.],
        [530., 1840., 2480.],
        [290., 2250., 3000.],
        [500., 840., 2410.],
        [320., 800., 2240.],
    ];
    let vowel = ((x * 4.0) as usize).min(3);
    let share = x * 4.0 - vowel as f32;
    let formant = |(i, gain): (usize, f32)| {
        let centre_hz = FORMANTS_HZ[vowel][i] * (1.0 - share) + FORMANTS_HZ[vowel + 1][i] * share;
        gain / (1.0 + ((130.0 * h - centre_hz) / (70.0 + 0.03 * centre_hz)).powi(2))
    };
    [1.0, 0.55, 0.3].into_iter().enumerate().map(formant).sum::<f32>() + 0.5 / h.powf(1.5)
}
