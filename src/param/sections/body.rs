//! What bodies of every kind have: how they ring, and how the key and the oscillators excite them.

use crate::param::{Condition, Format, InUse, Notation, Picture, Row, Unit};

choices!(BodyKind {
    Off = "off", Plate = "plate", Gong = "gong", Springs = "springs", Impulse = "impulse",
    Cymbal = "cymbal", Membrane = "membrane", String = "string", Modes = "modes", Piano = "piano",
});
choices!(BodyOwner { Note = "note", Key = "key", Range = "range", });
choices!(Tool { Mallet = "mallet", Pluck = "pluck", });

const BOWED: Condition = when!(
    Body::Kind is BodyKind::Plate | BodyKind::Gong | BodyKind::Springs | BodyKind::Impulse | BodyKind::Cymbal | BodyKind::String | BodyKind::Modes
);

section!(Body {
    title: "Body", short_title: "Body", prefix: "body.", copies: 1, scope: Sound, module: Body,
    in_use: InUse::UnlessOff(Body::Kind.id()),
    pages: [
        page("Ring", [Kind, Decay, Release, Damping], Picture::Body),
        page("Mix", [Level, Dry, Tracking, Semitone], Picture::Body),
        page("Keys", [Owner, LowKey, HighKey, Choke], Picture::Body),
    ],
    rows: {
        Kind = Row::choice::<BodyKind>("kind", "Kind", 0).had_choices(5).prepared().help("What rings."),
        Decay = Row::number("decay", "Decay", 0.02, 60.0, 4.0).unit(Unit::Seconds).log()
            .help("The time for the lowest mode to fall by 60 dB while the key is down."),
        Release = Row::number("release", "Release", 0.02, 60.0, 1.0).unit(Unit::Seconds).log()
            .help("The same once the key is up."),
        Damping = Row::amount("damping", "Damping", 0.3)
            .help("How much sooner the higher modes die: at 0, all last equally long."),
        Level = Row::number("level", "Level", -60.0, 18.0, 0.0).unit(Unit::Decibels).help("The body's gain."),
        Dry = Row::amount("dry", "Dry", 0.0).help("How much of the oscillators is heard beside the body."),
        Tracking = Row::amount("tracking", "Tracking", 1.0).not_randomised()
            .help("At 1 the lowest mode follows the key; at 0 the body is as its dimensions say."),
        Semitone = Row::number("semitone", "Semitone", -48.0, 48.0, 0.0).unit(Unit::Semitones).not_randomised()
            .help("Transposes the body alone."),
        Owner = Row::choice::<BodyOwner>("owner", "Owner", 0).since(Format::Two).prepared().not_randomised()
            .help("Each `note` has a new body; a `key` strikes the one that it left ringing; with `range`, all keys play one, tuned as note 60."),
        LowKey = Row::whole("low_key", "Low key", 0, 127, 48).since(Format::Two).notation(Notation::Key).not_randomised()
            .help("The key at which the source `place` is 0. Route that to where and how the body is struck."),
        HighKey = Row::whole("high_key", "High key", 0, 127, 72).since(Format::Two).notation(Notation::Key).not_randomised()
            .help("The key at which `place` is 1."),
        Choke = Row::amount("choke", "Choke", 0.0).since(Format::Two).not_randomised()
            .help("A hand on the body: at 1 it dies in 60 ms. Route pressure or a pedal to it."),
    }
});

section!(Exciter {
    title: "Exciter", short_title: "Exciter", prefix: "body.", copies: 1, scope: Sound, module: Body,
    in_use: InUse::UnlessOff(Body::Kind.id()),
    pages: [
        page("Strike", [Strike, Hardness, Tool, Swing], Picture::Body),
        page("Bow", [Bow, BowSpeed, Drive], Picture::Body),
    ],
    rows: {
        Strike = Row::amount("strike", "Strike", 1.0).help("How hard the key strikes the body. Velocity scales it."),
        Hardness = Row::amount("hardness", "Hardness", 0.6).help("From felt to steel. A faster key is harder."),
        Tool = Row::choice::<Tool>("tool", "Tool", 0).help("A mallet bounces off; a pluck pulls and lets go."),
        Swing = Row::amount("swing", "Swing", 0.5)
            .only(when!(Body::Kind is BodyKind::Gong | BodyKind::Springs | BodyKind::Cymbal | BodyKind::Membrane))
            .help("How far a gong, springs, a cymbal or a drumhead are bent: further gives more glide and crash."),
        Bow = Row::amount("bow", "Bow", 0.0).only(BOWED)
            .help("The force of a bow that plays while the key is down. Pressure adds to it."),
        BowSpeed = Row::amount("bow_speed", "Bow speed", 0.5).only(BOWED)
            .help("The bow's speed, and so its loudness. Pressure adds to it."),
        Drive = Row::amount("drive", "Drive", 0.0)
            .help("How hard the oscillators shake the body, under the amp envelope."),
    }
});
