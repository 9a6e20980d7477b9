//! Picks a DX7's dumps of voices out of a port's bytes. They are far too long for the [`Parser`](super::Parser), and are for
//! the library, not for the audio thread.

/// A bank, from its `F0` to its checksum.
const LONGEST_BYTES: usize = 4103;
const HEADER_BYTES: usize = 6;

/// From its `F0` on. It may be cut short.
#[derive(Clone)]
pub struct VoiceDump {
    bytes: [u8; LONGEST_BYTES],
    length: usize,
}

impl Default for VoiceDump {
    fn default() -> Self {
        Self { bytes: [0; _], length: 0 }
    }
}

impl VoiceDump {
    pub fn bytes(&self) -> &[u8] {
        &self.bytes[..self.length]
    }

    /// Takes a port's next byte. If that ends a dump, it is shown to `receive`.
    pub fn push(&mut self, byte: u8, receive: impl FnOnce(&Self)) {
        match (byte, self.bytes()) {
            // Real-time bytes may come anywhere.
            (0xf8.., _) => {}
            (0x80.., bytes) => {
                if bytes.len() > HEADER_BYTES {
                    receive(self);
                }
                (self.bytes[0], self.length) = (byte, usize::from(byte == 0xf0));
            }
            _ if self.length == LONGEST_BYTES => {}
            // Yamaha's number, a channel, and the format of one voice or of 32.
            (0x43, [_]) | (0..=0x0f, [_, _]) | (0 | 9, [_, _, _]) | (_, [_, _, _, _, ..]) => {
                self.bytes[self.length] = byte;
                self.length += 1;
            }
            _ => self.length = 0,
        }
    }
}
