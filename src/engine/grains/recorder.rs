//! The live input's last 30 s, as a pyramid in a ring. The audio thread makes each block's frames, and a job stores them.
//! `kernels/grains.cuh` has the twin of [`store`].

use super::plan::{LEVEL_MARGIN, PYRAMID_LEVELS, PyramidLevel, RecordedBlock, WORD_BIAS};
use super::pyramid::{self, PERIOD_STEP, Stage, TAPS};
use crate::dsp::{self, Timing};
use crate::engine::picture::OUTLINE_POINTS;
use crate::engine::plan::{Job, MAX_FRAMES, StateRef};
use crate::engine::registry::RoomEngine;
use crate::engine::{Assets, Cost, Plan, State};
use anyhow::Result;
use atomic_refcell::AtomicRefCell;
use bytemuck::Zeroable;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicUsize};

pub const KEPT_S: f64 = 30.0;
/// It records on for this long after a freeze, so that the longest grain can end, and there is sound either side of it.
const AFTER_FREEZE_S: f64 = 2.0;
/// For the frames that an old grain reads while new ones are recorded.
const SPARE_S: f64 = 4.0;
/// Hides the splice that a pause leaves.
const FADE_S: f32 = 0.01;
const COST: Cost = Cost { gpu_clocks: 4500.0, cpu_ns: 2000.0 };

/// Where the recording has come to, in frames from its beginning. Grains may read up to what was there before this block.
#[derive(Clone, Copy, Default)]
pub struct Head {
    pub written: u64,
    /// The oldest frame that can be read.
    pub oldest: u64,
    pub frozen_at: Option<u64>,
}

/// One level's making.
struct Stream {
    /// From the first tap of its next frame on.
    input: Vec<f32>,
    next: u64,
}

struct Writer {
    head: Head,
    /// With this block's input.
    frames: u64,
    gain: f32,
    streams: [Stream; PYRAMID_LEVELS],
    /// The last block planned, and the last in which some sound was frozen.
    planned: Option<u64>,
    frozen_in: Option<u64>,
}

pub struct Recorder {
    state: Arc<State>,
    pub(super) levels: [PyramidLevel; PYRAMID_LEVELS],
    pub(super) period: usize,
    /// Only the audio thread borrows it.
    writer: AtomicRefCell<Writer>,
    /// For the screen: a ring of peaks, as the bits of floats, and the one that is being written.
    peaks: [AtomicU32; OUTLINE_POINTS],
    newest_peak: AtomicUsize,
}

impl Recorder {
    /// The value of a word's unit, which leaves room for the lift of a level's treble.
    pub const UNIT: f32 = 2.0 / WORD_BIAS;

    pub fn new(assets: &Assets, rate_hz: u32) -> Result<Self> {
        let period = (((KEPT_S + AFTER_FREEZE_S + SPARE_S) * f64::from(rate_hz)) as usize)
            .next_multiple_of(PERIOD_STEP);
        let (levels, words) = pyramid::lay_out(period);
        let streams = std::array::from_fn(|level| {
            // Its filter must not first be made on the audio thread.
            Stage::of(level);
            let mut input = Vec::with_capacity(2 * (TAPS + MAX_FRAMES));
            input.resize(TAPS / 2 - 1, 0.0);
            Stream { input, next: 0 }
        });
        let writer =
            Writer { head: Head::default(), frames: 0, gain: 0.0, streams, planned: None, frozen_in: None };
        let peaks = std::array::from_fn(|_| AtomicU32::new(0));
        Ok(Self {
            state: assets.state(1, words)?,
            levels,
            period,
            writer: writer.into(),
            peaks,
            newest_peak: 0.into(),
        })
    }

    /// How many frames of the input a level lags by, with a block in which a grain reads on.
    pub fn lag(level: usize) -> f64 {
        (TAPS / 2 + MAX_FRAMES) as f64 + 1.8 * TAPS as f64 / f64::from(pyramid::ratio(level))
    }

    pub fn head(&self) -> Head {
        self.writer.borrow().head
    }

    pub(super) fn refer(&self, plan: &mut Plan) -> StateRef {
        plan.refer_state(&self.state, 0)
    }

    /// The oldest first.
    pub fn peaks(&self) -> impl Iterator<Item = f32> {
        let (newer, older) = self.peaks.split_at(self.newest_peak.load(Relaxed) + 1);
        older.iter().chain(newer).map(|peak| f32::from_bits(peak.load(Relaxed)))
    }

