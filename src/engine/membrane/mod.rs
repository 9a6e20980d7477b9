//! The membrane: a round drumhead with air on both sides, as a bank of its modes.
//!
//! ```text
//! shape = J_m(j r) cos mθ        ω² ∝ tension (j² + kettle) / (1 + air · added mass)        loss = own + air · radiation
//! ```
//!
//! The air that a mode must move weighs most on the lowest ones. That, and nothing else, pulls a timpano's modes from
//! 1 : 1.34 : 1.66 : 1.98 to nearly 2 : 3 : 4 : 5. The round modes radiate well and are soon gone, which is the thud.
//! A head that swings is stretched, so its tension rises with its energy, and a hard stroke begins sharp.
//!
//! The key sets the pitch of mode (1, 1), which is a timpano's principal tone.

mod control;
pub mod cpu;
mod head;
pub mod plan;

pub use control::Control;
