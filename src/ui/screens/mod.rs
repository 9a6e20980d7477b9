//! The screens, and how they are reached.
//!
//! There are two levels. Home and the buttons lead onto a *ribbon* of screens; Left and Right go along it, and
//! the encoders' switches choose a screen's page or act on it. Home always leads out.

mod browser;
mod chapter;
mod clashes;
mod files;
mod home;
mod import;
mod monitor;
mod naming;
mod panel_test;
mod patterns;
mod ports;
mod report;
mod sequencer;
mod set_list;
mod songs;
mod status;
mod step_entry;
mod stick;
mod takes;
mod tools;
mod trash;

pub use import::{file_params, import};
pub use naming::Subject;

use super::chapters::{CHAPTERS, Group, chapter_of};
use super::controls::Controls;
use super::paint::Canvas;
use super::state::{UiContext, View};
use super::turn::Turn;
use super::{ENCODERS, Input, ReportLine, Request};
use crate::editor::{EditorEvent, Operation, Reason};
use crate::param::Param;
use crate::sound::Collection;
use anyhow::Result;
use std::collections::HashMap;

pub trait Screen: Send {
    fn controls(&self, view: View) -> Controls;

    fn draw(&self, canvas: &mut Canvas, view: View);

    fn turn(&mut self, encoder: usize, turn: Turn, context: &mut UiContext) -> Result<()>;

    fn press(&mut self, encoder: usize, context: &mut UiContext) -> Result<()>;

    /// The parameter under an encoder, for Mod and Shift to work on.
    fn param(&self, _encoder: usize, _view: View) -> Option<Param> {
        None
    }

    /// Left (-1) or Right (1), where they lead to no other screen.
    fn step(&mut self, _side: i32, _context: &mut UiContext) -> Result<()> {
        Ok(())
    }

    /// The name that is being spelt, if one is.
    fn name(&self) -> Option<String> {
        None
    }

    /// Replaces that name with one from a keyboard.
    fn type_name(&mut self, _name: &str) {}

    /// Called at every tick.
    fn poll(&mut self, _context: &mut UiContext) -> Result<()> {
        Ok(())
    }

    /// Sees each of the editor's events.
    fn on_event(&mut self, _event: &EditorEvent, _context: &mut UiContext) -> Result<()> {
        Ok(())
    }

    /// Called when another screen is opened.
    fn leave(&mut self, _context: &mut UiContext) -> Result<()> {
        Ok(())
    }

