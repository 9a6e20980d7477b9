//! The sample oscillator, which plays a recording as it is.

use crate::param::{Action, Format, InUse, Osc, OscKind, Picture, RootKey, Row, Spectral, Unit};

choices!(SampleLoop { File = "file", Off = "off", Forward = "forward", PingPong = "ping_pong", });

section!(Sample {
    title: "Sample", short_title: "Sample", prefix: "osc#.sample.", copies: 2, scope: Sound, module: Oscillator,
    in_use: InUse::ForKinds(when!(Osc::Kind is OscKind::Sample)),
    pages: [
        page("Play", [Spectral::Source, Spectral::Speed, Reverse, Spectral::Gain], Picture::Oscillator),
        page("Trim", [Start, End], Picture::Oscillator).with(Action::Record),
        page("Loop", [Loop, LoopStart, LoopEnd, Crossfade], Picture::Oscillator),
    ],
    rows: {
        Reverse = Row::switch("reverse", "Reverse", false).since(Format::Two).help("Plays it from its end to its start."),
        Start = Row::amount("start", "Start", 0.0).since(Format::Two).not_randomised()
            .help("Leaves out what comes before this share of the recording."),
        End = Row::amount("end", "End", 1.0).since(Format::Two).not_randomised()
            .help("Leaves out what comes after this share of it."),
        Loop = Row::choice::<SampleLoop>("loop", "Loop", SampleLoop::File as usize).since(Format::Two)
            .help("`file` plays the file's own loop, if it has one. With `off`, the recording plays once."),
        LoopStart = Row::amount("loop_start", "Start", 0.0).since(Format::Two)
            .only(when!(Sample::Loop is SampleLoop::Forward | SampleLoop::PingPong))
            .help("Where the loop starts, as a share of the recording."),
        LoopEnd = Row::amount("loop_end", "End", 1.0).since(Format::Two)
            .only(when!(Sample::Loop is SampleLoop::Forward | SampleLoop::PingPong))
            .help("Where the loop ends."),
        Crossfade = Row::number("crossfade", "Fade", 0.0, 2.0, 0.02).unit(Unit::Seconds).cubic().since(Format::Two)
            .only(when!(Sample::Loop is SampleLoop::Forward))
            .help("How long the loop's end fades into its start: at most half the loop."),
    }
});

section!(Zones {
    title: "Sampled instrument", short_title: "Zones", prefix: "osc#.sample.", copies: 2, scope: Sound, module: Oscillator,
    in_use: InUse::ForKinds(when!(Osc::Kind is OscKind::Sample)),
    pages: [page("Keys", [Root, Preset, PlayOut, Release], Picture::Oscillator)],
    rows: {
        Root = Row::choice::<RootKey>("root", "Root", RootKey::File as usize).since(Format::Two).not_randomised()
            .also(when!(Osc::Kind is OscKind::Grains))
            .help("The key that plays one recording at its own pitch, as a sample or as grains: the file's, the one that it sounds like, or 60."),
        Preset = Row::whole("preset", "Preset", 1, 8192, 1).log().prepared().since(Format::Two).not_randomised()
            .help("Which of the instruments in a SoundFont or an archive, counted in the file's order."),
        PlayOut = Row::switch("play_out", "Play out", false).since(Format::Two).not_randomised()
            .help("The amp's release waits until the samples have ended: for a drum, or for an instrument's own releases."),
        Release = Row::number("release", "Release", 0.1, 10.0, 1.0).log().since(Format::Two)
            .help("Multiplies the release times of an instrument's zones."),
    }
});
