//! The ways to reshape a swarm's waveform.

use crate::param::{InUse, Osc, OscKind, Picture, Row, Unit};

section!(Warp {
    title: "Warp", short_title: "Warp", prefix: "osc#.warp.", copies: 2, scope: Sound, module: Oscillator,
    in_use: InUse::ForKinds(when!(Osc::Kind is OscKind::Swarm | OscKind::Sequence)),
    pages: [
        page("Spectrum", [Tilt, Formant, OddEven, Comb], Picture::WarpedCycle),
        page("Shape", [Sync, Bend, PulseWidth, Fold], Picture::WarpedCycle),
        page("Phase", [PhaseModulation, Ratio], Picture::WarpedCycle),
    ],
    rows: {
        Tilt = Row::number("tilt", "Tilt", -12.0, 12.0, 0.0).unit(Unit::DecibelsPerOctave)
            .help("Darkens or brightens the spectrum, at the same power."),
        Formant = Row::number("formant", "Formant", -24.0, 24.0, 0.0).unit(Unit::Semitones)
            .help("Moves the spectrum's shape and not the pitch."),
        OddEven = Row::number("odd_even", "Odd/even", -1.0, 1.0, 0.0)
            .help("-1 leaves the odd harmonics, 1 the even ones and the fundamental."),
        Comb = Row::amount("comb", "Comb", 0.0).help("Cuts ever closer notches, at last at every other harmonic."),
        Sync = Row::number("sync", "Sync", 0.0, 48.0, 0.0).unit(Unit::Semitones)
            .help("Hard sync: the table runs this much faster and restarts each cycle."),
        Bend = Row::number("bend", "Bend", -1.0, 1.0, 0.0)
            .help("Squeezes the cycle towards its middle or its ends, by up to 16 times."),
        PulseWidth = Row::amount("pulse_width", "Pulse", 0.0).help("Narrows the cycle's first half, from 50% to 2%."),
        Fold = Row::amount("fold", "Fold", 0.0).help("Folds the waveform back on itself, up to five times."),
        PhaseModulation = Row::amount("pm", "Phase mod", 0.0)
            .help("Phase modulation by a sine: up to a cycle either way."),
        Ratio = Row::whole("pm_ratio", "Ratio", 1, 16, 1).help("The harmonic at which that sine runs."),
    }
});
