//! `tutti params`: the parameter table.

use crate::param::{Kind, Notation, NrpnTable, Param, SECTIONS, Scope};
use anyhow::Result;
use serde_json::{Value, json};

#[derive(clap::Args)]
pub struct Options {
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Print the manual's reference page
    #[arg(long, conflicts_with = "json")]
    markdown: bool,
    /// Print the MIDI implementation chart
    #[arg(long, conflicts_with_all = ["json", "markdown"])]
    midi: bool,
}

pub fn run(options: &Options) -> Result<()> {
    if options.json {
        return super::print(format_args!("{:#}", Value::from_iter(Param::all().map(describe))));
    }
    if options.markdown {
        return super::print(reference());
    }
    if options.midi {
        return super::print(super::midi_chart::page());
    }
    let line = |param: Param| {
        format!("{:<26} {:<8} {:<28} {}", param.to_string(), default(param), range(param), param.row().help)
    };
    super::print(Param::all().map(line).collect::<Vec<_>>().join("\n"))
}

fn reference() -> String {
    let mut page = String::from(
        "# Parameters\n\nWritten by `make docs` from the parameter table. `tutti params --json` lists the same for scripts.\n\
         In an id, `#` is the copy's number, from 1. A dot marks a target of the modulation matrix.",
    );
    for section in SECTIONS {
        let stored_in = match section.scope {
            Scope::Sound => "the sound",
            Scope::Performance => "the performance",
            Scope::Settings => "the settings",
        };
        let copies = match (section.copies, section.members) {
            (1, _) => String::new(),
            (copies, 1) => format!("{copies} copies. "),
            (copies, members) => format!("{} times {members} copies. ", copies / members),
        };
        page += &format!(
            "\n\n## {}\n\n{copies}Stored in {stored_in}.\n\n| Id | Range | Default | Meaning |\n|---|---|---|---|",
            section.title
        );
        for (param, in_last_copy) in section.params(0).zip(section.params(section.copies - 1)) {
            let (row, first) = (param.row(), default(param));
            let later = Some(default(in_last_copy)).filter(|later| *later != first);
            let defaults = later.map_or(first.clone(), |later| format!("{first}, then {later}"));
            let dot = if row.is_target && section.scope == Scope::Sound { " •" } else { "" };
            page += &format!(
                "\n| `{}{}`{dot} | {} | {defaults} | {} |",
                section.prefix,
                row.key,
                range(param),
                row.help
            );
        }
    }
    page
}

fn describe(param: Param) -> Value {
    let row = param.row();
    let mut entry = json!({ "id": param.to_string(), "unit": row.unit.name(), "label": row.label, "help": row.help, "default": default(param) });
    NrpnTable::get().number(param).into_iter().for_each(|number| entry["nrpn"] = number.into());
    match row.kind {
        Kind::Number { min, max } | Kind::Whole { min, max } => {
            for (key, value) in [("min", min), ("max", max), ("default", param.default())] {
                entry[key] = super::json_number(value);
            }
        }
        Kind::Choice(names) => entry["choices"] = json!(names),
        Kind::Text(_) => {}
    }
    entry
}

fn default(param: Param) -> String {
    match param.row().kind {
        Kind::Number { .. } | Kind::Whole { .. } => param.default().to_string(),
        Kind::Choice(names) => names[param.default() as usize].into(),
        Kind::Text(default) => default.into(),
    }
}

fn range(param: Param) -> String {
    match param.row().kind {
        Kind::Number { min, max } | Kind::Whole { min, max } => {
            format!("{min} to {max} {}", param.row().unit.name()).trim_end().into()
        }
        Kind::Choice(_) if param.row().notation == Notation::RouteTarget => "a parameter's id".into(),
        Kind::Choice(names) => names.join(", "),
        Kind::Text(_) => "a name".into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::param::Format;
    use std::collections::HashMap;

    #[test]
    fn the_manual_has_the_current_reference() {
        let page = include_str!("../../docs/parameters.md");
        assert!(page.trim_end() == reference(), "run `make docs`");
    }

    #[test]
    fn the_first_release_keeps_its_parameters_and_all_that_is_newer_says_so() {
        let listed = include_str!("../../tests/fixtures/release-0.1/parameters.tsv").lines();
        let mut released: HashMap<_, _> = listed.map(|line| line.split_once('\t').unwrap()).collect();
        for param in SECTIONS.iter().flat_map(|section| section.params(0)) {
            let (row, id) = (param.row(), format!("{}{}", param.section().prefix, param.row().key));
            let then = released.remove(id.as_str()).map(|rest| rest.split_once('\t').unwrap());
            assert_eq!(then.is_some(), row.format == Format::One, "{id}: see `Row::since`");
            let Some((range_then, defaults_then)) = then else { continue };
            let range_now = match (row.kind, row.choices_in_format_1) {
                (Kind::Choice(names), Some(count)) => names[..count.into()].join(", "),
                _ => range(param),
            };
            assert_eq!(range_now, range_then, "{id}: see `Row::had_choices`");
            assert_eq!(defaults_then.split(", then ").next().unwrap(), default(param), "{id}");
        }
        assert_eq!(released, HashMap::new());
    }
}
