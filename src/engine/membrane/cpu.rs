//! The membrane on the CPU.

use super::plan::*;
use crate::dsp::simd::{self, Floats, Kernel, Simd};
use crate::engine::body::fade_if_runaway;
use crate::engine::body::plan::BodyJob;
use crate::engine::resonance::bank::{LANES, Modes, Sums};
use crate::engine::resonance::phasor;
use crate::engine::resonance::plan::HIGHEST_ANGLE;
use crate::engine::{Plan, page_as};

pub fn render(plan: &Plan, body: &BodyJob, force: &[f32], out: &mut [[f32; 2]]) {
    let (drum, mut words): (&Drum, _) = (plan.record(body.job), plan.state(body.state).borrow_mut());
    let head = bytemuck::from_bytes(bytemuck::cast_slice(plan.asset(drum.head).words()));
    let (state, out): (&mut DrumState, _) = (page_as(&mut words), &mut out[..force.len()]);
    if drum.carry == 0.0 {
        bytemuck::write_zeroes(state);
    }
    simd::run(Block { drum, head, state, force, out });
    if !fade_if_runaway(out) {
        bytemuck::write_zeroes(state);
    }
}

struct Block<'a> {
    drum: &'a Drum,
    head: &'a Head,
    state: &'a mut DrumState,
    force: &'a [f32],
    out: &'a mut [[f32; 2]],
}

impl Kernel for Block<'_> {
    #[inline(always)]
    fn run<S: Simd>(self) {
        let mut sums = Sums::<S::F32x16>::new();
        for (run, force) in self.force.chunks(HEAD_RUN).enumerate() {
            let middle = (run * HEAD_RUN) as f32 + 0.5 * force.len() as f32;
            let tension = 1.0 + (self.drum.stretching * energy::<S::F32x8>(self.state)).min(MOST_STRETCHING);
            let angle = (self.drum.angle + middle * self.drum.angle_slope) * tension.sqrt();
            let phasors =
                self.state.real.as_chunks_mut().0.iter_mut().zip(self.state.imaginary.as_chunks_mut().0);
            for (first, (real, imaginary)) in (0..).step_by(LANES).zip(phasors) {
                sums.ring(
                    &tune(self.drum, self.head, angle, first),
                    [real, imaginary],
                    run * HEAD_RUN,
                    force,
                );
            }
        }
        sums.write::<S::F32x8>(self.out);
    }
}

#[inline(always)]
fn energy<V: Floats<8>>(state: &DrumState) -> f32 {
    let mut sum = V::splat(0.0);
    for parts in state.real.as_chunks().0.iter().chain(state.imaginary.as_chunks().0) {
        sum = V::load(parts).mul_add(V::load(parts), sum);
    }
    simd::sum_lanes(sum)
}

/// The modes from `first` on, where the principal turns by `angle` in a frame.
#[inline(always)]
fn tune<V: Floats<LANES>>(drum: &Drum, head: &Head, angle: f32, first: usize) -> Modes<V> {
    let (ring, first) = ((drum.ring as usize).min(HEAD_RINGS - 2), first.min(HEAD_MODES - LANES));
    let [mut losses, mut angles, mut inputs] = [[0.0; LANES]; 3];
    for i in 0..LANES {
        let k = first + i;
        let lightness = 1.0 / (1.0 + drum.air * head.added_mass[k]);
        let ratio = ((head.stiffness[k] + drum.kettle * head.enclosed[k]) * lightness * drum.slowness).sqrt();
        let own_loss =
            drum.loss + drum.treble_loss * (ratio.sqrt() - 1.0).max(0.0) * (1.0 + ratio / VISCOUS_RATIO);
        let (inner, outer) = (head.shapes[ring][k], head.shapes[ring + 1][k]);
        angles[i] = (angle * ratio).min(HIGHEST_ANGLE);
        losses[i] = -(own_loss + angles[i] * drum.air * head.radiation[k] * lightness).min(MOST_HEAD_LOSS);
        inputs[i] = if angles[i] < HIGHEST_ANGLE {
            lightness * (inner + (outer - inner) * (drum.ring - ring as f32))
        } else {
            0.0
        };
    }
    let zero = V::splat(0.0);
    Modes {
        growth: phasor::growth([V::load(&losses), V::load(&angles)]),
        input: [V::load(&inputs), zero],
        sides: [[V::load_at(&head.heard[0], first), zero], [V::load_at(&head.heard[1], first), zero]],
    }
}
