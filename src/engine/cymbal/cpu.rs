//! The cymbal on the CPU. The grid's rows lie end to end with a point of the rim between them, so that a stencil is one
//! run of vectors.

use super::plan::*;
use crate::dsp::simd::{self, Floats, Kernel, Simd, sum_lanes};
use crate::engine::body::fade_if_runaway;
use crate::engine::body::plan::Scalars;
use crate::engine::page_as;
use bytemuck::{Pod, Zeroable};
use std::f32::consts::PI;

const LANES: usize = 8;
const MOST_PITCH: usize = CYMBAL_SIDE + 1;
/// The last index at which a vector's stencil can have its corner.
const LAST_CORNER: usize = MOST_PITCH * MOST_PITCH;

type Field = [f32; LAST_CORNER + 2 * MOST_PITCH + 2 + LANES];
type Matrix = [[f32; CYMBAL_SIDE]; CYMBAL_SIDE];

/// Point (0, 0) is at index `pitch + 1`. A cell has the index of its first corner.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Fields {
    u: Field,
    v: Field,
    /// 1 at a point, and otherwise 0.
    inside: Field,
    moment: Field,
    stress: Field,
    /// Of each cell: u's mixed difference, and that times the stress's.
    twist: Field,
    twists: Field,
    /// [u, u + 2w], and later g.
    bracket: Field,
    /// The plate's own change of v.
    change: Field,
    /// The sine transforms along x and y: by mode and point, and by point and mode.
    to_modes: [Matrix; 2],
    to_points: [Matrix; 2],
    /// L⁻², by the mode along y and along x.
    compliance: Matrix,
    half_done: Matrix,
    modes: Matrix,
}

pub struct Renderer(Box<Fields>);

impl Renderer {
    pub fn new() -> Self {
        Self(bytemuck::zeroed_box())
    }

    pub fn render(&mut self, shell: &Shell, words: &mut [f32], force: &[f32], out: &mut [[f32; 2]]) {
        let (state, fields, out): (&mut ShellState, _, _) =
            (page_as(words), &mut *self.0, &mut out[..force.len()]);
        let (columns, rows) = (shell.columns as usize, shell.rows as usize);
        let pitch = (columns + 1).max(columns.next_multiple_of(LANES));
        let row = |y: usize| (y + 1) * pitch + 1..(y + 1) * pitch + 1 + columns;
        if shell.carry == 0.0 {
            bytemuck::write_zeroes(state);
        }
        bytemuck::write_zeroes(fields);
        fields.fill_transforms(shell);
        for y in 0..rows {
            fields.inside[row(y)].fill(1.0);
            fields.u[row(y)].copy_from_slice(&state.displacements[y][..columns]);
            fields.v[row(y)].copy_from_slice(&state.changes[y][..columns]);
        }
        state.scalars = Scalars::load(bytemuck::cast_slice(&[state.scalars]), 1.0, shell.bow);
        simd::run(Block {
            shell,
            pitch,
            fields,
            scalars: &mut state.scalars,
            unheard: &mut state.unheard,
            force,
            out,
        });
        for y in 0..rows {
            state.displacements[y][..columns].copy_from_slice(&fields.u[row(y)]);
            state.changes[y][..columns].copy_from_slice(&fields.v[row(y)]);
        }
        if !fade_if_runaway(out) {
            bytemuck::write_zeroes(state);
        }
    }
}

impl Fields {
    fn fill_transforms(&mut self, shell: &Shell) {
        let (modes, mut curvatures) = (shell.stress_modes as usize, [[0.0; STRESS_MODES]; 2]);
        for (axis, points) in [shell.columns as usize, shell.rows as usize].into_iter().enumerate() {
            let (turn, spacings) = (2 * points + 2, (points + 1) as f32);
            let sines: [f32; 2 * MOST_PITCH] =
                std::array::from_fn(|k| (2.0 / spacings).sqrt() * (PI * k as f32 / spacings).sin());
            for mode in 0..modes {
                curvatures[axis][mode] = 4.0 * (0.5 * PI * (mode + 1) as f32 / spacings).sin().powi(2);
                for point in 0..points {
                    let sine = sines[(mode + 1) * (point + 1) % turn];
                    (self.to_modes[axis][mode][point], self.to_points[axis][point][mode]) = (sine, sine);
                }
            }
        }
        for (p, q) in (0..modes).flat_map(|p| (0..modes).map(move |q| (p, q))) {
            self.compliance[p][q] = (curvatures[1][p] + curvatures[0][q]).powi(-2);
        }
    }
}

struct Block<'a> {
    shell: &'a Shell,
    pitch: usize,
    fields: &'a mut Fields,
    scalars: &'a mut Scalars,
    unheard: &'a mut [f32; 2],
    force: &'a [f32],
    out: &'a mut [[f32; 2]],
}

