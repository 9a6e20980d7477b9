//! Files from a USB stick. A preview plays the file from where it is and shows its picture; an import copies it
//! into the library. Leaving without importing puts back what was there.

use super::Screen;
use super::stick::draw_no_stick;
use crate::editor::{LibraryRequest, Operation, Reason};
use crate::formats::instrument;
use crate::param::{FileKind, Format, Osc, Param};
use crate::sound::{self, Found, Item};
use crate::ui::chapters::{Page, copy_title};
use crate::ui::controls::{Column, Controls, Gauge, SoftKey};
use crate::ui::list::{self, Line};
use crate::ui::paint::theme::{BACKGROUND, KNOBS, PICTURE};
use crate::ui::paint::{Canvas, Rect, Style};
use crate::ui::pictures;
use crate::ui::state::{UiContext, View};
use crate::ui::turn::Turn;
use anyhow::{Context, Result, ensure};
use std::borrow::Cow;
use std::path::{Path, PathBuf};

#[derive(Default)]
pub struct Import {
    /// The parameter that gets the file. With none, the file is a sound, a performance or a set list.
    target: Option<Param>,
    sticks: Vec<PathBuf>,
    /// With none, the list is of the sticks themselves.
    folder: Option<PathBuf>,
    /// They are read when the folder changes, never for a frame.
    entries: Vec<(PathBuf, Found)>,
    at: usize,
    /// While this is set, turning to another file previews that one.
    is_previewing: bool,
}

/// The parameters that a file is offered to. Those of newer kinds are there only while the sound has that kind, which
/// keeps the list short, and keeps its places for scripts.
pub fn file_params(view: View) -> impl Iterator<Item = Param> {
    let is_in_use = move |param: &Param| {
        param.conditions().take(1).all(|kind| kind.holds(*param, &view.patch(*param).values))
    };
    Param::all().filter(move |param| {
        param.row().file.is_some() && (param.row().format == Format::One || is_in_use(param))
    })
}

fn targets(view: View) -> Vec<Option<Param>> {
    file_params(view).map(Some).chain([None]).collect()
}

fn file_name(path: &Path) -> Cow<'_, str> {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy()
}

/// With no `target`, the file is a sound, a performance, a set list or a song. An instrument becomes sounds whatever the target.
pub fn import(target: Option<Param>, path: &Path, context: &mut UiContext) -> Result<()> {
    context.editor.request(match target {
        _ if sound::makes_sounds(path) => {
            let stick = context.status.sticks.iter().find(|stick| path.starts_with(stick));
            LibraryRequest::ImportBank(
                path.into(),
                stick.cloned().unwrap_or_else(|| instrument::own_folder(path)),
            )
        }
        None if sound::may_be(path, FileKind::Song) => {
            LibraryRequest::CopyFile(FileKind::Song, path.into(), None)
        }
        Some(param) => {
            LibraryRequest::ImportFile(path.into(), context.editor.selection(context.state.part), param)
        }
        None => LibraryRequest::ImportItem(path.into()),
    })
}

impl Import {
    pub fn new(target: Option<Param>) -> Self {
        Self { target: target.or(Some(Osc::Table.into())), ..Self::default() }
    }

    fn enter(&mut self, folder: Option<PathBuf>) -> Result<()> {
        let came_from = std::mem::replace(&mut self.folder, folder);
        self.entries.clear();
        self.entries = match &self.folder {
            Some(folder) => sound::browse(folder, self.kind())?,
            None => self.sticks.iter().map(|stick| (stick.clone(), Found::Folder)).collect(),
        };
        self.at = self.entries.iter().position(|(path, _)| Some(path) == came_from.as_ref()).unwrap_or(0);
        Ok(())
    }

    fn kind(&self) -> Option<FileKind> {
        self.target.and_then(|param| param.row().file)
    }

    fn file(&self) -> Option<PathBuf> {
        self.entries.get(self.at).filter(|(_, found)| *found != Found::Folder).map(|(path, _)| path.clone())
    }

    /// A folder of samples can become an instrument, where one is wanted.
    fn importable(&self) -> Option<PathBuf> {
        let takes_folders =
            self.folder.is_some() && self.kind().is_none_or(|kind| kind == FileKind::Recording);
        self.file().or_else(|| Some(self.entries.get(self.at).filter(|_| takes_folders)?.0.clone()))
    }

    fn can_go_up(&self) -> bool {
        self.folder.as_ref().is_some_and(|folder| self.sticks != std::slice::from_ref(folder))
    }

