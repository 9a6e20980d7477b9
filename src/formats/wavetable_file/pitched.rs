//! A wavetable from a recording of one note.
//!
//! At even steps through the recording the period is found from the normalised autocorrelation, and the harmonics
//! are measured over three periods under a Hann window, whose zeros then fall on all the other harmonics. Frames are
//! built from those harmonics, so each closes on itself without a click, whatever the period's fraction.

use super::{Basis, Cycles, Layout, USUAL_FRAME};
use crate::dsp;
use realfft::RealFftPlanner;
use realfft::num_complex::{Complex32, Complex64};
use std::f64::consts::TAU;

const FRAME: usize = USUAL_FRAME as usize;
const MOST_FRAMES: usize = 64;
const LOWEST_HZ: usize = 25;
const PERIODS: f64 = 3.0;
/// The least normalised autocorrelation, from -1 to 1, that counts as pitched.
const CLARITY: f32 = 0.8;
/// The ends of the recording that are 40 dB under its peak are left out.
const QUIET: f32 = 0.01;

/// Each with its autocorrelation.
type Stretches<'a> = Vec<(&'a [f32], Vec<f32>)>;

/// Stretches at even steps through a note, and the period that most of them have.
fn survey<'a>(
    recording: &'a [f32],
    rate_hz: u32,
    planner: &mut RealFftPlanner<f32>,
) -> Option<(Stretches<'a>, f64)> {
    let peak = dsp::peak(recording);
    let is_loud = |sample: &f32| sample.abs() > QUIET * peak;
    let note = &recording[recording.iter().position(is_loud)?..=recording.iter().rposition(is_loud)?];
    let span = (4 * rate_hz as usize / LOWEST_HZ).min(note.len());
    let count = ((note.len() - span) / (span / 8).max(1) + 1).min(MOST_FRAMES);
    let stretches = (0..count).map(|n| &note[n * (note.len() - span) / (count - 1).max(1)..][..span]);

    let autocorrelations: Vec<_> =
        stretches.map(|stretch| (stretch, autocorrelation(stretch, planner))).collect();
    let mut periods: Vec<f64> =
        autocorrelations.iter().filter_map(|(_, autocorrelation)| first_period(autocorrelation)).collect();
    periods.sort_by(f64::total_cmp);
    let usual = *periods.get(periods.len() / 2).filter(|_| 4 * periods.len() >= count)?;
    Some((autocorrelations, usual))
}

/// None for a recording that has no clear pitch.
pub fn pitch_hz(recording: &[f32], rate_hz: u32) -> Option<f64> {
    survey(recording, rate_hz, &mut RealFftPlanner::new()).map(|(_, period)| f64::from(rate_hz) / period)
}

pub fn cycles(recording: &[f32], rate_hz: u32) -> Option<Cycles> {
    let mut planner = RealFftPlanner::new();
    let (autocorrelations, usual) = survey(recording, rate_hz, &mut planner)?;
    let (mut samples, mut previous) = (Vec::new(), None);
    for (stretch, autocorrelation) in &autocorrelations {
        // Each frame looks near the note's usual period, so that none of them slips by an octave.
        let near = |&(lag, height): &(f64, f32)| height > CLARITY && (lag / usual).log2().abs() < 0.25;
        let Some((period, _)) = peaks(autocorrelation).filter(near).max_by(|a, b| a.1.total_cmp(&b.1)) else {
            continue;
        };
        let mut spectrum = harmonics(stretch, refined(autocorrelation, period));
        align(&mut spectrum, previous.as_deref(), &mut planner);
        samples.extend(waveform(spectrum.clone(), &mut planner));
        previous = Some(spectrum);
    }
    let basis = Basis::Pitched((f64::from(rate_hz) / usual) as f32);
    let layout = Layout { frame_size: FRAME, frames: samples.len() / FRAME, basis };
    (layout.frames > 0).then_some(Cycles { layout, samples })
}

