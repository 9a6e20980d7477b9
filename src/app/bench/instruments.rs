//! `ensemble` and `cymbal`: the modelled instruments through the whole synth, unthinned and at audio pace. Their `-live`
//! twins play the factory's sounds on one CPU thread, as `tutti play` would.

use super::live_run::{Controls, LiveRun};
use super::measurement::{Measurement, Timings};
use super::setup::{Driver, Setup, audio_pace, scattered_key};
use crate::app::cli::{BackendChoice, EngineOptions};
use crate::midi::Message;
use crate::sound::factory;
use anyhow::{Context, Result};
use std::time::Duration;

const ENSEMBLE: &str = "osc1.kind=ensemble osc1.unison=64 osc1.spread=1 osc1.vary.detune=0.3 osc1.vary.vibrato=0.5 \
    osc1.vary.phase_drift=0.3 amp.level=-12 lfo1.rate=1 route1.source=lfo1 route1.target=osc1.ensemble.vowel route1.depth=0.5 \
    route2.source=lfo1 route2.target=osc1.ensemble.dynamics route2.depth=0.25";
const CYMBAL: &str =
    "osc1.kind=off body.kind=cymbal body.tracking=0 body.hardness=0.15 body.decay=8 amp.level=-12";

/// The backend's time for each block of some held notes. The block in which they all start is among them.
fn time(mut driver: Driver, notes: usize, blocks: usize) -> Result<Timings> {
    let mut pace = audio_pace(driver.machine.synth.timing());
    (0..10).try_for_each(|_| driver.block().map(drop))?;
    (0..notes)
        .for_each(|i| driver.send(Message::NoteOn { channel: 0, key: scattered_key(i), velocity: 110 }));
    let timings = Timings::of(blocks, |_| {
        pace();
        driver.block()?;
        Ok(driver.machine.synth.backend_time().as_secs_f64())
    });
    driver.check_it_sounded()?;
    timings
}

fn projected(setup: &Setup, name: &str, sound: &str, notes: usize) -> Result<Measurement> {
    let gpu = time(setup.driver(BackendChoice::Cuda, sound)?, notes, 1000)?;
    let cpu = time(setup.driver(BackendChoice::Cpu, sound)?, notes, 51)?;
    setup.share_of_period(name, &gpu, &cpu, 0)
}

/// A throat has 12 modes and a wooden body 48, so the strings are the harder case.
pub fn ensemble(setup: &Setup) -> Result<Vec<Measurement>> {
    let strings = format!("{ENSEMBLE} osc1.ensemble.instrument=strings");
    Ok(vec![projected(setup, "ensemble", ENSEMBLE, 32)?, projected(setup, "ensemble-strings", &strings, 32)?])
}

pub fn cymbal(setup: &Setup) -> Result<Vec<Measurement>> {
    Ok(vec![projected(setup, "cymbal", CYMBAL, 8)?])
}

pub fn ensemble_live(setup: &Setup) -> Result<Vec<Measurement>> {
    live(setup, "ensemble-live", "Concert Choir", &[41, 48, 57, 60, 65, 72])
}

pub fn cymbal_live(setup: &Setup) -> Result<Vec<Measurement>> {
    live(setup, "cymbal-live", "Crash Cymbal", &[60])
}

/// The keys go down anew every two seconds.
fn live(setup: &Setup, name: &str, sound: &str, keys: &[u8]) -> Result<Vec<Measurement>> {
    let sound = factory::sound(sound).context("the factory lacks the sound")?;
    let script = |step: u32, controls: &mut Controls| {
        match step % 200 {
            _ if step == 0 => controls.editor.load_sound(0, sound.clone())?,
            20 => {
                keys.iter().for_each(|&key| controls.send(Message::NoteOn { channel: 0, key, velocity: 120 }))
            }
            199 => {
                keys.iter().for_each(|&key| controls.send(Message::NoteOff { channel: 0, key, velocity: 64 }))
            }
            _ => {}
        }
        Ok(())
    };
    let engine = EngineOptions {
        backend: BackendChoice::Cpu,
        threads: Some(1),
        mix_threads: Some(1),
        ..setup.engine.clone()
    };
    Ok(vec![LiveRun::new(&engine)?.play(name, Duration::from_secs(6), script)?])
}
