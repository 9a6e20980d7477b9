//! The sources beside the two oscillators: the sub oscillator, noise and the live input.

use crate::param::{Action, Format, InUse, Picture, Row, Unit};

choices!(
    /// Each is also the name of a factory table.
    SubWave { Sine = "sine", Triangle = "triangle", Square = "square", Saw = "saw", }
);

section!(Sub {
    title: "Sub", short_title: "Sub", prefix: "sub.", copies: 1, scope: Sound, module: ExtraSource,
    in_use: InUse::UnlessOff(Sub::Level.id()),
    pages: [page("Level", [Level, Wave, Octave], Picture::Output)],
    rows: {
        Level = Row::amount("level", "Level", 0.0).not_randomised()
            .help("The gain of one plain oscillator below the note."),
        Wave = Row::choice::<SubWave>("wave", "Wave", 0).help("Its waveform."),
        Octave = Row::whole("octave", "Octave", -2, 0, -1).help("Its octave."),
    }
});

section!(Noise {
    title: "Noise", short_title: "Noise", prefix: "noise.", copies: 1, scope: Sound, module: ExtraSource,
    in_use: InUse::UnlessOff(Noise::Level.id()),
    pages: [page("Level", [Level, Color, Spread], Picture::Spectrum)],
    rows: {
        Level = Row::amount("level", "Level", 0.0).not_randomised()
            .help("The gain of each voice's noise."),
        Color = Row::amount("color", "Color", 0.0).help("0 is white, 0.5 pink and 1 brown."),
        Spread = Row::amount("spread", "Spread", 1.0).help("Its stereo width."),
    }
});

section!(Input {
    title: "Input", short_title: "Input", prefix: "input.", copies: 1, scope: Sound, module: ExtraSource,
    in_use: InUse::Always,
    pages: [
        page("Level", [Level, Reverb], Picture::Input).with(Action::Record),
        page("Vocoder", [Vocoder, VocoderFormant, VocoderRelease, VocoderGain], Picture::Input),
    ],
    rows: {
        Level = Row::amount("level", "Level", 0.0).not_randomised()
            .help("The live input in each voice, beside the oscillators: it passes the filters and can drive the body."),
        Reverb = Row::amount("reverb", "Reverb", 0.0).help("The live input sent to the reverb, with no key held."),
        Vocoder = Row::amount("vocoder", "Vocoder", 0.0).since(Format::Two).not_randomised()
            .help("From the sound as it is to the sound as the live input speaks it."),
        VocoderFormant = Row::number("vocoder_formant", "Formant", -12.0, 12.0, 0.0).unit(Unit::Semitones).since(Format::Two)
            .not_randomised().help("Makes the vocoder's speaker larger or smaller."),
        VocoderRelease = Row::number("vocoder_release", "Release", 0.01, 2.0, 0.03).unit(Unit::Seconds).log().since(Format::Two)
            .not_randomised().help("How slowly the vocoder follows the input down. Short is clear, and long smears the words."),
        VocoderGain = Row::number("vocoder_gain", "Gain", -24.0, 24.0, 0.0).unit(Unit::Decibels).since(Format::Two)
            .help("At 0 dB, an input at -20 dB leaves the vocoded sound about as loud as it was."),
    }
});
