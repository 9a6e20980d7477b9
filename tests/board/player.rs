//! What a player does at the virtual board, hears from it and sees on it.

use crate::machine::{Machine, Snapshot, eventually};
use std::sync::LazyLock;

pub const DATA: &str = "/var/lib/tutti/data";
/// From the home page, through Browse narrowed to the player's sounds.
pub const LOAD_OWN_SOUND: &str = "press browse && turn 1 2 && turn 2 1 && press enc2";
/// A sine that the first pot takes up an octave.
const PROBE: &str = "format = 1\nname = \"Probe\"\nosc1.table = \"sine\"\n\
    route1.source = \"macro1\"\nroute1.target = \"osc1.semitone\"\nroute1.depth = 0.25";
const GIG: &str =
    "format = 1\nname = \"Gig\"\nsteps = [{ sound = \"init\" }, { sound = \"Probe\" }, { sound = \"init\" }]";
const RATE_HZ: f64 = 48000.0;
const SILENCE: f64 = 1e-4;
/// The screen's header, whose load meter never rests.
const HEADER_BYTES: usize = 24 * 320 * 2;

static PLAYING: LazyLock<Snapshot> = LazyLock::new(|| {
    Snapshot::once("playing", || {
        let mut machine = Machine::with_library().start();
        machine.run(&format!("{LOAD_OWN_SOUND} && await grep -q Probe {DATA}/state.toml && plug_keyboard"));
        machine
    })
});

impl Machine {
    /// A unit with a sound and a set list of the player's, not yet started.
    pub fn with_library() -> Self {
        let mut machine = Self::blank();
        machine.run(&format!("systemctl start tutti-storage && give {DATA}/sounds/probe.toml '{PROBE}' && give {DATA}/set-lists/gig.toml '{GIG}'"));
        machine
    }

    /// The same unit playing `Probe`, with a keyboard plugged in.
    pub fn playing() -> Self {
        PLAYING.resume()
    }

    /// The peak of the left output, and its pitch if it has one.
    fn listen(&mut self) -> (f64, Option<f64>) {
        let bytes = self.bytes("listen");
        let frames = bytes.as_chunks::<4>().0.iter().step_by(2);
        let left: Vec<_> =
            frames.map(|&sample| f64::from(i32::from_le_bytes(sample)) / 2f64.powi(31)).collect();
        assert!(left.len() > 4000, "nothing was recorded");
        peak_and_pitch(&left)
    }

    /// Waits to hear this pitch, within 2 cents.
    #[track_caller]
    pub fn hears(&mut self, wanted_hz: f64) {
        eventually(|| is_at_pitch(self.listen(), wanted_hz));
    }

    /// The same from the USB interface, in the last fifth of a second that it has played.
    #[track_caller]
    pub fn hears_from_the_interface(&mut self, wanted_hz: f64) {
        eventually(|| {
            let tape = self.tape();
            let frames = tape.as_chunks::<4>().0.last_chunk::<9600>().ok_or("it has played nothing")?;
            let left = frames.map(|[low, high, ..]| f64::from(i16::from_le_bytes([low, high])) / 32768.0);
            is_at_pitch(peak_and_pitch(&left), wanted_hz)
        });
    }

    /// Waits to hear this pitch, and gives its peak once the attack is over.
    #[track_caller]
    pub fn level_of(&mut self, wanted_hz: f64) -> f64 {
        self.hears(wanted_hz);
        self.run("pause 1");
        self.listen().0
    }

    /// Waits for silence from an instrument that is still running.
    #[track_caller]
    pub fn hears_silence(&mut self) {
        eventually(|| match self.listen() {
            (..SILENCE, _) => Ok(()),
            heard => Err(format!("{heard:?} (peak and pitch), not silence")),
        });
        self.run("is_playing");
    }

    /// Strikes the A above middle C, hears `wanted_hz`, and lets go.
    #[track_caller]
    pub fn plays_a_as(&mut self, wanted_hz: f64) {
        self.run("midi 90 45 64");
        self.hears(wanted_hz);
        self.run("midi 80 45 40");
    }

    /// The screen under its header, once it has come to rest.
    pub fn steady_screen(&mut self) -> Vec<u8> {
        eventually(|| {
            let before = self.screen().split_off(HEADER_BYTES);
            self.run("pause 0.15");
            let after = self.screen().split_off(HEADER_BYTES);
            if before == after { Ok(after) } else { Err("the screen never rests".into()) }
        })
    }
}

fn peak_and_pitch(samples: &[f64]) -> (f64, Option<f64>) {
    let rises = samples.windows(2).enumerate().filter(|(_, pair)| pair[0] < 0.0 && pair[1] >= 0.0);
    let rises: Vec<_> = rises.map(|(at, pair)| at as f64 + pair[0] / (pair[0] - pair[1])).collect();
    // The median is deaf to the gaps that a busy host can cause.
    let mut periods: Vec<_> = rises.windows(2).map(|pair| pair[1] - pair[0]).collect();
    periods.sort_by(f64::total_cmp);
    let peak = samples.iter().fold(0.0, |peak, sample| sample.abs().max(peak));
    (peak, periods.get(periods.len() / 2).map(|period| RATE_HZ / period))
}

fn is_at_pitch(heard: (f64, Option<f64>), wanted_hz: f64) -> Result<(), String> {
    match heard {
        (peak, Some(hz)) if peak > 0.01 && 1200.0 * (hz / wanted_hz).log2().abs() < 2.0 => Ok(()),
        _ => Err(format!("{heard:?} (peak and pitch), not {wanted_hz} Hz")),
    }
}

pub fn pixels_changed(before: &[u8], after: &[u8]) -> usize {
    before.chunks(2).zip(after.chunks(2)).filter(|(before, after)| before != after).count()
}
