//! A recording's root, about which its partials are stretched and tilted, and by which two recordings meet in a morph.

use super::{OCTAVES, Peak};
use crate::engine::spectral::plan::MIDDLE_PITCH;

/// A frame's root in Hz, and its highest amplitude. The root is the lowest partial within 20 dB of that, unless the
/// strong partials are the harmonics of a weaker one below, as in an oboe or through a telephone.
fn vote(peaks: &[Peak]) -> Option<(f32, f32)> {
    let strongest = peaks.iter().fold(0f32, |most, peak| most.max(peak.amplitude));
    let strong = || peaks.iter().filter(|peak| peak.amplitude >= 0.1 * strongest);
    let (lowest_hz, total) = (strong().next()?.hz, strong().map(|peak| peak.amplitude).sum::<f32>());
    let explains_them = |root_hz: &f32| {
        let is_harmonic = |peak: &&Peak| (peak.hz / root_hz - (peak.hz / root_hz).round()).abs() < 0.06;
        strong().filter(is_harmonic).map(|peak| peak.amplitude).sum::<f32>() > 0.9 * total
    };
    let below = peaks.iter().rev().filter(|peak| peak.hz <= lowest_hz && peak.amplitude >= 0.01 * strongest);
    Some((below.map(|peak| peak.hz).find(explains_them).unwrap_or(lowest_hz), strongest))
}

/// The median of the frames' roots, by loudness.
pub fn pitch(frames: &[Vec<Peak>]) -> f32 {
    let mut votes: Vec<(f32, f32)> = frames.iter().filter_map(|peaks| vote(peaks)).collect();
    votes.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut left = votes.iter().map(|(_, weight)| weight).sum::<f32>() / 2.0;
    let median = votes.iter().find(|(_, weight)| {
        left -= weight;
        left <= 0.0
    });
    median.map_or(MIDDLE_PITCH, |(hz, _)| hz.log2())
}

/// See [`Summary::powers`](super::Summary::powers).
pub fn powers(frames: &[Vec<Peak>], root: f32) -> [f32; OCTAVES] {
    let mut powers = [0.0; OCTAVES];
    for peak in frames.iter().step_by(frames.len().div_ceil(400)).flatten() {
        let place = (peak.hz.log2() - root).clamp(0.0, OCTAVES as f32 - 1.001);
        powers[place as usize] += peak.amplitude.powi(2) * (1.0 - place.fract());
        powers[place as usize + 1] += peak.amplitude.powi(2) * place.fract();
    }
    powers[0] += 1e-12;
    let total: f32 = powers.iter().sum();
    powers.map(|power| power / total)
}
