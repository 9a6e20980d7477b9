//! One mode as a complex number that turns and shrinks. `kernels/resonance.cuh` is the twin of this file.
//!
//! A phasor can be retuned at any moment without a step in its sound. It is advanced by adding its change, since a float
//! could not hold a factor so near to 1 closely enough for a long decay.

use crate::dsp::simd::Number;

/// e^exponent − 1, for an exponent no larger than π: a series for an eighth of it, squared three times.
#[inline(always)]
pub fn growth<V: Number>([real, imaginary]: [V; 2]) -> [V; 2] {
    let part = [real * V::splat(0.125), imaginary * V::splat(0.125)];
    let mut sum = [V::splat(1.0 / 720.0), V::splat(0.0)];
    for term in [1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 0.0] {
        sum = times(sum, part);
        sum[0] = sum[0] + V::splat(term);
    }
    for _ in 0..3 {
        sum = times(sum, [sum[0] + V::splat(2.0), sum[1]]);
    }
    sum
}

/// The phasor a frame later.
#[inline(always)]
pub fn advance<V: Number>([real, imaginary]: [V; 2], growth: [V; 2], input: [V; 2], force: V) -> [V; 2] {
    let turned = V::splat(0.0) - growth[1];
    [
        turned.fast_mul_add(imaginary, growth[0].fast_mul_add(real, input[0].fast_mul_add(force, real))),
        growth[1]
            .fast_mul_add(real, growth[0].fast_mul_add(imaginary, input[1].fast_mul_add(force, imaginary))),
    ]
}

#[inline(always)]
fn times<V: Number>(a: [V; 2], b: [V; 2]) -> [V; 2] {
    [a[0] * b[0] - a[1] * b[1], a[0] * b[1] + a[1] * b[0]]
}
