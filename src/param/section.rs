//! A group of rows, with what they have in common.

use super::{COLUMNS, InUse, Module, PageLayout, Param, Row, RowId, SectionId, Selector};

/// What a parameter belongs to, and so which file stores it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scope {
    Sound,
    /// How the parts are arranged.
    Performance,
    /// The instrument's own: these stay as they are when a sound or a performance is loaded.
    Settings,
}

#[derive(Clone, Copy)]
pub struct Section {
    pub id: SectionId,
    /// The heading in the manual.
    pub title: &'static str,
    /// The title on the screen, which adds the copy's number.
    pub short_title: &'static str,
    /// What its parameters' ids begin with. `#` stands for the copy's number, from 1. If there are two, as in `osc#.op#.`,
    /// they stand for an *owner* and for one of its `members`.
    pub prefix: &'static str,
    /// Of all owners together.
    pub copies: usize,
    pub members: usize,
    pub scope: Scope,
    pub module: Module,
    pub in_use: InUse,
    pub pages: &'static [PageLayout],
    pub rows: &'static [Row],
}

impl Section {
    /// The parameters of one copy, in the order of the rows.
    pub fn params(&self, copy: usize) -> impl Iterator<Item = Param> {
        (0..self.rows.len()).map(move |index| RowId { section: self.id, index }.of(copy))
    }

    /// Whether one set of pages serves all copies, with a column that selects the copy.
    pub const fn has_copy_selector(&self) -> bool {
        matches!(self.pages[0].selector, Some(Selector::Copy))
    }

    /// Evaluated at compile time for every section, so that a wrong layout stops the build.
    pub(super) const fn check_pages(&self) {
        assert!(self.pages.len() <= COLUMNS, "there are more pages than keys: split the section");
        let (mut rows_shown, mut page) = (0u32, 0);
        while page < self.pages.len() {
            let PageLayout { rows, selector, action, .. } = self.pages[page];
            assert!(
                rows.len() + selector.is_some() as usize <= COLUMNS,
                "a page has more columns than encoders"
            );
            assert!(
                action.is_none() || self.pages.len() < COLUMNS,
                "the last page leaves no key for an action"
            );
            assert!(
                matches!(selector, Some(Selector::Copy)) == self.has_copy_selector(),
                "either every page selects the copy or none does"
            );
            let mut column = 0;
            while column < rows.len() {
                if rows[column].section as usize == self.id as usize {
                    rows_shown |= 1 << rows[column].index;
                }
                column += 1;
            }
            page += 1;
        }
        assert!(rows_shown.count_ones() as usize == self.rows.len(), "a row is on no page");
    }
}
