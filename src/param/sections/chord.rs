//! Chord memory and the scale lock, which choose the notes that a key plays.

use crate::param::{Action, Format, InUse, Picture, Row, Switch, Unit};

choices!(LockedScale {
    Off = "off", Major = "major", Minor = "minor", Harmonic = "harmonic_minor", Melodic = "melodic_minor", Dorian = "dorian",
    Phrygian = "phrygian", Lydian = "lydian", Mixolydian = "mixolydian", Locrian = "locrian", Pentatonic = "pentatonic",
    MinorPentatonic = "minor_pentatonic", Blues = "blues", WholeTone = "whole_tone",
});
choices!(PitchClass {
    C = "c", CSharp = "c#", D = "d", DSharp = "d#", E = "e", F = "f", FSharp = "f#", G = "g", GSharp = "g#", A = "a",
    ASharp = "a#", B = "b",
});

const fn note(key: &'static str, label: &'static str, default: i32) -> Row {
    Row::whole(key, label, -48, 48, default)
        .unit(Unit::Semitones)
        .only(when!(Chord::On is Switch::On))
        .since(Format::Two)
        .help("A further note's distance from the key. 0 is none.")
}

section!(Chord {
    title: "Chord memory", short_title: "Chord", prefix: "chord.", copies: 1, scope: Sound, module: Keys,
    in_use: InUse::Always,
    pages: [
        page("2–4", [On, Note2, Note3, Note4], Picture::Chord).with(Action::LearnChord),
        page("5–8", [Note5, Note6, Note7, Note8], Picture::Chord).with(Action::LearnChord),
    ],
    rows: {
        On = Row::switch("on", "Chord", false).since(Format::Two).help("Whether each key plays a chord."),
        Note2 = note("note2", "Note 2", 4), Note3 = note("note3", "Note 3", 7), Note4 = note("note4", "Note 4", 0),
        Note5 = note("note5", "Note 5", 0), Note6 = note("note6", "Note 6", 0), Note7 = note("note7", "Note 7", 0),
        Note8 = note("note8", "Note 8", 0),
    }
});

section!(ScaleLock {
    title: "Scale lock", short_title: "Scale", prefix: "lock.", copies: 1, scope: Sound, module: Keys,
    in_use: InUse::UnlessOff(ScaleLock::Scale.id()),
    pages: [page("Scale", [Scale, Root], Picture::Chord)],
    rows: {
        Scale = Row::choice::<LockedScale>("scale", "Scale", 0).since(Format::Two)
            .help("Moves every key, and every note of its chord, to the nearest note of this scale; down, if two are as near."),
        Root = Row::choice::<PitchClass>("root", "Root", 0).since(Format::Two).help("The scale's first note."),
    }
});

impl Chord {
    pub const NOTES: [Self; 7] =
        [Self::Note2, Self::Note3, Self::Note4, Self::Note5, Self::Note6, Self::Note7, Self::Note8];
}
