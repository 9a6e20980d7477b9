//! The tests of `src/dsp` and of the swarm's SIMD as a program of their own, for `.ci/steps/40-aarch64`.
//!
//! The library's own test program has them too, but would cost a second compilation of the whole instrument.

#![allow(dead_code, unused_imports, reason = "their users are the modules that are left out")]

#[path = "../src/dsp/mod.rs"]
mod dsp;

#[path = "../src/engine"]
mod engine {
    /// All that the swarm's files need of the real one, which names every engine.
    pub mod plan {
        pub const MAX_FRAMES: usize = 128;
        pub type AssetRef = [u32; 2];
    }

    pub mod unison {
        pub mod plan;
        mod player;

        pub use player::Player;
    }

    mod swarm {
        mod batch;
        mod cycle;
        mod morph;
        mod plan;
    }
}
