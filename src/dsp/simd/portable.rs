//! Vectors for any processor: one lane a register. Tests hold the native ones against these.

use super::implement::implement;

pub struct Portable;

implement!(Portable, f32, u32);

macro_rules! operations {
    ($(fn $name:ident $(<$bits:ident>)? ($($operand:ident: $kind:ty),+) -> $result:ty = $body:expr;)+) => {$(
        #[inline(always)]
        fn $name$(<const $bits: i32>)?($($operand: $kind),+) -> $result {
            $body
        }
    )+};
}

operations! {
    fn add(a: f32, b: f32) -> f32 = a + b;
    fn sub(a: f32, b: f32) -> f32 = a - b;
    fn mul(a: f32, b: f32) -> f32 = a * b;
    fn div(a: f32, b: f32) -> f32 = a / b;
    fn sqrt(a: f32) -> f32 = a.sqrt();
    fn mul_add(a: f32, b: f32, c: f32) -> f32 = a.mul_add(b, c);
    fn fast_mul_add(a: f32, b: f32, c: f32) -> f32 = a * b + c;
    fn wrapping_add(a: u32, b: u32) -> u32 = a.wrapping_add(b);
    fn wrapping_mul(a: u32, b: u32) -> u32 = a.wrapping_mul(b);
    fn shift_left<BITS>(a: u32) -> u32 = a << BITS;
    fn shift_right<BITS>(a: u32) -> u32 = a >> BITS;
    fn shift_right_by(a: u32, bits: u32) -> u32 = a >> bits;
    fn shift_right_signed<BITS>(a: u32) -> u32 = (a as i32 >> BITS) as u32;
    fn signed_to_float(a: u32) -> f32 = a as i32 as f32;
}
