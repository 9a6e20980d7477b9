//! The oscillator of six operators that modulate each other's phase.

use crate::param::{
    Condition, FileKind, Format, InUse, Notation, Osc, OscKind, Picture, Row, Selector, Switch, Unit,
};

pub const OPERATORS: usize = 6;
/// The bottom of an operator's levels, and so the fall that an envelope's times are given for.
pub const OPERATOR_RANGE_DB: f32 = 96.0;
/// A rise is so much quicker than a fall at the same speed, because it jumps the first 46 dB and hurries through the rest.
pub const RISE_SHARE: f32 = 0.116;
/// A DX7's, in decibels a second. Its other speeds are steps of a quarter of a doubling from this.
pub const SLOWEST_FALL: f32 = 0.2532;

choices!(Oversampling { Auto = "auto", Off = "off", Two = "2", Four = "4", Eight = "8", Sixteen = "16", });
choices!(ScalingCurve { Linear = "linear", Exponential = "exponential", });

const IS_FM: InUse = InUse::ForKinds(when!(Osc::Kind is OscKind::Fm));
const IS_CLASSIC: Condition = when!(Fm::Matrix is Switch::Off);

section!(Fm {
    title: "FM", short_title: "FM", prefix: "osc#.fm.", copies: 2, scope: Sound, module: Oscillator,
    in_use: IS_FM,
    pages: [
        page("Stack", [Algorithm, Feedback, Brightness, Time], Picture::Algorithm),
        page("Play", [Matrix, Tremolo, Sync, PlayOut], Picture::Algorithm),
        page("Rate", [Oversample], Picture::Algorithm),
    ],
    rows: {
        Algorithm = Row::whole("algorithm", "Algorithm", 1, 32, 1).only(IS_CLASSIC).since(Format::Two)
            .help("Which operators modulate which, numbered as on a DX7."),
        Feedback = Row::amount("feedback", "Feedback", 0.0).cubic().only(IS_CLASSIC).since(Format::Two)
            .help("The algorithm's loop. At full level, 0.25 makes a saw and 1 makes noise."),
        Brightness = Row::number("brightness", "Bright", -30.0, 30.0, 0.0).unit(Unit::Decibels).since(Format::Two)
            .help("Adds to every modulator's level, and up to half as much to the higher carriers'."),
        Time = Row::number("time", "Time", 0.0625, 16.0, 1.0).log().since(Format::Two)
            .help("Multiplies the times of all seven envelopes."),
        Matrix = Row::switch("matrix", "Matrix", false).since(Format::Two)
            .help("Connects the operators by their `from` and `output` values, in place of the algorithm."),
        Tremolo = Row::amount("tremolo", "Tremolo", 0.0).since(Format::Two)
            .help("Turns down the operators that have a `tremolo`: the target for an LFO."),
        Sync = Row::switch("sync", "Key sync", true).since(Format::Two)
            .help("Starts the operators in step. Otherwise each starts anywhere in its cycle."),
        PlayOut = Row::switch("play_out", "Play out", true).since(Format::Two)
            .help("Makes the amp's release wait for the carriers' envelopes."),
        Oversample = Row::choice::<Oversampling>("oversample", "Oversamp", 0).since(Format::Two)
            .help("The multiple of the sample rate that it runs at. `auto` takes the least that keeps aliases out of hearing."),
    }
});

const fn level(key: &'static str, default: f32) -> Row {
    Row::number(key, "Level", -OPERATOR_RANGE_DB, 0.0, default).unit(Unit::Decibels).since(Format::Two)
}

