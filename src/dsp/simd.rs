//! Whether this processor has AVX2 or NEON, and a way to compile plain loops for them.

/// Proof that this processor has the instructions.
#[derive(Clone, Copy)]
pub struct Avx2OrNeon(());

impl Avx2OrNeon {
    pub fn detect() -> Option<Self> {
        native::present().then_some(Self(()))
    }

    /// Runs `work`, with whatever is inlined into it compiled for these instructions.
    pub fn enable(self, work: impl FnOnce()) {
        // SAFETY: `self` exists only if the instructions do.
        unsafe { native::enable(work) }
    }
}

/// The instructions that are used on this processor, if any.
pub fn name() -> Option<&'static str> {
    Avx2OrNeon::detect().map(|_| native::NAME)
}

/// Runs `work` with whatever is inlined into it compiled for AVX2 or NEON, where the processor has them.
#[inline(always)]
pub fn widely(work: impl FnOnce()) {
    match Avx2OrNeon::detect() {
        Some(simd) => simd.enable(work),
        None => work(),
    }
}

#[cfg(target_arch = "x86_64")]
mod native {
    pub const NAME: &str = "AVX2";

    pub fn present() -> bool {
        is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma")
    }

    #[target_feature(enable = "avx2,fma")]
    pub fn enable(work: impl FnOnce()) {
        work();
    }
}

#[cfg(target_arch = "aarch64")]
mod native {
    pub const NAME: &str = "NEON";

    pub fn present() -> bool {
        std::arch::is_aarch64_feature_detected!("neon")
    }

    #[target_feature(enable = "neon")]
    pub fn enable(work: impl FnOnce()) {
        work();
    }
}
