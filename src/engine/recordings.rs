//! The factory's recordings. They are synthesized here, at note 60, and played like any other.

use crate::dsp;
use crate::dsp::ramp::smoothstep;
use crate::dsp::random::{bipolar, hash};
use crate::dsp::units::MIDDLE_C_HZ;
use realfft::num_complex::Complex32;
use std::f32::consts::{PI, TAU};

#[cfg(test)]
pub const NAMES: [&str; 8] = ["vowels", "aah", "throat", "flute", "bowed", "plucked", "bell", "wind"];
pub const RATE_HZ: u32 = 48000;

const RATE: f32 = RATE_HZ as f32;
const ROOT_HZ: f32 = MIDDLE_C_HZ as f32;
/// Frequencies and amplitudes are worked out this often, in frames.
const STEP: usize = 96;

/// The first four formants of a tenor's vowels, in Hz.
const AH: [f32; 4] = [700.0, 1150.0, 2700.0, 3300.0];
const EH: [f32; 4] = [480.0, 1850.0, 2600.0, 3400.0];
const EE: [f32; 4] = [300.0, 2250.0, 2950.0, 3500.0];
const OH: [f32; 4] = [470.0, 820.0, 2600.0, 3200.0];
const OO: [f32; 4] = [320.0, 680.0, 2500.0, 3200.0];

pub fn generate(name: &str) -> Option<Vec<f32>> {
    let mut samples = match name {
        "vowels" => sung(5.0, |t| {
            let (vowels, place) = ([AH, EH, EE, OH, OO, OO], (t - 0.5).clamp(0.0, 4.0));
            let [from, to] = [0, 1].map(|i| vowels[place as usize + i]);
            std::array::from_fn(|i| from[i] * (to[i] / from[i]).powf(rise(place.fract(), 1.0)))
        }),
        "aah" => sung(3.0, |_| AH),
        "throat" => throat(),
        "flute" => flute(),
        "bowed" => bowed(),
        "plucked" => partials(3.5, 56, |h, t| {
            let pluck = (PI * h * 0.137).sin() / h.powf(1.3);
            (
                ROOT_HZ * h * (1.0 + 4e-5 * (h * h - 1.0)).sqrt(),
                pluck * (-t * (1.2 + 0.25 * h + 0.006 * h * h)).exp(),
            )
        }),
        "bell" => bell(),
        "wind" => wind(),
        _ => return None,
    };
    let (peak, length) = (dsp::peak(&samples), samples.len());
    samples
        .iter_mut()
        .enumerate()
        .for_each(|(n, sample)| *sample *= rise((length - n) as f32 / RATE, 0.15) / peak);
    Some(samples)
}

/// Smoothly from 0 to 1 over `span`.
fn rise(x: f32, span: f32) -> f32 {
    smoothstep((x / span).clamp(0.0, 1.0))
}

/// A smooth random curve from -1 to 1, with a new value at each whole x.
fn wander(seed: f32, x: f32) -> f32 {
    let [from, to] = [0, 1].map(|i| bipolar(hash(hash(seed.to_bits()).wrapping_add(x as u32 + i))));
    from + (to - from) * rise(x.fract(), 1.0)
}

/// The gain of a resonance that leaves the bass as it is.
fn resonance(hz: f32, centre_hz: f32, width_hz: f32) -> f32 {
    centre_hz * centre_hz / (centre_hz * centre_hz - hz * hz).hypot(hz * width_hz)
}

/// The sum of partials 1 to `count`, each with the frequency and the amplitude that `partial` gives for a time.
fn partials(seconds: f32, count: u32, partial: impl Fn(f32, f32) -> (f32, f32)) -> Vec<f32> {
    let mut samples = vec![0.0; (seconds * RATE) as usize];
    for number in 1..=count {
        let (mut phasor, mut gain) = (Complex32::from_polar(1.0, PI * bipolar(hash(number))), 0.0);
        for (i, stretch) in samples.chunks_mut(STEP).enumerate() {
            let (hz, amplitude) = partial(number as f32, (i * STEP) as f32 / RATE);
            let (turn, slope) = (
                Complex32::cis(TAU * hz / RATE),
                (amplitude * rise(20_000.0 - hz, 2000.0) - gain) / STEP as f32,
            );
            for sample in stretch {
                (phasor, gain) = (phasor * turn, gain + slope);
                *sample += gain * phasor.im;
            }
            phasor /= phasor.norm();
        }
    }
    samples
}

/// Adds noise through a band-pass, with the centre, the width and the RMS that `band` gives for a time.
fn add_breath(samples: &mut [f32], seed: u32, band: impl Fn(f32) -> (f32, f32, f32)) {
    let mut ring = Complex32::ZERO;
    for (i, stretch) in samples.chunks_mut(STEP).enumerate() {
        let (hz, width_hz, rms) = band((i * STEP) as f32 / RATE);
        let pole = Complex32::from_polar((-PI * width_hz / RATE).exp(), TAU * hz / RATE);
        let gain = rms * (6.0 * (1.0 - pole.norm_sqr())).sqrt();
        for (n, sample) in stretch.iter_mut().enumerate() {
            ring = ring * pole + gain * bipolar(hash(hash(seed).wrapping_add((i * STEP + n) as u32)));
            *sample += ring.re;
        }
    }
}

