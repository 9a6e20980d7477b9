//! The oscillators.

use super::{FileKind, Row};

choices!(OscKind { Off = "off", Swarm = "swarm", Spectral = "spectral", });

choices!(DetuneShape { Even = "even", Supersaw = "supersaw", Clustered = "clustered", });
choices!(Stack {
    Off = "off", Octave = "octave", Octaves = "octaves", Fifth = "fifth", Power = "power", Major = "major", Minor = "minor",
    Harmonics = "harmonics", OddHarmonics = "odd",
});
choices!(
    /// Each is also the name of a factory table.
    SubWave { Sine = "sine", Triangle = "triangle", Square = "square", Saw = "saw", }
);

section!(Osc("Oscillator", "osc#.", 2, Sound) {
    Kind = Row::choice::<OscKind>("kind", "Kind", OscKind::Swarm as usize).in_later_copies(OscKind::Off as usize as f32)
        .prepared().help("The engine that plays."),
    Table = Row::file("table", "Table", "saw", FileKind::Table).help("A factory wavetable's name, or a file."),
    Position = Row::amount("position", "Position", 0.0).help("The place among the table's frames, or in the recording."),
    Level = Row::amount("level", "Level", 1.0).help("The oscillator's gain."),
    Unison = Row::whole("unison", "Unison", 1, 8192, 1).log().help("Oscillators in each note, at about equal loudness."),
    Detune = Row::number("detune", "Detune", 0.0, 1200.0, 0.0).unit("cents").cubic()
        .help("How far the unison reaches either side of the note."),
    Spread = Row::amount("spread", "Spread", 0.0).help("The unison's stereo width."),
    Blend = Row::amount("blend", "Blend", 0.5).help("0 favours the unison's centre, 1 its most detuned members."),
    Octave = Row::whole("octave", "Octave", -4, 4, 0).help("Transposes by octaves."),
    Semitone = Row::number("semitone", "Semitone", -24.0, 24.0, 0.0).unit("semitones").help("Transposes; the one to modulate for wide sweeps."),
    Fine = Row::number("fine", "Fine", -100.0, 100.0, 0.0).unit("cents").help("Fine tuning."),
    Stack = Row::choice::<Stack>("stack", "Stack", 0).help("Deals the unison out over several pitches."),
    DetuneShape = Row::choice::<DetuneShape>("detune_shape", "Spacing", 0).help("How the unison's pitches are spaced."),
    OtherTable = Row::file("other_table", "Other", "sine", FileKind::Table).help("The table that `vary.table` draws from."),
});

section!(Vary("Swarm", "osc#.vary.", 2, Sound) {
    Detune = Row::amount("detune", "Detune", 0.0).help("Each oscillator's own mistuning: up to 30 cents either way."),
    Phase = Row::amount("phase", "Phase", 1.0).help("How far start phases are scattered: up to a whole cycle."),
    Delay = Row::amount("delay", "Delay", 0.0).help("Each oscillator's late entry: up to 1.5 s."),
    Envelope = Row::amount("envelope", "Envelope", 0.0)
        .help("Each oscillator's own swell or fade: up to between silence and +6 dB, half done in 0.1 to 2.1 s."),
    Vibrato = Row::amount("vibrato", "Vibrato", 0.0).help("Each oscillator's own vibrato: up to 30 to 50 cents either way."),
    VibratoRate = Row::number("vibrato_rate", "Vib rate", 0.5, 20.0, 5.5).unit("Hz").log()
        .help("The middle of the vibrato rates, which differ by 25% either way."),
    Tremolo = Row::amount("tremolo", "Tremolo", 0.0).help("Each oscillator's own tremolo: up to between silence and +6 dB."),
    TremoloRate = Row::number("tremolo_rate", "Trem rate", 0.1, 20.0, 4.0).unit("Hz").log()
        .help("The middle of the tremolo rates, which differ by 25% either way."),
    PhaseDrift = Row::amount("phase_drift", "Drift", 0.0)
        .help("How far each oscillator wanders ahead and behind: up to 3 ms, about 12 cents at the default rate."),
    PanDrift = Row::amount("pan_drift", "Pan drift", 0.0).help("How far each oscillator wanders: up to from left to right."),
    DriftRate = Row::number("drift_rate", "Pace", 0.02, 5.0, 0.3).unit("Hz").log()
        .help("The middle of the rates of phase drift and pan drift, which differ by 50% either way."),
    Spread = Row::amount("spread", "Scatter", 0.0).help("Each oscillator's own fixed pan: up to hard left or right."),
    Position = Row::amount("position", "Position", 0.0).help("Each section's own position: up to half the table either way."),
    Table = Row::amount("table", "Table", 0.0).help("Each section's share of the other table: up to all of it."),
});

section!(Warp("Warp", "osc#.warp.", 2, Sound) {
    Tilt = Row::number("tilt", "Tilt", -12.0, 12.0, 0.0).unit("dB/octave").help("Darkens or brightens the spectrum, at the same power."),
    Formant = Row::number("formant", "Formant", -24.0, 24.0, 0.0).unit("semitones").help("Moves the spectrum's shape and not the pitch."),
    OddEven = Row::number("odd_even", "Odd/even", -1.0, 1.0, 0.0).help("-1 leaves the odd harmonics, 1 the even ones and the fundamental."),
    Comb = Row::amount("comb", "Comb", 0.0).help("Cuts ever closer notches, at last at every other harmonic."),
    Sync = Row::number("sync", "Sync", 0.0, 48.0, 0.0).unit("semitones").help("Hard sync: the table runs this much faster and restarts each cycle."),
    Bend = Row::number("bend", "Bend", -1.0, 1.0, 0.0).help("Squeezes the cycle towards its middle or its ends, by up to 16 times."),
    PulseWidth = Row::amount("pulse_width", "Pulse", 0.0).help("Narrows the cycle's first half, from 50% to 2%."),
    Fold = Row::amount("fold", "Fold", 0.0).help("Folds the waveform back on itself, up to five times."),
    PhaseModulation = Row::amount("pm", "Phase mod", 0.0).help("Phase modulation by a sine: up to a cycle either way."),
    Ratio = Row::whole("pm_ratio", "Ratio", 1, 16, 1).help("The harmonic at which that sine runs."),
});

section!(Sub("Sub", "sub.", 1, Sound) {
    Level = Row::amount("level", "Level", 0.0).help("The gain of one plain oscillator below the note."),
    Wave = Row::choice::<SubWave>("wave", "Wave", 0).help("Its waveform."),
    Octave = Row::whole("octave", "Octave", -2, 0, -1).help("Its octave."),
});

section!(Noise("Noise", "noise.", 1, Sound) {
    Level = Row::amount("level", "Level", 0.0).help("The gain of each voice's noise."),
    Color = Row::amount("color", "Color", 0.0).help("0 is white, 0.5 pink and 1 brown."),
    Spread = Row::amount("spread", "Spread", 1.0).help("Its stereo width."),
});
