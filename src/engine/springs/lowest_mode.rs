//! The mode that gives a network its pitch at small amplitudes, and so is tuned to the key.
//!
//! That is the lowest that is well heard. A coil's very lowest, for one, is a twist that nothing strikes.

use crate::formats::network::{Contact, Network, Vector, length};
use anyhow::{Context, Result, ensure};

/// Steps of Lanczos's method on the inverse of the stiffness, which finds the lowest modes first.
const STEPS: usize = 14;
/// As ratios of eigenvalues. Within a fourth of the lowest mode, those 12 dB under the loudest are passed over. The
/// strongest within a tone of the next gives the pitch, together with any within a quarter tone of it.
const A_FOURTH: f64 = 1.78;
const A_TONE: f64 = 1.26;
const A_QUARTER_TONE: f64 = 1.06;

pub struct Mode {
    /// The square of its angular frequency, in 1/s².
    pub eigenvalue: f64,
    /// Each node's movement, with Σ m |movement|² = 1.
    pub shape: Vec<Vector>,
}

pub fn lowest_mode(network: &Network) -> Result<Mode> {
    let masses: Vec<f64> = network.nodes.iter().flat_map(|node| [node.mass_kg.unwrap_or(0.0); 3]).collect();
    let pattern = |contacts: &[Contact]| {
        let mut pattern = vec![0.0; masses.len()];
        contacts
            .iter()
            .for_each(|contact| pattern[3 * contact.node..][..3].copy_from_slice(&contact.direction));
        pattern
    };
    let (struck, heard) = (pattern(&network.exciters), pattern(&network.pickups[..1]));
    let modes = modes_reached(&Skyline::stiffness(network).factored()?, &masses, &struck);
    let power =
        |(_, shape): &(f64, Vec<f64>)| (dot(shape, &struck) * dot(shape, &heard)).powi(2) + f64::MIN_POSITIVE;
    let lowest = modes.iter().fold(f64::MAX, |lowest, mode| lowest.min(mode.0));
    let within =
        |from: f64, ratio: f64| modes.iter().filter(move |mode| (from..=ratio * from).contains(&mode.0));
    let loudest = within(lowest, A_FOURTH).map(power).fold(0.0, f64::max);
    let first = within(lowest, A_FOURTH)
        .filter(|mode| power(mode) >= loudest / 16.0)
        .fold(f64::MAX, |first, mode| first.min(mode.0));
    let (strongest, shape) = within(first, A_TONE)
        .max_by(|a, b| power(a).total_cmp(&power(b)))
        .context("its exciters move nothing")?;
    let near = || modes.iter().filter(|mode| (mode.0 / strongest).max(strongest / mode.0) < A_QUARTER_TONE);
    let total: f64 = near().map(power).sum();
    Ok(Mode {
        eigenvalue: near().map(|mode| mode.0 * (power(mode) / total)).sum(),
        shape: shape.as_chunks().0.to_vec(),
    })
}

