//! How the panel shows a section: where it is found, its pages and their pictures.

use super::RowId;

/// The panel has this many encoders. So a page has at most this many columns, and a section this many pages.
pub const COLUMNS: usize = 4;

/// The part of the instrument that a section belongs to. The panel lists sections in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Module {
    /// Its sections have a copy for each oscillator, and are listed oscillator by oscillator.
    Oscillator,
    /// The sources beside the oscillators.
    ExtraSource,
    /// Which notes a key plays.
    Keys,
    Filter,
    Voice,
    Body,
    Amp,
    /// Opening one of its pages makes that envelope the source for Mod.
    Envelope,
    /// Opening one of its pages makes that LFO the source for Mod.
    Lfo,
    Macro,
    /// Opening one of its pages makes that shape the source for Mod.
    Shape,
    Effect,
    Matrix,
    Arp,
    /// Opening one of its pages makes that part the edited one.
    Part,
    /// The sequencer, the transport and the parts' outputs.
    Rig,
    Settings,
}

/// What is drawn above a page's columns. `ui/pictures/mod.rs` gives each its drawing function.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Picture {
    /// What the oscillator's kind plays: its wavetable, its partials or its waveform.
    Oscillator,
    /// The pitch and pan of each oscillator of a unison.
    Unison,
    /// Each player's throat or body, as gain against frequency.
    Resonances,
    /// Each player's pitch through a note and a slide to the next.
    Pitches,
    /// Where the players sit.
    Seats,
    GrainWindows,
    /// An FM oscillator's algorithm, with each operator's level.
    Algorithm,
    OperatorEnvelope,
    /// An operator's level across the keyboard.
    KeyScaling,
    PitchEnvelope,
    /// The steps of a wave sequence.
    Sequence,
    Wavetable,
    WarpedCycle,
    Recording,
    Partials,
    /// The live input's spectrum.
    Input,
    /// The body of the kind in use, as it vibrates.
    Body,
    BodyImpulse,
    BodyResonances,
    Filters,
    /// The voices in use, over a keyboard.
    Voices,
    AmpEnvelope,
    Envelope,
    Lfo,
    LfoSteps,
    Shape,
    /// The routes that read one macro.
    MacroRoutes,
    Routes,
    Drive,
    Equalizer,
    MasterEqualizer,
    Chorus,
    Phaser,
    Delay,
    Compressor,
    /// The tail of the reverb's kind: its decay or its impulse response.
    Reverb,
    ReverbDecay,
    ReverbImpulse,
    ArpPattern,
    /// The remembered chord and the locked scale, over a keyboard.
    Chord,
    /// The parts' key ranges, over a keyboard.
    Zones,
    /// Where each part's audio and notes go.
    PartOutputs,
    /// The output's waveform over its spectrum.
    Output,
    /// The output's spectrum alone.
    Spectrum,
    /// The help text of the parameter that was last turned.
    Help,
}

/// A first column that edits no parameter.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Selector {
    /// Selects the copy that the other columns edit, in a section with too many copies to list them.
    Copy,
    /// Selects the sound that a part plays.
    Sound,
}

/// What the last encoder's key does, in a section that has too few pages to need it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    ClearRoute,
    RenameMacro,
    /// Remembers the keys that are held.
    LearnChord,
    /// Starts or stops taking the arpeggiator's steps from the keys.
    PlayIn,
    /// Sends the whole state as system exclusive.
    SendState,
    /// Opens the import screen. A page with a file parameter and no other action has this one.
    Import,
    /// Starts or stops recording the live input, for the chapter's first file, or else for the first oscillator.
    Record,
}

#[derive(Clone, Copy, Debug)]
pub struct PageLayout {
    /// The label of the key that opens it.
    pub title: &'static str,
    pub selector: Option<Selector>,
    /// From left to right, after the selector.
    pub rows: &'static [RowId],
    pub picture: Picture,
    pub action: Option<Action>,
}

impl PageLayout {
    pub(super) const fn new(title: &'static str, rows: &'static [RowId], picture: Picture) -> Self {
        Self { title, selector: None, rows, picture, action: None }
    }

    pub(super) const fn led_by(self, selector: Selector) -> Self {
        Self { selector: Some(selector), ..self }
    }

    pub(super) const fn with(self, action: Action) -> Self {
        Self { action: Some(action), ..self }
    }
}
