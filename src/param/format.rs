//! Which version of the stored files a value needs.
//!
//! A file is written in the oldest format that holds it, so that an older release still reads whatever uses nothing new.

use super::{Notation, Param, Row};

/// As a number it is a file's `format`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Format {
    One = 1,
    Two = 2,
}

impl Format {
    pub const ALL: [Self; 2] = [Self::One, Self::Two];
    pub const NEWEST: Self = Self::Two;

    /// The oldest that has a part, counted from 0.
    pub fn of_part(part: usize) -> Self {
        if part < 4 { Self::One } else { Self::Two }
    }
}

impl Row {
    /// For a row that format 1 does not have.
    pub const fn since(self, format: Format) -> Self {
        Self { format, ..self }
    }

    /// For a list of choices that has grown: format 1 has only the first `count`.
    pub const fn had_choices(self, count: u8) -> Self {
        Self { choices_in_format_1: Some(count), ..self }
    }
}

impl Param {
    /// The oldest format that has it.
    pub fn format(self) -> Format {
        self.row().format.max(self.part().map_or(Format::One, Format::of_part))
    }

    /// The oldest format in which it can have this value.
    pub fn format_of(self, value: f32) -> Format {
        let row = self.row();
        let of_value = if row.notation == Notation::RouteTarget {
            Self::from_target(value).map_or(Format::One, |target| target.row().format)
        } else if row.choices_in_format_1.is_some_and(|count| value >= f32::from(count)) {
            Format::Two
        } else {
            Format::One
        };
        self.format().max(of_value)
    }
}
