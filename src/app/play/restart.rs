//! Starting again with the state that was just saved: for new audio settings, an update, or a GPU that needs a new process.

use super::Options;
use crate::app::sound_options::is_setting;
use crate::platform::system;
use anyhow::{Context, Result};
use std::env;
use std::os::unix::process::CommandExt;
use std::process::Command;

const MARK: &str = "TUTTI_RESTARTED";

/// After a restart, the sound that the command line named has long been changed or edited.
pub fn forget_first_sound(options: &mut Options) {
    if env::var_os(MARK).is_some() {
        options.sound.sound = None;
        options.sound.set.retain(|assignment| is_setting(assignment));
    }
}

/// Becomes a new process, whose browser panel has the same token. The service just ends, and systemd does the rest.
pub fn begin(url: Option<&str>) -> Result<()> {
    if system::is_service() {
        return Ok(());
    }
    let mut words = env::args_os();
    // By the name that it was started with, so that a new build takes over.
    let mut command = Command::new(words.next().context("the program has no name to restart by")?);
    let token = url.and_then(|url| url.split_once("?token=")).map(|(_, token)| ("TUTTI_WEB_TOKEN", token));
    Err(command.args(words).env(MARK, "1").envs(token).exec()).context("cannot restart")
}
