//! The macros, which the pots move and routes read.

use crate::param::{Action, InUse, Notation, Picture, Row, Selector};

section!(Macro {
    title: "Macro", short_title: "Macro", prefix: "macro#.", copies: 8, scope: Sound, module: Macro,
    in_use: InUse::Always,
    pages: [page("Value", [Value, Name], Picture::MacroRoutes).led_by(Selector::Copy).with(Action::RenameMacro)],
    rows: {
        Value = Row::amount("value", "Value", 0.0).unmodulated().help("The macro's position. Routes say what it does."),
        Name = Row::text("name", "Name", "").notation(Notation::MacroName)
            .help("What the screen calls it."),
    }
});

impl crate::param::Param {
    /// Which macro's value it is, if it is one's.
    pub fn macro_index(self) -> Option<usize> {
        (0..Macro::SECTION.copies).find(|&index| self == Macro::Value.of(index))
    }
}
