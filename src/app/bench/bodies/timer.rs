//! Bodies alone on a backend, without voices, so that a benchmark can choose their grids and layouts.

use crate::app::bench::measurement::{ORIN_LOAD, ORIN_SM_HZ, ORIN_SMS, Timings};
use crate::app::bench::setup::{Setup, TIMEOUT};
use crate::dsp::Timing;
use crate::engine::body::{Body, BodyContext, Exciter};
use crate::engine::plan::VOICE_SLOTS;
use crate::engine::plate::STATE_WORDS;
use crate::engine::{Assets, Backend, CpuBackend, CudaBackend, Launch, Plan, Processor, Quality, State};
use crate::param::{Patch, Values};
use crate::rt::{self, Priority};
use anyhow::{Result, ensure};
use std::sync::Arc;
use std::time::Instant;

/// Plans one body's block.
pub type PlanBody = Box<dyn FnMut(&BodyContext, &mut Exciter, usize, &mut Plan)>;

pub fn plan_body<B: Body + 'static>(prepared: B::Prepared, context: &BodyContext) -> PlanBody {
    let mut body = B::start(&prepared, context, Quality::Full);
    Box::new(move |context, exciter, slot, plan| _ = body.plan(&prepared, context, exciter, slot, plan))
}

pub struct Workload<'a> {
    pub values: Values,
    /// The pitch of each body, by its number.
    pub hz: fn(usize) -> f64,
    pub start: &'a dyn Fn(&Arc<State>, &BodyContext) -> PlanBody,
}

/// `init` changed by `ID=VALUE` words, with `body.` before each.
pub fn values(assignments: &str) -> Result<Values> {
    let mut patch = Patch::default();
    assignments.split_whitespace().try_for_each(|assignment| patch.assign(&format!("body.{assignment}")))?;
    Ok(*patch.values)
}

pub struct BodyTimer<'a> {
    setup: &'a Setup,
    backend: Box<dyn Backend>,
    pub assets: Assets,
    state: Arc<State>,
    blocks: usize,
    /// What the meter was charged for the last block, in SM clocks or in a core's nanoseconds.
    pub charged: f64,
    processor: Processor,
}

impl<'a> BodyTimer<'a> {
    pub fn on_gpu(setup: &'a Setup) -> Result<Self> {
        let (backend, assets) = CudaBackend::new(setup.gpu()?, Launch::Persistent, Priority::Normal)?;
        Self::new(setup, Box::new(backend), assets, Processor::Gpu)
    }

    pub fn on_one_core(setup: &'a Setup) -> Result<Self> {
        Self::new(setup, Box::new(CpuBackend::new(1, Priority::Normal)?), Assets::default(), Processor::Cpu)
    }

    fn new(
        setup: &'a Setup,
        backend: Box<dyn Backend>,
        assets: Assets,
        processor: Processor,
    ) -> Result<Self> {
        let (state, blocks) =
            (assets.state(VOICE_SLOTS, STATE_WORDS)?, if processor == Processor::Cpu { 11 } else { 41 });
        Ok(Self { setup, backend, assets, state, blocks, charged: 0.0, processor })
    }

    /// The backend's median time for a block of that many bodies, struck at the start.
    pub fn seconds(&mut self, workload: &Workload, count: usize) -> Result<f64> {
        let (timing, state) = (self.setup.timing(), self.state.clone());
        let struck = |body| BodyContext::struck(timing, &workload.values, (workload.hz)(body));
        let mut bodies: Vec<_> =
            (0..count).map(|body| ((workload.start)(&state, &struck(body)), Exciter::default())).collect();
        let seconds = self.seconds_of(|block, plan| {
            for (body, (plan_body, exciter)) in bodies.iter_mut().enumerate() {
                plan.add_voice();
                let mut context = struck(body);
                context.note.strike_at = (block == 0).then_some(0);
                plan_body(&context, exciter, body, plan);
            }
        })?;
        let sounds = |samples: &[f32]| samples.iter().any(|sample| sample.abs() > 1e-4);
        ensure!(
            self.backend.output().voices[..count].iter().all(|voice| sounds(voice.body.as_flattened())),
            "a body made no sound"
        );
        Ok(seconds)
    }

    /// The same for any plans, which `fill` writes given the block's number.
    pub fn seconds_of(&mut self, mut fill: impl FnMut(usize, &mut Plan)) -> Result<f64> {
        let mut plan = Plan::new(self.setup.timing().frames);
        let timings = Timings::of(self.blocks, |block| {
            plan.clear();
            plan.meter.processor = self.processor;
            fill(block, &mut plan);
            self.backend.submit(&plan);
            self.backend.wait(Instant::now() + TIMEOUT)?;
            Ok(self.backend.elapsed().as_secs_f64())
        });
        self.charged = plan.meter.spent.into();
        Ok(timings?.median())
    }

    /// The bodies on this GPU that stand for that many on an Orin Nano.
    pub fn like_orin(&self, count: usize) -> Result<usize> {
        Ok((count * self.setup.gpu()?.sms() as usize / ORIN_SMS).clamp(1, VOICE_SLOTS))
    }

    /// The share of a period that the same clocks would take there.
    pub fn orin_load(&self, seconds: f64) -> f64 {
        seconds * self.setup.sm_clock_hz / ORIN_SM_HZ / f64::from(self.setup.timing().block_s())
    }

    /// The most bodies that are projected to fit an Orin Nano, found by adding one to every SM until they do not.
    pub fn orin_capacity(&mut self, workload: &Workload) -> Result<f64> {
        let (sms, mut each) = (self.setup.gpu()?.sms() as usize, 0);
        while (each + 1) * sms <= VOICE_SLOTS {
            let seconds = self.seconds(workload, (each + 1) * sms)?;
            if self.orin_load(seconds) > ORIN_LOAD {
                break;
            }
            each += 1;
        }
        Ok((each * ORIN_SMS) as f64)
    }
}

/// This thread's time for a block of `frame`, which is given a force.
pub fn reference_seconds(timing: Timing, mut frame: impl FnMut(f32) -> f64) -> Result<f64> {
    let timings = Timings::of(3, |_| {
        let started = rt::cpu_time();
        std::hint::black_box((0..timing.frames).map(|n| frame(if n == 0 { 1e-3 } else { 0.0 })).sum::<f64>());
        Ok((rt::cpu_time() - started).as_secs_f64())
    });
    Ok(timings?.median())
}
