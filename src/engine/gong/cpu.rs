//! The gong on the CPU, eight points of a row at a time.

use super::plan::{GONG_SIDE, Gong, LEAST_ENERGY};
use crate::dsp::simd::{self, Floats, Kernel, Simd, sum_lanes};
use crate::engine::body::fade_if_runaway;
use crate::engine::body::plan::Scalars;
use crate::engine::plate::stencil::{LANES, second_difference};
use std::f32::consts::PI;

const PITCH: usize = GONG_SIDE + 2;

/// A grid or a matrix, row by row, in a rim of zeros.
type Field = [f32; PITCH * PITCH];
const ZEROS: Field = [0.0; PITCH * PITCH];

fn index(column: usize, row: usize) -> usize {
    (row + 1) * PITCH + column + 1
}

/// The first index of each vector. The clamp changes none: it shows the compiler that no stencil leaves its field,
/// so that it checks no bounds.
#[inline(always)]
fn each(firsts: &[usize]) -> impl Iterator<Item = usize> {
    firsts.iter().map(|&i| i.clamp(index(0, 0), index(GONG_SIDE - LANES, GONG_SIDE - 1)))
}

pub fn render(gong: &Gong, state: &mut [f32], force: &[f32], out: &mut [[f32; 2]]) {
    let (plate, out, mut body) = (&gong.plate, &mut out[..force.len()], Body::new(gong));
    let (columns, points) = (body.columns, body.columns * body.rows);
    let cells = || (0..points).map(|k| (k, index(k % columns, k / columns)));
    for (k, i) in cells().filter(|_| plate.carry > 0.0) {
        (body.u[i], body.v[i]) = (state[k], state[points + k] * plate.carry);
    }
    body.scalars = Scalars::load(&state[2 * points..], plate.carry, plate.bow);
    simd::run(Block { body: &mut body, force, out });
    cells().for_each(|(k, i)| (state[k], state[points + k]) = (body.u[i], body.v[i]));
    body.scalars.store(&mut state[2 * points..]);
    if !fade_if_runaway(out) {
        state.fill(0.0);
    }
}

struct Block<'a, 'b> {
    body: &'a mut Body<'b>,
    force: &'a [f32],
    out: &'a mut [[f32; 2]],
}

impl Kernel for Block<'_, '_> {
    #[inline(always)]
    fn run<S: Simd>(self) {
        self.body.play::<S::F32x8>(self.force, self.out);
    }
}

struct Body<'a> {
    gong: &'a Gong,
    columns: usize,
    rows: usize,
    /// Where each vector of the grid begins.
    firsts: [usize; GONG_SIDE * GONG_SIDE / LANES],
    vectors: usize,
    u: Field,
    v: Field,
    scalars: Scalars,
    moment: Field,
    stress: Field,
    /// 1 at a point, and otherwise 0.
    inside: Field,
    /// The sine transforms along x and y, each its own inverse.
    sines: [Field; 2],
    /// L⁻², between the transforms.
    compliance: Field,
    scratch: [Field; 2],
}

impl<'a> Body<'a> {
    fn new(gong: &'a Gong) -> Self {
        let (columns, rows) = (gong.plate.columns as usize, gong.plate.rows as usize);
        let field = |columns: usize, rows: usize, entry: &dyn Fn(usize, usize) -> f32| {
            let mut field = ZEROS;
            (0..columns * rows).for_each(|k| {
                field[index(k % columns, k / columns)] = entry(k % columns + 1, k / columns + 1)
            });
            field
        };
        let sine = |steps: usize, points: usize| {
            (PI * (steps % (2 * points + 2)) as f32 / (points + 1) as f32).sin()
        };
        let curvature = |k: usize, points: usize| 4.0 * sine(k, 2 * points + 1).powi(2);
        Self {
            gong,
            columns,
            rows,
            firsts: std::array::from_fn(|k| index(k / rows * LANES, k % rows)),
            vectors: rows * columns.div_ceil(LANES),
            u: ZEROS,
            v: ZEROS,
            scalars: Scalars::default(),
            moment: ZEROS,
            stress: ZEROS,
            inside: field(columns, rows, &|_, _| 1.0),
            sines: [columns, rows]
                .map(|n| field(n, n, &|a, b| (2.0 / (n + 1) as f32).sqrt() * sine(a * b, n))),
            compliance: field(columns, rows, &|p, q| {
                (curvature(p, columns) + gong.plate.aspect * curvature(q, rows)).powi(-2)
            }),
            scratch: [ZEROS; 2],
        }
    }

