//! Key to sound, through an ALSA device that JACK's dummy driver paces. `make latency` runs it, on a quiet machine.

use crate::support::Studio;
use alsa::pcm::{Access, Format, HwParams, PCM};
use alsa::{Direction, ValueOr};
use std::io::Write;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::thread::sleep;
use std::time::{Duration, Instant};

const NOTES: u64 = 100;

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        Command::new("kill").arg(self.0.id().to_string()).status().unwrap();
        self.0.wait().unwrap();
    }
}

/// Sends the time of each sound's first sample. A period that has just been handed over has just been played.
fn listen(frames: usize, onsets: mpsc::Sender<Instant>) {
    let pcm = PCM::new("ear", Direction::Capture, false).unwrap();
    let hardware = HwParams::any(&pcm).unwrap();
    hardware.set_access(Access::RWInterleaved).unwrap();
    hardware.set_format(Format::float()).unwrap();
    hardware.set_period_size(frames as i64, ValueOr::Nearest).unwrap();
    hardware.set_buffer_size(16 * frames as i64).unwrap();
    pcm.hw_params(&hardware).unwrap();
    let (io, mut period, mut was_silent) = (pcm.io_f32().unwrap(), vec![0.0; frames], true);
    loop {
        if let Err(error) = io.readi(&mut period) {
            pcm.try_recover(error, true).unwrap();
            continue;
        }
        let (now, first) = (Instant::now(), period.iter().position(|sample| sample.abs() > 1e-4));
        let onset = first
            .filter(|_| was_silent)
            .map(|first| now - Duration::from_secs_f64((frames - first) as f64 / 48000.0));
        if onset.is_some_and(|onset| onsets.send(onset).is_err()) {
            return;
        }
        was_silent = first.is_none();
    }
}

#[test]
#[ignore = "skipped: needs jackd and a quiet machine (make latency)"]
fn key_to_sound_is_constant_and_three_periods() {
    assert!(median_ms(128, "normal") < 3.0 * 128.0 / 48.0 + 1.5);
}

#[test]
#[ignore = "skipped: needs jackd and a quiet machine (make latency)"]
fn key_to_sound_with_low_latency_is_two_periods_of_128() {
    assert!(median_ms(128, "low") <= 6.5);
}

#[test]
#[ignore = "skipped: needs jackd and a quiet machine (make latency)"]
fn key_to_sound_with_low_latency_is_two_periods_of_64() {
    assert!(median_ms(64, "low") <= 3.8);
}

fn median_ms(frames: usize, latency: &str) -> f64 {
    let studio = Studio::new();
    studio.write(
        ".asoundrc",
        r#"pcm.paced { type jack name tutti playback_ports { 0 system:playback_1 1 system:playback_2 } }
           pcm.ear { type jack capture_ports { 0 "tutti:out_000" } }"#,
    );
    // SAFETY: `make latency` runs each of these tests in a process of its own, and it has started no thread yet.
    unsafe {
        std::env::set_var("HOME", studio.path(""));
        std::env::set_var("JACK_DEFAULT_SERVER", format!("tutti-{}", std::process::id()));
        std::env::set_var("JACK_NO_AUDIO_RESERVATION", "1");
    }
    let jack = Command::new("jackd")
        .args(format!("-R -P 85 -d dummy -r 48000 -p {frames}").split(' '))
        .stdout(Stdio::null())
        .spawn();
    let _jack = Running(jack.unwrap());
    assert!(Command::new("mkfifo").arg(studio.path("keys")).status().unwrap().success());
    sleep(Duration::from_secs(2));
    let play =
        "play --audio paced --midi ./keys --web off --sound init --set amp.attack=0 --set amp.release=0.005";
    let _tutti =
        Running(studio.command(&format!("{play} --block {frames} --latency {latency}")).spawn().unwrap());
    sleep(Duration::from_secs(5));
    let (sender, onsets) = mpsc::channel();
    std::thread::spawn(move || listen(frames, sender));
    sleep(Duration::from_secs(1));

    let mut keys = std::fs::OpenOptions::new().write(true).open(studio.path("keys")).unwrap();
    let strike = |note: u64| {
        let struck = Instant::now();
        keys.write_all(&[0x90, 81, 100]).unwrap();
        let heard = onsets.recv_timeout(Duration::from_secs(1)).unwrap();
        keys.write_all(&[0x80, 81, 0]).unwrap();
        // Keys come at every phase of the period.
        sleep(Duration::from_micros(60_000 + 137 * note));
        (heard - struck).as_secs_f64() * 1e3
    };
    let mut latencies_ms: Vec<_> = (0..NOTES).map(strike).collect();
    latencies_ms.sort_by(f64::total_cmp);
    let [least, early, median, late, most] = [0, 5, 50, 94, 99].map(|rank| latencies_ms[rank]);
    println!(
        "key to sound, {latency}, {frames} frames: median {median:.2} ms; 90% from {early:.2} to {late:.2}; all from {least:.2} to {most:.2}"
    );
    for (key, ms) in [("value", median), ("early_ms", early), ("late_ms", late)] {
        println!("figure key-{latency}-{frames} {key} {ms}");
    }
    // The listener and JACK's timer wake late now and then too, so the outermost tenth is left out.
    assert!(late - early < 1.0);
    median
}
