//! AVX2 with FMA: eight lanes a register.

use super::Kernel;
use super::implement::implement;
use std::arch::x86_64::{
    __m256, __m256i, _mm256_add_epi32 as wrapping_add, _mm256_add_ps as add,
    _mm256_cvtepi32_ps as signed_to_float, _mm256_div_ps as div, _mm256_fmadd_ps as mul_add,
    _mm256_fmadd_ps as fast_mul_add, _mm256_mul_ps as mul, _mm256_mullo_epi32 as wrapping_mul,
    _mm256_slli_epi32 as shift_left, _mm256_sqrt_ps as sqrt, _mm256_srai_epi32 as shift_right_signed,
    _mm256_srli_epi32 as shift_right, _mm256_srlv_epi32 as shift_right_by, _mm256_sub_ps as sub,
};

pub const NAME: &str = "AVX2";

struct Avx2;

implement!(Avx2, __m256, __m256i);

pub fn is_present() -> bool {
    is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma")
}

#[target_feature(enable = "avx2,fma")]
pub fn run(kernel: impl Kernel) {
    kernel.run::<Avx2>();
}
