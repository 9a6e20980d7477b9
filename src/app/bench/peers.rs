//! The CPU twins' baselines: other programs at the same work, by the processor time that they take.

use super::measurement::Measurement;
use crate::dsp::Timing;
use crate::formats::midi_file;
use crate::midi::{Message, cc};
use anyhow::{Context, Result, ensure};
use std::io::Write;
use std::process::Command;

const SECONDS: f64 = 3.0;
pub const GENERAL_MIDI_BANK: &str = "/usr/share/sounds/sf2/TimGM6mb.sf2";
pub const FLUTE_PROGRAM: u8 = 73;

/// A measurement over a peer's, unless the peer cannot be run here.
pub fn beside(measurement: Measurement, peer: Result<f64>) -> Measurement {
    match peer {
        Ok(baseline) => measurement.over(baseline),
        Err(reason) => measurement.with("no_baseline", format!("{reason:#}")),
    }
}

/// How many of something one core runs in real time, by the best of three runs of so many.
fn in_real_time(count: usize, cpu_seconds: impl Fn(f64) -> Result<f64>) -> Result<f64> {
    let best =
        |seconds| (0..3).try_fold(f64::MAX, |best, _| cpu_seconds(seconds).map(|spent| best.min(spent)));
    // A short run measures the program's start, which is not held against it.
    Ok((count as f64 * SECONDS / (best(SECONDS + 0.2)? - best(0.2)?)).floor())
}

/// Csound's `oscbnk`, a mono bank that reads 2,048 points with linear interpolation.
pub fn oscbnk_oscillators(timing: Timing) -> Result<f64> {
    const OSCILLATORS: usize = 4096;
    // Mode 128: one LFO for each oscillator moves its pitch, and nothing else is varied.
    let opcode =
        format!("oscbnk(220, 0, 2.5, 0, {OSCILLATORS}, 1, 0.1, 0.5, 0, 0, 128, 0, 0, 0, 0, 0, 0, -1, 1, 2)");
    in_real_time(OSCILLATORS, |seconds| {
        csound(timing, &opcode, "f 1 0 2048 7 1 2048 -1\nf 2 0 2048 10 1", seconds)
    })
}

/// Csound's `grain3`: 5,000 mono grains of 100 ms a second, at random places and pitches in 11 s of noise. It reads the
/// sound and a Hann window with linear interpolation.
pub fn grain3_grains(timing: Timing) -> Result<f64> {
    const FRAMES: u32 = 1 << 19;
    let hz = timing.rate() / f64::from(FRAMES);
    let opcode = format!("grain3({hz}, 0.5, {}, 0.5, 0.1, 5000, 600, 1, 2, 0, 0, 1, 8)", hz / 2.0);
    in_real_time(500, |seconds| {
        csound(timing, &opcode, &format!("f 1 0 {FRAMES} 21 6 1\nf 2 0 4096 20 2"), seconds)
    })
}

fn csound(Timing { rate_hz, frames }: Timing, opcode: &str, tables: &str, seconds: f64) -> Result<f64> {
    let mut file = tempfile::Builder::new().suffix(".csd").tempfile()?;
    write!(
        file,
        "<CsoundSynthesizer>\n<CsInstruments>\nsr = {rate_hz}\nksmps = {frames}\nnchnls = 1\ninstr 1\nout {opcode}\nendin\n\
         </CsInstruments>\n<CsScore>\n{tables}\ni 1 0 {seconds}\n</CsScore>\n</CsoundSynthesizer>\n"
    )?;
    cpu_seconds(
        Command::new("csound").args(["--nosound", "--nodisplays"]).arg(file.path()),
        "Debian: apt install csound",
    )
}

/// FluidSynth, with no effects, holding flute notes that are each a channel and a key.
pub fn fluidsynth_voices(timing: Timing, notes: &[[u8; 2]]) -> Result<f64> {
    in_real_time(notes.len(), |seconds| {
        let starts = notes.iter().flat_map(|&[channel, key]| {
            [
                Message::Program { channel, program: FLUTE_PROGRAM },
                Message::NoteOn { channel, key, velocity: 100 },
            ]
        });
        // It plays for as long as anything sounds.
        let silence =
            (0..16).map(|channel| Message::Control { channel, number: cc::ALL_SOUND_OFF, value: 0 });
        let starts = starts.map(|message| (0.0, message.bytes()));
        let messages = starts.chain(silence.map(|message| (seconds, message.bytes())));
        let mut song = tempfile::Builder::new().suffix(".mid").tempfile()?;
        song.write_all(&midi_file::write(messages, 120.0))?;
        let mut command = Command::new("fluidsynth");
        command.args([
            "-niq",
            "-R0",
            "-C0",
            "-Traw",
            "-Ofloat",
            "-F/dev/null",
            &format!("-r{}", timing.rate_hz),
            GENERAL_MIDI_BANK,
        ]);
        cpu_seconds(command.arg(song.path()), "Debian: apt install fluidsynth timgm6mb-soundfont")
    })
}

/// Dexed's Mark I engine through `dexed-py`, with six operators sounding and feedback.
pub fn dexed_voices(timing: Timing) -> Result<f64> {
    const VOICES: usize = 100;
    const SCRIPT: &str = "import dexed, sys
rate, voices, seconds = map(float, sys.argv[1:])
operator = [99, 99, 20, 99, 99, 99, 90, 0, 39, 0, 0, 0, 56, 0, 78, 2, 0]
synth = dexed.DexedSynth(rate)
synth.load_patch(dexed.Patch.from_packed(bytes(6 * operator + 4 * [99] + 4 * [50] + [0, 14, 35, 0, 0, 0, 0, 24] + 10 * [32])))
for _ in range(int(voices)): synth.render(60, 100, seconds, seconds)";
    in_real_time(VOICES, |seconds| {
        let mut command = Command::new("python3");
        command
            .args(["-c", SCRIPT])
            .args([timing.rate(), VOICES as f64, seconds].map(|number| number.to_string()));
        cpu_seconds(&mut command, "pip install dexed-py")
    })
}

/// `remedy` is how the program is installed.
fn cpu_seconds(command: &mut Command, remedy: &str) -> Result<f64> {
    let (before, program) = (children_cpu_seconds(), command.get_program().display().to_string());
    let output = command.output().with_context(|| format!("cannot run {program} ({remedy})"))?;
    ensure!(output.status.success(), "{program} failed ({remedy})");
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
