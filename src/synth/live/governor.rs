//! Keeps one backend inside its deadline: learns how fast it is, and says how much of the next block it may have.
//!
//! Unisons are thinned first. Voices go only when even one oscillator for each is too much.

use crate::dsp::Timing;
use crate::engine::{Allowance, Capacity, CostMeter, Processor, Quality};
use crate::param::Latency;
use std::time::Duration;

/// The share of a period that a block is planned to take, and that it may take while notes start.
const GPU_LOADS: [f32; 2] = [0.68, 0.78];
const CPU_LOADS: [f32; 2] = [0.62, 0.8];
/// The share that control and mixing may take on the audio thread.
const MOST_OWN_LOAD: f32 = 0.6;
/// The periods after which a block is late. With low latency they include the audio thread's own work.
const LIMIT: f32 = 1.2;
const LOW_LATENCY_LIMIT: f32 = 0.95;
/// Until they are measured: an Orin's SM, and a core a third as fast as a desktop's.
const SM_CLOCK_S: f32 = 1e-9;
const CPU_NS_S: f32 = 3e-9;
/// Until so many blocks have been measured, voices that do not fit wait, and none is given up on a guess.
const FIRST_BLOCKS: f32 = 3.0;
/// The time constants with which the estimate follows a backend that is faster than expected, and with which thinning is undone.
const LEARNING_S: f32 = 0.15;
const RECOVERY_S: f32 = 0.3;

/// A block as it was planned.
pub struct PlannedBlock {
    pub meter: CostMeter,
    /// The part of the meter's fixed cost that is the voices'.
    pub voices_fixed: f32,
    pub voices: usize,
}

pub struct Governor {
    timing: Timing,
    latency: Latency,
    processor: Processor,
    /// The seconds that one unit of cost takes.
    unit_s: f32,
    blocks_measured: f32,
    /// What control and mixing have lately taken of a period.
    own_load: f32,
    /// None until a block has been planned.
    share: Option<f32>,
    /// The last block's.
    last: CostMeter,
    safe_polyphony: Option<usize>,
}

impl Governor {
    pub fn new(timing: Timing, latency: Latency, capacity: Capacity) -> Self {
        let (processor, unit_s) = match capacity {
            Capacity::Sms(sms) => (Processor::Gpu, SM_CLOCK_S / sms as f32),
            Capacity::Threads(threads) => (Processor::Cpu, CPU_NS_S / threads as f32),
        };
        Self {
            timing,
            latency,
            processor,
            unit_s,
            blocks_measured: 0.0,
            own_load: 0.0,
            share: Some(1.0),
            last: CostMeter::UNLIMITED,
            safe_polyphony: None,
        }
    }

    /// For a backend that takes over in mid-flight: its first plan only finds out what is wanted.
    pub fn take_over(&mut self) {
        (self.share, self.last.spent) = (None, 0.0);
    }

    pub fn share(&self) -> f32 {
        self.share.unwrap_or(0.0)
    }

    /// How many notes like the last ones played fit with no thinning.
    pub fn safe_polyphony(&self) -> Option<usize> {
        self.safe_polyphony
    }

    /// What the next block may do.
    pub fn allowance(&self) -> Allowance {
        let mut meter = CostMeter::new(self.processor, self.share(), self.ceiling() - self.last.spent);
        meter.dearest_before = self.last.dearest_voice;
        let quality = if self.processor == Processor::Cpu { Quality::Coarse } else { Quality::Full };
        Allowance { meter, quality, may_allocate: false }
    }

    pub fn affords(&self, meter: &CostMeter) -> bool {
        meter.spent <= self.ceiling()
    }

    /// The share of a period that a block of this cost is expected to take.
    pub fn expected_load(&self, spent: f32) -> f32 {
        self.load(self.processor, spent * self.unit_s / self.timing.block_s(), self.own_load)
    }

    /// A block's share of a period, from the backend's and the audio thread's.
    pub fn load(&self, processor: Processor, backend: f32, own: f32) -> f32 {
        if self.takes_turns(processor) { backend + own } else { backend.max(own) }
    }

