//! A copy of the output, on its way to a thread that writes it to a disk. The audio thread never waits for that.

use crate::dsp::Frame;
use crate::rt::{self, Receiver, Sender};
use ringbuf::traits::{Observer, Producer};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// The audio thread's end.
pub struct Tap {
    frames: Sender<Frame>,
    has_overflowed: Arc<AtomicBool>,
}

pub struct TapReceiver {
    pub frames: Receiver<Frame>,
    has_overflowed: Arc<AtomicBool>,
}

impl Tap {
    pub fn new(capacity_frames: usize) -> (Box<Self>, TapReceiver) {
        let ((sender, receiver), has_overflowed) = (rt::ring(capacity_frames), Arc::<AtomicBool>::default());
        (
            Box::new(Self { frames: sender, has_overflowed: has_overflowed.clone() }),
            TapReceiver { frames: receiver, has_overflowed },
        )
    }

    /// Once a block has not fitted it takes no more, so that what it has taken has no gap.
    pub fn write(&mut self, block: &[Frame]) {
        if self.has_overflowed.load(Relaxed) || self.frames.vacant_len() < block.len() {
            self.has_overflowed.store(true, Relaxed);
        } else {
            self.frames.push_slice(block);
        }
    }
}

impl TapReceiver {
    pub fn has_overflowed(&self) -> bool {
        self.has_overflowed.load(Relaxed)
    }
}
