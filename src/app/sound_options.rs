//! What to play, as the command line says it.

use super::cli::TempoChoice;
use crate::editor::{Editor, Mode};
use crate::formats::midi_file;
use crate::midi::{Message, Song};
use crate::param::{Param, Patch, Scope, TuningFiles};
use crate::sound::{self, Item, Library, Performance, SetList};
use crate::synth::Remote;
use anyhow::{Context, Result};
use std::path::{Path, PathBuf};

#[derive(clap::Args, Clone, Default)]
pub struct LibraryOptions {
    /// The folder of your own sounds and settings [default: ~/.local/share/tutti]
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
}

impl LibraryOptions {
    pub fn library(&self) -> Library {
        Library::open(self.folder())
    }

    fn folder(&self) -> Option<PathBuf> {
        self.data.clone().or_else(Library::default_folder)
    }

    /// A folder that is not there yet is made by the first save, but a file in its place is an error.
    pub fn check(&self) -> Result<()> {
        let mut files = self.data.iter().filter(|data| data.exists() && !data.is_dir());
        files.next().map_or(Ok(()), |file| anyhow::bail!("--data {}: it is not a folder", file.display()))
    }
}

#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Sound")]
pub struct SoundOptions {
    /// A sound, performance or set list, by name (see `tutti sounds`) or as a file
    #[arg(long, value_name = "NAME|FILE")]
    pub sound: Option<String>,
    /// Set a parameter (see `tutti params`); may be repeated
    #[arg(long, value_name = "ID=VALUE")]
    pub set: Vec<String>,
    /// A scale or a tuning: .scl, .ascl or .tun
    #[arg(long, value_name = "FILE.scl")]
    tuning: Option<String>,
    /// A Scala keyboard map
    #[arg(long, value_name = "FILE.kbm")]
    keymap: Option<String>,
    #[command(flatten)]
    data: LibraryOptions,
}

impl SoundOptions {
    /// For an instrument that is to sound as soon as it can.
    pub fn lazy_library(&self) -> Library {
        Library::open_lazily(self.data.folder())
    }

    pub fn editor(&self, remote: Remote, mode: Mode) -> Result<Editor> {
        self.editor_with(self.data.library(), remote, mode)
    }

    /// Fails if what the command line asks for cannot be done. Live, any other fault is reported and the editor starts.
    pub fn editor_with(&self, library: Library, remote: Remote, mode: Mode) -> Result<Editor> {
        self.data.check()?;
        let mut editor = Editor::empty(remote, library, mode);
        match editor.read_settings() {
            Err(error) if mode == Mode::Offline => return Err(error),
            read => editor.report(read),
        }
        let mut settings = editor.settings().clone();
        let (mut performance, set_list) = self.chosen(editor.library())?;
        let (stored, mut has_edits, mut typed) = (performance.patch.values.clone(), false, Vec::new());
        for assignment in &self.set {
            let param = assign(assignment, &mut performance, &mut settings)
                .with_context(|| format!("--set {assignment}"))?;
            match param.section().scope {
                Scope::Settings => typed.push(param),
                _ => has_edits = true,
            }
        }
        if self.tuning.is_some() {
            // A stored map belongs with the stored scale.
            settings.set_text(TuningFiles::Keymap, "");
            typed.push(TuningFiles::Keymap.into());
        }
        for (param, name) in [(TuningFiles::Scale, &self.tuning), (TuningFiles::Keymap, &self.keymap)] {
            if let Some(name) = name {
                settings.copy(param.into(), &naming_local_file(param.into(), name));
                typed.push(param.into());
            }
        }
        editor.override_settings(settings, &typed)?;
        if mode == Mode::Live && self.sound.is_none() && !has_edits {
            editor.resume(Performance::solo(sound::factory::sounds().next().unwrap_or_default()));
        } else {
            editor.start_with(performance, set_list)?;
            editor.remote().note_stored_mutes(&stored);
        }
        Ok(editor)
    }

    /// Sequencers open a song with a program change. A sound chosen on the command line overrules those that come
    /// before the first note.
    pub fn song(&self, path: &Path, tempo: TempoChoice) -> Result<Song> {
        let mut song = Song::from(midi_file::read(path)?);
        if self.sound.as_ref().is_some_and(|sound| sound != "init")
            || !self.set.iter().all(|assignment| is_setting(assignment))
        {
            let first_note_s = song
                .messages
                .iter()
                .find(|(_, message)| matches!(message, Message::NoteOn { .. }))
                .map_or(0.0, |note| note.0);
            song.messages.retain(|&(at_s, message)| {
                at_s > first_note_s || !matches!(message, Message::Program { .. })
            });
        }
        Ok(if tempo == TempoChoice::Song { song.with_tempo_map() } else { song })
    }

    /// What `--sound` names. For a set list, that is its first step and the list.
    fn chosen(&self, library: &Library) -> Result<(Performance, Option<SetList>)> {
        let Some(name) = &self.sound else { return Ok((Performance::default(), None)) };
        match library.resolve(name)? {
            Item::SetList(list) => {
                let first =
                    list.steps.first().with_context(|| format!("{name}: the set list has no steps"))?;
                let performance = library.loaded_by(first).with_context(|| format!("{name}: step 1"))?;
                Ok((performance.unwrap_or_default(), Some(list)))
            }
            item => Ok((item.into_performance()?, None)),
        }
    }
}

/// Whether a `--set` is for one of the instrument's settings.
pub fn is_setting(assignment: &str) -> bool {
    let id = assignment.split('=').next().unwrap_or_default();
    Param::named(id.trim()).is_ok_and(|param| param.section().scope == Scope::Settings)
}

/// A sound's parameter goes to the first part that has one, unless the id is like `part2.sound.amp.attack`.
fn assign(assignment: &str, performance: &mut Performance, settings: &mut Patch) -> Result<Param> {
    let (id, typed) = assignment.split_once('=').context("expected ID=VALUE")?;
    let within = |part| Some((part, id.trim().strip_prefix(&format!("part{}.sound.", part + 1))?));
    let first = performance.parts.iter().position(Option::is_some).unwrap_or(0);
    let (part, id) = (0..performance.parts.len()).find_map(within).unwrap_or((first, id.trim()));
    let param = Param::named(id)?;
    let patch = match param.section().scope {
        Scope::Sound => &mut performance.parts[part].get_or_insert_default().patch,
        Scope::Performance => &mut performance.patch,
        Scope::Settings => settings,
    };
    patch.parse(param, typed)?;
    if param.row().file.is_some() {
        patch.copy(param, &naming_local_file(param, typed.trim()));
    }
    Ok(param)
}

/// A patch that names one file, which is looked for in the working directory before the library.
fn naming_local_file(param: Param, name: &str) -> Patch {
    let mut patch = Patch::default();
    patch.set_text(param, name);
    sound::resolve_paths(&mut patch, Path::new(""));
    patch
}
