//! What passes between the screen and its host program: the machine's status comes in, and requests go out.

use crate::engine::Processor;
use crate::midi::{Switch, Switches};
use std::path::PathBuf;

/// What the status page and the header show.
#[derive(Clone, Debug, Default)]
pub struct Status {
    /// In a few words.
    pub backend: String,
    /// What the backend that was chosen at the start runs on, once that is known.
    pub processor: Option<Processor>,
    /// Why the CPU has had to take over from the GPU.
    pub gpu_failure: Option<String>,
    /// Whether a Jetson's GPU has failed to power on, which no restart of the program mends.
    pub gpu_has_not_started: bool,
    /// The audio device with its rate and period, or why there is none.
    pub audio: String,
    /// Its pairs of outputs.
    pub pairs: usize,
    /// The share of a period that a block takes.
    pub load: f32,
    pub late_blocks: u64,
    /// The share of the oscillators asked for that are playing; 0 if it is not known.
    pub thinning: f32,
    /// With low latency, the share of its usual time that the GPU has.
    pub capacity: Option<f32>,
    /// How many notes of this sound play without thinning.
    pub safe_polyphony: Option<usize>,
    pub temperature_c: Option<f32>,
    pub ports: Vec<PortStatus>,
    pub panel_faults: Vec<String>,
    /// The choices for the audio device setting.
    pub audio_devices: Vec<String>,
    /// Folders to import from.
    pub sticks: Vec<PathBuf>,
    /// Sentences about the sticks that are plugged in but cannot be used.
    pub stick_faults: Vec<String>,
    /// Slow work that is under way, and the share of it that is done.
    pub job: Option<(String, f32)>,
    pub is_demo_playing: bool,
    pub is_recording: bool,
}

impl Status {
    pub(super) fn is_thinning(&self) -> bool {
        self.thinning > 0.0 && self.thinning < 0.995
    }
}

/// A MIDI port that is present.
#[derive(Clone, Debug, PartialEq)]
pub struct PortStatus {
    /// The settings store its switches under this.
    pub name: String,
    pub has_input: bool,
    pub has_output: bool,
    /// The switches that are on until the player changes them.
    pub defaults: Switches,
    /// Why it is not being read, although a switch asks for that.
    pub fault: Option<String>,
}

impl PortStatus {
    pub(super) fn has(&self, switch: Switch) -> bool {
        if Switch::INPUTS.contains(&switch) { self.has_input } else { self.has_output }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct ReportLine {
    pub text: String,
    /// Whether it names something to mend.
    pub is_fault: bool,
}

impl From<String> for ReportLine {
    fn from(text: String) -> Self {
        Self { text, is_fault: false }
    }
}

/// Work that the player has asked for. The host answers each with a message, a question or a report.
#[derive(Clone, Debug, PartialEq)]
pub enum Request {
    /// To this stick.
    Backup(PathBuf),
    /// The screen asks without `overwrite`. If files clash, the host asks the player for a second pass with it.
    Restore {
        backup: PathBuf,
        overwrite: bool,
    },
    /// The sound of [`Ui::part`](super::Ui::part), to this stick.
    Export(PathBuf),
    /// The screen asks unconfirmed. The host verifies the file, and asks the player with its version.
    Update {
        confirmed: bool,
    },
    Doctor,
    Restart,
    /// Starts the demo, or stops it.
    Demo,
    /// Starts recording the audio input, or stops.
    Record,
    /// Between these two the player sweeps every pot, and the driver learns its ends.
    BeginCalibration,
    EndCalibration,
}
