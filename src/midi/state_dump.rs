//! The instrument's whole state as system exclusive: text, packed by gzip, written in Base64 and cut into short messages.
//!
//! | Between `F0` and `F7` | Is |
//! |---|---|
//! | `7D 54 75 01` | a request for the state |
//! | `7D 54 75 02 flags data…` | a packet. Bit 0 of the flags marks the first, and bit 1 the last |

use super::Message;
use anyhow::{Context, Result, ensure};
use data_encoding::BASE64;
use flate2::Compression;
use flate2::read::{GzDecoder, GzEncoder};
use std::io::Read;

/// The id that makers without their own share, and `Tu`.
pub(super) const HEADER: [u8; 3] = [0x7d, b'T', b'u'];
const REQUEST: u8 = 1;
const PACKET: u8 = 2;
const FIRST: u8 = 1;
const LAST: u8 = 2;
/// With its header a packet is under 256 bytes, which every interface and DAW passes whole.
const PACKET_BYTES: usize = 240;
const LIMIT_MIB: usize = 8;

/// A packet travels through the audio thread in these.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Piece {
    Begin,
    /// Padded with zeros.
    Data([u8; 8]),
    End,
}

/// Takes what follows the header.
pub(super) fn decode(bytes: &[u8], mut emit: impl FnMut(Message)) {
    match *bytes {
        [REQUEST] => emit(Message::StateRequest),
        [PACKET, flags, ref data @ ..] => {
            let padded =
                |chunk: &[u8]| Piece::Data(std::array::from_fn(|n| chunk.get(n).copied().unwrap_or(0)));
            let [begin, end] = [(FIRST, Piece::Begin), (LAST, Piece::End)]
                .map(|(flag, piece)| (flags & flag != 0).then_some(piece));
            begin.into_iter().chain(data.chunks(8).map(padded)).chain(end).map(Message::State).for_each(emit)
        }
        _ => {}
    }
}

/// Whole messages, one after another.
pub fn encode(text: &str) -> Result<Vec<u8>> {
    let mut packed = Vec::new();
    GzEncoder::new(text.as_bytes(), Compression::default()).read_to_end(&mut packed)?;
    let data = BASE64.encode(&packed).into_bytes();
    let last = (data.len() - 1) / PACKET_BYTES;
    let packet = |(index, data): (usize, &[u8])| {
        let flags = FIRST * u8::from(index == 0) + LAST * u8::from(index == last);
        [&[0xf0][..], &HEADER, &[PACKET, flags], data, &[0xf7]].concat()
    };
    Ok(data.chunks(PACKET_BYTES).enumerate().flat_map(packet).collect())
}

/// Puts the pieces together again.
#[derive(Default)]
pub struct Assembler(Vec<u8>);

impl Assembler {
    /// Returns the text once the last piece has come.
    pub fn push(&mut self, piece: Piece) -> Option<Result<String>> {
        match piece {
            Piece::Begin => self.0.clear(),
            Piece::Data(_) if self.0.len() > LIMIT_MIB << 20 => {}
            Piece::Data(bytes) => self.0.extend(bytes.into_iter().filter(|&byte| byte != 0)),
            Piece::End => return Some(unpack(&std::mem::take(&mut self.0))),
        }
        None
    }
}

fn unpack(data: &[u8]) -> Result<String> {
    const DAMAGED: &str = "it is damaged, or some of its packets were lost";
    let (packed, mut text) = (BASE64.decode(data).ok().context(DAMAGED)?, String::new());
    GzDecoder::new(&packed[..])
        .take((LIMIT_MIB << 20) as u64 + 1)
        .read_to_string(&mut text)
        .ok()
        .context(DAMAGED)?;
    ensure!(text.len() <= LIMIT_MIB << 20, "it holds more than {LIMIT_MIB} MiB, the limit");
    Ok(text)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dsp::random::hash;
    use crate::midi::Parser;

    fn received(bytes: &[u8]) -> Vec<Result<String>> {
        let mut assembler = Assembler::default();
        let piece = |message| if let Message::State(piece) = message { assembler.push(piece) } else { None };
        Parser::default().parse(bytes.iter().copied()).filter_map(piece).collect()
    }

    #[test]
    fn text_of_any_length_comes_back_and_a_lost_packet_is_noticed() {
        for words in [0, 1, 35, 36, 37, 5000] {
            let text: String = (0..words).map(|n| format!("é{:x} ", hash(n))).collect();
            let bytes = encode(&text).unwrap();
            let mut packets: Vec<_> = bytes.split_inclusive(|&byte| byte == 0xf7).collect();
            assert!(packets.iter().all(|packet| packet.len() < 256));
            assert_eq!(received(&bytes)[0].as_ref().unwrap(), &text);
            if packets.len() > 2 {
                packets.remove(1);
                assert!(received(&packets.concat())[0].as_ref().unwrap_err().to_string().contains("lost"));
            }
        }
    }

    #[test]
    fn a_dump_that_unpacks_to_too_much_is_refused() {
        let error = received(&encode(&" ".repeat(9 << 20)).unwrap()).remove(0).unwrap_err();
        assert!(error.to_string().contains("8 MiB"), "{error}");
    }
}
