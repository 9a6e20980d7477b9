//! `tutti params`: the parameter table.

use crate::param::{Kind, Param};
use anyhow::Result;
use serde_json::{Value, json};

#[derive(clap::Args)]
pub struct Options {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(options: &Options) -> Result<()> {
    if options.json {
        return super::print(format_args!("{:#}", Value::from_iter(Param::all().map(describe))));
    }
    let line = |param: Param| {
        format!("{:<26} {:<8} {:<28} {}", param.to_string(), default(param), range(param), param.row().help)
    };
    super::print(Param::all().map(line).collect::<Vec<_>>().join("\n"))
}

fn describe(param: Param) -> Value {
    let row = param.row();
    let mut entry = json!({ "id": param.to_string(), "unit": row.unit, "label": row.label, "help": row.help, "default": default(param) });
    match row.kind {
        Kind::Number { min, max } | Kind::Whole { min, max } => {
            for (key, value) in [("min", min), ("max", max), ("default", param.default())] {
                // Through text, so that 0.002 does not become 0.0020000000949949026.
                entry[key] = value.to_string().parse().expect("a finite number is JSON");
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
            format!("{min} to {max} {}", param.row().unit).trim_end().into()
        }
        Kind::Choice(names) => names.join(", "),
        Kind::Text(_) => "a name".into(),
    }
}
