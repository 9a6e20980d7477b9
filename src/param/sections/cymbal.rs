//! The body that is a thin dome of bronze: a cymbal or a tam-tam.

use crate::param::{Body, BodyKind, Format, InUse, Picture, Row, Unit};

section!(Cymbal {
    title: "Cymbal", short_title: "Cymbal", prefix: "body.cymbal.", copies: 1, scope: Sound, module: Body,
    in_use: InUse::ForKinds(when!(Body::Kind is BodyKind::Cymbal)),
    pages: [
        page("Shape", [Diameter, Thickness, Dome, Profile], Picture::Body),
        page("Play", [Place, Radiation], Picture::Body),
    ],
    rows: {
        Diameter = Row::number("diameter", "Diameter", 0.15, 1.5, 0.46).unit(Unit::Metres).log().since(Format::Two)
            .help("Its size on note 60. A larger one is lower and denser."),
        Thickness = Row::number("thickness", "Thickness", 0.0004, 0.004, 0.0011).unit(Unit::Metres).log().since(Format::Two)
            .help("A thicker one is higher, and harder to bring to a crash."),
        Dome = Row::amount("dome", "Dome", 0.6).since(Format::Two)
            .help("How high it is arched: up to 60 thicknesses. That raises its pitch, and quickens the crash."),
        Profile = Row::bipolar("profile", "Profile", 0.2).since(Format::Two)
            .help("At 1 the dome is even, and its low modes gather at one pitch. Below 0 it turns up again, as a china's rim does."),
        Place = Row::amount("place", "Place", 0.0).since(Format::Two)
            .help("Where it is struck, bowed and driven, from the shoulder to the centre, where few modes answer."),
        Radiation = Row::number("radiation", "Radiation", 20.0, 10_000.0, 1000.0).unit(Unit::Hertz).log().since(Format::Two)
            .help("Below this, air slips round the metal and less is heard: 6 dB an octave."),
    }
});
