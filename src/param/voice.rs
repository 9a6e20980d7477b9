//! How keys become voices, and the amp.

use super::Row;

choices!(VoiceMode { Poly = "poly", Mono = "mono", Legato = "legato", });
choices!(KeyPriority { Last = "last", Low = "low", High = "high", });
choices!(GlideMode { Always = "always", Legato = "legato", });

section!(Voicing("Voice", "", 1, Sound) {
    Voices = Row::whole("voices", "Voices", 1, 128, 128).log().help("The most notes that sound at once."),
    Mode = Row::choice::<VoiceMode>("mode", "Mode", VoiceMode::Poly as usize)
        .help("`mono` plays one note at a time; `legato` too, and overlapping keys do not restart its envelopes."),
    Priority = Row::choice::<KeyPriority>("priority", "Priority", KeyPriority::Last as usize)
        .help("Which of several keys sounds, when only one can."),
    BendRange = Row::whole("bend_range", "Bend", 0, 48, 2).unit("semitones").help("The pitch bend's reach either way."),
    Glide = Row::number("glide", "Glide", 0.0, 10.0, 0.0).unit("s").cubic().help("The time to slide from the last note's pitch."),
    GlideMode = Row::choice::<GlideMode>("glide_mode", "Glide on", GlideMode::Always as usize)
        .help("Whether every note glides, or only one that overlaps the last."),
    Pitch = Row::number("pitch", "Pitch", -48.0, 48.0, 0.0).unit("semitones").help("Moves the whole voice: the target for sweeps."),
    Fine = Row::number("fine", "Fine", -100.0, 100.0, 0.0).unit("cents").help("Moves the whole voice: the target for vibrato."),
});

section!(Amp("Amp", "amp.", 1, Sound) {
    Attack = Row::number("attack", "Attack", 0.0, 30.0, 0.002).unit("s").cubic().help("The time to reach full level."),
    Decay = Row::number("decay", "Decay", 0.0, 60.0, 1.0).unit("s").cubic().help("The time to come within 60 dB of the sustain level."),
    Sustain = Row::amount("sustain", "Sustain", 1.0).help("The level while the key is held."),
    Release = Row::number("release", "Release", 0.0, 60.0, 0.02).unit("s").cubic().help("The time to fall by 60 dB."),
    Level = Row::number("level", "Level", -60.0, 18.0, 0.0).unit("dB").help("The voice's gain."),
    Velocity = Row::amount("velocity", "Velocity", 1.0).help("How much softer keys are quieter. At 1, half the velocity is 12 dB less."),
    Pan = Row::bipolar("pan", "Pan", 0.0).help("The voice's place, from left to right."),
    PanSpread = Row::amount("pan_spread", "Scatter", 0.0).help("How far notes are placed to the left and right in turn."),
    AttackCurve = Row::bipolar("attack_curve", "Att curve", 0.0).help("0 is straight, 1 starts fast and -1 starts slowly."),
    DecayCurve = Row::bipolar("decay_curve", "Dec curve", 1.0).help("0 is straight, 1 exponential and -1 starts slowly."),
    ReleaseCurve = Row::bipolar("release_curve", "Rel curve", 1.0).help("0 is straight, 1 exponential and -1 starts slowly."),
    Hold = Row::number("hold", "Hold", 0.0, 30.0, 0.0).unit("s").cubic().help("The time at full level, between attack and decay."),
});
