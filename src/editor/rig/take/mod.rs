//! Records the output to a WAV file, on a thread of its own. Whatever the disk does, the audio thread does not wait.

mod file;
#[cfg(test)]
mod tests;

use crate::dsp::Frame;
use crate::editor::Task;
use crate::param::FileKind;
use crate::sound::{files_under, make_folder};
use crate::synth::{Remote, Tap, TapReceiver};
use anyhow::{Context, Result, ensure};
use file::{Disk, TakeFile};
use ringbuf::traits::{Consumer, Observer};
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::Duration;

/// For how long a disk may stall.
const RING_S: usize = 30;
/// How often the file is made whole on the disk.
const SYNC_INTERVAL: Duration = Duration::from_millis(500);
const POLL: Duration = Duration::from_millis(20);
/// What is left free, so that sounds can still be saved.
const RESERVE_BYTES: u64 = 32 << 20;
/// Some programs, and FAT, take no larger file. The take goes on in another, with no gap.
const FILE_FRAMES: u64 = ((2 << 30) - 1024) / size_of::<Frame>() as u64;
const UNKNOWN: u64 = u64::MAX;

#[derive(Clone, Copy)]
pub struct TakeProgress {
    pub seconds: u64,
    /// Once the disk has been asked.
    pub seconds_left: Option<u64>,
}

struct Shared {
    frames: AtomicU64,
    frames_left: AtomicU64,
    is_ending: AtomicBool,
}

/// Dropping it ends the take, and waits for the file.
pub struct TakeRecorder {
    shared: Arc<Shared>,
    rate_hz: u32,
    /// It gives a line for the player.
    task: Option<Task<String>>,
}

impl TakeRecorder {
    /// The file is called `take 1.wav`, or has the next number.
    pub fn in_folder(folder: PathBuf, remote: &mut Remote) -> Self {
        Self::start(remote, move || {
            make_folder(&folder)?;
            let number =
                |path: PathBuf| path.file_stem()?.to_str()?.strip_prefix("take ")?.parse::<u32>().ok();
            let last = files_under(&folder, FileKind::Take, 0).into_iter().filter_map(number).max();
            let path = folder.join(format!("take {}.wav", u64::from(last.unwrap_or(0)) + 1));
            Ok((create_new(&path).with_context(|| path.display().to_string())?, path))
        })
    }

    /// It replaces the file, and fails at once if it cannot.
    pub fn in_file(path: &Path, remote: &mut Remote) -> Result<Self> {
        crate::sound::ensure_regular(path)?;
        let opened = (File::create(path).with_context(|| path.display().to_string())?, path.into());
        Ok(Self::start(remote, move || Ok(opened)))
    }

    fn start(remote: &mut Remote, open: impl FnOnce() -> Result<(File, PathBuf)> + Send + 'static) -> Self {
        let rate_hz = remote.timing().rate_hz;
        let ((tap, receiver), shared) = (Tap::new(RING_S * rate_hz as usize), Arc::new(Shared::new()));
        let mut writer = Writer { receiver, shared: shared.clone(), rate_hz, file_frames: FILE_FRAMES };
        remote.set_tap(Some(tap));
        let task = Task::spawn("tutti-take", move || {
            let (first, path) = open().context("Recording failed")?;
            let (stem, name) = (
                path.file_stem().unwrap_or_default().display(),
                path.file_name().unwrap_or_default().display(),
            );
            let written = writer
                .write(first, |part| create_new(&path.with_file_name(format!("{stem} part {part}.wav"))));
            let length = clock_time(writer.shared.frames.load(Relaxed) / u64::from(rate_hz));
            written.with_context(|| format!("{name} has ended after {length}"))?;
            Ok(format!("Recorded {name}, {length}"))
        });
        Self { shared, rate_hz, task: Some(task) }
    }

    pub fn progress(&self) -> TakeProgress {
        let ([frames, left], rate) = (
            [&self.shared.frames, &self.shared.frames_left].map(|count| count.load(Relaxed)),
            u64::from(self.rate_hz),
        );
        TakeProgress { seconds: frames / rate, seconds_left: (left != UNKNOWN).then(|| left / rate) }
    }

    pub fn end(&self) {
        self.shared.is_ending.store(true, Relaxed);
    }

    /// A line for the player, once it has ended for any reason.
    pub fn try_finish(&mut self) -> Option<Result<String>> {
        self.task.as_mut()?.try_finish()
    }

    pub fn finish(mut self) -> Option<Result<String>> {
        self.end();
        self.task.take().map(Task::wait)
    }
}

impl Drop for TakeRecorder {
    fn drop(&mut self) {
        self.end();
    }
}

/// As `3:07` or `1:03:07`.
pub fn clock_time(seconds: u64) -> String {
    match (seconds / 3600, seconds / 60 % 60, seconds % 60) {
        (0, minutes, seconds) => format!("{minutes}:{seconds:02}"),
        (hours, minutes, seconds) => format!("{hours}:{minutes:02}:{seconds:02}"),
    }
}

/// Its name is safe on the disk when this returns.
fn create_new(path: &Path) -> Result<File> {
    let file = File::create_new(path)?;
    file.sync_all()?;
    File::open(std::path::absolute(path)?.parent().context("it has no folder")?)?.sync_all()?;
    Ok(file)
}

impl Shared {
    fn new() -> Self {
        Self { frames: 0.into(), frames_left: UNKNOWN.into(), is_ending: false.into() }
    }
}

struct Writer {
    receiver: TapReceiver,
    shared: Arc<Shared>,
    rate_hz: u32,
    file_frames: u64,
}

impl Writer {
    /// `next_file` makes the file of a later part, counted from 2.
    fn write<D: Disk>(&mut self, first: D, next_file: impl Fn(u32) -> Result<D>) -> Result<()> {
        let (mut file, mut part) = (TakeFile::new(first, self.rate_hz)?, 1);
        loop {
            let (is_last, has_overflowed) =
                (self.shared.is_ending.load(Relaxed), self.receiver.has_overflowed());
            let frames_left = file.free_bytes()?.saturating_sub(RESERVE_BYTES) / size_of::<Frame>() as u64;
            self.shared.frames_left.store(frames_left, Relaxed);
            let mut waiting = self.receiver.frames.occupied_len() as u64;
            ensure!(frames_left >= waiting.max(1), "the disk is full");
            while waiting > 0 {
                if file.frames() == self.file_frames {
                    part += 1;
                    file = TakeFile::new(next_file(part)?, self.rate_hz)?;
                }
                // A second at a time, so that a disk that has stalled is caught up with in safe steps.
                let count = waiting.min(self.file_frames - file.frames()).min(self.rate_hz.into());
                file.append(&self.receiver.frames.pop_iter().take(count as usize).collect::<Vec<_>>())?;
                self.shared.frames.fetch_add(count, Relaxed);
                waiting -= count;
            }
            ensure!(!has_overflowed, "the disk is too slow");
            if is_last {
                return Ok(());
            }
            let is_due = || {
                self.receiver.frames.occupied_len() as f64
                    >= SYNC_INTERVAL.as_secs_f64() * f64::from(self.rate_hz)
            };
            while !(is_due() || self.shared.is_ending.load(Relaxed) || self.receiver.has_overflowed()) {
                std::thread::sleep(POLL);
            }
        }
    }
}
