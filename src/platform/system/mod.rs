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

/// Moves the calling thread to the core that systemd keeps everything else off. Where there is no such core, it stays.
pub fn claim_audio_core() {
    let core = env::var("TUTTI_AUDIO_CORE").ok().and_then(|core| core.parse::<usize>().ok());
    let Some(core) = core.filter(|&core| core < libc::CPU_SETSIZE as usize) else { return };
    // SAFETY: all zeros is the empty set, `core` is within it, and the call only reads it.
    unsafe {
        let mut cores: libc::cpu_set_t = std::mem::zeroed();
        libc::CPU_SET(core, &mut cores);
        libc::sched_setaffinity(0, size_of_val(&cores), &cores);
    }
}
