//! How the instrument is played. Most of these play sines, so that the notes can be read from the audio.

mod arp;
mod basics;
mod changes;
mod channels;
mod chords;
mod clock;
mod edits;
mod exclusive;
mod floods;
mod knobs;
mod midi_out;
mod modulation;
mod mpe;
mod nrpn;
mod outputs;
mod parts;
mod pedals;
mod portamento;
mod sequencer;
mod shapes;
mod solo;
mod tuning;

use crate::dsp::measure::{Spectrum, db, peak, rms, roughness};
use crate::dsp::units::note_to_hz;
use crate::midi::{Event, Message, Switch, Switches};
use crate::param::Param;
use crate::synth::testing::{Rig, sound};
use ringbuf::traits::Consumer;

const RATE: f64 = 48000.0;
const KEYBOARD: u8 = Event::FIRST_DEVICE_PORT;
/// The peak of a full-scale wave at velocity 100.
const USUAL_PEAK: f64 = 0.2 * (100.0 / 127.0) * (100.0 / 127.0);
const NONE: [i32; 0] = [];

const SINE: &str = "osc1.table=sine osc1.vary.phase=0";

fn sines(assignments: &str) -> Rig {
    Rig::new(&format!("{SINE} {assignments}"))
}

/// Assignments for routes, each written as `source target depth`, and perhaps a second source.
fn routes(routes: &[&str]) -> String {
    let route = |(index, words): (usize, &&str)| {
        let rows = ["source", "target", "depth", "scale"].iter().zip(words.split(' '));
        rows.map(|(row, word)| format!(" route{}.{row}={word} ", index + 1)).collect::<String>()
    };
    routes.iter().enumerate().map(route).collect()
}

fn param(id: &str) -> Param {
    Param::named(id).unwrap()
}

#[track_caller]
fn assert_near(value: f64, expected: f64, tolerance: f64) {
    assert!((value - expected).abs() <= tolerance, "{value} is not within {tolerance} of {expected}");
}

/// The pitch of one sine as a note number, from its upward zero crossings.
fn pitch_of(audio: &[f32]) -> f64 {
    let rising = audio.windows(2).enumerate().filter(|(_, pair)| pair[0] < 0.0 && pair[1] >= 0.0);
    let at: Vec<f64> = rising.map(|(n, pair)| n as f64 + f64::from(pair[0] / (pair[0] - pair[1]))).collect();
    69.0 + 12.0 * (RATE * (at.len() - 1) as f64 / (at[at.len() - 1] - at[0]) / 440.0).log2()
}

/// The first frame and the length of each stretch of sound.
fn bursts(audio: &[f32]) -> Vec<(usize, usize)> {
    let sounding: Vec<usize> = (0..audio.len()).filter(|&n| audio[n] != 0.0).collect();
    sounding.chunk_by(|a, b| b - a < 4).map(|run| (run[0], run[run.len() - 1] + 1 - run[0])).collect()
}

impl Rig {
    /// Lets controllers arrive and `init`'s release end.
    fn settle(&mut self) -> &mut Self {
        self.listen(0.1);
        self
    }

    /// The notes that sound once things have settled.
    fn notes(&mut self) -> Vec<i32> {
        let [left, right] = self.settle().stereo(0.2);
        let both: Vec<f32> = left.iter().zip(right).map(|(left, right)| left + right).collect();
        let spectrum = Spectrum::of(&both, RATE);
        let sounds = |&note: &i32| {
            let hz = note_to_hz(note.into());
            let (found_hz, level_db) = spectrum.peak_in(0.96 * hz, 1.04 * hz);
            level_db > -80.0 && (found_hz / hz - 1.0).abs() < 0.003
        };
        (48..110).filter(sounds).collect()
    }

    fn pitch(&mut self) -> f64 {
        pitch_of(&self.settle().listen(0.1))
    }

    /// Of one sine in each side, against the usual level.
    fn levels_db(&mut self) -> [f64; 2] {
        let whole_cycles = |side: Vec<f32>| {
            let rising: Vec<usize> =
                (1..side.len()).filter(|&n| side[n - 1] < 0.0 && side[n] >= 0.0).collect();
            rising.first().zip(rising.last()).map_or(0.0, |(&first, &last)| rms(&side[first..last]))
        };
        self.settle().stereo(0.1).map(|side| db(whole_cycles(side) * 2f64.sqrt() / USUAL_PEAK))
    }

    fn level_db(&mut self) -> f64 {
        self.levels_db()[0]
    }

    /// A parameter as the newest voice has it.
    fn modulated(&mut self, id: &str) -> f64 {
        self.settle().settle().remote.snapshot().parts[0].values[param(id)].into()
    }

    fn voices(&self) -> usize {
        self.synth.control.voices()
    }

    fn load_sine(&mut self, part: usize, assignments: &str) -> &mut Self {
        self.remote.load(part, &sound(&format!("{SINE} {assignments}"))).unwrap();
        self
    }

    /// What the MIDI output is sent for some requests. It can be asked once.
    fn replies_to(&mut self, hex: &str) -> Vec<u8> {
        self.midi(hex).settle().remote.notices();
        self.remote.take_midi_out().unwrap().pop_iter().collect()
    }

    /// Gives it a port that takes these kinds of timed MIDI.
    fn sending(mut self, kinds: &[Switch]) -> Self {
        self.synth.set_midi_wanted(Switches::from_fn(|kind| kinds.contains(&kind)));
        self
    }

    /// `ID=VALUE` for the first part, the performance or the settings, separated by spaces.
    fn with_values(mut self, assignments: &str) -> Self {
        for (id, typed) in
            assignments.split_whitespace().map(|assignment| assignment.split_once('=').unwrap())
        {
            self.set(id, param(id).parse(typed).unwrap());
        }
        self
    }

    /// Plays on, and returns what has been sent since the last call: each message's frame, and its bytes in hex.
    fn sends(&mut self, seconds: f64) -> Vec<(usize, String)> {
        self.listen(seconds);
        let hex = |message: Message| {
            message.bytes().map(|byte| format!("{byte:02X}")).collect::<Vec<_>>().join(" ")
        };
        self.sent.drain(..).map(|sent| (sent.frame, hex(sent.message))).collect()
    }

    /// The same as one line, without the frames and the clock's ticks.
    fn says(&mut self, seconds: f64) -> String {
        self.sends(seconds)
            .into_iter()
            .map(|(_, hex)| hex)
            .filter(|hex| hex != "F8")
            .collect::<Vec<_>>()
            .join(", ")
    }

    fn unplug(&mut self, port: u8) -> &mut Self {
        self.send_at(0.0, port, Message::PortLost)
    }
}
