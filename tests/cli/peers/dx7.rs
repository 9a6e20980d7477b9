//! DX7 voices, against Dexed's Mark I engine.

use super::spectra::{cells, distance};
use super::{floats, notes, output, python, tutti};
use crate::dx7::bank;
use crate::support::Studio;
use std::path::Path;

/// Each is held for a second and released for another.
const PHRASE: [(u8, u8); 3] = [(40, 110), (60, 50), (79, 100)];

/// A voice with every operator sounding, and with scaling, detune, feedback and the rest drawn at random.
fn voice(algorithm: u8) -> Vec<u8> {
    let mut state = 0x9e37_79b9u32.wrapping_mul(u32::from(algorithm) + 1);
    let mut draw = |low: u8, high: u8| {
        state = state.wrapping_mul(747_796_405).wrapping_add(2_891_336_453);
        low + ((state >> 16) % u32::from(high - low + 1)) as u8
    };
    let mut bytes = Vec::new();
    for _ in 0..6 {
        bytes.extend([
            draw(60, 99),
            draw(25, 70),
            draw(20, 50),
            draw(45, 70),
            draw(90, 99),
            draw(70, 95),
            draw(50, 90),
            0,
        ]);
        bytes.extend([
            draw(27, 51),
            draw(0, 30),
            draw(0, 30),
            draw(0, 15),
            draw(0, 4) | draw(0, 14) << 3,
            draw(0, 5) << 2,
        ]);
        let tuning = if draw(0, 9) == 0 { draw(1, 2) << 1 | 1 } else { draw(0, 5) << 1 };
        bytes.extend([draw(60, 92), tuning, if draw(0, 3) == 0 { draw(0, 99) } else { 0 }]);
    }
    let pitches = if draw(0, 2) == 0 { [draw(40, 60), draw(44, 56), 50, draw(44, 56)] } else { [50; 4] };
    bytes.extend([draw(50, 90), draw(40, 80), draw(40, 80), draw(30, 70)].into_iter().chain(pitches));
    bytes.extend([algorithm, draw(0, 7) | 8, draw(20, 45), 0, draw(0, 1) * draw(0, 40), 0]);
    bytes.extend([1 | draw(0, 4) << 1 | draw(1, 4) << 4, [24, 24, 12, 36, 31][usize::from(draw(0, 4))]]);
    bytes.extend(format!("ALGO {:<5}", algorithm + 1).bytes());
    bytes
}

/// Those of the file's first 32 voices, from the lowest up. Each note is played by itself, as in Dexed.
fn distances(studio: &Studio, file: &Path, options: &[&str]) -> Vec<(f64, String)> {
    let imported = studio.json(&format!("import {} --json --data data", file.display()));
    let phrase = PHRASE.map(|(key, velocity)| format!("{key}:{velocity}"));
    let theirs = floats(&output(python("dx7.py").arg(file).args(phrase)));
    let of_voice = |(sound, theirs): (&serde_json::Value, &[f32])| {
        let name = sound["name"].as_str().unwrap();
        let note = |(key, velocity)| {
            tutti(studio, &[&["--sound", name], options].concat(), &notes(&[(0, 1000, key, velocity)]), 2000)
        };
        (
            distance(cells(&PHRASE.map(note).concat()).as_flattened(), cells(theirs).as_flattened(), 50.0),
            name.into(),
        )
    };
    let mut all: Vec<_> =
        imported.as_array().unwrap().iter().zip(theirs.chunks(6 * 48000)).map(of_voice).collect();
    all.sort_by(|one, other| one.0.total_cmp(&other.0));
    println!(
        "{} {options:?}: a median of {:.2} dB, and at worst {:.2?}",
        file.file_name().unwrap().display(),
        all[16].0,
        &all[28..]
    );
    all
}

#[test]
#[ignore = "skipped: needs dexed-py"]
fn a_voice_of_each_algorithm_sounds_as_in_dexed() {
    let studio = Studio::new();
    studio.write("made.syx", bank((0..32).map(voice)));
    let both = [&[][..], &["--set", "osc1.fm.oversample=off"]]
        .map(|options| distances(&studio, &studio.path("made.syx"), options));
    assert!(both.iter().all(|all| all[16].0 <= 1.0 && all[31].0 <= 1.8));
}

/// These also have free or random LFOs and noisy feedback, which no two renderings share. Dexed starts even free-running
/// operators in step.
#[test]
#[ignore = "skipped: needs dexed-py and the corpus"]
fn real_banks_sound_as_in_dexed() {
    let Some(corpus) = option_env!("TUTTI_CORPUS") else { return println!("skipped: there is no corpus") };
    let medians =
        ["headerless", "wrong-count-and-checksum", "two-banks", "out-of-range", "after-other-messages"].map(
            |name| {
                distances(
                    &Studio::new(),
                    &Path::new(corpus).join(format!("imports/dx7-{name}.syx")),
                    &["--set", "osc1.fm.sync=on"],
                )[16]
                    .0
            },
        );
    assert!(medians.iter().all(|median| *median < 2.0));
}
