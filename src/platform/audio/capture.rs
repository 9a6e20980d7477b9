//! An ALSA capture device, read as one channel.

use super::pacer::Throttle;
use super::stream::{self, StreamFormat};
use crate::dsp::rate_converter::RateConverter;
use crate::platform::{cause, quietly};
use alsa::pcm::{Format, PCM, State};
use alsa::{Ctl, Direction, ValueOr};
use anyhow::{Context, Result, bail};
use std::io::ErrorKind;
use std::time::Duration;

/// A device that gives nothing for this long has gone, even if it reports no error.
const STALLED_MS: u32 = 500;

pub struct Capture {
    device: PCM,
    format: StreamFormat,
    /// At the engine's rate.
    period_frames: usize,
    /// A period as the device gives it, and as one channel.
    bytes: Vec<u8>,
    samples: Vec<[f32; 1]>,
    converter: Option<RateConverter<1>>,
    throttle: Throttle,
}

impl Capture {
    /// With no name, the first USB card that can capture. Whatever its own rate, it is read at `rate_hz`.
    /// A card with a format that is not known here goes through `plughw:`.
    pub fn open(name: &str, rate_hz: u32, period_frames: usize) -> Result<Self> {
        let name = if name.is_empty() {
            quietly(first_usb).context("no USB audio input is plugged in")?
        } else {
            name.into()
        };
        let open = |name: &str| quietly(|| Self::negotiate(name, rate_hz, period_frames));
        let opened = open(&name)
            .or_else(|error| if name.starts_with("hw:") { open(&format!("plug{name}")) } else { Err(error) });
        opened.with_context(|| format!("audio input `{name}`"))
    }

    fn negotiate(name: &str, rate_hz: u32, period_frames: usize) -> Result<Self> {
        let device = stream::open(name, Direction::Capture)?;
        let (format, hardware) = StreamFormat::negotiate(&device, &[rate_hz], 1)?;
        let asked = format.frames_for(period_frames, rate_hz);
        let period = hardware.set_period_size_near(asked as i64, ValueOr::Nearest).map_err(cause)? as usize;
        // A long buffer adds no latency here, since whatever has come is read at once.
        let buffer = format.longest_buffer_frames().next_multiple_of(period);
        let buffer = hardware.set_buffer_size_near(buffer as i64).map_err(cause)?;
        device.hw_params(&hardware).map_err(cause).context("it refuses its own settings")?;
        drop(hardware);
        Ok(Self {
            period_frames: (period * rate_hz as usize).div_ceil(format.rate_hz as usize),
            bytes: vec![0; device.frames_to_bytes(period as i64) as usize],
            samples: vec![[0.0]; period],
            converter: RateConverter::between(format.rate_hz, rate_hz, period),
            throttle: Throttle::new(Duration::from_secs_f64(buffer as f64 / f64::from(format.rate_hz))),
            device,
            format,
        })
    }

    pub fn period_frames(&self) -> usize {
        self.period_frames
    }

    pub fn card(&self) -> Option<i32> {
        stream::card_of(&self.device)
    }

    /// Waits for up to a period, and returns the mean of its first two channels. An overrun only loses some.
    pub fn read(&mut self) -> Result<&[f32]> {
        let frames = loop {
            if self.device.state() == State::Prepared {
                self.device.start().map_err(cause)?;
            }
            let read = self.device.io_bytes().readi(&mut self.bytes);
            match read {
                Ok(frames) if frames > 0 => break frames,
                Err(error) if cause(error).kind() != ErrorKind::WouldBlock => {
                    self.device.try_recover(error, true).map_err(cause)?
                }
                // An error in waiting shows again in reading.
                _ if self.device.wait(Some(STALLED_MS)) == Ok(false) => bail!("it has stopped"),
                _ => self.throttle.device_has_waited(),
            }
        };
        let StreamFormat { samples: format, channels, rate_hz } = self.format;
        self.throttle.pass(Duration::from_secs_f64(frames as f64 / f64::from(rate_hz)));

        let frame_bytes = self.bytes.len() / self.samples.len();
        for ([sample], frame) in self.samples.iter_mut().zip(self.bytes.chunks(frame_bytes)) {
            let sides = frame.chunks(frame_bytes / channels).take(2);
            *sample = sides.map(|bytes| decode(format, bytes)).sum::<f32>() / channels.min(2) as f32;
        }
        let samples = &self.samples[..frames];
        Ok(self.converter.as_mut().map_or(samples, |converter| converter.convert(samples)).as_flattened())
    }
}

