//! A supported plate as a textbook has it: a plain f64 loop over the 13-point stencil, with three time levels.
//! Tests compare the twins with it, and benchmarks time it.

use super::plan::Plate;

/// A grid of f64 with a rim two cells wide.
#[derive(Clone)]
pub struct Field {
    pub columns: usize,
    pub rows: usize,
    pub cells: Vec<f64>,
}

impl Field {
    pub fn new(plate: &Plate) -> Self {
        let (columns, rows) = (plate.columns as usize, plate.rows as usize);
        Self { columns, rows, cells: vec![0.0; (columns + 4) * (rows + 4)] }
    }

    pub fn pitch(&self) -> usize {
        self.columns + 4
    }

    pub fn index(&self, column: usize, row: usize) -> usize {
        (row + 2) * self.pitch() + column + 2
    }

    pub fn points(&self) -> impl Iterator<Item = usize> + use<> {
        let (pitch, columns) = (self.pitch(), self.columns);
        (2..self.rows + 2).flat_map(move |row| (row * pitch + 2..).take(columns))
    }

    pub fn laplacian(&self, i: usize, aspect: f64) -> f64 {
        let (u, pitch) = (&self.cells, self.pitch());
        u[i - 1] + u[i + 1] - 2.0 * u[i] + aspect * (u[i - pitch] + u[i + pitch] - 2.0 * u[i])
    }

    /// The displacement at the left pickup.
    pub fn at_pickup(&self, plate: &Plate) -> f64 {
        let pickup = plate.pickups[0];
        let (i, [x, y]) =
            (self.index(pickup.column as usize, pickup.row as usize), pickup.place.map(f64::from));
        let along = |i: usize| (1.0 - x) * self.cells[i] + x * self.cells[i + 1];
        (1.0 - y) * along(i) + y * along(i + self.pitch())
    }

    /// Beyond a supported edge lies the plate's image, upside down.
    fn reflect(&mut self) {
        for row in 0..self.rows {
            let (first, last) = (self.index(0, row), self.index(self.columns - 1, row));
            (self.cells[first - 2], self.cells[last + 2]) = (-self.cells[first], -self.cells[last]);
        }
        for column in 0..self.columns {
            let (first, last, two_rows) =
                (self.index(column, 0), self.index(column, self.rows - 1), 2 * self.pitch());
            (self.cells[first - two_rows], self.cells[last + two_rows]) =
                (-self.cells[first], -self.cells[last]);
        }
    }
}

pub struct Reference {
    pub plate: Plate,
    pub before: Field,
    pub now: Field,
    pub next: Field,
}

impl Reference {
    /// At rest. The plate's slopes and bow are ignored.
    pub fn new(plate: &Plate) -> Self {
        Self { plate: *plate, before: Field::new(plate), now: Field::new(plate), next: Field::new(plate) }
    }

    /// Moves on by a frame, and returns the displacement at the left pickup.
    pub fn frame(&mut self, force: f32) -> f64 {
        for _ in 0..self.plate.substeps {
            self.predict(force);
            self.turn_over();
        }
        self.now.at_pickup(&self.plate)
    }

    /// Fills `next`.
    pub fn predict(&mut self, force: f32) {
        let Plate { aspect, bending, tension, viscosity, loss, .. } = self.plate;
        let [r, bending, tension, viscosity, loss] =
            [aspect, bending, tension, viscosity, loss].map(f64::from);
        self.now.reflect();
        let (u, p) = (&self.now.cells, self.now.pitch());
        self.now.points().for_each(|i| {
            let biharmonic = (6.0 + 8.0 * r + 6.0 * r * r) * u[i]
                - 4.0 * (1.0 + r) * (u[i - 1] + u[i + 1] + r * (u[i - p] + u[i + p]))
                + 2.0 * r * (u[i - p - 1] + u[i - p + 1] + u[i + p - 1] + u[i + p + 1])
                + (u[i - 2] + u[i + 2])
                + r * r * (u[i - 2 * p] + u[i + 2 * p]);
            self.next.cells[i] =
                (2.0 - loss) * u[i] - (1.0 - loss) * self.before.cells[i] - bending * biharmonic
                    + (tension + viscosity) * self.now.laplacian(i, r)
                    - viscosity * self.before.laplacian(i, r);
        });
        for (column, row, share) in self.plate.touched() {
            self.next.cells[self.now.index(column, row)] += f64::from(share) * f64::from(force);
        }
    }

    pub fn turn_over(&mut self) {
        std::mem::swap(&mut self.before, &mut self.now);
        std::mem::swap(&mut self.now, &mut self.next);
    }
}
