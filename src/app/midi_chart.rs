//! The MIDI implementation chart, for `tutti params --midi`. Its numbers come from the tables that the instrument uses.

use crate::midi::cc;
use crate::param::{NrpnTable, Param, Programs, SECTIONS};

/// Each function, with what is sent of it and what is recognised.
const FUNCTIONS: [[&str; 3]; 16] = [
    ["Channels", "1 to 16", "1 to 16, or all; MPE"],
    ["Modes", "no", "3 and 4, for each channel"],
    ["Notes", "0 to 127", "0 to 127"],
    ["Velocity", "note on; note off by thru", "note on and note off"],
    ["Key pressure", "by thru", "yes"],
    ["Channel pressure", "yes", "yes"],
    ["Pitch bend", "yes", "yes"],
    ["Program change", "yes, with its bank", "yes, with its bank"],
    ["RPN", "by thru", "0 to 4, and 6"],
    ["NRPN", "with `midi.send_nrpn`", "by data entry, not by increment"],
    ["System exclusive", "identity, tuning, state", "the same, resets, master controls, DX7 voices"],
    ["Song position", "with `midi.send_clock`", "yes"],
    ["Clock, start, continue, stop", "with `midi.send_clock`", "yes"],
    ["Song select, tune request, time code", "no", "no"],
    ["Active sensing", "no", "yes"],
    ["System reset", "no", "yes"],
];

pub fn page() -> String {
    let row = |cells: &[&str]| format!("| {} |\n", cells.join(" | "));
    let table = |heads: &[&str]| row(heads) + &"|---".repeat(heads.len()) + "|\n";
    let mut page = String::from(
        "# MIDI implementation chart\n\nWritten by `make docs` from the parameter table. [MIDI](midi.md) has the details.\n\n",
    );
    page += &table(&["Function", "Sent", "Recognised"]);
    page.extend(FUNCTIONS.map(|cells| row(&cells)));
    page += &format!("\n## Controllers\n\n{}", table(&["CC", "Does"]));
    page.extend(controllers().into_iter().map(|(numbers, does)| row(&[&numbers, does])));
    page += "\n## NRPNs\n\nThe numbers never change. CC 99 is the number divided by 128, and CC 98 the remainder. Each is that of a section's \
             first copy:\nadd one for each further copy, so `osc2.op1` is six after `osc1.op1`. [Using a DAW](daw.md#automation) has the values.\n\n";
    page += &table(&["Section", "Copies", "Numbers"]);
    for section in SECTIONS {
        let numbered = section
            .params(0)
            .filter_map(|param| Some(format!("{} `{param}`", NrpnTable::get().number(param)?)));
        let numbers = numbered.collect::<Vec<_>>().join(", ");
        page.extend(
            (!numbers.is_empty()).then(|| row(&[section.title, &section.copies.to_string(), &numbers])),
        );
    }
    page.trim_end().into()
}

fn controllers() -> Vec<(String, &'static str)> {
    let list = |numbers: &[u8]| numbers.iter().map(u8::to_string).collect::<Vec<_>>().join(", ");
    let span = |first: u8, last: u8| format!("{first} to {last}");
    let steps =
        [Programs::PreviousControl, Programs::NextControl].map(|row| Param::from(row).default() as u8);
    vec![
        (list(&[cc::BANK, cc::BANK_FINE]), "bank"),
        (list(&[cc::WHEEL, cc::BREATH, cc::FOOT, cc::TIMBRE]), "wheel, breath, foot, timbre"),
        (
            list(&[cc::PORTAMENTO_TIME, cc::PORTAMENTO, cc::PORTAMENTO_SOURCE]),
            "portamento: time, switch, source",
        ),
        (list(&[cc::DATA, cc::DATA_FINE, cc::DATA_UP, cc::DATA_DOWN]), "data entry, increment, decrement"),
        (list(&[cc::VOLUME, cc::PAN, cc::EXPRESSION]), "volume, pan, expression"),
        (span(cc::MACROS.start, cc::MACROS.end - 1), "macros, which are sent too"),
        (list(&[cc::SUSTAIN, cc::SOSTENUTO, cc::SOFT]), "sustain, sostenuto, soft"),
        (list(&steps), "back and next in the set list, unless the settings name others"),
        (span(cc::NRPN_FINE, cc::RPN), "NRPN, RPN"),
        (list(&[cc::ALL_SOUND_OFF, cc::RESET_CONTROLLERS]), "all sound off, reset all controllers"),
        (span(cc::ALL_NOTES_OFF, cc::POLY), "all notes off, modes"),
    ]
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_manual_has_the_chart_as_it_is_now() {
        assert!(include_str!("../../docs/midi-chart.md").trim_end() == super::page(), "run `make docs`");
    }
}
