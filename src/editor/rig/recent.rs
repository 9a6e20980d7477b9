//! The last ten minutes of what has been played, from which one gesture makes a MIDI file.

use crate::formats::midi_file;
use crate::midi::{ChannelSetup, Message, cc, nrpn_messages};
use crate::param::{NrpnTable, Values};
use crate::synth::{JournalEntry, Played};
use std::collections::{BTreeMap, BTreeSet, VecDeque};

const LONGEST_S: u64 = 600;
/// 32 MiB. Ten fingers of MPE send about half as many in that time.
const MOST_GESTURES: usize = 1 << 21;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Gesture {
    Wire([u8; 3]),
    /// Of a macro: its controller, in fourteen bits.
    Wide {
        channel: u8,
        number: u8,
        data: u16,
    },
    Nrpn {
        channel: u8,
        number: u16,
        data: u16,
    },
}

#[derive(Default)]
pub struct Recent {
    /// Each at its frame.
    gestures: VecDeque<(u64, Gesture)>,
    /// Where the pedals and wheels were left by the gestures before those.
    earlier: Controls,
}

/// The last gesture of each control, by the same with a value of 0.
#[derive(Clone, Default)]
struct Controls(BTreeMap<Gesture, Gesture>);

impl Recent {
    /// `performance` has the parts' channels.
    pub fn push(
        &mut self,
        JournalEntry { frame, what, .. }: JournalEntry,
        performance: &Values,
        rate_hz: u32,
    ) {
        let gesture = match what {
            Played::Message { message, .. } => message.to_bytes().map(|(bytes, _)| Gesture::Wire(bytes)),
            Played::Move { part, param, value } => {
                let (table, channel) = (NrpnTable::get(), performance.sending_channel(part));
                match param.macro_index() {
                    Some(index) => Some(Gesture::Wide {
                        channel,
                        number: cc::MACROS.start + index as u8,
                        data: (127.0 * 128.0 * value).round() as u16,
                    }),
                    None => table.number(param).map(|number| Gesture::Nrpn {
                        channel,
                        number,
                        data: table.encode(param, value),
                    }),
                }
            }
            Played::RecordingEnded | Played::TracksStopped => None,
        };
        // One controller may have moved several parts.
        let is_repeat = |gesture: &Gesture| {
            !matches!(gesture, Gesture::Wire(_)) && self.gestures.back() == Some(&(frame, *gesture))
        };
        let Some(gesture) = gesture.filter(|gesture| !is_repeat(gesture)) else { return };
        let oldest = self
            .gestures
            .front()
            .filter(|_| self.gestures.len() == MOST_GESTURES)
            .map_or(0, |&(at, _)| at + 1);
        self.forget_before(oldest.max(frame.saturating_sub(LONGEST_S * u64::from(rate_hz))));
        self.gestures.push_back((frame, gesture));
    }

    pub fn forget_before(&mut self, frame: u64) {
        while let Some((_, gesture)) = self.gestures.pop_front_if(|(at, _)| *at < frame) {
            self.earlier.follow(gesture);
        }
    }

    /// A file that begins with the first note, with every control as it then was, and the frame that follows its end. `None`
    /// if no note has been played.
    pub fn to_file(&self, setup: &ChannelSetup, bpm: f32, rate_hz: u32) -> Option<(Vec<u8>, u64)> {
        let first = self
            .gestures
            .iter()
            .position(|(_, gesture)| matches!(gesture, Gesture::Wire([0x90..0xa0, ..])))?;
        let (start, end, mut controls) =
            (self.gestures[first].0, self.gestures.back()?.0, self.earlier.clone());
        self.gestures.range(..first).for_each(|&(_, gesture)| controls.follow(gesture));
        let before =
            setup.messages().into_iter().chain(controls.0.values().copied().flat_map(Gesture::messages));
        let played = self
            .gestures
            .range(first..)
            .flat_map(|&(at, gesture)| gesture.messages().into_iter().map(move |message| (at, message)));
        let mut down = BTreeSet::new();
        for (release, holds) in
            before.clone().chain(played.clone().map(|(_, message)| message)).filter_map(Message::release)
        {
            if holds {
                down.insert(release.to_bytes())
            } else {
                down.remove(&release.to_bytes())
            };
        }
        let releases = down.into_iter().filter_map(|bytes| Message::from_bytes(bytes?.0));
        // What is still down is held for a moment, so that it is heard.
        let all = before
            .map(|message| (start, message))
            .chain(played)
            .chain(releases.map(|release| (end + u64::from(rate_hz), release)));
        let timed = all.map(|(at, message)| ((at - start) as f64 / f64::from(rate_hz), message.bytes()));
        Some((midi_file::write(timed, bpm.into()), end + 1))
    }
}

impl Gesture {
    fn messages(self) -> Vec<Message> {
        match self {
            Self::Wire(bytes) => Message::from_bytes(bytes).into_iter().collect(),
            Self::Wide { channel, number, data } => [(number, data >> 7), (number + cc::FINE, data & 0x7f)]
                .map(|(number, value)| Message::Control { channel, number, value: value as u8 })
                .into(),
            Self::Nrpn { channel, number, data } => nrpn_messages(channel, number, data).into(),
        }
    }
}

impl Controls {
    /// Knobs and programs are left out, since the sound may have been changed on the panel after them.
    fn follow(&mut self, gesture: Gesture) {
        let control = match gesture {
            Gesture::Wire([status @ 0xb0..0xc0, cc::RESET_CONTROLLERS, _]) => {
                return self.0.retain(
                    |control, _| !matches!(control, Gesture::Wire([own, ..]) if own & 0x0f == status & 0x0f),
                );
            }
            Gesture::Wire([status @ 0xb0..0xc0, number, _]) if cc::is_performed(number) => {
                Gesture::Wire([status, number, 0])
            }
            Gesture::Wire([status @ 0xd0..0xf0, ..]) => Gesture::Wire([status, 0, 0]),
            _ => return,
        };
        self.0.insert(control, gesture);
    }
}
