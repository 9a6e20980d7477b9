//! The body that is a round drumhead.

use crate::param::{Body, BodyKind, Format, InUse, Picture, Row, Unit};

section!(Membrane {
    title: "Membrane", short_title: "Drum", prefix: "body.membrane.", copies: 1, scope: Sound, module: Body,
    in_use: InUse::ForKinds(when!(Body::Kind is BodyKind::Membrane)),
    pages: [page("Head", [Place, Air, Kettle, Pedal], Picture::Body)],
    rows: {
        Place = Row::amount("place", "Place", 0.25).since(Format::Two)
            .help("Where it is struck and driven, from the rim to the centre. Timpani are played at 0.25."),
        Air = Row::number("air", "Air", 0.0, 4.0, 1.5).since(Format::Two)
            .help("The air's weight against the head's. At 1.5 the modes fall into a timpano's chord; a tom has about 0.5."),
        Kettle = Row::amount("kettle", "Kettle", 0.5).since(Format::Two)
            .help("The stiffness of the air that is shut in, which raises the thud. At 0 the shell is open."),
        Pedal = Row::number("pedal", "Pedal", -12.0, 12.0, 0.0).unit(Unit::Semitones).not_randomised().since(Format::Two)
            .help("Tightens or slackens the head as it rings. A slack one rises more when it is struck hard."),
    }
});
