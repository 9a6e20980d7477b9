//! Partials for the screen. They come from the code that sounds.

use super::Material;
use super::analysis::PeakFinder;
use super::colour::colour;
use super::context::Context;
use super::plan::{Bank, Held};
use super::stage::Stager;
use crate::dsp::Timing;
use crate::engine::picture::{Partial, Spectra};
use crate::engine::unison::{Settings, Target};
use crate::param::{Partials, Spectral, Values};
use bytemuck::Zeroable;

pub struct RecordingPicture {
    pub osc: usize,
    pub materials: [Material; 2],
}

impl Spectra for RecordingPicture {
    fn seconds(&self, i: usize) -> Option<f32> {
        Some(self.materials[i].recording()?.summary.seconds())
    }

    fn recorded(&self, i: usize, position: f32, most: usize) -> Vec<Partial> {
        let cells =
            self.materials[i].recording().into_iter().flat_map(|own| own.frame_at(position).partials());
        cells.take(most).map(|cell| Partial { hz: cell.pitch.exp2(), amplitude: cell.amplitude() }).collect()
    }

    fn played(&self, values: &Values, places: [f32; 2], hz: f64) -> Vec<Partial> {
        const TIMING: Timing = Timing { rate_hz: 48000, frames: 128 };
        let target = Target { settings: &Settings::of(values, self.osc), hz, level: 1.0 };
        let context = Context::new(values, self.osc, target, &self.materials);
        let recording = |i: usize| Some((self.materials[i].recording()?, places[i]));
        let mut partials = Vec::new();
        for i in 0..2 {
            let Some(own) = recording(i) else { continue };
            let pair = [own, recording(1 - i).unwrap_or(own)];
            let [own, other] = pair.map(|(recording, place)| {
                recording.reader(place, 0.0, context.value(Spectral::Blur).powi(2))
            });
            let bank =
                colour(Bank { own, other, gain: context.gain(i), ..Bank::zeroed() }, TIMING, &context, i);
            let stager = Stager::new(&bank, pair.map(|(recording, _)| recording.words()), 0, true);
            let slots = 0..pair[0].0.summary.slots.min(context.shape(Partials::Count) as u32);
            let staged = slots.map(|slot| stager.stage(slot, &mut Held::default()));
            partials.extend(staged.filter(|staged| staged.gain[1] > 0.0).map(|staged| Partial {
                hz: staged.ratio[1] * context.target.hz as f32,
                amplitude: staged.gain[1],
            }));
        }
        partials
    }
}

/// The partials in an even number of samples.
pub fn partials_in(samples: &[f32], rate_hz: u32) -> Vec<Partial> {
    let mut peaks = Vec::new();
    PeakFinder::new(samples.len()).find(samples, rate_hz as f32 / samples.len() as f32, &mut peaks);
    peaks.iter().map(|peak| Partial { hz: peak.hz, amplitude: peak.amplitude }).collect()
}
