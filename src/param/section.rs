//! Groups of rows, and the two macros that declare a group and a list of choices.

use super::{Row, SECTIONS};

/// Whom a parameter belongs to, and so which file stores it.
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
    /// Unique among sections.
    pub title: &'static str,
    /// What its ids begin with. `#` stands for the copy's number, from 1.
    pub prefix: &'static str,
    pub copies: usize,
    pub scope: Scope,
    pub rows: &'static [Row],
}

/// The number of a section's first parameter; for an unknown title, the number of parameters.
pub const fn first_of(title: &str) -> usize {
    let (mut first, mut i) = (0, 0);
    while i < SECTIONS.len() && !SECTIONS[i].title.eq_ignore_ascii_case(title) {
        first += SECTIONS[i].copies * SECTIONS[i].rows.len();
        i += 1;
    }
    first
}

/// Declares a section: `Name(title, prefix, copies, scope) { Variant = row, … }`.
macro_rules! section {
    ($(#[$doc:meta])* $name:ident($title:literal, $prefix:literal, $copies:expr, $scope:ident) { $($variant:ident = $row:expr,)+ }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub enum $name { $($variant,)+ }

        impl $name {
            pub const SECTION: $crate::param::Section = $crate::param::Section {
                title: $title,
                prefix: $prefix,
                copies: $copies,
                scope: $crate::param::Scope::$scope,
                rows: &[$($row,)+],
            };

            /// This parameter in one copy of the section, counted from 0.
            pub const fn of(self, copy: usize) -> $crate::param::Param {
                const FIRST: usize = $crate::param::section::first_of($title);
                debug_assert!(copy < Self::SECTION.copies);
                $crate::param::Param::at(FIRST + copy * Self::SECTION.rows.len() + self as usize)
            }
        }

        impl From<$name> for $crate::param::Param {
            fn from(row: $name) -> Self {
                row.of(0)
            }
        }
    };
}

/// An enum that a parameter chooses from.
pub trait Choice: Copy + 'static {
    const ALL: &[Self];
    const NAMES: &[&str];
}

/// Declares a [`Choice`]: `Name { Variant = "name in files", … }`.
macro_rules! choices {
    ($(#[$doc:meta])* $name:ident { $($variant:ident = $text:literal,)+ }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub enum $name { $($variant,)+ }

        impl $crate::param::Choice for $name {
            const ALL: &[Self] = &[$(Self::$variant,)+];
            const NAMES: &[&str] = &[$($text,)+];
        }
    };
}
