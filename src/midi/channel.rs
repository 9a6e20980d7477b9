//! What one channel remembers: its controllers, and the parameters that are set through data entry.

use super::tuning::TuningProgram;
use super::{Event, cc};

const PEDALS: [u8; 4] = [cc::SUSTAIN, cc::PORTAMENTO, cc::SOSTENUTO, cc::SOFT];
const NO_PARAMETER: u8 = 127;
const WIDEST_BEND_SEMITONES: f32 = 96.0;
/// The glides that CC 5 asks for, just above 0 and at 127. Equal steps in between multiply the time.
const PORTAMENTO_RANGE_S: [f32; 2] = [0.004, 4.0];

/// A parameter that has just been given a value.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum RpnChange {
    BendRange(f32),
    /// MPE's configuration message, with its number of member channels.
    Zone(u8),
    TuningProgram,
    Unregistered {
        number: u16,
        data: u16,
    },
}

/// What CC 65 and CC 5 ask for. Each is `None` until it has been sent, which leaves it to the sound.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Portamento {
    pub is_on: Option<bool>,
    pub time_s: Option<f32>,
}

pub struct Channel {
    controls: [u8; 128],
    /// The port that last moved each controller, unless it has been reset since.
    control_ports: [Option<u8>; 128],
    /// From -1 to 1.
    pub bend: f32,
    /// From 0 to 1.
    pub pressure: f32,
    pub(super) key_pressures: [u8; 128],
    /// The port that last sent a bend or pressure.
    pub(super) expression_port: u8,
    /// Once it is set, it overrides the sound's own.
    pub bend_range_semitones: Option<f32>,
    fine_tuning_semitones: f32,
    coarse_tuning_semitones: f32,
    pub tuning_program: TuningProgram,
    /// Whether data entry goes to a registered parameter (RPN), and not to an NRPN.
    is_registered: bool,
    pub is_mono: bool,
}

/// Fourteen bits as a share from 0 to 1, which a controller that sends only seven reaches too.
pub fn wide_share(coarse: u8, fine: u8) -> f32 {
    ((f32::from(coarse) + f32::from(fine) / 128.0) / 127.0).min(1.0)
}

impl Default for Channel {
    fn default() -> Self {
        let mut channel = Self {
            controls: [0; 128],
            control_ports: [None; 128],
            bend: 0.0,
            pressure: 0.0,
            key_pressures: [0; 128],
            expression_port: 0,
            bend_range_semitones: None,
            fine_tuning_semitones: 0.0,
            coarse_tuning_semitones: 0.0,
            tuning_program: TuningProgram::default(),
            is_registered: false,
            is_mono: false,
        };
        channel.reset(cc::VOLUME);
        channel.reset(cc::PAN);
        channel.reset_controllers();
        channel
    }
}

impl Channel {
    /// A controller's position from 0 to 1, in fourteen bits if it has them.
    pub fn share(&self, number: u8) -> f32 {
        wide_share(self.value(number), if number < cc::FINE { self.value(number + cc::FINE) } else { 0 })
    }

    /// The same, or None until the controller has been moved.
    pub fn moved_share(&self, number: u8) -> Option<f32> {
        self.received(number).map(|_| self.share(number))
    }

    /// From 0 to 1.
    pub fn key_pressure(&self, key: u8) -> f32 {
        f32::from(self.key_pressures[usize::from(key)]) / 127.0
    }

    /// From -1 to 1, and exactly 0 at 64.
    pub fn pan(&self) -> f32 {
        let position = f32::from(self.value(cc::PAN)) + f32::from(self.value(cc::PAN + cc::FINE)) / 128.0;
        ((position - 64.0) / 63.0).clamp(-1.0, 1.0)
    }

    /// A continuous pedal is down from half way.
    pub fn is_down(&self, pedal: u8) -> bool {
        self.value(pedal) >= 64
    }

    pub fn tuning_semitones(&self) -> f32 {
        self.coarse_tuning_semitones + self.fine_tuning_semitones
    }

    pub fn portamento(&self) -> Portamento {
        let ([shortest_s, longest_s], share) = (PORTAMENTO_RANGE_S, self.share(cc::PORTAMENTO_TIME));
        let time_s = |_| if share > 0.0 { shortest_s * (longest_s / shortest_s).powf(share) } else { 0.0 };
        Portamento {
            is_on: self.received(cc::PORTAMENTO).map(|_| self.is_down(cc::PORTAMENTO)),
            time_s: self.received(cc::PORTAMENTO_TIME).map(time_s),
        }
    }

    /// The key that CC 84 has named for the next note to glide from.
    pub fn portamento_source(&self) -> Option<u8> {
        self.received(cc::PORTAMENTO_SOURCE)
    }

    /// Puts a controller where it is at power-on.
    pub fn reset(&mut self, number: u8) {
        let value = match number {
            cc::VOLUME | cc::EXPRESSION => 127,
            cc::RPN | cc::RPN_FINE => NO_PARAMETER,
            cc::PAN => 64,
            _ => 0,
        };
        self.store(number, value);
        self.control_ports[usize::from(number)] = None;
    }

