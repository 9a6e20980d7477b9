//! The oscillator that plays a cloud of grains from a recording or from the live input.

use crate::param::{
    Action, Division, Format, InUse, Osc, OscKind, Picture, Row, Spectral, Switch, Unit, Zones,
};

choices!(GrainPitches {
    Free = "free", Octaves = "octaves", Fifths = "fifths", Major = "major", Minor = "minor", Suspended = "suspended",
    Pentatonic = "pentatonic", MajorScale = "major_scale", MinorScale = "minor_scale", Scale = "scale", Held = "held",
});

section!(Grain {
    title: "Grains", short_title: "Grains", prefix: "osc#.grain.", copies: 2, scope: Sound, module: Oscillator,
    in_use: InUse::ForKinds(when!(Osc::Kind is OscKind::Grains)),
    pages: [
        page("Play", [Spectral::Source, Spectral::Speed, Spectral::Freeze, Spectral::Gain], Picture::Oscillator),
        page("Cloud", [Size, Density, Spray, Pan], Picture::Oscillator).with(Action::Record),
        page("Pitch", [Scatter, Pitches, Reverse, Zones::Root], Picture::Oscillator),
    ],
    rows: {
        Size = Row::number("size", "Size", 0.002, 2.0, 0.1).unit(Unit::Seconds).log().since(Format::Two)
            .help("Each grain's length."),
        Density = Row::number("density", "Density", 0.5, 20000.0, 40.0).unit(Unit::Hertz).log().since(Format::Two)
            .only(when!(GrainTiming::Sync is Switch::Off))
            .help("Grains a second. The level stays as it is."),
        Spray = Row::number("spray", "Spray", 0.0, 60.0, 0.0).unit(Unit::Seconds).cubic().since(Format::Two)
            .help("How far from the playhead a grain may start, either way."),
        Pan = Row::amount("pan", "Pan", 0.0).since(Format::Two)
            .help("How far a grain may be placed to either side. `spread` adds to it."),
        Scatter = Row::number("scatter", "Scatter", 0.0, 36.0, 0.0).unit(Unit::Semitones).since(Format::Two)
            .help("How far a grain's pitch may be from the note's, either way. `detune` adds to it, off the chosen pitches."),
        Pitches = Row::choice::<GrainPitches>("pitches", "Onto", 0).since(Format::Two)
            .help("The pitches that `scatter` may reach: any, a chord or a scale on the note, the tuning's, or the held keys' in any octave."),
        Reverse = Row::amount("reverse", "Reverse", 0.0).since(Format::Two)
            .help("The share of the grains that play backwards."),
    }
});

section!(GrainTiming {
    title: "Grain timing and window", short_title: "Window", prefix: "osc#.grain.", copies: 2, scope: Sound, module: Oscillator,
    in_use: InUse::ForKinds(when!(Osc::Kind is OscKind::Grains)),
    pages: [
        page("Shape", [Shape, Skew, Grain::Size], Picture::GrainWindows),
        page("Timing", [Grain::Density, Jitter, Sync, Division], Picture::GrainWindows),
    ],
    rows: {
        Shape = Row::amount("shape", "Shape", 1.0).since(Format::Two)
            .help("The share of a grain that its fades take: 0 is nearly square, and 1 is a bell."),
        Skew = Row::bipolar("skew", "Skew", 0.0).since(Format::Two)
            .help("At -1 a grain is struck and dies away, and at 1 it swells and stops."),
        Jitter = Row::amount("jitter", "Jitter", 0.0).since(Format::Two)
            .help("At 0 grains come at regular times, and at 1 at random, as rain does."),
        Sync = Row::switch("sync", "Sync", false).since(Format::Two)
            .help("Takes the density from the tempo."),
        Division = Row::choice::<Division>("division", "Division", Division::Sixteenth as usize).since(Format::Two)
            .only(when!(GrainTiming::Sync is Switch::On))
            .help("The time from one grain to the next."),
    }
});
