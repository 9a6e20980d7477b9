//! A parameter's number, and the way to and from its id.

use super::section::first_of;
use super::{Row, SECTIONS, Section, nearest};
use anyhow::{Result, anyhow};
use std::collections::HashMap;
use std::fmt;
use std::sync::LazyLock;

pub const COUNT: usize = first_of("");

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
            None => anyhow!(
                "there is no parameter `{id}`, and even the nearest is far off; `tutti params` lists them"
            ),
        })
    }

    pub fn section(self) -> &'static Section {
        &SECTIONS[usize::from(PLACES[self.index()][0])]
    }

    /// Which copy of its section it is in, from 0.
    pub fn copy(self) -> usize {
        usize::from(PLACES[self.index()][1])
    }

    pub fn row(self) -> &'static Row {
        &self.section().rows[usize::from(PLACES[self.index()][2])]
    }

    pub fn default(self) -> f32 {
        self.row().defaults[self.copy().min(1)]
    }
}

impl fmt::Display for Param {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (prefix, key) = (self.section().prefix, self.row().key);
        match prefix.split_once('#') {
            Some((before, after)) => write!(f, "{before}{}{after}{key}", self.copy() + 1),
            None => write!(f, "{prefix}{key}"),
        }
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
    fn section_titles_differ() {
        let sizes = SECTIONS.iter().map(|section| section.copies * section.rows.len());
        let firsts = sizes.scan(0, |next, size| Some(std::mem::replace(next, *next + size)));
        assert!(SECTIONS.iter().zip(firsts).all(|(section, first)| first_of(section.title) == first));
    }

    #[test]
    fn a_misspelt_id_names_the_nearest() {
        assert!(Param::named("osc1.detnue").unwrap_err().to_string().ends_with("`osc1.detune`"));
    }
}
