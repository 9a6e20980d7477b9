//! The running instrument under more MIDI than a port can carry.

use crate::play::{tape, with_tape};
use crate::support::{peak, sine_hz, song, text};
use std::io::Write;
use std::process::{Command, Stdio};
use std::time::Duration;

fn resident_kb(process: u32) -> u64 {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).unwrap();
    let line = status.lines().find(|line| line.starts_with("VmRSS")).unwrap();
    line.split_whitespace().nth(1).unwrap().parse().unwrap()
}

/// Waits for the factory's materials, which are made in the background.
fn warm_kb(process: u32) -> Option<u64> {
    (0..30).find_map(|_| {
        let before_kb = resident_kb(process);
        std::thread::sleep(Duration::from_secs(2));
        Some(resident_kb(process)).filter(|&now_kb| now_kb < before_kb + 1000)
    })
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
fn a_flood_leaves_no_stuck_note_and_memory_stops_growing() {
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
    assert!(warm_kb(child.id()).is_some());
    let memory_kb: Option<Vec<u64>> = (0..4).map(|_| survive()).collect();
    assert!(Command::new("kill").arg(child.id().to_string()).status().unwrap().success());
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && memory_kb.is_some(), "{}", text(&output.stderr));
    // A few sounds may be alive at a time. One sound kept for each
    // program change that is acted on would be gigabytes.
    let memory_kb = memory_kb.unwrap();
    assert!(memory_kb[3] < memory_kb[1] + 100_000, "{memory_kb:?}");
}

/// Against an instrument that has only warmed the factory sounds.
#[test]
fn a_storm_of_program_changes_gives_its_memory_back() {
    const STORM_MS: u32 = 9000;
    let changes: Vec<_> = (0..300u32).map(|n| [0xc0, (n * 37 % 78) as u8]).chain([[0xc0, 127]]).collect();
    let played =
        |change: &'_ [u8; 2]| [(15, change.to_vec()), (5, vec![0x90, 60, 90]), (10, vec![0x80, 60, 0])];
    let messages: Vec<_> = changes.iter().flat_map(played).collect();
    let studio = with_tape("FLOAT_LE");
    studio
        .write("storm.mid", song(&messages.iter().map(|(ms, bytes)| (*ms, &bytes[..])).collect::<Vec<_>>()));
    let play = |words| {
        let mut command = studio.command(&format!("play {words} --sound init --backend cpu --web off"));
        command.stderr(Stdio::null()).spawn().unwrap()
    };
    let mut idle = play("--audio null");
    // A busy machine can leave the warming, which gives way to everything, still for a while.
    let idle_kb = (0..3).map(|_| warm_kb(idle.id())).max().flatten();
    idle.kill().unwrap();
    idle.wait().unwrap();
    let (most_kb, mut child) = (idle_kb.unwrap() + 70_000, play("--audio tape --song storm.mid"));
    let has_ended = || tape(&studio, f32::from_le_bytes).len() > 48 * (STORM_MS as usize + 1000);
    let wait_until = |is_so: &dyn Fn() -> bool, seconds| {
        (0..4 * seconds).any(|_| {
            std::thread::sleep(Duration::from_millis(250));
            is_so()
        })
    };
    let is_given_back = wait_until(&has_ended, 90) && wait_until(&|| resident_kb(child.id()) < most_kb, 15);
    let memory_kb = resident_kb(child.id());
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(is_given_back, "{memory_kb} kB, where {most_kb} are allowed");
}
