//! The steady spectra of organs, strings and winds. The position is the registration, or how hard they are played.

use super::Formula::{Harmonics, Levels};
use super::{Table, between, chance, lowpass, peak};
use std::f32::consts::PI;

pub const TABLES: &[Table] = &[
    ("drawbars", 5, Levels(drawbars)),
    ("pipes", 16, Levels(pipes)),
    ("violin", 32, Levels(|h, x| bowed(h, x, 392.0, [290.0, 500.0, 2600.0]))),
    ("cello", 32, Levels(|h, x| bowed(h, x, 131.0, [105.0, 400.0, 1500.0]))),
    ("brass", 64, Levels(|h, x| h / (1.0 + 0.35 * h * h) * (-h / (0.9 * 22f32.powf(x))).exp())),
    ("oboe", 32, Levels(oboe)),
    ("clarinet", 32, Levels(clarinet)),
    ("flute", 32, Levels(|h, x| (0.08 + 0.4 * x).powf(h - 1.0) * (1.0 + 0.3 * (h % 2.0)) + 0.004 * x / h)),
    (
        "pluck",
        64,
        Harmonics(|h, x| (h * PI * 0.14).sin() / h.powf(1.3) * (-(h - 1.0) * 1.2 * (1.0 - x).powi(3)).exp()),
    ),
    ("hammer", 64, Levels(hammer)),
    ("clav", 32, Levels(|h, x| (h * PI * (0.22 - 0.19 * x)).sin() * lowpass(h, 22.0, 2) / h.powf(0.6))),
];

/// Five registrations of a tonewheel organ. Its lowest bar is the fundamental, so it is played an octave down.
fn drawbars(h: f32, x: f32) -> f32 {
    const HARMONICS: [f32; 9] = [1.0, 3.0, 2.0, 4.0, 6.0, 8.0, 10.0, 12.0, 16.0];
    const STOPS: [[f32; 9]; 5] = [
        [8.0, 0.0, 8.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0],
        [8.0, 8.0, 8.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0],
        [8.0, 8.0, 8.0, 6.0, 0.0, 0.0, 0.0, 0.0, 5.0],
        [8.0, 6.0, 8.0, 8.0, 6.0, 7.0, 3.0, 4.0, 6.0],
        [8.0; 9],
    ];
    let stop =
        HARMONICS.iter().position(|&harmonic| harmonic == h).map_or(0.0, |bar| between(&STOPS, x)[bar]);
    // Each stop is 3 dB.
    if stop == 0.0 { 0.0 } else { (0.5 * (stop - 8.0)).exp2() }
}

/// A principal chorus: ranks of octaves and fifths are drawn one after another, up to the mixtures.
fn pipes(h: f32, x: f32) -> f32 {
    let ranks = [1.0, 2.0, 4.0, 3.0, 6.0, 8.0, 12.0, 16.0, 24.0]
        .into_iter()
        .enumerate()
        .filter(|(_, rank)| h % rank == 0.0);
    ranks
        .map(|(i, rank)| {
            (8.0 * x + 1.0 - i as f32).clamp(0.0, 1.0) / (rank.powf(0.45) * (h / rank).powf(2.2))
        })
        .sum()
}

/// A saw whose corner sharpens towards the bridge, through a body: its air and wood resonances, the bridge's hill,
/// and many small modes that leave no two harmonics alike.
fn bowed(h: f32, x: f32, note_hz: f32, [air_hz, wood_hz, bridge_hz]: [f32; 3]) -> f32 {
    let hz = note_hz * h;
    let body = 0.35
        + peak(hz, air_hz, 0.15 * air_hz)
        + peak(hz, wood_hz, 0.3 * wood_hz)
        + 1.6 * peak(hz, bridge_hz, 0.3 * bridge_hz);
    body * chance(h, note_hz as u32).exp2().powf(0.7) * lowpass(hz, 0.4 * bridge_hz * 6f32.powf(x), 2) / h
}

/// A double reed at middle C: a weak fundamental under formants near 1.1 and 3 kHz.
fn oboe(h: f32, x: f32) -> f32 {
    let hz = 261.6 * h;
    (0.25 + peak(hz, 1100.0, 300.0) + 0.4 * peak(hz, 3000.0, 600.0)) * lowpass(hz, 900.0 * 5f32.powf(x), 2)
}

/// A closed tube has only odd modes, up to where its tone holes no longer reflect.
fn clarinet(h: f32, x: f32) -> f32 {
    let even = 1.03 - lowpass(h, 7.0, 3);
    (if h % 2.0 == 0.0 { 0.6 * even } else { 1.0 }) * lowpass(h, 2.5 * 6f32.powf(x), 2) / h.powf(0.7)
}

/// A string struck an eighth of the way along, by felt that hardens with the blow.
fn hammer(h: f32, x: f32) -> f32 {
    (0.08 + (h * PI / 8.0).sin().abs()) * lowpass(h, 1.2 * 14f32.powf(x), 2) * chance(h, 9).exp2().sqrt()
        / h.powf(1.2)
}
