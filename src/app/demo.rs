//! `tutti demo`: renders the factory performance `Daybreak`, whose patterns the panel can also play live.

use super::cli::EngineOptions;
use super::machine::Machine;
use super::render::Render;
use crate::editor::{Editor, Mode};
use crate::engine::{Processor, Quality};
use crate::midi::{Sequence, Song};
use crate::param::Sequencer;
use crate::rt::Priority;
use crate::sound::loops::{PULSES_A_BEAT, STEP_PULSES};
use crate::sound::{Library, Performance, factory};
use anyhow::{Context, Result};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Options {
    /// Where to write stereo 32-bit float audio
    #[arg(long, value_name = "FILE.wav")]
    out: PathBuf,
    /// Without a GPU, compute the bodies and the reverb as finely as one does, which takes several times as long
    #[arg(long)]
    full: bool,
    #[command(flatten)]
    engine: EngineOptions,
}

pub fn run(options: &Options) -> Result<()> {
    let (timing, performance) = (options.engine.timing(), performance()?);
    let Machine { mut synth, remote, backend, processor, .. } =
        options.engine.build(timing, Priority::Normal)?;
    let seconds = seconds(&performance);
    super::say(format_args!("rendering {seconds:.0} s on {backend}"));
    if processor == Processor::Cpu && !options.full {
        super::say("the bodies and the reverb are coarse, as they are live on a CPU; --full gives a GPU's");
        synth.allowance.quality = Quality::Coarse;
    }
    // The player's tuning and settings have no say in it.
    let mut editor = Editor::empty(remote, Library::open(None), Mode::Offline);
    editor.load_and_wait(performance)?;
    editor.play_tracks();
    let sequence = Sequence::new(&Song::from_bytes([], seconds), timing.rate());
    let frames = sequence.length_frames();
    Render { synth, editor, sequence, frames, out: options.out.clone(), stems: None }.run()
}

pub fn performance() -> Result<Performance> {
    factory::performances().find(|performance| performance.name == "Daybreak").context("the demo is missing")
}

/// The length of each link of a performance's chain.
pub fn link_pulses(performance: &Performance) -> impl Iterator<Item = u32> {
    let (loops, beats) = (&performance.loops, performance.patch.values[Sequencer::Beats] as u32);
    loops.chain().iter().map(move |&pattern| loops.pattern_steps(pattern, beats) * STEP_PULSES)
}

/// Once through the chain, but for its last step, so that nothing of its start is heard again.
fn seconds(performance: &Performance) -> f64 {
    let beats = f64::from(link_pulses(performance).sum::<u32>() - STEP_PULSES) / f64::from(PULSES_A_BEAT);
    beats * 60.0 / f64::from(performance.patch.values[Sequencer::Tempo])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sound::PARTS;
    use crate::sound::loops::TrackAction;

    #[test]
    fn every_part_of_the_demo_plays_and_its_last_bar_is_left_to_the_tails() {
        let demo = performance().unwrap();
        assert!((45.0..70.0).contains(&seconds(&demo)));
        let (mut start, mut plays, mut last_release) = (0, [false; PARTS], 0);
        for (&pattern, length) in demo.loops.chain().iter().zip(link_pulses(&demo)) {
            for (part, track) in demo.loops.tracks_of(pattern) {
                for event in &track.events {
                    if let TrackAction::Note { pulses, .. } = event.action {
                        (plays[part], last_release) = (true, last_release.max(start + event.at + pulses));
                    }
                }
            }
            start += length;
        }
        assert_eq!(plays, demo.parts.each_ref().map(Option::is_some));
        assert!(last_release + 4 * PULSES_A_BEAT <= start);
    }
}
