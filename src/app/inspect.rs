//! `tutti inspect`: how a file is read, by the readers that the instrument itself uses.

use super::json_number;
use super::sound_options::LibraryOptions;
use crate::dsp;
use crate::formats::audio_file::{AudioFile, Purpose};
use crate::formats::instrument::{self, Bank};
use crate::formats::network::Network;
use crate::formats::wavetable_file::{self, Basis};
use crate::formats::{midi_file, tuning_file, typed};
use crate::param::{Choice, FileKind, Framing, Kind, Param, Patch, Scope};
use crate::sound::{self, Item, Sound};
use anyhow::{Context, Result, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Reading {
    Wavetable,
    Audio,
    /// SFZ, SoundFont or a folder of samples
    Instrument,
    Midi,
    Tuning,
    /// Of masses and springs
    Network,
    /// Or a performance or a set list; a name from the library will do
    Sound,
}

#[derive(clap::Args)]
pub struct Options {
    file: PathBuf,
    /// What to read it as [default: by its name]
    #[arg(long = "as", value_name = "KIND")]
    reading: Option<Reading>,
    /// The keyboard map that goes with a tuning
    #[arg(long, value_name = "FILE.kbm")]
    keymap: Option<PathBuf>,
    /// How to cut a wavetable
    #[arg(long, default_value = "auto", value_parser = PossibleValuesParser::new(Framing::NAMES).map(framing))]
    frame_size: Framing,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    data: LibraryOptions,
}

fn framing(name: String) -> Framing {
    Framing::ALL[Framing::NAMES.iter().position(|known| *known == name).expect("clap has checked it")]
}

pub fn run(options: &Options) -> Result<()> {
    let (file, kind) = (&options.file, sound::likely_kind(&options.file));
    let is_song = file.extension().is_some_and(|end| {
        ["mid", "midi", "smf", "kar", "rmi"].iter().any(|known| end.eq_ignore_ascii_case(known))
    });
    let reading = options.reading.unwrap_or(match kind {
        _ if instrument::is_bank(file) => Reading::Instrument,
        Some(FileKind::Table) => Reading::Wavetable,
        Some(FileKind::Scale | FileKind::Keymap) => Reading::Tuning,
        Some(FileKind::Network) => Reading::Network,
        Some(FileKind::Recording | FileKind::Impulse | FileKind::Model | FileKind::Take) => Reading::Audio,
        Some(FileKind::Song) => Reading::Midi,
        None if is_song => Reading::Midi,
        None => Reading::Sound,
    });
    ensure!(
        options.keymap.is_none() || reading == Reading::Tuning,
        "--keymap goes with a tuning, and {} is not read as one",
        file.display()
    );
    let report = match reading {
        Reading::Wavetable => wavetable(file, options.frame_size)?,
        Reading::Audio => audio(file).with_context(|| file.display().to_string())?,
        Reading::Instrument => bank(file).with_context(|| file.display().to_string())?,
        Reading::Midi => midi(file)?,
        Reading::Tuning if kind == Some(FileKind::Keymap) && options.keymap.is_none() => {
            tuning(None, Some(file))?
        }
        Reading::Tuning => tuning(Some(file), options.keymap.as_deref())?,
        Reading::Network => network(file).with_context(|| file.display().to_string())?,
        Reading::Sound => {
            let library = options.data.library();
            let item =
                if file.exists() { library.read(file) } else { library.resolve(&file.to_string_lossy()) };
            // There are hundreds of parameters, and a person wants to see those that make this sound what it is.
            stored(&item?, options.json)
        }
    };
    super::print(if options.json { format!("{report:#}") } else { lines("", &report).join("\n") })
}

fn wavetable(file: &Path, framing: Framing) -> Result<Value> {
    let layout = wavetable_file::read(file, framing)?.layout;
    let (basis, hz) = match layout.basis {
        Basis::Chosen => ("chosen", None),
        Basis::Tagged => ("tagged", None),
        Basis::Guessed => ("guessed", None),
        Basis::Pitched(hz) => ("pitched", Some(json_number(hz))),
    };
    let mut report = json!({ "frame_size": layout.frame_size, "frames": layout.frames, "basis": basis });
    hz.into_iter().for_each(|hz| report["hz"] = hz);
    Ok(report)
}

fn bank(path: &Path) -> Result<Value> {
    let mut bank = Bank::open(path, Path::new("/"))?;
    let (survey, presets) =
        (bank.survey()?, Value::from_iter(bank.presets.iter().map(|preset| preset.name.clone())));
    Ok(
        json!({ "presets": presets, "zones": survey.zones, "samples": survey.samples.len(), "ignored": survey.ignored }),
    )
}

fn audio(path: &Path) -> Result<Value> {
    let file = AudioFile::open(path)?;
    let (channels, bits) = (file.header.channels, file.header.bits);
    let audio = file.read(Purpose::Recording)?;
    let peak = dsp::peak(audio.channels.iter().flatten());
    Ok(
        json!({ "rate": audio.rate_hz, "channels": channels, "frames": audio.frames(), "bits": bits, "seconds": audio.seconds(), "peak": json_number(peak) }),
    )
}

fn midi(file: &Path) -> Result<Value> {
    let song = midi_file::read(file)?;
    let note_ons = song
        .events
        .iter()
        .filter(|event| matches!(event.content, midi_file::Content::Channel([0x90..=0x9f, _, 1..=127])))
        .count();
    Ok(json!({ "note_ons": note_ons, "seconds": song.seconds }))
}

fn tuning(scale: Option<&Path>, keymap: Option<&Path>) -> Result<Value> {
    Ok(json!({ "hz": tuning_file::read(scale, keymap)?[..] }))
}

fn network(file: &Path) -> Result<Value> {
    let Network { nodes, springs, exciters, pickups } = Network::parse(&typed::read(file)?)?;
    let masses = nodes.iter().filter(|node| node.mass_kg.is_some()).count();
    Ok(json!({
        "masses": masses,
        "anchors": nodes.len() - masses,
        "springs": springs.len(),
        "exciters": exciters.len(),
        "pickups": pickups.len(),
    }))
}

fn stored(item: &Item, with_defaults: bool) -> Value {
    let params = |patch: &Patch, scope| -> Value {
        let all = Param::all().filter(|param| param.section().scope == scope);
        let shown: Vec<_> = if with_defaults { all.collect() } else { patch.changed(scope).collect() };
        let value = |param: Param| match param.row().kind {
            Kind::Number { .. } | Kind::Whole { .. } => json_number(patch.values[param]),
            Kind::Choice(_) | Kind::Text(_) => patch.typed(param).into(),
        };
        shown.into_iter().map(|param| (param.to_string(), value(param))).collect()
    };
    let sound = |sound: &Sound| json!({ "name": sound.name, "category": sound.category, "params": params(&sound.patch, Scope::Sound) });
    match item {
        Item::Sound(one) => sound(one),
        Item::Performance(performance) => json!({
            "name": performance.name,
            "category": performance.category,
            "params": params(&performance.patch, Scope::Performance),
            "parts": performance.parts.each_ref().map(|part| part.as_ref().map(sound)),
        }),
        Item::SetList(list) => {
            let describe = |step: &crate::sound::Step| Value::from_iter(step.fields());
            let steps: Vec<_> = list.steps.iter().map(describe).collect();
            json!({ "name": list.name, "steps": steps })
        }
    }
}

/// A line for each value, under its path.
fn lines(path: &str, value: &Value) -> Vec<String> {
    match value {
        Value::Object(fields) => {
            fields.iter().flat_map(|(key, field)| lines(&format!("{path}{key} "), field)).collect()
        }
        Value::Array(items) => items
            .iter()
            .enumerate()
            .flat_map(|(index, item)| lines(&format!("{path}{index} "), item))
            .collect(),
        _ => vec![format!("{path}= {value}")],
    }
}
