//! The names that stand for the factory's own tables, recordings, responses and models wherever a sound can name a file.
//!
//! They are reserved words of the file format, so a name is never changed or removed. The engines make what they
//! stand for, and a test of theirs holds the two together.

use crate::param::FileKind;

/// Stands for the live input wherever a recording is wanted.
pub const LIVE_INPUT: &str = "input";

const TABLES: &str = "saw sine square triangle basic pulse bright hollow skew octaves sync squelch \
    fm fm_bass fm_bell tine fold resonant stairs partials primes glass ripple rubble \
    vowels choir glottis throat growl \
    drawbars pipes violin cello brass oboe clarinet flute pluck hammer clav";
const RECORDINGS: &str = "vowels aah throat flute bowed plucked bell wind input";
const IMPULSES: &str =
    "hall room chamber cathedral cistern cloud guitar violin cabinet mouth bar string pipe";
const MODELS: &str =
    "marimba xylophone vibraphone glockenspiel tine tube bell bowl glass sheet carillon wire voice";

/// In the order in which the screen offers them.
pub fn material_names(kind: FileKind) -> Vec<&'static str> {
    let names = match kind {
        FileKind::Table => TABLES,
        FileKind::Recording => RECORDINGS,
        FileKind::Impulse => IMPULSES,
        FileKind::Model => MODELS,
        FileKind::Network | FileKind::Scale | FileKind::Keymap | FileKind::Song | FileKind::Take => "",
    };
    names.split_whitespace().collect()
}

pub(super) fn is_factory_material(kind: FileKind, name: &str) -> bool {
    material_names(kind).iter().any(|known| known.eq_ignore_ascii_case(name))
}
