//! The drawn shapes, and their points.

use crate::param::{Division, Format, InUse, Notation, Picture, Row, Selector, Switch, Unit};

section!(Shape {
    title: "Shape", short_title: "Shape", prefix: "shape#.", copies: 2, scope: Sound, module: Shape,
    in_use: InUse::Always,
    pages: [
        page("Length", [Points, Time, Sync, Division], Picture::Shape),
        page("Loop", [Loop, LoopStart, LoopEnd, Sustain], Picture::Shape),
        page("Output", [Level], Picture::Shape),
    ],
    rows: {
        Points = Row::whole("points", "Points", 2, 32, 4).since(Format::Two).help("How many points it has."),
        Time = Row::number("time", "Time", 0.005, 30.0, 0.25).unit(Unit::Seconds).log()
            .only(when!(Shape::Sync is Switch::Off)).since(Format::Two)
            .help("How long a length of 1 lasts, when it is not synced."),
        Sync = Row::switch("sync", "Sync", false).since(Format::Two).help("Takes that time from the tempo."),
        Division = Row::choice::<Division>("division", "Division", Division::Sixteenth as usize)
            .only(when!(Shape::Sync is Switch::On)).since(Format::Two)
            .help("How long a length of 1 lasts, when it is synced."),
        Loop = Row::switch("loop", "Loop", false).since(Format::Two).help("Jumps back from the loop's end to its start."),
        LoopStart = Row::whole("loop_start", "From", 1, 31, 1).only(when!(Shape::Loop is Switch::On)).since(Format::Two)
            .help("The loop's first point."),
        LoopEnd = Row::whole("loop_end", "To", 2, 32, 32).only(when!(Shape::Loop is Switch::On)).since(Format::Two)
            .help("The loop's last point, or the shape's if that is earlier."),
        Sustain = Row::whole("sustain", "Sustain", 0, 32, 0).since(Format::Two)
            .help("The point that it cannot pass while the key is held, and goes on from at the release. 0 is none."),
        Level = Row::amount("level", "Level", 1.0).not_randomised().since(Format::Two).help("Scales the whole shape."),
    }
});

section!(ShapePoint {
    title: "Shape's point", short_title: "Point", prefix: "shape#.point#.", copies: 2, members: 32, scope: Sound, module: Shape,
    in_use: InUse::Always,
    pages: [page("Point", [Length, Level, Curve], Picture::Shape).led_by(Selector::Copy)],
    rows: {
        Length = Row::number("length", "Length", 0.0, 16.0, 0.0).in_later_copies(1.0).notation(Notation::Ratio).cubic()
            .unmodulated().since(Format::Two)
            .help("The time from the point before, as a multiple of the shape's. For the first, it is a wait."),
        Level = Row::bipolar("level", "Level", 0.0).unmodulated().since(Format::Two).help("The point's height."),
        Curve = Row::bipolar("curve", "Curve", 0.0).unmodulated().since(Format::Two)
            .help("The way to the point: 0 is straight, 1 starts fast and -1 starts slowly."),
    }
});
