//! Each key's pitch: the player's scale, with what the MIDI Tuning Standard lays over it. Pitches are in semitones, with
//! 69 at 440 Hz.
//!
//! A key has the pitch that its channel's *tuning program* gives it, or else the scale's. The channel's offset for the
//! key's pitch class is then added.

/// When one more is written to, the oldest is forgotten.
const MOST_PROGRAMS: usize = 128;

/// Every channel starts with the first, which is the default.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct TuningProgram {
    pub bank: u8,
    pub number: u8,
}

/// One change to the tuning. Pitch classes count from 0 at C.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Retune {
    Key {
        program: TuningProgram,
        key: u8,
        pitch: f32,
    },
    /// Tunes a program's keys of one pitch class, by their offset from equal temperament.
    ProgramOctave {
        program: TuningProgram,
        pitch_class: u8,
        semitones: f32,
    },
    /// Sets an offset on the channels whose bits are set.
    ChannelOctave {
        channels: u16,
        pitch_class: u8,
        semitones: f32,
    },
}

impl Retune {
    /// Whether it tunes a key on a channel that has selected a program.
    pub fn reaches(self, channel: u8, selected: TuningProgram, played: u8) -> bool {
        match self {
            Self::Key { program, key, .. } => program == selected && key == played,
            Self::ProgramOctave { program, pitch_class, .. } => {
                program == selected && pitch_class == played % 12
            }
            Self::ChannelOctave { channels, pitch_class, .. } => {
                channels >> (channel % 16) & 1 == 1 && pitch_class == played % 12
            }
        }
    }
}

pub struct Tuning {
    /// `None` is silent.
    scale: [Option<f64>; 128],
    /// Oldest first. `None` leaves a key to the scale.
    programs: Vec<(TuningProgram, [Option<f32>; 128])>,
    /// By channel and pitch class.
    offsets_semitones: [[f32; 12]; 16],
}

impl Default for Tuning {
    fn default() -> Self {
        Self {
            scale: std::array::from_fn(|key| Some(key as f64)),
            programs: Vec::with_capacity(MOST_PROGRAMS),
            offsets_semitones: [[0.0; 12]; 16],
        }
    }
}

impl Tuning {
    /// `None` if the key is silent.
    pub fn pitch(&self, channel: u8, selected: TuningProgram, key: u8) -> Option<f64> {
        let key = usize::from(key);
        let pitch = self.pitch_in(self.place_of(selected), key)?;
        Some(pitch + f64::from(self.offsets_semitones[usize::from(channel % 16)][key % 12]))
    }

    /// Every key's pitch in a program, without any channel's offsets.
    pub fn pitches_of(&self, program: TuningProgram) -> impl Iterator<Item = Option<f64>> {
        let place = self.place_of(program);
        (0..self.scale.len()).map(move |key| self.pitch_in(place, key))
    }

    /// A player who chooses another scale must hear it, so a change here is also a [`Self::reset`].
    pub fn set_scale(&mut self, key: usize, pitch: Option<f64>) {
        if std::mem::replace(&mut self.scale[key], pitch) != pitch {
            self.reset();
        }
    }

    pub fn apply(&mut self, change: Retune) {
        match change {
            Retune::Key { program, key, pitch } => self.keys_mut(program)[usize::from(key)] = Some(pitch),
            Retune::ProgramOctave { program, pitch_class, semitones } => {
                let keys = self.keys_mut(program);
                for key in (usize::from(pitch_class)..keys.len()).step_by(12) {
                    keys[key] = Some(key as f32 + semitones);
                }
            }
            Retune::ChannelOctave { channels, pitch_class, semitones } => {
                for channel in (0..16).filter(|channel| channels >> channel & 1 == 1) {
                    self.offsets_semitones[channel][usize::from(pitch_class)] = semitones;
                }
            }
        }
    }

    /// Clears the offsets and the first program. The other programs stay, to be selected again.
    pub fn reset(&mut self) {
        self.programs.retain(|(program, _)| *program != TuningProgram::default());
        self.offsets_semitones = [[0.0; 12]; 16];
    }

    fn pitch_in(&self, place: Option<usize>, key: usize) -> Option<f64> {
        place.and_then(|place| self.programs[place].1[key]).map(f64::from).or(self.scale[key])
    }

    fn place_of(&self, wanted: TuningProgram) -> Option<usize> {
        self.programs.iter().position(|(program, _)| *program == wanted)
    }

    fn keys_mut(&mut self, program: TuningProgram) -> &mut [Option<f32>; 128] {
        let place = self.place_of(program).unwrap_or_else(|| {
            if self.programs.len() == MOST_PROGRAMS {
                self.programs.remove(0);
            }
            self.programs.push((program, [None; 128]));
            self.programs.len() - 1
        });
        &mut self.programs[place].1
    }
}
