//! The oscillator that steps through wavetables.

use crate::param::{Division, FileKind, Format, InUse, Osc, OscKind, Picture, Row, Selector, Switch, Unit};

choices!(SequenceOrder { Forward = "forward", PingPong = "ping_pong", Random = "random", Once = "once", });

section!(Sequence {
    title: "Wave sequence", short_title: "Seq", prefix: "osc#.sequence.", copies: 2, scope: Sound, module: Oscillator,
    in_use: InUse::ForKinds(when!(Osc::Kind is OscKind::Sequence)),
    pages: [
        page("Order", [Steps, Order, LoopStart], Picture::Sequence),
        page("Timing", [Time, Sync, Division], Picture::Sequence),
    ],
    rows: {
        Steps = Row::whole("steps", "Steps", 1, 16, 4).since(Format::Two).help("How many steps are played."),
        Order = Row::choice::<SequenceOrder>("order", "Order", 0).since(Format::Two)
            .help("What follows the last step. `once` stays on it."),
        LoopStart = Row::whole("loop_start", "Loop from", 1, 16, 1).since(Format::Two)
            .help("The steps before this one are played only when the note begins."),
        Time = Row::number("time", "Time", 0.01, 30.0, 0.25).unit(Unit::Seconds).log()
            .only(when!(Sequence::Sync is Switch::Off)).since(Format::Two)
            .help("How long a step of length 1 lasts, when it is not synced."),
        Sync = Row::switch("sync", "Sync", false).since(Format::Two).help("Takes that time from the tempo."),
        Division = Row::choice::<Division>("division", "Division", Division::Sixteenth as usize)
            .only(when!(Sequence::Sync is Switch::On)).since(Format::Two)
            .help("How long a step of length 1 lasts, when it is synced."),
    }
});

section!(SequenceStep {
    title: "Wave sequence step", short_title: "Wave", prefix: "osc#.step#.", copies: 2, members: 16, scope: Sound, module: Oscillator,
    in_use: InUse::ForKinds(when!(Osc::Kind is OscKind::Sequence)),
    pages: [
        page("Wave", [Table, Position, Pitch], Picture::Sequence).led_by(Selector::Copy),
        page("Time", [Length, Fade, Level], Picture::Sequence).led_by(Selector::Copy),
    ],
    rows: {
        Table = Row::file("table", "Table", "saw", FileKind::Table).since(Format::Two)
            .help("A factory wavetable's name, or a file."),
        Position = Row::amount("position", "Position", 0.0).unmodulated().since(Format::Two)
            .help("The place among the table's frames. The oscillator's own `position` adds to it."),
        Pitch = Row::number("pitch", "Pitch", -24.0, 24.0, 0.0).unit(Unit::Semitones).unmodulated().since(Format::Two)
            .help("Transposes the step."),
        Length = Row::whole("length", "Length", 1, 16, 1).since(Format::Two).help("Multiplies the step's time."),
        Fade = Row::amount("fade", "Fade", 0.0).unmodulated().since(Format::Two)
            .help("The share of the step in which it cross-fades from the one before."),
        Level = Row::amount("level", "Level", 1.0).unmodulated().since(Format::Two).help("The step's gain. At 0 it is a rest."),
    }
});
