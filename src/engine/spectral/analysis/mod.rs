//! The phase vocoder: a recording in, frames of partials out. Not for the audio thread.
//!
//! It chooses a window, finds each frame's [`peaks`], joins them into [`tracks`], and keeps the result in a [`cache`].

pub mod cache;
mod peaks;
mod root;
mod tracks;

pub(super) use peaks::{Peak, PeakFinder};

use super::frame;
use super::plan::{Cell, FRAME_HEADER};
use crate::dsp;
use crate::dsp::resample::resample;
use crate::param::Window;
use anyhow::{Result, ensure};
use bytemuck::{Pod, Zeroable};
use std::borrow::Cow;

pub const OCTAVES: usize = 8;
pub const QUIETEST_PEAK: f32 = 1e-5;
const SHORTEST: usize = 256;
/// Frames lie this far apart, or further if there would be more than `MOST_FRAMES`.
const HOP: usize = 256;
const MOST_FRAMES: usize = 12_000;

/// How a recording's first moments are analysed.
#[derive(Clone, Copy, Hash, PartialEq)]
pub enum Start {
    /// As a cut into a sound that was going on.
    Steady,
    /// As following silence, if it begins with an attack.
    MayBeStruck,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct Summary {
    pub frames: u32,
    pub slots: u32,
    pub hop_s: f32,
    /// The pitch of the fundamental, or else of the lowest strong partial, for most of the recording.
    pub root: f32,
    /// The shares of the power at the root and at each octave above it.
    pub powers: [f32; OCTAVES],
}

impl Summary {
    pub fn seconds(&self) -> f32 {
        (self.frames - 1) as f32 * self.hop_s
    }

    pub(super) fn frame_words(&self) -> usize {
        FRAME_HEADER + 2 * self.slots as usize
    }

    /// The level at the root that keeps the power as it is, when each octave above adds `tilt`.
    pub(super) fn level_for(&self, tilt: f32) -> f32 {
        if tilt == 0.0 {
            return 0.0;
        }
        let growth = (2.0 * tilt).exp2();
        -0.5 * self.powers.iter().rev().fold(0.0, |sum, power| sum * growth + power).log2()
    }
}

#[derive(PartialEq)]
pub struct Analysis {
    pub summary: Summary,
    pub(super) frames: Vec<f32>,
}

impl Analysis {
    /// `report` is told how far the work has come, from 0 to 1.
    pub fn of(
        samples: &[f32],
        rate_hz: u32,
        (window, start): (Window, Start),
        mut report: impl FnMut(f32),
    ) -> Result<Self> {
        let peak = dsp::peak(samples);
        ensure!(peak > QUIETEST_PEAK, "it is silent");
        // A file of floats can be far above full scale.
        let samples: Cow<[f32]> =
            if peak > 1.0 { samples.iter().map(|sample| sample / peak).collect() } else { samples.into() };
        let (samples, rate) = match rate_hz {
            32_000..=50_000 => (samples, rate_hz as f32),
            _ => (resample(&samples, rate_hz, 48000).into(), 48000.0),
        };
        ensure!(
            samples.len() >= 2 * SHORTEST,
            "it is too short to have a pitch: a recording needs {:.0} ms",
            2e3 * SHORTEST as f32 / rate
        );

        let length = window_length(&samples, window);
        let (hop, bin_hz) =
            (HOP.min(length / 4).max(samples.len().div_ceil(MOST_FRAMES)), rate / length as f32);
        let (mut finder, attack) = (PeakFinder::new(length), AttackGain::new(length));
        let silence =
            if start == Start::MayBeStruck && begins_with_attack(&samples, length) { length / 2 } else { 0 };
        let samples = [&vec![0.0; silence], &samples[..]].concat();
        let peaks_at = |middle: usize| {
            report(0.8 * middle as f32 / samples.len() as f32);
            // Near the ends the window stays inside, where it sees no edge, and the phases are carried over.
            let first = middle.saturating_sub(length / 2).min(samples.len() - length);
            let (gain, lead_s) =
                (attack.at(&samples, middle, first), (middle as f32 - (first + length / 2) as f32) / rate);
            let mut peaks = Vec::new();
            finder.find(&samples[first..][..length], bin_hz, &mut peaks);
            peaks.iter_mut().for_each(|peak| {
                (peak.amplitude, peak.turns) =
                    (peak.amplitude * gain, peak.turns + (peak.hz * lead_s).fract())
            });
            peaks.retain(|peak| peak.amplitude > super::plan::SILENT_AMPLITUDE);
            peaks
        };
        let peaks: Vec<Vec<Peak>> = (silence..=samples.len()).step_by(hop).map(peaks_at).collect();
        ensure!(
            peaks.iter().flatten().any(|peak| peak.amplitude > 1e-5),
            "it has no partials: it is a constant, or below hearing"
        );
        Ok(Self::lay_out(&peaks, &tracks::slots(&peaks, bin_hz), hop as f32 / rate))
    }

