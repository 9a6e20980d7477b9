//! Keeps from the synth what a port's switches turn off, and leaves no note hanging when they change.

use super::{Message, Switch, Switches, cc};

pub struct PortFilter {
    switches: Switches,
    /// Whether the synth expects to hear from this port every 300 ms.
    is_sensed: bool,
}

impl PortFilter {
    pub fn new(switches: Switches) -> Self {
        Self { switches, is_sensed: false }
    }

    pub fn switches(&self) -> Switches {
        self.switches
    }

    /// Returns the message that lifts the port's keys and pedals, if their release would no longer pass. With its whole
    /// input off, the port is as good as unplugged.
    pub fn set(&mut self, switches: Switches) -> Option<Message> {
        let before = std::mem::replace(&mut self.switches, switches);
        let goes_off = |switch| before.has(switch) && !switches.has(switch);
        if before.has_input() && !switches.has_input() {
            return self.pass(Message::PortLost);
        }
        (goes_off(Switch::Notes) || goes_off(Switch::Controllers)).then_some(Message::PortMuted)
    }

    /// What the synth is to get for a message.
    pub fn pass(&mut self, message: Message) -> Option<Message> {
        use Message::*;
        let switch = match message {
            ActiveSensing | PortLost => {
                self.is_sensed = matches!(message, ActiveSensing);
                return Some(message);
            }
            PortMuted => return Some(message),
            NoteOn { .. } | NoteOff { .. } => Switch::Notes,
            Control { number: cc::ALL_SOUND_OFF | cc::ALL_NOTES_OFF.., .. } => Switch::Notes,
            Program { .. } | State(_) | Control { number: cc::BANK | cc::BANK_FINE, .. } => Switch::Programs,
            Clock | Start | Continue | Stop | SongPosition(_) => Switch::Clock,
            _ => Switch::Controllers,
        };
        if !self.switches.has(switch) {
            // A keyboard leaves out active sensing while it sends anything else, such as a clock that is switched off.
            return self.is_sensed.then_some(ActiveSensing);
        }
        self.is_sensed &= !matches!(message, Reset);
        Some(message)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn without(off: Switch) -> Switches {
        Switches::from_fn(|switch| switch != off)
    }

    #[test]
    fn each_switch_stops_its_own_messages_and_no_others() {
        let kinds: [(Switch, &[[u8; 3]]); 4] = [
            (Switch::Notes, &[[0x90, 60, 1], [0x80, 60, 0], [0xb0, 120, 0], [0xb0, 123, 0]]),
            (
                Switch::Controllers,
                &[[0xb0, 64, 127], [0xb0, 121, 0], [0xe0, 0, 0], [0xd0, 9, 0], [0xa0, 60, 9]],
            ),
            (Switch::Programs, &[[0xc0, 5, 0], [0xb0, 0, 1], [0xb0, 32, 1]]),
            (Switch::Clock, &[[0xf8, 0, 0], [0xfa, 0, 0], [0xfb, 0, 0], [0xfc, 0, 0], [0xf2, 4, 0]]),
        ];
        for off in Switch::ALL {
            for (kind, messages) in kinds {
                for message in messages.iter().map(|&bytes| Message::from_bytes(bytes).unwrap()) {
                    let passed = PortFilter::new(without(off)).pass(message);
                    assert_eq!(passed, (kind != off).then_some(message), "{off:?} is off");
                }
            }
        }
    }

    #[test]
    fn only_turning_off_notes_or_controllers_lifts_the_keys() {
        for off in Switch::ALL {
            let mut filter = PortFilter::new(Switches::USUAL);
            let lifts = matches!(off, Switch::Notes | Switch::Controllers);
            assert_eq!(filter.set(without(off)), lifts.then_some(Message::PortMuted));
            assert_eq!((filter.set(without(off)), filter.set(Switches::USUAL)), (None, None));
            assert_eq!(filter.set(Switches::NONE), Some(Message::PortLost));
        }
    }

    #[test]
    fn a_clock_that_is_switched_off_still_shows_that_the_cable_is_in() {
        let mut filter = PortFilter::new(without(Switch::Clock));
        filter.pass(Message::ActiveSensing);
        assert_eq!(filter.pass(Message::Clock), Some(Message::ActiveSensing));
        filter.pass(Message::PortLost);
        assert_eq!(filter.pass(Message::Clock), None);
    }
}
