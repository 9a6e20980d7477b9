//! A plate as the player describes it: dimensions, material and tension, in SI units.

use crate::param::{self, Edge, Material, Values};

const ASPECT_STEPS: f64 = (1 << 18) as f64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sheet {
    pub size_m: [f64; 2],
    /// κ², in m⁴/s².
    pub stiffness: f64,
    /// The square of the speed that tension alone would give a wave, in m²/s².
    pub tautness: f64,
    pub poisson: f64,
    pub edge: Edge,
}

/// Young's modulus in GPa, density in kg/m³ and Poisson's ratio. Wood is taken as alike in all directions.
fn constants(material: Material) -> [f64; 3] {
    match material {
        Material::Steel => [200.0, 7850.0, 0.3],
        Material::Aluminium => [69.0, 2700.0, 0.33],
        Material::Bronze => [105.0, 8700.0, 0.34],
        Material::Gold => [79.0, 19300.0, 0.42],
        Material::Glass => [70.0, 2500.0, 0.22],
        Material::Wood => [10.0, 450.0, 0.3],
        Material::Skin => [4.0, 1390.0, 0.38],
    }
}

impl Sheet {
    pub fn new(
        size_m: [f64; 2],
        thickness_m: f64,
        material: Material,
        edge: Edge,
        tension_n_per_m: f64,
    ) -> Self {
        let [modulus_gpa, density, poisson] = constants(material);
        Self {
            size_m,
            stiffness: modulus_gpa * 1e9 * thickness_m.powi(2) / (12.0 * density * (1.0 - poisson * poisson)),
            tautness: if edge == Edge::Free { 0.0 } else { tension_n_per_m / (density * thickness_m) },
            poisson,
            edge,
        }
    }

    /// A grid has more rows than columns, so a wide plate is `turned`.
    pub fn of(values: &Values, edge: Edge, turned: bool) -> Self {
        let value = |row: param::Plate| f64::from(values[row]);
        let size_m = turn([param::Plate::Width, param::Plate::Height].map(value), turned);
        Self::new(
            size_m,
            value(param::Plate::Thickness),
            values.choice(param::Plate::Material),
            edge,
            value(param::Plate::Tension),
        )
    }

    /// A held edge lies a whole spacing beyond the last point, and a free one half.
    pub fn spacing_m(&self, grid: [u32; 2]) -> [f64; 2] {
        [0, 1].map(|axis| self.size_m[axis] / f64::from(grid[axis] + u32::from(self.edge != Edge::Free)))
    }

    /// The operator on a grid, in 1/s².
    pub fn on(&self, grid: [u32; 2]) -> Stencil {
        let [x, y] = self.spacing_m(grid).map(|h| h * h);
        // With so few bits, the stencil's middle weight is exact in f32.
        let aspect = (x / y * ASPECT_STEPS).round().max(1.0) / ASPECT_STEPS;
        Stencil { aspect, bending: self.stiffness / (x * x), tension: self.tautness / x }
    }
}

/// bending L² - tension L, where L is the second difference along x plus `aspect` times that along y.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stencil {
    pub aspect: f64,
    pub bending: f64,
    pub tension: f64,
}

impl Stencil {
    /// No eigenvalue of -L is above this, with any edges.
    pub fn reach(&self) -> f64 {
        4.0 * (1.0 + self.aspect)
    }

    /// Nor is any of the whole operator above this.
    pub fn highest(&self) -> f64 {
        (self.bending * self.reach() + self.tension) * self.reach()
    }

    pub fn scaled(self, by: f64) -> Self {
        Self { bending: self.bending * by, tension: self.tension * by, ..self }
    }
}

pub fn turn<T>([x, y]: [T; 2], turned: bool) -> [T; 2] {
    if turned { [y, x] } else { [x, y] }
}
