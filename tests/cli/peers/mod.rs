//! Imported sounds against other programs that play the same files. `make peer-test` installs those and runs these.

mod dx7;
mod sfz;
mod soundfont;
mod spectra;

use crate::support::{Studio, read_stereo_wav, song, text};
use std::process::Command;

/// A time in milliseconds, and a message of three bytes.
type Event = (u32, [u8; 3]);

/// Each a start, a length in milliseconds, a key and a velocity.
fn notes(notes: &[(u32, u32, u8, u8)]) -> Vec<Event> {
    let both = |&(at_ms, length_ms, key, velocity)| {
        [(at_ms, [0x90, key, velocity]), (at_ms + length_ms, [0x80, key, 0])]
    };
    let mut events: Vec<Event> = notes.iter().flat_map(both).collect();
    events.sort();
    events
}

/// `first` comes before the events.
fn write_song(studio: &Studio, first: &[&[u8]], events: &[Event], length_ms: u32) {
    let before = [0].into_iter().chain(events.iter().map(|(at_ms, _)| *at_ms));
    let waits =
        events.iter().zip(before).map(|((at_ms, message), before_ms)| (at_ms - before_ms, &message[..]));
    let end = (length_ms - events.last().unwrap().0, &[0xff, 0x01, 0][..]);
    studio.write(
        "a.mid",
        song(&first.iter().map(|&message| (0, message)).chain(waits).chain([end]).collect::<Vec<_>>()),
    );
}

/// In mono. `options` choose the sound.
fn tutti(studio: &Studio, options: &[&str], events: &[Event], length_ms: u32) -> Vec<f32> {
    write_song(studio, &[], events, length_ms);
    output(studio.command("render a.mid --out a.wav --tail 1 --backend cpu --data data").args(options));
    let (_, [left, right]) = read_stereo_wav(&studio.path("a.wav"));
    left.iter()
        .zip(right)
        .map(|(left, right)| (left + right) / 2.0)
        .chain(std::iter::repeat(0.0))
        .take(48 * length_ms as usize)
        .collect()
}

fn output(command: &mut Command) -> Vec<u8> {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", text(&output.stderr));
    output.stdout
}

fn floats(bytes: &[u8]) -> Vec<f32> {
    bytes.as_chunks().0.iter().map(|&four| f32::from_le_bytes(four)).collect()
}

/// One of the scripts in `tests/peers`.
fn python(script: &str) -> Command {
    let mut command = Command::new(std::env::var_os("TUTTI_PEER_PYTHON").unwrap_or("python3".into()));
    command.arg(format!("{}/tests/peers/{script}", env!("CARGO_MANIFEST_DIR")));
    command
}
