//! NEON: four lanes a register.

use super::Kernel;
use super::implement::implement;
use mul_add as fast_mul_add;
use std::arch::aarch64::{
    float32x4_t, int32x4_t, vaddq_f32 as add, vaddq_s32 as wrapping_add, vcvtq_f32_s32 as signed_to_float,
    vdivq_f32 as div, vfmaq_f32, vmulq_f32 as mul, vmulq_s32 as wrapping_mul, vnegq_s32,
    vreinterpretq_s32_u32, vreinterpretq_u32_s32, vshlq_n_s32 as shift_left, vshlq_u32,
    vshrq_n_s32 as shift_right_signed, vshrq_n_u32, vsqrtq_f32 as sqrt, vsubq_f32 as sub,
};

pub const NAME: &str = "NEON";

struct Neon;

implement!(Neon, float32x4_t, int32x4_t);

pub fn is_present() -> bool {
    std::arch::is_aarch64_feature_detected!("neon")
}

#[target_feature(enable = "neon")]
pub fn run(kernel: impl Kernel) {
    kernel.run::<Neon>();
}

#[inline]
#[target_feature(enable = "neon")]
fn mul_add(value: float32x4_t, factor: float32x4_t, term: float32x4_t) -> float32x4_t {
    vfmaq_f32(term, value, factor)
}

#[inline]
#[target_feature(enable = "neon")]
fn shift_right<const BITS: i32>(value: int32x4_t) -> int32x4_t {
    vreinterpretq_s32_u32(vshrq_n_u32::<BITS>(vreinterpretq_u32_s32(value)))
}

#[inline]
#[target_feature(enable = "neon")]
fn shift_right_by(value: int32x4_t, bits: int32x4_t) -> int32x4_t {
    vreinterpretq_s32_u32(vshlq_u32(vreinterpretq_u32_s32(value), vnegq_s32(bits)))
}
