//! Finds the modes of a struck object in a recording of one stroke.
//!
//! Peaks are picked from two spectra: a long one that parts close modes, and a short one that shows those which die at
//! once. Each peak is then followed through the recording as a complex envelope. That is one decaying exponential, or
//! two where the peak is a pair that beats.

use super::model::{Mode, USUAL_PLACE};
use crate::dsp::random::{bipolar, hash};
use crate::dsp::units::MIDDLE_C_HZ;
use crate::engine::body::FADED;
use crate::formats::audio_file::Audio;
use anyhow::{Result, ensure};
use realfft::RealFftPlanner;
use realfft::num_complex::{Complex32, Complex64};
use std::f64::consts::TAU;

const BAND_HZ: [f64; 2] = [25.0, 18_000.0];
const MOST_PEAKS: usize = 256;
/// Only this much after the stroke is looked at.
const LONGEST_S: f64 = 10.0;
const SPECTRA_S: [f64; 2] = [1.0, 0.08];
/// As powers: how far a peak must stand above the median around it, and how far it may be below the highest.
const PROMINENCE: f32 = 25.0;
const FAINTEST: f32 = 1e-6;
/// Peaks that are closer than this are followed together, as a pair.
const PAIR_HZ: f64 = 7.0;
/// The window that follows a peak is as short as its neighbours allow, within these limits.
const WINDOW_S: [f64; 2] = [0.012, 0.3];
/// A peak is followed until it has fallen to this share of its highest.
const FOLLOWED_TO: f64 = 0.01;
/// No mode is given a longer decay. One that does not fall at all, as in speech, is given the second.
const LONGEST_DECAY_S: f64 = 90.0;
const STEADY_DECAY_S: f64 = 3.0;

/// `amplitude · e^(exponent · k)` at the envelope's point k.
#[derive(Clone, Copy)]
struct Term {
    amplitude: Complex64,
    exponent: Complex64,
}

/// As multiples of middle C.
pub fn modes(audio: &Audio) -> Result<Vec<Mode>> {
    let (samples, rate) = (audio.clone().mono(), f64::from(audio.rate_hz));
    let loudest = crate::dsp::peak(&samples);
    ensure!(loudest > 1e-7, "it is silent, so no modes can be fitted to it");
    let onset = samples.iter().position(|sample| sample.abs() > 0.1 * loudest).unwrap_or(0);
    let stroke: Vec<f32> =
        samples[onset..].iter().take((LONGEST_S * rate) as usize).map(|sample| sample / loudest).collect();
    ensure!(stroke.len() as f64 > 3.0 * WINDOW_S[0] * rate, "it is too short for modes to be fitted to it");

    let mut peaks: Vec<f64> = Vec::new();
    for seconds in SPECTRA_S {
        for hz in pick_peaks(&stroke, rate, seconds) {
            let is_new = peaks.iter().all(|known| (known - hz).abs() > PAIR_HZ.max(3.0 / seconds));
            peaks.extend((is_new && peaks.len() < MOST_PEAKS).then_some(hz));
        }
    }
    let gap_hz =
        |hz: f64| peaks.iter().map(|other| (other - hz).abs()).filter(|&gap| gap > 0.0).fold(hz, f64::min);
    let modes: Vec<Mode> = peaks.iter().flat_map(|&hz| follow(&stroke, rate, hz, gap_hz(hz))).collect();
    ensure!(!modes.is_empty(), "nothing in it rings: it has no peaks that stand clear of its noise");
    Ok(modes)
}

fn blackman(n: usize, length: usize) -> f32 {
    let angle = std::f32::consts::TAU * (n as f32 + 0.5) / length as f32;
    0.42 - 0.5 * angle.cos() + 0.08 * (2.0 * angle).cos()
}

