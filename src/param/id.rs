//! A parameter's number, and its conversion to and from its id.

use super::{Row, SECTIONS, Scope, Section, SectionId, nearest};
use anyhow::{Result, anyhow};
use std::collections::HashMap;
use std::fmt;
use std::sync::LazyLock;

/// The number of each section's first parameter, followed by the number of parameters.
pub const FIRST_PARAMS: [usize; SECTIONS.len() + 1] = {
    let (mut firsts, mut i) = ([0; SECTIONS.len() + 1], 0);
    while i < SECTIONS.len() {
        firsts[i + 1] = firsts[i] + SECTIONS[i].copies * SECTIONS[i].rows.len();
        i += 1;
    }
    firsts
};

pub const COUNT: usize = FIRST_PARAMS[SECTIONS.len()];

/// For each parameter, its section, copy and row.
static PLACES: [[u8; 3]; COUNT] = {
    let mut places = [[0; 3]; COUNT];
    let (mut index, mut section) = (0, 0);
    while section < SECTIONS.len() {
        let (rows, mut i) = (SECTIONS[section].rows.len(), 0);
        while i < SECTIONS[section].copies * rows {
            places[index] = [section as u8, (i / rows) as u8, (i % rows) as u8];
            (index, i) = (index + 1, i + 1);
        }
        section += 1;
    }
    places
};

/// One row of a section, in no particular copy. Declarations refer to each other by it, since a [`Param`]'s number is
/// known only once all sections are declared.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RowId {
    pub(super) section: SectionId,
    pub(super) index: usize,
}

impl RowId {
    /// Its parameter in one copy, counted from 0. In a section with a single copy, `copy` is ignored.
    pub fn of(self, copy: usize) -> Param {
        let section = &SECTIONS[self.section as usize];
        let copy = if section.copies == 1 { 0 } else { copy };
        assert!(copy < section.copies);
        Param::at(FIRST_PARAMS[self.section as usize] + copy * section.rows.len() + self.index)
    }

    /// Its parameter in the same copy as another's, or else in that one's owner.
    pub fn beside(self, other: Param) -> Param {
        let has_members = SECTIONS[self.section as usize].members > 1;
        self.of(if has_members { other.copy() } else { other.owner() })
    }
}

/// One parameter. It displays as its id.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Param(u16);

impl Param {
    pub(super) const fn at(index: usize) -> Self {
        Self(index as u16)
    }

    pub const fn index(self) -> usize {
        self.0 as usize
    }

    pub fn all() -> impl Iterator<Item = Self> {
        (0..COUNT).map(Self::at)
    }

    /// An unknown id's error names the nearest known one, if any is near.
    pub fn named(id: &str) -> Result<Self> {
        static BY_ID: LazyLock<HashMap<String, Param>> =
            LazyLock::new(|| Param::all().map(|p| (p.to_string(), p)).collect());
        BY_ID.get(id).copied().ok_or_else(|| match nearest(id, Self::all().map(|param| param.to_string())) {
            Some(meant) => anyhow!("there is no parameter `{id}`; the nearest is `{meant}`"),
            None => anyhow!("there is no parameter `{id}`; `tutti params` lists them"),
        })
    }

    pub fn section(self) -> &'static Section {
        &SECTIONS[usize::from(PLACES[self.index()][0])]
    }

    /// Which copy of its section it is in, from 0.
    pub fn copy(self) -> usize {
        usize::from(PLACES[self.index()][1])
    }

    /// The first number in its id, from 0: the oscillator of an operator. With no second number, that is its copy.
    pub fn owner(self) -> usize {
        self.copy() / self.section().members
    }

    /// The second number in its id, from 0.
    pub fn member(self) -> usize {
        self.copy() % self.section().members
    }

    /// The part whose setting it is, if it is one's.
    pub fn part(self) -> Option<usize> {
        (self.section().scope == Scope::Performance && self.section().copies > 1).then(|| self.copy())
    }

    pub fn row(self) -> &'static Row {
        &self.section().rows[usize::from(PLACES[self.index()][2])]
    }

    pub fn default(self) -> f32 {
        let place = if self.section().members > 1 { self.member() } else { self.copy() };
        self.row().defaults[place.min(1)]
    }
}

impl fmt::Display for Param {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut pieces = self.section().prefix.split('#');
        f.write_str(pieces.next().unwrap_or_default())?;
        for (piece, number) in pieces.zip([self.owner(), self.member()]) {
            write!(f, "{}{piece}", number + 1)?;
        }
        f.write_str(self.row().key)
    }
}

impl fmt::Debug for Param {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_is_complete_and_has_its_own_id() {
        for param in Param::all() {
            let row = param.row();
            assert_eq!(Param::named(&param.to_string()).unwrap(), param);
            assert_eq!(row.nearest(param.default()), param.default(), "{param}");
            assert!(row.label.chars().count() <= 9 && row.help.ends_with('.'), "{param}");
            let back = row.at_travel(row.travel(param.default()));
            assert!((back - param.default()).abs() <= 1e-4 * row.range().1.abs().max(1.0), "{param}");
        }
    }

    #[test]
    fn a_section_lists_the_parameters_that_say_they_are_in_it() {
        let listed = SECTIONS.iter().flat_map(|section| {
            (0..section.copies)
                .flat_map(move |copy| section.params(copy).map(move |param| (param, section.id, copy)))
        });
        assert!(listed.eq(Param::all().map(|param| (param, param.section().id, param.copy()))));
    }

    #[test]
    fn a_misspelt_id_names_the_nearest() {
        assert!(Param::named("osc1.detnue").unwrap_err().to_string().ends_with("`osc1.detune`"));
    }
}
