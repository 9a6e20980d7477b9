//! The body that is one string on a wooden instrument.

use crate::param::{Body, BodyKind, FileKind, Format, InUse, Instrument, Picture, Row, Unit};

section!(BowedString {
    title: "String", short_title: "String", prefix: "body.string.", copies: 1, scope: Sound, module: Body,
    in_use: InUse::ForKinds(when!(Body::Kind is BodyKind::String)),
    pages: [
        page("Play", [Place, Attack, Noise], Picture::Body),
        page("Build", [Instrument, Recording, Vowel, Size], Picture::BodyResonances),
    ],
    rows: {
        Place = Row::number("place", "Place", 0.04, 0.2, 0.11).log().since(Format::Two)
            .help("How far from the bridge it is bowed or plucked, as a share of the string. Nearer is louder and thinner."),
        Attack = Row::number("attack", "Attack", 0.005, 2.0, 0.08).unit(Unit::Seconds).log().since(Format::Two)
            .help("How long the bow takes to reach its speed: at least four periods."),
        Noise = Row::amount("noise", "Noise", 0.3).since(Format::Two).help("How rough the bow's hair is."),
        Instrument = Row::choice::<Instrument>("instrument", "Body", Instrument::Strings as usize).since(Format::Two).prepared()
            .help("What it is heard through, as for an ensemble."),
        Recording = Row::file("recording", "Recording", "bowed", FileKind::Recording).since(Format::Two)
            .only(when!(BowedString::Instrument is Instrument::Recording))
            .help("A factory recording's name, or a file, to whose spectrum the resonances are fitted."),
        Vowel = Row::amount("vowel", "Vowel", 0.5).since(Format::Two)
            .only(when!(BowedString::Instrument is Instrument::Voices | Instrument::Bass | Instrument::Tenor | Instrument::Alto | Instrument::Soprano))
            .help("From oo through oh, ah and eh to ee."),
        Size = Row::number("size", "Size", 0.5, 2.0, 1.0).log().since(Format::Two)
            .help("Scales the body. A larger one has lower resonances."),
    }
});
