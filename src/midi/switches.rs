//! A port's switches: which kinds of message are taken from it, and whether anything is sent to it.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Switch {
    /// With the controllers that end notes.
    Notes,
    /// With bend, pressure, the pedals, and the system messages that are not the clock's.
    Controllers,
    /// With bank select, and a DX7's dumps of voices.
    Programs,
    /// With start, stop, continue and song position.
    Clock,
    Output,
}

impl Switch {
    pub const ALL: [Self; 5] = [Self::Notes, Self::Controllers, Self::Programs, Self::Clock, Self::Output];
    pub const INPUTS: [Self; 4] = [Self::Notes, Self::Controllers, Self::Programs, Self::Clock];

    /// Its key in the settings file.
    pub fn key(self) -> &'static str {
        match self {
            Self::Notes => "notes",
            Self::Controllers => "controllers",
            Self::Programs => "programs",
            Self::Clock => "clock",
            Self::Output => "output",
        }
    }
}

/// A set of switches: as a rule, those that are on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Switches([bool; Switch::ALL.len()]);

impl Switches {
    pub const NONE: Self = Self([false; _]);
    pub const ALL: Self = Self([true; _]);

    /// Those for which `is_in` is true.
    pub fn from_fn(is_in: impl FnMut(Switch) -> bool) -> Self {
        Self(Switch::ALL.map(is_in))
    }

    pub fn has(self, switch: Switch) -> bool {
        self.0[switch as usize]
    }

    pub fn has_input(self) -> bool {
        Switch::INPUTS.into_iter().any(|switch| self.has(switch))
    }
}