fn decode(format: Format, bytes: &[u8]) -> f32 {
    // S24_LE uses the low three of its four bytes, and the fourth may hold anything.
    let bytes = if format == Format::S24LE { &bytes[..3] } else { bytes };
    let mut word = [0; 4];
    word[4 - bytes.len()..].copy_from_slice(bytes);
    match format {
        Format::FloatLE => Some(f32::from_le_bytes(word)).filter(|sample| sample.abs() < 1e9).unwrap_or(0.0),
        _ => i32::from_le_bytes(word) as f32 / 2_147_483_648.0,
    }
}

fn first_usb() -> Option<String> {
    alsa::card::Iter::new().flatten().find_map(|card| {
        let control = Ctl::from_card(&card, true).ok()?;
        let about = control.card_info().ok().filter(|about| about.get_driver() == Ok("USB-Audio"))?;
        let device = alsa::ctl::PcmDeviceIter::new(&control)
            .map_while(Result::ok)
            .find(|&device| control.pcm_info(device, 0, Direction::Capture).is_ok())?;
        Some(format!("hw:CARD={},DEV={device}", about.get_id().ok()?))
    })
}

#[cfg(test)]
mod tests {
    use super::super::encoding::{Encoder, FORMATS};
    use super::*;
    use crate::dsp::measure::{Spectrum, sine};

    #[test]
    fn every_format_is_read_as_it_is_written() {
        for format in FORMATS {
            let mut encoder = Encoder::new(format, 1);
            let mut bytes = vec![0; encoder.frame_bytes()];
            encoder.encode(0, &[[-0.3; 2]], &mut bytes);
            assert!((decode(format, &bytes) + 0.3).abs() < 1e-4, "{format}");
        }
        assert_eq!(decode(Format::FloatLE, &f32::NAN.to_le_bytes()), 0.0);
    }

    #[test]
    fn a_card_with_another_rate_is_read_in_tune() {
        for card_hz in [44100, 16000, 96000] {
            let file = tempfile::NamedTempFile::new().unwrap();
            let tone = sine(1000.0 * 48000.0 / f64::from(card_hz), 0.5, card_hz as usize);
            let stereo: Vec<_> = tone.iter().map(|&sample| [sample; 2]).collect();
            std::fs::write(&file, bytemuck::cast_slice(&stereo)).unwrap();
            let source = format!("type file file '/dev/null' infile {:?} slave.pcm null", file.path());
            let name =
                format!("plug:{{ SLAVE {{ type plug slave {{ rate {card_hz} pcm {{ {source} }} }} }} }}");
            let (mut input, mut heard) = (Capture::open(&name, 48000, 128).unwrap(), Vec::new());
            while heard.len() < 26000 {
                heard.extend_from_slice(input.read().unwrap());
            }
            let spectrum = Spectrum::of(&heard[2000..], 48000.0);
            let cents = 1200.0 * (spectrum.peak_in(900.0, 1100.0).0 / 1000.0).log2();
            println!("from {card_hz} Hz: {cents:.4} cents");
            assert!(cents.abs() < 0.01 && spectrum.highest_db(|hz| (hz - 1000.0).abs() > 30.0) < -110.0);
        }
    }

    #[test]
    fn a_missing_device_is_named() {
        let error = Capture::open("no-such-input", 48000, 128).err().unwrap();
        assert!(format!("{error:#}").starts_with("audio input `no-such-input`: cannot open it"));
    }
}
