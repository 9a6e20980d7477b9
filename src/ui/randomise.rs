//! A random relative of a sound that is still worth playing: in tune, about as loud, and quick enough to speak.

use crate::dsp::random::{bipolar, hash};
use crate::param::{Kind, Module, Osc, Param, Scope, SectionId, Unit};
use crate::sound::Sound;

/// The longest that a time may become, unless it was longer.
const LONGEST_S: f32 = 2.5;

/// How far Random goes, in tenths.
#[derive(Clone, Copy)]
pub struct RandomAmount(pub usize);

impl Default for RandomAmount {
    fn default() -> Self {
        Self(4)
    }
}

/// `amount`, from 0 to 1, is both how many parameters move and how far.
pub fn randomise(mut sound: Sound, amount: f32, tables: &[String], seed: u32) -> Sound {
    let mut count = hash(seed);
    let mut random = || {
        count = count.wrapping_add(1);
        bipolar(hash(count))
    };
    let before = sound.patch.values.clone();
    for param in Param::all().filter(|&param| may_move(param) && param.has_effect(&before)) {
        let (row, value) = (param.row(), before[param]);
        if random().abs() < 0.2 + 0.3 * amount {
            let moved = row.at_travel((row.travel(value) + 0.5 * amount * random()).clamp(0.0, 1.0));
            sound
                .patch
                .values
                .set(param, if row.unit == Unit::Seconds { moved.min(LONGEST_S.max(value)) } else { moved });
        }
    }
    for osc in (0..Osc::SECTION.copies).filter(|&osc| Osc::Table.of(osc).has_effect(&before)) {
        if random().abs() < amount && !tables.is_empty() {
            sound.patch.set_text(
                Osc::Table.of(osc),
                &tables[(random().abs() * tables.len() as f32) as usize % tables.len()],
            );
        }
        if random().abs() < amount {
            let unison = Osc::Unison.of(osc);
            sound.patch.values.set(unison, (random().abs() * before[unison].max(32.0).log2()).exp2());
        }
    }
    sound
}

fn may_move(param: Param) -> bool {
    let (row, section) = (param.row(), param.section());
    let is_kept = row.is_kept_by_random || row.unit == Unit::Decibels || section.module == Module::Arp;
    // Raising any row of the live input may open the microphone.
    let is_kept = is_kept || section.id == SectionId::Input;
    section.scope == Scope::Sound && row.is_target && matches!(row.kind, Kind::Number { .. }) && !is_kept
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::param::Input;

    #[test]
    fn the_microphone_is_never_opened() {
        for seed in 0..100 {
            let values = randomise(Sound::default(), 1.0, &[], seed).patch.values;
            for param in Input::SECTION.params(0) {
                assert!(
                    values[param] == param.default() && values.routes_to(param).next().is_none(),
                    "{param}"
                );
            }
        }
    }
}
