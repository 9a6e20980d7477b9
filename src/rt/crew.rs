//! Threads that help the audio thread through a list of tasks, with no lock and no allocation.
//!
//! The caller works too, and takes every task that no helper has begun. So a helper that wakes late costs nothing.

use super::thread::{Priority, cpu_time_of, pin, spawn};
use super::without_allocating;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicUsize};
use std::thread::{self, JoinHandle};
use std::time::Duration;

/// Waking a helper costs about as much as a small task, so one is woken only for this many.
const TASKS_A_HELPER: usize = 2;

/// Runs the task that has so many left to take, itself included.
type Work<'a> = &'a (dyn Fn(usize) + Sync);

#[derive(Default)]
struct Round {
    /// Points to a [`Work`] on the caller's stack, which is there for as long as a task is unfinished.
    work: AtomicPtr<()>,
    untaken: AtomicUsize,
    unfinished: AtomicUsize,
    stays_awake: AtomicBool,
    has_panicked: AtomicBool,
    is_closing: AtomicBool,
}

impl Round {
    fn serve(&self) {
        while let Ok(left) = self.untaken.fetch_update(AcqRel, Acquire, |left| left.checked_sub(1)) {
            // SAFETY: the pointer was stored before `untaken`, and this task is unfinished until the line below.
            let work: Work = unsafe { *self.work.load(Relaxed).cast() };
            // Unwinding must wait for the other threads, which may still be using the caller's stack.
            if catch_unwind(AssertUnwindSafe(|| work(left))).is_err() {
                self.has_panicked.store(true, Relaxed);
            }
            self.unfinished.fetch_sub(1, Release);
        }
    }
}

/// The default has no helpers.
#[derive(Default)]
pub struct Crew {
    round: Arc<Round>,
    helpers: Vec<JoinHandle<()>>,
}

impl Crew {
    /// Starts a helper for each item, pinned to that core if it names one.
    pub fn new(cores: impl Iterator<Item = Option<usize>>, priority: Priority) -> io::Result<Self> {
        let mut crew = Self::default();
        for core in cores {
            let round = crew.round.clone();
            crew.helpers.push(spawn("tutti-mix", priority, move || {
                core.into_iter().for_each(pin);
                while !round.is_closing.load(Acquire) {
                    without_allocating(|| round.serve());
                    if round.stays_awake.load(Relaxed) { thread::yield_now() } else { thread::park() }
                }
            })?);
        }
        Ok(crew)
    }

    #[cfg(test)]
    pub fn unpinned(helpers: usize) -> Self {
        Self::new(std::iter::repeat_n(None, helpers), Priority::Normal).unwrap()
    }

    /// Does `work` to each task, on any of the threads, and returns when all are done. They are begun in order.
    pub fn for_each<T: Send>(&mut self, tasks: &mut [T], work: impl Fn(&mut T) + Sync) {
        self.for_each_beside(tasks, work, || {});
    }

    /// The same, but the caller does `own_work` before it joins the helpers.
    pub fn for_each_beside<T: Send>(
        &mut self,
        tasks: &mut [T],
        work: impl Fn(&mut T) + Sync,
        own_work: impl FnOnce(),
    ) {
        let helpers = &self.helpers[..self.helpers_for(tasks.len())];
        if helpers.is_empty() {
            own_work();
            return tasks.iter_mut().for_each(work);
        }
        let (count, first) = (tasks.len(), AtomicPtr::new(tasks.as_mut_ptr()));
        // SAFETY: each number from `count` down to 1 is taken once, so a task is one thread's alone.
        let run: Work = &|left| work(unsafe { &mut *first.load(Relaxed).add(count - left) });
        let round = &self.round;
        round.work.store((&raw const run).cast_mut().cast(), Relaxed);
        round.unfinished.store(count, Relaxed);
        round.untaken.store(count, Release);
        helpers.iter().for_each(|helper| helper.thread().unpark());
        let own_outcome = catch_unwind(AssertUnwindSafe(own_work));
        round.serve();
        while round.unfinished.load(Acquire) > 0 {
            thread::yield_now();
        }
        assert!(!round.has_panicked.swap(false, Relaxed), "a shared task has panicked");
        own_outcome.unwrap_or_else(|panic| resume_unwind(panic));
    }

