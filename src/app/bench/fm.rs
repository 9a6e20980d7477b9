//! `fm`: through the whole synth, unthinned and at audio pace. `fm-cpu` plays on one thread, beside Dexed.

use super::measurement::Measurement;
use super::peers::{self, beside};
use super::recordings::time;
use super::setup::{Setup, scattered_notes};
use crate::app::cli::BackendChoice;
use anyhow::Result;

const NOTES: usize = 128;

/// Every operator sounds, and one feeds back.
fn stacks(unison: usize, oversample: &str) -> String {
    let operator = |number| {
        format!(
            " osc1.op{number}.ratio={number} osc1.op{number}.level=-16 osc1.op{number}.level3=-9 osc1.op{number}.time3=90"
        )
    };
    format!(
        "osc1.kind=fm osc1.unison={unison} osc1.detune=15 osc1.spread=1 osc1.vary.vibrato=0.3 osc1.fm.feedback=0.5 \
         osc1.fm.oversample={oversample} amp.level=-12{}",
        (1..=6).map(operator).collect::<String>()
    )
}

pub fn on_gpu(setup: &Setup) -> Result<Vec<Measurement>> {
    let gpu = time(setup.driver(BackendChoice::Cuda, &stacks(64, "4"))?, &scattered_notes(NOTES), 0.0, 1000)?;
    let cpu = time(setup.driver(BackendChoice::Cpu, &stacks(64, "4"))?, &scattered_notes(NOTES), 0.0, 11)?;
    Ok(vec![setup.share_of_period("fm", &gpu, &cpu, 0)?])
}

/// Notes of 64 stacks, and then notes of one, which leave seven of the CPU's eight lanes idle.
pub fn on_cpu(setup: &Setup) -> Result<Vec<Measurement>> {
    let measure = |(name, count, unison): (&str, usize, usize)| {
        let timings = time(
            setup.driver(BackendChoice::Cpu, &stacks(unison, "off"))?,
            &scattered_notes(count),
            0.1,
            375,
        )?;
        let voices = ((count * unison) as f64 * 100.0 / setup.percent_of_period(timings.median())).floor();
        Ok(beside(Measurement::new(name, voices, "voices a core"), peers::dexed_voices(setup.timing())))
    };
    [("fm-cpu", 16, 64), ("fm-cpu-lone", NOTES, 1)].into_iter().map(measure).collect()
}
