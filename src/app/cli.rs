//! The command line. Each command's own options are beside its code.

use super::{bank, bench, demo, doctor, import, inspect, panel, params, play, render, sounds};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, ValueEnum, value_parser};

#[derive(Parser)]
#[command(name = "tutti", version, about)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Run the instrument
    Play(play::Options),
    /// Render a MIDI file to a WAV file
    Render(render::Options),
    /// Add a file to the library
    Import(import::Options),
    /// Show how a file is read
    Inspect(inspect::Options),
    /// List the sounds
    Sounds(sounds::Options),
    /// List the parameters
    Params(params::Options),
    /// Work the front panel from a script, and take pictures of its screen
    Panel(panel::Options),
    /// Render the demo piece to a WAV file
    Demo(demo::Options),
    /// Render and audit the factory sounds, or others
    Bank(bank::Options),
    /// Measure speed
    Bench(bench::Options),
    /// Check this machine
    Doctor(doctor::Options),
    /// Open the GPU and exit. `play` runs this to learn whether a restart would get it the GPU
    #[command(hide = true)]
    TryGpu(EngineOptions),
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum BackendChoice {
    /// The GPU if there is one, otherwise the CPU
    Auto,
    Cuda,
    Cpu,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum LaunchChoice {
    /// Launch the kernel for every block
    Short,
    /// Keep the kernel on the GPU
    Persistent,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum LatencyChoice {
    /// The GPU and the CPU each have a whole period
    Normal,
    /// They share one, and a key is heard a block sooner
    Low,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum TempoChoice {
    /// The performance's or its sounds', or MIDI clock's
    Sound,
    /// The MIDI file's tempo map
    Song,
}

/// What to play it on.
#[derive(Args, Clone)]
#[command(next_help_heading = "Engine")]
pub struct EngineOptions {
    /// What renders the oscillators and bodies
    #[arg(long, default_value = "auto")]
    pub backend: BackendChoice,
    /// How the GPU is given its work [default: short]
    #[arg(long)]
    pub launch: Option<LaunchChoice>,
    /// Use only this many of the GPU's multiprocessors
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    pub sms: Option<u32>,
    /// Threads for the CPU backend [default: by the number of cores]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=64))]
    pub threads: Option<u16>,
    /// Threads for the filters and effects [default: by the number of cores, up to 4]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=16))]
    pub mix_threads: Option<u16>,
    /// How soon a key is heard [default: normal]
    #[arg(long)]
    pub latency: Option<LatencyChoice>,
    /// Sample rate in Hz [default: 48000]
    #[arg(long, value_parser = PossibleValuesParser::new(["44100", "48000", "96000"]).try_map(|rate| rate.parse::<u32>()))]
    pub rate: Option<u32>,
    /// Frames in a block, 32 to 512 [default: 128]
    #[arg(long, value_name = "FRAMES", value_parser = value_parser!(u16).range(32..=512))]
    pub block: Option<u16>,
    /// The same seed gives the same audio
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
}
