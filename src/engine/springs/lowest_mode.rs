//! A network's lowest mode at small amplitudes, by inverse iteration. It is what is tuned to the key.

use crate::formats::network::{Network, Vector, length};
use anyhow::{Result, ensure};

/// Enough to tell modes a semitone apart. Those within a few cents, such as a bar's two ways of swinging, are heard as
/// one pitch, and this leaves their mean, weighted by how hard each is struck.
const ITERATIONS: usize = 24;

pub struct Mode {
    /// The square of its angular frequency, in 1/s².
    pub eigenvalue: f64,
    /// Each node's movement, with Σ m |movement|² = 1.
    pub shape: Vec<Vector>,
}

pub fn lowest_mode(network: &Network) -> Result<Mode> {
    let masses: Vec<f64> = network.nodes.iter().flat_map(|node| [node.mass_kg.unwrap_or(0.0); 3]).collect();
    let factor = Skyline::stiffness(network).factored()?;
    let mut force = vec![0.0; masses.len()];
    network
        .exciters
        .iter()
        .for_each(|exciter| force[3 * exciter.node..][..3].copy_from_slice(&exciter.direction));
    let (mut shape, mut eigenvalue) = (Vec::new(), 0.0);
    for _ in 0..ITERATIONS {
        shape = factor.solve(force.clone());
        let inertia: f64 = shape.iter().zip(&masses).map(|(x, mass)| mass * x * x).sum();
        let last = std::mem::replace(&mut eigenvalue, dot(&shape, &force) / inertia);
        shape.iter_mut().for_each(|x| *x /= inertia.sqrt());
        force = shape.iter().zip(&masses).map(|(x, mass)| mass * x).collect();
        if (last - eigenvalue).abs() < 1e-9 * eigenvalue {
            break;
        }
    }
    Ok(Mode { eigenvalue, shape: shape.as_chunks().0.to_vec() })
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
