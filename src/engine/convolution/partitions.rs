//! A response, cut up and transformed for one block length.

use super::Response;
use super::plan::{DIRECT_TAPS, FIRST_PERIOD, INPUT_RING, PERIOD_OCTAVES, STAGES, Stage, TILE, TILE_WORDS};
use crate::dsp::Timing;
use crate::engine::{Asset, Assets, Cost};
use anyhow::Result;
use realfft::RealFftPlanner;
use std::sync::Arc;

pub(super) const PERIODS: [usize; STAGES] =
    [FIRST_PERIOD, FIRST_PERIOD << PERIOD_OCTAVES, FIRST_PERIOD << (2 * PERIOD_OCTAVES)];
/// Points in the outline of a response.
const OUTLINE: usize = 160;

/// For a block; for a frame of a path; and for a frame of a path in each partition. They are averages: the few blocks with
/// the longest transforms take a GPU three times as long, which is still under 3% of one SM's period.
const BLOCK: Cost = Cost { gpu_clocks: 15_000.0, cpu_ns: 1000.0 };
const FRAME: Cost = Cost { gpu_clocks: 12.0, cpu_ns: 100.0 };
const PRODUCT: Cost = Cost { gpu_clocks: 0.2, cpu_ns: 2.0 };

pub struct Partitions {
    /// The first two blocks of taps of each path, reversed.
    pub(super) head: Vec<Vec<f32>>,
    pub(super) tail: Arc<Asset>,
    pub(super) stages: [Stage; STAGES],
    pub(super) state_words: usize,
    pub(super) cost: Cost,
    pub seconds: f32,
    /// The RMS of each output over equal stretches, for the screen.
    pub outline: [[f32; OUTLINE]; 2],
}

impl Partitions {
    pub fn new(response: &Response, timing: Timing, assets: &Assets) -> Result<Self> {
        let (paths, head_taps) = (response.paths(), 2 * timing.frames);
        let tails: Vec<&[f32]> = paths.iter().map(|taps| taps.get(head_taps..).unwrap_or_default()).collect();
        let mut words: Vec<f32> = tails.iter().flat_map(|taps| reversed(taps, DIRECT_TAPS)).collect();
        let mut state_words = 2 * INPUT_RING;
        let stages = std::array::from_fn(|s| {
            let period = PERIODS[s];
            let end = PERIODS.get(s + 1).map_or(usize::MAX, |next| 2 * next).min(tails[0].len());
            let partitions = end.saturating_sub(2 * period).div_ceil(period);
            let mut stage = Stage {
                period: period as u32,
                partitions: partitions as u32,
                spectra: words.len() as u32,
                ..Stage::default()
            };
            let spectrum_words = stage.tiles() * TILE_WORDS;
            [stage.history, stage.sums, stage.output] =
                [partitions * spectrum_words, spectrum_words, 4 * period].map(|size| {
                    state_words += size;
                    (state_words - size) as u32
                });
            words.extend(spectra(&tails, &stage));
            stage
        });
        let products: u32 = stages.iter().map(|stage| stage.partitions).sum();
        Ok(Self {
            head: paths.iter().map(|taps| reversed(taps, head_taps).collect()).collect(),
            tail: assets.add(words)?,
            stages,
            state_words,
            cost: BLOCK + (FRAME + PRODUCT * products as f32) * (paths.len() * timing.frames) as f32,
            seconds: paths[0].len() as f32 / timing.rate() as f32,
            outline: [0, 1].map(|side| outline(&paths[side])),
        })
    }

    /// What a backend holds of it.
    pub fn bytes(&self) -> usize {
        size_of_val(self.tail.words())
    }

    /// About how much of the response and the state an average block reads and writes.
    pub fn bytes_moved(&self, frames: usize) -> usize {
        let paths = self.head.len();
        // Besides the products: the input and the output, and a spectrum written twice and read once.
        let words_a_frame = |stage: &Stage| stage.partitions as usize * (4 + 2 * paths) + 8 + 12;
        let staged: usize = self.stages.iter().filter(|stage| stage.partitions > 0).map(words_a_frame).sum();
        size_of::<f32>() * (staged * frames + (paths + 2) * DIRECT_TAPS)
    }
}

fn reversed(taps: &[f32], length: usize) -> impl Iterator<Item = f32> {
    (0..length).rev().map(|n| taps.get(n).copied().unwrap_or(0.0))
}

/// Scaled so that the backends' transforms need not be.
fn spectra(paths: &[&[f32]], stage: &Stage) -> Vec<f32> {
    let (period, partitions) = (stage.period as usize, stage.partitions as usize);
    let forward = RealFftPlanner::<f32>::new().plan_fft_forward(2 * period);
    let (mut padded, mut bins) = (forward.make_input_vec(), forward.make_output_vec());
    let mut words = vec![0.0; stage.tiles() * partitions * paths.len() * 2 * TILE];
    for (path, taps) in paths.iter().enumerate() {
        for (partition, taps) in taps.chunks(period).skip(2).take(partitions).enumerate() {
            padded.fill(0.0);
            padded[..taps.len()].copy_from_slice(taps);
            forward.process(&mut padded, &mut bins).expect("the buffers are the transform's own");
            for (k, bin) in bins.iter().enumerate() {
                let at = ((k / TILE * partitions + partition) * paths.len() + path) * 2 * TILE + k % TILE;
                [words[at], words[at + TILE]] = [bin.re, bin.im].map(|part| part / (2 * period) as f32);
            }
        }
    }
    words
}

fn outline(taps: &[f32]) -> [f32; OUTLINE] {
    std::array::from_fn(|i| {
        let first = i * taps.len() / OUTLINE;
        let stretch = &taps[first..((i + 1) * taps.len() / OUTLINE).max(first + 1)];
        (stretch.iter().map(|tap| tap * tap).sum::<f32>() / stretch.len() as f32).sqrt()
    })
}
