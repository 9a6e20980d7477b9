//! What a vector can do.
//!
//! Every operation gives the same bits with every instruction set, except [`Number::fast_mul_add`].

use bytemuck::Pod;
use std::ops::{Add, Div, Mul, Shr, Sub};

/// One float, or one in each lane. A filter's step that is written over this serves one signal or many.
pub trait Number:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self>
{
    fn splat(value: f32) -> Self;
    /// `self * factor + term`, fused only by AVX2 and NEON: without them, fusing would be a call to the maths library.
    fn fast_mul_add(self, factor: Self, term: Self) -> Self;
    fn sqrt(self) -> Self;
}

impl Number for f32 {
    #[inline(always)]
    fn splat(value: f32) -> Self {
        value
    }

    #[inline(always)]
    fn fast_mul_add(self, factor: Self, term: Self) -> Self {
        self * factor + term
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        self.sqrt()
    }
}

/// `N` floats, with the size and alignment of `[f32; N]`, so that a slice of floats can be cast to a slice of these.
pub trait Floats<const N: usize>: Number + From<f32> + Pod {
    /// `self * factor + term`, always fused, as [`f32::mul_add`] is. A float stands for itself in every lane.
    fn mul_add(self, factor: impl Into<Self>, term: impl Into<Self>) -> Self;
    fn load(values: &[f32; N]) -> Self;
    fn to_array(self) -> [f32; N];

    /// Loads `values[first..first + N]`.
    #[inline(always)]
    fn load_at(values: &[f32], first: usize) -> Self {
        Self::load(values[first..].first_chunk().expect("the slice holds a whole vector"))
    }

    /// Overwrites `values[first..first + N]`.
    #[inline(always)]
    fn store_at(self, values: &mut [f32], first: usize) {
        *values[first..].first_chunk_mut().expect("the slice holds a whole vector") = self.to_array();
    }
}

/// Eight 32-bit integers, whose arithmetic wraps. `>>` fills with zeros, and takes counts below 32.
pub trait Integers: Pod + Add<Output = Self> + Mul<Output = Self> + Shr<Output = Self> {
    type Floats;

    fn shift_left<const BITS: i32>(self) -> Self;
    /// Fills with zeros.
    fn shift_right<const BITS: i32>(self) -> Self;
    /// Fills with the sign.
    fn shift_right_signed<const BITS: i32>(self) -> Self;
    /// Converts each lane as an `i32`.
    fn signed_to_floats(self) -> Self::Floats;

    #[inline(always)]
    fn splat(value: u32) -> Self {
        Self::from_array([value; 8])
    }

    #[inline(always)]
    fn from_array(values: [u32; 8]) -> Self {
        bytemuck::cast(values)
    }

    #[inline(always)]
    fn to_array(self) -> [u32; 8] {
        bytemuck::cast(self)
    }

    /// `table[indices[k]]` in lane k, by eight loads. NEON has no gather instruction, and on AMD's Zen this is 1.7
    /// times as fast as AVX2's. The indices should have been stored well before, so that their loads do not wait.
    ///
    /// # Safety
    /// Every index must be within the table.
    #[inline(always)]
    unsafe fn gather(table: &[u32], indices: &[u32; 8]) -> Self {
        let mut values = [0; 8];
        for k in 0..8 {
            // SAFETY: the caller has checked the index. It is read as volatile only to keep the compiler from turning
            // the loop into the gather instruction.
            values[k] = unsafe { *table.get_unchecked((&raw const indices[k]).read_volatile() as usize) };
        }
        Self::from_array(values)
    }
}

/// Loads the first `COUNT` rows. Unlike `array::from_fn`, it has no closure that might not be inlined.
#[inline(always)]
pub fn load_all<V: Floats<N>, const N: usize, const COUNT: usize>(rows: &[[f32; N]]) -> [V; COUNT] {
    let mut all = [V::splat(0.0); COUNT];
    for i in 0..COUNT {
        all[i] = V::load(&rows[i]);
    }
    all
}

#[inline(always)]
pub fn store_all<V: Floats<N>, const N: usize>(all: &[V], rows: &mut [[f32; N]]) {
    for i in 0..all.len() {
        rows[i] = all[i].to_array();
    }
}

#[inline(always)]
pub fn sum_lanes(vector: impl Floats<8>) -> f32 {
    let [a, b, c, d, e, f, g, h] = vector.to_array();
    ((a + e) + (c + g)) + ((b + f) + (d + h))
}
