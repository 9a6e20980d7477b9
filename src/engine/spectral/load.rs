//! From a recording's name to its partials: the factory's own, a file's, or the live input's.

use super::analysis::{Analysis, QUIETEST_PEAK, Start, cache};
use super::{Listener, Material, Recording};
use crate::dsp;
use crate::engine::recording_file::RecordingFile;
use crate::engine::{Materials, recordings};
use crate::param::{FileKind, Param, Partials, Patch, Spectral, Window};
use crate::sound::LIVE_INPUT;
use anyhow::{Context, Result};

/// In the library's folder.
const CACHE_FOLDER: &str = "cache";

impl Material {
    /// The one that a parameter names, analysed with its oscillator's window. In stereo there is one for each side.
    pub(super) fn of(patch: &Patch, param: Param, materials: &Materials) -> Result<Vec<Self>> {
        let (name, window) = (patch.text(param), patch.values.choice(Spectral::Window.of(param.copy())));
        let sides = if name.eq_ignore_ascii_case(LIVE_INPUT) {
            materials.shared(|| Listener::new(materials.assets())).map(|listener| vec![Self::Live(listener)])
        } else {
            let is_stereo = patch.values.is_on(Partials::Stereo.of(param.copy()));
            recording(name, window, is_stereo, materials)
                .map(|sides| sides.into_iter().map(Self::Recording).collect())
        };
        sides.with_context(|| param.to_string())
    }
}

fn recording(name: &str, window: Window, is_stereo: bool, materials: &Materials) -> Result<Vec<Recording>> {
    materials.keep(FileKind::Recording, name, (window, is_stereo), |materials| {
        let sides = match recordings::generate(&name.to_ascii_lowercase()) {
            Some(samples) => {
                let analysis = Analysis::of(&samples, recordings::RATE_HZ, (window, Start::Steady), |_| {})?;
                vec![Recording::new(analysis, materials.assets())?]
            }
            None => {
                let sides =
                    analyse_file(&RecordingFile::named(name, materials)?, window, is_stereo, materials);
                materials.progress.set(None);
                sides.with_context(|| name.to_owned())?
            }
        };
        let bytes = sides.iter().map(Recording::bytes).sum();
        Ok((sides, bytes))
    })
}

fn analyse_file(
    file: &RecordingFile,
    window: Window,
    is_stereo: bool,
    materials: &Materials,
) -> Result<Vec<Recording>> {
    let (audio, mono, roots) = (&file.audio, [file.audio.mono()], file.roots());
    let channels = if is_stereo && audio.channels.first() != audio.channels.last() {
        &audio.channels[..]
    } else {
        &mono
    };
    let looped = file.tags.looped.clone().and_then(|looped| looped.within(audio.frames())).map(|looped| {
        (
            [looped.frames.start, looped.frames.end].map(|end| end as f64 / audio.frames() as f64),
            looped.is_ping_pong,
        )
    });
    let analyse = |(side, samples): (usize, &Vec<f32>)| {
        let report = |share| {
            materials.progress.set(Some(("Analysing", (side as f32 + share) / channels.len() as f32)))
        };
        // A side that is empty has no partials, so it borrows the other's and is not heard.
        let is_heard = channels.len() == 1 || dsp::peak(samples) > QUIETEST_PEAK;
        let (samples, how) = (if is_heard { samples } else { &mono[0] }, (window, Start::MayBeStruck));
        let analysis = match materials.library() {
            Some(library) => cache::analyse(&library.join(CACHE_FOLDER), samples, audio.rate_hz, how, report),
            None => Analysis::of(samples, audio.rate_hz, how, report),
        };
        let mut recording = Recording::new(analysis?, materials.assets())?;
        (recording.roots, recording.looped, recording.is_heard) = (roots, looped, is_heard);
        Ok(recording)
    };
    channels.iter().enumerate().map(analyse).collect()
}
