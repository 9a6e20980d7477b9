//! `piano` and `modes`: banks of resonators through the whole synth at audio pace, beside the CPU twin and a plain loop.

use super::measurement::{Measurement, Timings};
use super::setup::{Driver, Setup, audio_pace};
use crate::app::cli::BackendChoice;
use crate::engine::modes::plan::{GROUP_MODES, ModeGroup, OBJECT_MODES, Phasors};
use crate::engine::piano::plan::{BOARD_GROUPS, PIANO_KEYS, PIANO_PARTIALS, PianoFrame, PianoState};
use crate::midi::{Message, cc};
use crate::rt;
use anyhow::Result;
use std::hint::black_box;

/// Every one of the sheet's modes is below half the rate on these keys.
const SHEET: &str = "osc1.kind=off noise.level=1 body.kind=modes body.model=sheet body.drive=1 body.tracking=0.1 body.semitone=-36 amp.level=-24";
const SHEETS: usize = 32;
const PIANO_NOTES_HZ: f32 = 20.0;

struct Workload {
    name: &'static str,
    sound: &'static str,
    oscillators: usize,
    /// Read and written in a block.
    bytes: usize,
    /// The seconds before it is timed, and for which it is.
    seconds: [f32; 2],
    /// Before each block, with the times of its start and end.
    play: fn(&mut Driver, [f32; 2]),
}

pub fn modes(setup: &Setup) -> Result<Vec<Measurement>> {
    let groups = OBJECT_MODES / GROUP_MODES;
    let workload = Workload {
        name: "modes",
        sound: SHEET,
        oscillators: SHEETS * OBJECT_MODES,
        // As if no note found the table in the cache.
        bytes: SHEETS * groups * (size_of::<ModeGroup>() + 2 * size_of::<Phasors>()),
        seconds: [0.0, 2.5],
        play: |driver, [start_s, end_s]| {
            if (start_s..end_s).contains(&0.05) {
                driver.hold_notes(SHEETS);
            }
        },
    };
    Ok(vec![measure(setup, &workload)?])
}

/// The pedal is down, and each key is struck in turn. It is timed once all have been.
pub fn piano(setup: &Setup) -> Result<Vec<Measurement>> {
    let workload = Workload {
        name: "piano",
        sound: "osc1.kind=off body.kind=piano amp.level=-12",
        oscillators: 4 * PIANO_PARTIALS + BOARD_GROUPS * GROUP_MODES,
        bytes: size_of::<PianoFrame>() + 2 * size_of::<PianoState>(),
        seconds: [PIANO_KEYS as f32 / PIANO_NOTES_HZ, 2.5],
        play: |driver, times_s| {
            let [before, note] = times_s.map(|at_s| (at_s * PIANO_NOTES_HZ).ceil() as usize);
            let key = 21 + (note * 37 % PIANO_KEYS) as u8;
            if note > before {
                driver.send(Message::Control { channel: 0, number: cc::SUSTAIN, value: 127 });
                driver.send(Message::NoteOn { channel: 0, key, velocity: 100 });
                driver.send(Message::NoteOff { channel: 0, key, velocity: 64 });
            }
        },
    };
    Ok(vec![measure(setup, &workload)?])
}

fn time(setup: &Setup, backend: BackendChoice, workload: &Workload, seconds: f32) -> Result<Timings> {
    let (mut driver, block_s) = (setup.driver(backend, workload.sound)?, setup.timing().block_s());
    let (mut pace, mut blocks) = (audio_pace(setup.timing()), 0);
    let mut block = |is_paced: bool| {
        (workload.play)(&mut driver, [blocks, blocks + 1].map(|block| block as f32 * block_s));
        blocks += 1;
        is_paced.then(&mut pace);
        driver.block().map(|_| driver.machine.synth.backend_time().as_secs_f64())
    };
    (0..10 + (workload.seconds[0] / block_s) as usize).try_for_each(|_| block(false).map(drop))?;
    let timings = Timings::of((seconds / block_s) as usize, |_| block(true))?;
    driver.check_it_sounded()?;
    Ok(timings)
}

fn measure(setup: &Setup, workload: &Workload) -> Result<Measurement> {
    let (gpu, cpu) = (
        time(setup, BackendChoice::Cuda, workload, workload.seconds[1])?,
        time(setup, BackendChoice::Cpu, workload, 0.3)?,
    );
    let scalar_s = scalar_loop(workload.oscillators, setup.timing().frames)?;
    Ok(setup
        .share_of_period(workload.name, &gpu, &cpu, workload.bytes)?
        .with("bytes_a_block", workload.bytes)
        .with("scalar_loop_percent_of_a_core", setup.percent_of_period(scalar_s)))
}

/// The time that a block of so many driven stereo modes takes, one mode after the other.
fn scalar_loop(modes: usize, frames: usize) -> Result<f64> {
    let (mut phasors, force, mut out) =
        (vec![[0f32; 2]; modes], black_box(vec![0.01f32; frames]), vec![[0f32; 2]; frames]);
    let timings = Timings::of(5, |_| {
        let started = rt::cpu_time();
        for phasor in &mut phasors {
            let [cosine, sine, input, left, right] = black_box([0.6, 0.799, 1.0, 0.5, 0.4]);
            for (frame, force) in out.iter_mut().zip(&force) {
                *phasor = [
                    cosine * phasor[0] - sine * phasor[1] + input * force,
                    cosine * phasor[1] + sine * phasor[0],
                ];
                *frame = [frame[0] + left * phasor[0], frame[1] + right * phasor[0]];
            }
        }
        black_box(&out);
        Ok((rt::cpu_time() - started).as_secs_f64())
    });
    Ok(timings?.median())
}
