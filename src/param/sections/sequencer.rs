//! The loop sequencer's share of a performance, and the settings of the transport.

use super::OutputPair;
use crate::param::{Format, InUse, Notation, Picture, Row, Unit};

pub const PATTERNS: usize = 16;

choices!(KeyTarget { Zones = "zones", Edited = "edited", });

section!(Sequencer {
    title: "Sequencer", short_title: "Time", prefix: "sequencer.", copies: 1, scope: Performance, module: Rig,
    in_use: InUse::Always,
    pages: [page("Time", [Tempo, Swing, Beats, Keys], Picture::Help), page("Patterns", [Pattern, Chain], Picture::Help)],
    rows: {
        Tempo = Row::number("tempo", "Tempo", 0.0, 400.0, 0.0).unit(Unit::Bpm).notation(Notation::Optional).since(Format::Two)
            .help("The performance's own tempo, from 20 up. At 0 the tempo is the arpeggiator's."),
        Swing = Row::amount("swing", "Swing", 0.0).since(Format::Two)
            .help("Delays every second sixteenth of the tracks by up to half a sixteenth; 0.67 gives triplets."),
        Beats = Row::whole("beats", "Beats", 1, 16, 4).since(Format::Two)
            .help("Quarter notes in a bar, for the click, the count-in and new tracks."),
        Keys = Row::choice::<KeyTarget>("keys", "Keys", KeyTarget::Zones as usize).since(Format::Two)
            .help("With `edited`, every channel plays only the part that is being edited, to record one track after another."),
        Pattern = Row::whole("pattern", "Pattern", 1, PATTERNS as i32, 1).since(Format::Two)
            .help("The pattern that is edited. With no chain it plays too, from the end of the one that is playing."),
        Chain = Row::switch("chain", "Chain", true).since(Format::Two).help("Whether the chain plays, if there is one."),
    }
});

choices!(ClickMode { Off = "off", Recording = "recording", Playing = "playing", });
choices!(TakePlace { Instrument = "instrument", Stick = "stick", });

const fn footswitch(key: &'static str, label: &'static str) -> Row {
    Row::whole(key, label, 0, 119, 0).notation(Notation::Optional).since(Format::Two)
}

section!(Transport {
    title: "Transport", short_title: "Transport", prefix: "transport.", copies: 1, scope: Settings, module: Rig,
    in_use: InUse::Always,
    pages: [
        page("Click", [CountIn, Click, ClickLevel, ClickPair], Picture::Help),
        page("Pedals", [RecordControl, PlayControl, StopControl, KeepControl], Picture::Help),
        page("Takes", [TakePlace, TakeControl], Picture::Help),
    ],
    rows: {
        CountIn = Row::whole("count_in", "Count-in", 0, 4, 1).since(Format::Two)
            .help("The bars of clicks before a recording that starts from a stop."),
        Click = Row::choice::<ClickMode>("click", "Click", ClickMode::Recording as usize).since(Format::Two)
            .help("When the click is heard, after the count-in."),
        ClickLevel = Row::number("click_level", "Level", -48.0, 0.0, -15.0).unit(Unit::Decibels).since(Format::Two)
            .help("The click's peak."),
        ClickPair = Row::choice::<OutputPair>("click_output", "Output", OutputPair::Main as usize).since(Format::Two)
            .help("The outputs that the click plays through, if the interface has them."),
        RecordControl = footswitch("record_cc", "Record CC").help("The footswitch for Record; 0 for none."),
        PlayControl = footswitch("play_cc", "Play CC").help("The footswitch for Play, which also pauses; 0 for none."),
        StopControl = footswitch("stop_cc", "Stop CC").help("The footswitch for Stop; 0 for none."),
        KeepControl = footswitch("keep_cc", "Keep CC").help("The footswitch that keeps what was just played; 0 for none."),
        TakePlace = Row::choice::<TakePlace>("take_to", "Record to", TakePlace::Instrument as usize).since(Format::Two)
            .help("Where the output is recorded."),
        TakeControl = footswitch("take_cc", "Take CC")
            .help("The footswitch that starts and ends a recording of the output; 0 for none."),
    }
});
