//! The rate, the period and the buffer of a playback device: what is asked for, and what is granted.

use super::stream::{self, StreamFormat};
use crate::engine::plan::MAX_FRAMES;
use crate::platform::cause;
use alsa::ValueOr;
use alsa::pcm::PCM;
use anyhow::{Context, Result};
use std::fmt;
use std::time::Duration;

/// The lengths that a buffer can have, in the periods that are asked for.
const BUFFER_PERIODS: [usize; 17] = [2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256, 384, 512];
/// A longer buffer is divided into longer periods. PipeWire's plugin passes on only a few periods in each quantum, and
/// leaves the rest of it silent without reporting an xrun.
const MOST_DEVICE_PERIODS: usize = 4;

/// What to ask a device for. It may grant another period or buffer.
#[derive(Clone)]
pub struct PcmRequest {
    /// The rates that the engine could run at, best first. For a device with none of them, the first is converted.
    pub rates_hz: Vec<u32>,
    /// At the engine's rate.
    pub period_frames: usize,
    /// The buffer's length, in those periods.
    pub periods: usize,
    /// Of outputs.
    pub pairs: usize,
}

impl PcmRequest {
    /// One rate, or else any of the usual ones, with the shortest buffer that can work.
    pub fn preferring(rate_hz: u32, period_frames: usize) -> Self {
        let others = [48000, 44100, 96000].into_iter().filter(|&other| other != rate_hz);
        Self { rates_hz: [rate_hz].into_iter().chain(others).collect(), period_frames, periods: 2, pairs: 1 }
    }
}

/// What a device has granted.
#[derive(Clone)]
pub struct PcmSetup {
    pub name: String,
    pub card: Option<i32>,
    /// The rate of the audio that it is to be given.
    pub engine_rate_hz: u32,
    /// What to ask for to get the next longer buffer, unless this is the longest.
    pub more_periods: Option<usize>,
    pub(super) format: StreamFormat,
    /// At the device's rate.
    period_frames: usize,
    buffer_frames: usize,
}

impl PcmSetup {
    pub(super) fn negotiate(name: &str, device: &PCM, request: &PcmRequest) -> Result<Self> {
        let (format, hardware) = StreamFormat::negotiate(device, &request.rates_hz, request.pairs)?;
        let is_converted = !request.rates_hz.contains(&format.rate_hz);
        let engine_rate_hz = if is_converted { request.rates_hz[0] } else { format.rate_hz };
        let [asked, block] = [request.period_frames, request.period_frames.min(MAX_FRAMES)]
            .map(|frames| format.frames_for(frames, engine_rate_hz));
        let longest =
            format.longest_buffer_frames().min(hardware.get_buffer_size_max().map_err(cause)? as usize);
        let lengths = BUFFER_PERIODS.into_iter().filter(|periods| periods * asked <= longest);
        // Converted blocks slide against the periods, so that up to one of those is not filled.
        let fewest = if is_converted { 3 } else { 2 };
        let periods = lengths.clone().rfind(|&periods| periods <= request.periods).unwrap_or(0).max(fewest);

        let joined = periods.div_ceil(MOST_DEVICE_PERIODS).next_power_of_two();
        let period =
            hardware.set_period_size_near((joined * asked) as i64, ValueOr::Nearest).map_err(cause)? as usize;
        let buffer = periods / joined * period.max(joined * asked);
        let buffer = hardware.set_buffer_size_near(buffer as i64).map_err(cause)? as usize;
        device.hw_params(&hardware).map_err(cause).context("it refuses its own settings")?;

        let software = device.sw_params_current().map_err(cause)?;
        // The stream is started by hand, once the buffer is as full as whole blocks make it.
        software.set_start_threshold(software.get_boundary().map_err(cause)?).map_err(cause)?;
        software.set_avail_min(period.max(block) as i64).map_err(cause)?;
        device.sw_params(&software).map_err(cause)?;
        Ok(Self {
            name: name.into(),
            card: stream::card_of(device),
            engine_rate_hz,
            more_periods: lengths.clone().find(|&more| more > periods && more * asked > buffer),
            format,
            period_frames: period,
            buffer_frames: buffer,
        })
    }

    /// Of outputs. A mono device has one.
    pub fn pairs(&self) -> usize {
        (self.format.channels / 2).max(1)
    }

    pub fn buffer(&self) -> Duration {
        self.length_of(self.buffer_frames)
    }

    /// The most frames of the engine's that it is expected to take at once. That is a period, but a sound
    /// server that needs more than two of them may take the whole buffer.
    pub fn burst_frames(&self) -> usize {
        let is_long = self.buffer_frames > 2 * self.period_frames;
        let frames = if is_long { self.buffer_frames } else { self.period_frames };
        frames * self.engine_rate_hz as usize / self.format.rate_hz as usize
    }

    pub(super) fn length_of(&self, device_frames: usize) -> Duration {
        Duration::from_secs_f64(device_frames as f64 / f64::from(self.format.rate_hz))
    }
}

impl fmt::Display for PcmSetup {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { name, format, engine_rate_hz, period_frames, buffer_frames, .. } = self;
        let StreamFormat { samples, rate_hz, .. } = format;
        write!(
            f,
            "{name}, {samples}, {rate_hz} Hz, {period_frames}-frame periods, {buffer_frames}-frame buffer"
        )?;
        if self.pairs() > 1 {
            write!(f, ", {} pairs", self.pairs())?;
        }
        if rate_hz != engine_rate_hz {
            write!(f, ", converted from {engine_rate_hz} Hz")?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::platform::audio::Pcm;

    #[test]
    fn the_buffer_grows_to_a_third_of_a_second_and_never_has_over_four_periods() {
        let open = |periods| {
            let request = PcmRequest { periods, ..PcmRequest::preferring(48000, 128) };
            Pcm::open("null", &request).unwrap().setup().clone()
        };
        let setups = std::iter::successors(Some(open(2)), |setup| setup.more_periods.map(open));
        let (buffers, periods): (Vec<_>, Vec<_>) =
            setups.map(|setup| (setup.buffer_frames, setup.buffer_frames / setup.period_frames)).unzip();
        assert_eq!(buffers, [256, 384, 512, 768, 1024, 1536, 2048, 3072, 4096, 6144, 8192, 12288, 16384]);
        assert_eq!(periods, [2, 3, 4, 3, 4, 3, 4, 3, 4, 3, 4, 3, 4]);
    }
}
