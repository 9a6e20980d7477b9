//! The numbers of the controllers that have a fixed meaning.

use std::ops::Range;

pub const BANK: u8 = 0;
pub const WHEEL: u8 = 1;
pub const BREATH: u8 = 2;
pub const FOOT: u8 = 4;
pub const PORTAMENTO_TIME: u8 = 5;
pub const DATA: u8 = 6;
pub const VOLUME: u8 = 7;
pub const PAN: u8 = 10;
pub const EXPRESSION: u8 = 11;
pub const MACROS: Range<u8> = 16..24;
/// Each controller below this has its low seven bits this much further on.
pub const FINE: u8 = 32;
pub const BANK_FINE: u8 = BANK + FINE;
pub const DATA_FINE: u8 = DATA + FINE;
pub const SUSTAIN: u8 = 64;
pub const PORTAMENTO: u8 = 65;
pub const SOSTENUTO: u8 = 66;
pub const SOFT: u8 = 67;
pub const TIMBRE: u8 = 74;
/// Portamento Control: its value is the key that the next note glides from.
pub const PORTAMENTO_SOURCE: u8 = 84;
pub const DATA_UP: u8 = 96;
pub const DATA_DOWN: u8 = 97;
pub const NRPN_FINE: u8 = 98;
pub const NRPN: u8 = 99;
pub const RPN_FINE: u8 = 100;
pub const RPN: u8 = 101;
pub const ALL_SOUND_OFF: u8 = 120;
pub const RESET_CONTROLLERS: u8 = 121;
pub const ALL_NOTES_OFF: u8 = 123;
pub const MONO: u8 = 126;
pub const POLY: u8 = 127;

/// Whether a track records it, and a part passes it on to an outside instrument. The others are protocol.
pub fn is_performed(number: u8) -> bool {
    is_learnable(number) || matches!(number, SUSTAIN | SOSTENUTO)
}

/// Whether MIDI learn may give it another meaning. Those that it may not are protocol, or could leave a note stuck.
pub fn is_learnable(number: u8) -> bool {
    !matches!(number, BANK | BANK_FINE | DATA | DATA_FINE | SUSTAIN | SOSTENUTO | DATA_UP..=RPN | ALL_SOUND_OFF..)
}
