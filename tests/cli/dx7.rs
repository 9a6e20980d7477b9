//! DX7 banks, from a file and from a port.

use crate::play::{tape, with_tape};
use crate::support::{Studio, sine_hz};
use std::io::Write;
use std::process::{Command, Stdio};
use std::time::Duration;

/// A whole dump of 32 voices.
pub fn bank(voices: impl Iterator<Item = Vec<u8>>) -> Vec<u8> {
    [0xf0, 0x43, 0, 9, 0x20, 0].into_iter().chain(voices.flatten()).chain([0, 0xf7]).collect()
}

/// Operator 1 alone, at a ratio.
fn sine(name: &str, ratio: u8) -> Vec<u8> {
    let operator = |level| [99, 99, 99, 99, 99, 99, 99, 0, 39, 0, 0, 0, 7 << 3, 0, level, ratio << 1, 0];
    let common = [99, 99, 99, 99, 50, 50, 50, 50, 0, 8, 35, 0, 0, 0, 0, 24];
    [[0, 0, 0, 0, 0, 99].map(operator).as_flattened(), &common, format!("{name:10}").as_bytes()].concat()
}

#[test]
fn every_voice_gets_a_name_of_its_own_and_a_second_import_adds_nothing() {
    let (studio, names) = (Studio::new(), ["SAME", "same", "../UP", "", "\"\x02"]);
    studio.write("Mine.SYX", &bank((0..32).map(|n| sine(names[n % 5], n as u8 / 2)))[..4000]);
    let sounds = studio.json("import Mine.SYX --json --data data");
    let found: Vec<_> =
        sounds.as_array().unwrap().iter().map(|sound| sound["name"].as_str().unwrap()).collect();
    assert_eq!((found.len(), &found[..5]), (31, &["SAME", "same 2", "../UP", "Voice 4", "\""][..]));
    std::fs::copy(studio.path("Mine.SYX"), studio.path("mine.syx")).unwrap();
    assert_eq!(studio.json("import mine.syx --json --data data"), sounds);
    let files = studio.path("data/sounds").read_dir().unwrap().flatten();
    assert_eq!(files.filter(|file| file.path().extension().is_some_and(|end| end == "toml")).count(), 31);
    let said = crate::support::text(&studio.command("import Mine.SYX --data data").output().unwrap().stderr)
        .to_string();
    assert!(said.contains("1 of the 32 voices of a dump that is cut short"), "{said}");
}

#[test]
fn a_voice_is_listed_with_its_bank_its_engine_and_the_category_that_its_name_suggests() {
    let studio = Studio::new();
    studio.write("OldRom.syx", bank((0..32).map(|n| sine(&format!("SYNBASS {n}"), n))));
    studio.json("import OldRom.syx --json --data data");
    let sounds = studio.json("sounds --json --data data");
    let voice = sounds.as_array().unwrap().iter().find(|sound| sound["name"] == "SYNBASS 3").unwrap();
    let listed = ["imported_from", "engines", "category"].map(|key| voice[key].to_string());
    assert_eq!(listed, [r#""OldRom""#, r#"["fm"]"#, r#""bass""#]);
}

#[test]
fn a_bank_from_a_port_goes_into_the_library_and_a_lone_voice_is_played() {
    let studio = with_tape("FLOAT_LE");
    assert!(Command::new("mkfifo").arg(studio.path("keys")).status().unwrap().success());
    let mut command =
        studio.command("play --audio tape --midi ./keys --sound init --backend cpu --web off --data data");
    let mut child = command.stderr(Stdio::null()).spawn().unwrap();
    let mut keys = std::fs::OpenOptions::new().write(true).open(studio.path("keys")).unwrap();
    let mut plays = |bytes: &[u8], hz: f64| {
        keys.write_all(bytes).unwrap();
        (0..60).any(|_| {
            keys.write_all(&[0x80, 69, 0, 0x90, 69, 100]).unwrap();
            std::thread::sleep(Duration::from_millis(500));
            let heard = tape(&studio, f32::from_le_bytes);
            heard.last_chunk::<9600>().is_some_and(|audio| (sine_hz(audio, 48000) - hz).abs() < 1.0)
        })
    };
    let mut dump = bank((0..32).map(|n| sine(&format!("PORT {n}"), 2)));
    dump.insert(2000, 0xf8);
    let operator = |level| [99, 99, 99, 99, 99, 99, 99, 0, 39, 0, 0, 0, 0, 0, 0, 0, level, 0, 3, 0, 7];
    let common = [99, 99, 99, 99, 50, 50, 50, 50, 0, 0, 1, 35, 0, 0, 0, 0, 0, 0, 24];
    let lone = [
        &[0xf0, 0x43, 3, 0, 1, 0x1b],
        [0, 0, 0, 0, 0, 99].map(operator).as_flattened(),
        &common,
        b"LONE      \0\xf7",
    ]
    .concat();
    let heard = [plays(&dump, 440.0), plays(&lone, 1320.0)];
    child.kill().unwrap();
    child.wait().unwrap();
    let listed = studio.json("sounds --json --data data").to_string();
    assert!(
        heard == [true; 2] && ["PORT 0", "PORT 31", "LONE"].iter().all(|name| listed.contains(name)),
        "{heard:?}"
    );
}