impl Kernel for Block<'_> {
    #[inline(always)]
    fn run<S: Simd>(mut self) {
        let (shell, pickups) = (self.shell, self.shell.pickups.map(|point| self.index(point)));
        for n in 0..self.force.len() {
            let (bending, before) =
                (shell.bending + n as f32 * shell.bending_slope, pickups.map(|i| self.fields.u[i]));
            for _ in 0..shell.substeps {
                self.bend::<S::F32x8>(bending);
                let energy = self.find_stress::<S::F32x8>();
                self.advance::<S::F32x8>(bending, self.force[n], energy);
            }
            for side in 0..2 {
                let radiated =
                    shell.gain * (self.fields.u[pickups[side]] - before[side]) - self.unheard[side];
                self.unheard[side] += shell.radiation * radiated;
                self.out[n][side] = radiated * (1.0 - 0.5 * shell.radiation);
            }
        }
    }
}

impl Block<'_> {
    #[inline(always)]
    fn index(&self, [column, row]: [u32; 2]) -> usize {
        (row as usize + 1) * self.pitch + column as usize + 1
    }

    /// The stencils of every vector of so many rows. The limits change nothing: they show the compiler that no stencil
    /// leaves its field, so that it checks no bounds.
    #[inline(always)]
    fn stencils(&self, rows: u32) -> impl Iterator<Item = Stencil> + use<> {
        let pitch = self.pitch.min(MOST_PITCH);
        (0..(rows as usize * pitch).div_ceil(LANES))
            .map(move |k| Stencil { corner: (k * LANES).min(LAST_CORNER), pitch })
    }

    /// Fills the moment and the bracket.
    #[inline(always)]
    fn bend<V: Floats<LANES>>(&mut self, bending: f32) {
        let (shell, cells, points) =
            (self.shell, self.stencils(self.shell.rows + 1), self.stencils(self.shell.rows));
        let (f, [dome_x, dome_y]) = (&mut *self.fields, shell.curvature);
        for at in cells {
            let twist = at.twist::<V>(&f.u);
            twist.store_at(&mut f.twist, at.corner);
            (twist * twist).store_at(&mut f.twists, at.corner);
        }
        for at in points {
            let [x, y] = at.curvatures::<V>(&f.u);
            let half = x.mul_add(y + dome_y.into(), y * dome_x.into());
            at.store(at.around::<V>(&f.twists).mul_add(-0.5, half + half), &mut f.bracket);
            let moment = (x + y).mul_add(-bending, at.load::<V>(&f.v) * shell.viscosity.into());
            at.store(moment * at.load(&f.inside), &mut f.moment);
        }
    }

    /// Fills the stress, and returns P·[u, u + 2w].
    #[inline(always)]
    fn find_stress<V: Floats<LANES>>(&mut self) -> f32 {
        let [columns, rows, modes] =
            [self.shell.columns, self.shell.rows, self.shell.stress_modes].map(|n| n as usize);
        let (f, pitch, side) = (&mut *self.fields, self.pitch, CYMBAL_SIDE);
        multiply::<V>(
            (f.half_done.as_flattened_mut(), side),
            &f.to_modes[1],
            (&f.bracket[pitch + 1..], pitch),
            [modes, rows, columns],
        );
        multiply::<V>(
            (f.modes.as_flattened_mut(), side),
            &f.half_done,
            (f.to_points[0].as_flattened(), side),
            [modes, columns, modes],
        );
        let mut energy = V::splat(0.0);
        for (row, compliance) in f.modes.iter_mut().zip(&f.compliance).take(modes) {
            for q in (0..modes.min(STRESS_MODES)).step_by(LANES) {
                let yielded = V::load_at(row, q) * V::load_at(compliance, q);
                energy = yielded.mul_add(V::load_at(row, q), energy);
                yielded.store_at(row, q);
            }
        }
        multiply::<V>(
            (f.half_done.as_flattened_mut(), side),
            &f.modes,
            (f.to_modes[0].as_flattened(), side),
            [modes, modes, columns],
        );
        multiply::<V>(
            (&mut f.stress[pitch + 1..], pitch),
            &f.to_points[1],
            (f.half_done.as_flattened(), side),
            [rows, modes, columns],
        );
        sum_lanes(energy)
    }

    #[inline(always)]
    fn advance<V: Floats<LANES>>(&mut self, bending: f32, force: f32, energy: f32) {
        let (shell, contact, psi) = (self.shell, self.index(self.shell.contact), self.scalars.psi);
        let (cells, points, again) =
            (self.stencils(shell.rows + 1), self.stencils(shell.rows), self.stencils(shell.rows));
        let (f, [dome_x, dome_y]) = (&mut *self.fields, shell.curvature);
        for at in cells {
            (at.twist::<V>(&f.stress) * V::load_at(&f.twist, at.corner)).store_at(&mut f.twists, at.corner);
        }
        let loss = shell.loss + (CYMBAL_BRAKE * (psi / shell.calm - 1.0)).clamp(0.0, CYMBAL_MOST_BRAKING);
        let root = (0.5 * CYMBAL_COUPLING * energy + CYMBAL_LEAST_ENERGY).sqrt();
        let [mut gv, mut gd, mut gg] = [V::splat(0.0); 3];
        for at in points {
            let ([x, y], [stress_x, stress_y]) = (at.curvatures::<V>(&f.u), at.curvatures::<V>(&f.stress));
            let ([moment_x, moment_y], inside, v) =
                (at.curvatures::<V>(&f.moment), at.load::<V>(&f.inside), at.load::<V>(&f.v));
            let bracket = (x + dome_x.into()).mul_add(stress_y, (y + dome_y.into()) * stress_x);
            let g =
                at.around::<V>(&f.twists).mul_add(-0.5, bracket) * inside * (CYMBAL_COUPLING / root).into();
            let d = v.mul_add(-loss, moment_x + moment_y) * inside;
            (gv, gd, gg) = (g.mul_add(v, gv), g.mul_add(d, gd), g.mul_add(g, gg));
            at.store(g, &mut f.bracket);
            at.store(d, &mut f.change);
        }
        let rubbed = if shell.bow.grip > 0.0 {
            shell.bow.rub(self.scalars, f.v[contact] + f.change[contact] + force)
        } else {
            0.0
        };
        f.change[contact] += force + rubbed;
        let (gv, gd, gg) =
            (sum_lanes(gv), sum_lanes(gd) + f.bracket[contact] * (force + rubbed), bending * sum_lanes(gg));

        let excess = psi + 0.5 * gv - root;
        let psi = (psi - CYMBAL_LEAK * if root < shell.calm { excess } else { excess.max(0.0) }).max(0.0);
        let pull = psi + 0.25 * gv;
        let gv_next = (gv + gd - gg * pull) / (1.0 + 0.25 * gg);
        let push = bending * (pull + 0.25 * gv_next);
        self.scalars.psi = psi + 0.5 * (gv + gv_next);
        for at in again {
            let v = at.load::<V>(&f.v) + at.load::<V>(&f.bracket).mul_add(-push, at.load::<V>(&f.change));
            at.store(v, &mut f.v);
            at.store(at.load::<V>(&f.u) + v, &mut f.u);
        }
    }
}