section!(Operator {
    title: "FM operator", short_title: "Op", prefix: "osc#.op#.", copies: 2, members: OPERATORS, scope: Sound, module: Oscillator,
    in_use: IS_FM,
    pages: [
        page("Tune", [Ratio, Detune, Level], Picture::Algorithm).led_by(Selector::Copy),
        page("Fixed", [Fixed, Frequency, Tremolo], Picture::Algorithm).led_by(Selector::Copy),
        page("Wave", [Table, Position, Velocity], Picture::Algorithm).led_by(Selector::Copy),
    ],
    rows: {
        Ratio = Row::number("ratio", "Ratio", 0.0, 64.0, 1.0).cubic().notation(Notation::Ratio).not_randomised()
            .only(when!(Operator::Fixed is Switch::Off)).since(Format::Two)
            .help("Its frequency over the note's."),
        Detune = Row::number("detune", "Detune", -50.0, 50.0, 0.0).unit(Unit::Cents).not_randomised()
            .only(when!(Operator::Fixed is Switch::Off)).since(Format::Two)
            .help("At note 60. It halves every 31 keys upwards, which evens out the beats."),
        Level = level("level", 0.0).in_later_copies(-OPERATOR_RANGE_DB)
            .help("At 0 dB a carrier is at full scale, and a modulator has an index of 4π."),
        Fixed = Row::switch("fixed", "Fixed", false).since(Format::Two).help("Plays `frequency` on every key."),
        Frequency = Row::number("frequency", "Frequency", 0.1, 20000.0, 440.0).unit(Unit::Hertz).log()
            .only(when!(Operator::Fixed is Switch::On)).since(Format::Two)
            .help("Its frequency when it is fixed."),
        Tremolo = Row::amount("tremolo", "Tremolo", 0.0).since(Format::Two)
            .help("Its share of `fm.tremolo`. Together they take off 2 dB at a quarter, 8 at a half and 80 at 1."),
        Table = Row::file("table", "Table", "sine", FileKind::Table).since(Format::Two)
            .help("A factory wavetable's name, or a file."),
        Position = Row::amount("position", "Position", 0.0).since(Format::Two).help("The place among the table's frames."),
        Velocity = Row::amount("velocity", "Velocity", 0.0).since(Format::Two)
            .help("How much its level follows the key's velocity. At 1, that is +5 dB at 127, 0 at 100 and -24 at 32."),
    }
});

const fn fall(key: &'static str, default: f32) -> Row {
    Row::number(key, "Time", 0.002, 400.0, default).unit(Unit::Seconds).log().since(Format::Two)
}

section!(OperatorEnvelope {
    title: "FM operator's envelope", short_title: "Op env", prefix: "osc#.op#.", copies: 2, members: OPERATORS,
    scope: Sound, module: Oscillator,
    in_use: IS_FM,
    pages: [
        page("Attack", [Time1, Level1, Tracking], Picture::OperatorEnvelope).led_by(Selector::Copy),
        page("Decay", [Time2, Level2], Picture::OperatorEnvelope).led_by(Selector::Copy),
        page("Sustain", [Time3, Level3], Picture::OperatorEnvelope).led_by(Selector::Copy),
        page("Release", [Time4, Level4], Picture::OperatorEnvelope).led_by(Selector::Copy),
    ],
    rows: {
        Time1 = Row::number("time1", "Time", 0.0002, 50.0, 0.001).unit(Unit::Seconds).log().since(Format::Two)
            .help("The speed on the way to `level1`, as the time to rise from silence to full level."),
        Level1 = level("level1", 0.0).help("The level that the attack reaches."),
        Time2 = fall("time2", 1.0).help("The speed on the way to `level2`, as the time to fall by 96 dB."),
        Level2 = level("level2", 0.0).help("The level after that."),
        Time3 = fall("time3", 4.0).help("The same on the way to `level3`."),
        Level3 = level("level3", 0.0).help("The level that it stays at while the key is held."),
        Time4 = fall("time4", 0.2).help("The same after the release."),
        Level4 = level("level4", -OPERATOR_RANGE_DB).help("The level that the release reaches."),
        Tracking = Row::whole("tracking", "Tracking", 0, 7, 0).since(Format::Two)
            .help("Speeds the envelope up on higher keys: at 7, by 1.8 times an octave."),
    }
});

const fn slope(key: &'static str) -> Row {
    Row::number(key, "Slope", -24.0, 24.0, 0.0)
        .unit(Unit::DecibelsPerOctave)
        .not_randomised()
        .since(Format::Two)
}

