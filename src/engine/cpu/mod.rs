//! The CPU backend: the same jobs as on the GPU, shared between worker threads and the thread that waits for them.

use super::block_plan::LIVE_SOURCES;
use super::cross::{self, plan::CrossBlock};
use super::plan::{MAX_FRAMES, MAX_ROOMS, MAX_VOICES, Output, Stereo, VOICE_SLOTS, VoiceJob};
use super::registry::{self, Renderers};
use super::{Backend, Capacity, Fault, Plan};
use crate::rt::{self, Priority};
use anyhow::{Context, Result};
use atomic_refcell::AtomicRefCell;
use std::sync::Arc;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Release};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

/// What the threads share. A job's cells are its taker's alone, so no borrow is ever contested.
struct JobQueue {
    plan: AtomicRefCell<Plan>,
    rooms: Vec<AtomicRefCell<Stereo>>,
    /// Each source job's audio. Only an offline plan can make the list grow.
    sources: AtomicRefCell<Vec<AtomicRefCell<Stereo>>>,
    bodies: Vec<AtomicRefCell<Stereo>>,
    /// Each cross job's.
    modulators: Vec<AtomicRefCell<[f32; MAX_FRAMES]>>,
    /// Counts the cross jobs too.
    unfinished_sources: AtomicUsize,
    untaken: AtomicUsize,
    unfinished: AtomicUsize,
    /// The processor time that the threads have spent on jobs since it was last taken.
    busy_ns: AtomicU64,
    closing: AtomicBool,
}

fn silent_row() -> AtomicRefCell<Stereo> {
    AtomicRefCell::new([[0.0; 2]; MAX_FRAMES])
}

impl JobQueue {
    fn work(&self, renderers: &mut Renderers) {
        let started = rt::cpu_time();
        while let Ok(left) = self.untaken.fetch_update(AcqRel, Acquire, |left| left.checked_sub(1)) {
            let plan = self.plan.borrow();
            // Rooms go first, because they are the longest jobs, and bodies last, because they may need the sources.
            let (sources, crosses, bodies) =
                (plan.sources().len(), plan.crosses().len(), plan.bodies().len());
            if let Some(index) = (left - 1).checked_sub(sources + crosses + bodies) {
                renderers.run_room(&plan, plan.rooms()[index], &mut self.rooms[index].borrow_mut());
            } else if left > crosses + bodies {
                let index = sources + crosses + bodies - left;
                renderers.run_source(
                    &plan,
                    plan.sources()[index],
                    &mut self.sources.borrow()[index].borrow_mut(),
                );
                self.unfinished_sources.fetch_sub(1, Release);
            } else if left > bodies {
                self.run_cross(&plan, crosses + bodies - left);
                self.unfinished_sources.fetch_sub(1, Release);
            } else {
                self.run_body(renderers, &plan, bodies - left);
            }
            drop(plan);
            self.unfinished.fetch_sub(1, Release);
        }
        self.busy_ns.fetch_add((rt::cpu_time() - started).as_nanos() as u64, Release);
    }

    /// Every job that it waits for is by now in the hands of a running thread, so the wait ends.
    fn await_sources(&self, left: usize) {
        while self.unfinished_sources.load(Acquire) > left {
            thread::yield_now();
        }
    }

    fn run_cross(&self, plan: &Plan, index: usize) {
        self.await_sources(plan.crosses().len());
        let (block, frames): (&CrossBlock, _) = (plan.record(plan.crosses()[index]), plan.frames());
        let CrossBlock { first_source, carriers, modulators, .. } = *block;
        let [mut carrier, mut modulator] = [[[0.0; 2]; MAX_FRAMES]; 2];
        self.sum_sources(VoiceJob { first_source, sources: carriers }, &mut carrier[..frames]);
        self.sum_sources(
            VoiceJob { first_source: first_source + carriers, sources: modulators },
            &mut modulator[..frames],
        );
        cross::cpu::render(
            plan,
            block,
            &mut carrier[..frames],
            &modulator,
            &mut *self.modulators[index].borrow_mut(),
        );
        for row in &self.sources.borrow()[first_source as usize..][..(carriers + modulators) as usize] {
            *row.borrow_mut() = std::mem::replace(&mut carrier, [[0.0; 2]; _]);
        }
    }

    fn run_body(&self, renderers: &mut Renderers, plan: &Plan, index: usize) {
        let (body, mut oscillators) = (&plan.bodies()[index], [[0.0; 2]; MAX_FRAMES]);
        if body.excitation.is_driven() {
            self.await_sources(0);
            self.sum_sources(plan.voices()[body.voice as usize], &mut oscillators[..plan.frames()]);
        }
        let force = body.excitation.force(&oscillators);
        renderers.run_body(plan, body, &force[..plan.frames()], &mut self.bodies[index].borrow_mut());
    }

