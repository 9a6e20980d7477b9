//! The body that is a list of modes: any struck object, from theory or from a recording.

use crate::param::{Action, Body, BodyKind, FileKind, Format, InUse, Picture, Row};

choices!(ModeMaterial {
    Own = "own", Aluminium = "aluminium", Bronze = "bronze", Glass = "glass", Stone = "stone", Wood = "wood", Plastic = "plastic",
});

section!(Modes {
    title: "Modes", short_title: "Modes", prefix: "body.", copies: 1, scope: Sound, module: Body,
    in_use: InUse::ForKinds(when!(Body::Kind is BodyKind::Modes)),
    pages: [
        page("Model", [Model, Count], Picture::Body),
        page("Play", [Place, Material, Stretch], Picture::Body).with(Action::Record),
    ],
    rows: {
        Model = Row::file("model", "Model", "marimba", FileKind::Model).since(Format::Two)
            .help("A factory model's name, or a recording of one stroke to fit. Note 60 plays it at its own pitch and with its own decays."),
        Count = Row::whole("modes.count", "Modes", 1, 4096, 4096).log().since(Format::Two).not_randomised()
            .help("The most of its modes that ring, from the lowest up."),
        Place = Row::amount("modes.place", "Place", 0.4).since(Format::Two)
            .help("Where it is struck, bowed and driven. A recording is as it was made at 0.4."),
        Material = Row::choice::<ModeMaterial>("modes.material", "Material", 0).since(Format::Two)
            .help("Gives it the decays of another material."),
        Stretch = Row::number("modes.stretch", "Stretch", 0.5, 1.5, 1.0).since(Format::Two).not_randomised()
            .help("Multiplies every mode's interval from the note."),
    }
});
