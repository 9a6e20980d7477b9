//! The one SIMD layer: AVX2 with FMA, NEON, or portable code, chosen at run time.
//!
//! There are two ways to use it. A plain loop that the compiler can vectorise goes in a closure for [`vectorised`].
//! Any other is written once as a [`Kernel`], over the vector types of a [`Simd`], and [`run`] picks the types.
//!
//! Either way, only code that is inlined is compiled for these instructions, so mark every function and closure in
//! the loop `#[inline(always)]`. Missing one is slow, but still correct.

mod implement;
mod portable;
#[cfg(test)]
mod tests;
mod vector;

#[cfg_attr(target_arch = "x86_64", path = "avx2.rs")]
#[cfg_attr(target_arch = "aarch64", path = "neon.rs")]
mod native;

pub use portable::Portable;
pub use vector::{Floats, Integers, Number, load_all, store_all, sum_lanes};

/// An instruction set, as its vector types.
pub trait Simd {
    /// One AVX2 register, or two of NEON.
    type F32x8: Floats<8>;
    /// Twice that, so that a recurrence has independent work while it waits for a result.
    type F32x16: Floats<16>;
    type U32x8: Integers<Floats = Self::F32x8>;
}

/// Work that is written once for every instruction set.
pub trait Kernel {
    fn run<S: Simd>(self);
}

/// Runs the kernel with the best instructions that this processor has.
pub fn run(kernel: impl Kernel) {
    if native::is_present() {
        // SAFETY: the instructions have just been found.
        unsafe { native::run(kernel) }
    } else {
        kernel.run::<Portable>();
    }
}

/// Runs plain loops, compiled for the best instructions that this processor has.
pub fn vectorised(work: impl FnOnce()) {
    struct Plain<F>(F);

    impl<F: FnOnce()> Kernel for Plain<F> {
        #[inline(always)]
        fn run<S: Simd>(self) {
            self.0();
        }
    }

    run(Plain(work));
}

/// The name of the instructions that [`run`] uses, unless it uses the portable code.
pub fn name() -> Option<&'static str> {
    native::is_present().then_some(native::NAME)
}
