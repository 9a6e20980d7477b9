//! An object and a reverb of modes on the CPU.

use super::bank::{Shifted, Sums, Tuned, exp, turned};
use super::plan::*;
use crate::dsp::simd::{self, Kernel, Simd};
use crate::engine::body::fade_if_runaway;
use crate::engine::body::plan::{BodyJob, Scalars};
use crate::engine::plan::{Job, MAX_FRAMES, StateRef};
use crate::engine::resonance::plan::HIGHEST_ANGLE;
use crate::engine::{Plan, page_as};
use std::f32::consts::{LN_2, TAU};

pub fn render_object(plan: &Plan, body: &BodyJob, force: &[f32], out: &mut [[f32; 2]]) {
    let (block, mut words): (&ObjectBlock, _) = (plan.record(body.job), plan.state(body.state).borrow_mut());
    let (phasors, scalars) = words.split_at_mut(2 * OBJECT_MODES);
    let (phasors, out): (&mut [Phasors], _) = (bytemuck::cast_slice_mut(phasors), &mut out[..force.len()]);
    for mode in block.kept as usize..(block.modes as usize).next_multiple_of(GROUP_MODES) {
        let group = &mut phasors[mode / GROUP_MODES];
        (group.real[mode % GROUP_MODES], group.imaginary[mode % GROUP_MODES]) = (0.0, 0.0);
    }
    let table = &bytemuck::cast_slice(plan.asset(block.table).words())
        [..(block.modes as usize).div_ceil(GROUP_MODES)];
    let mut all_forces = [0.0; MAX_FRAMES];
    let forces = &mut all_forces[..force.len()];
    forces.copy_from_slice(force);
    let mut rosin = Scalars::load(scalars, f32::from(block.kept > 0), block.bow);
    if block.bow.grip > 0.0 {
        add_bow(block, &tune_object(block, &table[0], 0), phasors[0], &mut rosin, forces);
    }
    *page_as(scalars) = rosin;
    simd::run(ObjectKernel { block, table, phasors, force: forces, out });
    if !fade_if_runaway(out) {
        words.fill(0.0);
    }
}

/// The group that begins with mode `first`.
#[inline(always)]
fn tune_object(block: &ObjectBlock, group: &ModeGroup, first: usize) -> Tuned {
    let mut tuned = Tuned::default();
    for i in 0..GROUP_MODES {
        let frequency = group.frequency[i] * exp(block.stretch * group.logarithm[i]);
        let own_loss = block.own_loss * group.loss[i] + block.material_loss * frequency;
        let loss = own_loss * exp(0.5 * block.damping * group.logarithm[i]).powi(2) + block.common_loss;
        let rings = if first + i < block.modes as usize { 1.0 } else { 0.0 };
        let [shape, _] = turned(group.phase[i] + block.place * group.waves[i]);
        tuned.set(
            i,
            block.angle * frequency,
            loss,
            rings * shape,
            [rings * group.left[i], rings * group.right[i]],
        );
    }
    tuned
}

/// Rings a copy of the lowest modes under the bow, to find its force.
fn add_bow(
    block: &ObjectBlock,
    modes: &Tuned,
    Phasors { mut real, mut imaginary }: Phasors,
    rosin: &mut Scalars,
    forces: &mut [f32],
) {
    let shapes = &modes.input[..BOWED_MODES];
    let mobility = shapes.iter().map(|shape| shape * shape).sum::<f32>().max(1e-6);
    let bow = crate::engine::body::plan::Bow { grip: block.bow.grip * mobility, ..block.bow };
    for force in forces {
        let mut velocity = *force * mobility;
        for (i, shape) in shapes.iter().enumerate() {
            let (cosine, sine) = (modes.pole[0][i], modes.pole[1][i]);
            (real[i], imaginary[i]) =
                (cosine * real[i] - sine * imaginary[i], cosine * imaginary[i] + sine * real[i]);
            velocity += shape * real[i];
        }
        *force += bow.rub(rosin, velocity) / mobility;
        real.iter_mut().zip(shapes).for_each(|(real, shape)| *real += shape * *force);
    }
}

struct ObjectKernel<'a> {
    block: &'a ObjectBlock,
    table: &'a [ModeGroup],
    phasors: &'a mut [Phasors],
    force: &'a [f32],
    out: &'a mut [[f32; 2]],
}

