//! These run a debug build, in which any allocation on the audio thread aborts the process.

use crate::support::{Studio, peak, sine_hz, song, text};
use std::io::Write;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

/// A PCM named `tape` that takes only one format and writes it to `tape.raw`.
pub fn with_tape(format: &str) -> Studio {
    let studio = Studio::new();
    let tape = r#"{ type file file "tape.raw" format raw slave.pcm { type null } }"#;
    let front = if format == "FLOAT_LE" {
        tape.into()
    } else {
        format!("{{ type linear slave {{ format {format} pcm {tape} }} }}")
    };
    studio.write(".asoundrc", format!("pcm.tape {front}"));
    studio
}

pub fn tape<const WIDTH: usize>(studio: &Studio, decode: impl Fn([u8; WIDTH]) -> f32) -> Vec<f32> {
    let bytes = std::fs::read(studio.path("tape.raw")).unwrap_or_default();
    bytes.as_chunks().0.iter().step_by(2).copied().map(decode).collect()
}

#[test]
fn a_song_plays_in_real_time_on_a_card_without_floats() {
    let studio = with_tape("S32_LE");
    studio.write("a.mid", song(&[(100, &[0x90, 69, 100]), (900, &[0x80, 69, 0])]));
    let started = Instant::now();
    let (_, said) =
        studio.succeed("play --audio tape --song a.mid --once --sound init --set osc1.table=sine");
    assert!(started.elapsed() > Duration::from_millis(900) && said.contains("S32_LE"), "{said}");
    let audio = tape(&studio, |bytes| i32::from_le_bytes(bytes) as f32 / 2_147_483_648.0);
    assert!((sine_hz(&audio[10_000..45_000], 48000) - 440.0).abs() < 0.01);
    assert!(peak(&audio) > 0.1 && peak(&audio[audio.len() - 100..]) == 0.0);
}

#[test]
fn a_fifo_is_a_keyboard_whose_writers_come_and_go() {
    let studio = with_tape("FLOAT_LE");
    assert!(Command::new("mkfifo").arg(studio.path("keys")).status().unwrap().success());
    let child = studio
        .command("play --audio tape --midi ./keys --sound init --set osc1.table=sine")
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let send = |bytes: &[u8]| {
        std::fs::OpenOptions::new().write(true).open(studio.path("keys")).unwrap().write_all(bytes).unwrap()
    };
    let last_second_when = |ready: &dyn Fn(&[f32]) -> bool| {
        let mut tries = (0..600).map(|_| {
            std::thread::sleep(Duration::from_millis(100));
            let audio = tape(&studio, f32::from_le_bytes);
            audio[audio.len().saturating_sub(24000)..].to_vec()
        });
        tries.find(|audio| audio.len() == 24000 && ready(audio))
    };
    send(&[0x90, 57]);
    send(&[100]);
    let held = last_second_when(&|audio| peak(&audio[..200]) > 0.1);
    send(&[57, 0]);
    let released = last_second_when(&|audio| peak(audio) == 0.0);
    assert!(Command::new("kill").arg(child.id().to_string()).status().unwrap().success());
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && released.is_some(), "{}", text(&output.stderr));
    assert!((sine_hz(&held.unwrap()[500..], 48000) - 220.0).abs() < 0.01);
}

#[test]
fn without_a_card_it_says_so_and_keeps_time() {
    let studio = Studio::new();
    studio
        .write(".asoundrc", "pcm.!default { type hw card 31 }")
        .write("a.mid", song(&[(0, &[0x90, 60, 100]), (600, &[0x80, 60, 0])]));
    let started = Instant::now();
    let (_, said) = studio.succeed("play --song a.mid --once --sound init");
    assert!(said.contains("no sound card") && said.contains("--audio"), "{said}");
    assert!(started.elapsed() > Duration::from_millis(600));
}

#[test]
fn a_device_that_was_asked_for_and_is_missing_is_an_error() {
    let studio = Studio::new();
    studio.refuse("play --audio hw:31", &["hw:31"]);
    studio.refuse("play --audio null --midi hw:31,0", &["hw:31,0"]);
    studio.refuse("play --audio null --midi ./keys", &["keys", "No such file"]);
}
