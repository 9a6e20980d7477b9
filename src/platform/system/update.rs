//! Updates from a USB stick, as `make update` writes them:
//!
//! ```text
//! tutti-update 1
//! SHA-256, in hexadecimal, of all that follows this line
//! version
//! the program
//! ```
//!
//! An update is installed as `new` beside the running version. The start script gives it one start as `trial`, and
//! the supervisor renames it to `current` if it proves itself. The player's files are in another folder.

use crate::formats::{Replacement, read_limited};
use anyhow::{Context, Result, bail, ensure};
use sha2::{Digest, Sha256};
use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

const MOST_MIB: u64 = 128;
/// An ELF header's `e_machine`.
const THIS_MACHINE: [u8; 2] = if cfg!(target_arch = "aarch64") { [183, 0] } else { [62, 0] };

/// An update that has been read whole and verified, so the stick may now be pulled out.
pub struct Update {
    version: String,
    program: Vec<u8>,
}

impl Update {
    /// Reads the one `.tutti` file at the top of the sticks.
    pub fn find(sticks: &[PathBuf]) -> Result<Self> {
        ensure!(!sticks.is_empty(), "plug in a stick with an update on it");
        let entries = sticks.iter().flat_map(fs::read_dir).flatten().flatten();
        // macOS leaves a hidden `._NAME` beside each file that it copies.
        let mut files = entries.filter(|entry| {
            let name = entry.file_name().to_string_lossy().to_lowercase();
            name.ends_with(".tutti") && !name.starts_with('.') && entry.path().is_file()
        });
        match (files.next(), files.next()) {
            (Some(file), None) => {
                Self::read(&file.path()).with_context(|| file.file_name().display().to_string())
            }
            (None, _) => bail!("there is no update (a .tutti file) at the top of the stick"),
            _ => bail!("there are several .tutti files; leave only one"),
        }
    }

    fn read(path: &Path) -> Result<Self> {
        let bytes = read_limited(path, "updates", MOST_MIB)?;
        let (heading, rest) = first_line(&bytes);
        let format = heading.strip_prefix("tutti-update ").context("it is not an update")?;
        ensure!(format == "1", "it is in a newer format; install it with flash.sh");
        let (checksum, rest) = first_line(rest);
        ensure!(checksum == sha256(rest), "it is damaged; copy it again");
        let (version, program) = first_line(rest);
        ensure!(
            program.starts_with(b"\x7fELF") && program.get(18..20) == Some(&THIS_MACHINE),
            "it is for another processor"
        );
        Ok(Self { version: version.into(), program: program.into() })
    }

    pub fn version(&self) -> &str {
        &self.version
    }

    /// It runs when the instrument next starts.
    pub fn install(&self) -> Result<()> {
        let versions = versions_folder()
            .context("only an instrument that starts by itself can be updated from a stick")?;
        ensure!(super::storage_warning().is_none(), "the storage is damaged, so an update would not last");
        self.install_in(&versions).context("the update could not be stored")
    }

    fn install_in(&self, versions: &Path) -> Result<()> {
        let new = Replacement::of(&versions.join("new"))?;
        new.file().write_all(&self.program)?;
        new.file().set_permissions(Permissions::from_mode(0o755))?;
        new.commit()
    }
}

pub(super) fn versions_folder() -> Option<PathBuf> {
    std::env::var_os("TUTTI_VERSIONS").map(PathBuf::from)
}

/// Makes the version on trial the one that starts from now on.
pub(super) fn keep(versions: &Path) -> io::Result<()> {
    fs::rename(versions.join("trial"), versions.join("current"))?;
    File::open(versions)?.sync_all()
}

fn first_line(bytes: &[u8]) -> (&str, &[u8]) {
    let mut parts = bytes.splitn(2, |&byte| byte == b'\n');
    (
        parts.next().and_then(|line| str::from_utf8(line).ok()).unwrap_or_default(),
        parts.next().unwrap_or_default(),
    )
}

fn sha256(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn program(machine: [u8; 2]) -> Vec<u8> {
        [&b"\x7fELF"[..], &[0; 14], &machine, b"code\nand more code"].concat()
    }

    fn packed(program: &[u8]) -> Vec<u8> {
        let body = [b"0.2.0\n", program].concat();
        [format!("tutti-update 1\n{}\n", sha256(&body)).into_bytes(), body].concat()
    }

    fn find_among(files: &[(&str, &[u8])]) -> Result<Update, String> {
        let stick = tempfile::tempdir().unwrap();
        files.iter().for_each(|(name, bytes)| fs::write(stick.path().join(name), bytes).unwrap());
        Update::find(&[stick.path().into()]).map_err(|error| format!("{error:#}"))
    }

    #[test]
    fn an_update_is_installed_beside_the_running_version() {
        let (program, versions) = (program(THIS_MACHINE), tempfile::tempdir().unwrap());
        fs::write(versions.path().join("current"), "old").unwrap();
        let update = find_among(&[("NEW.TUTTI", &packed(&program)), ("._NEW.TUTTI", b"")]).unwrap();
        assert_eq!(update.version(), "0.2.0");
        update.install_in(versions.path()).unwrap();
        assert_eq!(fs::read(versions.path().join("new")).unwrap(), program);
        assert_eq!(fs::metadata(versions.path().join("new")).unwrap().permissions().mode() & 0o777, 0o755);
        assert_eq!(fs::read(versions.path().join("current")).unwrap(), b"old");
    }

    #[test]
    fn every_flipped_bit_and_every_truncation_is_refused() {
        let good = packed(&program(THIS_MACHINE));
        for at in 0..good.len() {
            let mut flipped = good.clone();
            flipped[at] ^= 1 << (at % 8);
            assert!(find_among(&[("a.tutti", &flipped)]).is_err(), "flipped at {at}");
            assert!(find_among(&[("a.tutti", &good[..at])]).is_err(), "cut at {at}");
        }
    }

    #[test]
    fn a_refusal_names_its_cause() {
        let good = packed(&program(THIS_MACHINE));
        let refusal = |files: &[(&str, &[u8])]| find_among(files).err().unwrap();
        assert!(refusal(&[]).contains("no update"));
        assert!(refusal(&[("a.tutti", &good), ("b.tutti", &good)]).contains("several"));
        assert!(refusal(&[("a.tutti", &good[..100])]).starts_with("a.tutti: it is damaged"));
        assert!(refusal(&[("a.tutti", b"tutti-update 2\n")]).contains("newer format"));
        assert!(refusal(&[("a.tutti", &packed(&program([40, 0])))]).contains("another processor"));
    }
}
