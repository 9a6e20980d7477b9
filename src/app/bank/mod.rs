//! `tutti bank`: plays every sound and performance the same phrase, writes the audio and its spectrogram, and says what is wrong.
//!
//! It always renders on the CPU at 48 kHz with one seed, so that its figures are the same on any machine.

mod audit;
mod cost;
mod faults;
mod fingerprint;
mod phrase;
mod picture;
mod spectrogram;
#[cfg(test)]
mod tests;

use crate::dsp::Frame;
use crate::engine::Assets;
use crate::engine::Materials;
use crate::formats::{Replacement, wav_writer};
use crate::rt::{self, Priority};
use crate::sound::{Item, Library, Performance, Sound, factory};
use anyhow::{Context, Result, anyhow, ensure};
use audit::Report;
use fingerprint::Fingerprint;
use indicatif::ProgressBar;
use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

#[derive(clap::Args)]
pub struct Options {
    /// Factory sounds and performances by name, or their files [default: the whole factory bank]
    #[arg(value_name = "NAME|FILE")]
    names: Vec<String>,
    /// A folder for each sound's audio and spectrogram
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Leave out the trials of macros, velocity, wheel and pressure, which take most of the time
    #[arg(long)]
    quick: bool,
    /// Print only each sound's fingerprint, as the tests keep them
    #[arg(long, conflicts_with_all = ["out", "quick"])]
    fingerprints: bool,
}

pub fn run(options: &Options) -> Result<()> {
    let (sounds, performances) = chosen(&options.names)?;
    if options.fingerprints {
        ensure!(options.names.is_empty() || performances.is_empty(), "only a single sound has a fingerprint");
        let sounds = if options.names.is_empty() { fingerprinted() } else { sounds };
        let lines = for_each(sounds, |sound, materials| {
            let note =
                phrase::play(sound, materials, phrase::FINGERPRINT_PHRASE).context(sound.name.clone())?;
            Ok(format!("{}: {}", sound.name, Fingerprint::of(&note)))
        });
        return super::print(lines?.join("\n"));
    }
    if let Some(folder) = &options.out {
        std::fs::create_dir_all(folder).with_context(|| folder.display().to_string())?;
    }
    let (out, is_quick) = (options.out.clone(), options.quick);
    let of_sounds = for_each(sounds, move |sound, materials| {
        let (mut report, phrase) = Report::of(sound, materials).context(sound.name.clone())?;
        if !is_quick {
            report.try_controls(sound, materials).context(sound.name.clone())?;
        }
        out.iter().try_for_each(|folder| write(folder, &sound.name, &phrase))?;
        Ok(report)
    })?;
    let out = options.out.clone();
    let of_performances = for_each(performances, move |performance, materials| {
        let name = format!("performance {}", performance.name);
        let (report, phrase) = Report::of_performance(performance, materials).context(name.clone())?;
        out.iter().try_for_each(|folder| write(folder, &name, &phrase))?;
        Ok(report)
    })?;
    let faulty = print_table("sounds", of_sounds)? + print_table("performances", of_performances)?;
    ensure!(faulty == 0, "{faulty} of them have faults");
    Ok(())
}

/// Returns how many have faults.
fn print_table(noun: &str, mut reports: Vec<Report>) -> Result<usize> {
    if reports.is_empty() {
        return Ok(0);
    }
    let median_lufs = audit::compare(&mut reports);
    super::print(Report::HEADING)?;
    reports.iter().try_for_each(super::print)?;
    let faulty = reports.iter().filter(|report| !report.faults.is_empty()).count();
    let faults = if faulty == 0 { "no faults".into() } else { format!("faults in {faulty}") };
    super::print(format_args!("{} {noun} and {faults}; the median is {median_lufs:.1} LUFS", reports.len()))?;
    Ok(faulty)
}

fn chosen(names: &[String]) -> Result<(Vec<Sound>, Vec<Performance>)> {
    if names.is_empty() {
        return Ok((factory::sounds().collect(), factory::performances().collect()));
    }
    let (library, mut sounds, mut performances) = (Library::open(None), Vec::new(), Vec::new());
    for name in names {
        match library.resolve(name)? {
            Item::Sound(sound) => sounds.push(*sound),
            item => performances.push(item.into_performance()?),
        }
    }
    Ok((sounds, performances))
}

/// The factory's sounds, and the earlier voicings that players' files can still name.
fn fingerprinted() -> Vec<Sound> {
    let earlier = factory::format_1_sounds()
        .map(|sound| Sound { name: format!("{} in format 1", sound.name), ..sound });
    factory::sounds().chain(earlier).collect()
}

/// Works through the items on every core, and returns the results in order.
fn for_each<I: Send + Sync + 'static, T: Send + 'static>(
    items: Vec<I>,
    work: impl Fn(&I, &Materials) -> Result<T> + Send + Sync + 'static,
) -> Result<Vec<T>> {
    let progress = ProgressBar::new(items.len() as u64);
    let shared = Arc::new((items, work, AtomicUsize::new(0)));
    let worker = |_| {
        let (shared, progress) = (shared.clone(), progress.clone());
        let materials = Materials::new(Assets::default());
        // On threads like the live one, so that the arithmetic is the same.
        rt::spawn("tutti-bank", Priority::Normal, move || {
            let (items, work, next) = &*shared;
            let taken = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            let results = taken.map_while(|index| Some((index, work(items.get(index)?, &materials))));
            results.inspect(|_| progress.inc(1)).collect::<Vec<_>>()
        })
    };
    let workers: Vec<_> =
        (0..std::thread::available_parallelism().map_or(1, usize::from)).map(worker).collect();
    let mut results = Vec::new();
    for worker in workers {
        results.extend(worker?.join().map_err(|_| anyhow!("rendering failed"))?);
    }
    progress.finish_and_clear();
    results.sort_by_key(|&(index, _)| index);
    results.into_iter().map(|(_, result)| result).collect()
}

fn write(folder: &Path, name: &str, phrase: &[Frame]) -> Result<()> {
    let stem: String =
        name.to_lowercase().chars().map(|c| if c.is_alphanumeric() { c } else { '-' }).collect();
    let mut audio = Vec::new();
    wav_writer::write(Cursor::new(&mut audio), phrase::TIMING.rate_hz, phrase)?;
    for (extension, bytes) in [("wav", audio), ("png", picture::png(phrase)?)] {
        let path = folder.join(format!("{stem}.{extension}"));
        let write = || -> Result<()> {
            let replacement = Replacement::of(&path)?;
            replacement.file().write_all(&bytes)?;
            replacement.commit()
        };
        write().with_context(|| path.display().to_string())?;
    }
    Ok(())
}
