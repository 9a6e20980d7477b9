//! The appliance: its wiring, its scripts, and the real aarch64 package on a virtual board in QEMU.
//!
//! The scenarios need `make board-test`, which builds that board (`rig/`) and then runs the ignored tests here.

mod booting;
mod computer;
mod firmware;
mod flashing;
mod instructions;
mod interfaces;
mod machine;
mod pins;
mod player;
mod playing;
mod ports;
mod scripts;
mod sticks;
mod surviving;
mod upkeep;

use std::path::{Path, PathBuf};

/// A file of the repository.
fn source(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}
