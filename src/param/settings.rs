//! Settings of the instrument itself: its tuning, how it changes program, its audio output and its panel.

use super::{FileKind, Row};

section!(TuningFiles("Scale", "tuning.", 1, Settings) {
    Scale = Row::file("scale", "Scale", "", FileKind::Scale).help("A Scala `.scl` file. With none, twelve equal steps."),
    Keymap = Row::file("keymap", "Keymap", "", FileKind::Keymap)
        .help("A Scala `.kbm` file. With none, note 60 plays the scale's first degree at 261.626 Hz."),
});

choices!(ProgramTarget { Off = "off", Library = "library", SetList = "set_list", });

section!(Programs("Programs", "programs.", 1, Settings) {
    Receive = Row::choice::<ProgramTarget>("receive", "Receive", ProgramTarget::SetList as usize)
        .help("What a program change chooses. `set_list` is a step of the open set list, or from the library if none is open."),
    NextControl = Row::whole("next_cc", "Next CC", 0, 119, 81).help("The footswitch that steps on through the set list; 0 for none."),
    PreviousControl = Row::whole("previous_cc", "Back CC", 0, 119, 80).help("The footswitch that steps back; 0 for none."),
});

choices!(Rate { Low = "44100", Usual = "48000", High = "96000", });
choices!(Buffer { Least = "32", Small = "64", Usual = "128", Large = "256", Most = "512", });
choices!(LaunchMode { Short = "short", Persistent = "persistent", });

section!(
    /// The command line's options come before these.
    Audio("Audio", "audio.", 1, Settings) {
    Device = Row::text("device", "Device", "").help("The ALSA device to play through. With none, the board's own."),
    Rate = Row::choice::<Rate>("rate", "Rate", Rate::Usual as usize).unit("Hz").help("The sample rate, from the next start."),
    Buffer = Row::choice::<Buffer>("buffer", "Buffer", Buffer::Usual as usize).unit("frames")
        .help("The length of a period, from the next start."),
    Launch = Row::choice::<LaunchMode>("launch", "Launch", LaunchMode::Short as usize)
        .help("Whether the GPU's kernel is launched for each block or stays resident, from the next start."),
});

choices!(Takeover { Scale = "scale", Pickup = "pickup", Jump = "jump", });

section!(Panel("Panel", "panel.", 1, Settings) {
    Takeover = Row::choice::<Takeover>("takeover", "Pots", Takeover::Scale as usize)
        .help("What a pot does when it is not where its value is: closes the gap, waits to cross it, or jumps."),
    Brightness = Row::number("brightness", "Bright", 0.05, 1.0, 0.8).help("The screen's backlight."),
    DimAfter = Row::whole("dim_after", "Dim after", 0, 3600, 300).unit("s").cubic().help("The idle time before the screen dims; 0 for never."),
});
