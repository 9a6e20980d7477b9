//! Noise from white to brown, with no filter and so no state.
//!
//! Layer k is a line through random values 2ᵏ frames apart. The layers are weighted so that the power of those up
//! to k adds up to 2^(kβ), which makes a spectrum of 1/f^β. `kernels/noise.cuh` is the twin of [`render`].

pub mod plan;

use crate::dsp::random::{bipolar, hash};
use crate::engine::plan::{Job, Stereo};
use crate::engine::registry::SourceEngine;
use crate::engine::source::{Source, SourceContext, Start};
use crate::engine::{Cost, Materials, Needs, Plan};
use crate::param::{self, Patch};
use anyhow::Result;
use plan::{NOISE_LAYERS, Noise};

/// At level 1, the RMS of a full-scale saw.
const RMS: f32 = 0.5;
/// The slowest layer then has a new value every 2⁹ frames at 48 kHz, so a slope levels off below about 40 Hz.
const REFERENCE_LAYERS: usize = 10;
const FRAME: Cost = Cost { gpu_clocks: 2.2, cpu_ns: 12.0 };

#[derive(Clone, Copy)]
pub struct Control {
    seed: u32,
    frame: u32,
    /// The middle and side gains at the end of the last block.
    gains: Option<[f32; 2]>,
}

impl Source for Control {
    type Prepared = ();

    const NEEDS: Needs = Needs::NONE;

    fn prepare(_: &Patch, _: usize, _: &Materials) -> Result<()> {
        Ok(())
    }

    fn start((): &(), start: Start, _: &SourceContext) -> Self {
        Self { seed: !start.seed, frame: 0, gains: None }
    }

    fn plan(&mut self, (): &(), &SourceContext { timing, values, .. }: &SourceContext, plan: &mut Plan) {
        let (level, width) = (values[param::Noise::Level], values[param::Noise::Spread]);
        let to = [1.0, width].map(|share| level * share / (1.0 + width * width).sqrt());
        let from = self.gains.replace(to).unwrap_or(to);
        let first_frame = self.frame;
        self.frame = first_frame.wrapping_add(timing.frames as u32);
        if from[0] > 0.0 || to[0] > 0.0 {
            let [middle_slope, side_slope] = [0, 1].map(|i| (to[i] - from[i]) / timing.frames as f32);
            let weights = weights(2.0 * values[param::Noise::Color], timing.rate_ratio());
            let noise = Noise {
                seed: self.seed,
                first_frame,
                weights,
                middle: from[0],
                side: from[1],
                middle_slope,
                side_slope,
            };
            plan.meter.charge(FRAME * timing.frames as f32);
            plan.add_sources(SourceEngine::Noise, &noise, 1);
        }
    }
}

/// At the reference rate every colour has the same RMS. At another, it has the power in each Hz that it has there.
fn weights(slope: f32, rate_ratio: f32) -> [f32; NOISE_LAYERS] {
    let growth = slope.exp2();
    let powers: [f32; NOISE_LAYERS] =
        std::array::from_fn(
            |k| if k == 0 { 1.0 } else { (growth / 2.0).powi(k as i32) * (1.0 - 1.0 / growth) },
        );
    // A uniform value has a power of 1/3, and a line between two has about 2/3 of that.
    let total = (1.0 + powers[1..REFERENCE_LAYERS].iter().sum::<f32>() * 2.0 / 3.0) / 3.0;
    let (density, layers) = (rate_ratio.powf(1.0 - slope), REFERENCE_LAYERS as f32 + rate_ratio.log2());
    std::array::from_fn(|k| RMS * (powers[k] / total * density * (layers - k as f32).clamp(0.0, 1.0)).sqrt())
}

pub(super) fn render(plan: &Plan, job: Job, out: &mut Stereo) {
    let noise: &Noise = plan.record(job);
    let out = &mut out[..plan.frames()];
    out.fill([0.0; 2]);
    for (k, &weight) in noise.weights.iter().enumerate().filter(|(_, weight)| **weight > 0.0) {
        // The halves of a hash are the middle and the side.
        let knot = |index: u32| {
            let bits = hash(hash(noise.seed.wrapping_add(k as u32)).wrapping_add(index));
            [bipolar(bits & 0xffff_0000), bipolar(bits << 16)]
        };
        let (span, mut ends) = (1u32 << k, [[0.0; 2]; 2]);
        for (n, sum) in out.iter_mut().enumerate() {
            let frame = noise.first_frame.wrapping_add(n as u32);
            if n == 0 || frame.is_multiple_of(span) {
                ends = [if n == 0 { knot(frame >> k) } else { ends[1] }, knot((frame >> k).wrapping_add(1))];
            }
            let share = (frame % span) as f32 / span as f32;
            *sum = [0, 1].map(|i| sum[i] + weight * (ends[0][i] + (ends[1][i] - ends[0][i]) * share));
        }
    }
    for (n, frame) in out.iter_mut().enumerate() {
        let middle = frame[0] * (noise.middle + n as f32 * noise.middle_slope);
        let side = frame[1] * (noise.side + n as f32 * noise.side_slope);
        *frame = [middle + side, middle - side];
    }
}
