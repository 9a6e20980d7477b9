//! A folder to run `tutti` in, songs to give it and ways to read what it writes.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

/// A temporary folder that is both the working directory and the home, so no test sees a player's library.
pub struct Studio(tempfile::TempDir);

impl Studio {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> &Self {
        std::fs::write(self.path(name), bytes).unwrap();
        self
    }

    /// `words` are split at spaces.
    pub fn command(&self, words: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tutti"));
        command.args(words.split_whitespace()).current_dir(self.0.path()).env("HOME", self.0.path());
        command.env_remove("XDG_DATA_HOME").env_remove("XDG_CONFIG_HOME").env_remove("XDG_CACHE_HOME");
        command
    }

    pub fn run(&self, words: &str) -> Output {
        self.command(words).output().unwrap()
    }

    /// Returns stdout and stderr.
    pub fn succeed(&self, words: &str) -> (String, String) {
        let output = self.run(words);
        assert!(output.status.success(), "tutti {words}: {}", text(&output.stderr));
        (text(&output.stdout), text(&output.stderr))
    }

    pub fn json(&self, words: &str) -> serde_json::Value {
        serde_json::from_str(&self.succeed(words).0).unwrap()
    }

    /// Expects exit status 1, and one line that holds each of `mentions`.
    pub fn refuse(&self, words: &str, mentions: &[&str]) {
        let output = self.run(words);
        let message = text(&output.stderr);
        assert_eq!((output.status.code(), message.lines().count()), (Some(1), 1), "tutti {words}: {message}");
        assert!(mentions.iter().all(|mention| message.contains(mention)), "tutti {words}: {message}");
    }
}

pub fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

/// A MIDI file from messages, each after a wait in milliseconds.
pub fn song(messages: &[(u32, &[u8])]) -> Vec<u8> {
    let mut track = Vec::new();
    for &(wait_ms, message) in messages.iter().chain(&[(0, &[0xff, 0x2f, 0][..])]) {
        track.extend([21, 14, 7].map(|shift| 0x80 | (wait_ms >> shift) as u8));
        track.push(wait_ms as u8 & 0x7f);
        track.extend(message);
    }
    // 500 ticks a beat, at the default 120 beats a minute.
    [b"MThd\0\0\0\x06\0\0\0\x01\x01\xf4MTrk", &(track.len() as u32).to_be_bytes()[..], &track].concat()
}

/// The rate and the left channel of a stereo float WAV.
pub fn read_wav(path: &Path) -> (u32, Vec<f32>) {
    let (rate, [left, _]) = read_stereo_wav(path);
    (rate, left)
}

/// The rate and both channels of a stereo float WAV.
pub fn read_stereo_wav(path: &Path) -> (u32, [Vec<f32>; 2]) {
    let reader = hound::WavReader::open(path).unwrap();
    let spec = reader.spec();
    assert_eq!(
        (spec.channels, spec.bits_per_sample, spec.sample_format),
        (2, 32, hound::SampleFormat::Float)
    );
    let samples: Vec<f32> = reader.into_samples().map(Result::unwrap).collect();
    (spec.sample_rate, [0, 1].map(|side| samples.iter().skip(side).step_by(2).copied().collect()))
}

pub fn peak(samples: &[f32]) -> f32 {
    samples.iter().fold(0.0, |peak, sample| peak.max(sample.abs()))
}

/// The pitch of a steady sine, from its upward zero crossings.
pub fn sine_hz(samples: &[f32], rate: u32) -> f64 {
    let pairs = samples.windows(2).enumerate().filter(|(_, pair)| pair[0] < 0.0 && pair[1] >= 0.0);
    let crossings: Vec<f64> =
        pairs.map(|(n, pair)| n as f64 + f64::from(pair[0] / (pair[0] - pair[1]))).collect();
    f64::from(rate) * (crossings.len() - 1) as f64 / (crossings[crossings.len() - 1] - crossings[0])
}

/// At half of full scale, in 16 bits at 48 kHz. Its folders are made.
pub fn write_sine(path: &Path, hz: f64, seconds: f64) {
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    let spec = hound::WavSpec {
        channels: 1,
        sample_rate: 48000,
        bits_per_sample: 16,
        sample_format: hound::SampleFormat::Int,
    };
    let mut file = hound::WavWriter::create(path, spec).unwrap();
    let at = |n: u32| (16384.0 * (std::f64::consts::TAU * hz * f64::from(n) / 48000.0).sin()).round() as i16;
    (0..(seconds * 48000.0) as u32).for_each(|n| file.write_sample(at(n)).unwrap());
    file.finalize().unwrap();
}
