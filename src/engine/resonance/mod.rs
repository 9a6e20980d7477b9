//! Resonances that stay where they are in Hz, whatever note is played through them: throats, wooden bodies and bells.
//! The ensemble and the bowed string are both heard through these.
//!
//! ```text
//! H(f) = Σ gain · width / (width + i (f − hz))  +  the mirror image at −hz
//! ```

pub mod bank;
mod brass;
mod fit;
mod level;
pub mod phasor;
pub mod plan;
#[cfg(test)]
mod tests;
mod throat;
mod wood;

pub use level::{Leveller, Tone};

use super::Materials;
use crate::dsp::units::MIDDLE_C_HZ;
use crate::engine::recording_file::RecordingFile;
use crate::param::{FileKind, Instrument, Param, Patch};
use anyhow::{Context, Result};
use plan::{HIGHEST_ANGLE, RESONANCE_MODES, Resonator};
use realfft::num_complex::Complex32;
use std::f32::consts::TAU;

#[derive(Clone, Copy, Default)]
pub struct Mode {
    pub hz: f32,
    /// Half of its bandwidth.
    pub width_hz: f32,
    /// Its response at `hz`.
    pub gain: Complex32,
}

#[derive(Clone, Copy)]
pub struct Resonance {
    modes: [Mode; RESONANCE_MODES],
    count: usize,
}

impl FromIterator<Mode> for Resonance {
    fn from_iter<I: IntoIterator<Item = Mode>>(modes: I) -> Self {
        let mut all = Self { modes: [Mode::default(); _], count: 0 };
        for mode in modes {
            all.modes[all.count] = mode;
            all.count += 1;
        }
        all
    }
}

impl Resonance {
    pub fn modes(&self) -> &[Mode] {
        &self.modes[..self.count]
    }

    /// The same thing made `size` times as large.
    pub fn resized(&self, size: f32) -> Self {
        self.modes()
            .iter()
            .map(|mode| Mode { hz: mode.hz / size, width_hz: mode.width_hz / size, ..*mode })
            .collect()
    }

    /// |H|² at each of some frequencies.
    #[inline(always)]
    pub fn power_at<const N: usize>(&self, hz: [f32; N]) -> [f32; N] {
        let (mut real, mut imaginary) = ([0.0; N], [0.0; N]);
        for &Mode { hz: centre, width_hz: width, gain } in self.modes() {
            for i in 0..N {
                let (near, far) = (hz[i] - centre, hz[i] + centre);
                let [own, mirror] =
                    [width / (width * width + near * near), width / (width * width + far * far)];
                real[i] +=
                    own * (gain.re * width + gain.im * near) + mirror * (gain.re * width - gain.im * far);
                imaginary[i] +=
                    own * (gain.im * width - gain.re * near) - mirror * (gain.im * width + gain.re * far);
            }
        }
        std::array::from_fn(|i| real[i] * real[i] + imaginary[i] * imaginary[i])
    }

    /// For a backend. Those beyond its own modes are silent.
    pub fn resonators(&self, rate: f32) -> [Resonator; RESONANCE_MODES] {
        self.modes.map(|Mode { hz, width_hz, gain }| {
            let [loss, angle] = [width_hz, hz].map(|hz| TAU * hz / rate);
            let input = gain * if angle < HIGHEST_ANGLE { 2.0 * loss } else { 0.0 };
            Resonator { exponent: [-loss, angle.min(HIGHEST_ANGLE)], input: [input.re, input.im] }
        })
    }
}

/// An [`Instrument`], ready to be played in any register.
pub struct Family {
    members: Members,
    /// Where the treble of its softest and of its loudest tone begins to fall.
    corners_hz: [f32; 2],
}

enum Members {
    /// From 0 for a bass to 3 for a soprano, or None to follow the register.
    Throat(Option<f32>),
    /// Each with the lowest note that it is given, from the bottom up.
    Fixed(Vec<(f32, Resonance)>),
}

impl Family {
    /// Not for the audio thread.
    pub fn prepare(
        patch: &Patch,
        [instrument, recording]: [Param; 2],
        materials: &Materials,
    ) -> Result<Self> {
        let voice = |voice| Self { members: Members::Throat(voice), corners_hz: throat::CORNERS_HZ };
        let fixed = |members, corners_hz| Self { members: Members::Fixed(members), corners_hz };
        let bowed = |body: &wood::Body| fixed(vec![(0.0, body.resonance())], wood::CORNERS_HZ);
        Ok(match patch.values.choice(instrument) {
            Instrument::Voices => voice(None),
            Instrument::Bass => voice(Some(0.0)),
            Instrument::Tenor => voice(Some(1.0)),
            Instrument::Alto => voice(Some(2.0)),
            Instrument::Soprano => voice(Some(3.0)),
            Instrument::Strings => fixed(wood::section(), wood::CORNERS_HZ),
            Instrument::Violin => bowed(&wood::VIOLIN),
            Instrument::Viola => bowed(&wood::VIOLA),
            Instrument::Cello => bowed(&wood::CELLO),
            Instrument::DoubleBass => bowed(&wood::DOUBLE_BASS),
            Instrument::Brass => fixed(brass::section(), brass::CORNERS_HZ),
            Instrument::Recording => {
                let fitted =
                    fitted(patch.text(recording), materials).with_context(|| recording.to_string())?;
                fixed(vec![(0.0, fitted)], fit::CORNERS_HZ)
            }
        })
    }

    /// That of a player who was chosen for a note at `first_hz`, and is now at `hz`.
    pub fn resonance(&self, first_hz: f32, hz: f32, vowel: f32) -> Resonance {
        let note = 60.0 + 12.0 * (first_hz / MIDDLE_C_HZ as f32).log2();
        match &self.members {
            Members::Throat(voice) => throat::resonance(voice.unwrap_or(throat::voice_for(note)), vowel, hz),
            Members::Fixed(members) => {
                members.iter().rfind(|(lowest, _)| note >= *lowest).unwrap_or(&members[0]).1
            }
        }
    }

    /// For dynamics from 0 to 1.
    pub fn corner_hz(&self, dynamics: f32) -> f32 {
        let [softest, loudest] = self.corners_hz;
        softest * (loudest / softest).powf(dynamics)
    }
}

fn fitted(name: &str, materials: &Materials) -> Result<Resonance> {
    materials.keep(FileKind::Recording, name, (), |materials| {
        let audio = RecordingFile::named(name, materials)?.audio;
        Ok((fit::resonance(&audio).with_context(|| name.to_owned())?, size_of::<Resonance>()))
    })
}
