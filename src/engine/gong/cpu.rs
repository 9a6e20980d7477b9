//! The gong on the CPU.

use super::plan::{GONG_SIDE, Gong};
use crate::engine::body::fade_if_runaway;
use crate::engine::swarm::Avx2OrNeon;
use std::f32::consts::PI;

/// Rows are worked on in whole vectors of this many points.
const LANES: usize = 8;
const PITCH: usize = GONG_SIDE + 2;

/// By row and column, from 1, in a rim of zeros.
type Field = [[f32; PITCH]; PITCH];
/// By row and column, from 0.
type Square = [[f32; GONG_SIDE]; GONG_SIDE];

pub fn render(gong: &Gong, state: &mut [f32], force: &[f32], out: &mut [[f32; 2]]) {
    let out = &mut out[..force.len()];
    let mut body = Body::new(gong);
    let (columns, points) = (body.columns, body.columns * body.rows);
    let (shapes, rest) = state.split_at_mut(points);
    let (changes, psi) = rest.split_at_mut(points);
    for i in (0..points).filter(|_| gong.plate.carry > 0.0) {
        body.u[i / columns + 1][i % columns + 1] = shapes[i];
        body.v[i / columns][i % columns] = changes[i] * gong.plate.carry;
        body.psi = psi[0];
    }
    match Avx2OrNeon::detect() {
        Some(simd) => simd.enable(
            #[inline(always)]
            || body.play(force, out),
        ),
        None => body.play(force, out),
    }
    for i in 0..points {
        (shapes[i], changes[i]) =
            (body.u[i / columns + 1][i % columns + 1], body.v[i / columns][i % columns]);
    }
    psi[0] = body.psi;
    if !fade_if_runaway(out) {
        state.fill(0.0);
    }
}

struct Body<'a> {
    gong: &'a Gong,
    columns: usize,
    rows: usize,
    u: Field,
    v: Square,
    psi: f32,
    moment: Field,
    stress: Field,
    /// The sine transforms along x and y, each its own inverse.
    sines: [Square; 2],
    /// L⁻², between the transforms.
    compliance: Square,
    scratch: [Square; 2],
}

impl<'a> Body<'a> {
    fn new(gong: &'a Gong) -> Self {
        let (columns, rows) = (gong.plate.columns as usize, gong.plate.rows as usize);
        let square = |rows: usize, columns: usize, entry: &dyn Fn(usize, usize) -> f32| -> Square {
            std::array::from_fn(|y| {
                std::array::from_fn(|x| if y < rows && x < columns { entry(y + 1, x + 1) } else { 0.0 })
            })
        };
        let sine = |steps: usize, points: usize| {
            (PI * (steps % (2 * points + 2)) as f32 / (points + 1) as f32).sin()
        };
        let curvature = |k: usize, points: usize| 4.0 * sine(k, 2 * points + 1).powi(2);
        let (field, zeros) = ([[0.0; PITCH]; PITCH], [[0.0; GONG_SIDE]; GONG_SIDE]);
        Self {
            gong,
            columns,
            rows,
            u: field,
            v: zeros,
            psi: 0.0,
            moment: field,
            stress: field,
            sines: [columns, rows]
                .map(|n| square(n, n, &|a, b| (2.0 / (n + 1) as f32).sqrt() * sine(a * b, n))),
            compliance: square(rows, columns, &|q, p| {
                (curvature(p, columns) + gong.plate.aspect * curvature(q, rows)).powi(-2)
            }),
            scratch: [zeros; 2],
        }
    }

    #[inline(always)]
    fn play(&mut self, force: &[f32], out: &mut [[f32; 2]]) {
        match self.columns.div_ceil(LANES) {
            1 => self.play_rows_of::<LANES>(force, out),
            2 => self.play_rows_of::<{ 2 * LANES }>(force, out),
            3 => self.play_rows_of::<{ 3 * LANES }>(force, out),
            _ => self.play_rows_of::<GONG_SIDE>(force, out),
        }
    }

    #[inline(always)]
    fn play_rows_of<const WIDTH: usize>(&mut self, force: &[f32], out: &mut [[f32; 2]]) {
        let plate = &self.gong.plate;
        let inside: [f32; WIDTH] = std::array::from_fn(|x| f32::from(x < self.columns));
        let mut before = plate.taps(|column, row| self.u[row + 1][column + 1]);
        for (n, (&force, frame)) in force.iter().zip(out).enumerate() {
            let (bending, tension) = (
                plate.bending + n as f32 * plate.bending_slope,
                plate.tension + n as f32 * plate.tension_slope,
            );
            for _ in 0..plate.substeps {
                let energy = self.find_stress(&inside, bending, tension);
                self.advance(&inside, bending, force, energy);
            }
            let after = plate.taps(|column, row| self.u[row + 1][column + 1]);
            *frame = plate.heard(n, &std::mem::replace(&mut before, after), &after);
        }
    }

