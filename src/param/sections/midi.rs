//! Settings for MIDI, MPE and program changes.

use crate::param::{Action, Format, InUse, Picture, Row, Unit};

choices!(VelocityCurve {
    Softer = "softer", Soft = "soft", Linear = "linear", Hard = "hard", Harder = "harder", Fixed = "fixed",
});
choices!(ClockSource { Auto = "auto", Internal = "internal", External = "external", });

section!(Midi {
    title: "MIDI", short_title: "MIDI", prefix: "midi.", copies: 1, scope: Settings, module: Settings,
    in_use: InUse::Always,
    pages: [
        page("Touch", [VelocityCurve, Clock, ReceiveMacros, SendMacros], Picture::Help),
        page("Rig", [SendClock, ReceiveNrpn, SendNrpn], Picture::Help).with(Action::SendState),
    ],
    rows: {
        VelocityCurve = Row::choice::<VelocityCurve>("velocity_curve", "Touch", VelocityCurve::Linear as usize)
            .help("`soft` suits a light touch and `hard` a heavy one; `fixed` plays every key at 100."),
        Clock = Row::choice::<ClockSource>("clock", "Clock", ClockSource::Auto as usize)
            .help("Where the tempo comes from. `auto` follows MIDI clock while there is one."),
        ReceiveMacros = Row::switch("receive_macros", "Macro in", true).help("Whether CC 16 to 23 move the macros."),
        SendMacros = Row::switch("send_macros", "Macro out", true)
            .help("Whether a macro's moves are sent as CC 16 to 23."),
        SendClock = Row::switch("send_clock", "Clock out", false).since(Format::Two)
            .help("Whether clock, start, stop and position are sent."),
        ReceiveNrpn = Row::switch("receive_nrpn", "NRPN in", true).since(Format::Two).help("Whether NRPNs move parameters."),
        SendNrpn = Row::switch("send_nrpn", "NRPN out", false).since(Format::Two)
            .help("Whether edits are sent as NRPNs, for a DAW to record."),
    }
});

section!(Mpe {
    title: "MPE", short_title: "MPE", prefix: "mpe.", copies: 1, scope: Settings, module: Settings,
    in_use: InUse::Always,
    pages: [page("Lower", [Lower, Upper, BendRange], Picture::Help)],
    rows: {
        Lower = Row::whole("lower", "Lower", 0, 15, 0)
            .help("The lower zone's member channels, for a controller that does not announce them."),
        Upper = Row::whole("upper", "Upper", 0, 15, 0).help("The same for the upper zone."),
        BendRange = Row::whole("bend_range", "Bend", 0, 96, 48).unit(Unit::Semitones)
            .help("The reach of each note's own bend in those zones."),
    }
});

choices!(ProgramTarget { Off = "off", Library = "library", SetList = "set_list", });

section!(Programs {
    title: "Programs", short_title: "Programs", prefix: "programs.", copies: 1, scope: Settings, module: Settings,
    in_use: InUse::Always,
    pages: [page("Receive", [Receive, NextControl, PreviousControl], Picture::Help)],
    rows: {
        Receive = Row::choice::<ProgramTarget>("receive", "Receive", ProgramTarget::SetList as usize)
            .help("What a program change chooses. `set_list` is a step of the open set list, or from the library if none is open."),
        NextControl = Row::whole("next_cc", "Next CC", 0, 119, 81)
            .help("The footswitch that steps on through the set list; 0 for none."),
        PreviousControl = Row::whole("previous_cc", "Back CC", 0, 119, 80)
            .help("The footswitch that steps back; 0 for none."),
    }
});
