//! A part's effects, in the order of the signal, and the master EQ. An effect is off while its mix is 0.

use super::{Division, Row};

choices!(DriveShape { Soft = "soft", Tube = "tube", Hard = "hard", Fold = "fold", });

const fn mix() -> Row {
    Row::amount("mix", "Mix", 0.0).help("From off to the effect alone.")
}

section!(Drive("Drive", "drive.", 1, Sound) {
    Mix = mix(),
    Gain = Row::number("gain", "Gain", 0.0, 42.0, 18.0).unit("dB").help("How hard it is driven. A single note keeps about its level."),
    Shape = Row::choice::<DriveShape>("shape", "Shape", DriveShape::Soft as usize)
        .help("`tube` is lopsided and adds even harmonics; `fold` turns peaks back."),
    Tone = Row::number("tone", "Tone", 500.0, 20000.0, 20000.0).unit("Hz").log().help("A gentle low-pass after it."),
});

const fn band_gain(key: &'static str, label: &'static str) -> Row {
    Row::number(key, label, -18.0, 18.0, 0.0).unit("dB")
}

const LOW: Row = band_gain("low", "Low").help("The low shelf's gain.");
const MID: Row = band_gain("mid", "Mid").help("The bell's gain.");
const HIGH: Row = band_gain("high", "High").help("The high shelf's gain.");
const MID_FREQUENCY: Row =
    Row::number("mid_freq", "Mid freq", 80.0, 12000.0, 1000.0).unit("Hz").log().help("The bell's centre.");
const LOW_FREQUENCY: Row = Row::number("low_freq", "Low freq", 30.0, 1000.0, 150.0)
    .unit("Hz")
    .log()
    .help("Where the low shelf has half its gain.");
const MID_Q: Row = Row::number("mid_q", "Mid Q", 0.3, 8.0, 0.7).log().help("How narrow the bell is.");
const HIGH_FREQUENCY: Row = Row::number("high_freq", "High freq", 1000.0, 16000.0, 5000.0)
    .unit("Hz")
    .log()
    .help("Where the high shelf has half its gain.");

section!(Equalizer("EQ", "eq.", 1, Sound) {
    Low = LOW, Mid = MID, High = HIGH, MidFrequency = MID_FREQUENCY,
    LowFrequency = LOW_FREQUENCY, MidQ = MID_Q, HighFrequency = HIGH_FREQUENCY,
});

section!(MasterEq("Master EQ", "master.eq.", 1, Settings) {
    Low = LOW, Mid = MID, High = HIGH, MidFrequency = MID_FREQUENCY,
    LowFrequency = LOW_FREQUENCY, MidQ = MID_Q, HighFrequency = HIGH_FREQUENCY,
});

section!(Chorus("Chorus", "chorus.", 1, Sound) {
    Mix = mix(),
    Rate = Row::number("rate", "Rate", 0.02, 10.0, 0.6).unit("Hz").log().help("How fast its three copies sway."),
    Depth = Row::amount("depth", "Depth", 0.3).help("How far they sway: up to half their delay either way."),
    Delay = Row::number("delay", "Delay", 0.0005, 0.03, 0.012).unit("s").log().help("Their mean delay. Under 3 ms it is a flanger."),
    Feedback = Row::number("feedback", "Feedback", -0.9, 0.9, 0.0).help("How much of the first copy goes round again."),
    Spread = Row::amount("spread", "Spread", 1.0).help("How far the right side sways out of step with the left."),
});

section!(Phaser("Phaser", "phaser.", 1, Sound) {
    Mix = Row::amount("mix", "Mix", 0.0).help("From off to the deepest notches."),
    Rate = Row::number("rate", "Rate", 0.02, 10.0, 0.3).unit("Hz").log().help("How fast the notches sweep."),
    Depth = Row::amount("depth", "Depth", 0.5).help("How far they sweep: up to three octaves either way."),
    Centre = Row::number("centre", "Centre", 80.0, 8000.0, 800.0).unit("Hz").log().help("The middle of the three notches."),
    Feedback = Row::number("feedback", "Feedback", -0.9, 0.9, 0.3).help("Sharpens the peaks between the notches."),
    Spread = Row::amount("spread", "Spread", 0.5).help("How far the right side sweeps out of step with the left."),
});

section!(Delay("Delay", "delay.", 1, Sound) {
    Mix = Row::amount("mix", "Mix", 0.0).help("From off, through echoes as loud as the sound at 0.5, to echoes alone."),
    Division = Row::choice::<Division>("division", "Division", Division::DottedEighth as usize)
        .help("The time between echoes, when it is synced. One over 4 s is halved until it fits."),
    Feedback = Row::number("feedback", "Feedback", 0.0, 0.95, 0.35).help("Each echo's level against the one before."),
    PingPong = Row::amount("ping_pong", "Ping-pong", 0.0).help("How far echoes go left and right in turn."),
    Sync = Row::switch("sync", "Sync", true).help("Takes the time from the tempo."),
    Time = Row::number("time", "Time", 0.005, 4.0, 0.375).unit("s").log().help("The time between echoes, when it is not synced."),
    LowCut = Row::number("low_cut", "Low cut", 20.0, 2000.0, 100.0).unit("Hz").log().help("Thins each echo below this."),
    HighCut = Row::number("high_cut", "High cut", 500.0, 20000.0, 6000.0).unit("Hz").log().help("Dulls each echo above this."),
});

section!(Compressor("Compressor", "compressor.", 1, Sound) {
    Mix = mix(),
    Threshold = Row::number("threshold", "Threshold", -60.0, 0.0, -24.0).unit("dB").help("The peak level above which it acts."),
    Ratio = Row::number("ratio", "Ratio", 1.0, 20.0, 4.0).log().help("The rise in level, above the threshold, that becomes 1 dB."),
    Makeup = Row::number("makeup", "Makeup", 0.0, 24.0, 0.0).unit("dB").help("The gain after it."),
    Attack = Row::number("attack", "Attack", 0.0002, 0.2, 0.01).unit("s").log().help("The time constant with which it turns down."),
    Release = Row::number("release", "Release", 0.01, 2.0, 0.15).unit("s").log().help("The time constant with which it recovers."),
});
