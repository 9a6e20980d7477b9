//! Cross-modulation on the CPU. `kernels/cross.cuh` is the twin of this file.

use super::plan::*;
use crate::dsp::Frame;
use crate::dsp::simd::{self, Floats, Kernel, Simd};
use crate::engine::decimator::{self, Phase, Sum};
use crate::engine::plan::MAX_FRAMES;
use crate::engine::{Plan, page_as};

/// Replaces the carrier with the voice's two oscillators as they are heard, and writes the modulator in mono.
pub fn render(plan: &Plan, block: &CrossBlock, carrier: &mut [Frame], modulator: &[Frame], mono: &mut [f32]) {
    let mut words = plan.state(block.memory).borrow_mut();
    if block.is_kept == 0 {
        words.fill(0.0);
    }
    let (state, frames): (&mut CrossLines, _) = (page_as(&mut words), carrier.len());
    for (n, (carrier, modulator)) in carrier.iter().zip(modulator).enumerate() {
        mono[n] = 0.5 * (modulator[0] + modulator[1]);
        let place = (block.frame as usize + n) % CROSS_FRAMES;
        for (line, sample) in state.lines.iter_mut().zip([carrier[0], carrier[1], mono[n]]) {
            line[place] = sample;
            line[if place < CROSS_TAPS { place + CROSS_FRAMES } else { place }] = sample;
        }
    }
    let mut delayed = [[0.0; 2]; MAX_FRAMES];
    if block.is_delayed != 0 {
        simd::run(Delay { plan, block, state, out: &mut delayed[..frames] });
    }
    for (n, (carrier, modulator)) in carrier.iter_mut().zip(modulator).enumerate() {
        let now = block.at(n as f32 / frames as f32);
        let level = now.level / now.planned_level.max(1e-6);
        *carrier = [0, 1].map(|side| {
            carrier[side] + now.wet * (delayed[n][side] - carrier[side]) + level * modulator[side]
        });
    }
}

impl CrossBlock {
    #[inline(always)]
    fn at(&self, share: f32) -> CrossEnd {
        let [mut now, end]: [[f32; 6]; 2] = bytemuck::cast(self.ends);
        for (now, end) in now.iter_mut().zip(end) {
            *now = (end - *now).mul_add(share, *now);
        }
        bytemuck::cast(now)
    }
}

struct Delay<'a> {
    plan: &'a Plan,
    block: &'a CrossBlock,
    state: &'a mut CrossLines,
    out: &'a mut [Frame],
}

impl Kernel for Delay<'_> {
    #[inline(always)]
    fn run<S: Simd>(self) {
        let Self { plan, block, state, out } = self;
        let (mut sum, frames, table) =
            (Sum::after(Some(&state.tail)), out.len(), plan.asset(block.interpolator).words());
        for phase in 0..CROSS_OVERSAMPLING {
            let (mut sides, offset) = ([Phase::SILENT; 2], decimator::offset_of(CROSS_OVERSAMPLING, phase));
            for n in 0..frames {
                let (now, frame) =
                    (block.at((n as f32 + offset) / frames as f32), block.frame.wrapping_add(n as u32));
                let modulator =
                    Reader::<S::F32x8>::at(table, frame, offset - now.centre).read(&state.lines[2]);
                let swing = (now.swing * modulator).max(-now.centre).min(now.centre);
                let reader = Reader::<S::F32x8>::at(table, frame, offset + (swing - now.centre));
                for (side, line) in sides.iter_mut().zip(&state.lines) {
                    side.frames()[n] = reader.read(line) * now.ring.mul_add(modulator - 1.0, 1.0);
                }
            }
            sum.add(plan.asset(block.taps).words(), [CROSS_OVERSAMPLING, phase], &sides, frames);
        }
        state.tail = sum.finish(out);
    }
}

struct Reader<V> {
    first: usize,
    weights: [V; 2],
}

impl<V: Floats<8>> Reader<V> {
    /// For the time `offset` after a frame, less the half of the taps that lie ahead.
    #[inline(always)]
    fn at(table: &[f32], frame: u32, offset: f32) -> Self {
        let fractions = (offset - offset.floor()) * CROSS_FRACTIONS as f32;
        let row = (fractions as usize).min(CROSS_FRACTIONS - 1);
        let mut weights = [V::splat(0.0); 2];
        for (half, weight) in weights.iter_mut().enumerate() {
            let (near, far) = (
                V::load_at(table, row * CROSS_TAPS + 8 * half),
                V::load_at(table, (row + 1) * CROSS_TAPS + 8 * half),
            );
            *weight = (far - near).mul_add(fractions - row as f32, near);
        }
        let first = frame.wrapping_add_signed(offset.floor() as i32 + 1 - CROSS_TAPS as i32);
        Self { first: first as usize % CROSS_FRAMES, weights }
    }

    #[inline(always)]
    fn read(&self, line: &[f32; CROSS_LINE]) -> f32 {
        simd::sum_lanes(
            self.weights[0]
                .mul_add(V::load_at(line, self.first), self.weights[1] * V::load_at(line, self.first + 8)),
        )
    }
}
