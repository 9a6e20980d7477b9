//! From a source's name to what grains read: a recording's pyramid, or the live input's.

use super::plan::{CloudPage, PYRAMID_LEVELS, PyramidLevel, WORD_BIAS};
use super::pyramid::{self, PERIOD_STEP};
use super::recorder::{KEPT_S, Recorder};
use crate::dsp::resample::resample;
use crate::dsp::units::MIDDLE_C_HZ;
use crate::dsp::{self, Timing};
use crate::engine::recording_file::{Overview, RecordingFile};
use crate::engine::{Asset, Materials, Plan};
use crate::param::{FileKind, RootKey};
use crate::sound::LIVE_INPUT;
use anyhow::Result;
use std::sync::Arc;

/// A faster recording is brought down to this, as its pyramid would mostly hold what nobody hears.
const HIGHEST_RATE_HZ: u32 = 48_000;
/// Grains run on from a recording's end into its start, so both fade.
const SEAM_S: f32 = 0.002;
/// A level's words reach further than its signal does, by the lift of its treble and the filter's overshoot.
const HEADROOM: f32 = 2.0;

pub struct Recording {
    asset: Arc<Asset>,
    levels: [PyramidLevel; PYRAMID_LEVELS],
    rate_hz: u32,
    /// The loop's length.
    period: usize,
    /// The value of a word's unit.
    unit: f32,
    pub overview: Overview,
}

#[derive(Clone)]
pub enum Material {
    Recording(Arc<Recording>),
    Live(Arc<Recorder>),
}

impl Recording {
    fn new(file: RecordingFile, materials: &Materials) -> Result<Self> {
        let (overview, own_hz) = (file.overview(), file.audio.rate_hz);
        let (rate_hz, peak) = (own_hz.min(HIGHEST_RATE_HZ), dsp::peak(file.audio.channels.iter().flatten()));
        let unit = HEADROOM * peak.max(1e-9) / WORD_BIAS;
        let as_loop = |channel: Vec<f32>| {
            let mut samples = if rate_hz == own_hz { channel } else { resample(&channel, own_hz, rate_hz) };
            let (length, per_frame) = (samples.len(), 1.0 / (SEAM_S * rate_hz as f32));
            let fade = |n: usize| ((n + 1).min(length - n) as f32 * per_frame).min(1.0);
            samples.iter_mut().enumerate().for_each(|(n, sample)| *sample *= fade(n) / unit);
            samples.resize(length.max(1).next_multiple_of(PERIOD_STEP), 0.0);
            samples
        };
        let channels: Vec<_> = file.audio.channels.into_iter().map(as_loop).collect();
        let period = channels[0].len();
        let is_long = overview.seconds > 10.0;
        let words = pyramid::build(channels, |share| {
            if is_long {
                materials.progress.set(Some(("Loading", share)).filter(|_| share < 1.0));
            }
        });
        let asset = materials.assets().add(bytemuck::cast_vec(words))?;
        Ok(Self { asset, levels: pyramid::lay_out(period).0, rate_hz, period, unit, overview })
    }
}

impl Material {
    pub fn named(name: &str, materials: &Materials) -> Result<Self> {
        if name.eq_ignore_ascii_case(LIVE_INPUT) {
            return materials
                .shared(|| Recorder::new(materials.assets(), materials.rate_hz()))
                .map(Self::Live);
        }
        let made = materials.keep(FileKind::Recording, name, (), |materials| {
            let recording = Recording::new(RecordingFile::named(name, materials)?, materials)?;
            let bytes = size_of_val(recording.asset.words());
            Ok((Arc::new(recording), bytes))
        });
        made.map(Self::Recording)
    }

    pub fn seconds(&self) -> f64 {
        match self {
            Self::Recording(recording) => recording.period as f64 / f64::from(recording.rate_hz),
            Self::Live(_) => KEPT_S,
        }
    }

    /// The length of the pyramid's loop, in frames of the recording.
    pub fn period(&self) -> usize {
        match self {
            Self::Recording(recording) => recording.period,
            Self::Live(recorder) => recorder.period,
        }
    }

    pub fn rate(&self, timing: Timing) -> f64 {
        if let Self::Recording(recording) = self { recording.rate_hz.into() } else { timing.rate() }
    }

    pub fn root_hz(&self, choice: RootKey) -> f64 {
        if let Self::Recording(recording) = self { recording.overview.roots.hz(choice) } else { MIDDLE_C_HZ }
    }

    /// The value of a word's unit.
    pub fn unit(&self) -> f32 {
        if let Self::Recording(recording) = self { recording.unit } else { Recorder::UNIT }
    }

    /// A record that says only where the pyramid is.
    pub fn refer(&self, plan: &mut Plan) -> CloudPage {
        match self {
            Self::Recording(own) => {
                CloudPage { levels: own.levels, recording: plan.refer(&own.asset), ..CloudPage::default() }
            }
            Self::Live(own) => {
                CloudPage { levels: own.levels, ring: own.refer(plan), is_live: 1, ..CloudPage::default() }
            }
        }
    }
}