    #[inline(always)]
    fn play<V: Floats<LANES>>(&mut self, force: &[f32], out: &mut [[f32; 2]]) {
        let plate = &self.gong.plate;
        let touched = plate.touched().map(|(column, row, share)| (index(column, row), share));
        let mut before = plate.taps(|column, row| self.u[index(column, row)]);
        for (n, (&force, frame)) in force.iter().zip(out).enumerate() {
            let bending = plate.bending + n as f32 * plate.bending_slope;
            for _ in 0..plate.substeps {
                let energy = self.find_stress::<V>(bending, plate.tension + n as f32 * plate.tension_slope);
                self.advance::<V>(bending, &touched, force, energy);
            }
            let after = plate.taps(|column, row| self.u[index(column, row)]);
            *frame = plate.heard(n, &std::mem::replace(&mut before, after), &after);
        }
    }

    /// Fills the moment and the stress, and returns P·[u, u].
    #[inline(always)]
    fn find_stress<V: Floats<LANES>>(&mut self, bending: f32, tension: f32) -> f32 {
        let (plate, [a, b], [along_x, along_y]) = (&self.gong.plate, &mut self.scratch, &self.sines);
        let firsts = &self.firsts[..self.vectors];
        for i in each(firsts) {
            bracket::<V>(&self.u, &self.u, i).store_at(a, i);
            let plain =
                V::load_at(&self.u, i).mul_add(tension, V::load_at(&self.v, i) * V::splat(plate.viscosity));
            (V::load_at(&self.inside, i) * laplacian::<V>(&self.u, i, plate.aspect).mul_add(-bending, plain))
                .store_at(&mut self.moment, i);
        }
        multiply::<V>(b, firsts, along_y, a, self.rows);
        multiply::<V>(a, firsts, b, along_x, self.columns);
        let mut energy = V::splat(0.0);
        for i in each(firsts) {
            let yielded = V::load_at(a, i) * V::load_at(&self.compliance, i);
            energy = yielded.mul_add(V::load_at(a, i), energy);
            yielded.store_at(a, i);
        }
        multiply::<V>(b, firsts, a, along_x, self.columns);
        multiply::<V>(&mut self.stress, firsts, along_y, b, self.rows);
        sum_lanes(energy)
    }

    #[inline(always)]
    fn advance<V: Floats<LANES>>(
        &mut self,
        bending: f32,
        touched: &[(usize, f32); 4],
        force: f32,
        energy: f32,
    ) {
        let (gong, plate, [g, d]) = (self.gong, &self.gong.plate, &mut self.scratch);
        let (firsts, psi) = (&self.firsts[..self.vectors], self.scalars.psi);
        let loss = plate.loss + (gong.brake * (psi - gong.calm)).clamp(0.0, gong.most_braking);
        let root = (0.5 * gong.coupling * energy + LEAST_ENERGY).sqrt();
        for i in each(firsts) {
            let inside = V::load_at(&self.inside, i);
            (inside * bracket::<V>(&self.u, &self.stress, i) * V::splat(gong.coupling / root)).store_at(g, i);
            (inside * V::load_at(&self.v, i).mul_add(-loss, laplacian::<V>(&self.moment, i, plate.aspect)))
                .store_at(d, i);
        }
        touched.iter().for_each(|&(i, share)| d[i] += share * force);
        if let (true, (i, _)) = (plate.bow.grip > 0.0, touched[0]) {
            d[i] += plate.bow.rub(&mut self.scalars, self.v[i] + d[i]);
        }
        let (gv, gd, gg) = (dot::<V>(firsts, g, &self.v), dot::<V>(firsts, g, d), dot::<V>(firsts, g, g));

        let psi = (psi - gong.leak * (psi + 0.5 * gv - root).max(0.0)).max(0.0);
        let pull = psi + 0.25 * gv;
        let gv_next = (gv + gd - bending * gg * pull) / (1.0 + 0.25 * bending * gg);
        let push = bending * (pull + 0.25 * gv_next);
        self.scalars.psi = psi + 0.5 * (gv + gv_next);
        for i in each(firsts) {
            let v = V::load_at(&self.v, i) + V::load_at(g, i).mul_add(-push, V::load_at(d, i));
            v.store_at(&mut self.v, i);
            (V::load_at(&self.u, i) + v).store_at(&mut self.u, i);
        }
    }
}

