//! `tutti sounds`: what is in the library, with the program numbers.

use super::sound_options::LibraryOptions;
use crate::sound::{Collection, Entry};
use anyhow::Result;
use serde_json::{Value, json};

#[derive(clap::Args)]
pub struct Options {
    /// List the performances instead
    #[arg(long)]
    performances: bool,
    /// List the set lists instead
    #[arg(long, conflicts_with = "performances")]
    set_lists: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    data: LibraryOptions,
}

pub fn run(options: &Options) -> Result<()> {
    options.data.check()?;
    let collection = match options {
        Options { performances: true, .. } => Collection::Performances,
        Options { set_lists: true, .. } => Collection::SetLists,
        _ => Collection::Sounds,
    };
    let library = options.data.library();
    library.entries(collection).iter().filter_map(|entry| entry.problem.as_ref()).for_each(super::say);
    let entries = library.entries(collection).iter().filter(|entry| entry.problem.is_none());
    if options.json {
        return super::print(format_args!("{:#}", Value::from_iter(entries.map(describe))));
    }
    let digits = library
        .entries(collection)
        .iter()
        .filter_map(Entry::midi_program)
        .max()
        .map_or(0, |last| last.to_string().len());
    entries.map(|entry| line(entry, digits.max(5))).try_for_each(super::print)
}

fn describe(entry: &Entry) -> Value {
    json!({
        "name": entry.name,
        "category": entry.category,
        "engines": entry.engines,
        "imported_from": Some(&entry.imported_from).filter(|title| !title.is_empty()),
        "program": entry.midi_program(),
        "factory": entry.is_factory(),
        "favourite": entry.is_favourite,
    })
}

fn line(entry: &Entry, width: usize) -> String {
    let program = entry.midi_program().map(|program| program.to_string()).unwrap_or_default();
    format!(
        "{program:>width$} {} {:<12} {}",
        if entry.is_favourite { '*' } else { ' ' },
        entry.category,
        entry.name
    )
}
