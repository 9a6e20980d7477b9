//! What moves other parameters: envelopes, LFOs and macros.

use super::{Division, Param, Row};

section!(Env("Envelope", "env#.", 6, Sound) {
    Attack = Row::number("attack", "Attack", 0.0, 30.0, 0.0).unit("s").cubic().help("The time to reach full level."),
    Decay = Row::number("decay", "Decay", 0.0, 60.0, 1.0).unit("s").cubic().help("The time to come within 0.1% of the sustain level."),
    Sustain = Row::amount("sustain", "Sustain", 0.0).help("The level while the key is held."),
    Release = Row::number("release", "Release", 0.0, 60.0, 1.0).unit("s").cubic().help("The time to fall to 0.1%."),
    AttackCurve = Row::bipolar("attack_curve", "Att curve", 0.0).help("0 is straight, 1 starts fast and -1 starts slowly."),
    DecayCurve = Row::bipolar("decay_curve", "Dec curve", 1.0).help("0 is straight, 1 exponential and -1 starts slowly."),
    ReleaseCurve = Row::bipolar("release_curve", "Rel curve", 1.0).help("0 is straight, 1 exponential and -1 starts slowly."),
    Loop = Row::switch("loop", "Loop", false).help("Repeats attack, hold and decay while the key is held."),
    Delay = Row::number("delay", "Delay", 0.0, 30.0, 0.0).unit("s").cubic().help("The wait before the attack."),
    Hold = Row::number("hold", "Hold", 0.0, 30.0, 0.0).unit("s").cubic().help("The time at full level, between attack and decay."),
    Level = Row::amount("level", "Level", 1.0).help("Scales the whole envelope."),
    Velocity = Row::amount("velocity", "Velocity", 0.0).help("How much softer keys shrink the envelope."),
});

choices!(LfoShape {
    Sine = "sine", Triangle = "triangle", Ramp = "ramp", Saw = "saw", Square = "square",
    Random = "random", Wander = "wander", Steps = "steps",
});
choices!(LfoMode { Voice = "voice", Scattered = "scattered", Shared = "shared", Once = "once", });
choices!(Polarity { Bipolar = "bipolar", Unipolar = "unipolar", });

section!(Lfo("LFO", "lfo#.", 6, Sound) {
    Shape = Row::choice::<LfoShape>("shape", "Shape", LfoShape::Sine as usize)
        .help("`ramp` rises and `saw` falls; `random`, `wander` and `steps` take a new value each period."),
    Rate = Row::number("rate", "Rate", 0.01, 50.0, 1.0).unit("Hz").log().help("Periods a second, when it is not synced."),
    Sync = Row::switch("sync", "Sync", false).help("Takes the period from the tempo."),
    Division = Row::choice::<Division>("division", "Division", Division::Quarter as usize).help("The period, when it is synced."),
    Mode = Row::choice::<LfoMode>("mode", "Mode", LfoMode::Voice as usize)
        .help("Starts with each note, starts anywhere in each note, is one for all notes, or runs once and stays."),
    Phase = Row::amount("phase", "Phase", 0.0).help("Shifts it by up to one period."),
    Delay = Row::number("delay", "Delay", 0.0, 30.0, 0.0).unit("s").cubic().help("The wait, in each note, before it fades in."),
    Fade = Row::number("fade", "Fade in", 0.0, 30.0, 0.0).unit("s").cubic().help("The time that it takes to fade in."),
    Level = Row::amount("level", "Level", 1.0).help("Scales the LFO."),
    Polarity = Row::choice::<Polarity>("polarity", "Polarity", Polarity::Bipolar as usize).help("From -1 to 1, or from 0 to 1."),
    Smooth = Row::amount("smooth", "Smooth", 0.0).help("Rounds its edges: a lag of up to a quarter of the period."),
    Steps = Row::whole("steps", "Steps", 1, 16, 16).help("How many steps the shape `steps` has."),
});

const fn step(key: &'static str, label: &'static str) -> Row {
    Row::bipolar(key, label, 0.0).unmodulated().help("One value of the shape `steps`.")
}

section!(LfoSteps("LFO steps", "lfo#.", 6, Sound) {
    Step1 = step("step1", "Step 1"), Step2 = step("step2", "Step 2"), Step3 = step("step3", "Step 3"), Step4 = step("step4", "Step 4"),
    Step5 = step("step5", "Step 5"), Step6 = step("step6", "Step 6"), Step7 = step("step7", "Step 7"), Step8 = step("step8", "Step 8"),
    Step9 = step("step9", "Step 9"), Step10 = step("step10", "Step 10"), Step11 = step("step11", "Step 11"), Step12 = step("step12", "Step 12"),
    Step13 = step("step13", "Step 13"), Step14 = step("step14", "Step 14"), Step15 = step("step15", "Step 15"), Step16 = step("step16", "Step 16"),
});

impl LfoSteps {
    /// Both count from 0.
    pub fn step(lfo: usize, step: usize) -> Param {
        use LfoSteps::*;
        const STEPS: [LfoSteps; 16] = [
            Step1, Step2, Step3, Step4, Step5, Step6, Step7, Step8, Step9, Step10, Step11, Step12, Step13,
            Step14, Step15, Step16,
        ];
        STEPS[step].of(lfo)
    }
}

section!(Macro("Macro", "macro#.", 8, Sound) {
    Value = Row::amount("value", "Value", 0.0).unmodulated().help("The macro's position. Routes say what it does."),
    Name = Row::text("name", "Name", "").help("What the screen calls it."),
});
