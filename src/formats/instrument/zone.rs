//! A zone: one sample, when it sounds, and how.

use super::{Curve, Input, Modulator};
use std::ops::{Index, IndexMut, Range, RangeInclusive};

/// The first shapes the level.
pub const ENVELOPES: usize = 3;
pub const LFOS: usize = 6;
/// A decay or a release is straight in dB, and its time is that of a fall by this much.
pub const FALL_DB: f32 = 96.0;

#[derive(Clone, Debug)]
pub struct Zone {
    /// Among the instrument's.
    pub sample: usize,
    pub when: Conditions,
    /// The key that plays the sample at its own pitch. With none, the sample's file names it.
    pub root_key: Option<f32>,
    pub cents_a_key: f32,
    /// The first frame that is not played, and the loop's first frame and the one after it. The sample has the defaults.
    pub end: Option<u64>,
    pub loop_ends: [Option<u64>; 2],
    pub looping: Looping,
    pub is_ping_pong: bool,
    pub is_reversed: bool,
    pub crossfade_s: f32,
    pub filter: Option<FilterKind>,
    pub settings: Settings,
    pub modulators: Vec<Modulator>,
    /// The gain for a velocity, where [`Setting::VelocityTracking`] is 1.
    pub velocity_curve: Curve,
    /// How much quieter a release zone is for each second that its key was held.
    pub release_decay_db: f32,
    pub choke: Choke,
    pub shapes: Shapes,
}

#[derive(Clone, Debug)]
pub struct Conditions {
    pub keys: RangeInclusive<u8>,
    /// Each must be within its range.
    pub inputs: Vec<(Input, Range<f32>)>,
    pub trigger: Trigger,
    /// A round robin: of every `turns` notes that meet the other conditions, it plays the one numbered `turn`, from 0.
    pub turn: u32,
    pub turns: u32,
    /// The last key switch must be one of these.
    pub switches: Option<RangeInclusive<u8>>,
    /// The keys that are switches, beside those that some zone asks for.
    pub switch_keys: Option<RangeInclusive<u8>>,
    /// Another key that must be held, one that must not be, and the one that must have been played last.
    pub key_down: Option<u8>,
    pub key_up: Option<u8>,
    pub previous_key: Option<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Trigger {
    Attack,
    /// An attack while no other key is held, and one while another is.
    First,
    Legato,
    /// When neither the key nor a pedal holds the note any longer.
    Release,
    KeyUp,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Looping {
    /// Always, if the zone or its sample's file has a loop.
    IfAny,
    Never,
    /// It plays to its end, whatever the key does.
    OneShot,
    Always,
    UntilRelease,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FilterKind {
    LowPass,
    HighPass,
    BandPass,
    Notch,
    OnePoleLowPass,
    OnePoleHighPass,
}

/// Which notes end which.
#[derive(Clone, Copy, Debug, Default)]
pub struct Choke {
    pub group: i64,
    /// A zone of this group ends it.
    pub ended_by: Option<i64>,
    /// How long that takes, or else as long as its release.
    pub time_s: Option<f32>,
    /// How many notes of its group may sound, and how many on one key.
    pub polyphony: Option<u32>,
    pub key_polyphony: Option<u32>,
}

/// The two formats draw their slow waves differently.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shapes {
    /// Sine LFOs, and every envelope falls as the level's does.
    Sfz,
    /// Triangle LFOs. The other envelopes start fast and fall in straight lines.
    SoundFont,
}

/// A number of a zone that modulators can move.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Setting {
    GainDb,
    Amplitude,
    VelocityTracking,
    /// From -1 to 1.
    Pan,
    Cents,
    CutoffHz,
    /// The filter's gain at its cutoff.
    ResonanceDb,
    DelayS,
    OffsetFrames,
    Envelope(usize, Stage),
    Lfo(usize, Wave),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stage {
    DelayS,
    AttackS,
    HoldS,
    DecayS,
    Sustain,
    ReleaseS,
    PitchCents,
    CutoffCents,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wave {
    DelayS,
    FadeS,
    Hz,
    PitchCents,
    CutoffCents,
    GainDb,
}

const PLAIN: usize = 9;
const STAGES: usize = Stage::CutoffCents as usize + 1;
const WAVES: usize = Wave::GainDb as usize + 1;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings(pub [f32; PLAIN + ENVELOPES * STAGES + LFOS * WAVES]);

impl Setting {
    fn place(self) -> usize {
        match self {
            Self::GainDb => 0,
            Self::Amplitude => 1,
            Self::VelocityTracking => 2,
            Self::Pan => 3,
            Self::Cents => 4,
            Self::CutoffHz => 5,
            Self::ResonanceDb => 6,
            Self::DelayS => 7,
            Self::OffsetFrames => 8,
            Self::Envelope(index, stage) => PLAIN + index * STAGES + stage as usize,
            Self::Lfo(index, wave) => PLAIN + ENVELOPES * STAGES + index * WAVES + wave as usize,
        }
    }
}

impl Index<Setting> for Settings {
    type Output = f32;

    fn index(&self, setting: Setting) -> &f32 {
        &self.0[setting.place()]
    }
}

impl IndexMut<Setting> for Settings {
    fn index_mut(&mut self, setting: Setting) -> &mut f32 {
        &mut self.0[setting.place()]
    }
}

/// It plays its sample as it is, on every key and at any velocity.
impl Default for Zone {
    fn default() -> Self {
        let mut settings = Settings([0.0; _]);
        (settings[Setting::Amplitude], settings[Setting::Envelope(0, Stage::Sustain)]) = (1.0, 1.0);
        Self {
            sample: 0,
            when: Conditions {
                keys: 0..=127,
                inputs: Vec::new(),
                trigger: Trigger::Attack,
                turn: 0,
                turns: 1,
                switches: None,
                switch_keys: None,
                key_down: None,
                key_up: None,
                previous_key: None,
            },
            root_key: None,
            cents_a_key: 100.0,
            end: None,
            loop_ends: [None; 2],
            looping: Looping::IfAny,
            is_ping_pong: false,
            is_reversed: false,
            crossfade_s: 0.0,
            filter: None,
            settings,
            modulators: Vec::new(),
            velocity_curve: Curve::Square,
            release_decay_db: 0.0,
            choke: Choke::default(),
            shapes: Shapes::Sfz,
        }
    }
}

/// The shares from 0 to 1 that round to these MIDI values, and to those between.
pub(super) fn midi_range(low: f32, high: f32) -> Range<f32> {
    (low - 0.5) / 127.0..(high + 0.5) / 127.0
}
