//! What real-time threads need: set-up, ways to talk to them that never block, and a trap for allocations.

mod crew;
mod interval;
mod memory;
#[cfg(test)]
pub mod testing;
mod thread;

pub use crew::Crew;
pub use interval::Interval;
pub use memory::{lock_memory, page_faults, prepare_to_lock_memory, release_free_memory};
pub use thread::{Priority, cpu_time, may_be_real_time, pin, spawn};

use ringbuf::traits::Split;

/// In debug builds and tests, allocating or freeing inside [`without_allocating`] aborts the process.
#[cfg(debug_assertions)]
#[global_allocator]
static TRAP: assert_no_alloc::AllocDisabler = assert_no_alloc::AllocDisabler;

pub use assert_no_alloc::assert_no_alloc as without_allocating;
/// Lifts the trap, for what only an offline render does.
pub use assert_no_alloc::permit_alloc as allocating;

pub type Sender<T> = ringbuf::HeapProd<T>;
pub type Receiver<T> = ringbuf::HeapCons<T>;

/// A queue between two threads, wait-free at both ends.
pub fn ring<T>(capacity: usize) -> (Sender<T>, Receiver<T>) {
    ringbuf::HeapRb::new(capacity).split()
}

/// Sends an item, sleeping while the ring is full. Not for the audio thread. False if the receiver has been dropped.
pub fn send_patiently<T>(sender: &mut Sender<T>, mut item: T) -> bool {
    use ringbuf::traits::{Observer, Producer};
    while sender.read_is_held() {
        match sender.try_push(item) {
            Ok(()) => return true,
            Err(refused) => item = refused,
        }
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    false
}
