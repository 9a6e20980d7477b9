//! SIMD for plain loops.

use super::swarm::Avx2OrNeon;

/// Runs `work` with whatever is inlined into it compiled for AVX2 or NEON, where the processor has them.
#[inline(always)]
pub fn widely(work: impl FnOnce()) {
    match Avx2OrNeon::detect() {
        Some(simd) => simd.enable(work),
        None => work(),
    }
}
