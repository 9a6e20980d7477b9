//! `latency-short` and `latency-persistent`: the round trip of one small note through the real kernel, at audio pace.
//! The baseline is the same trip, through the same GPU thread, with the driver copying the plan and the audio.

use super::measurement::{Measurement, Timings};
use super::setup::{Setup, TIMEOUT, audio_pace};
use crate::engine::Materials;
use crate::engine::source::{Gesture, Source, SourceContext, Start};
use crate::engine::swarm::Oscillator;
use crate::engine::unison::{Settings, Target};
use crate::engine::{Backend, CudaBackend, Launch, Plan};
use crate::param::Patch;
use crate::rt::{self, Priority};
use anyhow::{Result, anyhow, ensure};
use std::time::Instant;

const TRIPS: usize = 3000;

pub fn short(setup: &Setup) -> Result<Vec<Measurement>> {
    compare(setup, "latency-short", Launch::Short)
}

pub fn persistent(setup: &Setup) -> Result<Vec<Measurement>> {
    compare(setup, "latency-persistent", Launch::Persistent)
}

fn compare(setup: &Setup, name: &str, launch: Launch) -> Result<Vec<Measurement>> {
    let (ours, copying) = (round_trips(setup, launch)?, round_trips(setup, Launch::Copying)?);
    let at = |name: String, share| {
        Measurement::new(name, ours.quantile(share) * 1e6, "µs").under(copying.quantile(share) * 1e6)
    };
    Ok(vec![at(name.into(), 0.5), at(format!("{name}-99.9"), 0.999)])
}

fn round_trips(setup: &Setup, launch: Launch) -> Result<Timings> {
    let timing = setup.timing();
    let (mut backend, assets) = CudaBackend::new(setup.gpu()?, launch, Priority::RealTime)?;
    let (patch, materials) = (Patch::default(), Materials::new(assets));
    let saw = Oscillator::prepare(&patch, 0, &materials)?;
    let trips = move || {
        let target = Target { settings: &Settings::default(), hz: 440.0, level: 1.0 };
        let context =
            SourceContext { timing, values: &patch.values, target, onset: 0, note: &Gesture::PLAIN };
        let mut oscillator = Oscillator::start(&saw, Start::unison(1, 1), &context);
        let (mut plan, mut pace) = (Plan::new(timing.frames), audio_pace(timing));
        Timings::of(TRIPS, |_| {
            plan.clear();
            plan.add_voice();
            oscillator.plan(&saw, &context, &mut plan);
            pace();
            let started = Instant::now();
            backend.submit(&plan);
            backend.wait(started + TIMEOUT)?;
            let seconds = started.elapsed().as_secs_f64();
            ensure!(
                backend.output().voices[0].oscillators.as_flattened().iter().any(|&sample| sample != 0.0),
                "no audio came back"
            );
            Ok(seconds)
        })
    };
    rt::spawn("tutti-audio", Priority::RealTime, trips)?
        .join()
        .map_err(|_| anyhow!("the timing thread failed"))?
}
