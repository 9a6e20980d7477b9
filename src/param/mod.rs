//! Every parameter, declared once. One row serves files, the screen, MIDI learn, modulation and the manual.
//!
//! A [`Section`] is a list of rows, perhaps in several copies (`osc1`, `osc2`), with an enum that names them. Its
//! declaration in [`sections`] also says when it is in use and how the panel shows it. To add a parameter, add a row
//! and put it on a page. Ids and defaults never change once released, because files leave out whatever is at its
//! default. A [`Param`]'s number may change, so it is never stored.

#[macro_use]
mod declare;

mod algorithm;
mod common;
mod format;
mod hint;
mod id;
mod layout;
mod nrpn;
mod row;
mod section;
mod sections;
mod unit;
mod usage;
mod values;

pub use algorithm::Algorithm;
pub use common::{Division, Switch};
pub use declare::Choice;
pub use format::Format;
pub use hint::nearest;
pub use id::{Param, RowId};
pub use layout::{Action, COLUMNS, Module, PageLayout, Picture, Selector};
pub use nrpn::NrpnTable;
pub use row::{Curve, FileKind, Kind, Notation, Row};
pub use section::{Scope, Section};
pub use sections::*;
pub use unit::Unit;
pub use usage::{Condition, InUse};
pub use values::{Patch, Values};
