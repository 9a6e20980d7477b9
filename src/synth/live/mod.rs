//! The synth against a real clock, where every block must be there in time whatever is asked and whatever breaks.
//!
//! The [`governor`] keeps each plan within what the backend can do. If the GPU is late all the same, the pipeline
//! stands still and the [`gap`] is covered. If it stays away, the CPU on [`standby`] takes over the held notes: the
//! unison has no state, so they go on where they were. A GPU that opens late takes them over in the same way.

mod gap;
mod governor;
mod standby;
#[cfg(test)]
mod tests;

use super::mix::PAIRS;
use super::pipeline::Synth;
use crate::dsp::Frame;
use crate::engine::plan::Output;
use crate::engine::{Backend, Fault};
use crate::midi::Event;
use crate::param::Latency;
use crate::rt;
use gap::Gap;
use governor::{Governor, PlannedBlock};
use ringbuf::traits::Consumer;
pub use standby::GpuOffer;
use standby::Standby;
use std::mem::{swap, take};
use std::time::Instant;

/// Assignments that make a note of `init` as costly as they can. Overload is tested and measured with them.
pub const HEAVIEST_VOICE: &str = "osc1.unison=8192 osc1.detune=30 osc1.table=bright osc1.vary.position=1 osc1.warp.fold=0.3 \
    osc1.warp.tilt=2 osc2.kind=swarm osc2.unison=8192 osc2.detune=9 osc2.vary.table=1 sub.level=1 noise.level=0.1 \
    body.kind=gong body.drive=1";

/// How long the pipeline stands still for a late GPU.
const LONGEST_STALL_S: f32 = 0.008;
/// For how long after a take-over plans that are still too dear for the CPU are dropped.
const LONGEST_HANDOVER_S: f32 = 0.02;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum GpuState {
    #[default]
    Absent,
    /// It has opened late, and has yet to take over.
    Arriving,
    Playing,
    /// It may come back.
    Stalled,
    /// With this error code. Only a new process can have it back.
    Failed(u32),
}

impl GpuState {
    /// Whether the CPU has had to take over.
    pub fn is_away(self) -> bool {
        matches!(self, Self::Stalled | Self::Failed(_))
    }
}

/// How the last block went.
#[derive(Clone, Copy, Debug, Default)]
pub struct Health {
    /// The share of a period that the backend and the audio thread took, side by side or in turn, not counting time
    /// that the scheduler gave to others.
    pub load: f32,
    /// The audio thread's part in that: control and mixing.
    pub own_load: f32,
    /// The backend's part.
    pub backend_load: f32,
    /// What `load` would have been at the speed of the blocks before.
    pub planned_load: f32,
    /// Whether it had to be left out.
    pub is_missing: bool,
    /// The share of the oscillators asked for that play.
    pub share: f32,
    /// The jobs that were left out because the plan was full.
    pub dropped_jobs: usize,
    /// With low latency, the share of its usual time that the GPU has.
    pub capacity: Option<f32>,
    pub safe_polyphony: Option<usize>,
    pub gpu: GpuState,
}

impl Health {
    /// On the engine's account: it took more than its period, or was left out.
    pub fn is_late(&self) -> bool {
        self.load > 1.0 || self.is_missing
    }
}

pub struct Live {
    synth: Synth,
    governor: Governor,
    standby: Option<Standby>,
    late_gpu: Option<rt::Receiver<Standby>>,
    /// For each pair of outputs.
    gaps: Vec<Gap>,
    silence: Box<Output>,
    /// When the backend was given the block in flight. None if it has been dropped.
    submitted_at: Option<Instant>,
    stalled_s: f32,
    /// What is left of the time in which plans may be dropped.
    handover_s: Option<f32>,
}

impl Live {
    /// `standby` is the CPU backend, for a synth that plays on a GPU.
    pub fn new(synth: Synth, standby: Option<Box<dyn Backend>>) -> Self {
        Self {
            governor: Governor::new(synth.timing, synth.latency, synth.backend.capacity()),
            standby: standby.map(|cpu| Standby::new(synth.timing, synth.latency, cpu)),
            synth,
            late_gpu: None,
            gaps: (0..PAIRS).map(|_| Gap::new()).collect(),
            silence: bytemuck::zeroed_box(),
            submitted_at: Some(Instant::now()),
            stalled_s: 0.0,
            handover_s: None,
        }
    }

    /// For a synth on the CPU. It moves to the GPU that is offered as soon as that cuts nothing.
    pub fn await_gpu(&mut self) -> GpuOffer {
        let (standby, late_gpu) = rt::ring(1);
        self.late_gpu = Some(late_gpu);
        GpuOffer { timing: self.synth.timing, latency: self.synth.latency, standby }
    }

    pub fn synth(&self) -> &Synth {
        &self.synth
    }

    pub fn synth_mut(&mut self) -> &mut Synth {
        &mut self.synth
    }

    /// While the pipeline stands still it takes no events: they should be kept for later.
    pub fn takes_events(&self) -> bool {
        self.stalled_s == 0.0
    }

