//! Eight neighbouring points of a grid. Each operation compiles to one instruction of AVX2 or two of NEON.

use std::ops::{Add, Mul, Sub};

pub const LANES: usize = 8;

#[derive(Clone, Copy, Default)]
pub struct Lanes([f32; LANES]);

impl Lanes {
    #[inline(always)]
    pub fn at(field: &[f32], first: usize) -> Self {
        Self(*field[first..].first_chunk().expect("a field has room for whole vectors"))
    }

    #[inline(always)]
    pub fn put(self, field: &mut [f32], first: usize) {
        *field[first..].first_chunk_mut().expect("a field has room for whole vectors") = self.0;
    }

    #[inline(always)]
    pub fn mul_add(mut self, factor: impl Into<Self>, term: impl Into<Self>) -> Self {
        let (factor, term) = (factor.into(), term.into());
        for k in 0..LANES {
            self.0[k] = self.0[k].mul_add(factor.0[k], term.0[k]);
        }
        self
    }

    #[inline(always)]
    pub fn sum(self) -> f32 {
        let [a, b, c, d, e, f, g, h] = self.0;
        ((a + e) + (c + g)) + ((b + f) + (d + h))
    }
}

impl From<f32> for Lanes {
    #[inline(always)]
    fn from(value: f32) -> Self {
        Self([value; LANES])
    }
}

macro_rules! by_lane {
    ($($operator:ident::$method:ident),+) => {$(
        impl<T: Into<Lanes>> $operator<T> for Lanes {
            type Output = Self;

            #[inline(always)]
            fn $method(mut self, other: T) -> Self {
                let other = other.into();
                for k in 0..LANES {
                    self.0[k] = self.0[k].$method(other.0[k]);
                }
                self
            }
        }
    )+};
}

by_lane!(Add::add, Sub::sub, Mul::mul);

/// The second difference at `i`, between points a stride apart.
#[inline(always)]
pub fn second(field: &[f32], i: usize, stride: usize) -> Lanes {
    Lanes::at(field, i).mul_add(-2.0, Lanes::at(field, i - stride) + Lanes::at(field, i + stride))
}
