//! `tutti bench`: speed, each figure beside its baseline from the same run. `docs/performance.md` has the method.

mod additive;
mod bodies;
mod control;
mod convolution;
mod csound;
mod gig;
mod latency;
mod measurement;
mod roundtrip;
mod screen;
mod sines;
mod soak;
mod stage;
mod stand;
mod swarm;
mod textbook;
mod trip;
mod voice;

pub use measurement::{ORIN_CLOCKS_HZ, ORIN_LOAD, ORIN_SMS};
pub use stand::scattered_key;

use super::cli::EngineOptions;
use crate::rt::{self, Priority};
use anyhow::{Context, Result, anyhow};
use clap::builder::PossibleValuesParser;
use measurement::Measurement;
use serde_json::json;
use stand::Stand;

#[derive(Clone, Copy, PartialEq)]
enum Needs {
    Nothing,
    Gpu,
    /// It runs for minutes, and so only when it is named.
    Time,
}

type Benchmark = (&'static str, Needs, fn(&Stand) -> Result<Vec<Measurement>>);

const BENCHMARKS: &[Benchmark] = &[
    ("swarm", Needs::Gpu, swarm::still),
    ("swarm-morph", Needs::Gpu, swarm::morphing),
    ("swarm-cpu", Needs::Nothing, swarm::on_cpu),
    ("voice", Needs::Nothing, voice::run),
    ("additive", Needs::Gpu, additive::on_gpu),
    ("additive-cpu", Needs::Nothing, additive::on_cpu),
    ("analysis", Needs::Nothing, additive::analysis),
    ("roundtrip", Needs::Gpu, roundtrip::run),
    ("convolution", Needs::Gpu, convolution::reverb),
    ("impulse", Needs::Gpu, convolution::bodies),
    ("screen", Needs::Nothing, screen::run),
    ("plate", Needs::Gpu, bodies::plate),
    ("plate-keys", Needs::Gpu, bodies::plate_keys),
    ("plate-reverb", Needs::Gpu, bodies::plate_reverb),
    ("gong", Needs::Gpu, bodies::gong),
    ("springs", Needs::Gpu, bodies::springs),
    ("latency-short", Needs::Gpu, latency::short),
    ("latency-persistent", Needs::Gpu, latency::persistent),
    ("stage", Needs::Gpu, stage::run),
    ("overload", Needs::Nothing, soak::overload),
    ("flood", Needs::Nothing, soak::flood),
    ("soak", Needs::Time, soak::one),
    ("soak-modes", Needs::Time, soak::every_mode),
];

#[derive(clap::Args, Clone)]
pub struct Options {
    /// Which to run [default: all that this machine can, but the soaks]
    #[arg(value_name = "NAME", value_parser = PossibleValuesParser::new(BENCHMARKS.iter().map(|(name, ..)| name)))]
    names: Vec<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// How long a soak runs
    #[arg(long, value_name = "SECONDS", default_value_t = 300, value_parser = clap::value_parser!(u32).range(1..=86_400))]
    seconds: u32,
    #[command(flatten)]
    engine: EngineOptions,
}

pub fn run(options: &Options) -> Result<()> {
    let options = options.clone();
    let thread = rt::spawn("tutti-bench", Priority::Normal, move || run_all(&options))?;
    thread.join().map_err(|_| anyhow!("a benchmark failed"))?
}

fn run_all(options: &Options) -> Result<()> {
    let stand = Stand::new(&options.engine, options.seconds)?;
    if !options.json {
        super::print(stand.describe())?;
    }
    let mut results = Vec::new();
    for &(name, needs, run) in BENCHMARKS {
        let is_named = options.names.iter().any(|named| named == name);
        if !is_named && (!options.names.is_empty() || needs == Needs::Time) {
            continue;
        }
        if let (false, Needs::Gpu, Err(reason)) = (is_named, needs, stand.gpu()) {
            super::say(format_args!("{name} skipped: {reason}"));
            continue;
        }
        for measurement in run(&stand).context(name)? {
            if !options.json {
                super::print(&measurement)?;
            }
            results.push(measurement);
        }
    }
    if options.json {
        let (sms, sm_clock_hz) = stand.gpu().map_or((0, 0.0), |gpu| (gpu.sms(), stand.sm_clock_hz));
        super::print(format_args!(
            "{:#}",
            json!({ "device": stand.device(), "sms": sms, "sm_clock_hz": sm_clock_hz, "results": results })
        ))?;
    }
    Ok(())
}
