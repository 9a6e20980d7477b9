//! The cymbal: a shallow dome of bronze that stretches as it bends, at about 96 kHz, so that it crashes up to 20 kHz.
//!
//! It is the [`gong`](super::gong)'s scheme, with a dome w of constant curvature:
//!
//! ```text
//! P = L⁻² [u, u + 2w]     (its lowest modes only)        g = coupling [u + w, P] / √(coupling P·[u, u + 2w] / 2)
//! ```
//!
//! The dome couples the modes in threes as well as in fours, which passes energy up to the treble within a tenth of a
//! second. The stress is smooth, so half of its modes along each side are enough; the energy is a sum of squares either
//! way. The scheme is stable for 64 μ² + 16 viscosity + 2 loss ≤ 4.
//!
//! The dome's own stiffness passes through ψ, so here ψ is drawn towards its true value from below as well, or the low
//! modes would wander. Above a calm value it is only lowered, and the cymbal is braked.
//!
//! The plate is a square with supported edges, of a real cymbal's area. It has as many modes in each band as a round one
//! with a free edge, which is what is heard. It has a row fewer than columns, or many of those would coincide.

mod control;
pub mod cpu;
mod picture;
pub mod plan;
#[cfg(test)]
mod tests;

pub use control::Control;
