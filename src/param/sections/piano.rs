//! The body that is a whole piano, and what else plays into its open strings.

use crate::param::{Body, BodyKind, Condition, Exciter, Format, InUse, Picture, Row, Unit};

const PIANO: Condition = when!(Body::Kind is BodyKind::Piano);

section!(Piano {
    title: "Piano", short_title: "Piano", prefix: "body.piano.", copies: 1, scope: Sound, module: Body,
    in_use: InUse::ForKinds(PIANO),
    pages: [
        page("Action", [Exciter::Hardness, Place, Dampers, Noise], Picture::Body),
        page("Strings", [Length, Strings, Unison, Stretch], Picture::Body),
        page("Case", [Body::Decay, Lid, Board], Picture::Body),
    ],
    rows: {
        Place = Row::number("place", "Place", 0.04, 0.5, 0.122).log().since(Format::Two)
            .help("Where the hammers strike, as a share of the string. In the treble it is up to half of that."),
        Dampers = Row::amount("dampers", "Dampers", 1.0).since(Format::Two)
            .help("How firmly the dampers press. At 0 there are none, as on a harp."),
        Noise = Row::amount("noise", "Noise", 0.4).since(Format::Two).help("The knock of the keys, the dampers and the pedal."),
        Length = Row::number("length", "Length", 0.8, 3.5, 2.0).unit(Unit::Metres).log().since(Format::Two)
            .help("The longest string. Shorter ones are thicker and stiffer, and the bass is clangier."),
        Strings = Row::whole("strings", "Strings", 1, 3, 3).since(Format::Two)
            .help("The most strings to a key. The lowest 8 keys have one, and the next 18 two."),
        Unison = Row::number("unison", "Unison", 0.0, 30.0, 0.9).unit(Unit::Cents).cubic().since(Format::Two)
            .help("How far a key's strings are out of tune with each other. That gives the beats and the long aftersound."),
        Stretch = Row::number("stretch", "Stretch", 0.0, 3.0, 1.0).since(Format::Two).not_randomised()
            .help("Multiplies the strings' stiffness, which stretches their partials, and the tuning's octaves with them."),
        Lid = Row::amount("lid", "Lid", 1.0).since(Format::Two).help("From shut to wide open."),
        Board = Row::amount("board", "Board", 0.5).since(Format::Two).help("How much of the soundboard's own ringing is heard."),
    }
});

section!(Sympathy {
    title: "Sympathy", short_title: "Sympathy", prefix: "body.sympathy.", copies: 1, scope: Sound, module: Body,
    in_use: InUse::ForKinds(PIANO),
    pages: [page("Sends", [Strings, Parts, Input], Picture::Body)],
    rows: {
        Strings = Row::amount("strings", "Strings", 0.4).since(Format::Two)
            .help("How strongly the strings that are played set the open ones ringing."),
        Parts = Row::amount("parts", "Parts", 0.0).since(Format::Two).not_randomised()
            .help("How strongly the other parts do, but for those that have this above 0 themselves."),
        Input = Row::amount("input", "Input", 0.0).since(Format::Two).not_randomised().help("How strongly the live input does."),
    }
});
