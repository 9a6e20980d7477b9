//! `tutti bench`: speed, each figure beside its baseline from the same run. `docs/performance.md` has the method.

mod additive;
mod block_timer;
mod bodies;
mod control;
mod convolution;
mod cpu_stage;
mod fm;
mod instruments;
mod latency;
mod live_run;
mod measurement;
mod modes;
mod orchestra;
mod peers;
mod recordings;
mod roundtrip;
mod screen;
mod setup;
mod sines;
mod soak;
mod stage;
mod swarm;
mod textbook;
mod voice;

pub use measurement::{ORIN_CLOCKS_HZ, ORIN_LOAD, ORIN_SMS};
pub use setup::scattered_notes;

use super::cli::EngineOptions;
use crate::rt::{self, Priority};
use anyhow::{Context, Result, anyhow};
use clap::builder::PossibleValuesParser;
use measurement::Measurement;
use serde_json::json;
use setup::Setup;

#[derive(Clone, Copy, PartialEq)]
enum Requires {
    Nothing,
    Gpu,
    /// It runs for minutes, and so only when it is named.
    Time,
}

type Benchmark = (&'static str, Requires, fn(&Setup) -> Result<Vec<Measurement>>);

const BENCHMARKS: &[Benchmark] = &[
    ("swarm", Requires::Gpu, swarm::still),
    ("swarm-morph", Requires::Gpu, swarm::morphing),
    ("swarm-cpu", Requires::Nothing, swarm::on_cpu),
    ("voice", Requires::Nothing, voice::run),
    ("additive", Requires::Gpu, additive::on_gpu),
    ("additive-cpu", Requires::Nothing, additive::on_cpu),
    ("analysis", Requires::Nothing, additive::analysis),
    ("roundtrip", Requires::Gpu, roundtrip::run),
    ("convolution", Requires::Gpu, convolution::reverb),
    ("impulse", Requires::Gpu, convolution::bodies),
    ("screen", Requires::Nothing, screen::run),
    ("plate", Requires::Gpu, bodies::plate),
    ("plate-keys", Requires::Gpu, bodies::plate_keys),
    ("plate-reverb", Requires::Gpu, bodies::plate_reverb),
    ("gong", Requires::Gpu, bodies::gong),
    ("springs", Requires::Gpu, bodies::springs),
    ("ensemble", Requires::Gpu, instruments::ensemble),
    ("ensemble-live", Requires::Nothing, instruments::ensemble_live),
    ("cymbal", Requires::Gpu, instruments::cymbal),
    ("cymbal-live", Requires::Nothing, instruments::cymbal_live),
    ("piano", Requires::Gpu, modes::piano),
    ("modes", Requires::Gpu, modes::modes),
    ("grains", Requires::Gpu, recordings::grains),
    ("grains-cpu", Requires::Nothing, recordings::grains_on_cpu),
    ("samples", Requires::Gpu, recordings::samples),
    ("samples-cpu", Requires::Nothing, recordings::samples_on_cpu),
    ("fm", Requires::Gpu, fm::on_gpu),
    ("fm-cpu", Requires::Nothing, fm::on_cpu),
    ("latency-short", Requires::Gpu, latency::short),
    ("latency-persistent", Requires::Gpu, latency::persistent),
    ("stage", Requires::Gpu, stage::run),
    ("orchestra", Requires::Gpu, orchestra::on_gpu),
    ("orchestra-cpu", Requires::Nothing, orchestra::on_cpu),
    ("overload", Requires::Nothing, soak::overload),
    ("flood", Requires::Nothing, soak::flood),
    ("soak", Requires::Time, soak::one),
    ("soak-modes", Requires::Time, soak::every_mode),
];

#[derive(clap::Args, Clone)]
pub struct Options {
    /// Which to run [default: all that this machine can, but the soaks]
    #[arg(value_name = "NAME", value_parser = PossibleValuesParser::new(BENCHMARKS.iter().map(|(name, ..)| name)))]
    names: Vec<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// How long a soak runs, and each variant of `voice` at most
    #[arg(long, value_name = "SECONDS", default_value_t = 300, value_parser = clap::value_parser!(u32).range(1..=86_400))]
    seconds: u32,
    #[command(flatten)]
    engine: EngineOptions,
}

pub fn run(options: &Options) -> Result<()> {
    let options = options.clone();
    rt::prepare_to_lock_memory();
    let thread = rt::spawn("tutti-bench", Priority::Normal, move || run_all(&options))?;
    thread.join().map_err(|_| anyhow!("a benchmark failed"))?
}

fn run_all(options: &Options) -> Result<()> {
    let setup = Setup::new(&options.engine, options.seconds)?;
    if !options.json {
        super::print(setup.describe())?;
    }
    let mut results = Vec::new();
    for &(name, needs, run) in BENCHMARKS {
        let is_named = options.names.iter().any(|named| named == name);
        if !is_named && (!options.names.is_empty() || needs == Requires::Time) {
            continue;
        }
        if let (false, Requires::Gpu, Err(reason)) = (is_named, needs, setup.gpu()) {
            super::say(format_args!("{name} skipped: {reason}"));
            continue;
        }
        for measurement in run(&setup).context(name)? {
            if !options.json {
                super::print(&measurement)?;
            }
            results.push(measurement);
        }
    }
    if options.json {
        let (sms, sm_clock_hz) = setup.gpu().map_or((0, 0.0), |gpu| (gpu.sms(), setup.sm_clock_hz));
        super::print(format_args!(
            "{:#}",
            json!({ "device": setup.device(), "sms": sms, "sm_clock_hz": sm_clock_hz, "results": results })
        ))?;
    }
    Ok(())
}
