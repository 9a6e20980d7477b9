//! A list of the songs or the takes, in the library and on the sticks. It is read on another thread.

use crate::editor::{LibraryRequest, Task};
use crate::param::FileKind;
use crate::sound::{Library, files_under};
use crate::ui::controls::{Column, SoftKey};
use crate::ui::list::{self, Line};
use crate::ui::paint::Canvas;
use crate::ui::paint::theme::KNOBS;
use crate::ui::state::{UiContext, View};
use crate::ui::turn::Turn;
use anyhow::{Context, Result};
use std::cmp::Reverse;
use std::path::{Path, PathBuf};

/// How deep in a stick's folders songs are looked for.
const DEPTH: usize = 3;

#[derive(Clone)]
pub struct Listed {
    pub path: PathBuf,
    pub is_on_stick: bool,
}

impl Listed {
    pub fn name(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().into()
    }
}

pub struct FileList {
    kind: FileKind,
    /// The library's come first, with the highest number of each name at the top.
    files: Vec<Listed>,
    at: usize,
    listing: Option<Task<Vec<Listed>>>,
    /// Those that have been read, or `None` if the list is out of date.
    sticks: Option<Vec<PathBuf>>,
}

fn list(kind: FileKind, library: &Library, sticks: &[PathBuf]) -> Vec<Listed> {
    let own = |library: &Library| {
        let mut paths =
            library.folder_of(kind).map(|folder| files_under(&folder, kind, 0)).unwrap_or_default();
        paths.sort_by_cached_key(|path| {
            let stem = path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
            let (name, number) = stem
                .rsplit_once(' ')
                .and_then(|(name, number)| Some((name, number.parse().ok()?)))
                .unwrap_or((&stem, 0u32));
            (name.to_owned(), Reverse(number))
        });
        paths
    };
    let on_sticks = sticks.iter().flat_map(|stick| {
        if kind == FileKind::Song { files_under(stick, kind, DEPTH) } else { own(&Library::on_stick(stick)) }
    });
    let all = own(library).into_iter().map(|path| (path, false)).chain(on_sticks.map(|path| (path, true)));
    all.map(|(path, is_on_stick)| Listed { path, is_on_stick }).collect()
}

impl FileList {
    pub fn new(kind: FileKind) -> Self {
        Self { kind, files: Vec::new(), at: 0, listing: None, sticks: None }
    }

    pub fn chosen(&self) -> Option<&Listed> {
        self.files.get(self.at)
    }

    pub fn invalidate(&mut self) {
        self.sticks = None;
    }

    /// A file that has appeared in the library is chosen. Otherwise the choice stays on its file.
    pub fn poll(&mut self, context: &mut UiContext) -> Result<()> {
        if self.listing.is_none() && self.sticks.as_ref() != Some(&context.status.sticks) {
            let (kind, sticks) = (self.kind, self.sticks.insert(context.status.sticks.clone()).clone());
            self.listing = Some(
                context
                    .editor
                    .storage()
                    .run_beside(move |library| Ok(list(kind, library, &sticks)))
                    .detached(),
            );
        }
        let Some(files) = self.listing.as_mut().and_then(Task::try_finish) else { return Ok(()) };
        self.listing = None;
        let (files, is_known) = (files?, |path: &Path| self.files.iter().any(|old| old.path == path));
        let new = files.iter().position(|file| !file.is_on_stick && !is_known(&file.path));
        let same = files.iter().position(|file| self.chosen().is_some_and(|chosen| chosen.path == file.path));
        (self.at, self.files) = (new.or(same).unwrap_or(self.at.min(files.len().saturating_sub(1))), files);
        Ok(())
    }

    pub fn column(&self, label: &str) -> Column {
        Column::counter(label, self.at, self.files.len())
    }

    pub fn turn(&mut self, turn: Turn) {
        self.at = turn.through(self.at, self.files.len());
    }

    /// `detail` is a word about a file, in place of where it is.
    pub fn draw(
        &self,
        canvas: &mut Canvas,
        [title, remedy]: [&str; 2],
        detail: impl Fn(&Path) -> Option<String>,
    ) {
        if self.files.is_empty() {
            return list::empty(canvas, title, remedy);
        }
        list::choose(canvas, self.files.len(), Some(self.at), KNOBS[0], |index| {
            let file = &self.files[index];
            Line::new(
                file.name(),
                detail(&file.path).unwrap_or(if file.is_on_stick { "Stick" } else { "" }.into()),
            )
        });
    }

    /// Those of the last two encoders.
    pub fn keys(&self, view: View) -> [SoftKey; 2] {
        let is_own = self.chosen().is_some_and(|file| !file.is_on_stick);
        let copy = SoftKey::new(if self.chosen().is_some() && !is_own { "Import" } else { "To stick" });
        [
            SoftKey::new("Delete").available(is_own),
            copy.available(self.chosen().is_some() && !view.status.sticks.is_empty()),
        ]
    }

    pub fn delete(&self, context: &mut UiContext) {
        if let Some(file) = self.chosen().filter(|file| !file.is_on_stick).cloned() {
            let question = format!("Delete “{}” for good?", file.name());
            context.state.ask(question, "Delete", move |context| {
                context.editor.request(LibraryRequest::DeleteFile(file.path))
            });
        }
    }

    /// From a stick into the library, or from there to the first stick.
    pub fn copy(&self, context: &mut UiContext) -> Result<()> {
        let Some(Listed { path, is_on_stick }) = self.chosen().cloned() else { return Ok(()) };
        let stick = context.status.sticks.first().context("Plug in a USB stick first")?;
        context.editor.request(LibraryRequest::CopyFile(
            self.kind,
            path,
            (!is_on_stick).then(|| stick.clone()),
        ))
    }
}
