//! Settings for the audio output, the live input and the panel.

use crate::param::{Action, Format, InUse, Notation, Picture, Row, Unit};

choices!(Rate { Low = "44100", Usual = "48000", High = "96000", });
choices!(Buffer { Least = "32", Small = "64", Usual = "128", Large = "256", Most = "512", });
choices!(Periods {
    Two = "2", Three = "3", Four = "4", Six = "6", Eight = "8", Twelve = "12", Sixteen = "16", TwentyFour = "24",
    ThirtyTwo = "32", FortyEight = "48", SixtyFour = "64", NinetySix = "96", Most = "128",
});
choices!(Latency { Normal = "normal", Low = "low", });
choices!(LaunchMode { Short = "short", Persistent = "persistent", });

section!(
    /// Options on the command line override these.
    Audio {
    title: "Audio", short_title: "Audio", prefix: "audio.", copies: 1, scope: Settings, module: Settings,
    in_use: InUse::Always,
    pages: [
        page("Device", [Device, Rate, Buffer, Launch], Picture::Help),
        page("Latency", [Periods, Latency], Picture::Help),
        page("Outputs", [Pairs], Picture::Help),
    ],
    rows: {
        Device = Row::text("device", "Device", "").notation(Notation::AudioDevice)
            .help("The ALSA device to play through. With none, the board's own."),
        Rate = Row::choice::<Rate>("rate", "Rate", Rate::Usual as usize).unit(Unit::Hertz)
            .help("The sample rate, from the next start."),
        Buffer = Row::choice::<Buffer>("buffer", "Buffer", Buffer::Usual as usize).unit(Unit::Frames)
            .help("The length of a period, from the next start."),
        Launch = Row::choice::<LaunchMode>("launch", "Launch", LaunchMode::Short as usize)
            .help("Whether the GPU's kernel is launched for each block or stays resident, from the next start."),
        Periods = Row::choice::<Periods>("periods", "Periods", Periods::Two as usize).since(Format::Two)
            .help("The card's buffer, in periods. Longer is safer, and sounds later. After repeated xruns it grows by itself."),
        Pairs = Row::whole("pairs", "Pairs", 1, 16, 1).since(Format::Two)
            .help("How many pairs of outputs to ask the device for, so that parts can have their own."),
        Latency = Row::choice::<Latency>("latency", "Latency", Latency::Normal as usize).since(Format::Two)
            .help("Low is heard one block sooner, and leaves the GPU less time. From the next start."),
    }
});

section!(Capture {
    title: "Capture", short_title: "Capture", prefix: "capture.", copies: 1, scope: Settings, module: Settings,
    in_use: InUse::Always,
    pages: [page("Device", [Device, Gain], Picture::Input).with(Action::Record)],
    rows: {
        Device = Row::text("device", "Device", "").notation(Notation::AudioDevice)
            .help("The ALSA device of the live input. With none, the first USB card that can capture."),
        Gain = Row::number("gain", "Gain", -24.0, 36.0, 0.0).unit(Unit::Decibels).help("The live input's gain."),
    }
});

choices!(Takeover { Scale = "scale", Pickup = "pickup", Jump = "jump", });

section!(Panel {
    title: "Panel", short_title: "Panel", prefix: "panel.", copies: 1, scope: Settings, module: Settings,
    in_use: InUse::Always,
    pages: [page("Pots", [Takeover, Brightness, DimAfter], Picture::Help)],
    rows: {
        Takeover = Row::choice::<Takeover>("takeover", "Pots", Takeover::Scale as usize)
            .help("What a pot does when it is not where its value is: closes the gap, waits to cross it, or jumps."),
        Brightness = Row::number("brightness", "Bright", 0.05, 1.0, 0.8).help("The screen's backlight."),
        DimAfter = Row::whole("dim_after", "Dim after", 0, 3600, 300).unit(Unit::Seconds).cubic()
            .help("The idle time before the screen dims; 0 for never."),
    }
});
