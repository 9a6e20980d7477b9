//! How parts share the keyboard, and the instrument's settings for pitch and MIDI.

use super::Row;

section!(Part("Part", "part#.", 4, Performance) {
    Level = Row::number("level", "Level", -60.0, 12.0, 0.0).unit("dB").help("The part's gain."),
    Pan = Row::bipolar("pan", "Pan", 0.0).help("The part's place, from left to right."),
    Mute = Row::switch("mute", "Mute", false).help("Silences the part."),
    Channel = Row::whole("channel", "Channel", 0, 16, 0).help("The MIDI channel that it hears, or 0 for all. For MPE, the zone's manager."),
    LowKey = Row::whole("low_key", "Low key", 0, 127, 0).help("The lowest key that it plays."),
    HighKey = Row::whole("high_key", "High key", 0, 127, 127).help("The highest key that it plays."),
    LowVelocity = Row::whole("low_velocity", "Low vel", 1, 127, 1).help("The softest velocity that it plays."),
    HighVelocity = Row::whole("high_velocity", "High vel", 1, 127, 127).help("The hardest velocity that it plays."),
    Sustain = Row::switch("sustain", "Sustain", true).help("Whether it follows the sustain pedal."),
    Sostenuto = Row::switch("sostenuto", "Sostenuto", true).help("Whether it follows the sostenuto pedal."),
    Soft = Row::switch("soft", "Soft", true).help("Whether it follows the soft pedal."),
    Expression = Row::switch("expression", "Expr", true).help("Whether the expression pedal sets its level."),
    Transpose = Row::whole("transpose", "Transpose", -48, 48, 0).unit("semitones").help("Moves the part's new notes."),
});

section!(Pitch("Pitch", "master.", 1, Settings) {
    Tune = Row::number("tune", "Tune", -100.0, 100.0, 0.0).unit("cents").help("Moves every note: 442 Hz is 7.85 cents."),
    Transpose = Row::whole("transpose", "Transpose", -48, 48, 0).unit("semitones").help("Moves every new note."),
});

choices!(VelocityCurve {
    Softer = "softer", Soft = "soft", Linear = "linear", Hard = "hard", Harder = "harder", Fixed = "fixed",
});
choices!(ClockSource { Auto = "auto", Internal = "internal", External = "external", });

section!(Midi("MIDI", "midi.", 1, Settings) {
    VelocityCurve = Row::choice::<VelocityCurve>("velocity_curve", "Touch", VelocityCurve::Linear as usize)
        .help("`soft` suits a light touch and `hard` a heavy one; `fixed` plays every key at 100."),
    Clock = Row::choice::<ClockSource>("clock", "Clock", ClockSource::Auto as usize)
        .help("Where the tempo comes from. `auto` follows MIDI clock while there is one."),
    ReceiveMacros = Row::switch("receive_macros", "Macro in", true).help("Whether CC 16 to 23 move the macros."),
    SendMacros = Row::switch("send_macros", "Macro out", true).help("Whether a macro's moves are sent as CC 16 to 23."),
});

section!(Mpe("MPE", "mpe.", 1, Settings) {
    Lower = Row::whole("lower", "Lower", 0, 15, 0).help("The lower zone's member channels, for a controller that does not announce them."),
    Upper = Row::whole("upper", "Upper", 0, 15, 0).help("The same for the upper zone."),
    BendRange = Row::whole("bend_range", "Bend", 0, 96, 48).unit("semitones").help("The reach of each note's own bend in those zones."),
});
