//! For a loop with several jobs, each of which is wanted only so often.

use std::time::{Duration, Instant};

pub struct Interval {
    length: Duration,
    next: Instant,
}

impl Interval {
    /// It is due at once.
    pub fn new(length: Duration) -> Self {
        Self { length, next: Instant::now() }
    }

    /// True once in each interval. Those that were missed are not made up for.
    pub fn is_due(&mut self) -> bool {
        let now = Instant::now();
        let is_due = now >= self.next;
        if is_due {
            self.next = now + self.length;
        }
        is_due
    }
}
