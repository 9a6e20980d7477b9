//! The storage thread. It owns the library and makes the changes to it, one after another in the order asked, so the
//! panel's thread never waits for a write or a scan. That thread reads a copy of the library's catalogues.
//!
//! Whatever can take long runs beside it on another copy, so that it holds up no save: imports in a queue of their own,
//! and each backup or restore on its own thread.
//!
//! Offline there is no thread, and each job is done before the call returns.

use super::Mode;
use super::request::{LibraryRequest, Outcome};
use super::task::{Task, catch_panic};
use crate::engine::Progress;
use crate::sound::{Library, SetList};
use anyhow::{Context, Result, ensure};
use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError, mpsc};

const MOST_IMPORTS: usize = 8;

type Job = Box<dyn FnOnce(&mut Library) + Send>;

/// A thread that does jobs in order.
struct Queue {
    /// Declared before `_thread`, so that it is dropped first: the thread then finishes its jobs and ends.
    jobs: mpsc::Sender<Job>,
    _thread: Task<()>,
}

impl Queue {
    fn start(thread_name: &str, mut library: Library) -> Self {
        let (jobs, queue) = mpsc::channel::<Job>();
        let work = move || {
            queue.into_iter().for_each(|job| job(&mut library));
            Ok(())
        };
        Self { jobs, _thread: Task::spawn(thread_name, work) }
    }

    /// If the thread has gone, the job is dropped with its promise, and its task reports that.
    fn push(&self, job: impl FnOnce(&mut Library) + Send + 'static) {
        let _ = self.jobs.send(Box::new(job));
    }
}

struct Threads {
    /// Declared before `writes`, to which each import adds a job as it ends.
    imports: Queue,
    writes: Queue,
    /// The library after the last job of `writes`.
    published: Arc<Mutex<Library>>,
}

impl Threads {
    fn start(library: &Library) -> Self {
        let [imports, writes] =
            ["tutti-import", "tutti-storage"].map(|name| Queue::start(name, library.clone()));
        if library.folder().is_some_and(|folder| folder.is_dir()) {
            // If another instance has it, the first autosave says so.
            let _ = library.claim_state();
        }
        writes.push(|library| library.remove_stale_drafts());
        Self { imports, writes, published: Arc::new(Mutex::new(library.clone())) }
    }

    /// A task, and what ends it on the storage thread: publishing the library, and then the result.
    fn publishing<T: Send + 'static>(
        &self,
    ) -> (Task<T>, impl FnOnce(&Library, Result<T>) + Send + 'static + use<T>) {
        let ((task, promise), published) = (Task::promised(), self.published.clone());
        (task, move |library: &Library, result| {
            *published.lock().unwrap_or_else(PoisonError::into_inner) = library.clone();
            promise.fulfil(result);
        })
    }

    fn import<T: Send + 'static>(
        &self,
        job: impl FnOnce(&mut Library) -> Result<T> + Send + 'static,
    ) -> Task<T> {
        let ((task, publish), writes) = (self.publishing(), self.writes.jobs.clone());
        self.imports.push(move |library| {
            let result = catch_panic(|| job(library));
            let _ = writes.send(Box::new(move |library| {
                library.rescan();
                publish(library, result);
            }));
        });
        task
    }
}

pub struct Storage {
    library: Library,
    threads: Option<Threads>,
    /// The requests whose outcomes have not been collected, oldest first. A write is listed with its set list, if any.
    writes: VecDeque<(Task<Outcome>, Option<SetList>)>,
    imports: VecDeque<Task<Outcome>>,
    /// Of the import that is running.
    pub progress: Progress,
}

impl Storage {
    pub fn new(library: Library, mode: Mode) -> Self {
        let threads = (mode == Mode::Live).then(|| Threads::start(&library));
        Self {
            library,
            threads,
            writes: VecDeque::new(),
            imports: VecDeque::new(),
            progress: Progress::default(),
        }
    }