    fn preview(&mut self, context: &mut UiContext) -> Result<()> {
        let Some(path) = self.file() else { return self.leave(context) };
        sound::ensure_extension(&path, self.kind())?;
        ensure!(!sound::makes_sounds(&path), "{}: import it to hear its sounds", file_name(&path));
        let part = context.state.part;
        self.is_previewing = true;
        context.state.audition.stop();
        match self.target {
            Some(param) => {
                let name = path.to_str().context("Its name is not UTF-8, so it can only be imported")?;
                context.editor.preview_file(part, param, name)?;
            }
            None => match context.editor.library().read(&path)? {
                Item::Sound(sound) => context.editor.apply(Operation::PreviewSound(part, sound))?,
                other => {
                    context.editor.apply(Operation::PreviewPerformance(other.into_performance()?.into()))?
                }
            },
        }
        context.state.audition.start_when_loaded();
        Ok(())
    }
}

impl Screen for Import {
    fn controls(&self, view: View) -> Controls {
        let (targets, is_file) = (targets(view), self.file().is_some());
        let gauge =
            Gauge::List(targets.iter().position(|&target| target == self.target).unwrap_or(0), targets.len());
        let target = match self.target {
            Some(param) => Column::new(&copy_title(param), param.row().label, gauge),
            None => Column::new("Library", "Sound", gauge),
        };
        Controls {
            columns: [Some(target), Some(Column::counter("File", self.at, self.entries.len())), None, None],
            keys: [
                Some(SoftKey::new("Up").available(self.can_go_up())),
                Some(
                    SoftKey::new(if is_file { "Preview" } else { "Open" })
                        .lit(self.is_previewing)
                        .available(!self.entries.is_empty()),
                ),
                None,
                Some(SoftKey::new("Import").available(self.importable().is_some())),
            ],
        }
    }

    fn draw(&self, canvas: &mut Canvas, view: View) {
        match (self.file(), self.target.map(Page::of)) {
            (Some(path), Some(page)) if self.is_previewing => {
                pictures::draw(canvas, page, view);
                let (name, style) = (file_name(&path), Style::LABEL.colour(BACKGROUND).right().fit(200.0));
                let width = style.width(&name) + 12.0;
                canvas.rounded(
                    Rect::new(PICTURE.right() - 4.0 - width, PICTURE.bottom() - 22.0, width, 20.0),
                    5.0,
                    KNOBS[1],
                );
                canvas.text(&name, (PICTURE.right() - 10.0, PICTURE.bottom() - 7.0), style);
            }
            _ if self.sticks.is_empty() => draw_no_stick(canvas, view.status),
            _ if self.entries.is_empty() => {
                list::empty(canvas, "No such files here", "The first encoder chooses the kind")
            }
            _ => list::choose(canvas, self.entries.len(), Some(self.at), KNOBS[1], |index| {
                let (path, found) = &self.entries[index];
                let detail = match found {
                    Found::Folder => "Folder",
                    Found::File => "",
                    Found::Unknown => "Unknown format",
                };
                Line { is_faulty: *found == Found::Unknown, ..Line::new(file_name(path), detail) }
            }),
        }
    }

    /// Follows sticks as they come and go.
    fn poll(&mut self, context: &mut UiContext) -> Result<()> {
        if self.sticks == context.status.sticks {
            return Ok(());
        }
        self.sticks.clone_from(&context.status.sticks);
        self.leave(context)?;
        self.enter(self.sticks.first().filter(|_| self.sticks.len() == 1).cloned())
    }

    fn turn(&mut self, encoder: usize, turn: Turn, context: &mut UiContext) -> Result<()> {
        if encoder == 0 {
            self.leave(context)?;
            let targets = targets(context.view());
            let at = targets.iter().position(|&target| target == self.target).unwrap_or(0);
            self.target = targets[turn.through(at, targets.len())];
            return self.enter(self.folder.clone());
        }
        let was_at = self.at;
        self.at = if encoder == 1 { turn.through(self.at, self.entries.len()) } else { self.at };
        if self.is_previewing && self.at != was_at { self.preview(context) } else { Ok(()) }
    }

    fn press(&mut self, encoder: usize, context: &mut UiContext) -> Result<()> {
        let was_previewing = self.is_previewing;
        self.leave(context)?;
        match (encoder, self.entries.get(self.at).cloned()) {
            (0, _) if self.can_go_up() => {
                let inside = self.folder.as_ref().filter(|folder| !self.sticks.contains(folder));
                self.enter(inside.and_then(|folder| folder.parent()).map(PathBuf::from))
            }
            (1, Some((folder, Found::Folder))) => self.enter(Some(folder)),
            (1, Some(_)) if !was_previewing => self.preview(context),
            (3, Some((path, Found::File | Found::Unknown))) => {
                sound::ensure_extension(&path, self.kind())?;
                import(self.target, &path, context)
            }
            (3, _) => self.importable().map_or(Ok(()), |folder| import(self.target, &folder, context)),
            _ => Ok(()),
        }
    }

    fn leave(&mut self, context: &mut UiContext) -> Result<()> {
        if std::mem::take(&mut self.is_previewing) {
            context.state.audition.stop();
        }
        context.editor.apply(Operation::End(Reason::Preview))
    }
}
