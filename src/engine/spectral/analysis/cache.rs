//! Analyses kept on disk, named by a digest of what was analysed.
//!
//! A file is a checksum, a [`Summary`] and the frames, in this machine's byte order. The cache is only a saving: a
//! file that is missing or damaged is made again, and one that cannot be written is done without.

use super::{Analysis, Start, Summary};
use crate::param::Window;
use anyhow::Result;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::path::Path;

/// Raised whenever the analysis or its layout changes.
const VERSION: u32 = 2;
const EXTENSION: &str = "partials";
/// Beyond this, the oldest files go.
const MOST_BYTES: u64 = 512 << 20;

/// [`Analysis::of`], through the cache in `folder`.
pub fn analyse(
    folder: &Path,
    samples: &[f32],
    rate_hz: u32,
    how: (Window, Start),
    report: impl FnMut(f32),
) -> Result<Analysis> {
    let key = digest((VERSION, rate_hz, how.0 as u32, how.1, bytemuck::cast_slice::<f32, u8>(samples)));
    let path = folder.join(format!("{key:016x}.{EXTENSION}"));
    if let Some(analysis) = read(&path) {
        return Ok(analysis);
    }
    let analysis = Analysis::of(samples, rate_hz, how, report)?;
    let _ = write(folder, &path, &analysis).and_then(|()| prune(folder, MOST_BYTES));
    Ok(analysis)
}

fn digest(what: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    what.hash(&mut hasher);
    hasher.finish()
}

fn read(path: &Path) -> Option<Analysis> {
    let bytes = fs::read(path).ok()?;
    let (checksum, rest) = bytes.split_first_chunk()?;
    let (summary, frames) = rest.split_at_checked(size_of::<Summary>())?;
    (u64::from_ne_bytes(*checksum) == digest((summary, frames)))
        .then(|| Analysis {
            summary: bytemuck::pod_read_unaligned(summary),
            frames: bytemuck::pod_collect_to_vec(frames),
        })
        .filter(|Analysis { summary, frames }| {
            summary.frames > 0 && frames.len() == summary.frames as usize * summary.frame_words()
        })
}

fn write(folder: &Path, path: &Path, analysis: &Analysis) -> Result<()> {
    let (summary, frames) =
        (bytemuck::bytes_of(&analysis.summary), bytemuck::cast_slice::<f32, u8>(&analysis.frames));
    fs::create_dir_all(folder)?;
    let mut file = fs::File::create(path)?;
    let written = [&digest((summary, frames)).to_ne_bytes(), summary, frames]
        .iter()
        .try_for_each(|bytes| file.write_all(bytes));
    // On a full disk, give the space back to the player's sounds.
    Ok(written.or_else(|_| fs::remove_file(path))?)
}

fn prune(folder: &Path, most_bytes: u64) -> Result<()> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)?
        .flatten()
        .filter(|entry| entry.path().extension().is_some_and(|end| end == EXTENSION))
    {
        let about = entry.metadata()?;
        files.push((about.modified()?, about.len(), entry.path()));
    }
    files.sort();
    let mut total = 0;
    for (_, bytes, path) in files.iter().rev() {
        total += bytes;
        if total > most_bytes {
            fs::remove_file(path)?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dsp::measure::sine;

    #[test]
    fn an_analysis_is_made_once_and_again_if_its_file_is_damaged() {
        let folder = tempfile::tempdir().unwrap();
        let run = |hz| {
            let mut reports = Vec::new();
            (
                analyse(folder.path(), &sine(hz, 0.5, 9600), 48000, (Window::Auto, Start::Steady), |share| {
                    reports.push(share)
                })
                .unwrap(),
                reports,
            )
        };
        let files =
            || fs::read_dir(folder.path()).unwrap().map(|entry| entry.unwrap().path()).collect::<Vec<_>>();
        let (first, reports) = run(440.0);
        assert!(reports.len() > 10 && reports.is_sorted());
        let (second, reports) = run(440.0);
        assert!(second == first && reports.is_empty());

        let mut bytes = fs::read(&files()[0]).unwrap();
        bytes[600] ^= 1;
        fs::write(&files()[0], &bytes).unwrap();
        let (third, reports) = run(440.0);
        assert!(third == first && !reports.is_empty());

        assert!(run(441.0).0 != first && files().len() == 2);
        prune(folder.path(), bytes.len() as u64 * 3 / 2).unwrap();
        assert_eq!(files().len(), 1);
    }
}
