//! The chapters, built from the sections' declarations, and which of them are listed for a sound.
//!
//! A *chapter* is one copy of a section: up to four pages of four columns, one page under each encoder's key.
//! A section with many copies, such as the routes, is a single chapter whose first column selects the copy. Where
//! the copies are members, such as an oscillator's operators, each owner has such a chapter.

use super::ENCODERS;
use super::state::View;
use crate::param::{
    Action, COLUMNS, Format, InUse, Module, PageLayout, Param, Picture, SECTIONS, Section, Selector,
};
use crate::sound::PARTS;
use std::sync::LazyLock;

const _: () = assert!(COLUMNS == ENCODERS);

/// The chapters that one encoder of the home page, or one button, leads to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    Source,
    Tone,
    Motion,
    Effects,
    Matrix,
    Arp,
    Parts,
    Rig,
    Settings,
}

impl Group {
    /// The signal path, one group for each encoder of the home page.
    pub const OF_HOME: [Self; ENCODERS] = [Self::Source, Self::Tone, Self::Motion, Self::Effects];

    fn of(module: Module) -> Self {
        match module {
            Module::Oscillator | Module::ExtraSource | Module::Keys => Self::Source,
            Module::Filter | Module::Voice | Module::Body => Self::Tone,
            Module::Amp | Module::Envelope | Module::Lfo | Module::Macro | Module::Shape => Self::Motion,
            Module::Effect => Self::Effects,
            Module::Matrix => Self::Matrix,
            Module::Arp => Self::Arp,
            Module::Part => Self::Parts,
            Module::Rig => Self::Rig,
            Module::Settings => Self::Settings,
        }
    }

    /// All its chapters, as indices into [`CHAPTERS`].
    pub fn chapters(self) -> Vec<usize> {
        (0..CHAPTERS.len()).filter(|&chapter| CHAPTERS[chapter].group == self).collect()
    }

    /// Its chapters without those of kinds that the edited sound does not use.
    pub fn listed_chapters(self, view: View) -> Vec<usize> {
        self.chapters().into_iter().filter(|&chapter| CHAPTERS[chapter].is_listed(view)).collect()
    }
}

/// What one column edits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cell {
    Param(Param),
    Selector(Selector),
}

/// A [`PageLayout`] with the parameters of one copy.
pub struct Page {
    pub title: &'static str,
    pub cells: [Option<Cell>; ENCODERS],
    pub picture: Picture,
    /// What the last key does in place of opening a page.
    pub action: Option<Action>,
}

impl Page {
    fn new(section: &Section, layout: &PageLayout, copy: usize) -> Self {
        let first = section.params(copy).next().expect("a section has rows");
        let params = || layout.rows.iter().map(|row| row.beside(first));
        let mut cells = layout.selector.map(Cell::Selector).into_iter().chain(params().map(Cell::Param));
        let can_import = section.pages.len() < ENCODERS && params().any(|param| param.row().file.is_some());
        Self {
            title: layout.title,
            cells: std::array::from_fn(|_| cells.next()),
            picture: layout.picture,
            action: layout.action.or(can_import.then_some(Action::Import)),
        }
    }

    /// The first page that has a parameter, whether or not its chapter is listed.
    pub fn of(param: Param) -> &'static Self {
        let mut pages = CHAPTERS[chapter_of(param)].copies.iter().flatten();
        pages.find(|page| page.params().any(|shown| shown == param)).expect("every row is on a page")
    }

    /// The parameter that an encoder edits.
    pub fn param(&self, encoder: usize) -> Option<Param> {
        match self.cells[encoder]? {
            Cell::Param(param) => Some(param),
            Cell::Selector(_) => None,
        }
    }

    pub fn params(&self) -> impl Iterator<Item = Param> {
        (0..ENCODERS).filter_map(|encoder| self.param(encoder))
    }
}

pub struct Chapter {
    pub title: String,
    pub group: Group,
    pub section: &'static Section,
    /// Which copy of the section it shows, or whose members; 0 if it shows all copies.
    pub copy: usize,
    /// The pages of each copy that it shows.
    pub copies: Vec<Vec<Page>>,
}

