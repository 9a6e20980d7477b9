//! The running instrument under more MIDI than a port can carry.

use crate::play::{tape, with_tape};
use crate::support::{peak, sine_hz, text};
use std::io::Write;
use std::process::{Command, Stdio};
use std::time::Duration;

fn resident_kb(process: u32) -> u64 {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).unwrap();
    let line = status.lines().find(|line| line.starts_with("VmRSS")).unwrap();
    line.split_whitespace().nth(1).unwrap().parse().unwrap()
}

/// Notes with their note-offs, bends and program changes to `init`, and then a SysEx message that is never ended.
fn flood() -> Vec<u8> {
    let group = |n: u32| {
        let key = 40 + (n % 40) as u8;
        [0x90, key, 100, 0xe1, 0, key, 0xc0, 127, 0xb0, 16, key, 0x80, key, 0]
    };
    (0..10_000).flat_map(group).chain([0xf0]).chain(std::iter::repeat_n(0x3c, 500_000)).collect()
}

#[test]
fn a_flood_leaves_no_stuck_note_and_takes_no_memory() {
    let studio = with_tape("FLOAT_LE");
    assert!(Command::new("mkfifo").arg(studio.path("keys")).status().unwrap().success());
    let mut command = studio.command("play --audio tape --midi ./keys --sound init --backend cpu --web off");
    let child = command.stderr(Stdio::piped()).spawn().unwrap();
    let mut keys = std::fs::OpenOptions::new().write(true).open(studio.path("keys")).unwrap();
    let wait_until = |is_ready: &dyn Fn(&[f32]) -> bool| {
        (0..600).any(|_| {
            std::thread::sleep(Duration::from_millis(100));
            tape(&studio, f32::from_le_bytes).last_chunk::<9600>().is_some_and(|audio| is_ready(audio))
        })
    };
    // Only a lone saw crosses zero at its own pitch, so hearing this note means that all before it have ended.
    let mut survive = || {
        keys.write_all(&[flood(), vec![0x90, 93, 100]].concat()).unwrap();
        let is_alone =
            wait_until(&|audio| peak(&audio[..100]) > 0.1 && (sine_hz(audio, 48000) - 1760.0).abs() < 1.0);
        keys.write_all(&[93, 0]).unwrap();
        (is_alone && wait_until(&|audio| peak(audio) == 0.0)).then(|| resident_kb(child.id()))
    };
    let memory_kb: Option<Vec<u64>> = (0..4).map(|_| survive()).collect();
    assert!(Command::new("kill").arg(child.id().to_string()).status().unwrap().success());
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && memory_kb.is_some(), "{}", text(&output.stderr));
    // A few sounds may be alive at a time, and the factory's tables may still be being made. One sound kept for each
    // program change that is acted on would be gigabytes.
    let memory_kb = memory_kb.unwrap();
    assert!(memory_kb[3] < memory_kb[1] + 100_000, "{memory_kb:?}");
}
