//! Finds the USB sticks that are mounted. Mounting them is the system's job.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::{env, fs};

/// The folder of each stick, in order. With `TUTTI_STICKS=DIR`, every folder in `DIR` counts as one.
pub fn sticks() -> Vec<PathBuf> {
    if let Some(folder) = env::var_os("TUTTI_STICKS") {
        return folders_in(folder.as_ref());
    }
    // The instrument's user is `tutti`, so its sticks are where a desktop would put them.
    let Some(user) = env::var_os("USER") else { return Vec::new() };
    ["/media", "/run/media"].iter().flat_map(|media| mounts_in(&Path::new(media).join(&user))).collect()
}

fn folders_in(parent: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(parent).into_iter().flatten().flatten();
    let mut folders: Vec<_> = entries.map(|entry| entry.path()).filter(|path| path.is_dir()).collect();
    folders.sort();
    folders
}

/// A folder that a stick has left behind must not count: a backup written there would be lost.
fn mounts_in(parent: &Path) -> Vec<PathBuf> {
    let device = |path: &Path| fs::metadata(path).map(|metadata| metadata.dev()).ok();
    folders_in(parent).into_iter().filter(|folder| device(folder) != device(parent)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_mounted_folder_is_a_stick() {
        let media = tempfile::tempdir().unwrap();
        fs::create_dir(media.path().join("sda1")).unwrap();
        std::os::unix::fs::symlink("/proc", media.path().join("sdb1")).unwrap();
        assert_eq!(mounts_in(media.path()), [media.path().join("sdb1")]);
    }
}
