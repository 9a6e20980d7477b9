//! `swarm`, `swarm-morph` and `swarm-cpu`: whole blocks of 64 notes of 4,096 oscillators, every variation at 1.

use super::measurement::{Measurement, Timings, projected_on_orin};
use super::stand::{Player, Stand, audio_pace};
use super::{csound, textbook};
use crate::app::cli::BackendChoice;
use crate::param::Osc;
use crate::rt;
use anyhow::Result;

const NOTES: usize = 64;
const OSCILLATORS: f64 = NOTES as f64 * 4096.0;
const SOUND: &str = "osc1.unison=4096 osc1.detune=20 osc1.spread=1 osc1.table=bright osc1.other_table=vowels osc1.position=0.5 \
    osc1.vary.detune=1 osc1.vary.vibrato=1 osc1.vary.phase=1 osc1.vary.phase_drift=1 osc1.vary.position=1 osc1.vary.table=1 \
    osc1.vary.delay=1 osc1.vary.envelope=1 osc1.vary.tremolo=1 osc1.vary.spread=1 osc1.vary.pan_drift=1";

pub fn still(stand: &Stand) -> Result<Vec<Measurement>> {
    on_gpu(stand, "swarm", |_| {})
}

pub fn morphing(stand: &Stand) -> Result<Vec<Measurement>> {
    let mut angle = 0f32;
    on_gpu(stand, "swarm-morph", |player| {
        angle += 0.01;
        player.machine.remote.set(0, Osc::Position.into(), 0.5 + 0.4 * angle.sin());
    })
}

fn on_gpu(stand: &Stand, name: &str, mut before_block: impl FnMut(&mut Player)) -> Result<Vec<Measurement>> {
    let baseline = textbook::samples_per_sm_clock(stand)?;
    let timing = stand.timing();
    let mut player = stand.player(BackendChoice::Cuda, SOUND)?;
    player.hold_notes(NOTES);
    let mut block = |player: &mut Player| {
        before_block(player);
        player.block()
    };
    // Until the last oscillator has entered.
    Timings::of((1.6 / timing.block_s()) as usize, |_| block(&mut player))?;
    let back_to_back = Timings::of(1000, |_| block(&mut player))?;
    let mut pace = audio_pace(timing);
    let paced = Timings::of(200, |_| {
        pace();
        block(&mut player)?;
        Ok(player.machine.synth.backend_time().as_secs_f64())
    })?;
    player.check_it_sounded()?;

    let per_clock =
        |seconds| stand.sm_clocks(seconds).map(|clocks| OSCILLATORS * timing.frames as f64 / clocks);
    let value = per_clock(back_to_back.median())?;
    Ok(vec![
        Measurement::new(name, value, "samples per SM clock")
            .over(baseline)
            .with("projected_orin_oscillators", projected_on_orin(value, timing.rate()))
            .with("block_us", back_to_back.median() * 1e6)
            .with("kernel_at_audio_pace_us", paced.median() * 1e6)
            .with("kernel_at_audio_pace_samples_per_sm_clock", per_clock(paced.median())?)
            .with("mapped_bytes_a_block", player.machine.synth.mapped_bytes()),
    ])
}

pub fn on_cpu(stand: &Stand) -> Result<Vec<Measurement>> {
    let timing = stand.timing();
    let mut player = stand.player(BackendChoice::Cpu, SOUND)?;
    player.hold_notes(NOTES);
    let timings = Timings::of(41, |_| {
        let started = rt::cpu_time();
        player.block()?;
        Ok((rt::cpu_time() - started).as_secs_f64())
    })?;
    player.check_it_sounded()?;
    let measurement = Measurement::new(
        "swarm-cpu",
        (OSCILLATORS * f64::from(timing.block_s()) / timings.median()).floor(),
        "oscillators",
    );
    Ok(vec![match csound::oscbnk_oscillators(timing) {
        Ok(baseline) => measurement.over(baseline),
        Err(reason) => measurement.with("no_baseline", format!("{reason:#}")),
    }])
}
