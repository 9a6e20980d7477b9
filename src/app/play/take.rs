//! What was recorded from the panel, on its way into the library.

use crate::dsp::ramp::smoothstep;
use crate::formats::wav_writer;
use crate::param::{FileKind, Framing};
use crate::sound::Library;
use anyhow::{Context, Result, ensure};

pub struct Take {
    pub samples: Vec<f32>,
    pub rate_hz: u32,
    /// What it is kept as.
    pub kind: FileKind,
}

impl Take {
    /// Normalised to -1 dB, and with its leading silence cut so that a key sounds at once.
    pub fn trimmed(self) -> Result<Self> {
        let mean = (self.samples.iter().map(|&sample| f64::from(sample)).sum::<f64>()
            / self.samples.len().max(1) as f64) as f32;
        let peak = self.samples.iter().fold(0f32, |peak, sample| peak.max((sample - mean).abs()));
        ensure!(peak > 1e-3, "the input was silent");
        let (is_heard, margin) =
            (|sample: &f32| (sample - mean).abs() > 0.02 * peak, self.rate_hz as usize / 200);
        let first = self.samples.iter().position(is_heard).unwrap_or(0).saturating_sub(margin);
        let end = self.samples.len().min(self.samples.iter().rposition(is_heard).unwrap_or(0) + 40 * margin);
        let fade = |n: usize| smoothstep(((end - n) as f32 / margin as f32).min(1.0));
        let samples = (first..end).map(|n| (self.samples[n] - mean) * 0.89 / peak * fade(n)).collect();
        Ok(Self { samples, ..self })
    }

    /// Puts it in the library, and returns its name there.
    pub fn keep(&self, library: &Library) -> Result<String> {
        let frames: Vec<_> = self.samples.iter().map(|&sample| [sample; 2]).collect();
        let folder = tempfile::tempdir().context("there is nowhere to write it")?;
        let path = folder.path().join("take.wav");
        wav_writer::write(std::fs::File::create(&path)?, self.rate_hz, &frames)?;
        library.import(self.kind, &path, Framing::Auto)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dsp::measure::{peak, sine};
    use crate::formats::audio_file::{Purpose, read};

    #[test]
    fn a_take_is_trimmed_levelled_and_never_replaces_another() {
        let folder = tempfile::tempdir().unwrap();
        let library = Library::open(Some(folder.path().into()));
        let keep = |hz| {
            Take {
                samples: [vec![0.0; 48000], sine(hz, 0.05, 9600), vec![0.0; 48000]].concat(),
                rate_hz: 48000,
                kind: FileKind::Recording,
            }
            .trimmed()?
            .keep(&library)
        };
        assert_eq!([keep(300.0).unwrap(), keep(400.0).unwrap()], ["take.wav", "take 2.wav"]);
        let kept = read(&library.locate(FileKind::Recording, "take.wav").unwrap(), Purpose::Recording)
            .unwrap()
            .mono();
        assert!(kept.len() < 20_000 && (peak(&kept[..480]) - 0.89).abs() < 0.01);
        assert_eq!(keep(0.0).unwrap_err().to_string(), "the input was silent");
    }
}