/// Eight points and their neighbours, by the index of the first one's upper left neighbour.
#[derive(Clone, Copy)]
struct Stencil {
    corner: usize,
    pitch: usize,
}

impl Stencil {
    #[inline(always)]
    fn at<V: Floats<LANES>>(self, field: &Field, x: usize, y: usize) -> V {
        V::load_at(field, self.corner + y * self.pitch + x)
    }

    #[inline(always)]
    fn load<V: Floats<LANES>>(self, field: &Field) -> V {
        self.at(field, 1, 1)
    }

    #[inline(always)]
    fn store<V: Floats<LANES>>(self, values: V, field: &mut Field) {
        values.store_at(field, self.corner + self.pitch + 1);
    }

    /// The second differences along x and y.
    #[inline(always)]
    fn curvatures<V: Floats<LANES>>(self, field: &Field) -> [V; 2] {
        let middle: V = self.load(field);
        [
            (self.at::<V>(field, 0, 1) - middle) + (self.at::<V>(field, 2, 1) - middle),
            (self.at::<V>(field, 1, 0) - middle) + (self.at::<V>(field, 1, 2) - middle),
        ]
    }

    /// The mixed difference over the cell at the corner.
    #[inline(always)]
    fn twist<V: Floats<LANES>>(self, field: &Field) -> V {
        (self.at::<V>(field, 1, 1) - self.at(field, 0, 1))
            - (self.at::<V>(field, 1, 0) - self.at(field, 0, 0))
    }

    /// The sum over the four cells that touch the point.
    #[inline(always)]
    fn around<V: Floats<LANES>>(self, cells: &Field) -> V {
        (self.at::<V>(cells, 0, 0) + self.at(cells, 1, 0))
            + (self.at::<V>(cells, 0, 1) + self.at(cells, 1, 1))
    }
}

/// The product and the right factor each come with their pitch. It writes whole blocks of eight rows and eight columns.
#[inline(always)]
fn multiply<V: Floats<LANES>>(
    (product, product_pitch): (&mut [f32], usize),
    left: &Matrix,
    (right, right_pitch): (&[f32], usize),
    [rows, terms, columns]: [usize; 3],
) {
    for (block, left) in left.as_chunks::<LANES>().0[..rows.div_ceil(LANES)].iter().enumerate() {
        for column in (0..columns).step_by(LANES) {
            let mut sums = [V::splat(0.0); LANES];
            for term in 0..terms.min(CYMBAL_SIDE) {
                let factor = V::load_at(right, term * right_pitch + column);
                for (sum, row) in sums.iter_mut().zip(left) {
                    *sum = factor.mul_add(row[term], *sum);
                }
            }
            for (row, sum) in sums.into_iter().enumerate() {
                sum.store_at(product, (block * LANES + row) * product_pitch + column);
            }
        }
    }
}
