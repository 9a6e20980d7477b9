//! What the channels make of a message.

/// What a message means for the notes. A channel that manages a zone stands for the whole zone.
#[derive(Clone, Copy)]
pub enum NoteEvent {
    KeyDown {
        channel: u8,
        key: u8,
        velocity: u8,
    },
    KeyUp {
        channel: u8,
        key: u8,
        velocity: u8,
    },
    /// CC 123. Pedals still hold the notes.
    AllKeysUp {
        channel: u8,
    },
    /// CC 124 to 127, which lift the keys too.
    ModeChanged {
        channel: u8,
    },
    ControllersReset {
        channel: u8,
    },
    /// The channel has selected another tuning program.
    Retuned {
        channel: u8,
    },
    SostenutoDown {
        channel: u8,
    },
    /// Some pedal may have come up.
    PedalUp,
    /// The channel has entered or left a zone, and its notes are to stop.
    Rezoned {
        channel: u8,
    },
    /// Every key of the port is up.
    PortLost,
    Silence {
        channel: u8,
    },
    Program(ProgramChange),
    /// Data has been entered for an NRPN. Unless it `is_whole`, its low seven bits may follow.
    Nrpn {
        channel: u8,
        number: u16,
        data: u16,
        is_whole: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ProgramChange {
    pub channel: u8,
    /// The values of CC 0 and CC 32.
    pub bank: [u8; 2],
    pub program: u8,
    /// Whether its port has switched General MIDI on.
    pub is_general_midi: bool,
}