    /// Whether a controller is a part of an NRPN, as the channel now is.
    pub fn is_of_nrpn(&self, number: u8) -> bool {
        matches!(number, cc::NRPN_FINE | cc::NRPN)
            || matches!(number, cc::DATA | cc::DATA_FINE) && !self.is_registered
    }

    pub(super) fn bank(&self) -> [u8; 2] {
        [cc::BANK, cc::BANK_FINE].map(|number| self.value(number))
    }

    pub(super) fn control(&mut self, port: u8, number: u8, value: u8) -> Option<RpnChange> {
        self.store(number, value);
        self.control_ports[usize::from(number)] = Some(port);
        match number {
            cc::NRPN_FINE..=cc::RPN => self.is_registered = number >= cc::RPN_FINE,
            cc::DATA | cc::DATA_FINE | cc::DATA_UP | cc::DATA_DOWN => return self.enter_data(number),
            _ => {}
        }
        None
    }

    /// Resets everything but the selected RPN, since the data entry that caused the reset may continue.
    pub(super) fn reset_all(&mut self) {
        let old = std::mem::take(self);
        self.is_registered = old.is_registered;
        [cc::RPN, cc::RPN_FINE].into_iter().for_each(|number| self.store(number, old.value(number)));
    }

    /// What CC 121 does. Volume, pan, CC 5 and 74, the bank and registered parameters stay.
    pub(super) fn reset_controllers(&mut self) {
        let others = [
            cc::WHEEL,
            cc::BREATH,
            cc::FOOT,
            cc::EXPRESSION,
            cc::PORTAMENTO_SOURCE,
            cc::RPN,
            cc::RPN_FINE,
            cc::NRPN,
        ];
        others.into_iter().chain(PEDALS).for_each(|number| self.reset(number));
        self.reset_bend_and_pressure();
    }

    /// Releases the pedals, bend and pressure that a lost port was holding.
    pub(super) fn release_port(&mut self, port: u8) {
        for pedal in PEDALS {
            if self.control_ports[usize::from(pedal)] == Some(port) {
                self.reset(pedal);
            }
        }
        // A song's last bend stays, or the pitch of its tail would jump.
        if self.expression_port == port && port != Event::SONG_PORT {
            self.reset_bend_and_pressure();
        }
    }

    fn reset_bend_and_pressure(&mut self) {
        (self.bend, self.pressure, self.key_pressures) = (0.0, 0.0, [0; 128]);
    }

    fn value(&self, number: u8) -> u8 {
        self.controls[usize::from(number)]
    }

    fn received(&self, number: u8) -> Option<u8> {
        self.control_ports[usize::from(number)].map(|_| self.value(number))
    }

    fn store(&mut self, number: u8, value: u8) {
        self.controls[usize::from(number)] = value;
        // An MSB zeroes its LSB, except for bank select, whose halves keyboards send in either order.
        if number < cc::FINE && number != cc::BANK {
            self.controls[usize::from(number + cc::FINE)] = 0;
        }
    }

    fn enter_data(&mut self, number: u8) -> Option<RpnChange> {
        let [coarse, fine] = [cc::DATA, cc::DATA_FINE].map(|number| f32::from(self.value(number)));
        let next = |old: f32, step: f32, entered: f32| match number {
            cc::DATA_UP => old + step,
            cc::DATA_DOWN => old - step,
            _ => entered,
        };
        match (self.is_registered, self.value(cc::RPN), self.value(cc::RPN_FINE)) {
            (true, 0, 0) => {
                let range = next(self.bend_range_semitones.unwrap_or(2.0), 0.01, coarse + fine / 100.0);
                let range = self.bend_range_semitones.insert(range.clamp(0.0, WIDEST_BEND_SEMITONES));
                return Some(RpnChange::BendRange(*range));
            }
            (true, 0, 1) => {
                let entered = (128.0 * coarse + fine) / 8192.0 - 1.0;
                self.fine_tuning_semitones =
                    next(self.fine_tuning_semitones, 1.0 / 8192.0, entered).clamp(-1.0, 1.0);
            }
            (true, 0, 2) => {
                self.coarse_tuning_semitones =
                    next(self.coarse_tuning_semitones, 1.0, coarse - 64.0).clamp(-64.0, 63.0);
            }
            (true, 0, parameter @ (3 | 4)) => {
                let TuningProgram { bank, number } = &mut self.tuning_program;
                let selected = if parameter == 3 { number } else { bank };
                *selected = next(f32::from(*selected), 1.0, coarse).clamp(0.0, 127.0) as u8;
                return Some(RpnChange::TuningProgram);
            }
            (true, 0, 6) if number == cc::DATA => return Some(RpnChange::Zone(self.value(cc::DATA))),
            (false, ..) if self.is_of_nrpn(number) => {
                let wide = |coarse, fine| u16::from(self.value(coarse)) << 7 | u16::from(self.value(fine));
                let (number, data) = (wide(cc::NRPN, cc::NRPN_FINE), wide(cc::DATA, cc::DATA_FINE));
                return Some(RpnChange::Unregistered { number, data });
            }
            _ => {}
        }
        None
    }
}