    /// Sees every input first, and returns true to keep it.
    fn intercept(&mut self, _input: Input, _context: &mut UiContext) -> bool {
        false
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Place {
    Home,
    /// An index into [`CHAPTERS`].
    Chapter(usize),
    Collection(Collection),
    Naming(Subject),
    Tools,
    Import,
    Stick,
    /// What a restore would replace, and the request that does so.
    Clashes(Vec<String>, Request),
    Trash,
    Status,
    Monitor,
    PanelTest,
    Ports,
    Sequencer,
    StepEntry,
    Patterns,
    Songs,
    Takes,
    /// A title and its lines.
    Report(String, Vec<ReportLine>),
}

/// The selections that the screens return to when they are opened again.
#[derive(Default)]
pub struct Bookmarks {
    /// For each encoder of the home page, the chapter last chosen, as an index into [`CHAPTERS`].
    home: [Option<usize>; ENCODERS],
    /// By chapter.
    pages: HashMap<usize, usize>,
    /// By the start of the ids and by owner, so that an operator stays selected through all its chapters.
    copies: HashMap<(&'static str, usize), usize>,
}

impl Bookmarks {
    pub fn selected_copy(&self, chapter: usize) -> usize {
        let chapter = &CHAPTERS[chapter];
        let selected = self.copies.get(&(chapter.section.prefix, chapter.copy));
        selected.copied().filter(|_| chapter.section.has_copy_selector()).unwrap_or(0)
    }

    /// The listed chapters of one of the home page's encoders, and the position of the chosen one among them. While
    /// the bookmarked chapter is not listed, the chapter with its Kind parameter takes its place.
    fn home_list(&self, encoder: usize, view: View) -> (Vec<usize>, usize) {
        let chapters = Group::OF_HOME[encoder].listed_chapters(view);
        let chosen =
            self.home[encoder].map(|index| CHAPTERS[index].excluding_kind(view).map_or(index, chapter_of));
        let position = chapters.iter().position(|&index| Some(index) == chosen).unwrap_or(0);
        (chapters, position)
    }
}

pub struct OpenScreen {
    pub place: Place,
    pub screen: Box<dyn Screen>,
}

impl Default for OpenScreen {
    fn default() -> Self {
        Self { place: Place::Home, screen: Box::<home::Home>::default() }
    }
}

impl OpenScreen {
    pub fn go(&mut self, place: Place, context: &mut UiContext) -> Result<()> {
        let mut left = self.screen.leave(context);
        if place == Place::Trash {
            // It lies past the library's lists, and turning on to it chooses nothing.
            left = left.and(context.editor.apply(Operation::End(Reason::Preview)));
        }
        // A preview lasts while the player moves between the library's lists. Going elsewhere chooses it.
        if !matches!(place, Place::Collection(_)) {
            left = left.and(context.editor.apply(Operation::KeepPreview));
        }
        context.editor.end_gesture();
        self.screen = match &place {
            Place::Home => Box::<home::Home>::default(),
            Place::Chapter(index) => Box::new(chapter::Pages::open(*index, context.state)),
            Place::Collection(Collection::SetLists) => Box::new(set_list::SetLists),
            Place::Collection(collection) => Box::new(browser::Browser::open(*collection, context.view())),
            Place::Naming(subject) => {
                Box::new(naming::Naming::open(*subject, self.place.clone(), context.view()))
            }
            Place::Tools => Box::new(tools::Tools),
            Place::Import => Box::new(import::Import::new(self.file_param(context.view()))),
            Place::Stick => Box::<stick::Stick>::default(),
            Place::Clashes(names, request) => Box::new(clashes::Clashes::new(names.clone(), request.clone())),
            Place::Trash => Box::<trash::Trash>::default(),
            Place::Status => Box::<status::StatusScreen>::default(),
            Place::Monitor => Box::new(monitor::Monitor),
            Place::PanelTest => Box::<panel_test::PanelTest>::default(),
            Place::Ports => Box::<ports::Ports>::default(),
            Place::Sequencer => Box::new(sequencer::SequencerScreen),
            Place::StepEntry => Box::<step_entry::StepEntry>::default(),
            Place::Patterns => Box::<patterns::Patterns>::default(),
            Place::Songs => Box::new(songs::Songs::new()),
            Place::Takes => Box::new(takes::Takes::new()),
            Place::Report(_, lines) => Box::new(report::Report::new(lines)),
        };
        self.place = place;
        left
    }

    /// The first parameter on the screen that names a file.
    pub fn file_param(&self, view: View) -> Option<Param> {
        (0..ENCODERS)
            .filter_map(|encoder| self.screen.param(encoder, view))
            .find(|param| param.row().file.is_some())
    }
}

impl Place {
    /// They lie to the right of the arpeggiator.
    pub const OF_RIG: [Self; 5] =
        [Self::Sequencer, Self::StepEntry, Self::Patterns, Self::Songs, Self::Takes];

    /// Where Shift and an encoder's switch lead from the home page.
    pub fn behind_shift() -> [(&'static str, Self); ENCODERS] {
        let settings = Self::Chapter(Group::Settings.chapters()[0]);
        [("Tools", Self::Tools), ("Settings", settings), ("Stick", Self::Import), ("Status", Self::Status)]
    }

    pub fn ribbons() -> [Vec<Self>; 5] {
        let chapters = |groups: &[Group]| {
            groups.iter().flat_map(|group| group.chapters()).map(Self::Chapter).collect::<Vec<_>>()
        };
        let system = [Self::Import, Self::Stick, Self::Status, Self::Monitor, Self::PanelTest, Self::Ports];
        [
            chapters(&Group::OF_HOME),
            [chapters(&[Group::Arp]), Self::OF_RIG.into(), chapters(&[Group::Rig])].concat(),
            chapters(&[Group::Parts]),
            Collection::ALL.map(Self::Collection).into_iter().chain([Self::Trash]).collect(),
            [Self::Tools].into_iter().chain(chapters(&[Group::Settings])).chain(system).collect(),
        ]
    }

    pub fn is_of_a_part(&self) -> bool {
        matches!(self, Self::Chapter(index) if CHAPTERS[*index].group == Group::Parts)
    }

    /// False for a chapter of a kind or a part that is not in use, and for what a script of version 0.1 does not expect.
    pub fn is_listed(&self, view: View) -> bool {
        match self {
            Self::Chapter(index) => CHAPTERS[*index].is_listed(view),
            _ => view.state.always_listed.is_empty() || !Self::OF_RIG.contains(self),
        }
    }

    /// The nearest listed place to the left (-1) or the right (1).
    pub fn neighbour(&self, side: i32, view: View) -> Option<Self> {
        Self::ribbons().into_iter().find_map(|mut ribbon| {
            ribbon.retain(|place| place == self || place.is_listed(view));
            let at = ribbon.iter().position(|place| place == self)?;
            ribbon.get(at.checked_add_signed(side as isize)?).cloned()
        })
    }

    pub fn title(&self) -> String {
        match self {
            Self::Home => "Home",
            Self::Chapter(index) => &CHAPTERS[*index].title,
            Self::Collection(Collection::Sounds) => "Sounds",
            Self::Collection(Collection::Performances) => "Performances",
            Self::Collection(Collection::SetLists) => "Set list",
            Self::Naming(Subject::Save) => "Save",
            Self::Naming(Subject::Text(_)) => "Rename",
            Self::Naming(Subject::SetList) => "New set list",
            Self::Tools => "Tools",
            Self::Import => "Import",
            Self::Stick => "Backup",
            Self::Clashes(..) => "Not replaced yet",
            Self::Trash => "Trash",
            Self::Status => "Status",
            Self::Monitor => "MIDI monitor",
            Self::PanelTest => "Panel test",
            Self::Ports => "MIDI ports",
            Self::Sequencer => "Sequencer",
            Self::StepEntry => "Step entry",
            Self::Patterns => "Patterns",
            Self::Songs => "Songs",
            Self::Takes => "Takes",
            Self::Report(title, _) => title,
        }
        .into()
    }
}
