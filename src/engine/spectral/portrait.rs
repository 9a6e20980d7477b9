//! Partials for the screen, as frequencies in Hz and amplitudes. They come from the code that sounds.

use super::analysis::PeakFinder;
use super::colour::colour;
use super::plan::{Bank, Held};
use super::stage::Stager;
use super::{Direction, Source};
use crate::dsp::Timing;
use crate::engine::swarm::{self, Settings};
use crate::param::{Partials, Spectral, Values};
use bytemuck::Zeroable;

/// What one member of a note plays with its playheads at these places. The live input has no part in it.
pub fn portrait(
    values: &Values,
    osc: usize,
    sources: &[Source; 2],
    places: [f32; 2],
    hz: f64,
) -> Vec<(f32, f32)> {
    const TIMING: Timing = Timing { rate_hz: 48000, frames: 128 };
    let settings = Settings::of(values, osc);
    let direction =
        Direction { values, osc, unison: swarm::Direction { settings: &settings, hz, level: 1.0 }, sources };
    let recording = |i: usize| {
        if let Source::Recording(recording) = &sources[i] { Some((recording, places[i])) } else { None }
    };
    let mut partials = Vec::new();
    for i in 0..2 {
        let Some(own) = recording(i) else { continue };
        let pair = [own, recording(1 - i).unwrap_or(own)];
        let [own, other] = pair
            .map(|(recording, place)| recording.reel(place, 0.0, direction.value(Spectral::Blur).powi(2)));
        let bank =
            colour(Bank { own, other, gain: direction.gain(i), ..Bank::zeroed() }, TIMING, &direction, i);
        let stager = Stager::new(&bank, pair.map(|(recording, _)| recording.words()), 0, true);
        let slots = 0..pair[0].0.summary.slots.min(values[Partials::Count.of(osc)] as u32);
        let staged = slots.map(|slot| stager.stage(slot, &mut Held::default()));
        partials.extend(
            staged
                .filter(|staged| staged.gain[1] > 0.0)
                .map(|staged| (staged.ratio[1] * hz as f32, staged.gain[1])),
        );
    }
    partials
}

/// The partials in an even number of samples.
pub fn hear(samples: &[f32], rate_hz: u32) -> Vec<(f32, f32)> {
    let mut peaks = Vec::new();
    PeakFinder::new(samples.len()).find(samples, rate_hz as f32 / samples.len() as f32, &mut peaks);
    peaks.iter().map(|peak| (peak.hz, peak.amplitude)).collect()
}
