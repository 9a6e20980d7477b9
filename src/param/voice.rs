//! How keys become voices, and the amp.

use super::Row;

section!(Voicing("Voice", "", 1, Sound) {
    Voices = Row::whole("voices", "Voices", 1, 128, 128).log().help("The most notes that sound at once."),
    BendRange = Row::whole("bend_range", "Bend", 0, 48, 2).unit("semitones").help("The pitch bend's reach either way."),
});

section!(Amp("Amp", "amp.", 1, Sound) {
    Attack = Row::number("attack", "Attack", 0.0, 30.0, 0.002).unit("s").cubic().help("The time to reach full level."),
    Decay = Row::number("decay", "Decay", 0.0, 60.0, 1.0).unit("s").cubic().help("The time to come within 60 dB of the sustain level."),
    Sustain = Row::amount("sustain", "Sustain", 1.0).help("The level while the key is held."),
    Release = Row::number("release", "Release", 0.0, 60.0, 0.02).unit("s").cubic().help("The time to fall by 60 dB."),
    Level = Row::number("level", "Level", -60.0, 18.0, 0.0).unit("dB").help("The voice's gain."),
    Velocity = Row::amount("velocity", "Velocity", 1.0).help("How much softer keys are quieter. At 1, half the velocity is 12 dB less."),
});
