//! MIDI 1.0 messages. Channels count from 0.

use super::state_dump::Piece;
use super::{MasterControl, Request, Retune, cc};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Message {
    NoteOn {
        channel: u8,
        key: u8,
        velocity: u8,
    },
    NoteOff {
        channel: u8,
        key: u8,
        velocity: u8,
    },
    KeyPressure {
        channel: u8,
        key: u8,
        pressure: u8,
    },
    Control {
        channel: u8,
        number: u8,
        value: u8,
    },
    Program {
        channel: u8,
        program: u8,
    },
    Pressure {
        channel: u8,
        pressure: u8,
    },
    /// From -8192 to 8191.
    Bend {
        channel: u8,
        bend: i16,
    },
    /// In sixteenth notes.
    SongPosition(u16),
    Clock,
    Start,
    Continue,
    Stop,
    ActiveSensing,
    Reset,
    /// Also General MIDI 2's, and the GS and XG resets.
    GeneralMidiOn,
    GeneralMidiOff,
    Master(MasterControl),
    /// One in real time moves the notes that sound too.
    Retune {
        change: Retune,
        is_real_time: bool,
    },
    Request(Request),
    StateRequest,
    State(Piece),
    /// Not on the wire: a song's tempo from here on, and how far into the song that is.
    Tempo {
        beats: f64,
        bpm: f32,
    },
    /// Not on the wire: the port has gone, and whatever it holds down must be let go.
    PortLost,
    /// Not on the wire: the port is still there, but its releases may not arrive, so whatever it holds down must be let go.
    PortMuted,
}

impl Message {
    /// From a status byte and its data bytes. `None` for a message that the instrument has no use for.
    pub fn from_bytes([status, first, second]: [u8; 3]) -> Option<Self> {
        let (channel, first, second) = (status & 0x0f, first & 0x7f, second & 0x7f);
        let wide = u16::from(second) << 7 | u16::from(first);
        Some(match status {
            0x80..=0x8f => Self::NoteOff { channel, key: first, velocity: second },
            0x90..=0x9f if second == 0 => Self::NoteOff { channel, key: first, velocity: 64 },
            0x90..=0x9f => Self::NoteOn { channel, key: first, velocity: second },
            0xa0..=0xaf => Self::KeyPressure { channel, key: first, pressure: second },
            0xb0..=0xbf => Self::Control { channel, number: first, value: second },
            0xc0..=0xcf => Self::Program { channel, program: first },
            0xd0..=0xdf => Self::Pressure { channel, pressure: first },
            0xe0..=0xef => Self::Bend { channel, bend: wide as i16 - 8192 },
            0xf2 => Self::SongPosition(wide),
            0xf8 => Self::Clock,
            0xfa => Self::Start,
            0xfb => Self::Continue,
            0xfc => Self::Stop,
            0xfe => Self::ActiveSensing,
            0xff => Self::Reset,
            _ => return None,
        })
    }

    /// Its bytes, padded with zeros, and how many there are. `None` for system exclusive, and for what is not on the wire.
    pub fn to_bytes(self) -> Option<([u8; 3], usize)> {
        let wide = |status: u8, value: u16| ([status, value as u8 & 0x7f, (value >> 7) as u8], 3);
        Some(match self {
            Self::NoteOff { channel, key, velocity } => ([0x80 | channel, key, velocity], 3),
            Self::NoteOn { channel, key, velocity } => ([0x90 | channel, key, velocity], 3),
            Self::KeyPressure { channel, key, pressure } => ([0xa0 | channel, key, pressure], 3),
            Self::Control { channel, number, value } => ([0xb0 | channel, number, value], 3),
            Self::Program { channel, program } => ([0xc0 | channel, program, 0], 2),
            Self::Pressure { channel, pressure } => ([0xd0 | channel, pressure, 0], 2),
            Self::Bend { channel, bend } => wide(0xe0 | channel, (bend + 8192) as u16),
            Self::SongPosition(sixteenths) => wide(0xf2, sixteenths),
            Self::Clock => ([0xf8, 0, 0], 1),
            Self::Start => ([0xfa, 0, 0], 1),
            Self::Continue => ([0xfb, 0, 0], 1),
            Self::Stop => ([0xfc, 0, 0], 1),
            _ => return None,
        })
    }

    pub fn bytes(self) -> impl Iterator<Item = u8> {
        self.to_bytes().into_iter().flat_map(|(bytes, length)| bytes.into_iter().take(length))
    }

    /// For a message about a key, a holding pedal or the bend: what returns that to rest, and whether it leaves it off its rest.
    pub fn release(self) -> Option<(Self, bool)> {
        Some(match self {
            Self::NoteOn { channel, key, .. } | Self::NoteOff { channel, key, .. } => {
                (Self::NoteOff { channel, key, velocity: 64 }, matches!(self, Self::NoteOn { .. }))
            }
            Self::Control { channel, number: number @ (cc::SUSTAIN | cc::SOSTENUTO), value } => {
                (Self::Control { channel, number, value: 0 }, value > 0)
            }
            Self::Bend { channel, bend } => (Self::Bend { channel, bend: 0 }, bend != 0),
            _ => return None,
        })
    }

    /// `None` for a message that is for no channel.
    pub fn channel(mut self) -> Option<u8> {
        self.channel_mut().copied()
    }

    /// The same message on another channel.
    pub fn on(mut self, channel: u8) -> Self {
        self.channel_mut().into_iter().for_each(|own| *own = channel);
        self
    }

    fn channel_mut(&mut self) -> Option<&mut u8> {
        match self {
            Self::NoteOn { channel, .. }
            | Self::NoteOff { channel, .. }
            | Self::KeyPressure { channel, .. }
            | Self::Control { channel, .. }
            | Self::Program { channel, .. }
            | Self::Pressure { channel, .. }
            | Self::Bend { channel, .. } => Some(channel),
            _ => None,
        }
    }

    /// Whether it ends every note and returns every controller to rest.
    pub fn is_reset(self) -> bool {
        matches!(self, Self::Reset | Self::GeneralMidiOn | Self::GeneralMidiOff)
    }
}

/// A message, placed in a block.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Event {
    pub frame: usize,
    /// Tells controllers apart, so that losing one releases only its own notes.
    pub port: u8,
    pub message: Message,
}

impl Event {
    /// The port of a song that is being played.
    pub const SONG_PORT: u8 = 0;
    /// The port of the front panel's own keys.
    pub const PANEL_PORT: u8 = 1;
    /// The port of the sequencer's tracks.
    pub const TRACK_PORT: u8 = 2;
    /// Devices are numbered from here.
    pub const FIRST_DEVICE_PORT: u8 = 3;
}
