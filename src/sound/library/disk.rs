//! Every change that the library makes to a disk. Each is one step and is synced, so a power cut leaves the old
//! state or the new one. Text from the player is always sanitised before it is used in a file's name.

use crate::formats::{Replacement, typed};
use crate::sound::fields::newer_format;
use anyhow::{Context, Result, bail, ensure};
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

const LONGEST_STEM: usize = 48;

/// Tells one version of a file from another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stamp {
    inode: u64,
    bytes: u64,
    modified: (i64, i64),
}

impl Stamp {
    pub fn of(path: &Path) -> Option<Self> {
        let about = path.metadata().ok()?;
        Some(Self { inode: about.ino(), bytes: about.len(), modified: (about.mtime(), about.mtime_nsec()) })
    }
}

/// `130-my-pad.toml` is program 130, with the stem `my-pad`.
pub fn split_number(path: &Path) -> (Option<u32>, String) {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let split = stem.split_once('-').filter(|(digits, _)| (3..=5).contains(&digits.len()));
    let numbered = split.and_then(|(digits, rest)| Some((Some(digits.parse().ok()?), rest.to_owned())));
    numbered.unwrap_or_else(|| (None, stem.into_owned()))
}

/// Lower-case letters, digits and hyphens.
pub fn slug(name: &str) -> String {
    safe_name(name, "").to_lowercase().replace(' ', "-")
}

/// A name that is safe on any file system, FAT included: letters, digits, single spaces and `others`.
pub fn safe_name(name: &str, others: &str) -> String {
    let ascii = deunicode::deunicode(name);
    let words = ascii.split(|letter: char| !letter.is_ascii_alphanumeric() && !others.contains(letter));
    let mut safe = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
    safe.truncate(LONGEST_STEM);
    Some(safe.trim_matches([' ', '.'])).filter(|safe| !safe.is_empty()).unwrap_or("unnamed").into()
}

/// Writes a stored file, unless that would replace one from a newer release.
pub fn store(path: &Path, text: &str) -> Result<()> {
    refuse_newer(path)?;
    write(path, |mut file| Ok(file.write_all(text.as_bytes())?))
}

pub fn refuse_newer(path: &Path) -> Result<()> {
    let old = path.is_file().then(|| typed::read(path).and_then(|old| typed::entries(&old)).ok()).flatten();
    match old.and_then(|old| newer_format(&old)) {
        Some(format) => bail!(
            "{}: it is in format {format}, from a newer Tutti, so it is not overwritten",
            path.display()
        ),
        None => Ok(()),
    }
}

/// Writes `source` to a file. If it does not have exactly `length` bytes, nothing is written.
pub fn copy(source: impl Read, length: u64, to: &Path) -> Result<()> {
    write(to, |mut file| {
        let copied = io::copy(&mut source.take(length + 1), &mut file)?;
        ensure!(copied == length, "the original changed or went away during the copy");
        Ok(())
    })
}

pub fn copy_file(from: &Path, to: &Path) -> Result<()> {
    copy_file_reporting(from, to, |_| {})
}

/// Tells how many bytes of a file have been read.
struct Reporting<F> {
    file: File,
    read: u64,
    report: F,
}

impl<F: Fn(u64)> Read for Reporting<F> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        let count = self.file.read(bytes)?;
        self.read += count as u64;
        (self.report)(self.read);
        Ok(count)
    }
}

/// `report` is told how far it has come, from 0 to 1.
pub fn copy_file_reporting(from: &Path, to: &Path, report: impl Fn(f32)) -> Result<()> {
    let opened = File::open(from).and_then(|file| Ok((file.metadata()?.len(), file)));
    opened
        .map_err(Into::into)
        .and_then(|(length, file)| {
            copy(Reporting { file, read: 0, report: |read| report(read as f32 / length as f32) }, length, to)
        })
        .with_context(|| from.display().to_string())
}

fn write(path: &Path, fill: impl FnOnce(&File) -> Result<()>) -> Result<()> {
    let written = path.parent().map_or(Ok(()), make_folder).and_then(|()| {
        let replacement = Replacement::of(path)?;
        fill(replacement.file())?;
        replacement.commit()
    });
    written.with_context(|| format!("cannot save {}", path.display()))
}

pub fn make_folder(folder: &Path) -> Result<()> {
    if !folder.is_dir() {
        folder.parent().map_or(Ok(()), make_folder)?;
        let made = fs::create_dir(folder).or_else(|error| if folder.is_dir() { Ok(()) } else { Err(error) });
        made.and_then(|()| sync_parent(folder))
            .with_context(|| format!("cannot make {}", folder.display()))?;
    }
    Ok(())
}

pub fn rename(from: &Path, to: &Path) -> Result<()> {
    fs::rename(from, to)
        // On FAT, a new name leads nowhere until its file or folder has been synced under it.
        .and_then(|()| File::open(to)?.sync_all())
        .and_then(|()| sync_parent(to))
        .and_then(|()| if from.parent() == to.parent() { Ok(()) } else { sync_parent(from) })
        .with_context(|| format!("cannot rename {}", from.display()))
}

pub fn remove(path: &Path) -> Result<()> {
    fs::remove_file(path)
        .and_then(|()| sync_parent(path))
        .with_context(|| format!("cannot delete {}", path.display()))
}

fn sync_parent(path: &Path) -> io::Result<()> {
    path.parent().map_or(Ok(()), |folder| File::open(folder)?.sync_all())
}

pub fn have_same_bytes(one: &Path, other: &Path) -> io::Result<bool> {
    let (mut one, mut other) = (File::open(one)?, File::open(other)?);
    let mut left = one.metadata()?.len() as usize;
    let mut is_same = left as u64 == other.metadata()?.len();
    while is_same && left > 0 {
        let [mut these, mut those] = [(); 2].map(|()| vec![0; left.min(1 << 16)]);
        one.read_exact(&mut these).and(other.read_exact(&mut those))?;
        (is_same, left) = (these == those, left - these.len());
    }
    Ok(is_same)
}
