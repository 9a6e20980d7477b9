//! Counter-based randomness: the same seed gives the same sound, whatever else is playing.

/// Mixes all bits into all others. The constants are those of Chris Wellons's `lowbias32`.
#[inline(always)]
pub fn hash(mut x: u32) -> u32 {
    x = (x ^ x >> 16).wrapping_mul(0x7feb_352d);
    x = (x ^ x >> 15).wrapping_mul(0x846c_a68b);
    x ^ x >> 16
}

/// Random bits as a number from -1 to 1.
#[inline(always)]
pub fn bipolar(bits: u32) -> f32 {
    bits as i32 as f32 / 2_147_483_648.0
}

/// From 0 to just under 1.
pub fn unipolar(bits: u32) -> f32 {
    (bits >> 8) as f32 / (1 << 24) as f32
}
