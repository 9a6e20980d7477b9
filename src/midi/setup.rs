//! Messages that set parameters: the NRPNs, and the RPNs that tell a receiver how the channels are being used.

use super::{Message, Zone, cc};

/// The MPE zones and the bend ranges, without which recorded bends would be misread.
#[derive(Clone, Copy, Default)]
pub struct ChannelSetup {
    /// For the lower and the upper zone.
    pub(super) members: [u8; 2],
    pub(super) member_bend_semitones: [f32; 2],
    pub(super) bend_semitones: [Option<f32>; 16],
}

impl ChannelSetup {
    pub fn messages(&self) -> Vec<Message> {
        let rpn = |channel, number, data| parameter(channel, [cc::RPN, cc::RPN_FINE], number, data);
        let bend = |channel, semitones: f32| {
            rpn(channel, 0, (semitones as u16) << 7 | (100.0 * semitones.fract()).round() as u16)
        };
        let mut messages = Vec::new();
        for zone in Zone::BOTH.into_iter().filter(|&zone| self.members[zone as usize] > 0) {
            messages.extend(rpn(zone.manager(), 6, u16::from(self.members[zone as usize]) << 7));
            messages.extend(bend(zone.manager().abs_diff(1), self.member_bend_semitones[zone as usize]));
        }
        messages.extend(
            (0..)
                .zip(self.bend_semitones)
                .filter_map(|(channel, range)| Some(bend(channel, range?)))
                .flatten(),
        );
        messages
    }
}

pub fn nrpn_messages(channel: u8, number: u16, data: u16) -> [Message; 4] {
    parameter(channel, [cc::NRPN, cc::NRPN_FINE], number, data)
}

fn parameter(channel: u8, [coarse, fine]: [u8; 2], number: u16, data: u16) -> [Message; 4] {
    [(coarse, number >> 7), (fine, number), (cc::DATA, data >> 7), (cc::DATA_FINE, data)]
        .map(|(number, value)| Message::Control { channel, number, value: value as u8 & 0x7f })
}