section!(KeyScaling {
    title: "FM operator's key scaling", short_title: "Op keys", prefix: "osc#.op#.", copies: 2, members: OPERATORS,
    scope: Sound, module: Oscillator,
    in_use: IS_FM,
    pages: [
        page("Below", [BreakKey, LowSlope, LowCurve], Picture::KeyScaling).led_by(Selector::Copy),
        page("Above", [BreakKey, HighSlope, HighCurve], Picture::KeyScaling).led_by(Selector::Copy),
    ],
    rows: {
        BreakKey = Row::whole("break_key", "Break", 0, 127, 60).notation(Notation::Key).since(Format::Two)
            .help("The key at which the operator has its own level."),
        LowSlope = slope("low_slope").help("What each octave below that key adds, up to a level of 0 dB."),
        LowCurve = Row::choice::<ScalingCurve>("low_curve", "Curve", 0).since(Format::Two)
            .help("`exponential` has an eighth of the slope for two octaves, and then steepens."),
        HighSlope = slope("high_slope").help("What each octave above that key adds."),
        HighCurve = Row::choice::<ScalingCurve>("high_curve", "Curve", 0).since(Format::Two).help("The same above the key."),
    }
});

const fn from(key: &'static str, label: &'static str) -> Row {
    Row::amount(key, label, 0.0)
        .cubic()
        .only(when!(Fm::Matrix is Switch::On))
        .since(Format::Two)
        .help("How far that operator modulates this one. From itself or a lower number, it is feedback.")
}

section!(FmMatrix {
    title: "FM matrix", short_title: "Op link", prefix: "osc#.op#.", copies: 2, members: OPERATORS, scope: Sound, module: Oscillator,
    in_use: IS_FM,
    pages: [
        page("1–3", [From1, From2, From3], Picture::Algorithm).led_by(Selector::Copy),
        page("4–6", [From4, From5, From6], Picture::Algorithm).led_by(Selector::Copy),
        page("Output", [Output, Fm::Matrix], Picture::Algorithm).led_by(Selector::Copy),
    ],
    rows: {
        From1 = from("from1", "From 1"), From2 = from("from2", "From 2"), From3 = from("from3", "From 3"),
        From4 = from("from4", "From 4"), From5 = from("from5", "From 5"), From6 = from("from6", "From 6"),
        Output = Row::amount("output", "Output", 1.0).in_later_copies(0.0).not_randomised()
            .only(when!(Fm::Matrix is Switch::On)).since(Format::Two)
            .help("How much of this operator is heard."),
    }
});

const fn pitch(key: &'static str, label: &'static str) -> Row {
    Row::number(key, label, -48.0, 48.0, 0.0).unit(Unit::Semitones).not_randomised().since(Format::Two)
}

const fn pace(key: &'static str, label: &'static str) -> Row {
    Row::number(key, label, 0.005, 30.0, 0.1)
        .unit(Unit::Seconds)
        .log()
        .since(Format::Two)
        .help("The speed on the way to the pitch of that number, as the time for an octave.")
}

section!(PitchEnvelope {
    title: "FM pitch envelope", short_title: "Pitch", prefix: "osc#.fm.", copies: 2, scope: Sound, module: Oscillator,
    in_use: IS_FM,
    pages: [
        page("Pitches", [Pitch1, Pitch2, Pitch3, Pitch4], Picture::PitchEnvelope),
        page("Times", [Time1, Time2, Time3, Time4], Picture::PitchEnvelope),
    ],
    rows: {
        Pitch1 = pitch("pitch1", "Pitch 1").help("The first pitch that a note moves to."),
        Pitch2 = pitch("pitch2", "Pitch 2").help("The second."),
        Pitch3 = pitch("pitch3", "Pitch 3").help("The pitch that it stays at while the key is held."),
        Pitch4 = pitch("pitch4", "Pitch 4").help("The pitch that it starts from, and returns to after the release."),
        Time1 = pace("pitch_time1", "Time 1"), Time2 = pace("pitch_time2", "Time 2"),
        Time3 = pace("pitch_time3", "Time 3"), Time4 = pace("pitch_time4", "Time 4"),
    }
});

impl OperatorEnvelope {
    pub const TIMES: [Self; 4] = [Self::Time1, Self::Time2, Self::Time3, Self::Time4];
    pub const LEVELS: [Self; 4] = [Self::Level1, Self::Level2, Self::Level3, Self::Level4];
}

impl FmMatrix {
    pub const FROM: [Self; OPERATORS] =
        [Self::From1, Self::From2, Self::From3, Self::From4, Self::From5, Self::From6];
}

impl PitchEnvelope {
    pub const TIMES: [Self; 4] = [Self::Time1, Self::Time2, Self::Time3, Self::Time4];
    pub const PITCHES: [Self; 4] = [Self::Pitch1, Self::Pitch2, Self::Pitch3, Self::Pitch4];
}