/// Those of every kind, in the order of the signal path.
pub static CHAPTERS: LazyLock<Vec<Chapter>> = LazyLock::new(|| {
    let mut chapters: Vec<Chapter> = SECTIONS.iter().flat_map(Chapter::all_of).collect();
    chapters.sort_by_key(|Chapter { section, copy, .. }| {
        (section.module, matches!(section.module, Module::Oscillator | Module::Shape).then_some(*copy))
    });
    chapters
});

impl Chapter {
    fn all_of(section: &'static Section) -> Vec<Self> {
        let group = Group::of(section.module);
        let pages = |copy| section.pages.iter().map(|layout| Page::new(section, layout, copy)).collect();
        let copies = 0..section.copies;
        if section.members > 1 {
            let of_owner = |owner: usize| {
                let (title, members) = (
                    format!("{}s {}", section.short_title.trim_end_matches('s'), owner + 1),
                    section.members,
                );
                Self {
                    title,
                    group,
                    section,
                    copy: owner,
                    copies: (owner * members..).take(members).map(pages).collect(),
                }
            };
            return (0..section.copies / section.members).map(of_owner).collect();
        }
        if section.has_copy_selector() {
            let title = format!("{}s", section.short_title);
            return vec![Self { title, group, section, copy: 0, copies: copies.map(pages).collect() }];
        }
        copies
            .map(|copy| Self { title: title(section, copy), group, section, copy, copies: vec![pages(copy)] })
            .collect()
    }

    /// Whether the home page and Left and Right lead to it. One that is open stays open when it ceases to be listed.
    pub fn is_listed(&self, view: View) -> bool {
        let is_too_new = !view.state.always_listed.is_empty()
            && !matches!(self.section.in_use, InUse::ForKinds(_))
            && self.section.rows.iter().all(|row| row.format > Format::One);
        !is_too_new && !self.is_of_a_spare_part(view) && self.excluding_kind(view).is_none()
    }

    /// Four parts are always listed, and further ones up to the first after those in use.
    fn is_of_a_spare_part(&self, view: View) -> bool {
        let last_used = || (0..PARTS).rfind(|&part| view.editor.performance().uses(part)).unwrap_or(0);
        let offered = usize::from(view.state.always_listed.is_empty());
        self.group == Group::Parts && self.copy >= 4 && self.copy > view.state.part.max(last_used() + offered)
    }

    /// The Kind parameter whose value keeps this chapter off the lists, if one does.
    pub fn excluding_kind(&self, view: View) -> Option<Param> {
        let InUse::ForKinds(condition) = self.section.in_use else { return None };
        let kind = condition.row.of(self.copy);
        let is_listed = condition.holds(kind, &view.patch(kind).values)
            || view.state.always_listed.contains(&self.section.id);
        (!is_listed).then_some(kind)
    }

    /// Whether nothing in it has an effect, but for the one parameter that would switch the rest on.
    pub fn is_switched_off(&self, view: View) -> bool {
        let params = self.section.params(self.copy * self.section.members);
        let with_effect = params.filter(|&param| param.has_effect(&view.patch(param).values)).count();
        with_effect <= usize::from(self.section.rows.len() > 1 && !self.section.has_copy_selector())
    }
}

/// The index in [`CHAPTERS`] of the chapter that has a parameter.
pub fn chapter_of(param: Param) -> usize {
    let has_it = |chapter: &Chapter| {
        chapter.section.id == param.section().id
            && (chapter.copy == param.owner() || chapter.copies.len() == chapter.section.copies)
    };
    CHAPTERS.iter().position(has_it).expect("every copy of every section is in a chapter")
}

/// The short title of the copy that a parameter is in: "Osc 2".
pub fn copy_title(param: Param) -> String {
    title(param.section(), param.copy())
}

fn title(section: &Section, copy: usize) -> String {
    if section.copies == 1 {
        section.short_title.into()
    } else if section.members > 1 {
        format!("{} {}.{}", section.short_title, copy / section.members + 1, copy % section.members + 1)
    } else {
        format!("{} {}", section.short_title, copy + 1)
    }
}
