//! Decides what a file from the browser is to become, from its kind and from the page that is open.

use super::Ui;
use super::chapters::{CHAPTERS, Page, copy_title};
use super::screens::{self, OpenScreen, Place};
use super::state::View;
use crate::editor::Editor;
use crate::formats::audio_file;
use crate::param::{FileKind, Param};
use crate::sound;
use anyhow::{Result, ensure};
use serde::Serialize;
use std::path::Path;

/// Which parameter is to get a file.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Destination {
    Likeliest,
    /// The likeliest where that is clear, and otherwise none.
    Ask,
    Chosen(Param),
}

/// A parameter that could take a file, for the player to choose.
#[derive(Serialize)]
pub struct Target {
    id: String,
    /// Such as "Osc 2".
    section: String,
    label: &'static str,
}

impl Target {
    fn of(param: Param) -> Self {
        let label = match param.row().file {
            Some(FileKind::Table) => "Wavetable",
            Some(FileKind::Recording) => "Recording",
            Some(FileKind::Impulse) => "Impulse response",
            _ => param.row().label,
        };
        let section = copy_title(sound::choices_that_play(param).first().map_or(param, |&(kind, _)| kind));
        Self { id: param.to_string(), section, label }
    }
}

impl Ui {
    /// Imports a file as if it had been chosen on a stick. If the player is to be asked, returns the choices instead.
    pub fn import(
        &mut self,
        editor: &mut Editor,
        path: &Path,
        destination: Destination,
    ) -> Result<Option<Vec<Target>>> {
        let mut choices = None;
        self.act(editor, |_, open, context| {
            let params = match destination {
                Destination::Chosen(param) => vec![param],
                _ => candidates(path, open, context.view())?,
            };
            if destination == Destination::Ask && params.len() > 1 {
                choices = Some(params.into_iter().map(Target::of).collect());
                return Ok(());
            }
            screens::import(params.first().copied(), path, context)
        })?;
        Ok(choices)
    }
}

/// The parameters that a file may be meant for, the likeliest first. A sound, performance, set list, song or bank has none.
fn candidates(path: &Path, open: &OpenScreen, view: View) -> Result<Vec<Param>> {
    if sound::makes_sounds(path) || sound::may_be(path, FileKind::Song) {
        return Ok(Vec::new());
    }
    let Some(likely) = sound::likely_kind(path) else {
        ensure!(
            path.extension().is_some_and(|end| end.eq_ignore_ascii_case("toml")),
            "{}: only {}, .wt, .sfz, .sf2, .zip, .syx, .springs, .scl, .ascl, .tun, .kbm, .mid and .toml files can be imported",
            path.file_name().unwrap_or_default().display(),
            audio_file::KINDS.replace(" or", ",")
        );
        return Ok(Vec::new());
    };
    let takes_it = |param: &Param| param.row().file.is_some_and(|kind| sound::may_be(path, kind));
    let is_likely = |param: &Param| param.row().file == Some(likely);
    let of_chapter = match open.place {
        Place::Chapter(index) => {
            let pages = &CHAPTERS[index].copies[view.state.bookmarks.selected_copy(index)];
            Some(pages.iter().flat_map(Page::params).filter(takes_it).collect::<Vec<_>>())
        }
        _ => None,
    };
    let clear = open.file_param(view).filter(takes_it).or(match of_chapter.as_deref() {
        Some(&[only]) => Some(only),
        Some(several) => several.iter().copied().find(is_likely),
        // Any audio counts as a recording, whereas a table shows that it is one.
        None => Param::all().find(is_likely).filter(|_| likely == FileKind::Table),
    });
    if let Some(param) = clear {
        return Ok(vec![param]);
    }
    // Of a section's two tables or recordings, only the first is offered.
    let mut params: Vec<_> = screens::file_params(view).filter(takes_it).collect();
    params.dedup_by_key(|param| (param.section().id, param.owner(), param.row().file));
    params.sort_by_key(|param| !is_likely(param));
    Ok(params)
}