    /// As if a recording had these partials: a frequency in Hz and an amplitude for each frame and slot.
    pub fn from_partials(
        frames: usize,
        slots: usize,
        hop_s: f32,
        partial: impl Fn(usize, usize) -> (f32, f32),
    ) -> Self {
        let peak = |(hz, amplitude)| Peak { hz, amplitude, turns: hz.fract(), doubt: 0.0 };
        let peaks: Vec<Vec<Peak>> =
            (0..frames).map(|frame| (0..slots).map(|slot| peak(partial(frame, slot))).collect()).collect();
        Self::lay_out(&peaks, &vec![(0..slots as u16).map(Some).collect(); frames], hop_s)
    }

    fn lay_out(peaks: &[Vec<Peak>], slots: &[Vec<Option<u16>>], hop_s: f32) -> Self {
        let root = root::pitch(peaks);
        let summary = Summary {
            frames: peaks.len() as u32,
            slots: slots.iter().flatten().flatten().max().map_or(1, |&last| u32::from(last) + 1),
            hop_s,
            root,
            powers: root::powers(peaks, root),
        };
        let (mut frames, bands_hz) = (vec![0.0; peaks.len() * summary.frame_words()], frame::bands_hz());
        for ((words, peaks), slots) in frames.chunks_mut(summary.frame_words()).zip(peaks).zip(slots) {
            for (peak, slot) in
                peaks.iter().zip(slots).filter_map(|(peak, slot)| Some((peak, usize::from((*slot)?))))
            {
                words[FRAME_HEADER + 2 * slot..][..2]
                    .copy_from_slice(&Cell::new(peak.hz, peak.amplitude, peak.turns).words());
            }
            frame::finish(words, (0.75 * root.exp2()).clamp(60.0, 500.0), &bands_hz);
        }
        Self { summary, frames }
    }
}

/// A window that is too short mixes neighbouring partials, and one that is too long smears those that move. Both
/// leave doubt in the peaks, so `Auto` takes the shortest that has not much more of it than the best.
fn window_length(samples: &[f32], window: Window) -> usize {
    const PROBES: usize = 24;
    let fitted = |length: usize| length.min(1 << samples.len().ilog2());
    if window != Window::Auto {
        return fitted(512 << window as usize);
    }
    let doubts = [2048, 4096, 8192].map(fitted).map(|length| {
        let (mut finder, mut peaks, mut doubt, mut weight) = (PeakFinder::new(length), Vec::new(), 0.0, 1e-9);
        for probe in 0..PROBES {
            finder.find(
                &samples[(samples.len() - length) * probe / (PROBES - 1)..][..length],
                48000.0 / length as f32,
                &mut peaks,
            );
            doubt += peaks.iter().map(|peak| peak.amplitude * peak.doubt.min(1.0)).sum::<f32>();
            weight += peaks.iter().map(|peak| peak.amplitude).sum::<f32>();
        }
        (length, doubt / weight)
    });
    let least = doubts.iter().fold(f32::MAX, |least, (_, doubt)| least.min(*doubt));
    doubts
        .into_iter()
        .find(|(_, doubt)| *doubt <= 1.5 * least + 1e-4)
        .map_or(doubts[0].0, |(length, _)| length)
}

/// Whether the treble at a recording's start is well above that in the middle of its first window, which is all that a
/// window that stays inside would hear.
fn begins_with_attack(samples: &[f32], length: usize) -> bool {
    let treble = |first: usize| {
        samples[first..][..length / 4].windows(2).map(|pair| (pair[1] - pair[0]).powi(2)).sum::<f32>()
    };
    // A low note's pulses are no attack: they come again.
    treble(0) > 2.0 * treble(length / 2).max(treble(3 * length / 4))
}

/// A long window hears an attack before it comes, and softens it. This compares it with one a quarter as long.
struct AttackGain {
    long: Vec<f32>,
    short: Vec<f32>,
}

impl AttackGain {
    fn new(length: usize) -> Self {
        // Near enough the square of the analysis window.
        let bell = |length: usize, power| {
            (0..length)
                .map(|n| (std::f32::consts::PI * (n as f32 + 0.5) / length as f32).sin().powi(power))
                .collect()
        };
        Self { long: bell(length, 10), short: bell(length / 4, 2) }
    }

    /// The gain for the frame at `middle`, whose window starts at `first`. Beats and the pulses of a low note are the
    /// partials' own doing, so a difference of up to 3 dB is left alone.
    fn at(&self, samples: &[f32], middle: usize, first: usize) -> f32 {
        let power = |first: usize, weights: &[f32]| {
            let (sum, total) = samples[first..]
                .iter()
                .zip(weights)
                .fold((0.0, 0.0), |(sum, total), (x, w)| (sum + w * x * x, total + w));
            sum / total + 1e-14
        };
        let near = middle.saturating_sub(self.short.len() / 2).min(samples.len() - self.short.len());
        let level = 0.5 * (power(near, &self.short) / power(first, &self.long)).log2();
        (level.signum() * (2.0 * level.abs() - 1.0).clamp(0.0, level.abs())).min(3.0).exp2()
    }
}
