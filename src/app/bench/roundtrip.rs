//! `roundtrip`: what a period costs at each length, for a transform alone and for the live input analysed and
//! played again, and the largest bank that is back in time. A period above 128 frames is several blocks.

use super::additive::{Chord, PARTIALS};
use super::block_timer::{BlockTime, BlockTimer};
use super::measurement::{Measurement, Timings};
use super::setup::Setup;
use crate::engine::plan::{MAX_FRAMES, SHARED_BYTES, THREADS};
use crate::engine::spectral::plan::LIVE_POINTS;
use crate::engine::spectral::{Listener, Material};
use crate::gpu::{Buffer, Event, Grid, Mapped, Program, Stream};
use anyhow::{Result, ensure};
use std::sync::Arc;
use std::time::Instant;

const PERIODS: [usize; 5] = [32, 64, 128, 256, 512];
/// The largest bank is this many notes, with up to as many players as the oscillator allows.
const NOTES: usize = 32;
const MOST_MEMBERS: u32 = 256;

pub fn run(setup: &Setup) -> Result<Vec<Measurement>> {
    // Before the instrument's kernel is there, since a resident one would keep this out.
    let mut results = transform_alone(setup)?;
    let mut timer = BlockTimer::on_gpu(setup)?;
    let (mut chord, listener) = (Chord::new(&timer.assets)?, Arc::new(Listener::new(&timer.assets)?));
    let recording = chord.recordings.sides[0][0].clone();
    for frames in PERIODS {
        timer.set_block(frames.min(MAX_FRAMES));
        let timing = timer.timing;
        let period = |chord: &mut Chord, timer: &mut BlockTimer| {
            (0..frames / timing.frames).try_fold(BlockTime::default(), |sum, _| {
                let trip = chord.play(timer, |plan| listener.plan(timing, plan))?;
                anyhow::Ok(BlockTime { total: sum.total + trip.total, kernel: sum.kernel + trip.kernel })
            })
        };
        (0..LIVE_POINTS / timing.frames)
            .try_for_each(|_| timer.run(|plan| listener.plan(timing, plan)).map(drop))?;
        chord.recordings.sides[0][0] = Material::Live(listener.clone());
        chord.begin(&mut timer, 4, 1)?;
        let total = Timings::of(201, |_| Ok(period(&mut chord, &mut timer)?.total))?;
        let kernel = Timings::of(201, |_| Ok(period(&mut chord, &mut timer)?.kernel))?.median();

        chord.recordings.sides[0][0] = recording.clone();
        let (deadline, mut fitting, mut too_many) = (frames as f64 / timing.rate(), 0, MOST_MEMBERS + 1);
        while too_many - fitting > 1 + fitting / 50 {
            let players = (fitting + too_many) / 2;
            chord.begin(&mut timer, NOTES, players)?;
            let is_in_time =
                Timings::of(11, |_| Ok(period(&mut chord, &mut timer)?.total))?.quantile(0.9) <= deadline;
            *if is_in_time { &mut fitting } else { &mut too_many } = players;
        }
        results.push(
            Measurement::new(
                if frames == MAX_FRAMES { "roundtrip".into() } else { format!("roundtrip-{frames}") },
                total.median() * 1e6,
                "µs",
            )
            .with("kernel_us", kernel * 1e6)
            .with("transfer_us", (total.median() - kernel) * 1e6)
            .with("worst_us", total.quantile(1.0) * 1e6)
            .with("deadline_us", deadline * 1e6)
            .with("largest_bank_sinusoids", fitting as usize * NOTES * PARTIALS),
        );
    }
    Ok(results)
}

/// A copy in, a 4,096-point transform, and a copy of the spectrum out, as a program with no mailbox would have it.
fn transform_alone(setup: &Setup) -> Result<Vec<Measurement>> {
    let gpu = setup.gpu()?;
    let (kernel, stream) =
        (gpu.load(Program::Baselines)?.kernel(c"transform_alone", SHARED_BYTES)?, Stream::new(gpu)?);
    let (host, bytes) = (Mapped::<[[f32; LIVE_POINTS]; 2]>::new(gpu)?, LIVE_POINTS * size_of::<f32>());
    let (samples, bins) = (Buffer::zeroed(gpu, bytes)?, Buffer::zeroed(gpu, bytes)?);
    let marks = [Event::new(gpu)?, Event::new(gpu)?];
    // SAFETY: nothing else uses the memory yet.
    unsafe { (*host.host())[0].fill(1.0) };
    let measure = |frames: usize| {
        let trip = || {
            let started = Instant::now();
            // SAFETY: each range lies within its buffers, the arguments are the kernel's, and all is waited for.
            let sum = unsafe {
                stream.copy_in(samples.address(), host.host().cast(), frames * size_of::<f32>())?;
                marks[0].record(&stream)?;
                kernel.launch(
                    &stream,
                    Grid { blocks: 1, threads: THREADS },
                    [samples.address(), frames as u64, bins.address()],
                )?;
                marks[1].record(&stream)?;
                stream.copy_out(host.host().cast::<u8>().add(bytes), bins.address(), bytes)?;
                stream.wait()?;
                (*host.host())[1][0]
            };
            let total = started.elapsed().as_secs_f64();
            ensure!((sum - frames as f32).abs() < 0.01, "the transform is wrong");
            Ok(BlockTime { total, kernel: marks[1].seconds_since(&marks[0])? })
        };
        let (total, kernel) = (
            Timings::of(201, |_| Ok(trip()?.total))?.median(),
            Timings::of(201, |_| Ok(trip()?.kernel))?.median(),
        );
        Ok(Measurement::new(format!("roundtrip-fft-{frames}"), total * 1e6, "µs")
            .with("kernel_us", kernel * 1e6)
            .with("transfer_us", (total - kernel) * 1e6))
    };
    PERIODS.into_iter().map(measure).collect()
}
