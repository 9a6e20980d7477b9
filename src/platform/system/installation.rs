//! What `tutti doctor` checks where the package is installed: the boot, USB MIDI, storage, root and audio thread's core.

use crate::platform::Finding;
use std::fs;
use std::path::{Path, PathBuf};

const SETTINGS: &str = "/etc/default/tutti";

/// The profile that the service plays with.
pub fn installed_board() -> Option<PathBuf> {
    setting("TUTTI_BOARD").map(PathBuf::from)
}

pub fn findings() -> Vec<Finding> {
    let mut findings = super::boot::findings();
    findings.extend(Path::new(SETTINGS).exists().then(super::usb_gadget::finding));
    findings.extend(setting("TUTTI_AUDIO_CORE").map(|core| audio_core(&core)));
    if Path::new("/etc/tutti/flashed").exists() {
        // The first process's, since the service's own view of the mounts is narrowed.
        let mounts = fs::read_to_string("/proc/1/mounts").unwrap_or_default();
        findings.extend([storage(&mounts), root(&mounts)]);
    }
    findings
}

fn setting(name: &str) -> Option<String> {
    let settings = fs::read_to_string(SETTINGS).ok()?;
    let value = settings.lines().rev().find_map(|line| line.strip_prefix(name)?.strip_prefix('='))?;
    Some(value.trim().trim_matches('"').into())
}

fn audio_core(core: &str) -> Finding {
    if Path::new(&format!("/sys/devices/system/cpu/cpu{core}/topology")).exists() {
        return Finding::good("Audio core", core);
    }
    let remedy =
        format!("A low power mode switches cores off. Otherwise change TUTTI_AUDIO_CORE in {SETTINGS}.");
    Finding::bad("Audio core", format!("core {core} is not running, so the audio thread shares one"), remedy)
}

/// The type of what is mounted last at `folder`, and whether it is writable.
fn mounted<'a>(mounts: &'a str, folder: &str) -> Option<(&'a str, bool)> {
    mounts.lines().rev().find_map(|line| match line.split(' ').collect::<Vec<_>>()[..] {
        [_, at, kind, options, ..] if at == folder => Some((kind, options.starts_with("rw"))),
        _ => None,
    })
}

fn storage(mounts: &str) -> Finding {
    if mounted(mounts, "/var/lib/tutti") == Some(("ext4", true)) {
        return Finding::good("Storage", "the sounds are on their own partition");
    }
    let remedy =
        "Run `sudo tutti-system storage repair`. If that fails, `storage format` erases the partition.";
    Finding::bad("Storage", "the sounds' partition is unusable, so nothing saved will last", remedy)
}

fn root(mounts: &str) -> Finding {
    if mounted(mounts, "/disk").is_some_and(|(_, is_writable)| !is_writable) {
        return Finding::good("Root", "read-only, so the plug may be pulled");
    }
    Finding::bad(
        "Root",
        "writable, so pulling the plug can damage it",
        "Run `sudo tutti-system root read-only`, and restart.",
    )
}