/// In Hz, the strongest first.
fn pick_peaks(stroke: &[f32], rate: f64, seconds: f64) -> Vec<f64> {
    let length = stroke.len().min((seconds * rate) as usize);
    let size = (2 * length).next_power_of_two();
    let transform = RealFftPlanner::<f32>::new().plan_fft_forward(size);
    let mut windowed: Vec<f32> =
        (0..size).map(|n| if n < length { stroke[n] * blackman(n, length) } else { 0.0 }).collect();
    let mut bins = transform.make_output_vec();
    transform.process(&mut windowed, &mut bins).expect("the lengths are the transform's own");
    let (power, bin_hz): (Vec<f32>, _) = (bins.iter().map(Complex32::norm_sqr).collect(), rate / size as f64);

    let (highest, lobe) = (power.iter().copied().fold(0.0, f32::max), 3 * size / length);
    let around =
        |bin: usize, reach: usize| &power[bin.saturating_sub(reach)..(bin + reach + 1).min(power.len())];
    let stands_clear = |&bin: &usize| {
        let mut neighbours = around(bin, 12 * lobe).to_vec();
        let middle = neighbours.len() / 2;
        // The second keeps out a strong peak's side lobes.
        power[bin] > PROMINENCE * *neighbours.select_nth_unstable_by(middle, f32::total_cmp).1
            && around(bin, 3 * lobe).iter().all(|&other| power[bin] > 1e-5 * other)
    };
    let band =
        ((BAND_HZ[0] / bin_hz) as usize).max(lobe)..((BAND_HZ[1] / bin_hz) as usize).min(power.len() - 1);
    let is_top = |&bin: &usize| {
        power[bin] > FAINTEST * highest && around(bin, lobe / 2).iter().all(|&other| other <= power[bin])
    };
    let mut tops: Vec<usize> = band.filter(is_top).filter(stands_clear).collect();
    tops.sort_by(|&a, &b| power[b].total_cmp(&power[a]));
    tops.into_iter().map(|bin| bin as f64 * bin_hz).collect()
}

/// The one or two modes of a peak whose nearest neighbour is `gap_hz` away.
fn follow(stroke: &[f32], rate: f64, hz: f64, gap_hz: f64) -> Vec<Mode> {
    let length = (((3.0 / gap_hz).clamp(WINDOW_S[0], WINDOW_S[1]) * rate) as usize).min(stroke.len() / 3);
    let (hop, angle) = (length / 3, TAU * hz / rate);
    let probe: Vec<Complex32> = (0..length)
        .map(|n| Complex32::from_polar(blackman(n, length), -((angle * n as f64) % TAU) as f32))
        .collect();
    let mut envelope: Vec<Complex64> = Vec::new();
    let (mut highest, mut faint) = (0f64, 0);
    for (k, window) in stroke.windows(length).step_by(hop).enumerate() {
        let sum: Complex32 = window.iter().zip(&probe).map(|(sample, probe)| probe * sample).sum();
        let point = Complex64::new(sum.re.into(), sum.im.into()) * Complex64::cis(-angle * (k * hop) as f64);
        highest = highest.max(point.norm());
        // A pair falls silent for a moment in each beat.
        faint = if point.norm() < FOLLOWED_TO * highest { faint + 1 } else { 0 };
        envelope.push(point);
        if faint > 2 + k / 4 {
            break;
        }
    }
    envelope.truncate((envelope.len() - faint).max(3));

    let (single, hop_s) = (one_term(&envelope), hop as f64 / rate);
    // The first lag is short enough for the quickest beat. Noise hides a slow one from it, but not from the longer ones.
    let lags = [1, 3, 9]
        .map(|times| (times * (0.4 / PAIR_HZ / hop_s) as usize).clamp(1, (envelope.len() / 5).max(1)));
    let pairs = lags.into_iter().filter_map(|lag| two_terms(&envelope, lag));
    let pair = pairs
        .min_by(|a, b| misfit(&envelope, a).total_cmp(&misfit(&envelope, b)))
        .filter(|pair| misfit(&envelope, pair) < 0.3 * misfit(&envelope, &[single]));
    let terms = pair.map_or(vec![single], Vec::from);
    let mode = |term: &Term| {
        let own_loss = -term.exponent.re / hop_s;
        let loss =
            if own_loss < -0.1 { FADED / STEADY_DECAY_S } else { own_loss.max(FADED / LONGEST_DECAY_S) };
        // What the window makes of a mode of amplitude 1.
        let per_frame = Complex64::new(-loss / rate, term.exponent.im / hop as f64);
        let through: Complex64 = (0..length)
            .step_by(8)
            .map(|n| (per_frame * n as f64).exp() * f64::from(8.0 * blackman(n, length)))
            .sum();
        let size = 2.0 * term.amplitude.norm().min(4.0 * highest) / through.norm().max(0.01 * length as f64);
        let is_opposed = (term.amplitude / terms[0].amplitude).re < 0.0;
        let gain = size as f32 * bipolar(hash(hz as u32)).signum() * if is_opposed { -1.0 } else { 1.0 };
        let frequency = ((hz + term.exponent.im / hop_s / TAU) / MIDDLE_C_HZ) as f32;
        let waves = 0.6 * frequency.sqrt();
        Mode { frequency, loss: loss as f32, waves, phase: -waves * USUAL_PLACE, sides: [gain; 2] }
    };
    terms
        .iter()
        .map(mode)
        .filter(|mode| mode.frequency > 0.01 && mode.sides[0].is_normal() && mode.loss.is_finite())
        .collect()
}

