//! The instrument's dealings with the system around it: systemd, USB sticks, updates, and the Jetson's clocks.
//!
//! The other half is `image/root/usr/lib/tutti/start`, which tells the instrument what it needs in `TUTTI_*`
//! variables. Without them, as on a desktop, nothing here acts.

mod boot;
mod gpu_node;
mod installation;
mod jetson;
mod sticks;
mod supervisor;
mod update;
mod usb_gadget;

pub use boot::boot_faults;
pub use gpu_node::{gpu_has_not_started, gpu_node_finding};
pub use installation::{findings, installed_board};
pub use jetson::Jetson;
pub use sticks::{stick_faults, sticks};
pub use supervisor::{Supervisor, first_sound, service_is_playing};
pub use update::Update;

use std::env;

/// Whether this process is the instrument that the system started.
pub fn is_service() -> bool {
    update::versions_folder().is_some()
}

/// Why nothing that is saved will last, if that is so.
pub fn storage_warning() -> Option<String> {
    env::var("TUTTI_WARNING").ok()
}

/// The core that systemd keeps free for the audio thread.
pub fn audio_core() -> Option<usize> {
    env::var("TUTTI_AUDIO_CORE").ok()?.parse().ok()
}
