//! What a MIDI program change chooses.

use super::document::Document;
use super::operation::Operation;
use crate::midi::{Event, Message, ProgramChange, cc};
use crate::param::{Part, Patch, ProgramTarget, Programs};
use crate::sound::{Collection, Library, PARTS};
use anyhow::{Context, Result};

/// General MIDI's drums are on channel 10, unless a bank says otherwise.
const DRUM_CHANNEL: u8 = 9;
/// Values of CC 0: General MIDI 2's bank of pitched sounds, and its banks of kits and XG's.
const MELODY_BANK: u8 = 121;
const KIT_BANKS: [u8; 3] = [120, 126, 127];

/// `None` if no part listens on the channel, or if it asks for a drum kit.
pub fn choose(
    change: ProgramChange,
    document: &Document,
    settings: &Patch,
    library: &Library,
) -> Result<Option<Operation>> {
    if change.is_general_midi && is_kit(change) {
        return Ok(None);
    }
    // Keyboards differ in which half of the bank they count in, so either alone will do.
    let bank = match change.bank.map(u32::from) {
        [only, 0] | [0, only] => only,
        [coarse, fine] => 128 * coarse + fine,
    };
    let (channel, program) = (change.channel, u32::from(change.program));
    let number = 128 * bank + program;
    let target: ProgramTarget = settings.values.choice(Programs::Receive);
    if let Some(open) = document.set_list.as_ref().filter(|_| target == ProgramTarget::SetList) {
        // Many keyboards send a bank of their own with every program. It counts only in a list that reaches into it.
        let reaches_bank = open.list.steps.len() > 128 * bank as usize;
        return Ok(Some(Operation::GoToStep(if reaches_bank { number } else { program } as usize)));
    }
    let performance = &document.performance;
    // The parameter counts channels from 1, and 0 stands for all of them.
    let part_on = |channel: u8| {
        let listens = |part: usize| performance.patch.values[Part::Channel.of(part)] == f32::from(channel);
        (0..PARTS)
            .find(|&part| document.sound(part).is_some() && !document.is_song_part(part) && listens(part))
    };
    let own_part = part_on(channel + 1);
    if own_part.is_none() && part_on(0).is_none() && performance.sound_count() > 0 {
        return Ok(None);
    }
    let mut entry = library.at_midi_program(number);
    if change.is_general_midi {
        // A variation that is not there falls back on the program itself. A performance would change every channel.
        entry = entry
            .filter(|entry| entry.collection == Collection::Sounds)
            .or_else(|| library.at_midi_program(program));
    }
    let entry = entry.with_context(|| format!("there is nothing at bank {bank}, program {program}"))?;
    Ok(Some(match own_part {
        Some(part) if entry.collection == Collection::Sounds => {
            Operation::LoadSound(part, library.sound(&entry.name)?.into())
        }
        None if change.is_general_midi => {
            Operation::LoadSongSound { channel, sound: library.sound(&entry.name)?.into() }
        }
        _ => Operation::Recall(entry.collection, entry.name.clone()),
    }))
}

fn is_kit(ProgramChange { channel, bank: [bank, _], .. }: ProgramChange) -> bool {
    KIT_BANKS.contains(&bank) || channel == DRUM_CHANNEL && bank != MELODY_BANK
}

/// Takes the program changes, bank selects, footswitches and dumps of the state out of a block's events. A reset must stay ahead of those
/// that follow it, so it is taken too, with all that comes before it.
pub fn extract(events: &mut Vec<Event>, settings: &Patch) -> Vec<Event> {
    let footswitches =
        [Programs::NextControl, Programs::PreviousControl].map(|param| settings.values[param] as u8);
    let chooses = |event: &mut Event| match event.message {
        Message::Control { number, .. } => {
            [cc::BANK, cc::BANK_FINE].contains(&number) || footswitches.contains(&number)
        }
        message => matches!(message, Message::Program { .. } | Message::State(_)),
    };
    let reset_end = events.iter().rposition(|event| event.message.is_reset()).map_or(0, |last| last + 1);
    let mut taken: Vec<_> = events.drain(..reset_end).collect();
    taken.extend(events.extract_if(.., chooses));
    taken
}
