//! Turns frames into the bytes that a card takes.

use crate::dsp::Frame;
use crate::dsp::random::{bipolar, hash};
use alsa::pcm::Format;

/// Best first. Jetson's I2S and most USB interfaces have no float format.
pub const FORMATS: [Format; 5] =
    [Format::FloatLE, Format::S32LE, Format::S24LE, Format::S243LE, Format::S16LE];

pub struct Encoder {
    format: Format,
    channels: usize,
    /// Counts samples, for the dither.
    counter: u32,
}

impl Encoder {
    pub fn new(format: Format, channels: usize) -> Self {
        Self { format, channels, counter: 0 }
    }

    pub fn frame_bytes(&self) -> usize {
        self.channels * self.sample_bytes()
    }

    fn sample_bytes(&self) -> usize {
        match self.format {
            Format::S16LE => 2,
            Format::S243LE => 3,
            _ => 4,
        }
    }

    /// A mono card gets the mean of both sides. The channels of other pairs are left as they are.
    pub fn encode(&mut self, pair: usize, frames: &[Frame], bytes: &mut [u8]) {
        let width = self.sample_bytes();
        for (&[left, right], encoded) in frames.iter().zip(bytes.chunks_exact_mut(self.frame_bytes())) {
            let samples = if self.channels == 1 { [(left + right) / 2.0; 2] } else { [left, right] };
            for (sample, encoded) in samples.into_iter().zip(encoded.chunks_exact_mut(width).skip(2 * pair)) {
                encoded.copy_from_slice(&self.word(sample).to_le_bytes()[..width]);
            }
        }
    }

    fn word(&mut self, sample: f32) -> i32 {
        let whole = |x: f32, full_scale: f32| x.round().clamp(-full_scale, full_scale - 1.0) as i32;
        match self.format {
            Format::FloatLE => sample.to_bits() as i32,
            Format::S32LE => (sample * 2_147_483_648.0) as i32,
            // At 16 bits a fading tail would turn gritty without dither. Silence stays silent.
            Format::S16LE if sample != 0.0 => {
                self.counter = self.counter.wrapping_add(1);
                let random = hash(self.counter);
                whole(sample * 32768.0 + (bipolar(random) + bipolar(random << 16)) / 2.0, 32768.0)
            }
            _ => whole(sample * 8_388_608.0, 8_388_608.0),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn encoded(format: Format, channels: usize, frames: &[Frame]) -> Vec<u8> {
        let mut encoder = Encoder::new(format, channels);
        let mut bytes = vec![0; frames.len() * encoder.frame_bytes()];
        encoder.encode(0, frames, &mut bytes);
        bytes
    }

    #[test]
    fn formats_have_their_layout_and_never_wrap() {
        assert_eq!(encoded(Format::S32LE, 2, &[[0.5, 1.5]]), [0, 0, 0, 0x40, 0xff, 0xff, 0xff, 0x7f]);
        assert_eq!(encoded(Format::S24LE, 2, &[[-0.5, 1.0]]), [0, 0, 0xc0, 0xff, 0xff, 0xff, 0x7f, 0]);
        assert_eq!(encoded(Format::S243LE, 3, &[[0.25, -2.0]]), [0, 0, 0x20, 0, 0, 0x80, 0, 0, 0]);
        assert_eq!(encoded(Format::FloatLE, 1, &[[0.25, 0.75]]), 0.5f32.to_le_bytes());
        assert_eq!(encoded(Format::S16LE, 2, &[[0.0, 1.1]]), [0, 0, 0xff, 0x7f]);
    }

    #[test]
    fn dither_keeps_what_is_smaller_than_a_step() {
        let bytes = encoded(Format::S16LE, 2, &[[0.3 / 32768.0; 2]; 20000]);
        let mean = bytes.chunks(2).map(|pair| f64::from(i16::from_le_bytes([pair[0], pair[1]]))).sum::<f64>()
            / 40000.0;
        assert!((mean - 0.3).abs() < 0.02, "{mean}");
    }
}