/// A line through the envelope's level in nepers, and its mean turn. Faint points count less, as they are noisier.
fn one_term(envelope: &[Complex64]) -> Term {
    let points = || envelope.iter().zip(0..).map(|(point, k)| (f64::from(k), point.norm().max(1e-30)));
    let mean = |of: &dyn Fn(f64, f64) -> f64| {
        points().map(|(k, size)| size.sqrt() * of(k, size.ln())).sum::<f64>()
            / points().map(|(_, size)| size.sqrt()).sum::<f64>()
    };
    let (middle, level) = (mean(&|k, _| k), mean(&|_, level| level));
    let slope = mean(&|k, own| (k - middle) * (own - level)) / mean(&|k, _| (k - middle).powi(2));
    let turn = envelope.windows(2).map(|pair| pair[1] * pair[0].conj()).sum::<Complex64>().arg();
    Term {
        amplitude: Complex64::from_polar((level - slope * middle).exp(), envelope[0].arg()),
        exponent: Complex64::new(slope, turn),
    }
}

/// By Prony's method: each point is predicted from two that are `lag` apart, and the predictor's roots are the terms' factors.
fn two_terms(envelope: &[Complex64], lag: usize) -> Option<[Term; 2]> {
    let rows = (2 * lag..envelope.len()).map(|k| ([envelope[k - lag], envelope[k - 2 * lag]], envelope[k]));
    let [a, b] = least_squares(rows).filter(|_| envelope.len() >= 10)?;
    let root = (a * a + 4.0 * b).sqrt();
    let exponents = [a + root, a - root].map(|twice| (0.5 * twice).ln() / lag as f64);
    let amplitudes = least_squares(
        envelope
            .iter()
            .zip(0..)
            .map(|(&point, k)| (exponents.map(|exponent| (exponent * f64::from(k)).exp()), point)),
    )?;
    let highest = envelope.iter().map(|point| point.norm()).fold(0.0, f64::max);
    // Two large terms that cancel each other would not do so in another phase.
    let is_sound = exponents.iter().all(|exponent| exponent.re < 0.0)
        && amplitudes.iter().all(|amplitude| amplitude.norm() < 1.3 * highest);
    let mut terms = [0, 1].map(|i| Term { amplitude: amplitudes[i], exponent: exponents[i] });
    terms.sort_by(|a, b| b.amplitude.norm().total_cmp(&a.amplitude.norm()));
    is_sound.then_some(terms)
}

/// The two weights with which each row's pair comes nearest to its value.
fn least_squares(rows: impl Iterator<Item = ([Complex64; 2], Complex64)>) -> Option<[Complex64; 2]> {
    let [mut aa, mut ab, mut bb, mut ay, mut by] = [Complex64::ZERO; 5];
    for ([a, b], y) in rows {
        (aa, ab, bb) = (aa + a.conj() * a, ab + a.conj() * b, bb + b.conj() * b);
        (ay, by) = (ay + a.conj() * y, by + b.conj() * y);
    }
    let determinant = aa * bb - ab * ab.conj();
    (determinant.norm() > 1e-10 * (aa * bb).norm())
        .then(|| [(ay * bb - ab * by) / determinant, (aa * by - ab.conj() * ay) / determinant])
}

/// The squared error of the envelope's level in nepers, since its late, faint part says most about the decay.
fn misfit(envelope: &[Complex64], terms: &[Term]) -> f64 {
    let modelled = |k: u32| {
        terms.iter().map(|term| term.amplitude * (term.exponent * f64::from(k)).exp()).sum::<Complex64>()
    };
    envelope
        .iter()
        .zip(0..)
        .map(|(point, k)| (modelled(k).norm() / point.norm().max(1e-30)).ln().powi(2) + 1e-4)
        .sum()
}
