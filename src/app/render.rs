//! `tutti render`: the live engine, run as fast as it will go into a WAV file.

use super::cli::{BackendChoice, EngineOptions, TempoChoice};
use super::is_same_file;
use super::machine::Machine;
use super::sound_options::SoundOptions;
use super::stem_files::StemFiles;
use crate::dsp::resample::resample;
use crate::editor::{Editor, EditorEvent, Mode};
use crate::formats::audio_file::{self, Purpose};
use crate::formats::wav_writer::NewWav;
use crate::midi::Sequence;
use crate::rt::{self, Priority};
use crate::synth::{Synth, TransportKey};
use anyhow::{Context, Result, anyhow, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// Offline, only a GPU that has hung is late.
const GPU_TIMEOUT: Duration = Duration::from_secs(30);

#[derive(clap::Args)]
pub struct Options {
    /// A Standard MIDI File
    #[arg(value_name = "SONG.mid")]
    song: PathBuf,
    /// Where to write stereo 32-bit float audio
    #[arg(long, value_name = "FILE.wav")]
    out: PathBuf,
    /// How long to go on after the song's end
    #[arg(long, value_name = "SECONDS", default_value_t = 2.0, value_parser = seconds)]
    tail: f64,
    /// An audio file that stands in for the live input
    #[arg(long, value_name = "FILE")]
    input: Option<PathBuf>,
    /// Also write each part in use, and the reverb, to a file of its own in this folder
    #[arg(long, value_name = "DIR")]
    stems: Option<PathBuf>,
    /// Where the tempo comes from
    #[arg(long, default_value = "sound")]
    tempo: TempoChoice,
    /// Play the performance's patterns too, for as long as the song lasts
    #[arg(long)]
    sequencer: bool,
    #[command(flatten)]
    sound: SoundOptions,
    #[command(flatten)]
    engine: EngineOptions,
}

fn seconds(typed: &str) -> Result<f64> {
    typed
        .parse()
        .ok()
        .filter(|seconds| (0.0..=3600.0).contains(seconds))
        .context("expected 0 to 3600 seconds")
}

pub fn run(options: &Options) -> Result<()> {
    let out = options.out.display();
    ensure!(!is_same_file(&options.song, &options.out), "{out}: the output would replace the song");
    ensure!(
        !options.input.iter().any(|input| is_same_file(input, &options.out)),
        "{out}: the output would replace the input"
    );
    let timing = options.engine.timing();
    let sequence = Sequence::new(&options.sound.song(&options.song, options.tempo)?, timing.rate());
    let Machine { mut synth, remote, backend, .. } = options.engine.build(timing, Priority::Normal)?;
    if let Some(path) = &options.input {
        let audio = audio_file::read(path, Purpose::Recording)?;
        synth.input.play(resample(&audio.mono(), audio.rate_hz, timing.rate_hz));
    }
    let mut editor = options.sound.editor(remote, Mode::Offline)?;
    if options.sequencer {
        ensure!(
            !editor.performance().loops.is_empty(),
            "--sequencer: `{}` has no patterns",
            editor.performance().title()
        );
        editor.play_tracks();
    }
    let frames = sequence.length_frames() + (options.tail * timing.rate()).round() as u64;
    let others = [&options.song, &options.out].into_iter().chain(&options.input);
    let stems =
        options.stems.as_deref().map(|folder| StemFiles::new(folder, others, timing.rate_hz)).transpose()?;
    if options.engine.backend == BackendChoice::Auto {
        super::say(format_args!("rendering on {backend}"));
    }
    Render { synth, editor, sequence, frames, out: options.out.clone(), stems }.run()
}

pub(super) struct Render {
    pub synth: Synth,
    pub editor: Editor,
    pub sequence: Sequence,
    pub frames: u64,
    pub out: PathBuf,
    pub stems: Option<StemFiles>,
}

impl Render {
    pub fn run(self) -> Result<()> {
        let interrupted = super::catch_interrupts()?;
        // On a thread like the live one, so that the arithmetic is the same.
        let thread = rt::spawn("tutti-render", Priority::Normal, move || self.render(&interrupted))?;
        thread.join().map_err(|_| anyhow!("rendering failed"))?
    }

    fn render(self, interrupted: &AtomicBool) -> Result<()> {
        let Self { mut synth, mut editor, mut sequence, frames, out, mut stems } = self;
        let timing = synth.timing();
        let mut file = NewWav::create(&out, timing.rate_hz)?;
        file.ensure_fits(frames)?;
        if stems.is_some() {
            synth.make_stems();
        }
        // It draws only on a terminal.
        let progress = ProgressBar::new(frames)
            .with_style(ProgressStyle::with_template("{wide_bar} {percent:>3}%, {eta} left")?);
        let (mut events, mut reported) = (Vec::new(), HashSet::new());
        let mut block = vec![[0.0; 2]; timing.frames];
        let (mut to_skip, mut to_write) = (synth.delay_frames(), frames as usize);
        while to_write > 0 {
            ensure!(
                !interrupted.load(Ordering::Relaxed),
                "{}: interrupted, so it was not written",
                out.display()
            );
            let had_ended = sequence.has_ended();
            events.extend(sequence.advance(timing.frames));
            editor.apply_program_changes(&mut synth, &mut events);
            if sequence.has_ended() && !had_ended {
                editor.press(TransportKey::Stop);
            }
            rt::without_allocating(|| {
                synth.process(events.drain(..), &mut block, Instant::now() + GPU_TIMEOUT)
            })?;
            for event in editor.poll() {
                if let EditorEvent::Error(problem) = event
                    && reported.insert(problem.clone())
                {
                    progress.suspend(|| super::say(problem));
                }
            }
            let skipped = to_skip.min(block.len());
            let wanted = skipped..block.len().min(skipped + to_write);
            file.push(&block[wanted.clone()])?;
            if let Some((files, stems)) = stems.as_mut().zip(synth.stems()) {
                files.push(stems.blocks().map(|block| &block[wanted.clone()]), editor.performance())?;
            }
            (to_skip, to_write) = (to_skip - skipped, to_write - wanted.len());
            progress.inc(wanted.len() as u64);
        }
        progress.finish_and_clear();
        stems.into_iter().flat_map(StemFiles::into_files).chain([file]).try_for_each(NewWav::commit)
    }
}

#[cfg(test)]
mod tests {
    use crate::app::cli::{Cli, Command};
    use clap::Parser;

    #[test]
    fn the_output_may_not_replace_the_input() {
        let voice = tempfile::NamedTempFile::new().unwrap();
        let voice = voice.path().to_str().unwrap();
        let words = ["tutti", "render", "a.mid", "--input", voice, "--out", voice];
        let Command::Render(options) = Cli::parse_from(words).command else { panic!("not a render") };
        assert!(super::run(&options).unwrap_err().to_string().ends_with("would replace the input"));
    }
}