impl Kernel for ObjectKernel<'_> {
    #[inline(always)]
    fn run<S: Simd>(self) {
        let mut sums = Sums::<S::F32x8>::new();
        for (index, (group, kept)) in self.table.iter().zip(self.phasors).enumerate() {
            sums.ring(&tune_object(self.block, group, index * GROUP_MODES), kept, self.force);
        }
        sums.write(self.out);
    }
}

pub fn render_room(plan: &Plan, job: Job, out: &mut [[f32; 2]]) {
    let (block, slice): (&ReverbBlock, _) = (plan.record(job), usize::from(job.slice));
    let (groups, mut words) =
        (block.slice_groups as usize, plan.state(StateRef { page: job.slice, ..block.state }).borrow_mut());
    let state = &mut bytemuck::cast_slice_mut(&mut words)[..groups];
    if block.carry == 0.0 {
        bytemuck::fill_zeroes(state);
    }
    let table = &bytemuck::cast_slice(plan.asset(block.table).words())[slice * groups..][..groups];
    simd::run(ReverbKernel {
        block,
        table,
        state,
        force: &block.force[slice % 2][..plan.frames()],
        out: &mut out[..plan.frames()],
    });
}

struct ReverbKernel<'a> {
    block: &'a ReverbBlock,
    table: &'a [ModeGroup],
    state: &'a mut [ShiftedPhasors],
    force: &'a [f32],
    out: &'a mut [[f32; 2]],
}

impl Kernel for ReverbKernel<'_> {
    #[inline(always)]
    fn run<S: Simd>(self) {
        let (block, mut sums) = (self.block, Sums::<S::F32x8>::new());
        let is_frozen = block.is_frozen != 0;
        for (group, kept) in self.table.iter().zip(self.state) {
            let (mut tuned, mut angles) = (Tuned::default(), [0.0; GROUP_MODES]);
            for (i, angle) in angles.iter_mut().enumerate() {
                let note = 69.0 + 12.0 / LN_2 * (group.logarithm[i] - 440f32.ln());
                let target = block.targets[((2.0 * (note - LOWEST_GATHERED)) as usize).min(GATHER_STEPS - 1)];
                *angle = block.angle * group.frequency[i] * exp(block.gather * (target - group.logarithm[i]));
            }
            for (i, &angle) in angles.iter().enumerate() {
                tuned.set(
                    i,
                    angle,
                    block.loss * (1.0 + block.damping * group.loss[i]),
                    1.0,
                    [group.left[i], group.right[i]],
                );
            }
            if block.shifted == 0.0 {
                sums.ring(&tuned, &mut kept.phasors, self.force);
                kept.hold(is_frozen);
                continue;
            }
            let mut shifted = Shifted { plain: block.plain, ..Shifted::default() };
            for (i, (&angle, lead)) in angles.iter().zip(&mut kept.lead).enumerate() {
                let (turns, [cosine, sine]) = (block.shift * angle / TAU, turned(*lead));
                let gain = if angle * (1.0 + block.shift) < HIGHEST_ANGLE { block.shifted } else { 0.0 };
                [shifted.start[0][i], shifted.start[1][i]] = [gain * cosine, gain * sine];
                [shifted.pole[0][i], shifted.pole[1][i]] = turned(turns);
                *lead = turns.mul_add(self.force.len() as f32, *lead);
                *lead -= lead.round_ties_even();
            }
            sums.ring_shifted(&tuned, &shifted, &mut kept.phasors, self.force);
            kept.hold(is_frozen);
        }
        sums.write(self.out);
    }
}

impl ShiftedPhasors {
    #[inline(always)]
    pub(super) fn hold(&mut self, is_frozen: bool) {
        let Phasors { real, imaginary } = &mut self.phasors;
        for i in 0..GROUP_MODES {
            let square = real[i] * real[i] + imaginary[i] * imaginary[i];
            self.held[i] = if is_frozen { self.held[i] } else { square };
            let growth = 0.5 * (self.held[i] - square) / square.max(LEAST_HELD);
            (real[i], imaginary[i]) =
                (real[i].mul_add(growth, real[i]), imaginary[i].mul_add(growth, imaginary[i]));
        }
    }
}
