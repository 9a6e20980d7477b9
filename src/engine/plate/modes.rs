//! The lowest mode of a plate as it is on its grid. That is what is tuned, since a coarse grid is flat of the theory.
//!
//! Supported edges have a closed form. For the others it is found by Ritz's method, with four polynomials along each
//! side, in a few microseconds and without allocating. With X and Y the second differences (Y weighted by the aspect),
//! the bending energy is the sum over all points of
//!
//! ```text
//! a (X u)² + b (Y u)² + 2 (1 - ν + ν a b) (X u) (Y u)
//! ```
//!
//! where a is 0 on a free edge across x and otherwise 1, and b the same for y. Beyond a held edge u is 0, and beyond a
//! free one it repeats the edge. A clamp adds 2 u² beside it, as a mirror image beyond the edge would.

use super::grid::MAX_SIDE;
use super::sheet::{Sheet, Stencil};
use crate::param::Edge;
use std::array::from_fn;
use std::f64::consts::FRAC_PI_2;

const TERMS: usize = 4;
const UNKNOWNS: usize = TERMS * TERMS;
type Matrix = [[f64; TERMS]; TERMS];

#[derive(Clone, Copy, Debug)]
pub struct Mode {
    /// The square of its angular frequency, in 1/s².
    pub eigenvalue: f64,
    /// Its mean of -L, by which viscosity damps it.
    pub curvature: f64,
}

pub fn lowest(sheet: &Sheet, grid: [u32; 2]) -> Mode {
    let stencil = sheet.on(grid);
    let of_parity = |is_odd| {
        ritz(sheet, stencil, grid.map(|points| Side::new(points as usize, sheet.edge, is_odd)), is_odd)
    };
    match sheet.edge {
        Edge::Supported => {
            let [x, y] = grid.map(|points| 4.0 * (FRAC_PI_2 / f64::from(points + 1)).sin().powi(2));
            let curvature = x + stencil.aspect * y;
            Mode { eigenvalue: (stencil.bending * curvature + stencil.tension) * curvature, curvature }
        }
        Edge::Clamped => of_parity(false),
        Edge::Free => {
            let (twist, bend) = (of_parity(true), of_parity(false));
            if twist.eigenvalue < bend.eigenvalue { twist } else { bend }
        }
    }
}

/// Orthonormal polynomials f along one side, all even or all odd, as sums of products with their second differences D.
struct Side {
    terms: usize,
    /// -f D f
    slope: Matrix,
    /// -f D f, without a free edge's points. The second index is the one differenced.
    inner: Matrix,
    /// (D f) (D f), likewise, and the clamps.
    bend: Matrix,
}

impl Side {
    fn new(points: usize, edge: Edge, is_odd: bool) -> Self {
        let (terms, last, is_free) = (TERMS.min(points / 2), points - 1, edge == Edge::Free);
        let dot = |a: &[f64], b: &[f64]| a[..points].iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
        let place = |i: usize| (2 * i + 2) as f64 / (points + 1) as f64 - 1.0;
        let mut shapes = [[0.0; MAX_SIDE]; TERMS];
        for term in 0..terms {
            let mut shape = [0.0; MAX_SIDE];
            for (i, height) in shape[..points].iter_mut().enumerate() {
                let x = place(i);
                *height =
                    x.powi(2 * term as i32 + i32::from(is_odd)) * if is_free { 1.0 } else { 1.0 - x * x };
            }
            for earlier in &shapes[..term] {
                let overlap = dot(&shape, earlier);
                shape[..points].iter_mut().zip(earlier).for_each(|(x, e)| *x -= overlap * e);
            }
            let norm = dot(&shape, &shape).sqrt();
            shapes[term] = shape.map(|x| x / norm);
        }
        let mut curves = [[0.0; MAX_SIDE]; TERMS];
        for (curve, f) in curves.iter_mut().zip(&shapes) {
            let beyond = |i: usize| if is_free { f[i] } else { 0.0 };
            for i in 0..points {
                curve[i] = if i > 0 { f[i - 1] } else { beyond(0) }
                    + if i < last { f[i + 1] } else { beyond(last) }
                    - 2.0 * f[i];
            }
        }
        let slope = from_fn(|a| from_fn(|b| -dot(&shapes[a], &curves[b])));
        if is_free {
            curves.iter_mut().for_each(|curve| (curve[0], curve[last]) = (0.0, 0.0));
        }
        let clamps = if edge == Edge::Clamped { 4.0 } else { 0.0 };
        Self {
            terms,
            slope,
            inner: from_fn(|a| from_fn(|b| -dot(&shapes[a], &curves[b]))),
            bend: from_fn(|a| {
                from_fn(|b| dot(&curves[a], &curves[b]) + clamps * shapes[a][0] * shapes[b][0])
            }),
        }
    }
}

