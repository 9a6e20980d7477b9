//! `orchestra`: sixteen parts and 96 notes of the factory's instruments, unthinned, with filters, effects and the reverb of
//! modes. `orchestra-cpu` is what can be known of it with no GPU: the CPU stage, and what the engines charge.

use super::cpu_stage::CpuStage;
use super::measurement::{Measurement, ORIN_CLOCKS_HZ, Timings};
use super::setup::{Setup, audio_pace};
use crate::app::cli::BackendChoice;
use crate::midi::Message;
use crate::param::Part;
use crate::sound::{PARTS, factory};
use anyhow::{Context, Result, ensure};

/// Each part's sound, its lowest key, and how many keys it holds, a fourth apart.
const SCORE: [(&str, u8, u8); PARTS] = [
    ("Grand Piano", 33, 12),
    ("Concert Choir", 41, 8),
    ("Concert Choir", 48, 8),
    ("Concert Strings", 55, 8),
    ("Concert Strings", 52, 8),
    ("Concert Strings", 48, 6),
    ("Concert Strings", 28, 6),
    ("Solo Cello", 48, 1),
    ("Solo Violin", 76, 1),
    ("Concert Brass", 46, 5),
    ("Timpani", 41, 4),
    ("Crash Cymbal", 60, 1),
    ("Choir Cloud", 48, 6),
    ("Digital Tines", 43, 8),
    ("Stacked Brass", 48, 6),
    ("Seven Saws", 45, 8),
];
const NOTES: usize = 96;
const EACH: &str = "filter1.kind=ladder filter1.cutoff=9000 filter2.kind=highpass filter2.cutoff=40 eq.low=-2 eq.high=1 \
    chorus.mix=0.1 delay.mix=0.1 compressor.mix=1 reverb.kind=modes reverb.mix=0.25";
const SWARM: &str = "osc1.unison=1024 osc1.detune=20 osc1.vary.position=0.5 osc1.vary.phase_drift=1";

struct Run {
    backend_s: Timings,
    /// In SM clocks.
    price: Timings,
    stage: CpuStage,
}

pub fn on_gpu(setup: &Setup) -> Result<Vec<Measurement>> {
    let run = play(setup, BackendChoice::Cuda, 750)?;
    let projected = |seconds| setup.sm_clocks(seconds).map(|clocks| percent_on_orin(setup, clocks));
    let busiest = run.stage.busiest()?;
    Ok(vec![
        Measurement::new(
            "orchestra",
            projected(run.backend_s.quantile(1.0))?,
            "% of the period at worst, projected",
        )
        .with("median_percent_projected", projected(run.backend_s.median())?)
        .with("median_price_percent", percent_on_orin(setup, run.price.median()))
        .with("threads", run.stage.threads())
        .with("busiest_thread_percent", busiest.median())
        .with("busiest_thread_percent_at_99", busiest.quantile(0.99)),
    ])
}

pub fn on_cpu(setup: &Setup) -> Result<Vec<Measurement>> {
    let run = play(setup, BackendChoice::Cpu, 100)?;
    Ok(vec![
        Measurement::new("orchestra-cpu", run.stage.busiest()?.median(), "% of a core on the busiest thread")
            .with("threads", run.stage.threads())
            .with("median_price_percent", percent_on_orin(setup, run.price.median()))
            .with("worst_price_percent", percent_on_orin(setup, run.price.quantile(1.0)))
            .with("cpu_twin_percent_of_a_core", setup.percent_of_period(run.backend_s.median())),
    ])
}

fn percent_on_orin(setup: &Setup, clocks: f64) -> f64 {
    setup.percent_of_period(clocks / ORIN_CLOCKS_HZ)
}

/// The block in which all the notes start is among those timed.
fn play(setup: &Setup, backend: BackendChoice, blocks: usize) -> Result<Run> {
    let mut driver = setup.driver_mixing_on(setup.engine.mix_threads, backend, "")?;
    for (part, (name, ..)) in SCORE.into_iter().enumerate() {
        let sound = factory::sound(name).with_context(|| format!("the factory lacks `{name}`"))?;
        driver.load_changed(
            part,
            sound,
            &format!("{EACH} {}", if part == PARTS - 1 { SWARM } else { "" }),
        )?;
        driver.machine.remote.set(part, Part::Channel.of(part), part as f32 + 1.0);
        driver.machine.remote.set(part, Part::Level.of(part), -12.0);
    }
    (0..10).try_for_each(|_| driver.block().map(drop))?;
    for (channel, (_, lowest, count)) in (0..).zip(SCORE) {
        (0..count).for_each(|n| driver.send(Message::NoteOn { channel, key: lowest + 5 * n, velocity: 90 }));
    }
    let (mut pace, mut stage, mut prices) = (audio_pace(setup.timing()), CpuStage::default(), Vec::new());
    let backend_s = Timings::of(blocks, |_| {
        pace();
        stage.time_block(&mut driver)?;
        prices.push(f64::from(driver.machine.synth.price()));
        Ok(driver.machine.synth.backend_time().as_secs_f64())
    })?;
    driver.check_it_sounded()?;
    let voices = driver.machine.remote.snapshot().voices;
    ensure!(voices == NOTES, "{voices} of its {NOTES} notes were sounding at the end");
    Ok(Run { backend_s, price: Timings::of(blocks, |block| Ok(prices[block]))?, stage })
}
