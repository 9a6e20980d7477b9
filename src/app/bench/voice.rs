//! `voice`: all that the CPU does for 128 voices beside a GPU, on one thread and shared among several.
//!
//! That is modulation, planning, two filters a voice, every effect and the hall. The oscillators are left out, as
//! they are the backend's work. Each figure is the median block's.

use super::cpu_stage::CpuStage;
use super::measurement::Measurement;
use super::setup::Setup;
use crate::app::cli::BackendChoice;
use anyhow::Result;
use std::time::Instant;

const VOICES: usize = 128;
const BLOCKS: usize = 1000;

const USUAL: [&str; 2] = ["ladder", "highpass"];
const OTHERS: [(&str, [&str; 2]); 3] = [
    ("two_state_variable_percent", ["lowpass", "highpass"]),
    ("two_ladders_percent", ["ladder", "ladder"]),
    ("comb_and_formant_percent", ["comb", "formant"]),
];
const SOUND: &str = "amp.level=-24 amp.pan_spread=0.5 osc2.kind=swarm osc2.table=basic \
    filter1.drive=18 filter1.resonance=0.5 filter1.tracking=0.5 filter2.resonance=0.3 filter2.cutoff=300 filter2.spread=2 \
    drive.mix=0.5 eq.low=3 eq.mid=-3 eq.high=2 chorus.mix=0.3 phaser.mix=0.5 delay.mix=0.2 compressor.mix=1 reverb.kind=hall \
    env1.loop=on env2.loop=on env3.sustain=0.5 lfo2.rate=5 lfo3.shape=wander lfo4.mode=shared macro1.value=0.5";
const ROUTES: [(&str, &str); 16] = [
    ("env1", "filter1.cutoff"),
    ("lfo1", "filter1.cutoff"),
    ("velocity", "filter1.drive"),
    ("lfo3", "filter1.resonance"),
    ("env2", "filter2.cutoff"),
    ("key", "filter2.resonance"),
    ("lfo2", "fine"),
    ("lfo3", "amp.pan"),
    ("env3", "osc2.position"),
    ("lfo1", "osc2.fine"),
    ("random", "osc1.fine"),
    ("env2", "osc2.level"),
    ("lfo2", "amp.level"),
    ("lfo4", "phaser.centre"),
    ("macro1", "delay.feedback"),
    ("macro1", "reverb.mix"),
];

pub fn run(setup: &Setup) -> Result<Vec<Measurement>> {
    let alone =
        |filters, voices| time(setup, Some(1), filters, voices)?.busiest().map(|blocks| blocks.median());
    let voice = variants(setup, "voice", "% of one core", Some(1))?
        .with("one_voice_percent", alone(USUAL, 1)?)
        .with("idle_percent", alone(USUAL, 0)?);
    Ok(vec![
        voice,
        variants(setup, "voice-threads", "% of a core on the busiest thread", setup.engine.mix_threads)?,
    ])
}

fn variants(setup: &Setup, name: &str, unit: &'static str, threads: Option<u16>) -> Result<Measurement> {
    let usual = time(setup, threads, USUAL, VOICES)?;
    let measurement =
        Measurement::new(name, usual.busiest()?.median(), unit).with("threads", usual.threads());
    OTHERS.into_iter().try_fold(measurement, |measurement, (key, filters)| {
        Ok(measurement.with(key, time(setup, threads, filters, VOICES)?.busiest()?.median()))
    })
}

fn time(setup: &Setup, threads: Option<u16>, [first, second]: [&str; 2], voices: usize) -> Result<CpuStage> {
    let route = |((source, target), n)| {
        format!(" route{n}.source={source} route{n}.target={target} route{n}.depth=0.1")
    };
    let routes: String = ROUTES.into_iter().zip(1..).map(route).collect();
    let sound = format!("{SOUND} filter1.kind={first} filter2.kind={second}{routes}");
    let (mut driver, mut stage) =
        (setup.driver_mixing_on(threads, BackendChoice::Cpu, &sound)?, CpuStage::default());
    driver.hold_notes(voices);
    let started = Instant::now();
    for _ in (0..BLOCKS).take_while(|_| started.elapsed() < setup.longest) {
        stage.time_block(&mut driver)?;
    }
    if voices > 0 {
        driver.check_it_sounded()?;
    }
    Ok(stage)
}