fn ritz(sheet: &Sheet, stencil: Stencil, [x, y]: [Side; 2], is_odd: bool) -> Mode {
    let (r, poisson) = (stencil.aspect, sheet.poisson);
    let same = |a: usize, b: usize| f64::from(a == b);
    let split = |i: usize, j: usize| (i / TERMS, i % TERMS, j / TERMS, j % TERMS);
    let curvature = |i, j| {
        let (a, p, b, q) = split(i, j);
        x.slope[a][b] * same(p, q) + r * y.slope[p][q] * same(a, b)
    };
    // The flat shape of a free plate is no vibration.
    let counts = |i: usize| {
        i / TERMS < x.terms && i % TERMS < y.terms && (i > 0 || is_odd || sheet.edge != Edge::Free)
    };
    let energy = |i, j| {
        let (a, p, b, q) = split(i, j);
        let across = x.inner[a][b] * y.inner[q][p] + x.inner[b][a] * y.inner[p][q];
        let bending = x.bend[a][b] * same(p, q)
            + r * r * y.bend[p][q] * same(a, b)
            + r * (2.0 * (1.0 - poisson) * x.slope[a][b] * y.slope[p][q] + poisson * across);
        if counts(i) && counts(j) {
            stencil.bending * bending + stencil.tension * curvature(i, j)
        } else {
            same(i, j)
        }
    };
    let energies: [[f64; UNKNOWNS]; UNKNOWNS] = from_fn(|i| from_fn(|j| energy(i, j)));
    // The first term along the rows outweighs that across them, or the two could cancel on a square plate.
    let shape = inverse_iteration(energies, from_fn(|i| f64::from(counts(i)) / (1 + i * i) as f64));
    let mean = |of: &dyn Fn(usize, usize) -> f64| {
        (0..UNKNOWNS).map(|i| shape[i] * (0..UNKNOWNS).map(|j| of(i, j) * shape[j]).sum::<f64>()).sum()
    };
    Mode { eigenvalue: mean(&|i, j| energies[i][j]), curvature: mean(&curvature) }
}

/// The unit eigenvector of a positive definite matrix's least eigenvalue.
fn inverse_iteration(
    mut matrix: [[f64; UNKNOWNS]; UNKNOWNS],
    mut vector: [f64; UNKNOWNS],
) -> [f64; UNKNOWNS] {
    for pivot in 0..UNKNOWNS {
        let above = matrix[pivot];
        for row in &mut matrix[pivot + 1..] {
            row[pivot] /= above[pivot];
            let factor = row[pivot];
            row.iter_mut().zip(above).skip(pivot + 1).for_each(|(x, above)| *x -= factor * above);
        }
    }
    for _ in 0..8 {
        for i in 0..UNKNOWNS {
            vector[i] -= (0..i).map(|j| matrix[i][j] * vector[j]).sum::<f64>();
        }
        for i in (0..UNKNOWNS).rev() {
            vector[i] =
                (vector[i] - (i + 1..UNKNOWNS).map(|j| matrix[i][j] * vector[j]).sum::<f64>()) / matrix[i][i];
        }
        let norm = vector.iter().map(|x| x * x).sum::<f64>().sqrt();
        vector = vector.map(|x| x / norm);
    }
    vector
}

#[cfg(test)]
mod tests {
    use super::*;

    /// ω L² / κ of a square plate with ν = 0.3 is 2π², 35.99 and 13.47. A free strip is a beam: 22.37 √(1 - ν²).
    #[test]
    fn fine_grids_approach_the_known_plates() {
        for (edge, width_m, grid, known, within) in [
            (Edge::Supported, 1.0, [64, 64], 19.739, 0.001),
            (Edge::Clamped, 1.0, [64, 64], 35.99, 0.003),
            (Edge::Free, 1.0, [64, 64], 13.47, 0.02),
            (Edge::Free, 0.25, [32, 128], 21.34, 0.02),
        ] {
            let sheet = Sheet { size_m: [width_m, 1.0], stiffness: 1.0, tautness: 0.0, poisson: 0.3, edge };
            let found = lowest(&sheet, grid).eigenvalue.sqrt();
            assert!((found / known - 1.0).abs() < within, "{edge:?}: {found}");
        }
    }
}
