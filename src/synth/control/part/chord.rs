//! Chord memory and the scale lock: the notes that one key plays.

use crate::param::{Chord, LockedScale, ScaleLock, Values};

/// The distances from a key to its notes, in semitones, each once. The key's own comes last, so a mono sound plays that.
pub fn intervals(values: &Values, key: i32) -> impl Iterator<Item = i8> + use<> {
    let mut notes = [None; Chord::NOTES.len() + 1];
    let further = Chord::NOTES.iter().filter(|_| values.is_on(Chord::On)).map(|&row| values[row] as i32);
    for (place, interval) in [0].into_iter().chain(further).enumerate() {
        let mut nearby = [0, -1, 1, -2, 2].into_iter().map(|step| interval + step);
        let locked =
            nearby.find(|interval| is_in_scale(values, key + interval)).map(|interval| interval as i8);
        notes[place] = locked.filter(|_| !notes.contains(&locked));
    }
    notes.into_iter().rev().flatten()
}

/// Every key is, while the lock is off.
pub fn is_in_scale(values: &Values, key: i32) -> bool {
    let degrees: &[i32] = match values.choice(ScaleLock::Scale) {
        LockedScale::Off => return true,
        LockedScale::Major => &[0, 2, 4, 5, 7, 9, 11],
        LockedScale::Minor => &[0, 2, 3, 5, 7, 8, 10],
        LockedScale::Harmonic => &[0, 2, 3, 5, 7, 8, 11],
        LockedScale::Melodic => &[0, 2, 3, 5, 7, 9, 11],
        LockedScale::Dorian => &[0, 2, 3, 5, 7, 9, 10],
        LockedScale::Phrygian => &[0, 1, 3, 5, 7, 8, 10],
        LockedScale::Lydian => &[0, 2, 4, 6, 7, 9, 11],
        LockedScale::Mixolydian => &[0, 2, 4, 5, 7, 9, 10],
        LockedScale::Locrian => &[0, 1, 3, 5, 6, 8, 10],
        LockedScale::Pentatonic => &[0, 2, 4, 7, 9],
        LockedScale::MinorPentatonic => &[0, 3, 5, 7, 10],
        LockedScale::Blues => &[0, 3, 5, 6, 7, 10],
        LockedScale::WholeTone => &[0, 2, 4, 6, 8, 10],
    };
    degrees.contains(&(key - values[ScaleLock::Root] as i32).rem_euclid(12))
}