    /// Every sound that listens calls it. The first records the block, and any can freeze the recording.
    pub fn plan(&self, is_frozen: bool, timing: Timing, plan: &mut Plan) {
        let writer = &mut *self.writer.borrow_mut();
        writer.frozen_in = if is_frozen { Some(plan.serial) } else { writer.frozen_in };
        let is_last = |block: Option<u64>| block.is_some_and(|block| block + 1 >= plan.serial);
        let last_planned = writer.planned.replace(plan.serial);
        if last_planned == Some(plan.serial) {
            return;
        }
        let written = writer.frames;
        if !is_last(last_planned) || plan.state_is_lost {
            (writer.head.oldest, writer.head.frozen_at, writer.gain) = (written, None, 0.0);
            self.peaks.iter().for_each(|peak| peak.store(0, Relaxed));
        }
        let oldest = writer
            .head
            .oldest
            .max(written.saturating_sub(self.period as u64 - (SPARE_S / 2.0 * timing.rate()) as u64));
        let frozen_at = writer.head.frozen_at.or(Some(written)).filter(|_| is_last(writer.frozen_in));
        writer.head = Head { written, oldest, frozen_at };
        let is_stopping = frozen_at.is_some_and(|at| (written - at) as f64 > AFTER_FREEZE_S * timing.rate());
        if !is_stopping || writer.gain > 0.0 {
            self.record(writer, if is_stopping { -1.0 } else { 1.0 }, timing, plan);
        }
    }

    /// `fading` is 1 on the way in and -1 on the way out.
    fn record(&self, writer: &mut Writer, fading: f32, timing: Timing, plan: &mut Plan) {
        let (mut samples, mut count, step) =
            ([0.0; 2 * MAX_FRAMES + 1], timing.frames, fading / (FADE_S * timing.rate() as f32));
        for (sample, input) in samples.iter_mut().zip(&plan.input[..count]) {
            writer.gain = (writer.gain + step).clamp(0.0, 1.0);
            *sample = input * writer.gain / Self::UNIT;
        }
        self.show(writer.frames as f64 / timing.rate(), dsp::peak(&plan.input[..count]));
        writer.frames += count as u64;

        let (mut block, mut used) =
            (RecordedBlock { levels: self.levels, ring: self.refer(plan), ..Zeroable::zeroed() }, 0);
        for (level, Stream { input, next }) in writer.streams.iter_mut().enumerate() {
            let stage = Stage::of(level);
            input.extend(&samples[..count]);
            let taken =
                |frames: usize| (stage.first_tap(*next + frames as u64) - stage.first_tap(*next)) as usize;
            count = (0..samples.len()).take_while(|&frames| taken(frames) + TAPS <= input.len()).count();
            stage.run(*next, input, &mut samples[..count]);
            input.drain(..taken(count));
            block.words[used..]
                .iter_mut()
                .zip(&samples[..count])
                .for_each(|(word, &sample)| *word = pyramid::word([sample; 2]));
            (block.starts[level], block.counts[level]) =
                ((*next % u64::from(self.levels[level].frames)) as u32, count as u32);
            (*next, used) = (*next + count as u64, used + count);
        }
        plan.meter.charge(COST);
        plan.add_room(RoomEngine::Recorder, &block, 1);
    }

    fn show(&self, at_s: f64, peak: f32) {
        let place = (at_s / KEPT_S * OUTLINE_POINTS as f64) as usize % OUTLINE_POINTS;
        if self.newest_peak.swap(place, Relaxed) != place {
            self.peaks[place].store(0, Relaxed);
        }
        // Floats above zero are in the order of their bits.
        self.peaks[place].fetch_max(peak.to_bits(), Relaxed);
    }
}

/// No job may be reading the ring meanwhile.
pub fn store(plan: &Plan, job: Job) {
    let block: &RecordedBlock = plan.record(job);
    let (mut ring, mut words) = (plan.state(block.ring).borrow_mut(), block.words.iter());
    for ((level, start), count) in block.levels.iter().zip(block.starts).zip(block.counts) {
        for (frame, &word) in (start..start + count).map(|frame| frame % level.frames).zip(&mut words) {
            let mut write = |place: u32| ring[place as usize] = f32::from_bits(word);
            write(level.first + frame);
            if frame < LEVEL_MARGIN {
                write(level.first + frame + level.frames);
            } else if frame + LEVEL_MARGIN >= level.frames {
                write(level.first + frame - level.frames);
            }
        }
    }
}
