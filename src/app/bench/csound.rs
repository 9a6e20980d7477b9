//! The CPU swarm's baseline: Csound's `oscbnk`, a mono bank that reads 2,048 points with linear interpolation.

use crate::dsp::Timing;
use anyhow::{Context, Result, ensure};
use std::io::Write;
use std::process::Command;

const OSCILLATORS: u32 = 4096;
const SECONDS: f64 = 3.0;

/// How many oscillators one core runs in real time, by the best of three runs.
pub fn oscbnk_oscillators(timing: Timing) -> Result<f64> {
    let best = |seconds| {
        (0..3).try_fold(f64::MAX, |best, _| cpu_seconds(timing, seconds).map(|spent| best.min(spent)))
    };
    // A very short run measures Csound's start, which is not held against it.
    Ok((f64::from(OSCILLATORS) * SECONDS / (best(SECONDS + 0.01)? - best(0.01)?)).floor())
}

fn cpu_seconds(timing: Timing, seconds: f64) -> Result<f64> {
    let Timing { rate_hz, frames } = timing;
    let mut file = tempfile::Builder::new().suffix(".csd").tempfile()?;
    // Mode 128: one LFO for each oscillator moves its pitch, and nothing else is varied.
    write!(
        file,
        "<CsoundSynthesizer>\n<CsInstruments>\nsr = {rate_hz}\nksmps = {frames}\nnchnls = 1\n\
         instr 1\nout oscbnk(220, 0, 2.5, 0, {OSCILLATORS}, 1, 0.1, 0.5, 0, 0, 128, 0, 0, 0, 0, 0, 0, -1, 1, 2)\nendin\n\
         </CsInstruments>\n<CsScore>\nf 1 0 2048 7 1 2048 -1\nf 2 0 2048 10 1\ni 1 0 {seconds}\n</CsScore>\n</CsoundSynthesizer>\n"
    )?;
    let before = children_cpu_seconds();
    let output = Command::new("csound").args(["--nosound", "--nodisplays"]).arg(file.path()).output();
    ensure!(
        output.context("cannot run csound (Debian: apt install csound)")?.status.success(),
        "csound failed"
    );
    Ok(children_cpu_seconds() - before)
}

fn children_cpu_seconds() -> f64 {
    // SAFETY: zero is valid in every field, and the call only fills them.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_CHILDREN, &mut usage);
        usage
    };
    [usage.ru_utime, usage.ru_stime].iter().map(|time| time.tv_sec as f64 + time.tv_usec as f64 / 1e6).sum()
}
