//! The screen's dealings with the machine, which it cannot reach itself: facts come in, requests go out.

use std::path::PathBuf;

/// What the status page shows.
#[derive(Clone, Debug, Default)]
pub struct Status {
    pub backend: String,
    /// The audio device with its rate and period, or why there is none.
    pub audio: String,
    /// The share of a period that a block takes.
    pub load: f32,
    pub late_blocks: u64,
    /// The share of the oscillators asked for that are playing; 0 if it is not known.
    pub thinning: f32,
    /// How many notes of this sound play without thinning.
    pub safe_polyphony: Option<usize>,
    pub temperature_c: Option<f32>,
    pub ports: Vec<String>,
    pub panel_faults: Vec<String>,
    /// The choices for the audio device setting.
    pub audio_devices: Vec<String>,
    /// Folders to import from.
    pub sticks: Vec<PathBuf>,
}

/// Work that the player has asked for. Each request is owed one answer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Request {
    Backup,
    Restore,
    Export,
    Update,
    Doctor,
    /// Between these two the player sweeps every pot, and the driver learns its ends.
    BeginCalibration,
    EndCalibration,
}
