//! The materials that are made from audio: analysed recordings, and impulse responses for a reverb or a body.

use super::Materials;
use crate::dsp::Timing;
use crate::engine::convolution::{self, Partitions, Shaping};
use crate::engine::impulse;
use crate::engine::spectral::analysis::{Analysis, cache};
use crate::engine::spectral::{self, Listener, Pages, Recording, Source};
use crate::formats::audio_file::Audio;
use crate::param::{FileKind, Window};
use anyhow::{Context, Result};
use std::sync::{Arc, Mutex, PoisonError};

/// The name that stands for the live input wherever a recording is wanted.
pub const LIVE_INPUT: &str = "input";
/// In the library's folder.
const CACHE_FOLDER: &str = "cache";

/// How far the analysis of a player's file has come, from 0 to 1, while there is one.
#[derive(Clone, Default)]
pub struct Progress(Arc<Mutex<Option<f32>>>);

impl Progress {
    pub fn get(&self) -> Option<f32> {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn set(&self, share: Option<f32>) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = share;
    }
}

impl Materials {
    pub fn spectral_source(&self, name: &str, window: Window) -> Result<Source> {
        if name.eq_ignore_ascii_case(LIVE_INPUT) {
            let make = |materials: &Self| Ok((Arc::new(Listener::new(materials.assets())?), Listener::BYTES));
            return self.clone().for_good().keep(FileKind::Recording, LIVE_INPUT, (), make).map(Source::Live);
        }
        let make = |materials: &Self| {
            let analysis = match spectral::factory::generate(&name.to_ascii_lowercase()) {
                Some(samples) => Analysis::of(&samples, spectral::factory::RATE_HZ, window, |_| {})?,
                None => materials.analyse_file(name, window)?,
            };
            let recording = Recording::new(analysis, materials.assets())?;
            Ok((recording.clone(), recording.bytes()))
        };
        self.keep(FileKind::Recording, name, window, make).map(Source::Recording)
    }

    fn analyse_file(&self, name: &str, window: Window) -> Result<Analysis> {
        let audio = self.audio(FileKind::Recording, name)?;
        let report = |share| self.progress.set(Some(share));
        let analysis = match &self.library {
            Some(library) => cache::analyse(&library.join(CACHE_FOLDER), &audio.mono(), audio.rate_hz, window, report),
            None => Analysis::of(&audio.mono(), audio.rate_hz, window, report),
        };
        self.progress.set(None);
        analysis.with_context(|| name.to_owned())
    }

    /// The one store that all spectral oscillators keep their phases in.
    pub fn spectral_pages(&self) -> Result<Arc<Pages>> {
        let make = |materials: &Self| Ok((Arc::new(Pages::new(materials.assets())?), Pages::BYTES));
        self.clone().for_good().keep(FileKind::Recording, "", (), make)
    }

    pub fn reverb_response(&self, name: &str, shaping: Shaping, timing: Timing) -> Result<Arc<Partitions>> {
        self.keep(FileKind::Impulse, name, (shaping, timing), |materials| {
            let audio = materials.impulse_audio(name, timing.rate_hz)?;
            let response = convolution::Response::new(&audio, timing.rate_hz, shaping).with_context(|| name.to_owned())?;
            let partitions = Arc::new(Partitions::new(&response, timing, materials.assets())?);
            Ok((partitions.clone(), partitions.bytes()))
        })
    }

    pub fn body_response(&self, name: &str, rate_hz: u32) -> Result<impulse::Response> {
        self.keep(FileKind::Impulse, name, rate_hz, |materials| {
            let audio = materials.impulse_audio(name, rate_hz)?;
            let response = impulse::Response::new(&audio, rate_hz, materials.assets()).with_context(|| name.to_owned())?;
            Ok((response.clone(), response.bytes()))
        })
    }

    /// Kept too, since each step of a knob that shapes the response needs it again.
    fn impulse_audio(&self, name: &str, rate_hz: u32) -> Result<Arc<Audio>> {
        self.keep(FileKind::Impulse, name, rate_hz, |materials| {
            let plain = name.to_ascii_lowercase();
            let made = convolution::generate(&plain, rate_hz).or_else(|| impulse::factory::generate(&plain, rate_hz));
            let audio = made.map_or_else(|| materials.audio(FileKind::Impulse, name), Ok)?;
            let bytes = audio.channels.len() * audio.frames() * size_of::<f32>();
            Ok((Arc::new(audio), bytes))
        })
    }
}
