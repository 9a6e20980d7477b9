//! A wavetable as an operator reads it: cycles of samples, an octave of harmonics apart.

use super::plan::{WAVE_BITS, WAVE_WORDS};
use crate::engine::swarm::Table;
use crate::engine::{Asset, Materials};
use crate::param::{FileKind, Framing};
use anyhow::Result;
use realfft::RealFftPlanner;
use realfft::num_complex::Complex32;
use std::sync::Arc;

const POINTS: usize = 1 << WAVE_BITS;
/// Level n has up to 2ⁿ harmonics. Straight lines between the points leave the last one's images 34 dB below it.
const LEVELS: usize = 9;
/// A longer table is read at this many even places.
const MOST_CYCLES: usize = 33;
/// A harmonic below this is not there.
const SILENT: f32 = 1e-5;

#[derive(Clone)]
pub struct Wave {
    pub asset: Arc<Asset>,
    /// In each level. There are at least two, so that there is always a next one.
    pub cycles: u32,
    levels: Vec<Level>,
}

#[derive(Clone, Copy)]
pub struct Level {
    pub first_word: u32,
    /// Its highest harmonic, and its steepest slope over a full-scale sine's.
    pub harmonics: f32,
    pub steepness: f32,
}

impl Level {
    pub const SINE: Self = Self { first_word: 0, harmonics: 1.0, steepness: 1.0 };
}

impl Wave {
    pub fn named(name: &str, materials: &Materials) -> Result<Self> {
        materials.keep(FileKind::Table, name, (), |materials| {
            let table = Table::named(name, Framing::Auto, materials)?.wavetable;
            let cycles = table.frames().clamp(2, MOST_CYCLES);
            let spectra: Vec<_> =
                (0..cycles).map(|cycle| table.spectrum(cycle as f32 / (cycles - 1) as f32)).collect();
            let mut words = Vec::new();
            let levels = (0..LEVELS).map(|level| add_level(&spectra, 1 << level, &mut words)).collect();
            let bytes = size_of_val(&words[..]);
            Ok((Self { asset: materials.assets().add(words)?, cycles: cycles as u32, levels }, bytes))
        })
    }

    /// The brightest that has no more harmonics than this, or else the fundamental.
    pub fn level(&self, most_harmonics: f64) -> Level {
        self.levels[((most_harmonics as u32).max(1).ilog2() as usize).min(LEVELS - 1)]
    }
}

fn add_level(spectra: &[Vec<Complex32>], harmonics: usize, words: &mut Vec<f32>) -> Level {
    let inverse = RealFftPlanner::new().plan_fft_inverse(POINTS);
    let (first_word, mut points) = (words.len(), inverse.make_output_vec());
    for spectrum in spectra {
        let mut bins = inverse.make_input_vec();
        (1..=harmonics).for_each(|harmonic| bins[harmonic] = 0.5 * spectrum[harmonic]);
        inverse.process(&mut bins, &mut points).expect("both ends of the spectrum are zero");
        words.extend(points.iter().chain(&points[..1]));
    }
    let is_there = |&harmonic: &usize| spectra.iter().any(|spectrum| spectrum[harmonic].norm() > SILENT);
    let steps = words[first_word..].chunks(WAVE_WORDS as usize).flat_map(|cycle| cycle.windows(2));
    let steepest = steps.map(|pair| (pair[1] - pair[0]).abs()).fold(0.0, f32::max);
    Level {
        first_word: first_word as u32,
        harmonics: (1..=harmonics).rfind(is_there).unwrap_or(1) as f32,
        steepness: steepest * POINTS as f32 / std::f32::consts::TAU,
    }
}