    /// The library as it was when a request's outcome was last collected.
    pub fn library(&self) -> &Library {
        &self.library
    }

    /// A set list as it will be once every write that has been asked for is done.
    pub fn set_list(&self, name: &str) -> Result<SetList> {
        let mut unwritten = self.writes.iter().rev().filter_map(|(_, list)| list.as_ref());
        unwritten.find(|list| list.name == name).cloned().map_or_else(|| self.library.set_list(name), Ok)
    }

    /// Runs a job on the storage thread, after those that are queued. If it adds or replaces items, follow it with
    /// [`Editor::rescan`](super::Editor::rescan).
    pub fn run<T: Send + 'static>(
        &mut self,
        job: impl FnOnce(&mut Library) -> Result<T> + Send + 'static,
    ) -> Task<T> {
        let Some(threads) = &self.threads else { return Task::finished(job(&mut self.library)) };
        let (task, publish) = threads.publishing();
        threads.writes.push(move |library| {
            let result = catch_panic(|| job(library));
            publish(library, result);
        });
        task
    }

    /// For a job that may take long, such as a backup or a restore. It starts after the queued writes, but on a thread
    /// of its own. If it adds or replaces items, call [`Editor::rescan`](super::Editor::rescan) once it has ended.
    pub fn run_beside<T: Send + 'static>(
        &mut self,
        job: impl FnOnce(&Library) -> Result<T> + Send + 'static,
    ) -> Task<T> {
        if self.threads.is_none() {
            return Task::finished(job(&self.library));
        }
        let library = self.run(|library| Ok(library.clone()));
        Task::spawn("tutti-copy", move || job(&library.wait()?))
    }

    /// Queues a request. Its outcome comes from [`Self::next_outcome`].
    pub(super) fn submit(&mut self, request: LibraryRequest) -> Result<()> {
        let progress = self.progress.clone();
        if let Some(threads) = self.threads.as_ref().filter(|_| request.is_import()) {
            ensure!(self.imports() < MOST_IMPORTS, "{MOST_IMPORTS} files are being imported already");
            self.imports.push_back(threads.import(move |library| request.perform(library, &progress)));
        } else {
            let set_list = request.set_list().cloned();
            let task = self.run(move |library| request.perform(library, &progress));
            self.writes.push_back((task, set_list));
        }
        Ok(())
    }

    /// The outcome of the oldest write or the oldest import, if it is ready.
    pub(super) fn next_outcome(&mut self) -> Option<Result<Outcome>> {
        let written = self.writes.front_mut().and_then(|(task, _)| task.try_finish());
        let outcome = written
            .inspect(|_| _ = self.writes.pop_front())
            .or_else(|| self.imports.front_mut()?.try_finish().inspect(|_| _ = self.imports.pop_front()))?;
        if let Some(threads) = &self.threads {
            self.library = threads.published.lock().unwrap_or_else(PoisonError::into_inner).clone();
        }
        Some(outcome)
    }

    /// Waits until every queued job and import is done.
    pub(super) fn wait(&mut self) -> Result<()> {
        let last = match &self.threads {
            Some(threads) if self.imports() > 0 => threads.import(|_| Ok(())),
            _ => self.run(|_| Ok(())),
        };
        last.wait().context("the storage thread has stopped")
    }

    pub(super) fn imports(&self) -> usize {
        self.imports.len()
    }

    /// Whether every request's outcome has been collected.
    #[cfg(test)]
    pub fn is_idle(&self) -> bool {
        self.writes.is_empty() && self.imports.is_empty()
    }

    /// Keeps the imports waiting until the sender is dropped.
    #[cfg(test)]
    pub fn stall_imports(&self) -> mpsc::Sender<()> {
        let (release, released) = mpsc::channel();
        self.threads.as_ref().expect("it is live").imports.push(move |_| _ = released.recv());
        release
    }
}
