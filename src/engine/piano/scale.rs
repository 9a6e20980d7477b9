//! A piano's scale, as its maker would draw it: each key's string and hammer, from its pitch.

use std::f32::consts::PI;

pub const LOWEST_KEY: usize = 21;
/// The lowest keys with two strings and with three, and the lowest with no damper.
pub const BICHORDS_FROM: usize = 29;
pub const TRICHORDS_FROM: usize = 47;
pub const UNDAMPED_FROM: usize = 89;

/// Music wire's Young's modulus and density.
const STEEL: (f32, f32) = (2e11, 7850.0);
/// Middle C's length, and the factor from one octave to the next below, where the case has room.
const MIDDLE_C_M: f32 = 0.66;
const OCTAVE: f32 = 1.88;

/// One of a key's strings, with its share of the hammer.
#[derive(Clone, Copy, Default)]
pub struct Wire {
    pub mass_kg: f32,
    /// B.
    pub stiffness: f32,
    pub hammer_kg: f32,
    /// The felt's force when it is pressed in by a millimetre, and the power with which that grows.
    pub felt_newtons: f32,
    pub felt_power: f32,
}

impl Wire {
    /// For a note, in a case whose longest string can have this length.
    pub fn of(note: f32, longest_m: f32) -> Self {
        let (above_c, hz) = (note - 60.0, 440.0 * ((note - 69.0) / 12.0).exp2());
        let length_m =
            ((MIDDLE_C_M * OCTAVE.powf(-above_c / 12.0)).powi(-3) + longest_m.powi(-3)).powf(-1.0 / 3.0);
        let tension = 720.0 + 0.35 * above_c.min(0.0).powi(2);
        let kg_a_metre = tension / (2.0 * length_m * hz).powi(2);
        // A bass string gets its weight from copper that is wound on a core, which adds nothing to its stiffness.
        let core_m =
            (1.05e-3 - 0.12e-4 * (note - 48.0).min(0.0)).min((4.0 * kg_a_metre / (PI * STEEL.1)).sqrt());
        let strings = (1.0 + (note - 24.0) / 14.0).clamp(1.0, 3.0);
        Self {
            mass_kg: kg_a_metre * length_m,
            stiffness: PI.powi(3) * STEEL.0 * core_m.powi(4) / (64.0 * tension * length_m * length_m),
            hammer_kg: 8.6e-3 * (-above_c / 75.0).exp2().min(1.35) / strings,
            felt_newtons: 200.0 * (above_c / if above_c < 0.0 { 30.0 } else { 11.0 }).exp2(),
            felt_power: (3.1 + 0.01 * above_c).clamp(2.6, 3.5),
        }
    }
}

/// A tuner sets each octave by the partials, which are sharp. So the treble ends up sharp and the bass flat, by this much.
pub fn stretch_semitones(note: f32) -> f32 {
    let from_middle = (note - 66.0).clamp(-45.0, 45.0);
    1e-3 * from_middle + 2.3e-6 * from_middle.powi(3)
}
