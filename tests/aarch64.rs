//! The tests of `src/dsp` as a program of their own, for `.ci/steps/40-aarch64`.
//!
//! The library's own test program has them too, but would cost a second compilation of the whole instrument.

#[allow(dead_code, unused_imports, reason = "their users are the modules that are left out")]
#[path = "../src/dsp/mod.rs"]
mod dsp;
