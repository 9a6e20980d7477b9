//! Imports that make sounds: one for each preset of a sampled instrument's file, or for each voice of a DX7 bank.

use super::{Entry, Library, disk};
use crate::formats::dx7::{self, Dump};
use crate::formats::instrument::{self, Bank, Preset, Survey};
use crate::param::{Amp, FileKind, Osc, OscKind, Patch, Spectral, Voicing, Zones};
use crate::sound::categories::guess_category;
use crate::sound::dx7::patch_of;
use crate::sound::fields::tidy_name;
use crate::sound::kinds::{ensure_regular, has_extension};
use crate::sound::{Collection, Item, Sound};
use anyhow::{Context, Result};
use std::collections::BTreeSet;
use std::io::BufWriter;
use std::path::Path;

/// Saves wait for no longer than these take.
const SOUNDS_PER_TURN: usize = 32;
/// The share of an import's progress that is its file's.
const COPYING_SHARE: f32 = 0.85;
/// Where a SoundFont keeps its drum kits.
const DRUM_BANK: u16 = 128;

pub struct ImportedBank {
    /// In the file's order, each with a SoundFont's bank and preset numbers.
    pub sounds: Vec<(Entry, Option<[u16; 2]>)>,
    /// What the file asks for and Tutti does not do.
    pub ignored: BTreeSet<String>,
}

/// Whether [`Library::import_bank`] is the way to import it.
pub fn makes_sounds(path: &Path) -> bool {
    instrument::is_bank(path) || has_extension(path, dx7::EXTENSIONS) || path.is_dir()
}

impl Library {
    /// It reads nothing outside the folder `within`. A second import of the same file adds nothing. `report` is told how
    /// far it has come, from 0 to 1.
    pub fn import_bank(&mut self, path: &Path, within: &Path, report: &dyn Fn(f32)) -> Result<ImportedBank> {
        if has_extension(path, dx7::EXTENSIONS) && !path.is_dir() {
            ensure_regular(path)?;
            let dump = dx7::read(path).with_context(|| path.display().to_string())?;
            return self.import_voices(
                &dump,
                &path.file_stem().unwrap_or_default().to_string_lossy(),
                report,
            );
        }
        let (file, presets, survey) =
            self.copy_instrument(path, within, &|share| report(COPYING_SHARE * share))?;
        let title = file.rsplit_once('.').map_or(&file[..], |(stem, _)| stem);
        let sound = |(index, preset): (usize, &Preset)| {
            let name = Some(tidy_name(&preset.name)).filter(|name| !name.is_empty()).unwrap_or(title.into());
            let is_kit = preset.numbers.is_some_and(|[bank, _]| bank == DRUM_BANK);
            Sound {
                category: if is_kit { "percussion" } else { guess_category(&name) }.into(),
                name,
                imported_from: tidy_name(title),
                patch: playing(&file, index, survey.bend_semitones[index]),
            }
        };
        let sounds = presets.iter().enumerate().map(sound).collect();
        let entries =
            self.add_sounds(sounds, &|share| report(COPYING_SHARE + (1.0 - COPYING_SHARE) * share))?;
        let numbers = presets.iter().map(|preset| preset.numbers);
        Ok(ImportedBank { sounds: entries.into_iter().zip(numbers).collect(), ignored: survey.ignored })
    }

    /// `title` is their bank's.
    pub fn import_voices(&mut self, dump: &Dump, title: &str, report: &dyn Fn(f32)) -> Result<ImportedBank> {
        let sound = |(voice, number): (&dx7::Voice, usize)| {
            let name = Some(tidy_name(&voice.name)).filter(|name| !name.is_empty());
            Sound {
                name: name.unwrap_or(format!("Voice {number}")),
                category: guess_category(&voice.name).into(),
                imported_from: tidy_name(title),
                patch: patch_of(voice),
            }
        };
        let entries = self.add_sounds(dump.voices.iter().zip(1..).map(sound).collect(), report)?;
        Ok(ImportedBank {
            sounds: entries.into_iter().map(|entry| (entry, None)).collect(),
            ignored: dump.losses.iter().cloned().collect(),
        })
    }

    /// Checks an instrument's file and keeps it as one file among the recordings. Returns that one's name first.
    pub(super) fn copy_instrument(
        &self,
        path: &Path,
        within: &Path,
        report: &dyn Fn(f32),
    ) -> Result<(String, Vec<Preset>, Survey)> {
        let shown = || path.display().to_string();
        let mut bank = Bank::open(path, within).with_context(shown)?;
        let (survey, kind) = (bank.survey().with_context(shown)?, FileKind::Recording);
        if !bank.needs_packing() {
            let name =
                self.bring_in(kind, path, path, |copy| disk::copy_file_reporting(path, copy, report))?;
            return Ok((name, bank.presets, survey));
        }
        let folder = self.own_folder()?;
        disk::make_folder(folder)?;
        let draft = tempfile::Builder::new()
            .prefix(".tutti-")
            .make_in(folder, |path| std::fs::File::create_new(path));
        let draft = draft.with_context(|| format!("cannot write in {}", folder.display()))?;
        bank.pack(&survey, BufWriter::new(draft.as_file()), report).with_context(shown)?;
        draft.as_file().sync_all()?;
        let stem =
            if path.is_dir() { bank.presets[0].name.as_ref() } else { path.file_stem().unwrap_or_default() };
        let named = Path::new(stem).with_added_extension("zip");
        let name = self.bring_in(kind, draft.path(), &named, |copy| disk::rename(draft.path(), copy))?;
        Ok((name, bank.presets, survey))
    }

    /// Each gets a number after its name if that is taken, unless the library has it already.
    fn add_sounds(&mut self, sounds: Vec<Sound>, report: &dyn Fn(f32)) -> Result<Vec<Entry>> {
        self.refresh(Collection::Sounds);
        let bank = sounds[0].imported_from.to_lowercase();
        let is_related = |entry: &&Entry| !entry.is_factory() && entry.imported_from.to_lowercase() == bank;
        let related = self.entries(Collection::Sounds).iter().filter(is_related);
        let mut earlier: Vec<_> = related.filter_map(|entry| self.stored_sound(&entry.name)).collect();
        let mut entries = Vec::new();
        for some in sounds.chunks(SOUNDS_PER_TURN) {
            let _turn = self.begin_change(Collection::Sounds)?;
            for sound in some {
                let same = earlier
                    .iter()
                    .position(|other| other.patch == sound.patch)
                    .map(|place| earlier.remove(place));
                let name = same.as_ref().map_or_else(
                    || self.free_name(Collection::Sounds, &sound.name),
                    |same| same.name.clone(),
                );
                if same.is_none() {
                    self.store(&Item::Sound(Sound { name: name.clone(), ..sound.clone() }.into()), None)?;
                }
                entries.push(self.require(Collection::Sounds, &name)?);
            }
            report(entries.len() as f32 / sounds.len() as f32);
        }
        Ok(entries)
    }
}

/// The zones have their own envelopes, and answer to velocity themselves.
fn playing(file: &str, preset: usize, bend_semitones: Option<f32>) -> Patch {
    let mut patch = Patch::default();
    patch.set_text(Spectral::Source, file);
    patch.values.set(Osc::Kind, OscKind::Sample as usize as f32);
    patch.values.set(Zones::Preset, preset as f32 + 1.0);
    patch.values.set(Zones::PlayOut, 1.0);
    patch.values.set(Amp::Attack, 0.0);
    patch.values.set(Amp::Velocity, 0.0);
    bend_semitones.into_iter().for_each(|semitones| patch.values.set(Voicing::BendRange, semitones));
    patch
}
