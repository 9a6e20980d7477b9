//! What playback and capture agree with a device in the same way: the format, the channels and the rate.
//!
//! ALSA's own rate converter is kept out. It turns each period into a whole number of frames, which is out of tune
//! (128 become 117 at 44.1 kHz, 8.9 cents sharp), so a device always runs at a rate of its own.

use super::encoding::FORMATS;
use crate::platform::cause;
use alsa::pcm::{Access, Format, HwParams, PCM};
use alsa::{Direction, ValueOr};
use anyhow::{Context, Result, ensure};

/// What to convert to or from, best first.
const USUAL_RATES_HZ: [u32; 6] = [48000, 44100, 96000, 88200, 192_000, 176_400];
/// No buffer grows past this. It holds PipeWire's largest quantum, of 8,192 frames, twice.
const LONGEST_BUFFER_S: f64 = 0.35;

#[derive(Clone, Copy)]
pub struct StreamFormat {
    pub samples: Format,
    pub channels: usize,
    pub rate_hz: u32,
}

/// Not blocking, or opening a busy device would wait for ever.
pub fn open(name: &str, direction: Direction) -> Result<PCM> {
    ensure!(!name.contains('\0'), "its name holds a NUL character");
    PCM::new(name, direction, true).map_err(cause).context("cannot open it")
}

/// The number of the sound card behind a device. A sound server or a file has none.
pub fn card_of(device: &PCM) -> Option<i32> {
    device.info().ok().map(|info| info.get_card()).filter(|&card| card >= 0)
}

impl StreamFormat {
    /// Takes the first of `rates_hz` that the device has, or else another. The period and the buffer are left to set.
    pub fn negotiate<'a>(device: &'a PCM, rates_hz: &[u32], pairs: usize) -> Result<(Self, HwParams<'a>)> {
        let hardware = HwParams::any(device).map_err(cause)?;
        hardware.set_rate_resample(false).map_err(cause)?;
        hardware.set_access(Access::RWInterleaved).map_err(cause).context("it has no interleaved audio")?;
        let samples = FORMATS.into_iter().find(|&format| hardware.test_format(format).is_ok());
        let samples =
            samples.context("it has neither float nor 16, 24 or 32-bit samples; try it as `plughw:`")?;
        hardware.set_format(samples).map_err(cause)?;
        let channels = hardware.set_channels_near(2 * pairs as u32).map_err(cause)? as usize;
        let mut best_first =
            configured_rate_hz(device).into_iter().chain([rates_hz, &USUAL_RATES_HZ].concat());
        let rate_hz = best_first.find(|&rate_hz| hardware.test_rate(rate_hz).is_ok()).unwrap_or(rates_hz[0]);
        let rate_hz = hardware.set_rate_near(rate_hz, ValueOr::Nearest).map_err(cause)?;
        Ok((Self { samples, channels, rate_hz }, hardware))
    }

    /// How many of the device's frames it takes to hold `frames` of another rate.
    pub fn frames_for(self, frames: usize, rate_hz: u32) -> usize {
        (frames * self.rate_hz as usize).div_ceil(rate_hz as usize)
    }

    pub fn longest_buffer_frames(self) -> usize {
        (LONGEST_BUFFER_S * f64::from(self.rate_hz)) as usize
    }
}

/// A device of `type rate` claims every rate even when it is told not to convert. Only its dump has the true one.
fn configured_rate_hz(device: &PCM) -> Option<u32> {
    let mut dump = alsa::Output::buffer_open().ok()?;
    device.dump(&mut dump).ok()?;
    dump.to_string().rsplit_once("Rate conversion PCM (")?.1.split([',', ')']).next()?.parse().ok()
}
