//! Eight neighbouring points of a grid. Each operation compiles to one instruction of AVX2 or two of NEON.

use bytemuck::{Pod, Zeroable};
use std::ops::{Add, Mul, Sub};

pub const LANES: usize = 8;

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(transparent)]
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
    second_of([Lanes::at(field, i - stride), Lanes::at(field, i), Lanes::at(field, i + stride)])
}

#[inline(always)]
fn second_of([before, here, after]: [Lanes; 3]) -> Lanes {
    here.mul_add(-2.0, before + after)
}

/// The same stretch of several fields, in whole vectors. A loop over them checks no bounds.
#[derive(Clone, Copy)]
pub struct Span {
    pub first: usize,
    pub vectors: usize,
}

impl Span {
    /// The barrier keeps the compiler from making vectors across the loop's turns as well, at a quarter of the speed.
    #[inline(always)]
    pub fn each(self) -> impl Iterator<Item = usize> {
        (0..self.vectors).inspect(|_| std::hint::black_box(()))
    }

    #[inline(always)]
    pub fn of(self, field: &[f32]) -> &[Lanes] {
        &bytemuck::cast_slice(field[self.first..].as_chunks::<LANES>().0)[..self.vectors]
    }

    #[inline(always)]
    pub fn of_mut(self, field: &mut [f32]) -> &mut [Lanes] {
        &mut bytemuck::cast_slice_mut(field[self.first..].as_chunks_mut::<LANES>().0)[..self.vectors]
    }

    /// For second differences between points a stride apart.
    #[inline(always)]
    pub fn bends(self, field: &[f32], stride: usize) -> Bends<'_> {
        let from = |first| Self { first, ..self };
        Bends([from(self.first - stride).of(field), self.of(field), from(self.first + stride).of(field)])
    }
}

pub struct Bends<'a>([&'a [Lanes]; 3]);

impl Bends<'_> {
    #[inline(always)]
    pub fn at(&self, k: usize) -> Lanes {
        second_of([self.0[0][k], self.0[1][k], self.0[2][k]])
    }
}
