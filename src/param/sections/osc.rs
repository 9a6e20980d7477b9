//! What oscillators of every kind have: pitch, level, the unison and its variations.

use crate::param::{Condition, FileKind, InUse, Picture, Row, Unit, Values};

choices!(OscKind {
    Off = "off", Swarm = "swarm", Spectral = "spectral", Sample = "sample", Ensemble = "ensemble", Grains = "grains", Fm = "fm",
    Sequence = "sequence",
});

choices!(DetuneShape { Even = "even", Supersaw = "supersaw", Clustered = "clustered", });
choices!(Stack {
    Off = "off", Octave = "octave", Octaves = "octaves", Fifth = "fifth", Power = "power", Major = "major", Minor = "minor",
    Harmonics = "harmonics", OddHarmonics = "odd",
});

/// A cloud of grains has none.
const HAS_PLAYERS: Condition = when!(Osc::Kind is OscKind::Swarm | OscKind::Spectral | OscKind::Sample | OscKind::Ensemble | OscKind::Fm
    | OscKind::Sequence | OscKind::Off);

section!(Osc {
    title: "Oscillator", short_title: "Osc", prefix: "osc#.", copies: 2, scope: Sound, module: Oscillator,
    in_use: InUse::UnlessOff(Osc::Kind.id()),
    pages: [
        page("Wave", [Kind, Table, Position, Level], Picture::Oscillator),
        page("Unison", [Unison, Detune, Spread, Blend], Picture::Unison),
        page("Pitch", [Octave, Semitone, Fine, Stack], Picture::Unison),
        page("More", [DetuneShape, OtherTable], Picture::Unison),
    ],
    rows: {
        Kind = Row::choice::<OscKind>("kind", "Kind", OscKind::Swarm as usize).in_later_copies(OscKind::Off as usize as f32)
            .had_choices(3).prepared().help("The engine that plays."),
        Table = Row::file("table", "Table", "saw", FileKind::Table).only(when!(Osc::Kind is OscKind::Swarm))
            .help("A factory wavetable's name, or a file."),
        Position = Row::amount("position", "Position", 0.0)
            .help("The place among the table's frames, or in the recording."),
        Level = Row::amount("level", "Level", 1.0).not_randomised()
            .help("The oscillator's gain."),
        Unison = Row::whole("unison", "Unison", 1, 8192, 1).log().only(HAS_PLAYERS)
            .help("Oscillators in each note, at about equal loudness."),
        Detune = Row::number("detune", "Detune", 0.0, 1200.0, 0.0).unit(Unit::Cents).cubic()
            .help("How far the unison reaches either side of the note."),
        Spread = Row::amount("spread", "Spread", 0.0).help("The unison's stereo width."),
        Blend = Row::amount("blend", "Blend", 0.5).only(HAS_PLAYERS).help("0 favours the unison's centre, 1 its most detuned members."),
        Octave = Row::whole("octave", "Octave", -4, 4, 0).help("Transposes by octaves."),
        Semitone = Row::number("semitone", "Semitone", -24.0, 24.0, 0.0).unit(Unit::Semitones).not_randomised()
            .help("Transposes; the one to modulate for wide sweeps."),
        Fine = Row::number("fine", "Fine", -100.0, 100.0, 0.0).unit(Unit::Cents).not_randomised()
            .help("Fine tuning."),
        Stack = Row::choice::<Stack>("stack", "Stack", 0).help("Deals the unison out over several pitches."),
        DetuneShape = Row::choice::<DetuneShape>("detune_shape", "Spacing", 0).only(HAS_PLAYERS)
            .help("How the unison's pitches are spaced."),
        OtherTable = Row::file("other_table", "Other", "sine", FileKind::Table).only(when!(Osc::Kind is OscKind::Swarm))
            .help("The table that `vary.table` draws from."),
    }
});

section!(Vary {
    title: "Swarm", short_title: "Swarm", prefix: "osc#.vary.", copies: 2, scope: Sound, module: Oscillator,
    in_use: InUse::UnlessOff(Osc::Kind.id()),
    pages: [
        page("Onset", [Detune, Phase, Delay, Envelope], Picture::Unison),
        page("Wobble", [Vibrato, VibratoRate, Tremolo, TremoloRate], Picture::Unison),
        page("Drift", [PhaseDrift, PanDrift, DriftRate, Spread], Picture::Unison),
        page("Tables", [Position, Table], Picture::Oscillator),
    ],
    rows: {
        Detune = Row::amount("detune", "Detune", 0.0).only(HAS_PLAYERS)
            .help("Each oscillator's own mistuning: up to 30 cents either way."),
        Phase = Row::amount("phase", "Phase", 1.0).only(HAS_PLAYERS)
            .help("How far start phases are scattered: up to a whole cycle."),
        Delay = Row::amount("delay", "Delay", 0.0).only(HAS_PLAYERS)
            .help("Each oscillator's late entry: up to 1.5 s."),
        Envelope = Row::amount("envelope", "Envelope", 0.0).only(HAS_PLAYERS)
            .help("Each oscillator's own swell or fade: up to between silence and +6 dB, half done in 0.1 to 2.1 s."),
        Vibrato = Row::amount("vibrato", "Vibrato", 0.0).only(HAS_PLAYERS)
            .help("Each oscillator's own vibrato: up to 30 to 50 cents either way."),
        VibratoRate = Row::number("vibrato_rate", "Vib rate", 0.5, 20.0, 5.5).unit(Unit::Hertz).log().only(HAS_PLAYERS)
            .help("The middle of the vibrato rates, which differ by 25% either way."),
        Tremolo = Row::amount("tremolo", "Tremolo", 0.0).only(HAS_PLAYERS)
            .help("Each oscillator's own tremolo: up to between silence and +6 dB."),
        TremoloRate = Row::number("tremolo_rate", "Trem rate", 0.1, 20.0, 4.0).unit(Unit::Hertz).log().only(HAS_PLAYERS)
            .help("The middle of the tremolo rates, which differ by 25% either way."),
        PhaseDrift = Row::amount("phase_drift", "Drift", 0.0).only(HAS_PLAYERS)
            .help("How far each oscillator wanders ahead and behind: up to 3 ms, about 12 cents at the default rate."),
        PanDrift = Row::amount("pan_drift", "Pan drift", 0.0).only(HAS_PLAYERS)
            .help("How far each oscillator wanders: up to from left to right."),
        DriftRate = Row::number("drift_rate", "Pace", 0.02, 5.0, 0.3).unit(Unit::Hertz).log().only(HAS_PLAYERS)
            .help("The middle of the rates of phase drift and pan drift, which differ by 50% either way."),
        Spread = Row::amount("spread", "Scatter", 0.0).only(HAS_PLAYERS)
            .help("Each oscillator's own fixed pan: up to hard left or right."),
        Position = Row::amount("position", "Position", 0.0).only(HAS_PLAYERS)
            .help("Each section's own position: up to half the table either way."),
        Table = Row::amount("table", "Table", 0.0).only(HAS_PLAYERS)
            .help("Each section's share of the other table: up to all of it."),
    }
});

impl Osc {
    /// How far an oscillator is transposed.
    pub fn cents(values: &Values, osc: usize) -> f32 {
        let value = |row: Self| values[row.of(osc)];
        1200.0 * value(Self::Octave) + 100.0 * value(Self::Semitone) + value(Self::Fine)
    }
}
