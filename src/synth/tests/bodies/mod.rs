//! Bodies as they are played, through the whole engine.

mod cymbal;
mod exciters;
mod files;
mod gong;
mod gpu;
mod leaps;
mod membrane;
mod modes;
mod owners;
mod piano;
mod plate;
mod springs;
mod string;

use crate::dsp::measure::Spectrum;
use crate::dsp::units::note_to_hz;
use crate::synth::testing::Rig;

const KINDS: [&str; 3] = ["plate", "gong", "springs"];

/// `ID=VALUE` words with `body.` put before each id that has no section.
fn in_body(kind: &str, assignments: &str) -> String {
    let has_section = |word: &str| word.split('=').next().is_some_and(|id| id.contains('.'));
    let words = assignments
        .split_whitespace()
        .map(|word| format!(" {}{word}", if has_section(word) { "" } else { "body." }));
    format!("body.kind={kind}{}", words.collect::<String>())
}

fn rig(kind: &str, assignments: &str) -> Rig {
    Rig::new(&in_body(kind, assignments))
}

/// Long enough to tell a note's pitch to well within a cent.
fn enough_s(note: f64) -> f64 {
    (40.0 / note_to_hz(note)).max(0.05)
}

/// How far the strongest partial within two semitones of a note is from it. Nothing of weight may lie lower.
fn cents_off(samples: &[f32], note: f64) -> f64 {
    let (spectrum, wanted_hz) = (Spectrum::of(samples, 48000.0), note_to_hz(note));
    let (hz, level_db) = spectrum.peak_in(wanted_hz / 1.12, wanted_hz * 1.12);
    assert!(level_db > -75.0, "note {note} is at {level_db:.0} dB");
    let lower_db = spectrum.highest_db(|hz| hz < 0.8 * wanted_hz);
    assert!(
        lower_db < level_db - 20.0,
        "below note {note}, at {level_db:.0} dB, there is something at {lower_db:.0} dB"
    );
    1200.0 * (hz / wanted_hz).log2()
}
