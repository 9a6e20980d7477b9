//! Sends each outside instrument its bank and program, when a performance is loaded or they are edited.

use super::outbox::Outbox;
use crate::dsp::Timing;
use crate::midi::{Event, Message, Switch, cc};
use crate::param::PartOutput;
use crate::sound::PARTS;
use crate::synth::control::Layers;

/// A performance's values may arrive over two blocks, so a program is sent once it has stood for this long.
const SETTLING_S: f32 = 0.005;
const ROWS: [PartOutput; 4] =
    [PartOutput::Channel, PartOutput::Bank, PartOutput::BankFine, PartOutput::Program];

pub struct Programs {
    settling_blocks: u32,
    /// By part: the values of the [`ROWS`], and for how many blocks they have stood.
    wanted: [([f32; 4], u32); PARTS],
}

impl Programs {
    pub fn new(timing: Timing) -> Self {
        Self { settling_blocks: (SETTLING_S / timing.block_s()).ceil() as u32, wanted: Default::default() }
    }

    pub fn forget(&mut self) {
        self.wanted = Default::default();
    }

    /// While no port takes them they wait, so one that is plugged in later gets them.
    pub fn follow(&mut self, layers: &Layers, outbox: &mut Outbox) {
        if !outbox.wanted.has(Switch::SendParts) {
            return self.forget();
        }
        for (part, (last, blocks)) in self.wanted.iter_mut().enumerate().take(layers.parts_used()) {
            let values = ROWS.map(|row| layers.performance()[row.of(part)]);
            *blocks = if std::mem::replace(last, values) == values { blocks.saturating_add(1) } else { 0 };
            let [channel, bank, bank_fine, program] =
                values.map(|value| (value >= 0.0).then_some(value as u8));
            let Some((channel, program)) = channel.and_then(|channel| channel.checked_sub(1)).zip(program)
            else {
                continue;
            };
            if *blocks == self.settling_blocks {
                let control =
                    |number, value: Option<u8>| Some(Message::Control { channel, number, value: value? });
                let messages = [
                    control(cc::BANK, bank),
                    control(cc::BANK_FINE, bank_fine),
                    Some(Message::Program { channel, program }),
                ];
                messages
                    .into_iter()
                    .flatten()
                    .for_each(|message| outbox.send(0, Switch::SendParts, Event::TRACK_PORT, message));
            }
        }
    }
}