/// The pitch of a held note: a vibrato that comes in after its start, and a little unsteadiness.
fn held_hz(t: f32, vibrato_hz: f32, vibrato_cents: f32) -> f32 {
    let cents =
        vibrato_cents * rise(t - 0.2, 0.8) * (TAU * vibrato_hz * t).sin() + 2.0 * wander(0.5, 7.0 * t);
    ROOT_HZ * (cents / 1200.0).exp2()
}

fn sung(seconds: f32, formants: impl Fn(f32) -> [f32; 4]) -> Vec<f32> {
    let mut samples = partials(seconds, 36, |h, t| {
        let hz = h * held_hz(t, 5.3, 9.0);
        let tract: f32 = formants(t)
            .into_iter()
            .map(|centre_hz| resonance(hz, centre_hz, 110.0 + 0.05 * centre_hz))
            .product();
        (hz, rise(t + 0.01, 0.07) * (tract / h.powf(1.1) + 0.05 / h) * (1.0 + 0.06 * wander(h, 9.0 * t)))
    });
    add_breath(&mut samples, 1, |t| (formants(t)[2], 700.0, 0.02));
    samples
}

/// Overtone singing: one narrow formant walks up and down the harmonics.
fn throat() -> Vec<f32> {
    const TUNE: [f32; 10] = [4.0, 5.0, 6.0, 8.0, 9.0, 10.0, 8.0, 6.0, 5.0, 4.0];
    partials(4.5, 36, |h, t| {
        let place = (2.0 * t).min(8.99);
        let whistle = TUNE[place as usize]
            + (TUNE[place as usize + 1] - TUNE[place as usize]) * rise(place.fract() - 0.6, 0.4);
        (
            h * held_hz(t, 4.6, 2.0),
            rise(t + 0.01, 0.08) * (h.powf(-1.5) + 0.7 / (1.0 + (3.5 * (h - whistle)).powi(2))),
        )
    })
}

fn flute() -> Vec<f32> {
    let mut samples = partials(3.0, 14, |h, t| {
        let breath = 1.0 + 0.05 * h.min(5.0) * rise(t - 0.2, 0.8) * (TAU * 4.9 * t).sin();
        let level = 0.5f32.powf(h - 1.0) * if h % 2.0 == 0.0 { 0.75 } else { 1.0 };
        (h * held_hz(t, 4.9, 5.0), level * breath * rise(t + 0.01, 0.04 + 0.025 * h))
    });
    add_breath(&mut samples, 2, |t| (1900.0, 2500.0, 0.012 + 0.09 * (-t / 0.05).exp()));
    add_breath(&mut samples, 3, |t| (2.0 * ROOT_HZ, 120.0, 0.015 + 0.1 * (-t / 0.08).exp()));
    samples
}

/// A sawtooth through a wooden box, whose resonances turn the vibrato into a shimmer.
fn bowed() -> Vec<f32> {
    let mut samples = partials(3.0, 50, |h, t| {
        let hz = h * held_hz(t, 5.8, 11.0);
        let wood = (1.2 * wander(0.25, hz / 90.0)).exp2() * resonance(hz, 2900.0, 1900.0);
        (hz, wood / h * rise(t + 0.01, 0.09 + 0.002 * h))
    });
    add_breath(&mut samples, 4, |t| (3000.0, 2500.0, 0.012 + 0.05 * (-t / 0.07).exp()));
    samples
}

/// A church bell with its prime at the root. Each mode is a close pair, which beats.
fn bell() -> Vec<f32> {
    const MODES: [(f32, f32); 16] = [
        (0.5, 0.07),
        (1.0, 1.0),
        (1.2, 0.6),
        (1.5, 0.2),
        (2.0, 0.9),
        (2.51, 0.25),
        (2.66, 0.2),
        (3.01, 0.5),
        (4.17, 0.4),
        (5.43, 0.3),
        (6.8, 0.22),
        (8.22, 0.17),
        (9.7, 0.12),
        (11.3, 0.1),
        (14.6, 0.07),
        (18.1, 0.05),
    ];
    partials(6.0, 2 * MODES.len() as u32, |number, t| {
        let ((ratio, level), is_twin) = (MODES[(number as usize - 1) / 2], number % 2.0 == 0.0);
        let (beat_hz, share) = if is_twin { (0.6 + 0.4 * ratio, 0.25) } else { (0.0, 1.0) };
        (ROOT_HZ * ratio + beat_hz, level * share * (-t * (0.45 + 0.35 * ratio)).exp())
    })
}

/// Gusts that whistle at the harmonics of the root.
fn wind() -> Vec<f32> {
    let mut samples = vec![0.0; 5 * RATE_HZ as usize];
    add_breath(&mut samples, 5, |t| {
        (700.0 * wander(0.1, 0.8 * t).exp2(), 500.0, 0.3 + 0.15 * wander(0.1, 0.8 * t))
    });
    for h in [1.0, 2.0, 3.0, 4.0, 6.0] {
        add_breath(&mut samples, 5 + h as u32, |t| {
            (h * ROOT_HZ, 1.5 * h, (1.0 + 0.8 * wander(h, 0.7 * t) * (h - 1.0).min(1.0)) / h)
        });
    }
    samples
}
