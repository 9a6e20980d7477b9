//! How the parts of a performance share the keyboard and the mix.

use crate::param::{Format, InUse, Notation, Picture, Row, Selector, Unit, Values};

section!(Part {
    title: "Part", short_title: "Part", prefix: "part#.", copies: 16, scope: Performance, module: Part,
    in_use: InUse::Always,
    pages: [
        // A split is made from the first two pages alone.
        page("Mix", [Level, Pan, Mute], Picture::Zones).led_by(Selector::Sound),
        page("Keys", [LowKey, HighKey, Transpose, Channel], Picture::Zones),
        page("Velocity", [LowVelocity, HighVelocity], Picture::Zones),
        page("Pedals", [Sustain, Sostenuto, Soft, Expression], Picture::Zones),
    ],
    rows: {
        Level = Row::number("level", "Level", -60.0, 12.0, 0.0).unit(Unit::Decibels).help("The part's gain."),
        Pan = Row::bipolar("pan", "Pan", 0.0).help("The part's place, from left to right."),
        Mute = Row::switch("mute", "Mute", false).help("Silences the part."),
        Channel = Row::whole("channel", "Channel", 0, 16, 0).notation(Notation::Channel)
            .help("The MIDI channel that it hears, or 0 for all. For MPE, the zone's manager."),
        LowKey = Row::whole("low_key", "Low key", 0, 127, 0).notation(Notation::Key)
            .help("The lowest key that it plays."),
        HighKey = Row::whole("high_key", "High key", 0, 127, 127).notation(Notation::Key)
            .help("The highest key that it plays."),
        LowVelocity = Row::whole("low_velocity", "Low vel", 1, 127, 1).help("The softest velocity that it plays."),
        HighVelocity = Row::whole("high_velocity", "High vel", 1, 127, 127).help("The hardest velocity that it plays."),
        Sustain = Row::switch("sustain", "Sustain", true).help("Whether it follows the sustain pedal."),
        Sostenuto = Row::switch("sostenuto", "Sostenuto", true).help("Whether it follows the sostenuto pedal."),
        Soft = Row::switch("soft", "Soft", true).help("Whether it follows the soft pedal."),
        Expression = Row::switch("expression", "Expr", true).help("Whether the expression pedal sets its level."),
        Transpose = Row::whole("transpose", "Transpose", -48, 48, 0).unit(Unit::Semitones)
            .help("Moves the part's new notes."),
    }
});

choices!(
    /// A pair of the audio interface's outputs.
    OutputPair {
    Main = "main", Second = "3-4", Third = "5-6", Fourth = "7-8", Fifth = "9-10", Sixth = "11-12", Seventh = "13-14",
    Eighth = "15-16", Ninth = "17-18", Tenth = "19-20", Eleventh = "21-22", Twelfth = "23-24", Thirteenth = "25-26",
    Fourteenth = "27-28", Fifteenth = "29-30", Sixteenth = "31-32",
});

const fn optional(key: &'static str, label: &'static str, none: i32, max: i32) -> Row {
    Row::whole(key, label, none, max, none).notation(Notation::Optional).since(Format::Two)
}

section!(
    /// Where a part's audio and notes go.
    PartOutput {
    title: "Part outputs", short_title: "Output", prefix: "part#.", copies: 16, scope: Performance, module: Rig,
    in_use: InUse::Always,
    pages: [
        page("Audio", [Pair, Reserve], Picture::PartOutputs).led_by(Selector::Copy),
        page("MIDI", [Channel, Local], Picture::PartOutputs).led_by(Selector::Copy),
        page("Program", [Program, Bank, BankFine], Picture::PartOutputs).led_by(Selector::Copy),
    ],
    rows: {
        Pair = Row::choice::<OutputPair>("output", "Output", OutputPair::Main as usize).since(Format::Two)
            .help("The outputs that it plays through, if the interface has them. Its reverb stays on the main pair."),
        Reserve = Row::whole("reserve", "Reserve", 0, 128, 0).since(Format::Two)
            .help("How many of its voices no other part can steal."),
        Channel = optional("send.channel", "Send on", 0, 16)
            .help("The MIDI channel of the outside instrument that it plays, or 0 for none. It needs no sound for that."),
        Local = Row::switch("send.local", "Local", true).since(Format::Two)
            .help("Whether its own sound plays too. Its arpeggiator and chord memory work either way."),
        Program = optional("send.program", "Program", -1, 127)
            .help("The program change that it sends when the performance is loaded, or -1 for none."),
        Bank = optional("send.bank", "CC 0", -1, 127).help("The bank that it selects before that, or -1 for none."),
        BankFine = optional("send.bank_fine", "CC 32", -1, 127).help("The other half of the bank, or -1 for none."),
    }
});

impl Values {
    /// The channel, from 0, on which a part's own messages are sent: the one that it hears, or else the first.
    pub fn sending_channel(&self, part: usize) -> u8 {
        (self[Part::Channel.of(part)] as u8).saturating_sub(1)
    }

    /// The channel, from 0, of the outside instrument that a part plays, if it plays one.
    pub fn outside_channel(&self, part: usize) -> Option<u8> {
        (self[PartOutput::Channel.of(part)] as u8).checked_sub(1)
    }
}
