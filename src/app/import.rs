//! `tutti import`: adds a file to the library, as the panel's Import does.

use super::sound_options::LibraryOptions;
use crate::param::Framing;
use crate::sound::{self, Entry, Library};
use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

const PROGRESS_STEPS: u64 = 1000;

#[derive(clap::Args)]
pub struct Options {
    /// An instrument (.sf2, .sfz, a .zip of those, or a folder of samples), a DX7 bank (.syx), a sound, a recording, a table, a tuning or a MIDI file
    file: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    data: LibraryOptions,
}

pub fn run(options: &Options) -> Result<()> {
    options.data.check()?;
    let (mut library, path) = (options.data.library(), &options.file);
    path.metadata().with_context(|| format!("{}: cannot open it", path.display()))?;
    let added = match sound::likely_kind(path) {
        _ if sound::makes_sounds(path) => bank(&mut library, path)?,
        Some(kind) => vec![json!({ "name": library.import(kind, path, Framing::Auto)? })],
        None => {
            sound::ensure_extension(path, None)?;
            let item = library.import_item(path)?;
            library.find(item.collection(), item.name()).map(describe).into_iter().collect()
        }
    };
    if options.json {
        return super::print(format_args!("{:#}", Value::from(added)));
    }
    added.iter().try_for_each(|one| {
        let program = one["program"].as_u64().map(|program| program.to_string()).unwrap_or_default();
        super::print(format_args!("{program:>5} {}", one["name"].as_str().unwrap_or_default()))
    })
}

fn describe(entry: &Entry) -> Value {
    json!({ "name": entry.name, "program": entry.midi_program() })
}

fn bank(library: &mut Library, path: &Path) -> Result<Vec<Value>> {
    // It draws only on a terminal.
    let progress = ProgressBar::new(PROGRESS_STEPS)
        .with_style(ProgressStyle::with_template("{wide_bar} {percent:>3}%")?);
    let report = |share: f32| progress.set_position((share * PROGRESS_STEPS as f32) as u64);
    // Whoever runs the command can read any file anyway.
    let imported = library.import_bank(path, Path::new("/"), &report);
    progress.finish_and_clear();
    let imported = imported?;
    imported.ignored.iter().for_each(|what| super::say(format_args!("{}: ignored {what}", path.display())));
    let with_numbers = |(entry, numbers): &(Entry, Option<[u16; 2]>)| {
        let mut sound = describe(entry);
        numbers
            .iter()
            .for_each(|&[bank, preset]| (sound["bank"], sound["preset"]) = (bank.into(), preset.into()));
        sound
    };
    Ok(imported.sounds.iter().map(with_numbers).collect())
}
