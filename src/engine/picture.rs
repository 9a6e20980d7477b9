//! What the screen can draw of a prepared sound. Each engine describes itself in one of these shapes, so the screen
//! knows no engine.

use super::body::ShapeOutline;
use crate::formats::network::Network;
use crate::param::{Edge, OPERATORS, Osc, Param, Patch, Values};
use std::sync::Arc;

/// Cloning it is cheap. The default is for an empty part.
#[derive(Clone, Default)]
pub struct Pictures {
    pub oscillators: [SourcePicture; Osc::SECTION.copies],
    pub body: BodyPicture,
    pub room: RoomPicture,
}

#[cfg(test)]
impl Pictures {
    /// How the file of an oscillator's `table` was cut into frames.
    pub fn table_layout(&self, table: crate::param::Param) -> Option<String> {
        let SourcePicture::Waves(waves) = &self.oscillators[table.copy()] else { return None };
        waves.layout()
    }
}

#[derive(Clone, Default)]
pub enum SourcePicture {
    #[default]
    None,
    Waves(Arc<dyn Waves>),
    Partials(Arc<dyn Spectra>),
    Waveform(Arc<dyn Waveform>),
    Zones(Arc<ZoneMap>),
    Players(Arc<dyn Players>),
    Operators(Arc<dyn Operators>),
    /// The table of each step of a sequence.
    Steps(Vec<Arc<dyn Waves>>),
}

/// Operators that modulate each other.
pub trait Operators: Send + Sync {
    fn links(&self, values: &Values) -> Links;

    /// Before its envelope and velocity.
    fn level_db(&self, values: &Values, operator: usize, key: u8) -> f32;

    /// In decibels.
    fn envelope(&self, values: &Values, operator: usize) -> Trace;

    /// In semitones.
    fn pitch_envelope(&self, values: &Values) -> Trace;
}

/// All are from 0 to 1.
pub struct Links {
    /// How far the second index modulates the first. From itself or a lower one, that is feedback.
    pub depths: [[f32; OPERATORS]; OPERATORS],
    pub outputs: [f32; OPERATORS],
}

/// An envelope's four stages, each as heights at seconds from its start.
pub type Trace = [Vec<[f32; 2]>; 4];

/// Throats or bodies.
pub trait Resonances: Send + Sync {
    /// The gains at some frequencies of up to `most` of them, as they play a note.
    fn responses(&self, values: &Values, note_hz: f64, most: usize, hz: &[f32]) -> Vec<Vec<f32>>;
}

/// Players who each have a throat or a body, and a seat.
pub trait Players: Resonances {
    /// The pitch of up to `most` of them every 10 ms, once each has begun, where the note has these pitches.
    fn pitches(&self, values: &Values, most: usize, played_hz: &[f64]) -> Vec<Vec<Option<f32>>>;

    /// Each one's pan from -1 to 1, and its row from 0 at the front to 1.
    fn seats(&self, values: &Values) -> Vec<[f32; 2]>;
}

/// A row of single cycles.
pub trait Waves: Send + Sync {
    /// Draws the cycle at a position from 0 to 1.
    fn frame(&self, position: f32, points: &mut [f32]);

    /// How its file was cut into frames, if it has one.
    fn layout(&self) -> Option<String>;

    /// The cycle that a note plays.
    fn cycle(&self, values: &Values) -> Cycle;
}

pub struct Cycle {
    pub points: Vec<f32>,
    /// Amplitudes, from the fundamental up.
    pub harmonics: Vec<f32>,
}

/// Two recordings, 0 and 1, as partials through time. Positions are from 0 to 1.
pub trait Spectra: Send + Sync {
    /// None for the live input.
    fn seconds(&self, recording: usize) -> Option<f32>;

    /// Up to `most` of a recording's partials at a position, the strongest first.
    fn recorded(&self, recording: usize, position: f32, most: usize) -> Vec<Partial>;

    /// What one player of a note makes of the recordings at these positions.
    fn played(&self, values: &Values, positions: [f32; 2], hz: f64) -> Vec<Partial>;
}

#[derive(Clone, Copy)]
pub struct Partial {
    pub hz: f32,
    pub amplitude: f32,
}

