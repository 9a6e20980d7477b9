//! A port's switches: which kinds of message are taken from it, and which are sent to it.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Switch {
    /// With the controllers that end notes.
    Notes,
    /// With bend, pressure, the pedals, and the system messages that are not the clock's.
    Controllers,
    /// With bank select, and dumps of the state or of a DX7's voices.
    Programs,
    /// With start, stop, continue and song position.
    Clock,
    /// Whether anything is sent. Replies and edits need only this, and the rest their own switch too.
    Output,
    SendClock,
    /// The arpeggios and tracks of the parts that play no outside instrument.
    SendNotes,
    /// What comes from the other ports.
    Thru,
    /// The parts that play outside instruments.
    SendParts,
}

impl Switch {
    pub const ALL: [Self; 9] = {
        use Switch::*;
        [Notes, Controllers, Programs, Clock, Output, SendClock, SendNotes, Thru, SendParts]
    };
    pub const INPUTS: [Self; 4] = [Self::Notes, Self::Controllers, Self::Programs, Self::Clock];
    pub const SENDS: [Self; 4] = [Self::SendNotes, Self::Thru, Self::SendParts, Self::SendClock];

    /// Its key in the settings file.
    pub fn key(self) -> &'static str {
        match self {
            Self::Notes => "notes",
            Self::Controllers => "controllers",
            Self::Programs => "programs",
            Self::Clock => "clock",
            Self::Output => "output",
            Self::SendClock => "send_clock",
            Self::SendNotes => "send_notes",
            Self::Thru => "thru",
            Self::SendParts => "send_parts",
        }
    }
}

/// A set of switches: as a rule, those that are on. It has a bit for each.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Switches(pub u16);

impl Switches {
    pub const NONE: Self = Self(0);
    /// A new port's. Nothing plays its instrument until the player asks for that.
    pub const USUAL: Self =
        Self(((1 << Switch::ALL.len()) - 1) ^ (1 << Switch::SendNotes as u16) ^ (1 << Switch::Thru as u16));

    /// Those for which `is_in` is true.
    pub fn from_fn(mut is_in: impl FnMut(Switch) -> bool) -> Self {
        Switch::ALL.into_iter().filter(|&switch| is_in(switch)).fold(Self::NONE, Self::with)
    }

    pub fn with(self, switch: Switch) -> Self {
        Self(self.0 | 1 << switch as u16)
    }

    pub fn has(self, switch: Switch) -> bool {
        self.0 >> switch as u16 & 1 == 1
    }

    pub fn has_input(self) -> bool {
        Switch::INPUTS.into_iter().any(|switch| self.has(switch))
    }

    pub fn sends(self, kind: Switch) -> bool {
        self.has(Switch::Output) && self.has(kind)
    }
}
