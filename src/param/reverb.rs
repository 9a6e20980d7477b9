//! The reverb that all parts share.

use super::{FileKind, Row};

choices!(ReverbKind { Off = "off", Hall = "hall", Plate = "plate", Convolution = "convolution", });

section!(Reverb("Reverb", "reverb.", 1, Sound) {
    Kind = Row::choice::<ReverbKind>("kind", "Kind", ReverbKind::Off as usize).prepared()
        .help("The kind of reverb. All parts share that of the first part that has one."),
    Mix = Row::amount("mix", "Mix", 0.25).help("From dry to wet only, at equal power. Each part has its own."),
    Decay = Row::number("decay", "Decay", 0.2, 60.0, 2.5).unit("s").log().help("The time for the hall or plate to fall by 60 dB."),
    Damping = Row::amount("damping", "Damping", 0.5).help("How much sooner the highs of the hall or plate die away."),
    Predelay = Row::number("predelay", "Pre-delay", 0.0, 0.5, 0.0).unit("s").cubic().help("The wait before the reverb."),
    LowCut = Row::number("low_cut", "Low cut", 0.0, 1000.0, 0.0).unit("Hz").cubic().help("Keeps what is below this out of the reverb."),
    Width = Row::amount("width", "Width", 1.0).help("The reverb's stereo width."),
    Impulse = Row::file("impulse", "Impulse", "hall", FileKind::Impulse).help("The convolution's response: a factory name, or a file."),
});

section!(Hall("Hall", "hall.", 1, Sound) {
    Size = Row::amount("size", "Size", 0.6).unmodulated().help("From a room to a cathedral, at the same decay."),
    Motion = Row::amount("motion", "Motion", 0.3).help("How fast the tail is stirred, from a slow bloom to a shimmer."),
    Bass = Row::number("bass", "Bass", 0.5, 2.0, 1.0).log().help("Multiplies the decay below about 150 Hz."),
});
