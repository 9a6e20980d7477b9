//! The spectral oscillator, which resynthesizes a recording from its partials.

use crate::param::{Action, Condition, FileKind, Format, InUse, Osc, OscKind, Picture, Row, Unit};

choices!(Looping { Off = "off", Forward = "forward", PingPong = "ping_pong", File = "file", });
choices!(Window { Auto = "auto", Shortest = "21_ms", Short = "43_ms", Long = "85_ms", Longest = "171_ms", });

choices!(RootKey { File = "file", Detected = "detected", MiddleC = "middle_c", });

/// The other kinds that play a recording.
const SAMPLE: Condition = when!(Osc::Kind is OscKind::Sample | OscKind::Grains);

section!(Spectral {
    title: "Recording", short_title: "Rec", prefix: "osc#.", copies: 2, scope: Sound, module: Oscillator,
    in_use: InUse::ForKinds(when!(Osc::Kind is OscKind::Spectral)),
    pages: [
        page("Time", [Source, Speed, Freeze, Blur], Picture::Recording),
        page("Loop", [Loop, LoopStart, LoopEnd, Window], Picture::Recording).with(Action::Record),
        page("Morph", [OtherSource, Morph, Imprint, Gain], Picture::Recording),
    ],
    rows: {
        Source = Row::file("source", "Source", "vowels", FileKind::Recording).also(SAMPLE)
            .help("A factory recording's name, a file, or `input` for the live input. A sample's can be an instrument. Note 60, or a sample's root key, plays it at its own pitch."),
        Speed = Row::number("speed", "Speed", -4.0, 4.0, 1.0).also(SAMPLE)
            .help("1 is the recording's own pace, 0 freezes it, and below 0 it plays backwards. A sample's pitch follows, as a tape's does."),
        Freeze = Row::amount("freeze", "Freeze", 0.0).also(when!(Osc::Kind is OscKind::Grains))
            .help("Slows the recording or the live input, at 1 to a standstill."),
        Blur = Row::amount("blur", "Blur", 0.0).help("Smears the partials in time: by up to a second either way."),
        Loop = Row::choice::<Looping>("loop", "Loop", 0).had_choices(3)
            .help("What happens at the loop's ends. With `off`, the recording plays once, and `file` plays the file's own loop."),
        LoopStart = Row::amount("loop_start", "Start", 0.0).help("Where the loop starts, as a share of the recording."),
        LoopEnd = Row::amount("loop_end", "End", 1.0).help("Where the loop ends."),
        Window = Row::choice::<Window>("window", "Window", 0).prepared()
            .help("The analysis window: short keeps attacks, and long tells close partials apart."),
        OtherSource = Row::file("other_source", "Other", "flute", FileKind::Recording)
            .help("The recording that `morph` and `imprint` lead to."),
        Morph = Row::amount("morph", "Morph", 0.0)
            .help("Moves pitch, formants and partials over to the other recording's."),
        Imprint = Row::amount("imprint", "Imprint", 0.0)
            .help("Gives the partials the other recording's formants and loudness, as a vocoder does."),
        Gain = Row::number("gain", "Gain", -24.0, 24.0, 0.0).unit(Unit::Decibels).also(SAMPLE)
            .help("For a recording that is too quiet or too loud."),
    }
});

section!(Partials {
    title: "Partials", short_title: "Partials", prefix: "osc#.", copies: 2, scope: Sound, module: Oscillator,
    in_use: InUse::ForKinds(when!(Osc::Kind is OscKind::Spectral)),
    pages: [
        page("Colour", [KeepFormants, Formant, Stretch, Tilt], Picture::Partials),
        page("Number", [Thin, Count, Width], Picture::Partials),
        page("File", [Stereo, Root], Picture::Recording),
    ],
    rows: {
        KeepFormants = Row::amount("keep_formants", "Keep", 0.0)
            .help("At 1 the formants stay where they are on every key."),
        Formant = Row::number("formant", "Formant", -24.0, 24.0, 0.0).unit(Unit::Semitones)
            .help("Moves the formants and not the pitch."),
        Stretch = Row::number("stretch", "Stretch", -0.5, 0.5, 0.0)
            .help("Harmonic h moves to h to the power of 1 plus this."),
        Tilt = Row::number("tilt", "Tilt", -12.0, 12.0, 0.0).unit(Unit::DecibelsPerOctave)
            .help("Darkens or brightens the partials, at about the same power."),
        Thin = Row::amount("thin", "Thin", 0.0).help("Takes away the weaker partials, at 1 all but the strongest."),
        Count = Row::whole("partials", "Partials", 1, 1024, 1024).log()
            .help("The most partials that a new note plays, strongest first. Fewer cost less."),
        Width = Row::amount("width", "Width", 0.0).help("Deals the partials out from left to right."),
        Stereo = Row::switch("stereo", "Stereo", false).prepared().since(Format::Two).not_randomised()
            .help("Plays a stereo file's sides apart, at twice the cost."),
        Root = Row::choice::<RootKey>("root", "Root", RootKey::MiddleC as usize).since(Format::Two).not_randomised()
            .help("The key that plays the source at its own pitch: the file's, the one that it sounds like, or 60."),
    }
});
