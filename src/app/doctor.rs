//! `tutti doctor`: checks this machine, and says how to mend what is wrong.

use crate::engine::{CudaBackend, Launch};
use crate::gpu::Gpu;
use crate::platform::audio::{Pcm, Wish};
use crate::platform::{Finding, midi_ports};
use crate::rt::{self, Priority};
use anyhow::Result;

#[derive(clap::Args)]
pub struct Options {
    /// The ALSA device to check
    #[arg(long, value_name = "PCM", default_value = "default")]
    audio: String,
}

/// The instrument plays in spite of any of these findings, so they do not make the command fail.
pub fn run(options: &Options) -> Result<()> {
    examine(options).iter().try_for_each(super::print)
}

fn examine(options: &Options) -> Vec<Finding> {
    vec![gpu(), simd(), audio(&options.audio), midi(), priority(), memory()]
}

fn gpu() -> Finding {
    let rehearse = |gpu: Gpu| -> Result<String> {
        for launch in [Launch::Short, Launch::Persistent] {
            CudaBackend::new(&gpu, launch, Priority::Normal)?;
        }
        let (major, minor) = gpu.capability();
        Ok(format!(
            "{}, {} SMs, compute capability {major}.{minor}; both launch modes work",
            gpu.name(),
            gpu.sms()
        ))
    };
    let remedy = if cfg!(has_kernels) {
        "The CPU plays instead, with less capacity. For a GPU, install NVIDIA's driver; on a Jetson, also join the groups video and render."
    } else {
        "The CPU plays instead, with less capacity. `make setup` installs the compiler; then build again."
    };
    match Gpu::open(None).and_then(rehearse) {
        Ok(found) => Finding::good("GPU", found),
        Err(reason) => Finding::bad("GPU", reason, remedy),
    }
}

fn simd() -> Finding {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    match crate::engine::swarm::simd_name() {
        Some(name) => Finding::good("CPU", format!("{cores} cores with {name}")),
        None => Finding::bad(
            "CPU",
            format!("{cores} cores with neither AVX2 nor NEON"),
            "Expect few voices. In a virtual machine, pass the host's CPU type through.",
        ),
    }
}

fn audio(name: &str) -> Finding {
    match Pcm::open(name, &Wish { rates_hz: vec![48000, 44100, 96000], period_frames: 128 }) {
        Ok(pcm) => Finding::good("Audio", pcm),
        Err(reason) => Finding::bad(
            "Audio",
            reason,
            "Plug in a USB interface, join the group audio, and name a device from `aplay -L` with --audio.",
        ),
    }
}

fn midi() -> Finding {
    let ports: Vec<_> =
        midi_ports::list().iter().map(|port| format!("{} ({})", port.title, port.name)).collect();
    if ports.is_empty() {
        return Finding::bad(
            "MIDI",
            "no rawmidi input",
            "Plug in a USB keyboard, or name a serial device or FIFO with --midi.",
        );
    }
    Finding::good("MIDI", ports.join(", "))
}

fn priority() -> Finding {
    if rt::may_be_real_time() {
        return Finding::good("Priority", "real-time scheduling is allowed");
    }
    Finding::bad(
        "Priority",
        "real-time scheduling is refused",
        "Put `@audio - rtprio 95` in /etc/security/limits.d/audio.conf, join the group audio and log in again.",
    )
}

fn memory() -> Finding {
    if rt::lock_memory() {
        return Finding::good("Memory", "it can be locked");
    }
    Finding::bad(
        "Memory",
        "it cannot be locked",
        "Put `@audio - memlock unlimited` in /etc/security/limits.d/audio.conf, join the group audio and log in again.",
    )
}
