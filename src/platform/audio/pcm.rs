//! An ALSA playback device: writing at its own rate, and recovering from xruns.

use super::encoding::Encoder;
use super::pacer::Throttle;
use super::setup::{PcmRequest, PcmSetup};
use super::stream;
use crate::dsp::Frame;
use crate::dsp::rate_converter::RateConverter;
use crate::engine::plan::MAX_FRAMES;
use crate::platform::{cause, quietly};
use alsa::Direction;
use alsa::pcm::{PCM, State};
use anyhow::{Context, Result, anyhow};
use std::io::ErrorKind;
use std::time::Duration;

/// A device that takes nothing for this long has gone, even if it reports no error.
const STALLED_MS: u32 = 500;

pub struct Pcm {
    setup: PcmSetup,
    device: PCM,
    /// One for each pair of outputs, or none.
    converters: Vec<RateConverter<2>>,
    encoder: Encoder,
    bytes: Vec<u8>,
    throttle: Throttle,
    failed: bool,
}

impl Pcm {
    pub fn open(name: &str, request: &PcmRequest) -> Result<Self> {
        quietly(|| Self::negotiate(name, request)).with_context(|| format!("audio device `{name}`"))
    }

    /// Opens the first device that will open. The error is the first one's.
    pub fn open_any(names: &[String], request: &PcmRequest) -> Result<Self> {
        let mut first_error = None;
        for name in names {
            match Self::open(name, request) {
                Ok(pcm) => return Ok(pcm),
                Err(error) => first_error = first_error.or(Some(error)),
            }
        }
        Err(first_error.unwrap_or_else(|| anyhow!("no USB audio interface is plugged in")))
    }

    fn negotiate(name: &str, request: &PcmRequest) -> Result<Self> {
        let device = stream::open(name, Direction::Playback)?;
        let setup = PcmSetup::negotiate(name, &device, request)?;
        let converter = |_| RateConverter::between(setup.engine_rate_hz, setup.format.rate_hz, MAX_FRAMES);
        let converters: Vec<_> = (0..setup.pairs()).filter_map(converter).collect();
        let encoder = Encoder::new(setup.format.samples, setup.format.channels);
        let most_frames = converters.first().map_or(MAX_FRAMES, RateConverter::most_frames_out);
        let (bytes, throttle) = (vec![0; most_frames * encoder.frame_bytes()], Throttle::new(setup.buffer()));
        Ok(Self { setup, device, converters, encoder, bytes, throttle, failed: false })
    }

    pub fn setup(&self) -> &PcmSetup {
        &self.setup
    }

    pub(super) fn has_failed(&self) -> bool {
        self.failed
    }

    /// Waits until a block of the engine's fits, and returns how long ago it first did.
    pub(super) fn wait_for_block(&mut self, frames: usize, xruns: &mut u64) -> Duration {
        self.throttle.pass(Duration::from_secs_f64(frames as f64 / f64::from(self.setup.engine_rate_hz)));
        let needed = self.setup.format.frames_for(frames, self.setup.engine_rate_hz);
        let space = self.wait_for_space(needed, xruns);
        self.setup.length_of(space.saturating_sub(needed))
    }

    /// Returns how many of the device's frames fit in the buffer: at least `frames`, unless it has failed.
    fn wait_for_space(&mut self, frames: usize, xruns: &mut u64) -> usize {
        while !self.failed {
            let waited = match self.device.avail_update() {
                Ok(space) if space as usize >= frames => return space as usize,
                Ok(_) if self.device.state() == State::Prepared => self.device.start().map(|()| true),
                Ok(_) => self.device.wait(Some(STALLED_MS)).inspect(|_| self.throttle.device_has_waited()),
                Err(error) => Err(error),
            };
            match waited {
                Ok(in_time) => self.failed = !in_time,
                Err(error) => self.recover(error, xruns),
            }
        }
        0
    }

    /// `blocks` are those of the pairs of outputs, from the first.
    pub(super) fn write<'a>(&mut self, blocks: impl Iterator<Item = &'a [Frame]>, xruns: &mut u64) {
        let (mut frames, frame_bytes, mut written) = (0, self.encoder.frame_bytes(), 0);
        for (pair, block) in blocks.enumerate() {
            let converted = self.converters.get_mut(pair).map_or(block, |converter| converter.convert(block));
            self.encoder.encode(pair, converted, &mut self.bytes);
            frames = converted.len();
        }
        while written < frames && !self.failed {
            let result =
                self.device.io_bytes().writei(&self.bytes[written * frame_bytes..frames * frame_bytes]);
            match result {
                Ok(taken) => written += taken,
                Err(error) if cause(error).kind() == ErrorKind::WouldBlock => {
                    self.wait_for_space(frames - written, xruns);
                }
                Err(error) => self.recover(error, xruns),
            }
        }
    }

    /// After an xrun or a suspend the stream starts again. Anything else means that the device has gone.
    fn recover(&mut self, error: alsa::Error, xruns: &mut u64) {
        match error.errno().abs() {
            libc::EINTR => {}
            libc::EPIPE | libc::ESTRPIPE => {
                *xruns += 1;
                self.throttle.device_has_waited();
                self.failed = self.device.prepare().is_err();
            }
            _ => self.failed = true,
        }
    }
}
