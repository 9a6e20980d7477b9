//! Conversions between the units that musicians use and those that signals do.

pub fn db_to_gain(db: f32) -> f32 {
    (db * (std::f32::consts::LN_10 / 20.0)).exp()
}

pub fn cents_to_ratio(cents: f64) -> f64 {
    (cents / 1200.0).exp2()
}

/// Equal temperament, with note 69 at 440 Hz.
pub fn note_to_hz(note: f64) -> f64 {
    440.0 * cents_to_ratio(100.0 * (note - 69.0))
}
