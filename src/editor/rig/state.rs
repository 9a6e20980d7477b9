//! What a dump of the state holds: the text of `state.toml`, a NUL, and that of the settings which decide how it sounds.

use crate::param::{Midi, Param, Patch, SectionId};
use crate::sound::{LastState, Performance, Settings};
use anyhow::{Context, Result};

/// The others are about the room that the instrument stands in, which a song has no business changing.
const SECTIONS: [SectionId; 4] =
    [SectionId::Pitch, SectionId::MasterEq, SectionId::TuningFiles, SectionId::Mpe];

pub fn settings_params() -> impl Iterator<Item = Param> {
    Param::all()
        .filter(|&param| SECTIONS.contains(&param.section().id) || param == Midi::VelocityCurve.into())
}

pub fn text(state: &LastState, in_use: &Patch) -> String {
    let mut settings = Settings::default();
    settings_params().for_each(|param| settings.patch.copy(param, in_use));
    format!("{}\0{}", state.text(), settings.text())
}

pub fn parse(text: &str) -> Result<(Performance, Patch)> {
    let (state, settings) = text.split_once('\0').context("it has no settings")?;
    Ok((LastState::parse(state)?.performance, Settings::parse(settings)?.patch))
}
