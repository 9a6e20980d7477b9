//! The time that control and mixing take on each of their threads. It is the threads' own, so other programs hardly
//! change it.

use super::measurement::Timings;
use super::setup::Driver;
use crate::engine::Processor;
use crate::rt;
use anyhow::Result;
use std::time::Duration;

/// For each block, each thread's percentage of a core. The audio thread is first.
#[derive(Default)]
pub struct CpuStage(Vec<Vec<f64>>);

impl CpuStage {
    /// Plays a block. A GPU must have had the time to finish the last, or the wait for it is counted.
    pub fn time_block(&mut self, driver: &mut Driver) -> Result<()> {
        let times = |driver: &Driver| -> Vec<Duration> {
            [rt::cpu_time()].into_iter().chain(driver.machine.synth.helper_times()).collect()
        };
        let mut before = times(driver);
        driver.block()?;
        let (after, synth) = (times(driver), &driver.machine.synth);
        if driver.machine.processor == Processor::Cpu {
            before[0] += synth.backend_time();
        }
        let percent = |(after, before): (Duration, Duration)| {
            100.0 * after.saturating_sub(before).as_secs_f64() / f64::from(synth.timing().block_s())
        };
        self.0.push(after.into_iter().zip(before).map(percent).collect());
        Ok(())
    }

    pub fn threads(&self) -> usize {
        self.0[0].len()
    }

    /// The percentages of whichever thread had the most to do in each block.
    pub fn busiest(&self) -> Result<Timings> {
        Timings::of(self.0.len(), |block| Ok(self.0[block].iter().copied().fold(0.0, f64::max)))
    }
}
