//! The ensemble oscillator: singers or players, each with a throat or an instrument of its own.

use crate::param::{Condition, FileKind, Format, InUse, Osc, OscKind, Picture, Row, Unit};

choices!(Instrument {
    Voices = "voices", Bass = "bass", Tenor = "tenor", Alto = "alto", Soprano = "soprano",
    Strings = "strings", Violin = "violin", Viola = "viola", Cello = "cello", DoubleBass = "double_bass",
    Brass = "brass", Recording = "recording",
});

const ENSEMBLE: Condition = when!(Osc::Kind is OscKind::Ensemble);

section!(Ensemble {
    title: "Ensemble", short_title: "Ensemble", prefix: "osc#.ensemble.", copies: 2, scope: Sound, module: Oscillator,
    in_use: InUse::ForKinds(ENSEMBLE),
    pages: [
        page("Who", [Instrument, Recording, Vowel, Dynamics], Picture::Resonances),
        page("Build", [Size, Variety, Noise], Picture::Resonances),
    ],
    rows: {
        Instrument = Row::choice::<Instrument>("instrument", "Who", 0).since(Format::Two).prepared()
            .help("The throat or body that each player has. `voices`, `strings` and `brass` follow the register."),
        Recording = Row::file("recording", "Recording", "aah", FileKind::Recording).since(Format::Two)
            .only(when!(Ensemble::Instrument is Instrument::Recording))
            .help("A factory recording's name, or a file, to whose spectrum the resonances are fitted."),
        Vowel = Row::amount("vowel", "Vowel", 0.5).since(Format::Two)
            .only(when!(Ensemble::Instrument is Instrument::Voices | Instrument::Bass | Instrument::Tenor | Instrument::Alto | Instrument::Soprano))
            .help("From oo through oh, ah and eh to ee."),
        Dynamics = Row::amount("dynamics", "Dynamics", 0.75).since(Format::Two).not_randomised()
            .help("How hard they play: 24 dB from softest to loudest, and brighter with it. Route the source `dynamics` to it."),
        Size = Row::number("size", "Size", 0.5, 2.0, 1.0).log().since(Format::Two)
            .help("Scales every throat or body. A larger one has lower resonances."),
        Variety = Row::amount("variety", "Variety", 0.4).since(Format::Two)
            .help("How much the players' sizes differ: up to 15% either way."),
        Noise = Row::amount("noise", "Noise", 0.3).since(Format::Two).help("Each player's breath or bow noise."),
    }
});

section!(Players {
    title: "Players", short_title: "Players", prefix: "osc#.ensemble.", copies: 2, scope: Sound, module: Oscillator,
    in_use: InUse::ForKinds(ENSEMBLE),
    pages: [
        page("Manner", [Entry, Scoop, VibratoDelay, Slide], Picture::Pitches),
        page("Seats", [Depth], Picture::Seats),
    ],
    rows: {
        Entry = Row::number("entry", "Entry", 0.0, 0.5, 0.03).unit(Unit::Seconds).cubic().since(Format::Two)
            .help("How far apart the players begin a note."),
        Scoop = Row::number("scoop", "Scoop", 0.0, 400.0, 40.0).unit(Unit::Cents).cubic().since(Format::Two)
            .help("How far below the note the flattest player begins."),
        VibratoDelay = Row::number("vibrato_delay", "Vib delay", 0.0, 3.0, 0.2).unit(Unit::Seconds).cubic().since(Format::Two)
            .help("About how long each waits before its vibrato, which `vary.vibrato` sets."),
        Slide = Row::number("slide", "Slide", 0.0, 1.0, 0.08).unit(Unit::Seconds).cubic().since(Format::Two)
            .help("How long the slowest player takes to follow a change of pitch, as in legato."),
        Depth = Row::number("depth", "Depth", 0.0, 30.0, 5.0).unit(Unit::Metres).cubic().since(Format::Two)
            .help("From the front row to the back, whose players are later, softer and duller. `spread` sets the width."),
    }
});
