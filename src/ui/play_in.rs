//! Takes the arpeggiator's steps from the keys. Each note is a step, at its distance from the first and with its velocity
//! beside the first's. The sustain pedal adds a tie while a key is down, and otherwise a rest.

use super::state::UiContext;
use crate::midi::{Message, cc};
use crate::param::{Arp, ArpStep, StepKind};
use anyhow::Result;

#[derive(Default)]
pub struct PlayIn {
    /// How many have been played.
    pub steps: usize,
    /// Its key and its velocity.
    first: Option<(u8, u8)>,
    /// A bit for each.
    keys_down: u128,
    is_pedal_down: bool,
}

impl PlayIn {
    pub fn is_full(&self) -> bool {
        self.steps == ArpStep::SECTION.copies
    }

    pub fn receive(&mut self, message: Message, context: &mut UiContext) -> Result<()> {
        let (kind, semitones, velocity) = match message {
            Message::NoteOn { key, velocity, .. } => {
                self.keys_down |= 1 << key;
                let (first_key, first_velocity) = *self.first.get_or_insert((key, velocity));
                (
                    StepKind::Play,
                    f32::from(key) - f32::from(first_key),
                    (100.0 * f32::from(velocity) / f32::from(first_velocity)).round() / 100.0,
                )
            }
            Message::NoteOff { key, .. } => {
                self.keys_down &= !(1 << key);
                return Ok(());
            }
            Message::Control { number: cc::SUSTAIN, value, .. } => {
                if std::mem::replace(&mut self.is_pedal_down, value >= 64) || value < 64 {
                    return Ok(());
                }
                (if self.keys_down == 0 { StepKind::Rest } else { StepKind::Tie }, 0.0, 1.0)
            }
            _ => return Ok(()),
        };
        if !self.is_full() {
            let rows = [
                (ArpStep::Kind, kind as usize as f32),
                (ArpStep::Transpose, semitones),
                (ArpStep::Velocity, velocity),
                (ArpStep::Chance, 1.0),
            ];
            rows.into_iter().try_for_each(|(row, value)| context.set(row.of(self.steps), value))?;
            self.steps += 1;
            context.set(Arp::Length.into(), self.steps as f32)?;
        }
        Ok(())
    }
}
