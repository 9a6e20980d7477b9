//! The system exclusive messages that the instrument answers: the universal ones, and Roland's and Yamaha's resets, and its own.
//!
//! Each becomes one or more small [`Message`]s, so none of its bytes reach the audio thread. The instrument has no
//! device number, and answers to all. Checksums are not compared, because senders disagree on what they cover.

use super::tuning::{Retune, TuningProgram};
use super::{MasterControl, Message, Request, state_dump};

const ROLAND: u8 = 0x41;
const YAMAHA: u8 = 0x43;
pub const NON_REAL_TIME: u8 = 0x7e;
const REAL_TIME: u8 = 0x7f;

const DEVICE_CONTROL: u8 = 4;
pub const INFORMATION: u8 = 6;
pub const TUNING: u8 = 8;
const GENERAL_MIDI: u8 = 9;

/// The longest that means anything, without its `F0` and `F7`: a change to the tuning of 127 keys in a bank.
pub const LONGEST_BYTES: usize = 7 + 4 * 127;
/// The most messages that one can become: a tuning dump's.
pub const MOST_MESSAGES: usize = 128;
/// The name in a tuning dump.
pub const NAME_BYTES: usize = 16;
/// The pitch of a key that stays as it is.
pub const NO_CHANGE: [u8; 3] = [0x7f; 3];

/// Takes the bytes between `F0` and `F7`. A message that is unknown or cut short emits nothing.
pub fn decode(bytes: &[u8], mut emit: impl FnMut(Message)) {
    match *bytes {
        [NON_REAL_TIME, _, GENERAL_MIDI, 1 | 3] => emit(Message::GeneralMidiOn),
        [NON_REAL_TIME, _, GENERAL_MIDI, 2] => emit(Message::GeneralMidiOff),
        // GS Reset, and System Mode Set, which takes its place on the SC-88.
        [ROLAND, _, 0x42, 0x12, 0x40, 0, 0x7f, 0, _] | [ROLAND, _, 0x42, 0x12, 0, 0, 0x7f, 0 | 1, _] => {
            emit(Message::GeneralMidiOn)
        }
        // XG System On, and All Parameter Reset.
        [YAMAHA, 0x10..=0x1f, 0x4c, 0, 0, 0x7e | 0x7f, 0] => emit(Message::GeneralMidiOn),
        [NON_REAL_TIME, _, INFORMATION, 1] => emit(Message::Request(Request::Identity)),
        [NON_REAL_TIME, _, TUNING, 0, number] => {
            emit(Message::Request(Request::Tuning { bank: None, number }))
        }
        [NON_REAL_TIME, _, TUNING, 3, bank, number] => {
            emit(Message::Request(Request::Tuning { bank: Some(bank), number }))
        }
        [REAL_TIME, _, DEVICE_CONTROL, control @ 1..=4, fine, coarse] => {
            emit(Message::Master(match control {
                1 => MasterControl::Volume(super::wide_share(coarse, fine)),
                2 => MasterControl::Balance(
                    (f32::from(centred(coarse, fine)) / (63.0 * 128.0)).clamp(-1.0, 1.0),
                ),
                3 => MasterControl::FineTuning { semitones: fine_semitones(coarse, fine) },
                _ => MasterControl::CoarseTuning { semitones: f32::from(coarse) - 64.0 },
            }))
        }
        [kind @ (NON_REAL_TIME | REAL_TIME), _, TUNING, ref rest @ ..] => {
            decode_tuning(rest, |change| emit(Message::Retune { change, is_real_time: kind == REAL_TIME }))
        }
        _ => bytes
            .strip_prefix(&state_dump::HEADER)
            .into_iter()
            .for_each(|rest| state_dump::decode(rest, &mut emit)),
    }
}

/// The MIDI Tuning Standard's messages, from the byte that says which one it is. Those with no bank are for bank 0.
fn decode_tuning(bytes: &[u8], emit: impl FnMut(Retune)) {
    match *bytes {
        [1, number, ref dump @ ..] => key_dump(TuningProgram { bank: 0, number }, dump, emit),
        [4, bank, number, ref dump @ ..] => key_dump(TuningProgram { bank, number }, dump, emit),
        [2, number, count, ref keys @ ..] => {
            single_keys(TuningProgram { bank: 0, number }, count, keys, emit)
        }
        [7, bank, number, count, ref keys @ ..] => {
            single_keys(TuningProgram { bank, number }, count, keys, emit)
        }
        [form @ (5 | 6), bank, number, ref dump @ ..] => {
            let program = TuningProgram { bank, number };
            octave(dump.get(NAME_BYTES..).unwrap_or_default(), form == 6)
                .map(|(pitch_class, semitones)| Retune::ProgramOctave { program, pitch_class, semitones })
                .for_each(emit)
        }
        [form @ (8 | 9), high, middle, low, ref offsets @ ..] => {
            let channels = u16::from(high & 3) << 14 | u16::from(middle) << 7 | u16::from(low);
            octave(offsets, form == 9)
                .map(|(pitch_class, semitones)| Retune::ChannelOctave { channels, pitch_class, semitones })
                .for_each(emit)
        }
        _ => {}
    }
}

/// A name, and then the pitch of every key.
fn key_dump(program: TuningProgram, dump: &[u8], emit: impl FnMut(Retune)) {
    let (pitches, _) = dump.get(NAME_BYTES..NAME_BYTES + 3 * 128).unwrap_or_default().as_chunks();
    (0..).zip(pitches).filter_map(|(key, &pitch)| key_change(program, key, pitch)).for_each(emit);
}

/// Keys, each followed by its pitch.
fn single_keys(program: TuningProgram, count: u8, keys: &[u8], emit: impl FnMut(Retune)) {
    let (keys, _) = keys.get(..4 * usize::from(count)).unwrap_or_default().as_chunks::<4>();
    keys.iter().filter_map(|&[key, pitch @ ..]| key_change(program, key, pitch)).for_each(emit);
}

/// A pitch is a semitone and fourteen bits of the way to the next.
fn key_change(program: TuningProgram, key: u8, bytes: [u8; 3]) -> Option<Retune> {
    let [semitone, coarse, fine] = bytes.map(f32::from);
    let pitch = semitone + (128.0 * coarse + fine) / 16384.0;
    (bytes != NO_CHANGE).then_some(Retune::Key { program, key, pitch })
}

/// Each pitch class from C, and its offset in semitones: whole cents in one byte, or up to a semitone in two.
fn octave(bytes: &[u8], is_wide: bool) -> impl Iterator<Item = (u8, f32)> {
    let width = 1 + usize::from(is_wide);
    let offsets = bytes.get(..12 * width).unwrap_or_default().chunks(width);
    (0..).zip(offsets.map(move |offset| {
        if is_wide { fine_semitones(offset[0], offset[1]) } else { (f32::from(offset[0]) - 64.0) / 100.0 }
    }))
}

fn fine_semitones(coarse: u8, fine: u8) -> f32 {
    f32::from(centred(coarse, fine)) / 8192.0
}

/// Fourteen bits, from -8192 to 8191.
fn centred(coarse: u8, fine: u8) -> i16 {
    (i16::from(coarse) << 7 | i16::from(fine)) - 8192
}