    /// How many helpers are woken for so many tasks.
    pub fn helpers_for(&self, tasks: usize) -> usize {
        self.helpers.len().min(tasks / TASKS_A_HELPER)
    }

    /// While this is set, a helper that has been woken does not go back to sleep. It is for rounds that follow one another
    /// at once, as waking takes as long as a task.
    pub fn keep_awake(&mut self, stays_awake: bool) {
        self.round.stays_awake.store(stays_awake, Relaxed);
    }

    /// How long each helper has run since it started.
    pub fn cpu_times(&self) -> impl Iterator<Item = Duration> {
        self.helpers.iter().map(cpu_time_of)
    }
}

impl Drop for Crew {
    fn drop(&mut self) {
        self.round.is_closing.store(true, Release);
        for helper in self.helpers.drain(..) {
            helper.thread().unpark();
            // A task's panic has been passed on by `for_each`.
            let _ = helper.join();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::sync::Barrier;
    use std::time::Instant;

    #[test]
    fn every_task_is_done_once_in_every_round() {
        let (mut crew, mut tasks) = (Crew::unpinned(3), [0; 24]);
        for round in 0..24_000 {
            without_allocating(|| crew.for_each(&mut tasks[..=round % 24], |done| *done += 1));
        }
        assert_eq!(tasks, std::array::from_fn(|task| 1000 * (24 - task)));
    }

    #[test]
    fn all_the_threads_work_at_once() {
        let (mut tasks, all_four) = ([None; 8], Barrier::new(4));
        Crew::unpinned(3).for_each(&mut tasks, |taker| {
            all_four.wait();
            // SAFETY: the call takes no pointers.
            *taker = Some(unsafe { libc::gettid() });
        });
        assert_eq!(tasks.into_iter().collect::<std::collections::HashSet<_>>().len(), 4);
    }

    #[test]
    fn helpers_work_while_the_caller_does_its_own_work() {
        let (done, deadline) = (AtomicUsize::new(0), Instant::now() + Duration::from_secs(30));
        let await_all = || {
            while done.load(Relaxed) < 4 {
                assert!(Instant::now() < deadline);
                thread::yield_now();
            }
        };
        Crew::unpinned(1).for_each_beside(&mut [(); 4], |()| _ = done.fetch_add(1, Relaxed), await_all);
    }

    #[test]
    fn a_panic_in_the_callers_own_work_waits_for_the_tasks() {
        let (mut crew, mut tasks) = (Crew::unpinned(2), [0; 6]);
        let slowly = |task: &mut i32| {
            thread::sleep(Duration::from_millis(20));
            *task = 1;
        };
        let run = AssertUnwindSafe(|| crew.for_each_beside(&mut tasks, slowly, || panic!("its own")));
        assert_eq!(catch_unwind(run).unwrap_err().downcast_ref(), Some(&"its own"));
        assert_eq!(tasks, [1; 6]);
    }

    #[test]
    fn helpers_stay_awake_only_while_they_are_asked_to() {
        let mut crew = Crew::unpinned(1);
        let mut busy_after = |stays_awake| {
            crew.keep_awake(stays_awake);
            crew.for_each(&mut [(); 4], |()| {});
            thread::sleep(Duration::from_millis(100));
            let before: Duration = crew.cpu_times().sum();
            thread::sleep(Duration::from_millis(200));
            crew.cpu_times().sum::<Duration>() > before
        };
        assert_eq!([true, false].map(&mut busy_after), [true, false]);
    }

    #[test]
    fn a_panic_reaches_the_caller_only_when_the_other_tasks_are_done() {
        let (mut crew, mut tasks) = (Crew::unpinned(2), [0, 1, 1, 1, 1, 1]);
        let run = AssertUnwindSafe(|| {
            crew.for_each(&mut tasks, |task| {
                crate::rt::allocating(|| assert_ne!(*task, 0));
                thread::sleep(Duration::from_millis(20));
                *task = 2;
            })
        });
        assert!(catch_unwind(run).is_err());
        assert_eq!(tasks, [0, 2, 2, 2, 2, 2]);
    }
}
