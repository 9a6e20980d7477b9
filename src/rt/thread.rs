//! Starting threads that render audio.

use std::io;
use std::os::unix::thread::JoinHandleExt;
use std::thread::{Builder, JoinHandle};
use std::time::Duration;

/// Above the kernel's interrupt threads, which run at 50. All of ours are equal, so one that waits can yield to another.
const FIFO_PRIORITY: i32 = 70;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Priority {
    Normal,
    /// SCHED_FIFO, where the system allows it.
    RealTime,
}

/// Starts a thread on which denormal numbers are zero: they can cost a hundred times an ordinary number.
pub fn spawn<T: Send + 'static>(
    name: &str,
    priority: Priority,
    work: impl FnOnce() -> T + Send + 'static,
) -> io::Result<JoinHandle<T>> {
    Builder::new().name(name.into()).spawn(move || {
        if priority == Priority::RealTime {
            become_real_time();
        }
        flush_denormals();
        work()
    })
}

/// Whether [`Priority::RealTime`] will be granted.
pub fn may_be_real_time() -> bool {
    std::thread::spawn(become_real_time).join().unwrap_or(false)
}

fn become_real_time() -> bool {
    let parameters = libc::sched_param { sched_priority: FIFO_PRIORITY };
    // SAFETY: the call reads `parameters` and affects only this thread.
    unsafe { libc::pthread_setschedparam(libc::pthread_self(), libc::SCHED_FIFO, &parameters) == 0 }
}

/// Keeps the calling thread on one core. Where there is no such core, it stays as it is.
pub fn pin(core: usize) {
    if core < libc::CPU_SETSIZE as usize {
        // SAFETY: all zeros is the empty set, `core` is within it, and the call only reads it.
        unsafe {
            let mut cores: libc::cpu_set_t = std::mem::zeroed();
            libc::CPU_SET(core, &mut cores);
            libc::sched_setaffinity(0, size_of_val(&cores), &cores);
        }
    }
}

/// How long this thread has run, which leaves out the time that the scheduler gave to others.
pub fn cpu_time() -> Duration {
    read(libc::CLOCK_THREAD_CPUTIME_ID)
}

/// The same for another thread.
pub(super) fn cpu_time_of(thread: &JoinHandle<()>) -> Duration {
    let mut clock = 0;
    // SAFETY: the thread has not been joined, and the call fills `clock`.
    unsafe { libc::pthread_getcpuclockid(thread.as_pthread_t(), &mut clock) };
    read(clock)
}

fn read(clock: libc::clockid_t) -> Duration {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the call fills `time`.
    unsafe { libc::clock_gettime(clock, &mut time) };
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

fn flush_denormals() {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: this sets MXCSR to its default plus flush-to-zero and denormals-are-zero, for this thread.
    unsafe {
        std::arch::asm!("ldmxcsr [{}]", in(reg) &0x9fc0u32, options(nostack, readonly));
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: this sets FPCR to its default plus flush-to-zero, for this thread.
    unsafe {
        std::arch::asm!("msr fpcr, {}", in(reg) 1u64 << 24, options(nostack, nomem));
    }
}
