//! `tutti demo`: renders the demo piece, which the panel can also play live.

mod piece;

pub use piece::{performance, song};

use super::cli::EngineOptions;
use super::render;
use crate::editor::{Editor, Mode};
use crate::midi::Sequence;
use crate::rt::Priority;
use crate::sound::Library;
use anyhow::Result;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Options {
    /// Where to write stereo 32-bit float audio
    #[arg(long, value_name = "FILE.wav")]
    out: PathBuf,
    #[command(flatten)]
    engine: EngineOptions,
}

pub fn run(options: &Options) -> Result<()> {
    let timing = options.engine.timing();
    let machine = options.engine.build(timing, Priority::Normal)?;
    // The player's tuning and settings have no say in it.
    let mut editor = Editor::empty(machine.remote, Library::open(None), Mode::Offline);
    editor.load_and_wait(performance()?)?;
    super::say(format_args!("rendering on {}", machine.backend));
    let sequence = Sequence::new(&song(), timing.rate());
    let frames = sequence.length_frames();
    render::Render { synth: machine.synth, editor, sequence, frames, out: options.out.clone(), stems: None }
        .run()
}
