//! The gong by another road: the von Kármán force taken as it stands, in a plain f64 leapfrog with no ψ.
//! It is stable only for moderate strikes. Tests compare the twins with it, and benchmarks time it.

use super::plan::Gong;
use crate::engine::plate::reference::{Field, Reference as Linear};
use std::f64::consts::PI;

pub struct Reference {
    linear: Linear,
    coupling: f64,
    stress: Field,
    scratch: Field,
    /// The sine transforms along x and y, row by row, and the eigenvalues of their second differences.
    sines: [Vec<f64>; 2],
    curvatures: [Vec<f64>; 2],
}

impl Reference {
    pub fn new(gong: &Gong) -> Self {
        let sides = [gong.plate.columns, gong.plate.rows];
        let sines = |n: u32| {
            let (norm, angle) = ((2.0 / f64::from(n + 1)).sqrt(), PI / f64::from(n + 1));
            (0..n * n).map(|i| norm * (angle * f64::from((i / n + 1) * (i % n + 1))).sin()).collect()
        };
        Self {
            linear: Linear::new(&gong.plate),
            coupling: gong.coupling.into(),
            stress: Field::new(&gong.plate),
            scratch: Field::new(&gong.plate),
            sines: sides.map(sines),
            curvatures: sides
                .map(|n| (1..=n).map(|k| 2.0 - 2.0 * (PI * f64::from(k) / f64::from(n + 1)).cos()).collect()),
        }
    }

    /// Moves on by a frame, and returns the displacement at the left pickup.
    pub fn frame(&mut self, force: f32) -> f64 {
        let plate = self.linear.plate;
        for _ in 0..plate.substeps {
            self.linear.predict(force);
            let u = &self.linear.now;
            u.points().for_each(|i| self.stress.cells[i] = bracket(u, u, i));
            self.transform();
            for (k, i) in self.stress.points().enumerate() {
                let [x, y] = &self.curvatures;
                self.stress.cells[i] /= (x[k % x.len()] + f64::from(plate.aspect) * y[k / x.len()]).powi(2);
            }
            self.transform();
            let (u, strength) = (&self.linear.now, f64::from(plate.bending) * self.coupling);
            u.points().for_each(|i| self.linear.next.cells[i] -= strength * bracket(u, &self.stress, i));
            self.linear.turn_over();
        }
        self.linear.now.at_pickup(&plate)
    }

    fn transform(&mut self) {
        let Field { columns, rows, .. } = self.stress;
        for (k, i) in self.stress.points().enumerate() {
            let row = &self.stress.cells[i - k % columns..][..columns];
            self.scratch.cells[i] =
                row.iter().zip(&self.sines[0][k % columns * columns..]).map(|(f, s)| f * s).sum();
        }
        for (k, i) in self.stress.points().enumerate() {
            let column =
                self.scratch.cells[self.scratch.index(k % columns, 0)..].iter().step_by(self.scratch.pitch());
            self.stress.cells[i] =
                column.zip(&self.sines[1][k / columns * rows..][..rows]).map(|(f, s)| f * s).sum();
        }
    }
}

fn bracket(a: &Field, b: &Field, i: usize) -> f64 {
    let p = a.pitch();
    let second = |f: &Field, stride: usize| f.cells[i - stride] - 2.0 * f.cells[i] + f.cells[i + stride];
    let twist = |f: &Field, cell: usize| {
        f.cells[cell + p + 1] - f.cells[cell + p] - f.cells[cell + 1] + f.cells[cell]
    };
    let twists: f64 = [i, i - 1, i - p, i - p - 1].iter().map(|&cell| twist(a, cell) * twist(b, cell)).sum();
    second(a, 1) * second(b, p) + second(a, p) * second(b, 1) - 0.5 * twists
}
