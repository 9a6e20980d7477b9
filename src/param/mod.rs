//! Every parameter, declared once. One row serves files, the screen, MIDI learn, modulation and the manual.
//!
//! A *section* is a list of rows, perhaps in several copies (`osc1`, `osc2`), and an enum that names them. To add a
//! parameter, add a row; to add a section, add it to the list below too. Ids and defaults never change once
//! released, because files leave out whatever is at its default. A [`Param`]'s number may, so it is never stored.

#[macro_use]
mod section;

mod id;
mod osc;
mod row;
mod settings;
mod table_files;
mod values;
mod voice;

pub use id::Param;
pub use osc::{Osc, OscKind, Vary};
pub use row::{FileKind, Kind, Row};
pub use section::{Choice, Scope, Section};
pub use settings::{Audio, LaunchMode, Panel, ProgramTarget, Programs, Takeover, TuningFiles};
pub use table_files::{Framing, TableFiles};
pub use values::{Patch, Values};
pub use voice::{Amp, Voicing};

/// In the order of the signal path, which is that of the manual and the screen.
pub const SECTIONS: &[Section] = &[
    //
    Voicing::SECTION,
    Osc::SECTION,
    Vary::SECTION,
    TableFiles::SECTION,
    Amp::SECTION,
    TuningFiles::SECTION,
    Programs::SECTION,
    Audio::SECTION,
    Panel::SECTION,
];