    /// As [`Synth::process`], but it always fills `out`. It waits for the GPU until `deadline`, or if that is sooner,
    /// until the GPU has had its fair time.
    pub fn process(
        &mut self,
        events: impl Iterator<Item = Event>,
        out: &mut [Frame],
        deadline: Instant,
    ) -> Health {
        let is_collected = self.takes_events() && self.submitted_at.is_some() && self.synth.collect_early();
        let (timing, started) = (self.synth.timing, rt::cpu_time());
        let returns = self.takes_events() && self.plan(events, is_collected);

        if self.synth.latency == Latency::Low && self.takes_events() {
            self.submit(returns);
            self.synth.rotate();
        }
        let (wait_started, fair) = (rt::cpu_time(), self.governor.fair_time());
        let waited = self
            .submitted_at
            .map(|at| if is_collected { Ok(()) } else { self.synth.backend.wait(deadline.max(at + fair)) });
        let waiting = rt::cpu_time() - wait_started;
        let (spent, backend_s) =
            (self.synth.in_flight.plan.meter.spent, self.synth.backend.elapsed().as_secs_f32());
        let (processor, dropped_jobs) =
            (self.synth.in_flight.plan.meter.processor, self.synth.in_flight.plan.dropped());
        let planned_load = self.governor.expected_load(spent);
        self.advance(waited, returns, out);

        let (own_s, is_missing) =
            ((rt::cpu_time() - started - waiting).as_secs_f32(), waited != Some(Ok(())));
        for (gap, block) in
            self.gaps.iter_mut().zip([out].into_iter().chain(self.synth.direct_outputs().blocks()))
        {
            if is_missing { gap.fill(block) } else { gap.pass(timing, block) }
        }
        if !is_missing && !returns {
            self.governor.measure(spent, backend_s, own_s);
        }
        Health {
            load: self.governor.load(processor, backend_s, own_s) / timing.block_s(),
            own_load: own_s / timing.block_s(),
            backend_load: backend_s / timing.block_s(),
            planned_load,
            is_missing,
            dropped_jobs: if is_missing { 0 } else { dropped_jobs },
            share: self.governor.share(),
            capacity: self.governor.capacity(),
            safe_polyphony: self.governor.safe_polyphony(),
            gpu: self.standby.as_ref().map_or(GpuState::Absent, |standby| standby.gpu),
        }
    }

    /// Plans the next block. True if it is for a GPU that has come, or come back.
    fn plan(&mut self, events: impl Iterator<Item = Event>, is_collected: bool) -> bool {
        let synth = &mut self.synth;
        if self.standby.is_none() {
            self.standby = self.late_gpu.as_mut().and_then(Consumer::try_pop);
        }
        // The state of bodies, rooms and spectral oscillators stays behind on the CPU.
        let would_cut = synth.in_flight.plan.has_state() && !synth.is_silent();
        let returning = self
            .standby
            .as_mut()
            .and_then(|standby| standby.gpu_is_ready(synth.timing, would_cut).then_some(standby));
        let returns = returning.map(|standby| swap(&mut standby.governor, &mut self.governor)).is_some();
        let mut allowance = self.governor.allowance();
        if returns {
            // It starts with what the CPU managed, and grows from there.
            self.governor.take_over();
            allowance.meter.headroom = 0.0;
        }
        synth.plan(events, allowance, returns || self.handover_s.is_some(), is_collected);
        let demand = PlannedBlock {
            meter: synth.next.plan.meter,
            voices_fixed: synth.voices_fixed,
            voices: synth.next.mix.voices.len() + usize::from(synth.next.plan.meter.has_reserved),
        };
        for _ in self.governor.review(demand)..synth.control.voices() {
            synth.control.shed();
        }
        returns
    }

    /// Mixes the block in flight as far as `waited` lets it. With normal latency it first submits the planned one.
    fn advance(&mut self, waited: Option<Result<(), Fault>>, returns: bool, out: &mut [Frame]) {
        let (block_s, synth) = (self.synth.timing.block_s(), &mut self.synth);
        let stalled_s = take(&mut self.stalled_s);
        match (waited, &mut self.standby) {
            (Some(Err(Fault::Late)), _) if stalled_s < LONGEST_STALL_S => {
                self.stalled_s = stalled_s + block_s
            }
            (Some(Err(_)), None) => self.stalled_s = stalled_s + block_s,
            (Some(Err(fault)), Some(standby)) => {
                // Any planned block was meant for the GPU too, and is dropped with the one in flight.
                swap(&mut standby.backend, &mut synth.backend);
                swap(&mut standby.governor, &mut self.governor);
                standby.receive_gpu(fault, &mut synth.in_flight.plan);
                self.governor.take_over();
                (self.submitted_at, self.handover_s) = (None, Some(LONGEST_HANDOVER_S));
                synth.mix(Some(&self.silence), out);
            }
            _ if synth.latency == Latency::Low => synth.mix(waited.is_none().then_some(&self.silence), out),
            _ => {
                self.submit(returns);
                let on_standby = self.standby.as_ref().filter(|_| returns).map(|cpu| cpu.backend.output());
                self.synth.mix(on_standby.or(waited.is_none().then_some(&self.silence)), out);
            }
        }
    }

    /// Gives the planned block to the backend, which becomes the GPU if that `returns`. Just after the CPU has taken
    /// over, a block that is too dear for it is dropped.
    fn submit(&mut self, returns: bool) {
        let synth = &mut self.synth;
        if let Some(standby) = self.standby.as_mut().filter(|_| returns) {
            swap(&mut standby.backend, &mut synth.backend);
            standby.gpu = GpuState::Playing;
        }
        let is_too_dear = !self.governor.affords(&synth.next.plan.meter);
        self.handover_s = self
            .handover_s
            .map(|left_s| left_s - synth.timing.block_s())
            .filter(|&left_s| left_s > 0.0 && is_too_dear);
        self.submitted_at = self.handover_s.is_none().then(|| {
            synth.backend.submit(&synth.next.plan);
            Instant::now()
        });
    }
}
