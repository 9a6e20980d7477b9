//! From a recording's name to its audio, its root and its outline, for the engines that play it.

use super::picture::{OUTLINE_POINTS, Root};
use super::{Materials, recordings};
use crate::dsp::units::{MIDDLE_C_HZ, note_to_hz};
use crate::formats::audio_file::{Audio, AudioFile, Purpose, SamplerTags};
use crate::formats::{instrument, wavetable_file};
use crate::param::{FileKind, RootKey};
use crate::sound::LIVE_INPUT;
use anyhow::{Context, Result, ensure};

pub struct RecordingFile {
    pub audio: Audio,
    pub tags: SamplerTags,
}

/// The pitches that a recording may be taken to have.
#[derive(Clone, Copy, Default)]
pub struct Roots {
    tagged_hz: Option<f64>,
    detected_hz: Option<f64>,
}

/// What is known of a recording beside its samples.
pub struct Overview {
    /// The lowest and the highest sample in each of equal stretches of time.
    pub outline: Vec<[f32; 2]>,
    pub seconds: f32,
    pub roots: Roots,
}

impl RecordingFile {
    /// The factory's, or a file that is read afresh.
    pub fn named(name: &str, materials: &Materials) -> Result<Self> {
        ensure!(
            !name.eq_ignore_ascii_case(LIVE_INPUT),
            "the live input is no recording: record a take of it first"
        );
        if let Some(samples) = recordings::generate(&name.to_ascii_lowercase()) {
            let audio = Audio { rate_hz: recordings::RATE_HZ, channels: vec![samples] };
            return Ok(Self { audio, tags: SamplerTags { root_key: Some(60.0), looped: None } });
        }
        let path = materials.locate(FileKind::Recording, name)?;
        ensure!(
            !instrument::is_bank(&path),
            "{name}: it is an instrument, which only the kind `sample` plays"
        );
        let with_tags = |file: AudioFile| {
            Ok(Self { tags: file.header.sampler.clone(), audio: file.read(Purpose::Recording)? })
        };
        AudioFile::open(&path).and_then(with_tags).with_context(|| path.display().to_string())
    }

    pub fn roots(&self) -> Roots {
        let detected_hz = wavetable_file::pitch_hz(&self.audio.mono(), self.audio.rate_hz);
        Roots { tagged_hz: self.tags.root_key.map(note_to_hz), detected_hz }
    }

    pub fn overview(&self) -> Overview {
        let frames = self.audio.frames();
        let extremes = |point: usize| {
            let stretch = point * frames / OUTLINE_POINTS..((point + 1) * frames).div_ceil(OUTLINE_POINTS);
            let samples = self.audio.channels.iter().flat_map(|channel| &channel[stretch.clone()]);
            samples.fold([0f32; 2], |[low, high], &sample| [low.min(sample), high.max(sample)])
        };
        Overview {
            outline: (0..OUTLINE_POINTS).map(extremes).collect(),
            seconds: self.audio.seconds() as f32,
            roots: self.roots(),
        }
    }
}

impl Roots {
    pub fn hz(self, choice: RootKey) -> f64 {
        match choice {
            RootKey::File => self.tagged_hz,
            RootKey::Detected => self.detected_hz.or(self.tagged_hz),
            RootKey::MiddleC => None,
        }
        .unwrap_or(MIDDLE_C_HZ)
    }

    pub fn shown(self, choice: RootKey) -> Root {
        let is_guess = choice == RootKey::File && self.tagged_hz.is_none();
        Root { hz: self.hz(choice), offered_hz: self.detected_hz.filter(|_| is_guess) }
    }
}
