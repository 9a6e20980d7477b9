//! The piano: 88 keys' strings as modes, their hammers, and one soundboard. It is one body, which its part owns.
//!
//! ```text
//! partial n:  f = n f₁ √((1 + B n²) / (1 + B))          felt:  F = K xᵖ (1 + hysteresis · dx/dt),  where it is pressed in by x
//! ```
//!
//! Each partial is three oscillators: a key's three strings, or its one or two and their sideways motion. All push on
//! one bridge, which gives way a little and so takes energy from their sum. While they are in phase that is quick. They are
//! a cent apart, and once they have drifted out of phase it is slow: the prompt sound, and the aftersound.
//!
//! A hammer is flown against a copy of its string, with whatever motion that already has. Its force then drives the
//! string itself.
//!
//! Sympathy is a fourth oscillator for each partial, which the bridge's force drives and which does not drive the bridge
//! in turn. That is the first term of the true coupling, and unlike the whole it needs no step to wait for 7,000 others.
//!
//! The strings are heard through the soundboard's steady response. Its own ringing, which is the knock, is a bank of
//! [`modes`](super::modes).

mod action;
mod control;
pub mod cpu;
mod frame;
pub mod plan;
mod scale;

pub use control::Control;