/// For each lag up to a third of the stretch: 1 if the signal repeats exactly, 0 if it is unrelated.
fn autocorrelation(stretch: &[f32], planner: &mut RealFftPlanner<f32>) -> Vec<f32> {
    let size = (2 * stretch.len()).next_power_of_two();
    let mean = stretch.iter().sum::<f32>() / stretch.len() as f32;
    let centred: Vec<f32> = stretch.iter().map(|sample| sample - mean).collect();
    let (mut padded, mut bins) = (centred.clone(), vec![Complex32::ZERO; size / 2 + 1]);
    padded.resize(size, 0.0);
    planner.plan_fft_forward(size).process(&mut padded, &mut bins).expect("the lengths are the plan's");
    bins.iter_mut().for_each(|bin| *bin = Complex32::from(bin.norm_sqr() / size as f32));
    planner.plan_fft_inverse(size).process(&mut bins, &mut padded).expect("the lengths are the plan's");
    let mut energy = 2.0 * centred.iter().map(|&sample| f64::from(sample).powi(2)).sum::<f64>();
    let at_lag = |lag: usize| {
        let autocorrelation = 2.0 * f64::from(padded[lag]) / energy.max(1e-30);
        energy -= f64::from(centred[lag]).powi(2) + f64::from(centred[centred.len() - 1 - lag]).powi(2);
        autocorrelation as f32
    };
    (0..(stretch.len() as f64 / PERIODS) as usize).map(at_lag).collect()
}

/// Lag and height of each maximum after the first fall below zero, placed between samples by a parabola.
fn peaks(autocorrelation: &[f32]) -> impl Iterator<Item = (f64, f32)> {
    let first = autocorrelation.iter().position(|&value| value < 0.0).unwrap_or(autocorrelation.len());
    autocorrelation.windows(3).enumerate().skip(first).filter_map(|(lag, around)| {
        let (before, top, after) = (around[0], around[1], around[2]);
        let shift = 0.5 * (before - after) / (before - 2.0 * top + after);
        (top > before && top >= after && shift.abs() <= 1.0)
            .then(|| ((lag + 1) as f64 + f64::from(shift), top - 0.25 * (before - after) * shift))
    })
}

/// Every multiple of the period is a peak too, so it is the first that is nearly the highest.
fn first_period(autocorrelation: &[f32]) -> Option<f64> {
    let highest = peaks(autocorrelation).map(|(_, height)| height).fold(0.0, f32::max);
    peaks(autocorrelation).find(|&(_, height)| height > CLARITY.max(0.93 * highest)).map(|(lag, _)| lag)
}

/// The parabola's error is the same at every peak, so the peak of several periods places one more finely.
fn refined(autocorrelation: &[f32], period: f64) -> f64 {
    let repeats = ((autocorrelation.len() - 2) as f64 / period).floor().clamp(1.0, 4.0);
    let later = peaks(autocorrelation)
        .find(|&(lag, height)| height > CLARITY && (lag - repeats * period).abs() < 1.0);
    later.map_or(period, |(lag, _)| lag / repeats)
}

/// At unit power, so that a note that dies away gives a table of even loudness.
fn harmonics(stretch: &[f32], period: f64) -> Vec<Complex32> {
    let width = PERIODS * period;
    let middle = &stretch[stretch.len().saturating_sub(width as usize + 1) / 2..];
    let mut sums = vec![Complex64::ZERO; FRAME / 2 + 1];
    let below_nyquist = ((period / 2.0).ceil() as usize).clamp(2, FRAME / 2);
    for (n, &sample) in middle.iter().take(width as usize + 1).enumerate() {
        let mut term = Complex64::from(f64::from(sample) * (1.0 - (TAU * n as f64 / width).cos()));
        let turn = Complex64::cis(-TAU * n as f64 / period);
        for sum in &mut sums[1..below_nyquist] {
            term *= turn;
            *sum += term;
        }
    }
    let size = sums.iter().map(Complex64::norm_sqr).sum::<f64>().sqrt().max(1e-30);
    sums.iter().map(|sum| Complex32::new((sum.re / size) as f32, (sum.im / size) as f32)).collect()
}

/// Rotates a frame to correlate best with the one before, or harmonics would cancel between the two.
fn align(spectrum: &mut [Complex32], previous: Option<&[Complex32]>, planner: &mut RealFftPlanner<f32>) {
    let Some(previous) = previous else { return };
    let cross_correlation =
        waveform(spectrum.iter().zip(previous).map(|(now, then)| now * then.conj()).collect(), planner);
    let shift =
        (0..FRAME).max_by(|&a, &b| cross_correlation[a].total_cmp(&cross_correlation[b])).unwrap_or(0);
    for (harmonic, bin) in spectrum.iter_mut().enumerate() {
        *bin *= Complex32::cis(TAU as f32 * (harmonic * shift % FRAME) as f32 / FRAME as f32);
    }
}

fn waveform(mut spectrum: Vec<Complex32>, planner: &mut RealFftPlanner<f32>) -> Vec<f32> {
    let mut samples = vec![0.0; FRAME];
    planner
        .plan_fft_inverse(FRAME)
        .process(&mut spectrum, &mut samples)
        .expect("the first and last bins are zero");
    samples
}
