//! One result, and the statistics and the projection behind results.

use serde::Serialize;
use serde_json::{Map, Value};
use std::fmt;

/// An Orin Nano Super's SMs, their clock, and the bandwidth of its memory.
pub const ORIN_SMS: usize = 8;
pub const ORIN_SM_HZ: f64 = 1.02e9;
pub const ORIN_BYTES_A_SECOND: f64 = 100e9;
/// The clocks that all its SMs together have in a second.
pub const ORIN_CLOCKS_HZ: f64 = ORIN_SMS as f64 * ORIN_SM_HZ;
/// The share of them that a projected capacity may use.
pub const ORIN_LOAD: f64 = 0.8;

#[derive(Serialize)]
pub struct Measurement {
    name: String,
    value: f64,
    unit: &'static str,
    baseline: Option<f64>,
    /// Above 1 is better than the baseline.
    ratio: Option<f64>,
    #[serde(flatten)]
    details: Map<String, Value>,
}

impl Measurement {
    pub fn new(name: impl Into<String>, value: f64, unit: &'static str) -> Self {
        Self { name: name.into(), value, unit, baseline: None, ratio: None, details: Map::new() }
    }

    /// For a speed or a capacity, where more is better.
    pub fn over(self, baseline: f64) -> Self {
        Self { baseline: Some(baseline), ratio: Some(self.value / baseline), ..self }
    }

    /// For a time, where less is better.
    pub fn under(self, baseline: f64) -> Self {
        Self { baseline: Some(baseline), ratio: Some(baseline / self.value), ..self }
    }

    /// A further figure, whose key names its unit.
    pub fn with(mut self, key: &str, detail: impl Into<Value>) -> Self {
        self.details.insert(key.into(), detail.into());
        self
    }
}

impl fmt::Display for Measurement {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let short =
            |x: f64| if x.abs() >= 100.0 || x.fract() == 0.0 { format!("{x:.0}") } else { format!("{x:.3}") };
        write!(f, "{:<24} {} {}", self.name, short(self.value), self.unit)?;
        if let (Some(baseline), Some(ratio)) = (self.baseline, self.ratio) {
            write!(f, "; baseline {}, {ratio:.1} × better", short(baseline))?;
        }
        self.details.iter().try_for_each(|(key, detail)| {
            write!(f, "\n    {key}: {}", detail.as_f64().map_or(detail.to_string(), short))
        })
    }
}

/// Repeated timings, in seconds.
pub struct Timings(Vec<f64>);

impl Timings {
    pub fn of(count: usize, mut time: impl FnMut(usize) -> anyhow::Result<f64>) -> anyhow::Result<Self> {
        // Whole from the start, or a long run's record would look like a leak.
        let mut seconds = vec![f64::NAN; count];
        for (index, seconds) in seconds.iter_mut().enumerate() {
            *seconds = time(index)?;
        }
        seconds.sort_by(f64::total_cmp);
        Ok(Self(seconds))
    }

    pub fn median(&self) -> f64 {
        self.quantile(0.5)
    }

    /// 1 gives the worst.
    pub fn quantile(&self, share: f64) -> f64 {
        self.0[((self.0.len() - 1) as f64 * share).round() as usize]
    }
}

/// How many things that each need `rate` units of work a second an Orin Nano is projected to run.
pub fn projected_on_orin(work_per_sm_clock: f64, rate: f64) -> f64 {
    (work_per_sm_clock * ORIN_CLOCKS_HZ * ORIN_LOAD / rate).floor()
}
