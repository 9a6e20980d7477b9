//! Sounds, and the materials that they name.

mod materials;

pub use materials::Materials;

use crate::param::Patch;

/// One voice with its modulation and effects. The default is `init`.
#[derive(Clone, Debug, PartialEq)]
pub struct Sound {
    pub name: String,
    pub patch: Patch,
}

impl Default for Sound {
    fn default() -> Self {
        Self { name: "init".into(), patch: Patch::default() }
    }
}