#[inline(always)]
fn laplacian<V: Floats<LANES>>(f: &Field, i: usize, aspect: f32) -> V {
    second_difference::<V>(f, i, PITCH).mul_add(aspect, second_difference::<V>(f, i, 1))
}

/// The mixed difference over the cell whose first corner is `i`.
#[inline(always)]
fn twist<V: Floats<LANES>>(f: &Field, i: usize) -> V {
    (V::load_at(f, i + PITCH + 1) - V::load_at(f, i + PITCH)) - (V::load_at(f, i + 1) - V::load_at(f, i))
}

/// [a, b]. Its mixed term is the mean over the four cells that touch the point, which makes it self-adjoint.
#[inline(always)]
fn bracket<V: Floats<LANES>>(a: &Field, b: &Field, i: usize) -> V {
    let (above, beside) = (i - PITCH - 1, i - 1);
    let upper = twist::<V>(a, above)
        .mul_add(twist::<V>(b, above), twist::<V>(a, above + 1) * twist::<V>(b, above + 1));
    let lower = twist::<V>(a, beside).mul_add(twist::<V>(b, beside), twist::<V>(a, i) * twist::<V>(b, i));
    (upper + lower).mul_add(
        -0.5,
        second_difference::<V>(a, i, 1).mul_add(
            second_difference::<V>(b, i, PITCH),
            second_difference::<V>(a, i, PITCH) * second_difference::<V>(b, i, 1),
        ),
    )
}

/// Two rows and two terms at a time, so that the sums do not wait for each other.
#[inline(always)]
fn multiply<V: Floats<LANES>>(
    product: &mut Field,
    firsts: &[usize],
    left: &Field,
    right: &Field,
    terms: usize,
) {
    for &[i, below] in firsts.as_chunks().0 {
        let row = i - i % PITCH + 1;
        let (upper, lower) = (left[row..][..terms].as_chunks().0, left[row + PITCH..][..terms].as_chunks().0);
        let pairs_of_rows = right[PITCH + i % PITCH..].as_chunks::<{ 2 * PITCH }>().0;
        let mut sums = [V::splat(0.0); 4];
        for ((&[a, b], &[c, d]), rows) in upper.iter().zip(lower).zip(pairs_of_rows) {
            let (even, odd) = (V::load_at(rows, 0), V::load_at(rows, PITCH));
            sums = [
                even.mul_add(a, sums[0]),
                odd.mul_add(b, sums[1]),
                even.mul_add(c, sums[2]),
                odd.mul_add(d, sums[3]),
            ];
        }
        (sums[0] + sums[1]).store_at(product, i);
        (sums[2] + sums[3]).store_at(product, below);
    }
}

#[inline(always)]
fn dot<V: Floats<LANES>>(firsts: &[usize], a: &Field, b: &Field) -> f32 {
    let mut sum = V::splat(0.0);
    for i in each(firsts) {
        sum = V::load_at(a, i).mul_add(V::load_at(b, i), sum);
    }
    sum_lanes(sum)
}
