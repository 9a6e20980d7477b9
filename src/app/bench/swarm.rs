//! `swarm`, `swarm-morph` and `swarm-cpu`: whole blocks of 64 notes of 4,096 oscillators, every variation at 1.

use super::measurement::{Measurement, Timings, projected_on_orin};
use super::setup::{Driver, Setup, audio_pace};
use super::{peers, textbook};
use crate::app::cli::BackendChoice;
use crate::param::Osc;
use crate::rt;
use anyhow::Result;

const NOTES: usize = 64;
const OSCILLATORS: f64 = NOTES as f64 * 4096.0;
const SOUND: &str = "osc1.unison=4096 osc1.detune=20 osc1.spread=1 osc1.table=bright osc1.other_table=vowels osc1.position=0.5 \
    osc1.vary.detune=1 osc1.vary.vibrato=1 osc1.vary.phase=1 osc1.vary.phase_drift=1 osc1.vary.position=1 osc1.vary.table=1 \
    osc1.vary.delay=1 osc1.vary.envelope=1 osc1.vary.tremolo=1 osc1.vary.spread=1 osc1.vary.pan_drift=1";

pub fn still(setup: &Setup) -> Result<Vec<Measurement>> {
    on_gpu(setup, "swarm", |_| {})
}

pub fn morphing(setup: &Setup) -> Result<Vec<Measurement>> {
    let mut angle = 0f32;
    on_gpu(setup, "swarm-morph", |driver| {
        angle += 0.01;
        driver.machine.remote.set(0, Osc::Position.into(), 0.5 + 0.4 * angle.sin());
    })
}

fn on_gpu(setup: &Setup, name: &str, mut before_block: impl FnMut(&mut Driver)) -> Result<Vec<Measurement>> {
    let baseline = textbook::samples_per_sm_clock(setup)?;
    let timing = setup.timing();
    let mut driver = setup.driver(BackendChoice::Cuda, SOUND)?;
    driver.hold_notes(NOTES);
    let mut block = |driver: &mut Driver| {
        before_block(driver);
        driver.block()
    };
    // Until the last oscillator has entered.
    Timings::of((1.6 / timing.block_s()) as usize, |_| block(&mut driver))?;
    let back_to_back = Timings::of(1000, |_| block(&mut driver))?;
    let mut pace = audio_pace(timing);
    let paced = Timings::of(200, |_| {
        pace();
        block(&mut driver)?;
        Ok(driver.machine.synth.backend_time().as_secs_f64())
    })?;
    driver.check_it_sounded()?;

    let per_clock =
        |seconds| setup.sm_clocks(seconds).map(|clocks| OSCILLATORS * timing.frames as f64 / clocks);
    let value = per_clock(back_to_back.median())?;
    Ok(vec![
        Measurement::new(name, value, "samples per SM clock")
            .over(baseline)
            .with("projected_orin_oscillators", projected_on_orin(value, timing.rate()))
            .with("block_us", back_to_back.median() * 1e6)
            .with("kernel_at_audio_pace_us", paced.median() * 1e6)
            .with("kernel_at_audio_pace_samples_per_sm_clock", per_clock(paced.median())?)
            .with("mapped_bytes_a_block", driver.machine.synth.mapped_bytes()),
    ])
}

pub fn on_cpu(setup: &Setup) -> Result<Vec<Measurement>> {
    let timing = setup.timing();
    let mut driver = setup.driver(BackendChoice::Cpu, SOUND)?;
    driver.hold_notes(NOTES);
    let timings = Timings::of(41, |_| {
        let started = rt::cpu_time();
        driver.block()?;
        Ok((rt::cpu_time() - started).as_secs_f64())
    })?;
    driver.check_it_sounded()?;
    let measurement = Measurement::new(
        "swarm-cpu",
        (OSCILLATORS * f64::from(timing.block_s()) / timings.median()).floor(),
        "oscillators",
    );
    Ok(vec![peers::beside(measurement, peers::oscbnk_oscillators(timing))])
}
