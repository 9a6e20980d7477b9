//! Sixteen signals in step, for recurrences that cannot be vectorised along time: eight stereo voices.
//!
//! That is two AVX2 registers or four NEON ones, so the processor has other work while it waits for a result.
//! A [`Kernel`] is written once, over [`Lanes`], and [`run`] picks the instructions.

use super::simd::Avx2OrNeon;
use std::ops::{Add, Div, Mul, Sub};

pub const LANES: usize = 16;

/// One sample of each signal, in memory.
pub type Row = [f32; LANES];

/// One number, or one in each lane.
pub trait Number:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self>
{
    fn splat(value: f32) -> Self;
    /// `self * by + plus`, fused where that is faster.
    fn times_plus(self, by: Self, plus: Self) -> Self;
    fn sqrt(self) -> Self;
}

impl Number for f32 {
    #[inline(always)]
    fn splat(value: f32) -> Self {
        value
    }

    #[inline(always)]
    fn times_plus(self, by: Self, plus: Self) -> Self {
        self * by + plus
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        self.sqrt()
    }
}

pub trait Lanes: Number {
    fn load(row: &Row) -> Self;
    fn row(self) -> Row;
}

pub trait Kernel {
    /// It must be inlined, with all that it calls, to be compiled for the instructions that `V` uses.
    fn run<V: Lanes>(self);
}

pub fn run(kernel: impl Kernel) {
    if Avx2OrNeon::detect().is_some() {
        // SAFETY: the instructions have just been found.
        unsafe { native::run(kernel) }
    } else {
        kernel.run::<Portable>();
    }
}

/// Declares a type of [`Lanes`], given its register and that register's operations.
macro_rules! lanes {
    ($name:ident([$register:ty; $count:expr]), $add:path, $sub:path, $mul:path, $div:path, $sqrt:path, $times_plus:path) => {
        #[derive(Clone, Copy)]
        pub struct $name([$register; $count]);

        lanes!(@operator $name, Add, add, $add);
        lanes!(@operator $name, Sub, sub, $sub);
        lanes!(@operator $name, Mul, mul, $mul);
        lanes!(@operator $name, Div, div, $div);

        impl Number for $name {
            #[inline(always)]
            fn splat(value: f32) -> Self {
                Self::load(&[value; LANES])
            }

            #[inline(always)]
            fn times_plus(mut self, by: Self, plus: Self) -> Self {
                lanes!(@each self, $times_plus, by, plus)
            }

            #[inline(always)]
            fn sqrt(mut self) -> Self {
                lanes!(@each self, $sqrt)
            }
        }

        impl Lanes for $name {
            #[inline(always)]
            fn load(row: &Row) -> Self {
                Self(bytemuck::cast(*row))
            }

            #[inline(always)]
            fn row(self) -> Row {
                bytemuck::cast(self.0)
            }
        }
    };
    (@operator $name:ident, $operator:ident, $method:ident, $operation:path) => {
        impl $operator for $name {
            type Output = Self;

            #[inline(always)]
            fn $method(mut self, other: Self) -> Self {
                lanes!(@each self, $operation, other)
            }
        }
    };
    (@each $first:ident, $operation:path $(, $other:ident)*) => {{
        for i in 0..$first.0.len() {
            #[allow(unused_unsafe, reason = "the portable operations are safe")]
            // SAFETY: a native type is private to the module whose `run` names it, and that has its instructions.
            let result = unsafe { $operation($first.0[i] $(, $other.0[i])*) };
            $first.0[i] = result;
        }
        $first
    }};
}

lanes!(Portable([f32; LANES]), f32::add, f32::sub, f32::mul, f32::div, f32::sqrt, Number::times_plus);

#[cfg(target_arch = "x86_64")]
mod native {
    use super::*;
    use std::arch::x86_64::*;

    lanes!(
        Avx2([__m256; 2]),
        _mm256_add_ps,
        _mm256_sub_ps,
        _mm256_mul_ps,
        _mm256_div_ps,
        _mm256_sqrt_ps,
        _mm256_fmadd_ps
    );

    #[target_feature(enable = "avx2,fma")]
    pub fn run(kernel: impl Kernel) {
        kernel.run::<Avx2>();
    }
}

#[cfg(target_arch = "aarch64")]
mod native {
    use super::*;
    use std::arch::aarch64::*;

    lanes!(Neon([float32x4_t; 4]), vaddq_f32, vsubq_f32, vmulq_f32, vdivq_f32, vsqrtq_f32, times_plus);

    #[inline]
    #[target_feature(enable = "neon")]
    fn times_plus(first: float32x4_t, by: float32x4_t, plus: float32x4_t) -> float32x4_t {
        vfmaq_f32(plus, first, by)
    }

    #[target_feature(enable = "neon")]
    pub fn run(kernel: impl Kernel) {
        kernel.run::<Neon>();
    }
}

/// [`Lanes::load`] for an array, without a closure that might not be inlined.
#[inline(always)]
pub fn load_all<V: Lanes, const N: usize>(rows: &[Row]) -> [V; N] {
    let mut all = [V::splat(0.0); N];
    for i in 0..N {
        all[i] = V::load(&rows[i]);
    }
    all
}

#[inline(always)]
pub fn store_all<V: Lanes>(all: &[V], rows: &mut [Row]) {
    for i in 0..all.len() {
        rows[i] = all[i].row();
    }
}