    /// With low latency, the share of its usual time that a GPU has.
    pub fn capacity(&self) -> Option<f32> {
        (self.processor == Processor::Gpu && self.latency == Latency::Low)
            .then(|| 1.0 - self.own_turn() / GPU_LOADS[0])
    }

    /// How long a GPU may have a block before it is late. With low latency there must still be time to mix.
    pub fn fair_time(&self) -> Duration {
        let periods = if self.latency == Latency::Low { LOW_LATENCY_LIMIT - self.own_turn() } else { LIMIT };
        Duration::from_secs_f32(periods * self.timing.block_s())
    }

    /// Takes note of a plan, and returns the most voices that may go on.
    pub fn review(&mut self, PlannedBlock { meter, voices_fixed, voices }: PlannedBlock) -> usize {
        let budget = self.budget();
        let fitting =
            if meter.wanted > 0.0 { ((budget - meter.fixed) / meter.wanted).clamp(0.0, 1.0) } else { 1.0 };
        let recovered = |share: f32| share + (share + 0.01) * self.timing.block_s() / RECOVERY_S;
        self.share =
            Some(self.share.filter(|_| voices > 0).map_or(fitting, |share| fitting.min(recovered(share))));
        self.last = meter;
        if voices == 0 || self.blocks_measured < FIRST_BLOCKS && self.affords(&meter) {
            return usize::MAX;
        }
        let for_voices = (budget - (meter.fixed - voices_fixed)).max(0.0);
        let own_ratio = MOST_OWN_LOAD / self.own_load;
        self.safe_polyphony = Some((voices as f32 * for_voices / (voices_fixed + meter.wanted)) as usize);
        let ratio = if voices_fixed > 0.0 { own_ratio.min(for_voices / voices_fixed) } else { own_ratio };
        (voices as f32 * ratio) as usize
    }

    /// Learns from a rendered block's time, and from the audio thread's time outside the backend.
    pub fn measure(&mut self, spent: f32, backend_s: f32, own_s: f32) {
        let period_s = self.timing.block_s();
        // One slow block, such as a page fault gives, is not a reason to drop voices.
        self.own_load += ((own_s / period_s).min(1.0) - self.own_load) * self.timing.approach(0.03);
        if spent <= 0.0 {
            return;
        }
        let unit_s = backend_s / spent;
        self.blocks_measured += 1.0;
        // A light block's time is mostly overhead, and on a GPU that of its longest job. It says little about a full one.
        let is_representative = backend_s
            > period_s
                * if self.processor == Processor::Cpu { 0.1 } else { 0.5 * self.capacity().unwrap_or(1.0) };
        if unit_s < self.unit_s {
            self.unit_s +=
                (unit_s - self.unit_s) * self.timing.approach(LEARNING_S).max(1.0 / self.blocks_measured);
        } else if is_representative {
            self.unit_s += (unit_s.min(2.0 * self.unit_s) - self.unit_s) * 0.4;
        }
    }

    fn budget(&self) -> f32 {
        self.amount(0)
    }

    fn ceiling(&self) -> f32 {
        self.amount(1)
    }

    fn amount(&self, level: usize) -> f32 {
        let loads = if self.processor == Processor::Gpu { GPU_LOADS } else { CPU_LOADS };
        (loads[level] - self.own_turn()) * self.timing.block_s() / self.unit_s
    }

    /// Whether the backend's time and the audio thread's add. That thread helps the CPU backend, and with low latency
    /// it waits for a GPU. Otherwise a GPU works beside it.
    fn takes_turns(&self, processor: Processor) -> bool {
        processor == Processor::Cpu || self.latency == Latency::Low
    }

    /// The share of a period that the audio thread's own work takes from the backend.
    fn own_turn(&self) -> f32 {
        if self.takes_turns(self.processor) { self.own_load.min(0.5) } else { 0.0 }
    }
}