    fn sum_sources(&self, voice: VoiceJob, sum: &mut [[f32; 2]]) {
        let sum = sum.as_flattened_mut();
        sum.fill(0.0);
        for row in &self.sources.borrow()[voice.first_source as usize..][..voice.sources as usize] {
            sum.iter_mut().zip(row.borrow().as_flattened()).for_each(|(sum, sample)| *sum += sample);
        }
    }
}

pub struct CpuBackend {
    queue: Arc<JobQueue>,
    workers: Vec<JoinHandle<()>>,
    renderers: Renderers,
    output: Box<Output>,
    elapsed: Duration,
}

impl CpuBackend {
    /// `threads` counts the caller's own.
    pub fn new(threads: usize, priority: Priority) -> Result<Self> {
        let queue = Arc::new(JobQueue {
            plan: AtomicRefCell::new(Plan::new(MAX_FRAMES)),
            rooms: (0..MAX_ROOMS).map(|_| silent_row()).collect(),
            sources: AtomicRefCell::new((0..LIVE_SOURCES).map(|_| silent_row()).collect()),
            bodies: (0..MAX_VOICES).map(|_| silent_row()).collect(),
            modulators: (0..VOICE_SLOTS).map(|_| AtomicRefCell::new([0.0; _])).collect(),
            unfinished_sources: AtomicUsize::new(0),
            untaken: AtomicUsize::new(0),
            unfinished: AtomicUsize::new(0),
            busy_ns: AtomicU64::new(0),
            closing: AtomicBool::new(false),
        });
        let mut backend = Self {
            queue,
            workers: Vec::new(),
            renderers: Renderers::new(),
            output: bytemuck::zeroed_box(),
            elapsed: Duration::ZERO,
        };
        for _ in 1..threads {
            let (queue, mut renderers) = (backend.queue.clone(), Renderers::new());
            let worker = rt::spawn("tutti-worker", priority, move || {
                while !queue.closing.load(Acquire) {
                    rt::without_allocating(|| queue.work(&mut renderers));
                    thread::park();
                }
            });
            backend.workers.push(worker.context("cannot start a worker thread")?);
        }
        Ok(backend)
    }
}

impl Backend for CpuBackend {
    fn submit(&mut self, plan: &Plan) {
        self.queue.plan.borrow_mut().copy_from(plan);
        registry::run_writers(plan);
        if plan.sources().len() > self.queue.sources.borrow().len() {
            rt::allocating(|| self.queue.sources.borrow_mut().resize_with(plan.sources().len(), silent_row));
        }
        let sources = plan.sources().len() + plan.crosses().len();
        let jobs = plan.rooms().len() + sources + plan.bodies().len();
        self.queue.unfinished_sources.store(sources, Release);
        self.queue.unfinished.store(jobs, Release);
        self.queue.untaken.store(jobs, Release);
        self.workers.iter().take(jobs).for_each(|worker| worker.thread().unpark());
    }

    /// Never gives up: there is no faster way to the block's end than to finish it.
    fn wait(&mut self, _deadline: Instant) -> Result<(), Fault> {
        self.queue.work(&mut self.renderers);
        while self.queue.unfinished.load(Acquire) > 0 {
            assert!(!self.workers.iter().any(JoinHandle::is_finished), "a worker thread has died");
            thread::yield_now();
        }
        self.elapsed =
            Duration::from_nanos(self.queue.busy_ns.swap(0, AcqRel) / (self.workers.len() as u64 + 1));
        let plan = self.queue.plan.borrow();
        for (audio, row) in self.output.rooms.iter_mut().zip(&self.queue.rooms[..plan.rooms().len()]) {
            *audio = *row.borrow();
        }
        for (voice, audio) in plan.voices().iter().zip(&mut self.output.voices) {
            self.queue.sum_sources(*voice, &mut audio.oscillators[..plan.frames()]);
        }
        for (&job, modulator) in plan.crosses().iter().zip(&self.queue.modulators) {
            self.output.voices[plan.record::<CrossBlock>(job).voice as usize].modulator = *modulator.borrow();
        }
        for (body, row) in plan.bodies().iter().zip(&self.queue.bodies) {
            self.output.voices[body.row()].body = *row.borrow();
            let words = body.picture_words as usize;
            self.output.picture[..words].copy_from_slice(&plan.state(body.state).borrow()[..words]);
        }
        Ok(())
    }

    fn output(&self) -> &Output {
        &self.output
    }

    fn elapsed(&self) -> Duration {
        self.elapsed
    }

    fn capacity(&self) -> Capacity {
        Capacity::Threads(self.workers.len() + 1)
    }
}

impl Drop for CpuBackend {
    fn drop(&mut self) {
        self.queue.closing.store(true, Release);
        for worker in self.workers.drain(..) {
            worker.thread().unpark();
            // A worker's panic has been reported by `wait`.
            let _ = worker.join();
        }
    }
}