/// A sampled instrument.
pub struct ZoneMap {
    pub name: String,
    /// The lowest and the highest key and velocity of each different zone.
    pub areas: Vec<[[u8; 2]; 2]>,
    pub switch_keys: Vec<u8>,
    pub zones: usize,
    pub bytes: usize,
}

/// Enough for the width of the screen.
pub const OUTLINE_POINTS: usize = 320;

/// A recording as level against time.
pub trait Waveform: Send + Sync {
    /// The lowest and the highest sample in each of equal stretches of time.
    fn outline(&self) -> Vec<[f32; 2]>;

    fn seconds(&self) -> f32;

    /// None for the live input, which ends now.
    fn root(&self, values: &Values) -> Option<Root>;

    fn marks(&self, _values: &Values) -> Marks {
        Marks { played: [0.0, 1.0], looped: None }
    }

    /// Up to `most` of the grains that a note has at an age, around its playhead or else the place where it would start.
    fn grains(
        &self,
        _values: &Values,
        _playhead: Option<f32>,
        _age_s_and_tempo_bpm: (f32, f32),
        _most: usize,
    ) -> Vec<GrainMark> {
        Vec::new()
    }

    /// The first grains' windows, and the seconds that they span. Each is its gain at even steps through those.
    fn windows(&self, _values: &Values, _tempo_bpm: f32, _points: usize) -> (Vec<Vec<f32>>, f32) {
        Default::default()
    }
}

pub struct Root {
    /// The pitch of the note that plays it as it is.
    pub hz: f64,
    /// The pitch that it seems to have, if its file names none.
    pub offered_hz: Option<f64>,
}

pub struct GrainMark {
    /// Where it starts and ends, as shares of the recording.
    pub span: [f32; 2],
    /// How far it has come, from 0 to 1, and its window's gain there.
    pub progress: f32,
    pub gain: f32,
    /// From -1 to 1.
    pub height: f32,
}

/// Starts and ends, as shares of a recording.
pub struct Marks {
    pub played: [f32; 2],
    pub looped: Option<[f32; 2]>,
}

#[derive(Clone)]
pub enum BodyPicture {
    /// A rectangle, held at its edge like this or else as the sound says.
    Grid(Option<Edge>),
    /// Masses and springs. The function gives them as set, or None for those of a file.
    Network(fn(&Patch, &Values) -> Option<Network>),
    /// The taps of an impulse response.
    Response(Arc<[f32]>),
    Disc(Arc<dyn Disc>),
    Modes(Arc<dyn ModeLines>),
    /// A row of keys' strings from note 21 up. For each, its state begins with its level and how far its damper is lifted.
    Keys,
    /// A string, whose state begins with its slopes from the bridge on. It is played at this parameter's share of it.
    String(Param, Arc<dyn Resonances>),
}

/// A list of modes.
pub trait ModeLines: Send + Sync {
    /// For a note, from the start of its state, which is empty at rest.
    fn lines(&self, values: &Values, note_hz: f32, words: &[f32]) -> Vec<ModeLine>;
}

pub struct ModeLine {
    pub hz: f32,
    /// Its amplitudes after a full stroke, and now.
    pub struck: f32,
    pub ringing: f32,
}

/// Something round. A place on it is a share of its radius, and an angle in radians.
pub trait Disc: Send + Sync {
    /// The height of its middle at rest, from 0 to 1.
    fn dome(&self, _values: &Values) -> f32 {
        0.0
    }

    /// Where it is played, and the parameter that says so.
    fn contact(&self, values: &Values) -> ([f32; 2], Param);

    /// At some places, from the start of its state.
    fn displacements(&self, outline: ShapeOutline, words: &[f32], places: &[[f32; 2]]) -> Vec<f32>;
}

impl Default for BodyPicture {
    fn default() -> Self {
        Self::Grid(None)
    }
}

#[derive(Clone, Default)]
pub enum RoomPicture {
    /// The reverb's parameters say all.
    #[default]
    Decay,
    /// An impulse response as its left and right RMS in equal steps of time.
    Response { seconds: f32, levels: Arc<[[f32; 2]]> },
}
