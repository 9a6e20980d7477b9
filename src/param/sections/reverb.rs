//! The reverb that all parts share.

use crate::param::{FileKind, Format, InUse, Notation, Picture, Row, Unit};

choices!(ReverbKind { Off = "off", Hall = "hall", Plate = "plate", Convolution = "convolution", Modes = "modes", });
choices!(GatherOn { Keys = "keys", Tuning = "tuning", Major = "major", Minor = "minor", Pentatonic = "pentatonic", });

section!(Reverb {
    title: "Reverb", short_title: "Reverb", prefix: "reverb.", copies: 1, scope: Sound, module: Effect,
    in_use: InUse::UnlessOff(Reverb::Kind.id()),
    pages: [
        page("Room", [Kind, Mix, Decay, Damping], Picture::Reverb),
        page("More", [Predelay, LowCut, Width, Impulse], Picture::Reverb),
    ],
    rows: {
        Kind = Row::choice::<ReverbKind>("kind", "Kind", ReverbKind::Off as usize).had_choices(4).prepared()
            .help("The kind of reverb. All parts share that of the first part that has one."),
        Mix = Row::amount("mix", "Mix", 0.25).help("From dry to wet only, at equal power. Each part has its own."),
        Decay = Row::number("decay", "Decay", 0.2, 60.0, 2.5).unit(Unit::Seconds).log()
            .only(when!(Reverb::Kind is ReverbKind::Hall | ReverbKind::Plate | ReverbKind::Modes))
            .help("The time for the tail to fall by 60 dB."),
        Damping = Row::amount("damping", "Damping", 0.5)
            .only(when!(Reverb::Kind is ReverbKind::Hall | ReverbKind::Plate | ReverbKind::Modes))
            .help("How much sooner the highs die away."),
        Predelay = Row::number("predelay", "Pre-delay", 0.0, 0.5, 0.0).unit(Unit::Seconds).cubic()
            .help("The wait before the reverb."),
        LowCut = Row::number("low_cut", "Low cut", 0.0, 1000.0, 0.0).unit(Unit::Hertz).cubic()
            .help("Keeps what is below this out of the reverb."),
        Width = Row::amount("width", "Width", 1.0).help("The reverb's stereo width."),
        Impulse = Row::file("impulse", "Impulse", "hall", FileKind::Impulse)
            .only(when!(Reverb::Kind is ReverbKind::Convolution))
            .help("The convolution's response: a factory name, or a file."),
    }
});

section!(Hall {
    title: "Hall", short_title: "Hall", prefix: "hall.", copies: 1, scope: Sound, module: Effect,
    in_use: InUse::ForKinds(when!(Reverb::Kind is ReverbKind::Hall)),
    pages: [page("Size", [Size, Motion, Bass], Picture::ReverbDecay)],
    rows: {
        Size = Row::amount("size", "Size", 0.6).unmodulated().help("From a room to a cathedral, at the same decay."),
        Motion = Row::amount("motion", "Motion", 0.3)
            .help("How fast the tail is stirred, from a slow bloom to a shimmer."),
        Bass = Row::number("bass", "Bass", 0.5, 2.0, 1.0).log().help("Multiplies the decay below about 150 Hz."),
    }
});

section!(Convolution {
    title: "Convolution", short_title: "Convolve", prefix: "reverb.impulse_", copies: 1, scope: Sound, module: Effect,
    in_use: InUse::ForKinds(when!(Reverb::Kind is ReverbKind::Convolution)),
    pages: [page("Length", [Length, Damping, Reverse], Picture::ReverbImpulse)],
    rows: {
        Length = Row::number("length", "Length", 0.02, 1.0, 1.0).prepared()
            .help("The share of the response that is kept."),
        Damping = Row::amount("damping", "Damping", 0.0).prepared()
            .help("Makes the response's treble die away sooner."),
        Reverse = Row::switch("reverse", "Reverse", false).prepared().help("Plays the response backwards."),
    }
});

section!(ModalReverb {
    title: "Reverb of modes", short_title: "Resonate", prefix: "reverb.modes.", copies: 1, scope: Sound, module: Effect,
    in_use: InUse::ForKinds(when!(Reverb::Kind is ReverbKind::Modes)),
    pages: [
        page("Tail", [Freeze, Shimmer, Shift], Picture::Spectrum),
        page("Gather", [Gather, On, Root], Picture::Spectrum),
    ],
    rows: {
        Freeze = Row::amount("freeze", "Freeze", 0.0).since(Format::Two).not_randomised()
            .help("Lengthens the tail and shuts out new sound. At 1 it holds for ever."),
        Shimmer = Row::amount("shimmer", "Shimmer", 0.0).since(Format::Two).help("How much of the tail is heard shifted."),
        Shift = Row::number("shift", "Shift", -24.0, 24.0, 12.0).unit(Unit::Semitones).since(Format::Two).not_randomised()
            .help("By what interval."),
        Gather = Row::amount("gather", "Gather", 0.0).since(Format::Two).help("Draws the modes onto a few pitches, in every octave."),
        On = Row::choice::<GatherOn>("gather_on", "On", 0).since(Format::Two)
            .help("Those of the keys that were last held together, all of the tuning, or a scale in it."),
        Root = Row::whole("root", "Root", 60, 71, 60).notation(Notation::Key).since(Format::Two)
            .only(when!(ModalReverb::On is GatherOn::Major | GatherOn::Minor | GatherOn::Pentatonic)).help("The scale's first key."),
    }
});
