//! The arpeggiator and its pattern.

use crate::param::{Action, Division, InUse, Picture, Row, Selector, Unit};

choices!(ArpMode { Up = "up", Down = "down", UpDown = "up_down", Played = "played", Random = "random", Chord = "chord", });
choices!(StepKind { Play = "play", Rest = "rest", Tie = "tie", });

section!(Arp {
    title: "Arpeggiator", short_title: "Arp", prefix: "arp.", copies: 1, scope: Sound, module: Arp,
    in_use: InUse::Always,
    pages: [
        page("Notes", [On, Latch, Mode, Octaves], Picture::ArpPattern),
        page("Timing", [Tempo, Division, Gate, Swing], Picture::ArpPattern),
        page("Length", [Length], Picture::ArpPattern),
    ],
    rows: {
        On = Row::switch("on", "Arp", false).help("Whether held keys are played one after another."),
        Latch = Row::switch("latch", "Latch", false)
            .help("Keeps playing a chord after its keys are up, until the next."),
        Mode = Row::choice::<ArpMode>("mode", "Order", ArpMode::Up as usize)
            .help("The order of the notes; `chord` plays all on each step."),
        Octaves = Row::whole("octaves", "Octaves", 1, 4, 1).help("How many octaves it climbs through."),
        Tempo = Row::number("tempo", "Tempo", 20.0, 400.0, 120.0).unit(Unit::Bpm).unmodulated()
            .help("The tempo without MIDI clock, for synced LFOs and the delay too."),
        Division = Row::choice::<Division>("division", "Division", Division::Sixteenth as usize)
            .help("The length of a step."),
        Gate = Row::number("gate", "Gate", 0.02, 1.5, 0.5).help("A note's share of its step. Above 1, notes overlap."),
        Swing = Row::amount("swing", "Swing", 0.0)
            .help("Delays every second step by up to half a step; 0.67 gives triplets."),
        Length = Row::whole("length", "Length", 1, 32, 16).help("The steps in the pattern."),
    }
});

section!(ArpStep {
    title: "Step", short_title: "Step", prefix: "arp.step#.", copies: 32, scope: Sound, module: Arp,
    in_use: InUse::Always,
    pages: [
        page("Note", [Kind, Velocity, Transpose], Picture::ArpPattern).led_by(Selector::Copy).with(Action::PlayIn),
        page("Chance", [Velocity, Transpose, Chance], Picture::ArpPattern).led_by(Selector::Copy),
    ],
    rows: {
        Kind = Row::choice::<StepKind>("kind", "Step", StepKind::Play as usize)
            .help("Plays the next note, rests, or lengthens the last."),
        Velocity = Row::amount("velocity", "Velocity", 1.0).unmodulated().help("Scales the key's velocity."),
        Transpose = Row::whole("transpose", "Transpose", -24, 24, 0).unit(Unit::Semitones)
            .help("Moves the step's note."),
        Chance = Row::amount("chance", "Chance", 1.0).unmodulated().help("How likely the step is to play."),
    }
});