    /// Fills the moment and the stress, and returns P·[u, u].
    #[inline(always)]
    fn find_stress<const WIDTH: usize>(&mut self, inside: &[f32; WIDTH], bending: f32, tension: f32) -> f32 {
        let (plate, [a, b], [along_x, along_y]) = (&self.gong.plate, &mut self.scratch, &self.sines);
        let (columns, rows) = (self.columns, self.rows.min(GONG_SIDE));
        for y in 0..rows {
            for x in 0..WIDTH {
                a[y][x] = bracket(&self.u, &self.u, x, y);
                let plain = tension * self.u[y + 1][x + 1] + plate.viscosity * self.v[y][x];
                self.moment[y + 1][x + 1] =
                    inside[x] * (plain - bending * laplacian(&self.u, x, y, plate.aspect));
            }
        }
        multiply::<WIDTH>(b, &along_y[..rows], &a[..rows]);
        multiply::<WIDTH>(a, &b[..rows], &along_x[..columns]);
        let mut energies = [0.0; WIDTH];
        for (row, compliance) in a[..rows].iter_mut().zip(&self.compliance) {
            for x in 0..WIDTH {
                energies[x] += row[x] * row[x] * compliance[x];
                row[x] *= compliance[x];
            }
        }
        multiply::<WIDTH>(b, &a[..rows], &along_x[..columns]);
        multiply::<WIDTH>(a, &along_y[..rows], &b[..rows]);
        (0..rows).for_each(|y| self.stress[y + 1][1..=WIDTH].copy_from_slice(&a[y][..WIDTH]));
        energies.iter().sum()
    }

    #[inline(always)]
    fn advance<const WIDTH: usize>(&mut self, inside: &[f32; WIDTH], bending: f32, force: f32, energy: f32) {
        let (gong, plate, [g, d], rows) =
            (self.gong, &self.gong.plate, &mut self.scratch, self.rows.min(GONG_SIDE));
        let loss = plate.loss + (gong.brake * (self.psi - gong.calm)).clamp(0.0, gong.most_braking);
        let root = (0.5 * gong.coupling * energy + 1e-20).sqrt();
        let scale = gong.coupling / root;
        for y in 0..rows {
            for x in 0..WIDTH {
                g[y][x] = inside[x] * scale * bracket(&self.u, &self.stress, x, y);
                d[y][x] = inside[x] * (laplacian(&self.moment, x, y, plate.aspect) - loss * self.v[y][x]);
            }
        }
        let touched = plate.touched();
        touched.iter().for_each(|&(x, y, share)| d[y][x] += share * force);
        if let (true, (x, y, _)) = (plate.bow.grip > 0.0, touched[0]) {
            d[y][x] += plate.bow.friction(self.v[y][x] + d[y][x]);
        }
        let [gv, gd, gg] =
            [dot::<WIDTH>(&g[..rows], &self.v), dot::<WIDTH>(&g[..rows], d), dot::<WIDTH>(&g[..rows], g)];

        let psi = (self.psi - gong.leak * (self.psi + 0.5 * gv - root).max(0.0)).max(0.0);
        let pull = psi + 0.25 * gv;
        let gv_next = (gv + gd - bending * gg * pull) / (1.0 + 0.25 * bending * gg);
        let push = bending * (pull + 0.25 * gv_next);
        self.psi = psi + 0.5 * (gv + gv_next);
        for y in 0..rows {
            for x in 0..WIDTH {
                self.v[y][x] += d[y][x] - push * g[y][x];
                self.u[y + 1][x + 1] += self.v[y][x];
            }
        }
    }
}

/// The second differences along x and y.
#[inline(always)]
fn seconds(f: &Field, x: usize, y: usize) -> [f32; 2] {
    let middle = -2.0 * f[y + 1][x + 1];
    [f[y + 1][x] + f[y + 1][x + 2] + middle, f[y][x + 1] + f[y + 2][x + 1] + middle]
}

#[inline(always)]
fn laplacian(f: &Field, x: usize, y: usize, aspect: f32) -> f32 {
    let [along_x, along_y] = seconds(f, x, y);
    along_x + aspect * along_y
}

/// [a, b]. Its mixed term is the mean over the four cells that touch the point, which makes it self-adjoint.
#[inline(always)]
fn bracket(a: &Field, b: &Field, x: usize, y: usize) -> f32 {
    let twist = |f: &Field, x: usize, y: usize| (f[y + 1][x + 1] - f[y + 1][x]) - (f[y][x + 1] - f[y][x]);
    let twists = |x, y| twist(a, x, y) * twist(b, x, y);
    let ([ax, ay], [bx, by]) = (seconds(a, x, y), seconds(b, x, y));
    ax * by + ay * bx - 0.5 * (twists(x, y) + twists(x + 1, y) + twists(x, y + 1) + twists(x + 1, y + 1))
}

/// Two rows at a time, so that the sums do not wait for each other.
#[inline(always)]
fn multiply<const WIDTH: usize>(product: &mut Square, left: &[[f32; GONG_SIDE]], right: &[[f32; GONG_SIDE]]) {
    for (rows, factors) in product.chunks_exact_mut(2).zip(left.chunks_exact(2)) {
        let (mut first, mut second) = ([0.0; WIDTH], [0.0; WIDTH]);
        for ((a, b), right) in factors[0].iter().zip(&factors[1]).zip(right) {
            for x in 0..WIDTH {
                first[x] = a.mul_add(right[x], first[x]);
                second[x] = b.mul_add(right[x], second[x]);
            }
        }
        rows[0][..WIDTH].copy_from_slice(&first);
        rows[1][..WIDTH].copy_from_slice(&second);
    }
}

#[inline(always)]
fn dot<const WIDTH: usize>(a: &[[f32; GONG_SIDE]], b: &Square) -> f32 {
    let mut sums = [0.0; WIDTH];
    for (a, b) in a.iter().zip(b) {
        for x in 0..WIDTH {
            sums[x] = a[x].mul_add(b[x], sums[x]);
        }
    }
    sums.iter().sum()
}
