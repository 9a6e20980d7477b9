//! The commands, and the threads and wiring behind them.

mod audio_thread;
mod bank;
mod bench;
mod cli;
mod demo;
mod doctor;
#[cfg(any(test, fuzzing))]
pub mod fuzzing;
mod import;
mod inspect;
mod machine;
mod midi_chart;
mod panel;
mod params;
mod play;
mod render;
mod sound_options;
mod sounds;
mod stem_files;

use clap::Parser;
use cli::{Cli, Command};
use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

/// Runs the `tutti` command with the process's arguments.
pub fn main() -> ExitCode {
    let result = match Cli::parse().command {
        Command::Play(options) => play::run(&options),
        Command::Render(options) => render::run(&options),
        Command::Import(options) => import::run(&options),
        Command::Inspect(options) => inspect::run(&options),
        Command::Sounds(options) => sounds::run(&options),
        Command::Params(options) => params::run(&options),
        Command::Panel(options) => panel::run(&options),
        Command::Demo(options) => demo::run(&options),
        Command::Bank(options) => bank::run(&options),
        Command::Bench(options) => bench::run(&options),
        Command::Doctor(options) => doctor::run(&options),
        Command::TryGpu(options) => options.cuda(crate::rt::Priority::Normal).map(drop),
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            say(format_args!("{error:#}"));
            ExitCode::FAILURE
        }
    }
}

/// Tells the player something, on stderr. A closed terminal must not stop the music, so errors are ignored.
fn say(line: impl std::fmt::Display) {
    let _ = writeln!(io::stderr(), "tutti: {line}");
}

/// Prints a command's result. A reader that has seen enough, such as `head`, is no error.
fn print(text: impl std::fmt::Display) -> anyhow::Result<()> {
    match writeln!(io::stdout(), "{text}") {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(anyhow::Error::new(error).context("standard output"))
        }
        _ => Ok(()),
    }
}

/// Through text, so that 0.002 does not become 0.0020000000949949026.
fn json_number(value: f32) -> serde_json::Value {
    value.to_string().parse().expect("a finite number is JSON")
}

/// A flag that Ctrl-C or SIGTERM sets, so that a command can end tidily. A second signal ends the process.
fn catch_interrupts() -> io::Result<Arc<AtomicBool>> {
    let interrupted = Arc::default();
    for signal in [libc::SIGINT, libc::SIGTERM] {
        signal_hook::flag::register_conditional_shutdown(signal, 1, Arc::clone(&interrupted))?;
        signal_hook::flag::register(signal, Arc::clone(&interrupted))?;
    }
    Ok(interrupted)
}

fn is_same_file(one: &std::path::Path, other: &std::path::Path) -> bool {
    one.canonicalize().is_ok_and(|one| other.canonicalize().is_ok_and(|other| one == other))
}
