//! The body: a plate, gong, spring network or impulse response that the key and the oscillators set ringing.

use super::{FileKind, Row};

choices!(BodyKind { Off = "off", Plate = "plate", Gong = "gong", Springs = "springs", Impulse = "impulse", });
choices!(Tool { Mallet = "mallet", Pluck = "pluck", });
choices!(Material {
    Steel = "steel", Aluminium = "aluminium", Bronze = "bronze", Gold = "gold", Glass = "glass", Wood = "wood", Skin = "skin",
});
choices!(Edge { Supported = "supported", Clamped = "clamped", Free = "free", });
choices!(NetworkShape {
    String = "string", Course = "course", Ring = "ring", Mesh = "mesh", Web = "web", Lattice = "lattice", Bar = "bar",
    Coil = "coil", Bells = "bells", Tangle = "tangle",
});

section!(Body("Body", "body.", 1, Sound) {
    Kind = Row::choice::<BodyKind>("kind", "Kind", 0).prepared().help("What rings."),
    Decay = Row::number("decay", "Decay", 0.02, 60.0, 4.0).unit("s").log()
        .help("The time for the lowest mode to fall by 60 dB while the key is down."),
    Release = Row::number("release", "Release", 0.02, 60.0, 1.0).unit("s").log().help("The same once the key is up."),
    Damping = Row::amount("damping", "Damping", 0.3).help("How much sooner the higher modes die: at 0, all last equally long."),
    Level = Row::number("level", "Level", -60.0, 18.0, 0.0).unit("dB").help("The body's gain."),
    Dry = Row::amount("dry", "Dry", 0.0).help("How much of the oscillators is heard beside the body."),
    Tracking = Row::amount("tracking", "Tracking", 1.0).help("At 1 the lowest mode follows the key; at 0 the body is as its dimensions say."),
    Semitone = Row::number("semitone", "Semitone", -48.0, 48.0, 0.0).unit("semitones").help("Transposes the body alone."),
});

section!(Exciter("Exciter", "body.", 1, Sound) {
    Strike = Row::amount("strike", "Strike", 1.0).help("How hard the key strikes the body. Velocity scales it."),
    Hardness = Row::amount("hardness", "Hardness", 0.6).help("From felt to steel. A faster key is harder."),
    Tool = Row::choice::<Tool>("tool", "Tool", 0).help("A mallet bounces off; a pluck pulls and lets go."),
    Swing = Row::amount("swing", "Swing", 0.5).help("How far a gong or springs are bent: further gives more glide and crash."),
    Bow = Row::amount("bow", "Bow", 0.0).help("The force of a bow that plays while the key is down. Pressure adds to it."),
    BowSpeed = Row::amount("bow_speed", "Bow speed", 0.5).help("The bow's speed, and so its loudness. Pressure adds to it."),
    Drive = Row::amount("drive", "Drive", 0.0).help("How hard the oscillators shake the body, under the amp envelope."),
});

section!(Plate("Plate", "body.", 1, Sound) {
    Width = Row::number("width", "Width", 0.05, 2.0, 0.3).unit("m").log().help("The plate's or gong's width."),
    Height = Row::number("height", "Height", 0.05, 2.0, 0.23).unit("m").log().help("Its height."),
    Thickness = Row::number("thickness", "Thickness", 0.0001, 0.02, 0.001).unit("m").log().help("Its thickness."),
    Material = Row::choice::<Material>("material", "Material", 0).help("Its stiffness, density and Poisson's ratio."),
    Edge = Row::choice::<Edge>("edge", "Edge", 0).help("How a plate is held. A gong is always supported."),
    Tension = Row::number("tension", "Tension", 0.0, 200_000.0, 0.0).unit("N/m").cubic()
        .help("Stretches it towards a drum skin. Free edges hold no tension."),
    X = Row::amount("x", "Mallet x", 0.37).help("Where it is struck, bowed and driven, across the width."),
    Y = Row::amount("y", "Mallet y", 0.29).help("The same, up the height."),
});

section!(Pickup("Pickup", "body.pickup#.", 2, Sound) {
    X = Row::amount("x", "X", 0.19).in_later_copies(0.77).help("Where a plate or gong is heard, across the width. Pickup 1 is the left side."),
    Y = Row::amount("y", "Y", 0.72).in_later_copies(0.59).help("The same, up the height."),
});

section!(Springs("Springs", "body.", 1, Sound) {
    Shape = Row::choice::<NetworkShape>("shape", "Shape", 0).prepared().help("The network that is generated."),
    Masses = Row::whole("masses", "Masses", 8, 512, 48).log().prepared().help("About how many masses it has. High notes get fewer."),
    Stretch = Row::number("stretch", "Stretch", 0.02, 1.0, 0.3).prepared()
        .help("The share of each spring's length that is stretch. Slack springs glide and twang."),
    Scatter = Row::amount("scatter", "Scatter", 0.0).prepared().help("How much the masses and their places differ."),
    Contact = Row::amount("contact", "Contact", 0.2).prepared().help("Where along the shape it is struck, bowed and driven."),
    Network = Row::file("network", "Network", "", FileKind::Network).help("A network file, which takes the place of the shape."),
});