/// The eigenvalues and shapes of the modes that a force sets moving. The lowest few are exact.
fn modes_reached(stiffness: &Skyline, masses: &[f64], force: &[f64]) -> Vec<(f64, Vec<f64>)> {
    let weighed = |x: &[f64]| -> Vec<f64> { x.iter().zip(masses).map(|(x, mass)| mass * x).collect() };
    let (mut basis, mut images, mut next): (Vec<Vec<f64>>, Vec<Vec<f64>>, _) =
        (Vec::new(), Vec::new(), stiffness.solve(force.to_vec()));
    while basis.len() < STEPS {
        let whole = dot(&next, &weighed(&next));
        // Twice, because once leaves rounding errors that grow.
        for earlier in basis.iter().chain(&basis) {
            let share = dot(&next, &weighed(earlier));
            next.iter_mut().zip(earlier).for_each(|(x, earlier)| *x -= share * earlier);
        }
        let rest = dot(&next, &weighed(&next));
        if rest <= 1e-14 * whole {
            break;
        }
        basis.push(next.iter().map(|x| x / rest.sqrt()).collect());
        next = stiffness.solve(weighed(&basis[basis.len() - 1]));
        images.push(next.clone());
    }
    // Jacobi's rotations of the basis, until the operator joins no two of its vectors.
    let count = basis.len();
    for (i, j) in (0..8).flat_map(|_| (0..count).flat_map(|i| (0..i).map(move |j| (i, j)))) {
        let (of_i, of_j) = (weighed(&basis[i]), weighed(&basis[j]));
        let (joint, apart) = (dot(&of_i, &images[j]), dot(&of_i, &images[i]) - dot(&of_j, &images[j]));
        let (sin, cos) = (0.5 * (2.0 * joint * apart.signum()).atan2(apart.abs())).sin_cos();
        for vectors in [&mut basis, &mut images] {
            let (before, from) = vectors.split_at_mut(i);
            from[0]
                .iter_mut()
                .zip(&mut before[j])
                .for_each(|(a, b)| (*a, *b) = (cos * *a + sin * *b, cos * *b - sin * *a));
        }
    }
    let modes =
        basis.into_iter().zip(images).map(|(shape, image)| (dot(&weighed(&shape), &image).recip(), shape));
    modes.filter(|mode| mode.0 > 0.0).collect()
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// The lower half of a symmetric matrix. Each row runs from its first entry that is not zero to the diagonal.
struct Skyline(Vec<Vec<f64>>);

impl Skyline {
    /// Three rows for each node. An anchor's stand apart from all others.
    fn stiffness(network: &Network) -> Self {
        let moves = |node: usize| network.nodes[node].mass_kg.is_some();
        let mut matrix =
            Self((0..3 * network.nodes.len()).map(|row| vec![f64::from(!moves(row / 3))]).collect());
        for spring in &network.springs {
            let ([a, b], span) = (spring.ends, network.span(spring));
            let along = span.map(|x| x / length(span));
            for (first, second, sign) in [(a, a, 1.0), (b, b, 1.0), (a.max(b), a.min(b), -1.0)] {
                for (i, j) in (0..9).map(|k| (k / 3, k % 3)).filter(|_| moves(first) && moves(second)) {
                    let share =
                        spring.stretch * f64::from(i == j) + (1.0 - spring.stretch) * along[i] * along[j];
                    matrix.add(3 * first + i, 3 * second + j, sign * spring.newtons_a_metre * share);
                }
            }
        }
        matrix
    }

    fn add(&mut self, row: usize, column: usize, value: f64) {
        let (Some(back), entries) = (row.checked_sub(column), &mut self.0[row]) else { return };
        entries.splice(..0, std::iter::repeat_n(0.0, (back + 1).saturating_sub(entries.len())));
        let diagonal = entries.len() - 1;
        entries[diagonal - back] += value;
    }

    /// Cholesky's factor, which has the same outline.
    fn factored(mut self) -> Result<Self> {
        for i in 0..self.0.len() {
            let (above, rest) = self.0.split_at_mut(i);
            let (last, row) = (rest[0].len() - 1, &mut rest[0]);
            for k in 0..last {
                let (pivot, other) = above[i - last + k].split_last().expect("a row has its diagonal");
                let shared = k.min(other.len());
                row[k] = (row[k] - dot(&row[k - shared..k], &other[other.len() - shared..])) / pivot;
            }
            let square = row[last] - dot(&row[..last], &row[..last]);
            ensure!(square > 1e-13 * row[last], "its springs differ too much in stiffness to be tuned");
            row[last] = square.sqrt();
        }
        Ok(self)
    }

    fn solve(&self, mut x: Vec<f64>) -> Vec<f64> {
        let rows = || self.0.iter().map(|row| row.split_last().expect("a row has its diagonal")).enumerate();
        for (i, (pivot, row)) in rows() {
            x[i] = (x[i] - dot(row, &x[i - row.len()..i])) / pivot;
        }
        for (i, (pivot, row)) in rows().rev() {
            x[i] /= pivot;
            let solved = x[i];
            x[i - row.len()..i].iter_mut().zip(row).for_each(|(x, entry)| *x -= entry * solved);
        }
        x
    }
}
